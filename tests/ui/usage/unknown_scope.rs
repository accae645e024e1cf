mod protocol {
    xmldef_macros::include_xmldef!("schema/manifest.xml", derive(Hash) for "game.Mvoe");
}

use protocol::game::*;

fn main() {
    let _ = Move {};
}

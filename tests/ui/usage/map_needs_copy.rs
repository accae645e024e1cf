mod protocol {
    xmldef_macros::include_xmldef!("schema/manifest.xml", map("game.Say" => String));
}

use protocol::game::*;

fn main() {
    let _ = Move {};
}

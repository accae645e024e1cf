mod protocol {
    xmldef_macros::include_xmldef!("schema/manifest.xml", sered);
}

use protocol::game::*;

fn main() {
    let _ = Move {};
}

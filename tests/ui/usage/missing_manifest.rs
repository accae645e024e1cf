mod protocol {
    xmldef_macros::include_xmldef!("nowhere.xml");
}

use protocol::game::Move;

fn main() {
    let _ = Move {};
}

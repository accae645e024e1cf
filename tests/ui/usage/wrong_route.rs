mod protocol {
    xmldef_macros::include_xmldef!("schema/manifest.xml");
}

use protocol::{game, routes};
use xmldef_rt::Packet;

fn main() {
    Packet::to_server::<routes::AvatarMove>(&game::Say::default());
}

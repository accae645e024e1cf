mod protocol {
    xmldef_macros::include_xmldef!("schema/manifest.xml");
}

use protocol::{game, routes};
use xmldef_rt::Packet;

fn main() {
    Packet::to_server::<routes::ChatHeard>(&game::Say::default());
    Packet::to_client::<routes::AvatarMove>(&game::Move {});
    Packet::to_server::<routes::WorldSync>(&game::Move {});
}

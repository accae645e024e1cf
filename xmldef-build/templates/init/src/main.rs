mod protocol {
    xmldef_macros::include_xmldef!("protocol/manifest.xml");
}

use protocol::avatar::{MoveMode, MoveRequest, Vector3};
use protocol::routes;
use xmldef_rt::{Message, Packet};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let position = Vector3 { x: 1.0, y: 2.0, z: 3.0 };
    let sent = MoveRequest { entity_id: 7, position, mode: MoveMode::Run };
    let packet = Packet::to_server::<routes::AvatarMove>(&sent);
    println!("sent {} bytes on route {:#x}", packet.body.len(), packet.route_id);

    match packet.route_id {
        routes::AVATAR_MOVE => {
            let received = MoveRequest::decode(&packet.body)?;
            received.validate()?;
            println!("received {received:?}");
        }
        unknown => println!("unknown route {unknown:#x}"),
    }
    Ok(())
}

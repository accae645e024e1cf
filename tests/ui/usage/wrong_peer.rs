mod protocol {
    xmldef_macros::include_xmldef!("schema/manifest.xml");
}

use protocol::{game, routes};
use xmldef_rt::tokio::{Peer, Router};

fn push(client: Peer) {
    let _ = client.send::<routes::AvatarMove>(&game::Move {});
}

fn main() {
    let _: Router = Router::new().on_send(routes::WorldSync, |client, _| async { push(client) });
}

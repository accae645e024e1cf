//! The game in a browser: its files, and company for whoever opens it.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use tokio::sync::Notify;
use xmldef_rt::entity::{Ref, World};
use xmldef_rt::node::{self, Node};
use xmldef_rt::tokio::Server;

use super::rules;
use crate::client::companions;
use crate::protocol::entities::avatar::{Avatar, Property};

/// What the page puts into its hello.
const PAGE_HELLO: &[u8] = b"page";

/// Has `server` serve the page, and tell `opened` whenever that connects.
pub fn add_to(server: Server, opened: Arc<Notify>) -> Server {
    server
        .file("index.html", include_str!("../../web/public/index.html"))
        .file("style.css", include_str!("../../web/public/style.css"))
        .file("game.js", include_str!("../../web/public/game.js"))
        .on_connect(move |peer| {
            if peer.hello().application == PAGE_HELLO {
                opened.notify_one();
            }
        })
}

/// Bots have accounts and find gold, so a server whose page nobody opens gets none.
pub async fn keep_company(node: Node, address: SocketAddr, opened: Arc<Notify>) {
    loop {
        opened.notified().await;
        if claim_companions(&node).await == Ok(true) {
            companions::play(&local(address).to_string()).await;
        }
    }
}

/// Says whether no node plays the companions yet. A checkout reaches the one live avatar from any
/// node, so only one of them is told so.
pub async fn claim_companions(node: &Node) -> node::Result<bool> {
    let name = companions::NAMES[0];
    let mut first = rules::newcomer();
    first.cell.name = name.into();
    // This fails if the account exists, which is as good.
    let _ = node.create(first, |_, _| node::Result::Ok(())).await;

    let claim = |world: &mut World, avatar: Ref<Avatar>| {
        let mut avatar = world.base(avatar).expect("it is checked out");
        let is_free = !avatar.is_companion;
        avatar.set_is_companion(true);
        Ok(is_free)
    };
    node.checkout(Property::Name(name.into()), claim).await
}

/// Where this machine reaches a listener that is bound to `address`.
pub fn local(mut address: SocketAddr) -> SocketAddr {
    if address.ip() == Ipv4Addr::UNSPECIFIED {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    } else if address.ip() == Ipv6Addr::UNSPECIFIED {
        address.set_ip(Ipv6Addr::LOCALHOST.into());
    }
    address
}

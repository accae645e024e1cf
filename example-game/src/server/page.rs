//! The game in a browser: its files, and company for whoever opens it.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use tokio::sync::Notify;
use xmldef_rt::tokio::Server;

use crate::client::companions;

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
pub async fn keep_company(address: SocketAddr, opened: Arc<Notify>) {
    opened.notified().await;
    companions::play(&local(address).to_string()).await;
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

//! A node on real sockets, and in a process that is told to end.

use std::net::SocketAddr;
use std::time::Duration;

use xmldef_rt::connection::Secret;
use xmldef_rt::entity::{Replicas, Uplink};
use xmldef_rt::tokio::{Client, Peer, Router, Server, remote};
use xmldef_tests::bazaar::entities::SCHEMA;

use super::game::*;

const LOOPBACK: &str = "127.0.0.1:0";

struct Player {
    peer: Peer<remote::Server>,
    uplink: Uplink,
    replicas: Replicas,
}

impl Player {
    async fn connect(url: &str, token: Option<Vec<u8>>) -> Self {
        let uplink = Uplink::new();
        let mut client =
            Client::new(handlers::contract(), uplink.router()).reconnect_for(Duration::ZERO);
        if let Some(token) = token {
            client = client.resume(token);
        }
        let peer = client.connect_url(url).await.unwrap();
        Self { peer, uplink, replicas: Replicas::new(&SCHEMA) }
    }

    async fn login(url: &str, player: &str) -> Self {
        let client = Self::connect(url, None).await;
        client.peer.call::<routes::MarketLogin>(&text(player)).await.unwrap();
        client
    }

    async fn see_gold(&mut self, gold: u32) {
        loop {
            self.uplink.exchange(&mut self.replicas, &self.peer).unwrap();
            if self.replicas.own::<Trader>().is_some_and(|me| me.gold == gold) {
                return;
            }
            self.uplink.arrival().await;
        }
    }
}

async fn listen(node: &Node) -> SocketAddr {
    node.listen(&server(node), LOOPBACK).await.unwrap()
}

fn admin_server(node: &Node) -> Server<remote::Link> {
    let node = node.clone();
    let router = Router::new().on_call(routes::MarketGrant, move |_, player: Text| {
        let granting = grant(&node, &player.text, 5);
        async { Ok(Purse { gold: granting.await? }) }
    });
    Server::for_servers(handlers::contract(), router).unwrap()
}

in_time! {
    async fn a_player_moves_from_tcp_to_websocket_and_hears_of_the_stop() {
        let node = real_node("sqlite::memory:", &Log::default()).await;
        let address = listen(&node).await;
        add(&node, "Ann", 100).await.unwrap();
        let bob = add(&node, "Bob", 0).await.unwrap();
        let mut first = Player::login(&format!("tcp://{address}"), "Ann").await;
        first.see_gold(100).await;
        first.replicas.own::<Trader>().unwrap().call(Pay(payment(bob, 30)));
        first.see_gold(70).await;
        first.peer.disconnect("the train has entered a tunnel");

        let mut second = Player::connect(&format!("ws://{address}"), first.peer.resume_token()).await;
        second.see_gold(70).await;
        second.replicas.own::<Trader>().unwrap().call(Pay(payment(bob, 30)));
        second.see_gold(40).await;

        node.stop().await.unwrap();
        assert_eq!(second.peer.closed().await.code(), Code::SHUTTING_DOWN);
        assert_eq!(stored_gold(&node).await, [40, 60]);
    }

    async fn a_listener_that_cannot_start_says_why() {
        let node = real_node("sqlite::memory:", &Log::default()).await;
        let taken = listen(&node).await.to_string();
        let error = node.listen(&server(&node), &taken).await.unwrap_err();
        assert!(error.to_string().starts_with(&format!("cannot listen on {taken}")), "{error}");
        let error = node.server(handlers::contract(), Router::new()).err().unwrap();
        assert!(error.to_string().contains("Market.login"), "{error}");
        node.stop().await.unwrap();
    }

    async fn the_listener_for_servers_needs_a_secret_and_ends_with_the_node() {
        let node = real_node("sqlite::memory:", &Log::default()).await;
        add(&node, "Ann", 0).await.unwrap();
        let error = node.listen_for_servers(&admin_server(&node), LOOPBACK).await.unwrap_err();
        assert!(error.to_string().contains("needs a secret"), "{error}");

        let secret = Secret::new("the test's own long secret phrase").unwrap();
        let server = admin_server(&node).secret(secret.clone());
        let address = node.listen_for_servers(&server, LOOPBACK).await.unwrap();
        let link = || Client::link(handlers::contract(), Router::new());
        assert!(link().connect_tcp(address).await.is_err());
        let admin = link().secret(secret).connect_tcp(address).await.unwrap();
        assert_eq!(admin.call::<routes::MarketGrant>(&text("Ann")).await, Ok(Purse { gold: 5 }));

        node.stop().await.unwrap();
        assert_eq!(admin.closed().await.code(), Code::SHUTTING_DOWN);
    }
}

/// The test runs itself in a child, which is the server.
#[cfg(unix)]
#[tokio::test]
async fn sigterm_and_ctrl_c_end_with_a_last_checkpoint() {
    use std::process::{Command, Stdio};

    use crate::store::Database;

    const NAME: &str = "node::serving::sigterm_and_ctrl_c_end_with_a_last_checkpoint";
    const URL: &str = "XMLDEF_TEST_CHILD_DATABASE";
    const SIGNAL: &str = "XMLDEF_TEST_CHILD_SIGNAL";

    if let (Ok(url), Ok(signal)) = (std::env::var(URL), std::env::var(SIGNAL)) {
        let mut settings = quick_settings();
        settings.checkpoint = Duration::MAX;
        let node = builder(&Log::default()).settings(settings).start(&url).await.unwrap();
        let running = node.run();
        let earn_soon = |world: &mut World, ann: Ref<Trader>| {
            world.base_of(ann).call_after(SECOND / 5, Earn(Purse { gold: 5 }));
            node::Result::Ok(())
        };
        node.create(trader("Ann", 0), earn_soon).await.unwrap();
        while gold(&node, "Ann").await == 0 {
            tokio::time::sleep(SECOND / 100).await;
        }
        let kill = format!("kill -{signal} {}", std::process::id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        return within_deadline(running).await.unwrap();
    }
    for signal in ["TERM", "INT"] {
        let database = Database::sqlite();
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["--exact", NAME]).env(URL, &database.url).env(SIGNAL, signal);
        assert!(child.stdout(Stdio::null()).status().unwrap().success(), "{signal}");
        assert_eq!(database.sql("SELECT gold FROM trader").await, ["5"]);
    }
}

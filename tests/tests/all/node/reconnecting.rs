//! A client of a real node, through a proxy that cuts the link.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use xmldef_rt::connection::{Failure, Settings, Status};
use xmldef_rt::entity::{Replicas, Uplink};
use xmldef_rt::tokio::{Client, ConnectionState, Peer, remote};
use xmldef_tests::bazaar::entities::SCHEMA;

use super::game::*;

const LOOPBACK: &str = "127.0.0.1:0";

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Relaying,
    /// Drops what the server sends.
    Deaf,
    /// Hangs up on everyone.
    Down,
}

struct Proxy {
    address: SocketAddr,
    server: watch::Sender<SocketAddr>,
    mode: watch::Sender<Mode>,
    accepted: Arc<AtomicUsize>,
    _task: JoinSet<()>,
}

impl Proxy {
    async fn to(server: SocketAddr) -> Self {
        let listener = TcpListener::bind(LOOPBACK).await.unwrap();
        let address = listener.local_addr().unwrap();
        let (server, target) = watch::channel(server);
        let (mode, modes) = watch::channel(Mode::Relaying);
        let accepted = Arc::new(AtomicUsize::new(0));
        let count = accepted.clone();
        let mut task = JoinSet::new();
        task.spawn(async move {
            let mut links = JoinSet::new();
            while let Ok((client, _)) = listener.accept().await {
                count.fetch_add(1, Ordering::Relaxed);
                links.spawn(relay(client, *target.borrow(), modes.clone()));
            }
        });
        Self { address, server, mode, accepted, _task: task }
    }

    fn set(&self, mode: Mode) {
        self.mode.send_replace(mode);
    }

    fn accepted(&self) -> usize {
        self.accepted.load(Ordering::Relaxed)
    }
}

async fn relay(
    mut client: TcpStream,
    server: SocketAddr,
    mut mode: watch::Receiver<Mode>,
) -> std::io::Result<()> {
    let mut server = TcpStream::connect(server).await?;
    let (mut from_client, mut to_client) = client.split();
    let (mut from_server, mut to_server) = server.split();
    let present_mode = mode.clone();
    let downwards = async {
        let mut bytes = [0; 4096];
        loop {
            let count = from_server.read(&mut bytes).await?;
            if count == 0 {
                return Ok(());
            }
            if *present_mode.borrow() == Mode::Relaying {
                to_client.write_all(&bytes[..count]).await?;
            }
        }
    };
    tokio::select! {
        biased;
        _ = mode.wait_for(|mode| *mode == Mode::Down) => Ok(()),
        ended = downwards => ended,
        ended = tokio::io::copy(&mut from_client, &mut to_server) => ended.map(drop),
    }
}

struct Player {
    peer: Peer<remote::Server>,
    uplink: Uplink,
    replicas: Replicas,
    states: mpsc::UnboundedReceiver<ConnectionState>,
}

impl Player {
    async fn connect(
        connect: impl AsyncFnOnce(Client) -> Result<Peer<remote::Server>, Status>,
    ) -> Self {
        let uplink = Uplink::new();
        let (sender, mut states) = mpsc::unbounded_channel();
        let client = Client::new(handlers::contract(), uplink.router())
            .on_state(move |state| drop(sender.send(state)));
        let peer = connect(client).await.unwrap();
        assert_eq!(states.try_recv(), Ok(ConnectionState::Connecting));
        assert_eq!(states.try_recv(), Ok(ConnectionState::Connected));
        Self { peer, uplink, replicas: Replicas::new(&SCHEMA), states }
    }

    async fn ann(
        connect: impl AsyncFnOnce(Client) -> Result<Peer<remote::Server>, Status>,
    ) -> Self {
        let mut player = Self::connect(connect).await;
        player.peer.call::<routes::MarketLogin>(&text("Ann")).await.unwrap();
        player.see_gold(Some(100)).await;
        player
    }

    async fn ann_through(proxy: &Proxy) -> Self {
        Self::ann(async |client| client.connect_tcp(proxy.address).await).await
    }

    /// `None` is for a client that has no entity.
    async fn see_gold(&mut self, gold: Option<u32>) {
        loop {
            self.uplink.exchange(&mut self.replicas, &self.peer).unwrap();
            if self.replicas.own::<Trader>().map(|me| me.gold) == gold {
                return;
            }
            self.uplink.arrival().await;
        }
    }

    async fn next_attempt(&mut self) -> (u32, Code) {
        match self.states.recv().await.unwrap() {
            ConnectionState::Reconnecting { attempt, cause } => (attempt, cause.code()),
            other => panic!("{other}"),
        }
    }

    /// The code with which it closes, with no attempt to reconnect before that.
    async fn next_close(&mut self) -> Code {
        let reason = self.peer.closed().await;
        assert_eq!(self.states.recv().await, Some(ConnectionState::Closed(reason.clone())));
        assert_eq!(self.peer.state(), ConnectionState::Closed(reason.clone()));
        assert_eq!(self.peer.connected().await, Err(reason.clone()));
        reason.code()
    }
}

/// A node on which Ann has 100 gold, and its address.
async fn start() -> (Node, SocketAddr) {
    let node = real_node("sqlite::memory:", &Log::default()).await;
    add(&node, "Ann", 100).await.unwrap();
    let address = node.listen(&server(&node), LOOPBACK).await.unwrap();
    (node, address)
}

fn status_of<T: std::fmt::Debug, E: std::fmt::Debug>(outcome: Result<T, Failure<E>>) -> Status {
    match outcome {
        Err(Failure::Status(status)) => status,
        other => panic!("{other:?}"),
    }
}

async fn assert_resumes(node: &Node, proxy: &Proxy, mut ann: Player) {
    let bob = add(node, "Bob", 0).await.unwrap();
    proxy.set(Mode::Deaf);
    let mut paying = ann.replicas.own::<Trader>().unwrap().ask_async(Pay(payment(bob, 30)));
    let asking = ann.peer.call::<routes::MarketWhoami>(&text(""));
    while gold(node, "Bob").await == 0 {
        tokio::time::sleep(Duration::from_millis(2)).await;
    }

    proxy.set(Mode::Down);
    let lost = status_of(asking.await);
    assert!(lost.code() == Code::CONNECTION_LOST && lost.may_have_run(), "{lost}");
    assert!(matches!(ann.peer.state(), ConnectionState::Reconnecting { .. }));
    ann.see_gold(None).await;
    assert_eq!(paying.try_take(), Some(Err(AskError::OutcomeUnknown)));
    let unsent = status_of(ann.peer.call::<routes::MarketWhoami>(&text("")).await);
    assert_eq!(unsent.code(), Code::NOT_SENT);
    assert_eq!(
        ann.peer.send::<routes::MarketMutter>(&text("")).unwrap_err().code(),
        Code::NOT_SENT
    );
    assert_eq!(ann.next_attempt().await, (1, Code::CONNECTION_LOST));

    proxy.set(Mode::Relaying);
    ann.see_gold(Some(70)).await;
    assert_eq!(ann.peer.state(), ConnectionState::Connected);
    ann.peer.call::<routes::MarketWhoami>(&text("")).await.unwrap();
    ann.replicas.own::<Trader>().unwrap().call(Pay(payment(bob, 5)));
    ann.see_gold(Some(65)).await;
    assert_eq!(gold(node, "Bob").await, 35);
}

in_time! {
    async fn a_session_goes_on_over_tcp_and_nothing_is_sent_twice() {
        let (node, address) = start().await;
        let proxy = Proxy::to(address).await;
        assert_resumes(&node, &proxy, Player::ann_through(&proxy).await).await;
    }

    async fn a_session_goes_on_over_websocket() {
        let (node, address) = start().await;
        let proxy = Proxy::to(address).await;
        let url = format!("ws://{}", proxy.address);
        let ann = Player::ann(async |client| client.connect_websocket(&url).await).await;
        assert_resumes(&node, &proxy, ann).await;
    }

    async fn a_session_goes_on_over_tls() {
        let (node, _) = start().await;
        let (certificate, roots) = crate::connection::tls::for_loopback();
        let address = node.listen(&server(&node).tls(certificate), LOOPBACK).await.unwrap();
        let proxy = Proxy::to(address).await;
        let url = format!("tls://{}", proxy.address);
        let ann = Player::ann(async |client| client.roots(roots).connect_url(&url).await).await;
        assert_resumes(&node, &proxy, ann).await;
    }

    async fn a_silent_link_is_given_up_for_the_next_address() {
        let (_node, address) = start().await;
        let dead = Proxy::to(address).await;
        let first = Proxy::to(address).await;
        let second = Proxy::to(address).await;
        dead.set(Mode::Down);
        let urls = [&dead, &first, &second].map(|proxy| proxy.address.to_string());
        let mut settings = Settings::default();
        settings.heartbeat = SECOND;
        let mut ann = Player::ann(async |client| client.settings(settings).connect_any(urls).await).await;
        assert_eq!(ann.peer.address(), Some(first.address));

        first.set(Mode::Deaf);
        assert_eq!(ann.next_attempt().await, (1, Code::TIMED_OUT));
        ann.peer.connected().await.unwrap();
        assert_eq!(ann.peer.address(), Some(second.address));
        ann.peer.call::<routes::MarketWhoami>(&text("")).await.unwrap();
    }

    async fn a_bad_list_of_addresses_is_refused_at_once() {
        let (_node, address) = start().await;
        let client = Client::new(handlers::contract(), Uplink::new().router());
        let error = client.connect_any([address.to_string(), "nowhere".into()]).await.unwrap_err();
        assert!(error.message().contains("`nowhere` has no port"), "{error}");
        let error = client.connect_any([""; 0]).await.unwrap_err();
        assert!(error.message().contains("no address"), "{error}");
    }

    async fn a_restarted_server_says_to_log_in_again() {
        let (node, address) = start().await;
        let proxy = Proxy::to(address).await;
        let mut ann = Player::ann_through(&proxy).await;
        let (_next, next_address) = start().await;
        proxy.server.send_replace(next_address);
        node.stop().await.unwrap();
        assert_eq!(ann.next_attempt().await, (1, Code::SHUTTING_DOWN));
        assert_eq!(ann.next_close().await, Code::SESSION_ENDED);
    }

    async fn one_that_is_replaced_or_kicked_stays_away() {
        let (node, address) = start().await;
        let proxy = Proxy::to(address).await;
        let mut first = Player::ann_through(&proxy).await;
        let mut second = Player::ann_through(&proxy).await;
        assert_eq!(first.next_close().await, Code::REPLACED);
        node.peers()[0].disconnect("go away");
        assert_eq!(second.next_close().await, Code::CLOSED);
        assert_eq!(proxy.accepted(), 2);
    }

    async fn one_with_no_token_or_no_patience_closes_at_once() {
        let (_node, address) = start().await;
        let proxy = Proxy::to(address).await;
        let mut stranger = Player::connect(async |client| client.connect_tcp(proxy.address).await).await;
        let mut ann = Player::ann(async |client| client.reconnect_for(Duration::ZERO).connect_tcp(proxy.address).await).await;
        proxy.set(Mode::Down);
        assert_eq!(stranger.next_close().await, Code::CONNECTION_LOST);
        assert_eq!(ann.next_close().await, Code::CONNECTION_LOST);
    }

    async fn it_gives_up_in_time_and_says_why() {
        let (_node, address) = start().await;
        let proxy = Proxy::to(address).await;
        let ann = Player::ann(async |client| client.reconnect_for(SECOND / 2).connect_tcp(proxy.address).await).await;
        proxy.set(Mode::Down);
        let reason = ann.peer.closed().await.to_string();
        assert!(reason.starts_with("CONNECTION_LOST: gave up reconnecting after 500ms ("), "{reason}");
    }

    async fn disconnecting_or_dropping_the_peer_ends_the_attempts() {
        for drops in [false, true] {
            let (_node, address) = start().await;
            let proxy = Proxy::to(address).await;
            let mut ann = Player::ann_through(&proxy).await;
            proxy.set(Mode::Down);
            ann.next_attempt().await;
            if drops {
                drop(ann.peer);
            } else {
                ann.peer.disconnect("enough");
            }
            let mut last = None;
            while let Some(state) = ann.states.recv().await {
                last = Some(state);
            }
            assert!(matches!(last, Some(ConnectionState::Closed(reason)) if reason.code() == Code::CLOSED));
        }
    }

    async fn connections_that_die_at_once_do_not_reset_the_backoff() {
        let (node, address) = start().await;
        let busy = server(&node).on_connect(|peer| {
            if peer.identity().is_some() {
                peer.disconnect_with(Status::new(Code::BUSY, "later"));
            }
        });
        let proxy = Proxy::to(address).await;
        let mut ann = Player::ann_through(&proxy).await;
        proxy.server.send_replace(node.listen(&busy, LOOPBACK).await.unwrap());
        proxy.set(Mode::Down);
        ann.next_attempt().await;
        proxy.set(Mode::Relaying);
        let mut welcomes = 0;
        while welcomes < 2 {
            if ann.states.recv().await == Some(ConnectionState::Connected) {
                welcomes += 1;
                assert!(ann.next_attempt().await.0 > welcomes);
            }
        }
    }
}

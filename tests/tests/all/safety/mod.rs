//! What one client, or one mistake of the game's, must not do to the others.

mod endings;
mod loudness;
mod memory;
mod order;
mod refusals;
mod rules;
mod stack;
mod table;
mod time;

use std::convert::Infallible;
use std::future::pending;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex};
use tokio::time::sleep;
use xmldef_rt::connection::{Code, Event, Failure, Role, Session, Settings};
use xmldef_rt::entity::{self, ClientId, Gateway, Ref, Replica, Replicas, SpaceId, Uplink, World};
use xmldef_rt::tokio::{Client, ItemSender, Peer, Router, Server, Transport, broadcast, remote};
use xmldef_tests::plaza::entities::player::{self, Player};
use xmldef_tests::plaza::entities::{SCHEMA, types};
use xmldef_tests::plaza::square::{Blob, Crate, Number};
use xmldef_tests::plaza::{handlers, routes};

use crate::connection::code;
use table::Table;

const TICK: Duration = Duration::from_millis(50);
const SPACE: SpaceId = SpaceId(1);
const MEGABYTE: usize = 1_000_000;

/// The notes whose handlers never end, and panic.
const HANG: u32 = u32::MAX - 1;
const PANIC: u32 = u32::MAX;

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    fn push(&self, line: impl Into<String>) {
        self.0.lock().unwrap().push(line.into());
    }

    fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

/// A server with a world behind a lock.
pub struct Plaza {
    pub server: Server,
    game: Arc<Game>,
}

struct Game {
    state: Mutex<State>,
    log: Log,
}

struct State {
    world: World,
    gateway: Gateway,
    peers: Vec<Peer>,
}

impl State {
    fn player_of(&self, peer: &Peer) -> Ref<Player> {
        self.world.find(self.world.owned_by(ClientId(peer.id())).unwrap()).unwrap()
    }

    fn receive(&mut self) {
        for client in self.gateway.receive(&mut self.world) {
            let player = self.world.create(Player::default());
            self.world.enter_space(player, SPACE);
            self.world.give(player, client);
        }
    }

    fn tick(&mut self) {
        self.receive();
        self.world.tick();
        self.gateway.send(&mut self.world);
    }
}

impl Game {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

type Answer<T> = Result<T, Failure<Infallible>>;

impl handlers::square::Server for Game {
    async fn square_login(&self, peer: Peer, _: Number) -> Answer<Number> {
        peer.authenticate("player");
        let mut state = self.state();
        state.gateway.admitter()(peer.clone());
        state.peers.push(peer);
        Ok(Number::default())
    }

    /// A price of 0 makes a push, a client call, and those two again.
    async fn square_buy(&self, peer: Peer, price: Number) -> Answer<Number> {
        let mut state = self.state();
        let player = state.player_of(&peer);
        let mut base = state.world.base(player).unwrap();
        base.set_gold(base.gold - price.value);
        if price.value == 0 {
            for data in [1, 3] {
                peer.send::<routes::SquareNews>(&Blob { data: vec![data] })?;
                base.own_client().call(player::client::OnSaid { arg0: vec![data + 1] });
            }
        }
        Ok(Number { value: base.gold })
    }

    async fn square_store(&self, _: Peer, stored: Crate) -> Answer<Number> {
        self.log.push("storing");
        pending::<()>().await;
        Ok(Number { value: stored.items.len() as u32 })
    }

    async fn square_fetch(&self, _: Peer, size: Number) -> Answer<Blob> {
        Ok(Blob { data: vec![1; size.value as usize] })
    }

    async fn square_download(&self, _: Peer, size: Number, items: ItemSender<Blob>) -> Answer<()> {
        sleep(TICK).await;
        loop {
            items.send(&Blob { data: vec![1; size.value as usize] }).await?;
        }
    }

    async fn square_shout(&self, _: Peer, shout: Blob) {
        broadcast::<routes::SquareNews, _>(&self.state().peers, &shout);
    }

    async fn square_note(&self, _: Peer, note: Number) {
        match note.value {
            HANG => pending().await,
            PANIC => panic!("on purpose"),
            value => self.log.push(format!("note {value}")),
        }
    }

    /// Takes so many milliseconds of a stopped clock.
    async fn square_work(&self, _: Peer, time: Number) -> Answer<Number> {
        if time.value > 0 {
            tokio::time::advance(Duration::from_millis(time.value.into())).await;
        }
        Ok(time)
    }

    async fn script_spin(&self, _: Peer, request: Number) -> Answer<Number> {
        Ok(request)
    }

    async fn script_doze(&self, _: Peer, _: Crate) -> Answer<Number> {
        Ok(Number::default())
    }
}

impl Plaza {
    pub fn new() -> Self {
        Self::with(|_| ())
    }

    fn with(change: impl FnOnce(&mut Settings)) -> Self {
        let log = Log::default();
        let gateway = Gateway::new();
        let entities = gateway.router();
        let world = rules::world(entity::Settings::default(), &log);
        let game =
            Arc::new(Game { state: Mutex::new(State { world, gateway, peers: Vec::new() }), log });
        let mut settings = Settings::default();
        change(&mut settings);
        let router = handlers::server(game.clone()).merge(entities);
        let server = Server::for_clients(handlers::contract(), router).unwrap().settings(settings);
        Self { server, game }
    }

    pub fn keep_ticking(&self) {
        let game = self.game.clone();
        tokio::spawn(async move {
            loop {
                sleep(TICK).await;
                game.state().tick();
            }
        });
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.game.state()
    }

    fn pipe(&self) -> DuplexStream {
        let (near, far) = duplex(64 << 10);
        tokio::spawn(self.server.serve_stream(far));
        near
    }

    /// A connection that carries so many bytes a second from the server.
    fn slow_pipe(&self, bytes_per_second: usize) -> DuplexStream {
        let (near, relay) = duplex(64 << 10);
        let (mut from_client, mut to_client) = tokio::io::split(relay);
        let (mut from_server, mut to_server) = tokio::io::split(self.pipe());
        tokio::spawn(async move { tokio::io::copy(&mut from_client, &mut to_server).await });
        tokio::spawn(async move {
            let mut bytes = vec![0; bytes_per_second / 20];
            while let Ok(count @ 1..) = from_server.read(&mut bytes).await
                && to_client.write_all(&bytes[..count]).await.is_ok()
            {
                sleep(TICK).await;
            }
        });
        near
    }

    async fn guest(&self) -> Peer<remote::Server> {
        Client::new(handlers::contract(), Router::new()).connect(self.pipe()).await.unwrap()
    }

    async fn player(&self) -> Visitor {
        self.player_over(self.pipe(), Settings::default()).await
    }

    async fn player_over(&self, transport: impl Transport, settings: Settings) -> Visitor {
        let log = Log::default();
        let uplink = Uplink::new();
        let pushes = log.clone();
        let router = uplink.router().on_send(routes::SquareNews, move |_, news| {
            pushes.push(format!("news of {}", news.data.len()));
            async {}
        });
        let refusals = log.clone();
        let client = Client::new(handlers::contract(), router)
            .settings(settings)
            .on_refused(move |route, status| refusals.push(format!("{route} {:?}", status.code())));
        let server = client.connect(transport).await.unwrap();
        server.call::<routes::SquareLogin>(&Number::default()).await.unwrap();
        let mut visitor = Visitor { server, uplink, replicas: rules::replicas(&log), log };
        self.play_until(&mut [&mut visitor], |all| all[0].replicas.own::<Player>().is_some()).await;
        visitor
    }

    async fn play(&self, visitors: &mut [&mut Visitor], ticks: usize) {
        for _ in 0..ticks {
            sleep(TICK / 2).await;
            self.state().tick();
            sleep(TICK / 2).await;
            for visitor in visitors.iter_mut() {
                visitor.exchange();
            }
        }
    }

    /// Returns how many ticks it took.
    async fn play_until(
        &self,
        visitors: &mut [&mut Visitor],
        mut is_done: impl FnMut(&[&mut Visitor]) -> bool,
    ) -> usize {
        for ticks in 0..5000 {
            if is_done(visitors) {
                return ticks;
            }
            self.play(visitors, 1).await;
        }
        panic!("it never happened");
    }

    /// A client that has shaken hands, and then does only what the test says.
    async fn bare_client(&self) -> BareClient {
        let now = std::time::Instant::now();
        let session =
            Session::connect(&handlers::contract(), Role::Server, Settings::default(), &[], now);
        let mut client = BareClient { stream: self.pipe(), session };
        client.write().await;
        assert_eq!(client.next_event().await, Event::Ready);
        client
    }
}

struct Visitor {
    server: Peer<remote::Server>,
    uplink: Uplink,
    replicas: Replicas,
    log: Log,
}

impl Visitor {
    fn own(&self) -> Replica<'_, Player> {
        self.replicas.own().unwrap()
    }

    fn exchange(&mut self) {
        self.uplink.exchange(&mut self.replicas, &self.server).unwrap();
    }

    fn count(&self, line: &str) -> usize {
        self.log.0.lock().unwrap().iter().filter(|logged| *logged == line).count()
    }
}

struct BareClient {
    stream: DuplexStream,
    session: Session,
}

impl BareClient {
    async fn write(&mut self) {
        let mut bytes = Vec::new();
        self.session.take_output(&mut bytes);
        self.stream.write_all(&bytes).await.unwrap();
    }

    /// Reads on, and answers pings.
    async fn next_event(&mut self) -> Event {
        let now = std::time::Instant::now();
        loop {
            if let Some(event) = self.session.poll(now) {
                return event;
            }
            self.write().await;
            match self.stream.read_u8().await {
                Ok(byte) => self.session.receive(&[byte], now),
                Err(_) => self.session.lose("end of the pipe"),
            }
        }
    }

    async fn end(&mut self) -> String {
        loop {
            if let Event::Closed(status) = self.next_event().await {
                return status.to_string();
            }
        }
    }
}

/// The encoding of a list of so many empty structs, each of which decodes to 48 times its size.
fn empty_items(count: usize) -> Vec<u8> {
    assert_eq!(size_of::<types::Item>(), 96);
    b"\x0a\x00".repeat(count)
}

/// The most heap that a test on a stopped clock holds at once, and what it holds at its end.
fn heap_of<Kept>(test: impl Future<Output = Kept>) -> (usize, usize) {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().start_paused(true).build();
    let runtime = runtime.unwrap();
    let mut kept = None;
    let measured = allocation_counter::measure(|| kept = Some(runtime.block_on(test)));
    (measured.bytes_max as usize, measured.bytes_current as usize)
}

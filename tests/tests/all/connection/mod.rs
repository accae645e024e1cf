//! Connections: the core with no I/O, and real servers on loopback.

mod calls;
mod envelope;
mod files;
mod guards;
mod handshake;
mod lifecycle;
mod listener;
mod secret;
mod session;
pub mod tls;

use std::convert::Infallible;
use std::future::pending;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex};
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, watch};
use xmldef_rt::connection::{Code, Event, Failure, Role, Session, Settings};
use xmldef_rt::tokio::{Client, ItemSender, Peer, Router, Server, remote};
use xmldef_tests::net::arena::{Blob, Denied, Number, Text};
use xmldef_tests::net::{handlers, routes};

type ToServer = Peer<remote::Server>;

/// A server whose handlers do what a test needs.
struct Arena {
    /// Each note, and each call that is waiting or was dropped, in order.
    log: watch::Sender<Vec<String>>,
    /// Each permit lets one waiting handler finish.
    gate: Semaphore,
    items_sent: AtomicU32,
}

struct LogOnDrop<'a>(&'a Arena, &'static str);

impl Drop for LogOnDrop<'_> {
    fn drop(&mut self) {
        self.0.record(self.1);
    }
}

impl Arena {
    fn record(&self, entry: &str) {
        self.log.send_modify(|log| log.push(entry.into()));
    }

    /// Waits until the log has `len` entries.
    async fn log(&self, len: usize) -> Vec<String> {
        self.log.subscribe().wait_for(|log| log.len() >= len).await.unwrap().clone()
    }
}

impl handlers::arena::Server for Arena {
    async fn arena_login(&self, peer: Peer, name: Text) -> Result<Text, Failure<Denied>> {
        if name.text == "cheat" {
            return Err(Failure::Declared(Denied::Banned));
        }
        peer.authenticate(name.text);
        Ok(text(peer.version()))
    }

    async fn arena_whoami(&self, peer: Peer, _: Text) -> Result<Text, Failure<Infallible>> {
        Ok(text(&peer.identity().unwrap()))
    }

    async fn arena_echo(&self, peer: Peer, request: Text) -> Result<Text, Failure<Infallible>> {
        match &*request.text {
            "panic" => panic!("on purpose"),
            "wait" => {
                self.record("waiting");
                let _dropped = LogOnDrop(self, "left");
                self.gate.acquire().await.unwrap().forget();
            }
            "ask" => return peer.call::<routes::ArenaEcho>(&text("asked")).await,
            "push" => peer.send::<routes::ArenaNote>(&text(&"x".repeat(20)))?,
            _ => {}
        }
        Ok(request)
    }

    async fn arena_note(&self, _: Peer, note: Text) {
        match &*note.text {
            "panic" => panic!("on purpose"),
            "wait" => self.gate.acquire().await.unwrap().forget(),
            _ => {}
        }
        self.record(&note.text);
    }

    async fn arena_count(
        &self,
        _: Peer,
        up_to: Number,
        items: ItemSender<Number>,
    ) -> Result<(), Failure<Denied>> {
        let _dropped = LogOnDrop(self, "left");
        if up_to.value == 0 {
            pending().await
        }
        for value in 0..up_to.value {
            items.send(&Number { value }).await?;
            self.items_sent.fetch_add(1, Ordering::Relaxed);
        }
        if up_to.value == 2 { Err(Failure::Declared(Denied::Banned)) } else { Ok(()) }
    }

    async fn arena_blob(&self, _: Peer, size: Number) -> Result<Blob, Failure<Infallible>> {
        Ok(Blob { data: vec![1; size.value as usize] })
    }
}

pub fn text(text: &str) -> Text {
    Text { text: text.into() }
}

fn arena() -> (Arc<Arena>, Server) {
    let arena = Arc::new(Arena {
        log: watch::Sender::default(),
        gate: Semaphore::new(0),
        items_sent: AtomicU32::new(0),
    });
    (arena.clone(), Server::for_clients(handlers::contract(), handlers::server(arena)).unwrap())
}

fn client() -> Client {
    Client::new(handlers::contract(), Router::new())
}

fn settings(change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::default();
    change(&mut settings);
    settings
}

/// An in-memory connection, on which tokio's clock can be stopped.
pub fn pipe<End: remote::Remote>(server: &Server<End>) -> DuplexStream {
    let (near, far) = duplex(4096);
    tokio::spawn(server.serve_stream(far));
    near
}

pub async fn join(server: &Server) -> ToServer {
    client().connect(pipe(server)).await.unwrap()
}

/// A client that has shaken hands, and then does only what the test writes.
async fn bare_client(server: &Server) -> (DuplexStream, Session) {
    let now = std::time::Instant::now();
    let mut stream = pipe(server);
    let mut session =
        Session::connect(&handlers::contract(), Role::Server, Settings::default(), &[], now);
    assert_eq!(exchange(&mut stream, &mut session).await, Event::Ready);
    (stream, session)
}

/// Writes the session's output, and reads until it has an event.
async fn exchange(stream: &mut DuplexStream, session: &mut Session) -> Event {
    let now = std::time::Instant::now();
    let mut bytes = Vec::new();
    session.take_output(&mut bytes);
    stream.write_all(&bytes).await.unwrap();
    loop {
        if let Some(event) = session.poll(now) {
            return event;
        }
        match stream.read_u8().await {
            Ok(byte) => session.receive(&[byte], now),
            Err(_) => session.lose("end of the pipe"),
        }
    }
}

pub async fn loopback() -> (TcpListener, SocketAddr) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    (listener, address)
}

pub async fn echo(peer: &ToServer, request: &str) -> Result<String, Code> {
    peer.call::<routes::ArenaEcho>(&text(request)).await.map(|reply| reply.text).map_err(code)
}

#[track_caller]
pub fn code<E: std::fmt::Debug>(failure: Failure<E>) -> Code {
    match failure {
        Failure::Status(status) => status.code(),
        Failure::Declared(error) => panic!("{error:?}"),
    }
}

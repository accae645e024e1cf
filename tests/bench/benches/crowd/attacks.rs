//! What one client tries. Each goes on for the whole run.

use std::future::pending;
use std::pin::Pin;
use std::time::{Duration, Instant};

use futures_util::SinkExt;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::time::sleep;
use tokio_tungstenite::tungstenite::Message as WebSocketMessage;
use xmldef_rt::Message;
use xmldef_rt::connection::{Role, Session, Settings};
use xmldef_rt::tokio::{Client, Peer, Router, remote};

use crate::players::Player;
use crate::schema::square::{Blob, Number};
use crate::schema::{handlers, routes};
use crate::{Addresses, TICK};

const MEGABYTE: usize = 1_000_000;

/// The numbers of the player's exposed methods, which are in the order of their names.
const PAINT: u8 = 2;
const SAY: u8 = 4;
const SORT: u8 = 6;
const SPLIT: u8 = 7;

pub struct Attack {
    pub name: &'static str,
    pub run: fn(Addresses) -> Pin<Box<dyn Future<Output = ()>>>,
}

macro_rules! attacks {
    ($($name:literal: |$addresses:ident| $run:expr,)*) => {
        pub static ALL: &[Attack] = &[$(Attack { name: $name, run: |$addresses| Box::pin($run) },)*];
    };
}

attacks! {
    "Calls with 1 MB of empty structs": |to| call_away(to, routes::SQUARE_STORE, empty_items(MEGABYTE)),
    "256 streams that are never read": |to| unread_streams(to),
    "WebSocket pings, never read back": |to| pings(to),
    "500 unfinished frames and hellos": |to| unfinished_frames(to),
    "A Lua handler that loops": |to| call_away(to, routes::SCRIPT_SPIN, Number { value: 1 }.encode_to_vec()),
    "A Lua handler that sleeps, with 1 MB": |to| call_away(to, routes::SCRIPT_DOZE, empty_items(MEGABYTE)),
    "Entity calls of 1 MB, never admitted": |to| stranger(to),
    "Entity calls with 1 MB of empty structs": |to| call_entity(to, SORT, || empty_items(MEGABYTE)),
    "A method that calls itself twice": |to| call_entity(to, SPLIT, Vec::new),
    "Echoes of 1 MB to 100 viewers": |to| call_entity(to, SAY, || blob(MEGABYTE)),
    "A property of 1 MB for 100 viewers": |to| call_entity(to, PAINT, || blob(MEGABYTE)),
    "Broadcasts of 1 MB to 100 clients": |to| shout(to),
    "An echo of 66 KB in each tick": |to| call_entity(to, SAY, || blob(66_000)),
}

fn empty_items(bytes: usize) -> Vec<u8> {
    b"\x0a\x00".repeat(bytes / 2)
}

fn blob(bytes: usize) -> Vec<u8> {
    let mut data = vec![0; bytes];
    fastrand::fill(&mut data);
    Blob { data }.encode_to_vec()
}

async fn guest(to: &Addresses) -> Peer<remote::Server> {
    Client::new(handlers::contract(), Router::new()).connect_tcp(&to.tcp).await.unwrap()
}

/// A connection whose hello is sent, and that never reads.
async fn deaf(to: &Addresses, mut session: Session, more: &[u8]) -> TcpStream {
    let mut bytes = Vec::new();
    session.take_output(&mut bytes);
    bytes.extend(more);
    let mut stream = TcpStream::connect(&to.tcp).await.unwrap();
    let _ = tokio::time::timeout(Duration::from_millis(10), stream.write_all(&bytes)).await;
    stream
}

fn hello() -> Session {
    Session::connect(&handlers::contract(), Role::Server, Settings::default(), &[], Instant::now())
}

/// Before any login, with no wait for the answers.
async fn call_away(to: Addresses, route: u32, request: Vec<u8>) {
    let server = guest(&to).await;
    loop {
        tokio::spawn(server.call_raw(route, &request, None));
        sleep(TICK / 5).await;
    }
}

async fn unread_streams(to: Addresses) {
    let mut opens = Vec::new();
    for id in 1..=256_u16 {
        // An Open of route 5 that asks for items of 1 MB. The id takes two bytes.
        opens.extend([8, 9, id as u8 | 0x80, (id >> 7) as u8, 5, 0x08, 0xc0, 0x84, 0x3d]);
    }
    let _open = deaf(&to, hello(), &opens).await;
    pending().await
}

async fn pings(to: Addresses) {
    loop {
        let stream = TcpStream::connect(&to.websocket).await.unwrap();
        let (mut socket, _) =
            tokio_tungstenite::client_async("ws://localhost/", stream).await.unwrap();
        while socket.send(WebSocketMessage::Ping(vec![0; 125].into())).await.is_ok() {
            tokio::task::coop::consume_budget().await;
        }
        sleep(TICK).await;
    }
}

async fn unfinished_frames(to: Addresses) {
    // The start of a send of 1 MB.
    let mut frame = vec![0xc0, 0x84, 0x3d, 7, 6];
    frame.resize(MEGABYTE, 0);
    let mut streams = Vec::new();
    for _ in 0..500 {
        streams.push(deaf(&to, hello(), &frame).await);
        streams.push(deaf(&to, Session::download(Settings::default(), Instant::now()), &[]).await);
        sleep(TICK / 5).await;
    }
    pending().await
}

async fn stranger(to: Addresses) {
    let server = guest(&to).await;
    let call = [vec![1, SORT], empty_items(MEGABYTE)].concat();
    loop {
        let _ = server.send_raw(0, &call);
        sleep(TICK / 5).await;
    }
}

async fn call_entity(to: Addresses, method: u8, arguments: fn() -> Vec<u8>) {
    let mut player = Player::log_in(&to.tcp, 0).await;
    loop {
        let call = player.entity_call(method, &arguments()).await;
        let _ = player.server.send_raw(0, &call);
        sleep(TICK).await;
    }
}

async fn shout(to: Addresses) {
    let mut player = Player::log_in(&to.tcp, 0).await;
    let shout = blob(MEGABYTE);
    loop {
        player.own();
        let _ = player.server.send_raw(routes::SQUARE_SHOUT, &shout);
        sleep(TICK).await;
    }
}

//! Resuming, whose server side is private to this crate.

use std::sync::{Arc, Mutex};

use tokio::io::{AsyncReadExt, AsyncWriteExt, duplex};

use super::{Client, Peer, Router, Server, remote};
use crate::connection::contract::Terms;
use crate::connection::{Code, Contract, Policy, Session, Settings, Status};

type Log = Arc<Mutex<Vec<String>>>;

fn contract() -> Contract {
    Terms::default().seal()
}

/// A server that knows the token `old`, and gives `new` for it.
fn server(log: &Log) -> Server {
    let connects = log.clone();
    let disconnects = log.clone();
    let policy = Policy::default().decide(|hello, verdict| {
        assert!(format!("{hello:?}").contains("resume_token: []"));
        verdict
    });
    Server::for_clients(contract(), Router::new())
        .unwrap()
        .policy(policy)
        .on_resume(|token, peer| {
            peer.authenticate("ann");
            peer.give_resume_token(b"new");
            token == b"old"
        })
        .on_connect(move |peer| {
            connects.lock().unwrap().push(format!("{:?}", peer.identity()));
            peer.disconnect_with(Status::new(Code::REPLACED, ""));
        })
        .on_disconnect(move |_, _| disconnects.lock().unwrap().push("left".into()))
}

/// Connects, and waits until the server is done with the connection.
async fn visit(server: &Server, client: Client) -> Result<Peer<remote::Server>, Status> {
    let (near, far) = duplex(4096);
    let (peer, ()) = tokio::join!(client.connect(near), server.serve_stream(far));
    peer
}

fn client() -> Client {
    Client::new(contract(), Router::new())
}

#[tokio::test]
async fn a_known_token_is_judged_before_on_connect_and_the_next_outlasts_the_connection() {
    let log = Log::default();
    let peer = visit(&server(&log), client().resume("old")).await.unwrap();
    assert_eq!(peer.closed().await.code(), Code::REPLACED);
    assert_eq!(peer.resume_token().unwrap(), b"new");
    assert_eq!(*log.lock().unwrap(), ["Some(\"ann\")", "left"]);
}

#[tokio::test]
async fn an_unknown_token_fails_the_handshake_and_runs_no_other_hook() {
    let log = Log::default();
    let refusal = visit(&server(&log), client().resume("stale")).await.unwrap_err();
    assert_eq!(refusal.code(), Code::SESSION_ENDED);
    assert!(log.lock().unwrap().is_empty());
}

#[tokio::test]
async fn a_hello_with_no_token_skips_the_hook() {
    let log = Log::default();
    let peer = visit(&server(&log), client()).await.unwrap();
    assert_eq!(peer.resume_token(), None);
    assert_eq!(*log.lock().unwrap(), ["None", "left"]);
}

#[tokio::test]
async fn the_server_writes_the_bytes_of_the_manual() {
    let now = std::time::Instant::now();
    let mut session = Session::resume(&contract(), Settings::default(), &[], b"old", now);
    assert!(!format!("{session:?}").contains("111, 108, 100"));
    let mut bytes = Vec::new();
    session.take_output(&mut bytes);
    let (mut near, far) = duplex(4096);
    tokio::spawn(server(&Log::default()).serve_stream(far));
    near.write_all(&bytes).await.unwrap();
    bytes.clear();
    near.read_to_end(&mut bytes).await.unwrap();
    assert!(bytes.ends_with(b"\x58\x01\x04\x12new\x03\x04\xce\x01"), "{bytes:02x?}");
}

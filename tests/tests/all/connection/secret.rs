//! Servers that know each other by a secret.

use std::time::Instant;

use xmldef_rt::connection::{Policy, Secret, Status};
use xmldef_rt::tokio::download_descriptor;

use super::*;

const OURS: &str = "correct horse battery staple";
const THEIRS: &str = "correct horse battery stable";

fn secret(text: &str) -> Secret {
    Secret::new(text).unwrap()
}

fn listener() -> Server<remote::Link> {
    Server::for_servers(handlers::contract(), Router::new()).unwrap()
}

fn link() -> Client<remote::Link> {
    Client::link(handlers::contract(), Router::new())
}

fn accept(challenge: u8) -> Session {
    let contract = handlers::contract();
    let settings = Settings::default();
    let policy = Policy::default();
    let challenge = [challenge; 32];
    Session::accept_with_secret(
        &contract,
        settings,
        policy,
        secret(OURS),
        challenge,
        Instant::now(),
    )
}

fn dial(nonce: u8) -> Session {
    let contract = handlers::contract();
    let settings = Settings::default();
    Session::connect_with_secret(
        &contract,
        settings,
        &[],
        secret(OURS),
        [nonce; 32],
        Instant::now(),
    )
}

/// Gives `bytes` to the session, and returns its first event and its answer.
fn answer(session: &mut Session, bytes: &[u8]) -> (Option<Event>, Vec<u8>) {
    session.receive(bytes, Instant::now());
    let event = session.poll(Instant::now());
    let mut output = Vec::new();
    session.take_output(&mut output);
    (event, output)
}

/// The Hello, the Challenge, the Proof and the Welcome of a handshake that succeeds.
fn handshake() -> [Vec<u8>; 4] {
    let mut dialler = dial(1);
    let mut listener = accept(2);
    let (_, hello) = answer(&mut dialler, &[]);
    let (_, challenge) = answer(&mut listener, &hello);
    let (_, proof) = answer(&mut dialler, &challenge);
    let (event, welcome) = answer(&mut listener, &proof);
    assert_eq!(event, Some(Event::Ready));
    assert_eq!(answer(&mut dialler, &welcome).0, Some(Event::Ready));
    [hello, challenge, proof, welcome]
}

fn refused(reason: &str) -> Option<Event> {
    Some(Event::Closed(Status::new(Code::REFUSED, reason)))
}

#[tokio::test]
async fn a_link_opens_only_if_both_sides_have_the_same_secret() {
    let guarded = listener().secret(secret(OURS)).policy(Policy::default().share_descriptor());
    assert!(link().secret(secret(OURS)).connect(pipe(&guarded)).await.is_ok());
    for (client, server, cause) in [
        (link(), &guarded, "needs their secret"),
        (link().secret(secret(THEIRS)), &guarded, "the secret is wrong"),
        (link().secret(secret(OURS)), &listener(), "the listener has no secret"),
    ] {
        let status = client.connect(pipe(server)).await.unwrap_err();
        assert!(status.code() == Code::REFUSED && status.message().contains(cause), "{status}");
    }
    assert_eq!(download_descriptor(pipe(&guarded)).await.unwrap_err().code(), Code::REFUSED);
}

#[test]
fn the_secret_is_not_on_the_wire_and_a_recording_is_of_no_use() {
    let [hello, challenge, proof, welcome] = handshake();
    let wire = [&hello[..], &challenge, &proof, &welcome].concat();
    assert!(!String::from_utf8_lossy(&wire).contains("horse"));

    let mut listener = accept(3);
    answer(&mut listener, &hello);
    assert_eq!(answer(&mut listener, &proof).0, refused("the secret is wrong"));

    let mut dialler = dial(4);
    answer(&mut dialler, &challenge);
    assert_eq!(answer(&mut dialler, &welcome).0, refused("the listener's secret is wrong"));
}

#[test]
fn a_request_in_place_of_the_proof_ends_the_connection() {
    let [hello, ..] = handshake();
    let mut listener = accept(2);
    answer(&mut listener, &hello);
    answer(&mut listener, b"\x02\x07\x00");
    assert_eq!(listener.closed().unwrap().code(), Code::PROTOCOL_ERROR);
    assert_eq!(listener.next_request(), None);
}

#[tokio::test]
async fn strangers_cannot_take_the_places_of_servers() {
    let small = settings(|settings| settings.max_connections = 1);
    let server = listener().secret(secret(OURS)).settings(small);
    let _stranger = pipe(&server);
    assert!(link().secret(secret(OURS)).connect(pipe(&server)).await.is_ok());
}

#[tokio::test]
async fn a_secret_s_file_is_read_as_people_save_it_and_a_short_one_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("secret.txt");
    let server = listener().secret(secret(OURS));
    let saved = format!("\u{feff}{OURS} \r\n");
    let utf16 = Vec::from_iter(saved.encode_utf16().flat_map(u16::to_be_bytes));
    for bytes in [saved.into_bytes(), utf16] {
        std::fs::write(&path, bytes).unwrap();
        let client = link().secret(Secret::from_file(&path).unwrap());
        assert!(client.connect(pipe(&server)).await.is_ok());
    }
    for short in ["", "fifteen letters", &" ".repeat(40)] {
        std::fs::write(&path, short).unwrap();
        let error = Secret::from_file(&path).unwrap_err().to_string();
        assert!(error.contains("secret.txt`: a secret needs at least 16 bytes"), "{error}");
    }
}

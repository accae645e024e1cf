//! The core, with bytes carried by hand.

use std::time::Instant;

use xmldef_rt::connection::{Answer, Policy};

use super::*;

fn output(session: &mut Session) -> Vec<u8> {
    let mut bytes = Vec::new();
    session.take_output(&mut bytes);
    bytes
}

fn feed(session: &mut Session, bytes: &[u8]) -> Vec<Event> {
    let now = Instant::now();
    session.receive(bytes, now);
    std::iter::from_fn(|| session.poll(now)).collect()
}

fn new_server() -> Session {
    Session::accept(
        &handlers::contract(),
        Role::Client,
        Settings::default(),
        Policy::default(),
        Instant::now(),
    )
}

/// A client and a server that have shaken hands, and the client's hello.
fn pair() -> (Session, Session, Vec<u8>) {
    let mut client = Session::connect(
        &handlers::contract(),
        Role::Server,
        Settings::default(),
        &[],
        Instant::now(),
    );
    let hello = output(&mut client);
    let mut server = new_server();
    assert_eq!(feed(&mut server, &hello), [Event::Ready]);
    assert_eq!(feed(&mut client, &output(&mut server)), [Event::Ready]);
    (client, server, hello)
}

fn ask(client: &mut Session) -> Vec<u8> {
    client.send(routes::ARENA_NOTE, b"n").unwrap();
    client.call(routes::ARENA_ECHO, &[b'c'; 200], None, Instant::now()).unwrap();
    client.open(routes::ARENA_COUNT, b"", None, Instant::now()).unwrap();
    output(client)
}

fn respond(server: &mut Session) -> Vec<u8> {
    assert_eq!(server.item(2, b"i"), Ok(true));
    server.answer(1, Answer::Failed(b"f"));
    server.answer(2, Answer::Done(b""));
    output(server)
}

/// These are the bytes of `docs/frames.md`, which other languages implement.
#[test]
fn frames_have_their_documented_bytes() {
    let (mut client, mut server, hello) = pair();
    assert!(hello[2..].starts_with(b"\x01\x08\x01\x12\x03net\x1a\x051.0.0"));
    let asked = ask(&mut client);
    assert_eq!(
        asked,
        [b"\x03\x07\x04n\xcb\x01\x08\x01\x03", &[b'c'; 200][..], b"\x03\x09\x02\x05"].concat()
    );
    feed(&mut server, &asked);
    assert_eq!(respond(&mut server), b"\x03\x0d\x02i\x03\x0f\x01f\x02\x0e\x02");
    feed(&mut server, b"\x01\x05");
    server.close(xmldef_rt::connection::Status::new(Code::CLOSED, "bye"));
    assert_eq!(output(&mut server), b"\x01\x06\x06\x04\xc8\x01bye");
}

#[test]
fn frames_may_be_split_at_any_byte() {
    let (mut client, _, hello) = pair();
    let bytes = [hello, ask(&mut client)].concat();
    for at in 0..=bytes.len() {
        let mut server = new_server();
        assert_eq!(
            [feed(&mut server, &bytes[..at]), feed(&mut server, &bytes[at..])].concat(),
            [Event::Ready]
        );
        let requests = std::iter::from_fn(|| server.next_request())
            .map(|request| (request.id, request.body.len()));
        assert_eq!(Vec::from_iter(requests), [(0, 1), (1, 200), (2, 0)]);
    }
}

#[test]
fn a_link_cut_at_any_byte_ends_each_call_exactly_once() {
    for at in 0..=11 {
        let (mut client, mut server, _) = pair();
        feed(&mut server, &ask(&mut client));
        client.receive(&respond(&mut server)[..at], Instant::now());
        client.lose("cut");
        let events = feed(&mut client, b"");
        let was_lost = |wanted| {
            let answers: Vec<_> = events
                .iter()
                .filter(|event| matches!(event, Event::Answered { id, .. } if *id == wanted))
                .collect();
            assert_eq!(answers.len(), 1);
            matches!(answers[0], Event::Answered { answer: Answer::Status(status), .. } if status.code() == Code::CONNECTION_LOST)
        };
        assert_eq!((was_lost(1), was_lost(2)), (at < 8, at < 11));
        assert!(matches!(events.last(), Some(Event::Closed(_))));
    }
}

#[test]
fn unknown_kinds_and_extensions_are_skipped() {
    let (_, mut server, _) = pair();
    assert_eq!(feed(&mut server, b"\x03\x7fab\x06\x87\x02xy\x04n"), []);
    assert_eq!(
        server.next_request().map(|request| (request.route_id, request.body)),
        Some((4, "n".into()))
    );
}

#[test]
fn breaches_of_the_protocol_end_the_connection() {
    let closes_with = |session: &mut Session, bytes: &[u8]| match feed(session, bytes).pop() {
        Some(Event::Closed(status)) => status.code(),
        other => panic!("{other:?}"),
    };
    for bytes in
        [&b"\0"[..], b"\x01\x08", &[0xff; 10], b"\x03\x08\x01\x03\x03\x08\x01\x03", &pair().2]
    {
        assert_eq!(closes_with(&mut pair().1, bytes), Code::PROTOCOL_ERROR, "{bytes:02x?}");
    }
    assert_eq!(closes_with(&mut new_server(), b"\x02\x07\x04"), Code::PROTOCOL_ERROR);
    assert_eq!(closes_with(&mut new_server(), b"\x03\x01\x08\x02"), Code::UNSUPPORTED_VERSION);
    let (mut client, ..) = pair();
    ask(&mut client);
    assert_eq!(closes_with(&mut client, &b"\x02\x0d\x02".repeat(65)), Code::PROTOCOL_ERROR);
}

#[test]
fn garbage_never_leaves_a_call_pending() {
    let mut rng = fastrand::Rng::with_seed(9);
    for _ in 0..2000 {
        let (mut client, ..) = pair();
        ask(&mut client);
        client.receive(
            &Vec::from_iter(
                (0..40).map(|_| if rng.u8(..20) == 0 { rng.u8(..) } else { rng.u8(1..17) }),
            ),
            Instant::now(),
        );
        client.lose("the end");
        let events = feed(&mut client, b"");
        assert_eq!(
            events.iter().filter(|event| matches!(event, Event::Answered { .. })).count(),
            2,
            "{events:?}"
        );
    }
}

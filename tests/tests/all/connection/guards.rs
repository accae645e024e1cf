//! What never reaches a handler, and what one handler cannot do to the rest.

use std::time::Duration;

use tokio::sync::mpsc::unbounded_channel;
use tokio::time::sleep;
use xmldef_rt::connection::Answer;

use super::*;

#[tokio::test]
async fn unknown_routes_and_those_of_servers_are_unimplemented() {
    let (arena, server) = arena();
    let peer = join(&server).await;
    for route_id in [999, routes::CLUSTER_LOAD, routes::ARENA_NEWS, routes::ARENA_NOTE] {
        let Answer::Status(status) = peer.call_raw(route_id, b"", None).await else { panic!() };
        assert_eq!((status.code(), status.may_have_run()), (Code::UNIMPLEMENTED, false));
    }
    peer.send_raw(999, b"").unwrap();
    peer.send_raw(routes::ARENA_NEWS, b"").unwrap();
    assert!(echo(&peer, "still here").await.is_ok());
    assert_eq!((server.stats().unimplemented, arena.log(0).await.len()), (6, 0));
}

#[tokio::test]
async fn a_route_that_requires_auth_waits_for_a_login() {
    let (_arena, server) = arena();
    let peer = join(&server).await;
    // All three are on the wire before the first is handled.
    let before = peer.call::<routes::ArenaWhoami>(&text(""));
    let login = peer.call::<routes::ArenaLogin>(&text("ann"));
    let after = peer.call::<routes::ArenaWhoami>(&text(""));
    assert_eq!(
        (before.await.map_err(code), after.await),
        (Err(Code::UNAUTHENTICATED), Ok(text("ann")))
    );
    assert!(login.await.is_ok());
    assert_eq!(server.stats().unauthenticated, 1);
}

#[tokio::test]
async fn a_request_that_is_malformed_or_breaks_a_rule_is_refused() {
    let (arena, server) = arena();
    let peer = join(&server).await;
    peer.send::<routes::ArenaNote>(&text("far too long a note")).unwrap();
    let failure = peer.call::<routes::ArenaEcho>(&text("far too long a text")).await.unwrap_err();
    assert_eq!(
        failure.to_string(),
        "INVALID_REQUEST: invalid arena.Text.text: the length must be at most 12, not 19"
    );
    assert!(
        matches!(peer.call_raw(routes::ARENA_ECHO, b"\xff", None).await, Answer::Status(status) if status.code() == Code::INVALID_REQUEST)
    );
    assert_eq!((server.stats().invalid, arena.log(0).await.len()), (3, 0));
}

#[tokio::test]
async fn a_panic_costs_one_request() {
    let (arena, server) = arena();
    let peer = join(&server).await;
    peer.send::<routes::ArenaNote>(&text("panic")).unwrap();
    peer.send::<routes::ArenaNote>(&text("next")).unwrap();
    assert_eq!(
        (echo(&peer, "panic").await, echo(&peer, "fine").await),
        (Err(Code::INTERNAL), Ok("fine".into()))
    );
    assert_eq!((server.stats().handler_failures, arena.log(1).await), (2, vec!["next".into()]));
}

#[tokio::test]
async fn calls_in_flight_are_limited() {
    let (arena, server) = arena();
    let server = server.settings(settings(|settings| settings.max_calls_in_flight = 2));
    let peer = join(&server).await;
    let waiting = [(); 2].map(|()| peer.call::<routes::ArenaEcho>(&text("wait")));
    assert_eq!(echo(&peer, "third").await, Err(Code::BUSY));
    assert!(echo(&join(&server).await, "another peer").await.is_ok());
    arena.gate.add_permits(2);
    for call in waiting {
        call.await.unwrap();
    }
    assert!(echo(&peer, "third").await.is_ok());
}

#[tokio::test(start_paused = true)]
async fn the_rate_is_limited() {
    let (arena, server) = arena();
    let server = server.settings(settings(|settings| settings.max_requests_per_second = 10));
    let peer = join(&server).await;
    for _ in 0..15 {
        peer.send::<routes::ArenaNote>(&text("")).unwrap();
    }
    assert_eq!(echo(&peer, "").await, Err(Code::BUSY));
    assert_eq!((arena.log(0).await.len(), server.stats().over_limit), (10, 6));
    sleep(Duration::from_millis(110)).await;
    assert_eq!((echo(&peer, "").await, echo(&peer, "").await), (Ok("".into()), Err(Code::BUSY)));
}

#[tokio::test]
async fn a_frame_that_is_too_large_is_not_sent_or_ends_the_connection() {
    let server = arena().1.settings(settings(|settings| settings.max_frame_bytes = 100));
    let peer = join(&server).await;
    assert_eq!(echo(&peer, &"x".repeat(100)).await, Err(Code::TOO_LARGE));
    assert_eq!(
        peer.call::<routes::ArenaBlob>(&Number { value: 2 << 20 }).await.map_err(code),
        Err(Code::INTERNAL)
    );
    assert!(echo(&peer, "still here").await.is_ok());

    // The length alone is enough.
    let (mut stream, mut session) = bare_client(&server).await;
    stream.write_all(&[101]).await.unwrap();
    assert!(
        matches!(exchange(&mut stream, &mut session).await, Event::Closed(status) if status.code() == Code::TOO_LARGE)
    );
    assert_eq!(server.stats().bad_frames, 1);
}

#[tokio::test(start_paused = true)]
async fn a_reader_that_has_stopped_is_dropped_and_nobody_waits_for_it() {
    let (joined, mut peers) = unbounded_channel();
    let server = arena()
        .1
        .settings(settings(|settings| settings.max_memory_before_login = 20_000))
        .on_connect(move |peer| joined.send(peer).unwrap());
    let _never_read = bare_client(&server).await;
    let quick = join(&server).await;
    let room = [peers.recv().await.unwrap(), peers.recv().await.unwrap()];

    let mut reached = Vec::new();
    for _ in 0..100 {
        reached.push(xmldef_rt::tokio::broadcast::<routes::ArenaNews, _>(
            &room,
            &Blob { data: vec![0; 1000] },
        ));
        assert!(echo(&quick, "on time").await.is_ok());
    }
    assert_eq!((reached[15], reached[35], reached[99]), (2, 1, 1));
    assert!(room[0].is_connected(), "being behind is no reason yet");
    assert_eq!(
        (room[0].closed().await.code(), server.stats().slow_readers),
        (Code::SLOW_READER, 1)
    );
}

#[tokio::test]
async fn a_client_that_outruns_its_server_is_told_to_wait() {
    let peer = client()
        .settings(settings(|settings| settings.max_queued_bytes = 1000))
        .connect(pipe(&arena().1))
        .await
        .unwrap();
    let refusal =
        (0..1000).find_map(|_| peer.send::<routes::ArenaNote>(&text("note")).err()).unwrap();
    assert_eq!(refusal.code(), Code::BUSY);
    tokio::task::yield_now().await;
    assert!(echo(&peer, "later").await.is_ok());
}

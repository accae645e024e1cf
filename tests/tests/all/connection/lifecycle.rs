//! Ends: every pending call gets an error, and other clients carry on.

use std::time::Duration;

use tokio::net::TcpStream;
use tokio::sync::mpsc::unbounded_channel;
use tokio::time::{Instant, sleep};

use super::*;

#[tokio::test(flavor = "multi_thread")]
async fn a_vanished_peer_and_garbage_hurt_nobody_else() {
    let (arena, server) = arena();
    let (listener, address) = loopback().await;
    tokio::spawn(server.serve_tcp(listener));
    let bystander = client().connect_tcp(address).await.unwrap();

    // A relay stands for the network, so that the link can be cut with no goodbye.
    let (near, mut far) = duplex(4096);
    let mut socket = TcpStream::connect(address).await.unwrap();
    let relay =
        tokio::spawn(async move { tokio::io::copy_bidirectional(&mut far, &mut socket).await });
    let victim = client().connect(near).await.unwrap();
    let call = victim.call::<routes::ArenaEcho>(&text("wait"));
    let mut items = victim.stream::<routes::ArenaCount>(&Number { value: 0 });
    echo(&victim, "both began").await.unwrap();
    relay.abort();
    assert_eq!(
        (call.await.map_err(code), items.next().await.map_err(code)),
        (Err(Code::CONNECTION_LOST), Err(Code::CONNECTION_LOST))
    );
    assert_eq!(echo(&victim, "too late").await, Err(Code::NOT_SENT));
    assert_eq!(arena.log(3).await, ["waiting", "left", "left"]);

    let mut rng = fastrand::Rng::with_seed(8);
    for _ in 0..20 {
        let mut socket = TcpStream::connect(address).await.unwrap();
        socket.write_all(&Vec::from_iter((0..300).map(|_| rng.u8(..)))).await.unwrap();
        socket.shutdown().await.unwrap();
        socket.read_to_end(&mut Vec::new()).await.unwrap();
    }
    assert!(server.stats().bad_frames > 0);
    assert!(echo(&bystander, "fine").await.is_ok());
}

#[tokio::test(start_paused = true)]
async fn heartbeats_keep_an_idle_link_and_find_a_dead_one() {
    let (left, mut leavers) = unbounded_channel();
    let server = arena().1.on_disconnect(move |_, reason| _ = left.send(reason.code()));
    let idle = join(&server).await;
    let _silent = bare_client(&server).await;
    let start = Instant::now();
    assert_eq!(leavers.recv().await, Some(Code::TIMED_OUT));
    assert!((45..=47).contains(&start.elapsed().as_secs()));
    idle.call::<routes::ArenaLogin>(&text("ann")).await.unwrap();
    sleep(Duration::from_secs(3600)).await;
    assert!(echo(&idle, "awake").await.is_ok());
    drop(idle);
    assert_eq!(leavers.recv().await, Some(Code::CLOSED));
}

#[tokio::test(start_paused = true)]
async fn sends_made_before_a_disconnect_are_still_handled() {
    let (arena, server) = arena();
    let peer = join(&server).await;
    for note in ["wait", "last words"] {
        peer.send::<routes::ArenaNote>(&text(note)).unwrap();
    }
    peer.disconnect("bye");
    sleep(Duration::from_secs(5)).await;
    arena.gate.add_permits(1);
    assert_eq!(arena.log(2).await, ["wait", "last words"]);
}

#[tokio::test]
async fn a_kicked_client_learns_why() {
    let server = arena().1.on_connect(|peer| peer.disconnect("the arena is full"));
    assert_eq!(join(&server).await.closed().await.to_string(), "CLOSED: the arena is full");
}

#[tokio::test(start_paused = true)]
async fn a_shutdown_finishes_what_it_can_and_fails_the_rest() {
    let (arena, server) = arena();
    let peer = join(&server).await;
    let idle = join(&server).await;
    let start = Instant::now();
    let [quick, stuck] = [(); 2].map(|()| peer.call::<routes::ArenaEcho>(&text("wait")));
    arena.log(2).await;

    let clients = async {
        assert_eq!(
            (idle.closed().await.code(), start.elapsed().as_secs()),
            (Code::SHUTTING_DOWN, 0)
        );
        assert_eq!(echo(&peer, "new").await, Err(Code::SHUTTING_DOWN));
        arena.gate.add_permits(1);
        assert_eq!(quick.await, Ok(text("wait")));
        assert_eq!(
            (stuck.await.map_err(code), start.elapsed().as_secs()),
            (Err(Code::CONNECTION_LOST), 5)
        );
    };
    tokio::join!(server.shutdown(Duration::from_secs(5)), clients);
    assert_eq!(peer.closed().await.code(), Code::SHUTTING_DOWN);
}

#[tokio::test]
async fn a_shutdown_ends_the_listeners() {
    let server = arena().1;
    let (listener, address) = loopback().await;
    let serving = tokio::spawn(server.serve_tcp(listener));
    let peer = client().connect_tcp(address).await.unwrap();
    server.shutdown(Duration::MAX).await;
    serving.await.unwrap();
    assert_eq!(peer.closed().await.code(), Code::SHUTTING_DOWN);
}

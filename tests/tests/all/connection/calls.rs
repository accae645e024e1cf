//! Sends, calls and streams.

use std::time::Duration;

use tokio::sync::mpsc::unbounded_channel;
use tokio::time::{Instant, sleep};
use xmldef_rt::tokio::broadcast;

use super::*;

#[tokio::test(flavor = "multi_thread")]
async fn every_kind_of_route_works_over_tcp_and_websocket() {
    let (arena, server) = arena();
    let (tcp, tcp_address) = loopback().await;
    let (web, web_address) = loopback().await;
    tokio::spawn(server.serve_tcp(tcp));
    tokio::spawn(server.serve_websocket(web));
    let peers = [
        client().connect_tcp(tcp_address).await,
        client().connect_websocket(&format!("ws://{web_address}/play")).await,
    ];

    for peer in peers.map(Result::unwrap) {
        assert_eq!(
            peer.call::<routes::ArenaLogin>(&text("cheat")).await,
            Err(Failure::Declared(Denied::Banned))
        );
        assert_eq!(peer.call::<routes::ArenaLogin>(&text("ann")).await, Ok(text("1.0.0")));
        assert_eq!(peer.call::<routes::ArenaWhoami>(&text("")).await, Ok(text("ann")));
        assert_eq!(
            peer.call::<routes::ArenaBlob>(&Number { value: 900_000 }).await.unwrap().data,
            vec![1; 900_000]
        );
        peer.send::<routes::ArenaNote>(&text("hello")).unwrap();
        let mut items = peer.stream::<routes::ArenaCount>(&Number { value: 1000 });
        for value in 0..1000 {
            assert_eq!(items.next().await, Ok(Some(Number { value })));
        }
        assert_eq!((items.next().await, items.next().await), (Ok(None), Ok(None)));
    }
    assert_eq!(arena.log(4).await, ["hello", "left", "hello", "left"]);
}

#[tokio::test(start_paused = true)]
async fn sends_finish_in_order_while_calls_overlap() {
    let (arena, server) = arena();
    let peer = join(&server).await;
    let waiting = peer.call::<routes::ArenaEcho>(&text("wait"));
    assert_eq!(echo(&peer, "overtakes").await.unwrap(), "overtakes");
    arena.gate.add_permits(1);
    assert_eq!(waiting.await, Ok(text("wait")));

    // More than the server queues, so it has to stop reading and then go on.
    let notes: Vec<_> =
        ["wait".into()].into_iter().chain((0..900).map(|number| number.to_string())).collect();
    for note in &notes {
        peer.send::<routes::ArenaNote>(&text(note)).unwrap();
    }
    sleep(Duration::from_secs(1)).await;
    assert_eq!(arena.log(0).await, ["waiting", "left"]);
    arena.gate.add_permits(1);
    assert_eq!(arena.log(903).await[2..], notes);
}

#[tokio::test(start_paused = true)]
async fn a_call_times_out_and_its_handler_is_dropped() {
    let (arena, server) = arena();
    let peer = join(&server).await;
    let start = Instant::now();
    let Err(Failure::Status(status)) = peer.call::<routes::ArenaEcho>(&text("wait")).await else {
        panic!()
    };
    assert_eq!(
        (status.code(), status.may_have_run(), start.elapsed().as_secs()),
        (Code::TIMED_OUT, true, 20)
    );
    assert_eq!(arena.log(2).await, ["waiting", "left"]);
    assert!(echo(&peer, "still here").await.is_ok());
}

#[tokio::test(start_paused = true)]
async fn dropping_a_call_cancels_it() {
    let (arena, server) = arena();
    let peer = join(&server).await;
    let start = Instant::now();
    let call = peer.call::<routes::ArenaEcho>(&text("wait"));
    arena.log(1).await;
    drop(call);
    assert_eq!(
        (arena.log(2).await, start.elapsed()),
        (vec!["waiting".into(), "left".into()], Duration::ZERO)
    );
}

#[tokio::test(start_paused = true)]
async fn a_stream_waits_for_its_reader_and_ends_when_that_goes() {
    let (arena, server) = arena();
    let peer = join(&server).await;
    let mut items = peer.stream::<routes::ArenaCount>(&Number { value: u32::MAX });
    sleep(Duration::from_secs(1)).await;
    assert_eq!(arena.items_sent.load(Ordering::Relaxed), 64);
    assert!(echo(&peer, "not held up").await.is_ok());
    for _ in 0..32 {
        items.next().await.unwrap();
    }
    sleep(Duration::from_secs(1)).await;
    assert_eq!(arena.items_sent.load(Ordering::Relaxed), 96);
    drop(items);
    assert_eq!(arena.log(1).await, ["left"]);
}

#[tokio::test(start_paused = true)]
async fn a_streams_timeout_limits_only_its_opening() {
    let (_arena, server) = arena();
    let peer = join(&server).await;
    peer.call::<routes::ArenaLogin>(&text("ann")).await.unwrap();
    let mut silent = peer.stream::<routes::ArenaCount>(&Number { value: 0 });
    assert!(tokio::time::timeout(Duration::from_secs(600), silent.next()).await.is_err());

    peer.send::<routes::ArenaNote>(&text("wait")).unwrap();
    let never_opened = peer.stream::<routes::ArenaCount>(&Number { value: 1 }).next().await;
    assert_eq!(never_opened.map_err(code), Err(Code::TIMED_OUT));
}

#[tokio::test]
async fn a_stream_can_end_in_its_declared_error() {
    let (_arena, server) = arena();
    let mut items = join(&server).await.stream::<routes::ArenaCount>(&Number { value: 2 });
    assert!(matches!((items.next().await, items.next().await), (Ok(Some(_)), Ok(Some(_)))));
    assert_eq!(items.next().await, Err(Failure::Declared(Denied::Banned)));
}

#[tokio::test]
async fn a_server_pushes_to_calls_and_broadcasts_to_its_clients() {
    let (joined, mut peers) = unbounded_channel();
    let server = arena().1.on_connect(move |peer| joined.send(peer).unwrap());
    let (heard, mut notes) = unbounded_channel();
    let router = Router::new()
        .on_call(routes::ArenaEcho, |_, request| async move { Ok(text(&(request.text + "!"))) })
        .on_send(routes::ArenaNote, move |_, note| {
            heard.send(note.text).unwrap();
            async {}
        });
    let listening = Client::new(handlers::contract(), router);
    let first = listening.connect(pipe(&server)).await.unwrap();
    let _second = listening.connect(pipe(&server)).await.unwrap();
    assert_eq!(echo(&first, "ask").await.unwrap(), "asked!");

    let room = [peers.recv().await.unwrap(), peers.recv().await.unwrap()];
    assert_eq!(broadcast::<routes::ArenaNote, _>(&room, &text("news")), 2);
    assert_eq!([notes.recv().await.unwrap(), notes.recv().await.unwrap()], ["news", "news"]);

    // A client does not check rules, so a newer server may loosen them.
    echo(&first, "push").await.unwrap();
    assert_eq!(notes.recv().await.unwrap().len(), 20);
}

#[tokio::test]
async fn a_client_without_a_handler_drops_a_push_and_refuses_a_call() {
    let server = arena().1;
    let deaf = client();
    let peer = deaf.connect(pipe(&server)).await.unwrap();
    assert_eq!(
        (echo(&peer, "push").await, echo(&peer, "ask").await),
        (Ok("push".into()), Err(Code::UNIMPLEMENTED))
    );
    assert_eq!(deaf.stats().unimplemented, 2);
}

#[tokio::test]
async fn servers_call_one_another_on_a_listener_of_their_own() {
    struct Shard;
    impl handlers::cluster::Link for Shard {
        async fn cluster_load(
            &self,
            _: Peer<remote::Link>,
            request: Number,
        ) -> Result<Number, Failure<Infallible>> {
            Ok(Number { value: request.value + 1 })
        }
    }
    let server =
        Server::for_servers(handlers::contract(), handlers::link(Arc::new(Shard))).unwrap();
    let link =
        Client::link(handlers::contract(), Router::new()).connect(pipe(&server)).await.unwrap();
    assert_eq!(
        link.call::<routes::ClusterLoad>(&Number { value: 1 }).await,
        Ok(Number { value: 2 })
    );
    assert_eq!(client().connect(pipe(&server)).await.unwrap_err().code(), Code::SCHEMA_MISMATCH);
}

#[test]
fn start_up_lists_every_route_without_exactly_one_handler() {
    let note = || Router::new().on_send(routes::ArenaNote, |_, _| async {});
    let error =
        Server::for_clients(handlers::contract(), note().merge(note())).err().unwrap().to_string();
    assert!(
        error.contains("`Arena.note` has 2 handlers")
            && error.contains("`Arena.login` has no handler"),
        "{error}"
    );
    assert_eq!(error.lines().count(), 7);
}

//! What a client can make the server hold.

use futures_util::SinkExt;
use tokio_tungstenite::tungstenite::Message as WebSocketMessage;
use xmldef_rt::Message;
use xmldef_rt::connection::{Answer, Contract, Policy};
use xmldef_rt::tokio::WebSocket;

use super::*;

const MIB: usize = 1 << 20;

async fn store(
    peer: &Peer<remote::Server>,
    items: usize,
) -> impl Future<Output = Answer<xmldef_rt::connection::Bytes>> + use<> {
    let answer = peer.call_raw(routes::SQUARE_STORE, &empty_items(items), Some(Duration::MAX));
    sleep(TICK).await;
    answer
}

#[test]
fn calls_that_decode_to_much_are_counted_as_decoded() {
    let (most, _) = heap_of(async {
        let plaza = Plaza::new();
        let guest = plaza.guest().await;
        let mut calls = Vec::new();
        for items in [500_000, 500_000, 60_000, 60_000, 60_000, 60_000] {
            calls.push(store(&guest, items).await);
        }
        assert_eq!(plaza.game.log.take().len(), 2);
        let Answer::Status(status) = calls.pop().unwrap().await else { panic!() };
        assert_eq!((status.code(), status.may_have_run()), (Code::BUSY, false));
    });
    assert!(most < 48 * MIB, "{most}");
}

#[tokio::test(start_paused = true)]
async fn a_login_raises_the_budget() {
    let plaza = Plaza::new();
    let player = plaza.player().await;
    let mut calls = Vec::new();
    for _ in 0..4 {
        calls.push(store(&player.server, 500_000).await);
    }
    assert_eq!(plaza.game.log.take().len(), 2);
    assert!((90 * MIB..128 * MIB).contains(&plaza.server.memory()));
    drop(calls);
    sleep(TICK).await;
    assert_eq!(plaza.server.memory(), 0);
}

#[tokio::test(start_paused = true)]
async fn many_guests_share_a_budget_and_cannot_use_up_the_players() {
    let plaza = Plaza::with(|settings| settings.max_server_memory = 16 * MIB);
    let mut calls = Vec::new();
    for _ in 0..20 {
        calls.push(store(&plaza.guest().await, 10_000).await);
    }
    assert!(plaza.game.log.take().len() <= 4 && plaza.server.memory() <= 4 * MIB);
    let player = plaza.player().await;
    calls.push(store(&player.server, 80_000).await);
    assert_eq!(plaza.game.log.take(), ["storing"]);
}

#[test]
fn streams_that_are_never_read_hold_little() {
    let (most, _) = heap_of(async {
        let plaza = Plaza::new();
        let mut client = plaza.bare_client().await;
        let request = Number { value: MEGABYTE as u32 }.encode_to_vec();
        for _ in 0..256 {
            client
                .session
                .open(routes::SQUARE_DOWNLOAD, &request, None, std::time::Instant::now())
                .unwrap();
        }
        client.write().await;
        sleep(Duration::from_secs(30)).await;
        assert_eq!((plaza.server.stats().slow_readers, plaza.server.memory()), (1, 0));
    });
    assert!(most < 24 * MIB, "{most}");
}

#[test]
fn websocket_pings_that_are_never_read_back_hold_little() {
    let (most, _) = heap_of(async {
        let plaza = Plaza::new();
        let (near, far) = duplex(4096);
        let settings = Settings::default();
        let (client, server) = tokio::join!(
            tokio_tungstenite::client_async("ws://localhost/", near),
            WebSocket::accept(far, &settings)
        );
        tokio::spawn(plaza.server.serve_stream(server.unwrap()));
        let mut client = client.unwrap().0;
        for count in 0..20_000 {
            client.send(WebSocketMessage::Ping(vec![0; 125].into())).await.unwrap();
            if count % 10 == 0 {
                tokio::task::yield_now().await;
            }
        }
    });
    assert!(most < MIB, "{most}");
}

#[tokio::test(start_paused = true)]
async fn a_frame_has_a_deadline() {
    let plaza = Plaza::new();
    let mut client = plaza.bare_client().await;
    client.stream.write_all(b"\xc0\x84\x3d\x07\x06").await.unwrap();
    for _ in 0..6 {
        client.stream.write_all(&[0; 100_000]).await.unwrap();
        assert!(plaza.server.memory() > 0);
        sleep(Duration::from_secs(10)).await;
    }
    sleep(TICK).await;
    assert_eq!(plaza.server.memory(), 0);
    assert_eq!(client.end().await, "TIMED_OUT: one frame took over 60s");
}

#[tokio::test(start_paused = true)]
async fn a_login_has_a_deadline() {
    let plaza = Plaza::new();
    let player = plaza.player().await;
    let guest = plaza.guest().await;
    let end = tokio::time::timeout(Duration::from_secs(3600), guest.closed()).await.unwrap();
    assert_eq!(end.to_string(), "TIMED_OUT: there was no login within 120s");
    assert!(player.server.is_connected());
}

#[tokio::test(start_paused = true)]
async fn a_full_server_drops_its_oldest_guest_and_never_a_player() {
    let plaza = Plaza::with(|settings| settings.max_connections = 3);
    let first = plaza.player().await;
    let guests = [plaza.guest().await, plaza.guest().await];
    let second = plaza.player().await;
    assert_eq!(guests.each_ref().map(Peer::is_connected), [false, true]);

    let third = plaza.player().await;
    let refused = Client::new(handlers::contract(), Router::new()).connect(plaza.pipe()).await;
    assert_eq!(refused.unwrap_err().to_string(), "REFUSED: the server has too many connections");
    assert!(first.server.is_connected() && second.server.is_connected());
    assert_eq!(plaza.server.stats().turned_away, 3);

    drop(third);
    sleep(TICK).await;
    plaza.player().await;
}

#[test]
fn hellos_share_the_descriptor() {
    let mut descriptor = crate::support::test_schema("net");
    descriptor.package.version = "1".repeat(MEGABYTE);
    descriptor.methods.clear();
    let contract = Contract::from_descriptors(&descriptor, &descriptor);
    let (most, _) = heap_of(async {
        let server = Server::for_clients(contract, Router::new()).unwrap();
        let server = server.policy(Policy::default().share_descriptor());
        let mut streams = Vec::new();
        for _ in 0..50 {
            let mut hello = Vec::new();
            Session::download(Settings::default(), std::time::Instant::now())
                .take_output(&mut hello);
            let mut stream = crate::connection::pipe(&server);
            stream.write_all(&hello).await.unwrap();
            stream.read_u8().await.unwrap();
            streams.push(stream);
        }
    });
    assert!(most < 10 * MIB, "{most}");
}

#[tokio::test(start_paused = true)]
async fn calls_of_peers_that_were_never_admitted_wait_nowhere() {
    let plaza = Plaza::new();
    let mut player = plaza.player().await;
    let mut uplink = Uplink::new();
    let stranger =
        Client::new(handlers::contract(), uplink.router()).connect(plaza.pipe()).await.unwrap();
    for _ in 0..20 {
        stranger.send_raw(0, &[vec![1, 0], vec![0; MEGABYTE]].concat()).unwrap();
        sleep(TICK).await;
    }
    player.own().call(player::base::Earn { arg0: 5 });
    assert_eq!(plaza.server.memory(), 0);
    plaza.play(&mut [&mut player], 1).await;
    assert_eq!(player.own().gold, 5);

    let log = Log::default();
    uplink.exchange(&mut rules::replicas(&log), &stranger).unwrap();
    assert_eq!(log.take(), [" NotInView"; 20]);
}

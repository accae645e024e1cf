//! Clients whose gateway is another node than that of their entity.

use std::fmt::Debug;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::harbour::protocol::entities::account::{self, Account};
use super::harbour::{Avatar, HANG, Harbour, Player, Refusal, number, routes, text};
use crate::connection::{Code, Failure, Settings};
use crate::tokio::{Client, Router};

const GATEWAY: usize = 2;

async fn logged_in() -> (Harbour, Player) {
    let mut harbour = Harbour::start().await;
    let ann = harbour.log_in(GATEWAY, "ann").await;
    (harbour, ann)
}

fn code_of<T: Debug, E: Debug>(outcome: Result<T, Failure<E>>) -> Code {
    match outcome {
        Err(Failure::Status(status)) => status.code(),
        other => panic!("{other:?}"),
    }
}

async fn find_shop(harbour: &mut Harbour, player: &Player) -> usize {
    let call = player.peer().call::<routes::ShopFind>(&text(""));
    harbour.cluster.until(call).await.unwrap().number as usize
}

#[tokio::test]
async fn a_call_is_answered_refused_or_cancelled() {
    let (mut harbour, ann) = logged_in().await;
    let echo = |request| ann.peer().call::<routes::EchoCall>(&number(request));
    assert_eq!(harbour.cluster.until(echo(5)).await.unwrap(), number(5));
    assert!(matches!(harbour.cluster.until(echo(0)).await, Err(Failure::Declared(Refusal::Zero))));
    let call = echo(HANG);
    harbour.wait_until(|log| log.hanging.load(Ordering::Relaxed) == 1).await;
    drop(call);
    harbour.wait_until(|log| log.hanging.load(Ordering::Relaxed) == 0).await;
}

#[tokio::test]
async fn a_stream_waits_for_its_reader_and_goes_on_through_a_move() {
    let (mut harbour, mut ann) = logged_in().await;
    let mut items = ann.peer().stream::<routes::EchoCount>(&number(1000));
    harbour.cluster.advance(Duration::from_millis(200)).await;
    assert!((1..500).contains(&harbour.log.items.load(Ordering::Relaxed)));
    harbour.travel(&mut ann, "south").await;
    assert_eq!(harbour.node_of(&ann).await, Some(1));
    let reading = async {
        for expected in 0..1000 {
            assert_eq!(items.next().await.unwrap(), Some(number(expected)));
        }
        assert_eq!(items.next().await.unwrap(), None);
    };
    harbour.cluster.until(reading).await;
}

#[tokio::test]
async fn pushes_and_broadcasts_keep_their_order_with_updates_and_replies() {
    let (mut harbour, mut ann) = logged_in().await;
    let code = "peer:send('News.flash', { text = 'a' })
        xmldef.broadcast_to_all('News.flash', { text = 'b' })
        xmldef.turn(function() xmldef.entity_of(peer).gold = 7 end)
        peer:send('News.flash', { text = 'c' })";
    let call = ann.peer().call::<routes::ScriptRun>(&text(code));
    harbour.cluster.until(ann.client.until(call)).await.unwrap();
    assert_eq!(ann.news(), ["a", "b", "c"]);
    ann.client.until(async {}).await;
    assert_eq!(ann.client.me::<Avatar>().gold, 7);
}

#[tokio::test]
async fn the_server_calls_and_streams_from_its_client() {
    let (mut harbour, _ann) = logged_in().await;
    let peer = harbour.cluster[0].peers().remove(0);
    let asking = async {
        assert_eq!(peer.call::<routes::ClientAsk>(&number(4)).await.unwrap(), number(5));
        let mut items = peer.stream::<routes::ClientCount>(&number(300));
        for expected in 0..300 {
            assert_eq!(items.next().await.unwrap(), Some(number(expected)));
        }
        assert_eq!(items.next().await.unwrap(), None);
    };
    harbour.cluster.until(asking).await;
}

#[tokio::test]
async fn a_handler_on_a_target_s_node_authenticates_for_all_nodes() {
    let mut harbour = Harbour::start().await;
    harbour.add_shop().await;
    let ann = harbour.connect(GATEWAY).await;
    let echo = || ann.peer().call::<routes::EchoCall>(&number(5));
    assert_eq!(code_of(harbour.cluster.until(echo()).await), Code::UNAUTHENTICATED);
    harbour.cluster.until(ann.peer().call::<routes::ShopFind>(&text("ann"))).await.unwrap();
    assert_eq!(harbour.cluster.until(echo()).await.unwrap(), number(5));
    assert_eq!(harbour.handle(&ann, "return peer:identity()").await, "ann");
}

#[tokio::test]
async fn the_gateway_limits_the_rate_of_requests() {
    let mut harbour = Harbour::start().await;
    let settings = Settings { max_requests_per_second: 5, ..Settings::default() };
    harbour.servers[GATEWAY] = harbour.servers[GATEWAY].clone().settings(settings);
    let ann = harbour.connect(GATEWAY).await;
    let calls = (0..200).map(|_| ann.peer().call::<routes::ShopFind>(&text("")));
    let calls = Vec::from_iter(calls.map(tokio::spawn));
    harbour.cluster.advance(Duration::from_millis(200)).await;
    let mut answered = 0;
    for call in calls.into_iter().filter(|call| call.is_finished()) {
        answered += usize::from(call.await.unwrap().is_ok());
    }
    assert!((1..200).contains(&answered), "{answered}");
}

#[tokio::test]
async fn a_handler_disconnects_its_peer_after_what_it_has_sent() {
    let (mut harbour, ann) = logged_in().await;
    let code = "peer:send('News.flash', { text = 'bye' }); peer:disconnect('banned')";
    let _call = ann.peer().call::<routes::ScriptRun>(&text(code));
    let cause = harbour.cluster.until(ann.peer().closed()).await;
    assert!(cause.code() == Code::CLOSED && cause.to_string().contains("banned"), "{cause}");
    assert_eq!(ann.news(), ["bye"]);
}

#[tokio::test]
async fn a_target_keeps_its_node_until_that_dies() {
    let (mut harbour, mut ann) = logged_in().await;
    assert_eq!(find_shop(&mut harbour, &ann).await, 0);
    let first = harbour.add_shop().await;
    assert_eq!(find_shop(&mut harbour, &ann).await, first);
    let second = harbour.add_shop().await;
    assert_eq!(find_shop(&mut harbour, &ann).await, first);

    let pay = |player: &Player| player.peer().call::<routes::ShopPay>(&number(30));
    assert_eq!(harbour.cluster.until(pay(&ann)).await.unwrap(), number(70));
    harbour.sync(&mut ann).await;
    assert_eq!(ann.client.me::<Avatar>().gold, 70);
    assert_eq!(harbour.node_of(&ann).await, Some(0));

    harbour.cluster.crash(first).await;
    assert_eq!(code_of(harbour.cluster.until(pay(&ann)).await), Code::CONNECTION_LOST);
    assert_eq!(find_shop(&mut harbour, &ann).await, second);
    assert_eq!(harbour.cluster.until(pay(&ann)).await.unwrap(), number(40));
}

#[tokio::test]
async fn a_guest_travels_and_resumes_through_another_gateway() {
    let mut harbour = Harbour::start().await;
    let mut guest = harbour.connect(GATEWAY).await;
    harbour.cluster.until(guest.peer().call::<routes::GuestEnter>(&text("guest"))).await.unwrap();
    harbour.run(&mut guest, "self.heard = { 3 }").await;
    harbour.travel(&mut guest, "south").await;
    harbour.cluster.until(guest.client.disconnect()).await;

    guest.client = harbour.cluster[0].resume(&harbour.servers[0], &guest.client).await.unwrap();
    harbour.sync(&mut guest).await;
    assert_eq!(guest.client.me::<Avatar>().heard, [3]);
    assert_eq!(guest.crabs(), ["south"]);
    assert_eq!(harbour.cluster[GATEWAY].read(|world| world.ids().len()).await, Ok(0));
}

#[tokio::test]
async fn an_account_gives_an_avatar_and_moves_with_it() {
    let mut harbour = Harbour::start().await;
    let mut ann = harbour.connect(GATEWAY).await;
    let account =
        harbour.handle(&ann, "return xmldef.attach(peer, 'Account', { name = 'ann' }, {})").await;
    let play = "local avatar = xmldef.create_stored('Avatar', { name = 'hero' }); avatar:give(self:owner())";
    let ask = ann.client.ask::<Account, _>(account::base::Run(text(play)));
    harbour.cluster.until(ask).await.unwrap();
    for (isle, node) in [("south", 1), ("north", 0)] {
        harbour.travel(&mut ann, isle).await;
        assert_eq!(ann.crabs(), [isle]);
        assert_eq!(
            harbour.cluster.node_of(crate::entity::EntityId(account.parse().unwrap())).await,
            Some(node)
        );
    }

    let mut again = harbour.connect(1).await;
    harbour.handle(&again, "xmldef.attach(peer, 'Account', { name = 'ann' })").await;
    harbour.sync(&mut again).await;
    assert_eq!(again.client.me::<Avatar>().name, "hero");
    assert_eq!(harbour.cluster.until(ann.peer().closed()).await.code(), Code::REPLACED);
}

#[tokio::test]
async fn a_client_that_reads_nothing_holds_up_nobody() {
    let (mut harbour, mut ann) = logged_in().await;
    // Its bytes pass through a task, which stops once it has logged in.
    let (client_end, mut near) = tokio::io::duplex(4096);
    let (mut far, server_end) = tokio::io::duplex(4096);
    tokio::spawn(harbour.servers[GATEWAY].serve_stream(server_end));
    let (stall, stalled) = tokio::sync::oneshot::channel::<()>();
    let wire = tokio::spawn(async move {
        tokio::select! {
            _ = tokio::io::copy_bidirectional(&mut near, &mut far) => {}
            _ = stalled => {}
        }
        (near, far)
    });
    let client = Client::new(super::harbour::protocol::handlers::contract(), Router::new());
    let bob = client.connect(client_end).await.unwrap();
    let login =
        bob.call::<routes::ScriptRun>(&text("xmldef.attach(peer, 'Avatar', { name = 'bob' }, {})"));
    harbour.cluster.until(login).await.unwrap();
    stall.send(()).unwrap();
    let _ends = wire.await.unwrap();

    let flash = text(&"x".repeat(200_000));
    for round in 1..=30 {
        harbour.cluster[0].broadcast::<routes::NewsFlash>(&flash);
        harbour.sync(&mut ann).await;
        assert_eq!(ann.news().len(), round);
    }
    harbour.travel(&mut ann, "south").await;
    assert_eq!(ann.crabs(), ["south"]);
}

#[tokio::test]
async fn a_client_s_clock_goes_on_through_moves() {
    let mut harbour = Harbour::start().await;
    harbour.cluster.advance(Duration::from_secs(3)).await;
    let late = harbour.add(&super::harbour::Release::first(), |node| node).await.unwrap();
    harbour.cluster.move_space("south", late).await;
    let mut ann = harbour.log_in(GATEWAY, "ann").await;
    let mut last = Duration::ZERO;
    for isle in ["south", "north", "south"] {
        harbour.travel(&mut ann, isle).await;
        harbour.cluster.advance(Duration::from_millis(500)).await;
        let seconds: f64 = harbour
            .run(&mut ann, "self.gold = self.gold + 1; return xmldef.time()")
            .await
            .parse()
            .unwrap();
        harbour.sync(&mut ann).await;
        let time = ann.client.packet_time().unwrap();
        assert!(time > last && (time.as_secs_f64() - seconds).abs() < 1.0, "{time:?} at {seconds}");
        last = time;
    }
}

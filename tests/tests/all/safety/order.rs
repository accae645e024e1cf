//! One order, in each direction.

use xmldef_rt::Message;

use super::*;

#[tokio::test(start_paused = true)]
async fn routes_and_entity_calls_start_in_the_order_in_which_they_were_made() {
    let plaza = Plaza::new();
    let mut player = plaza.player().await;
    let mut expected = Vec::new();
    let mut random = fastrand::Rng::with_seed(3);
    for value in 0..100 {
        if random.bool() {
            player.own().call(player::cell::Step { arg0: value });
            expected.push(format!("step {value}"));
        } else {
            player.server.send::<routes::SquareNote>(&Number { value }).unwrap();
            expected.push(format!("note {value}"));
        }
    }
    plaza.play(&mut [&mut player], 50).await;
    assert_eq!(plaza.game.log.take(), expected);
}

#[tokio::test(start_paused = true)]
async fn a_loop_that_receives_on_arrival_needs_no_tick_between_them() {
    let plaza = Plaza::new();
    let player = plaza.player().await;
    for value in 0..50 {
        player.own().call(player::cell::Step { arg0: value });
        player.server.send::<routes::SquareNote>(&Number { value }).unwrap();
    }
    let receiving = async {
        loop {
            let arrival = plaza.state().gateway.arrival();
            arrival.await;
            plaza.state().receive();
        }
    };
    let _ = tokio::time::timeout(TICK, receiving).await;
    assert_eq!(plaza.game.log.take().len(), 100);
}

#[tokio::test(start_paused = true)]
async fn a_reply_comes_after_the_update_that_its_handler_made() {
    let plaza = Plaza::new();
    let mut player = plaza.player().await;
    plaza.keep_ticking();
    player.own().call(player::base::Earn { arg0: 10 });
    for gold in [7, 4, 1] {
        let reply = player.server.call::<routes::SquareBuy>(&Number { value: 3 }).await.unwrap();
        player.exchange();
        assert_eq!((reply.value, player.own().gold), (gold, gold));
    }
}

#[tokio::test(start_paused = true)]
async fn a_reply_waits_for_nothing_in_a_quiet_world_and_a_second_at_most_in_one_that_has_stopped() {
    let plaza = Plaza::new();
    let player = plaza.player().await;
    let start = tokio::time::Instant::now();
    player.server.call::<routes::SquareWork>(&Number::default()).await.unwrap();
    assert_eq!(start.elapsed(), Duration::ZERO);
    player.server.call::<routes::SquareBuy>(&Number::default()).await.unwrap();
    assert_eq!(start.elapsed().as_secs(), 1);
}

#[tokio::test(start_paused = true)]
async fn pushes_and_client_calls_interleave_on_the_wire_as_they_were_made() {
    let plaza = Plaza::new();
    plaza.keep_ticking();
    let mut client = plaza.bare_client().await;
    for route in [routes::SQUARE_LOGIN, routes::SQUARE_BUY] {
        client.session.call(route, b"", None, std::time::Instant::now()).unwrap();
        assert!(matches!(client.next_event().await, Event::Answered { .. }));
        sleep(2 * TICK).await;
    }
    let log = Log::default();
    let mut replicas = rules::replicas(&log);
    while let Some(request) = client.session.next_request() {
        if request.route_id == routes::SQUARE_NEWS {
            log.push(format!("news {:?}", Blob::decode(&request.body).unwrap().data));
        } else {
            replicas.receive(&request.body).unwrap();
        }
    }
    assert_eq!(log.take(), ["news [1]", "said 1", "news [3]", "said 1"]);
}

#[test]
fn a_call_brings_its_entity_along_whatever_the_budget() {
    let mut table = Table::new(Default::default());
    let players = [0.0, 1.0, 2.0, 3.0, 70.0].map(|x| table.join(x));
    table.world.set_budget(ClientId(0), 1);
    table.world.other_clients_of(players[4]).call(player::client::OnSaid { arg0: vec![1] });
    table.tick();
    assert_eq!(table.logs[0].take(), ["said 1"]);
    assert!(table.clients[0].get::<Player>(players[3]).is_none());
}

#[tokio::test(start_paused = true)]
async fn a_route_does_not_overtake_entity_calls_that_fill_the_connection() {
    let plaza = Plaza::new();
    let player = plaza.player().await;
    plaza.keep_ticking();
    for _ in 0..6 {
        player.own().call(player::cell::Paint { arg0: vec![1; MEGABYTE] });
    }
    while player.server.send::<routes::SquareNote>(&Number::default()).is_err() {
        sleep(TICK).await;
    }
    sleep(Duration::from_secs(10)).await;
    assert_eq!(plaza.game.log.take(), [&["painted"; 6][..], &["note 0"]].concat());
}

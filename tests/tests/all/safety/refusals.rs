//! A failure costs one call, and its client hears of it.

use xmldef_rt::entity::Refusal;
use xmldef_tests::keep::entities::{self as keep, vault};

use super::*;

#[test]
fn a_panic_costs_one_call() {
    let mut table = Table::new(Default::default());
    let player = table.join(0.0);
    table.tick();
    table.own(0).call(player::cell::Fail {});
    table.own(0).call(player::cell::Step { arg0: 1 });
    table.world.cell_of(player).call(player::cell::Fail {});
    table.world.cell_of(player).call(player::cell::Sell { arg0: 5 });
    assert_eq!(table.tick(), [Err(Refusal::Panicked), Ok(())]);
    assert_eq!((table.own(0).steps, table.own(0).gold, table.world.stats().panics), (1, 5, 2));
    assert_eq!(table.logs[0].take(), ["cell.fail Failed"]);
    table.world.destroy(player);
    assert!(table.world.get(player).is_none());
}

#[test]
fn a_panic_in_a_hook_or_a_callback_stops_nothing() {
    struct Clumsy;
    impl vault::BaseBehaviour for Clumsy {
        fn created(&mut self, _: &mut vault::Base<'_>) {
            panic!("on purpose");
        }

        fn deposit(
            &mut self,
            _: &mut vault::Base<'_>,
            deposit: vault::base::Deposit,
        ) -> vault::base::returns::Deposit {
            assert!(deposit.amount > 0, "on purpose");
            vault::base::returns::Deposit { balance: deposit.amount }
        }
    }
    let mut world = World::new(&keep::SCHEMA);
    world.base_behaviour::<vault::Vault>(|| Box::new(Clumsy));
    let vault = world.create(vault::Vault::default());
    let log = Log::default();
    for amount in [0, 1, 2] {
        let log = log.clone();
        world.base_of(vault).ask(vault::base::Deposit { amount }, move |_, answer| {
            log.push(format!("{:?}", answer.map(|returned| returned.balance)));
            panic!("on purpose");
        });
        world.tick();
    }
    assert_eq!(
        (log.take().join(" "), world.stats().panics),
        ("Err(Undelivered) Ok(1) Ok(2)".into(), 5)
    );
}

#[test]
fn a_panic_on_a_client_costs_one_callback() {
    let mut table = Table::new(Default::default());
    let player = table.join(0.0);
    for text in ["panic", "on"] {
        table.world.own_client_of(player).call(player::client::OnSaid { arg0: text.into() });
    }
    table.tick();
    assert_eq!(table.logs[0].take(), ["said 2"]);
}

#[test]
fn a_refusal_does_not_tell_a_hidden_entity_from_a_missing_one() {
    let mut table = Table::new(Default::default());
    let [_, near, hidden] = [0.0, 1.0, 500.0].map(|x| table.join(x));
    table.tick();
    let mut answers = |id: u32| {
        for rest in [&b"\x00"[..], b"\x01", b"\x7f", b"\x04\xff"] {
            assert!(table.world.receive(ClientId(0), &[&[id as u8], rest].concat()).is_err());
        }
        table.tick();
        table.logs[0].take()
    };
    assert_eq!(answers(hidden.id().0), [" NotInView"; 4]);
    assert_eq!(answers(99), [" NotInView"; 4]);
    assert_eq!(
        answers(near.id().0)[..3],
        ["base.earn NotAllowed", "cell.fail NotAllowed", " NotAllowed"]
    );
}

#[tokio::test(start_paused = true)]
async fn a_burst_of_calls_is_paced_and_none_is_lost() {
    let plaza = Plaza::new();
    let mut player = plaza.player().await;
    for _ in 0..2500 {
        player.own().call(player::base::Earn { arg0: 1 });
    }
    let ticks = plaza.play_until(&mut [&mut player], |all| all[0].own().gold == 2500).await;
    assert!((29..=33).contains(&ticks), "{ticks}");
    assert_eq!(player.log.take(), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn a_client_that_does_not_pace_itself_loses_no_call_either() {
    let plaza = Plaza::new();
    plaza.keep_ticking();
    let mut client = plaza.bare_client().await;
    client.session.call(routes::SQUARE_LOGIN, b"", None, std::time::Instant::now()).unwrap();
    client.write().await;
    sleep(2 * TICK).await;
    // Sends on route 0: entity 1, `base.earn`, 1.
    client.stream.write_all(&b"\x06\x07\x00\x01\x00\x08\x01".repeat(2500)).await.unwrap();
    client.stream.shutdown().await.unwrap();
    sleep(Duration::from_secs(3)).await;
    assert_eq!(plaza.game.log.take(), ["link lost with 2500"]);
}

#[tokio::test(start_paused = true)]
async fn a_client_hears_of_each_send_that_was_not_handled() {
    let plaza = Plaza::with(|settings| settings.max_requests_per_second = 3);
    let player = plaza.player().await;
    sleep(Duration::from_secs(1)).await;
    player.server.send_raw(routes::SQUARE_NOTE, b"\xff").unwrap();
    for value in [PANIC, 1, 2] {
        player.server.send::<routes::SquareNote>(&Number { value }).unwrap();
    }
    sleep(TICK).await;
    let mut heard = player.log.take();
    heard.sort();
    assert_eq!(heard, ["8 BUSY", "8 INTERNAL", "8 INVALID_REQUEST"]);
    assert_eq!(plaza.game.log.take(), ["note 1"]);
}

#[tokio::test(start_paused = true)]
async fn an_exchange_reports_what_cannot_go() {
    let plaza = Plaza::new();
    let mut player = plaza.player().await;
    for _ in 0..6 {
        player.own().call(player::cell::Paint { arg0: vec![1; MEGABYTE] });
    }
    plaza.play(&mut [&mut player], 60).await;
    assert_eq!(plaza.game.log.take().len(), 6);

    player.own().call(player::cell::Paint { arg0: vec![1; 2 * MEGABYTE] });
    let error = player.uplink.exchange(&mut player.replicas, &player.server).unwrap_err();
    assert!(error.to_string().starts_with("cannot send 1 entity call(s): TOO_LARGE"), "{error}");

    player.server.disconnect("done");
    player.own().call(player::base::Earn { arg0: 1 });
    let error = player.uplink.exchange(&mut player.replicas, &player.server).unwrap_err();
    assert!(error.to_string().contains("NOT_SENT"), "{error}");
}

#[tokio::test(start_paused = true)]
async fn a_malformed_packet_ends_the_connection() {
    let plaza = Plaza::new();
    let mut player = plaza.player().await;
    // A packet of one record that is cut short.
    plaza.state().peers[0].send_raw(0, b"\x02\x01\x40").unwrap();
    sleep(TICK).await;
    let error = player.uplink.exchange(&mut player.replicas, &player.server).unwrap_err();
    assert!(error.to_string().starts_with("cannot decode an entity update"), "{error}");
    assert_eq!(player.server.closed().await.code(), Code::PROTOCOL_ERROR);
    assert_eq!(player.log.take(), ["1 left"]);
}

#[test]
fn a_panic_in_making_or_dropping_a_behaviour_stops_nothing() {
    struct Fragile;

    impl player::BaseBehaviour for Fragile {
        fn earn(&mut self, _: &mut player::Base<'_>, _: player::base::Earn) {}
    }

    impl Drop for Fragile {
        fn drop(&mut self) {
            panic!("on purpose");
        }
    }

    let mut table = Table::new(Default::default());
    table.world.base_behaviour::<Player>(|| Box::new(Fragile));
    table.world.cell_behaviour::<Player>(|| panic!("on purpose"));
    let player = table.join(0.0);
    table.world.destroy(player);
    assert!(table.world.get(player).is_none());
    assert_eq!(table.world.stats().panics, 2);
}

#[tokio::test(start_paused = true)]
async fn a_client_within_its_rate_is_not_refused_for_a_backlog_of_the_servers_making() {
    let plaza = Plaza::new();
    let player = plaza.player().await;
    // The notes wait for this call, and so for the next tick.
    player.own().call(player::base::Earn { arg0: 1 });
    for value in 0..3000 {
        player.server.send::<routes::SquareNote>(&Number { value }).unwrap();
        sleep(Duration::from_millis(2)).await;
    }
    plaza.keep_ticking();
    sleep(Duration::from_secs(1)).await;
    assert_eq!(player.log.take(), [""; 0]);
    assert_eq!(plaza.game.log.take().len(), 3000);
}

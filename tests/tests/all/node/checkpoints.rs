//! What is in the database, and when.

use std::time::Duration;

use xmldef_rt::entity::RefusalReason;
use xmldef_tests::bazaar::market::{self, Refusal};

use super::game::*;
use crate::store::{Database, on_each_database};

on_each_database! {
    what_was_answered_outlives_a_crash,
    a_checkpoint_that_is_refused_stops_the_node_and_writes_no_part,
    odd_values_are_stored,
    a_row_that_is_too_large_undoes_its_turn,
}

async fn what_was_answered_outlives_a_crash(database: &Database) {
    let mut game = Game::on(database).await;
    game.add("Ann", 100).await;
    let bob = game.add("Bob", 0).await;
    let mut client = game.login("Ann").await;
    assert_eq!(client.ask::<Trader, _>(Pay(payment(bob, 30))).await, Ok(Purse { gold: 70 }));
    assert_eq!(grant(&game, "Bob", 1).await, Ok(31));
    game.earn_unawaited(bob, 1000).await;
    assert_eq!(gold(&game, "Bob").await, 1031);

    game.crash().await;
    assert_eq!(database.sql("SELECT gold FROM trader ORDER BY _id").await, ["70", "31"]);
    assert_eq!(gold(&Game::on(database).await.node(), "Bob").await, 31);
}

async fn a_checkpoint_that_is_refused_stops_the_node_and_writes_no_part(database: &Database) {
    let game = Game::on(database).await;
    game.add("Ann", 100).await;
    let bob = game.add("Bob", 0).await;
    let mut client = game.login("Ann").await;
    database.sql(&format!("DELETE FROM trader WHERE _id = {}", bob.number())).await;

    let answer = client.ask::<Trader, _>(Pay(payment(bob, 30))).await;
    assert_eq!(answer, Err(AskError::OutcomeUnknown));
    assert_eq!(client.peer().closed().await.code(), Code::SHUTTING_DOWN);
    let reason = game.stopped().await.unwrap_err().to_string();
    assert!(reason.contains("a checkpoint cannot be written"), "{reason}");
    assert!(reason.contains(&format!("Trader: row {}", bob.number())), "{reason}");
    assert_eq!(kind(grant(&game, "Ann", 1).await), Some(NodeErrorKind::Stopped));
    assert_eq!(game.stop().await.unwrap_err().to_string(), reason);
    assert_eq!(database.sql("SELECT gold FROM trader").await, ["100"]);
}

async fn odd_values_are_stored(database: &Database) {
    let mut game = Game::on(database).await;
    let ann = game.add("A\0n'n\u{1F980} ", 0).await;
    game.with(ann, |world, trader| {
        let mut trader = world.base(trader).unwrap();
        trader.set_diary("\0\\\"".repeat(40_000));
        trader.set_items(vec![0, u64::MAX]);
    })
    .await;
    let before = values(&game, "A\0n'n\u{1F980} ").await.unwrap();
    game.crash_and_restart().await;
    assert!(values(&game, "a\0N'n\u{1F980} ").await.unwrap() == before);
    assert_eq!(kind(values(&game, "A\0n'n\u{1F980}").await), Some(NodeErrorKind::NotFound));
}

async fn a_row_that_is_too_large_undoes_its_turn(database: &Database) {
    let game = Game::on(database).await;
    game.add("Ann", 100).await;
    let ramble = |world: &mut World, trader: Ref<Trader>| {
        let mut trader = world.base(trader).unwrap();
        trader.set_gold(0);
        trader.set_diary("x".repeat(16 << 20));
        node::Result::Ok(())
    };
    let error = game.checkout(name("Ann"), ramble).await.unwrap_err();
    assert_eq!(error.kind(), NodeErrorKind::Undone);
    assert!(error.to_string().contains("Trader.diary"), "{error}");
    assert_eq!(grant(&game, "Ann", 1).await, Ok(101));
}

fn nested_boxes(depth: usize) -> market::Box {
    let mut outer = market::Box::default();
    for _ in 0..depth {
        outer = market::Box { boxes: vec![outer] };
    }
    outer
}

in_time! {
    async fn a_change_that_nobody_awaits_is_stored_within_a_second() {
        let mut game = Game::start().await;
        let ann = game.add("Ann", 0).await;
        game.earn_unawaited(ann, 5).await;
        game.advance(SECOND / 2).await;
        assert_eq!(stored_gold(&game).await, [0]);
        game.advance(SECOND / 2).await;
        assert_eq!(stored_gold(&game).await, [5]);
    }

    async fn a_checkpoint_writes_only_the_rows_that_have_changed() {
        let database = Database::sqlite();
        let mut game = Game::on(&database).await;
        let ann = game.add("Ann", 0).await;
        let bob = game.add("Bob", 0).await;
        game.with(bob, |world, bob| world.base(bob).unwrap().set_gold(0)).await;
        for _ in 0..5 {
            game.earn_unawaited(ann, 1).await;
        }
        game.advance(10 * SECOND).await;
        assert_eq!(database.sql("SELECT _version FROM trader ORDER BY _id").await, ["1", "0"]);
    }

    async fn an_answer_waits_until_its_change_is_durable_and_updates_do_not() {
        let mut game = Game::start().await;
        game.add("Ann", 100).await;
        let bob = game.add("Bob", 0).await;
        let mut client = game.login("Ann").await;
        game.set_database_away(true);
        let mut answer = client.me::<Trader>().ask_async(Pay(payment(bob, 30)));
        assert_eq!(client.ask::<Trader, _>(Jot(text("unstored"))).await, Ok(Purse { gold: 70 }));
        game.advance(5 * SECOND).await;
        client.sync().await;
        assert_eq!(client.me::<Trader>().gold, 70);
        assert!(game.is_waiting(&mut answer).await);

        game.set_database_away(false);
        assert_eq!(client.until(answer).await, Ok(Purse { gold: 70 }));
        assert_eq!(stored_gold(&game).await, [70, 30]);
    }

    async fn a_handler_and_a_rule_can_wait_until_all_is_durable() {
        let mut game = Game::start().await;
        let ann = game.add("Ann", 0).await;
        game.set_database_away(true);
        game.earn_unawaited(ann, 5).await;
        let log = game.log.clone();
        game.play(|world| world.when_durable(move |_| log.add("durable"))).await;
        let node = game.node();
        let mut durable = Box::pin(node.durable());
        assert!(game.is_waiting(&mut durable).await);
        assert!(game.log.take().is_empty());

        game.set_database_away(false);
        durable.await.unwrap();
        assert_eq!(stored_gold(&game).await, [5]);
        assert_eq!(game.log.take(), ["durable"]);
    }

    async fn a_failed_turn_moves_no_gold() {
        let game = Game::start().await;
        game.add("Ann", 100).await;
        let bob = game.add("Bob", 0).await;
        let mut client = game.login("Ann").await;
        for mishap in [Mishap::SenderPanics, Mishap::ReceiverPanics] {
            let answer = client.ask::<Trader, _>(Pay(Payment { mishap, ..payment(bob, 30) })).await;
            assert_eq!(answer, Err(AskError::Refused(RefusalReason::Failed)));
        }
        let answer = client.ask::<Trader, _>(Pay(payment(bob, 101))).await;
        assert_eq!(answer, Err(AskError::Declared(Refusal::TooPoor)));

        let rob_and_fail = |world: &mut World, ann: Ref<Trader>| {
            world.base(ann).unwrap().set_gold(0);
            world.delete(ann);
            Err::<(), Box<dyn std::error::Error + Send + Sync>>("no".into())
        };
        assert_eq!(game.checkout(name("Ann"), rob_and_fail).await.unwrap_err().to_string(), "no");
        let rob_and_panic = |world: &mut World, ann: Ref<Trader>| -> node::Result {
            world.base(ann).unwrap().set_gold(0);
            panic!("a test's own panic")
        };
        assert_eq!(kind(game.checkout(name("Ann"), rob_and_panic).await), Some(NodeErrorKind::Undone));

        assert!(values(&game, "Ann").await.unwrap().base.paid.is_empty());
        game.stop().await.unwrap();
        assert_eq!(stored_gold(&game).await, [100, 0]);
    }

    async fn a_value_of_any_depth_is_stored_and_loads_or_undoes_its_turn() {
        let mut game = Game::start().await;
        game.add("Ann", 0).await;
        let mut deepest = 0;
        for depth in (1..300).step_by(7) {
            let pack = move |world: &mut World, ann: Ref<Trader>| {
                world.base(ann).unwrap().set_luggage(nested_boxes(depth));
                node::Result::Ok(())
            };
            match kind(game.checkout(name("Ann"), pack).await) {
                None => deepest = depth,
                Some(kind) => assert_eq!(kind, NodeErrorKind::Undone),
            }
        }
        assert!((8..200).contains(&deepest), "{deepest}");
        game.crash_and_restart().await;
        assert_eq!(values(&game, "Ann").await.unwrap().base.luggage, nested_boxes(deepest));

        let mut bob = trader("Bob", 0);
        bob.base.luggage = nested_boxes(300);
        let created = game.create(bob, |_, _| node::Result::Ok(())).await;
        assert_eq!(kind(created), Some(NodeErrorKind::Invalid));
    }

    async fn stopping_ends_the_sessions_and_stores_what_the_last_hooks_do() {
        let mut game = Game::start().await;
        let ann = game.add("Ann", 100).await;
        let mut client = game.login("Ann").await;
        client.ask::<Trader, _>(Jot(text("post my gold to me"))).await.unwrap();
        game.earn_unawaited(ann, 5).await;
        game.log.take();

        game.stop().await.unwrap();
        assert_eq!(client.peer().closed().await.code(), Code::SHUTTING_DOWN);
        let log = game.log.take();
        let ended = log.iter().position(|line| line == "Ann Ended").unwrap();
        assert_eq!(log[ended + 1], "Ann destroying");
        assert_eq!(stored_gold(&game).await, [105]);
        assert_eq!(kind(grant(&game, "Ann", 1).await), Some(NodeErrorKind::Stopped));
    }

    async fn a_crash_runs_no_hook() {
        let game = Game::start().await;
        game.add("Ann", 100).await;
        let _client = game.login("Ann").await;
        game.log.take();
        game.crash().await;
        assert!(game.log.take().is_empty());
    }

    async fn a_node_that_is_dropped_takes_a_last_checkpoint() {
        let database = Database::sqlite();
        let log = Log::default();
        let mut settings = quick_settings();
        settings.checkpoint = Duration::MAX;
        let node = builder(&log).settings(settings).start(&database.url).await.unwrap();
        let ann = add(&node, "Ann", 0).await.unwrap();
        let earn_soon = move |world: &mut World| {
            let ann = world.live(ann).unwrap();
            world.base_of(ann).call_after(Duration::ZERO, Earn(Purse { gold: 5 }));
            node::Result::Ok(())
        };
        node.turn(earn_soon).await.unwrap();
        while gold(&node, "Ann").await == 0 {}
        drop(node);
        while database.sql("SELECT gold FROM trader").await != ["5"] {}
    }
}

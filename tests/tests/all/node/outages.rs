//! While the database is away.

use std::time::Duration;

use futures_util::FutureExt;

use super::game::*;
use crate::store::cable::Cable;
use crate::store::{Database, on_each_database, on_each_server};

on_each_server! {
    a_payment_lands_once_wherever_the_cable_is_cut,
}

async fn a_payment_lands_once_wherever_the_cable_is_cut(database: &Database) {
    use std::sync::atomic::Ordering::SeqCst;

    let cable = Cable::to(database).await;
    let node = real_node(&cable.url, &Log::default()).await;
    add(&node, "Ann", 100).await.unwrap();
    let bob = add(&node, "Bob", 0).await.unwrap();
    for answers in 0..12 {
        node.checkout_row(bob, |world, bob| {
            world.destroy(bob);
            node::Result::Ok(())
        })
        .await
        .unwrap();
        node.durable().await.unwrap();

        cable.answers.store(answers, SeqCst);
        let pay = move |world: &mut World, ann: Ref<Trader>| {
            let mut ann = world.base(ann).unwrap();
            ann.set_gold(ann.gold - 1);
            world.base_of_row(bob).call(Receive(payment(bob, 1)));
            node::Result::Ok(())
        };
        let payer = node.clone();
        let paying = tokio::spawn(async move { payer.checkout(name("Ann"), pay).await });
        while cable.answers.load(SeqCst) >= 0 && !paying.is_finished() {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
        cable.mend();
        paying.await.unwrap().unwrap();
        let stored = database.sql("SELECT gold FROM trader ORDER BY _id").await;
        assert_eq!(stored, [99 - answers, 1 + answers].map(|gold| gold.to_string()));
    }
    node.stop().await.unwrap();
}

/// Ann earns 1 gold each second, and the database goes away.
async fn working_through_an_outage(mut game: Game) -> Game {
    let ann = game.add("Ann", 0).await;
    game.with(ann, |world, ann| {
        world.keep_live(ann, true);
        world.base_of(ann).call_every(SECOND, Earn(Purse { gold: 1 }));
    })
    .await;
    game.set_database_away(true);
    game
}

in_time! {
    async fn the_game_plays_on_for_30_seconds_and_then_pauses() {
        let mut game = working_through_an_outage(Game::start().await).await;
        game.advance(29 * SECOND).await;
        assert_eq!(gold(&game, "Ann").await, 29);

        game.advance(200 * SECOND).await;
        let mut granting = grant(&game, "Ann", 1000);
        assert!(game.is_waiting(&mut granting).await);
        assert_eq!(stored_gold(&game).await, [0]);

        game.set_database_away(false);
        assert_eq!(granting.await, Ok(1030));
        game.advance(3 * SECOND).await;
        assert_eq!(gold(&game, "Ann").await, 1033);
    }

    async fn the_changes_of_an_outage_merge_into_one_write() {
        let database = Database::sqlite();
        let mut game = working_through_an_outage(Game::on(&database).await).await;
        game.advance(20 * SECOND).await;
        game.set_database_away(false);
        game.durable().await.unwrap();
        assert_eq!(stored_gold(&game).await, [20]);
        // The one that was in flight, and all the others.
        assert_eq!(database.sql("SELECT _version FROM trader").await, ["2"]);
    }

    async fn an_outage_with_nothing_to_write_pauses_nothing() {
        let mut game = Game::start().await;
        game.add("Ann", 5).await;
        let mut client = game.login("Ann").await;
        game.advance(2 * SECOND).await;
        game.set_database_away(true);
        game.advance(100 * SECOND).await;
        assert_eq!(client.ask::<Trader, _>(Jot(text("hi"))).await, Ok(Purse { gold: 5 }));
    }

    async fn what_needs_the_database_fails_and_changes_nothing() {
        let mut game = Game::start().await;
        let ann = game.add("Ann", 1).await;
        game.add_offline("Bob", 2).await;
        game.set_database_away(true);
        assert_eq!(kind(grant(&game, "Bob", 5).await), Some(NodeErrorKind::Unavailable));
        assert_eq!(kind(add(&game, "Cat", 3).await), Some(NodeErrorKind::Unavailable));
        let ann = game.with(ann, |_, ann| ann).await;
        let renamed = game.set_unique(ann, name("Cat"), |_| node::Result::Ok(())).await;
        assert_eq!(kind(renamed), Some(NodeErrorKind::Unavailable));

        game.set_database_away(false);
        add(&game, "Cat", 3).await.unwrap();
        assert_eq!(stored_gold(&game).await, [1, 2, 3]);
    }

    async fn an_entity_that_was_put_away_comes_back_with_what_has_not_landed() {
        let mut game = Game::start().await;
        let ann = game.add("Ann", 0).await;
        game.set_database_away(true);
        for round in 1..=3 {
            game.earn_unawaited(ann, 5).await;
            game.put_away(ann).await;
            game.advance(2 * SECOND).await;
            assert!(!game.is_live(ann).await);
            assert_eq!(gold(&game, "ann").await, 5 * round);
        }
        game.put_away(ann).await;
        game.set_database_away(false);
        game.durable().await.unwrap();
        assert_eq!(stored_gold(&game).await, [15]);
        assert_eq!(gold(&game, "Ann").await, 15);
    }

    async fn a_row_is_held_until_its_very_last_state_has_landed() {
        let mut game = Game::start().await;
        let ann = game.add("Ann", 0).await;
        game.set_database_away(true);
        // The first of these is in the checkpoint that is in flight, and the second in the next.
        for total in [5, 10] {
            gold(&game, "Ann").await;
            game.with(ann, move |world, ann| {
                world.base(ann).unwrap().set_gold(total);
                world.destroy(ann);
            })
            .await;
        }
        game.set_database_away(false);
        game.advance(Duration::ZERO).await;
        assert_eq!(stored_gold(&game).await, [5]);
        assert_eq!(grant(&game, "Ann", 1).await, Ok(11));
    }

    async fn a_pause_does_not_count_as_lingering() {
        let mut game = working_through_an_outage(Game::start().await).await;
        let mut first = game.login("Ann").await;
        first.disconnect().await;
        game.advance(600 * SECOND).await;
        game.set_database_away(false);
        game.advance(10 * SECOND).await;
        let mut second = game.resume(&game.server, &first).await.unwrap();
        second.sync().await;
        assert_eq!(second.me::<Trader>().name, "Ann");
    }

    async fn only_so_many_requests_wait_for_a_paused_game() {
        let mut game = working_through_an_outage(Game::start().await).await;
        game.advance(40 * SECOND).await;
        let mut waiting = 0;
        let refusal = loop {
            // Its client gives up, and tries again.
            match tokio::task::unconstrained(game.read(|_| ())).now_or_never() {
                None => waiting += 1,
                Some(outcome) => break kind(outcome),
            }
            assert!(waiting < 100_000);
        };
        assert_eq!((waiting, refusal), (16_384, Some(NodeErrorKind::Unavailable)));

        game.set_database_away(false);
        game.advance(Duration::ZERO).await;
        assert_eq!(gold(&game, "Ann").await, 30);
    }

    async fn a_paused_node_that_stops_waits_for_the_database() {
        let mut game = working_through_an_outage(Game::start().await).await;
        game.advance(40 * SECOND).await;
        let node = game.node();
        let mut stopping = Box::pin(node.stop());
        assert!(game.is_waiting(&mut stopping).await);
        game.set_database_away(false);
        stopping.await.unwrap();
        assert_eq!(stored_gold(&game).await, [30]);
    }

    async fn a_node_that_stops_without_its_database_says_so() {
        let mut settings = NodeSettings::default();
        settings.last_checkpoint = Duration::from_millis(50);
        let mut node = TestNode::start(builder(&Log::default()).settings(settings)).await.unwrap();
        let ann = add(&node, "Ann", 0).await.unwrap();
        node.set_database_away(true);
        node.play(move |world| world.base(world.live(ann).unwrap()).unwrap().set_gold(5)).await;
        let error = node.stop().await.unwrap_err();
        assert!(error.to_string().contains("the last changes are lost"), "{error}");
    }
}

//! Finding, creating, putting away and deleting stored entities.

use futures_util::future::join_all;

use super::game::*;
use crate::store::{Database, on_each_database};

on_each_database! {
    checkouts_at_the_same_time_share_one_copy,
    a_deleted_row_frees_its_key_and_never_its_id,
    a_bad_row_fails_only_its_own_checkout,
}

async fn checkouts_at_the_same_time_share_one_copy(database: &Database) {
    let ann = Game::on(database).await.add_offline("Ann", 0).await;
    let log = Log::default();
    let node = real_node(&database.url, &log).await;
    let by_key = join_all(["Ann", "ANN", "ann"].map(|player| grant(&node, player, 1)));
    let grant_ten = |world: &mut World, ann: Ref<Trader>| {
        world.base_of(ann).call(Earn(Purse { gold: 10 }));
        node::Result::Ok(())
    };
    let by_row = join_all((0..3).map(|_| node.checkout_row(ann, grant_ten)));
    tokio::join!(by_key, by_row);
    assert_eq!(log.take(), ["Ann created"]);
    assert_eq!(stored_gold(&node).await, [33]);
}

async fn a_deleted_row_frees_its_key_and_never_its_id(database: &Database) {
    let mut game = Game::on(database).await;
    let mut rows = Vec::new();
    for round in 0..6 {
        let ann = game.add("Ann", round).await;
        assert!(!rows.contains(&ann));
        rows.push(ann);
        game.with(ann, |world, ann| world.delete(ann)).await;
        assert!(stored_gold(&game).await.is_empty());
        let found = game.checkout_row(ann, |_, _| node::Result::Ok(())).await;
        assert_eq!(kind(found), Some(NodeErrorKind::NotFound));
        if round % 3 == 2 {
            game.crash().await;
            game = Game::on(database).await;
        }
    }
}

async fn a_bad_row_fails_only_its_own_checkout(database: &Database) {
    let mut game = Game::on(database).await;
    let ann = game.add_offline("Ann", 1).await.number();
    game.add_offline("Bob", 2).await;
    database.sql(&format!("UPDATE trader SET _node = '{{\"timers\": 7}}' WHERE _id = {ann}")).await;
    let error = values(&game, "Ann").await.unwrap_err();
    assert_eq!(error.kind(), NodeErrorKind::Faulty);
    assert!(error.to_string().contains(&format!("row {ann} of Trader")), "{error}");
    assert_eq!(grant(&game, "Bob", 1).await, Ok(3));

    database.sql("UPDATE trader SET _node = '{}'").await;
    assert_eq!(grant(&game, "Ann", 1).await, Ok(2));
}

/// A callback that logs the trader's gold, or why there is none.
fn report(log: &Log) -> impl FnOnce(&mut World, node::Result<Ref<Trader>>) + use<> {
    let log = log.clone();
    move |world, found| match found {
        Ok(trader) => log.add(format!("found {}", world.get(trader).unwrap().base.gold)),
        Err(error) => log.add(format!("{:?}", error.kind())),
    }
}

in_time! {
    async fn a_rule_reaches_an_offline_entity_by_key_or_row() {
        let mut game = Game::start().await;
        game.add_offline("Ann", 1).await;
        let bob = game.add_offline("Bob", 2).await;
        let log = game.log.clone();
        game.play(move |world| world.checkout(name("ann"), report(&log))).await;
        assert_eq!(game.log.take(), ["Ann created", "found 1"]);
        let log = game.log.clone();
        game.play(move |world| world.checkout_row(bob, report(&log))).await;
        assert_eq!(game.log.take(), ["Bob created", "found 2"]);
    }

    async fn a_checkout_that_finds_nothing_says_why() {
        let mut game = Game::start().await;
        let log = game.log.clone();
        game.play(move |world| {
            world.checkout(Property::Gold(1), report(&log));
            world.checkout(name("nobody"), report(&log));
            for number in [0, -1, i64::MAX] {
                world.checkout_row(RowRef::from_number(number), report(&log));
            }
        })
        .await;
        assert_eq!(game.log.take(), ["Invalid", "NotFound", "NotFound", "NotFound", "NotFound"]);
    }

    async fn an_undone_turn_asks_for_nothing() {
        let mut game = Game::start().await;
        game.add_offline("Ann", 1).await;
        let log = game.log.clone();
        let ask_and_abort = move |world: &mut World| {
            world.checkout(name("Ann"), report(&log));
            world.create_stored(trader("Bob", 2), report(&log));
            world.abort_turn();
            node::Result::Ok(())
        };
        assert_eq!(kind(game.turn(ask_and_abort).await), Some(NodeErrorKind::Undone));
        game.advance(2 * SECOND).await;
        assert!(game.log.take().is_empty());
    }

    async fn an_idle_entity_is_put_away_unless_it_is_used_or_kept() {
        let mut game = Game::start().await;
        let idle = game.add("Idle", 0).await;
        let used = game.add("Used", 0).await;
        let kept = game.add("Kept", 0).await;
        game.with(kept, |world, kept| world.keep_live(kept, true)).await;
        game.advance(58 * SECOND).await;
        gold(&game, "Used").await;
        game.earn_unawaited(idle, 5).await;
        game.advance(4 * SECOND).await;
        assert_eq!(game.log.take(), ["Idle destroying"]);
        assert_eq!(stored_gold(&game).await, [5, 0, 0]);

        game.advance(60 * SECOND).await;
        assert!(!game.is_live(used).await && game.is_live(kept).await);
        game.with(kept, |world, kept| world.keep_live(kept, false)).await;
        game.advance(62 * SECOND).await;
        assert_eq!(live_count(&game).await, 0);
    }

    async fn an_entity_that_comes_back_has_only_its_stored_properties() {
        let mut game = Game::start().await;
        let ann = game.add("Ann", 0).await;
        game.with(ann, |world, ann| {
            world.base(ann).unwrap().edit_notes().push("unstored".into());
            world.base(ann).unwrap().set_gold(5);
            world.destroy(ann);
        })
        .await;
        assert_eq!(values(&game, "Ann").await, Ok(trader("Ann", 5)));
    }

    async fn an_entity_whose_start_fails_is_not_live_and_its_row_is_unharmed() {
        let database = Database::sqlite();
        let mut game = Game::on(&database).await;
        let ann = game.add("Ann", 5).await;
        game.set_database_away(true);
        game.with(ann, |world, ann| {
            world.base(ann).unwrap().set_diary("unreadable".into());
            world.destroy(ann);
        })
        .await;
        assert_eq!(kind(values(&game, "Ann").await), Some(NodeErrorKind::Undone));
        game.set_database_away(false);
        assert_eq!(kind(values(&game, "Ann").await), Some(NodeErrorKind::Undone));
        assert_eq!(live_count(&game).await, 0);

        database.sql("UPDATE trader SET diary = ''").await;
        assert_eq!(grant(&game, "Ann", 1).await, Ok(6));
    }

    async fn a_creation_is_one_turn_with_its_price() {
        let mut game = Game::start().await;
        let ann = game.add("Ann", 100).await;
        for price in [101, 40] {
            let hire = move |world: &mut World, hired: node::Result<Ref<Trader>>| {
                hired.unwrap();
                let mut ann = world.base(world.live(ann).unwrap()).unwrap();
                ann.set_gold(ann.gold.checked_sub(price).expect("a test's own panic"));
            };
            game.play(move |world| world.create_stored(trader("Bob", price), hire)).await;
        }
        game.durable().await.unwrap();
        assert_eq!(stored_gold(&game).await, [60, 40]);
        assert_eq!(live_count(&game).await, 2);
    }

    async fn an_entity_may_end_in_the_turn_that_creates_it() {
        let game = Game::start().await;
        let delete = |world: &mut World, ann| { world.delete(ann); node::Result::Ok(()) };
        game.create(trader("Ann", 1), delete).await.unwrap();
        let put_away = |world: &mut World, ann: Ref<Trader>| {
            world.base(ann).unwrap().set_gold(3);
            world.destroy(ann);
            node::Result::Ok(())
        };
        game.create(trader("Ann", 2), put_away).await.unwrap();
        assert_eq!(stored_gold(&game).await, [3]);
        assert_eq!(live_count(&game).await, 0);
    }

    async fn a_deleted_entity_is_not_there_for_those_who_waited_with_its_deleter() {
        for is_offline in [false, true] {
            let mut game = Game::start().await;
            let chest = game.add("Chest", 100).await;
            if is_offline {
                game.put_away(chest).await;
                game.durable().await.unwrap();
            }
            let ann = game.add("Ann", 0).await;
            let loot = move |world: &mut World, chest: node::Result<Ref<Trader>>| {
                let Ok(chest) = chest else { return };
                let gold = world.get(chest).unwrap().base.gold;
                world.base_of_row(ann).call(Earn(Purse { gold }));
                world.delete(chest);
            };
            game.play(move |world| {
                world.checkout_row(chest, loot);
                world.checkout_row(chest, loot);
                world.checkout(name("Chest"), loot);
            })
            .await;
            game.durable().await.unwrap();
            assert_eq!(stored_gold(&game).await, [100]);
        }
    }

    async fn an_undone_deletion_does_not_come_true_when_the_entity_is_put_away() {
        let mut game = Game::start().await;
        let ann = game.add("Ann", 5).await;
        game.with(ann, |world, ann| {
            let _ = world.turn(|world| {
                world.delete(ann);
                world.abort_turn();
            });
            world.destroy(ann);
        })
        .await;
        game.durable().await.unwrap();
        assert_eq!(stored_gold(&game).await, [5]);
    }

    async fn an_entity_that_a_rule_has_only_created_is_not_stored() {
        let mut game = Game::start().await;
        let row = game.play(|world| {
            let ghost = world.create(trader("Ghost", 5));
            world.row_of(ghost)
        });
        assert_eq!(row.await, None);
        game.advance(100 * SECOND).await;
        assert_eq!(live_count(&game).await, 1);
        game.stop().await.unwrap();
        assert!(stored_gold(&game).await.is_empty());
    }
}

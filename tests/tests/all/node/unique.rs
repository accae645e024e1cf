//! Unique values, and ids that are never given twice.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use xmldef_tests::bazaar::entities::account::{self, Account};

use super::game::*;
use crate::store::{Database, on_each_database};

on_each_database! {
    of_many_who_want_one_value_one_gets_it,
    values_change_places_within_one_checkpoint,
    ids_are_unique_across_stops_and_crashes,
}

async fn rename(node: &Node, from: &str, to: &str) -> node::Result {
    let trader =
        node.checkout(name(from), |_, trader: Ref<Trader>| node::Result::Ok(trader)).await?;
    node.set_unique(trader, name(to), |_| Ok(())).await
}

async fn of_many_who_want_one_value_one_gets_it(database: &Database) {
    let node = real_node(&database.url, &Log::default()).await;
    add(&node, "Bob", 0).await.unwrap();
    let creations = join_all(["Ann", "ann", "ANN"].map(|player| add(&node, player, 0)));
    let (created, renamed) = tokio::join!(creations, rename(&node, "Bob", "aNN"));
    let mut outcomes = Vec::from_iter(created.into_iter().map(kind));
    outcomes.push(kind(renamed));
    outcomes.retain(|outcome| *outcome != Some(NodeErrorKind::Taken));
    assert_eq!(outcomes, [None]);

    let players = Vec::from_iter((0..40).map(|number| format!("Trader {number}")));
    let rows = join_all(players.iter().map(|player| add(&node, player, 0))).await;
    assert_eq!(BTreeSet::from_iter(rows.into_iter().map(|row| row.unwrap().number())).len(), 40);
    node.stop().await.unwrap();
}

async fn values_change_places_within_one_checkpoint(database: &Database) {
    let mut game = Game::on(database).await;
    let ann = game.add("Ann", 1).await;
    let bob = game.add("Bob", 2).await;
    let cat = game.add("Cat", 3).await;
    for (row, new_name) in [(ann, "Spare"), (bob, "Ann"), (ann, "Bob")] {
        game.with(row, move |world, trader| {
            world.set_unique(trader, name(new_name), |_, outcome| outcome.unwrap());
        })
        .await;
    }
    game.play(move |world| {
        world.checkout_row(cat, |world, cat| {
            world.delete(cat.unwrap());
            world.create_stored(trader("Cat", 4), |_, cat| _ = cat.unwrap());
        });
    })
    .await;
    assert_eq!(stored_gold(&game).await, [1, 2, 3]);
    assert_eq!(gold(&game, "Ann").await, 2);
    assert_eq!(kind(values(&game, "Spare").await), Some(NodeErrorKind::NotFound));

    game.restart_after(SECOND).await;
    for (player, expected) in [("Bob", 1), ("Ann", 2), ("Cat", 4)] {
        assert_eq!(gold(&game, player).await, expected);
    }
}

async fn ids_are_unique_across_stops_and_crashes(database: &Database) {
    let mut ids = BTreeSet::new();
    for round in 0..4 {
        let mut game = Game::on(database).await;
        for id in game.play(|world| [(); 50].map(|()| world.unique_id())).await {
            assert!(ids.insert(id) && (1..1 << 63).contains(&id), "{id}");
        }
        if round % 2 == 0 {
            game.crash().await;
        } else {
            game.stop().await.unwrap();
        }
    }
}

async fn open_account(node: &Node, login: &str, mail: &str) -> node::Result {
    let mut account = Account::default();
    account.base.login = login.into();
    account.base.mail = mail.into();
    node.create(account, |_, _| Ok(())).await
}

in_time! {
    async fn a_value_is_taken_whether_its_holder_is_live_or_not() {
        let mut game = Game::start().await;
        game.add_offline("Ann", 1).await;
        game.add("Bob", 2).await;
        game.add("Cat", 3).await;
        for taken in ["ANN", "BOB"] {
            let error = add(&game, taken, 0).await.unwrap_err();
            assert_eq!(error.kind(), NodeErrorKind::Taken);
            assert!(error.to_string().contains("`Trader.name`"), "{error}");
            assert_eq!(kind(rename(&game, "Cat", taken).await), Some(NodeErrorKind::Taken));
        }
        rename(&game, "Cat", "CAT").await.unwrap();
        assert_eq!(values(&game, "cat").await.unwrap().cell.name, "CAT");
    }

    async fn a_node_whose_ids_would_repeat_does_not_start() {
        let database = Database::sqlite();
        let mut game = Game::on(&database).await;
        database.sql("UPDATE _xmldef_starts SET _id = 8388606").await;
        game.restart_after(SECOND).await;
        assert!(game.play(World::unique_id).await < 1 << 63);
        let error = game.restart(builder(&Log::default()), SECOND).await.unwrap_err();
        assert!(error.to_string().contains("ids would repeat"), "{error}");
    }

    async fn a_plain_write_cannot_change_a_unique_value() {
        let game = Game::start().await;
        game.add("Ann", 1).await;
        let rename = |world: &mut World, ann: Ref<Trader>| {
            world.cell(ann).unwrap().set_name("Bob".into());
            node::Result::Ok(())
        };
        let error = game.checkout(name("Ann"), rename).await.unwrap_err();
        assert!(error.to_string().contains("only `set_unique`"), "{error}");
        assert_eq!(gold(&game, "Ann").await, 1);
    }

    async fn a_reservation_that_is_not_used_is_given_back() {
        let mut game = Game::start().await;
        let ann = game.add("Ann", 1).await;
        let ann = game.with(ann, |_, ann| ann).await;
        let abort = |world: &mut World| { world.abort_turn(); node::Result::Ok(()) };
        assert_eq!(kind(game.set_unique(ann, name("Bob"), abort).await), Some(NodeErrorKind::Undone));
        assert_eq!(gold(&game, "Ann").await, 1);
        add(&game, "Bob", 2).await.unwrap();

        open_account(&game, "ann", "a@example.org").await.unwrap();
        let taken = Some(NodeErrorKind::Taken);
        assert_eq!(kind(open_account(&game, "bob", "a@example.org").await), taken);
        assert_eq!(kind(open_account(&game, "ann", "b@example.org").await), taken);
        open_account(&game, "bob", "b@example.org").await.unwrap();
        let login = |world: &mut World, bob: Ref<Account>| {
            node::Result::Ok(world.get(bob).unwrap().base.login.clone())
        };
        let mail = account::Property::Mail("b@example.org".into());
        assert_eq!(game.checkout(mail, login).await.unwrap(), "bob");
    }

    async fn a_value_that_breaks_its_rule_is_refused() {
        let game = Game::start().await;
        game.add("Ann", 1).await;
        let long = "x".repeat(25);
        assert_eq!(kind(add(&game, &long, 0).await), Some(NodeErrorKind::Invalid));
        assert_eq!(kind(rename(&game, "Ann", &long).await), Some(NodeErrorKind::Invalid));
    }

    async fn an_entity_that_is_deleted_while_it_waits_gets_no_value() {
        let mut game = Game::start().await;
        let ann = game.add("Ann", 1).await;
        let log = game.log.clone();
        game.with(ann, move |world, live| {
            world.set_unique(live, name("Bob"), move |_, set| log.add(format!("{:?}", kind(set))));
            world.checkout_row(ann, |world, ann| world.delete(ann.unwrap()));
        })
        .await;
        assert_eq!(game.log.take(), ["Ann destroying", "Some(NotFound)"]);
        add(&game, "Bob", 2).await.unwrap();
        assert_eq!(stored_gold(&game).await, [2]);
    }
}

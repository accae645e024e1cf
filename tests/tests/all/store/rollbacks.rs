//! Going back to a release that a database has held.

use serde_json::json;
use xmldef_rt::store::{RowId, StoreErrorKind};
use xmldef_tests::realm::entities::avatar::Avatar;
use xmldef_tests::realm::entities::ledger::{Ledger, Property};

use super::migrations::{AVATAR, prepared};
use super::server::Server;
use super::values::LEDGER;
use super::{Database, avatar};
use crate::support::hero::*;

on_each_database! {
    a_rollback_across_additions_undoes_nothing,
    a_row_that_lacks_a_value_is_found_by_its_default,
    only_a_release_that_was_held_is_a_rollback,
    a_rollback_across_a_key_with_values_needs_consent,
    another_default_changes_no_stored_key,
    another_default_changes_no_row_of_a_rollback,
    a_rollback_drops_no_unique_index_without_consent,
}

async fn a_rollback_across_additions_undoes_nothing(database: &Database) {
    let schema = prepared(database).await;
    let stored = "<Type>INT8</Type><Flags>BASE</Flags><Persistent>true</Persistent>";
    let guild = format!("<root><Properties><size>{stored}</size></Properties></root>");
    schema.write("scripts/entity_defs/Guild.def", guild);
    schema
        .edit("scripts/entities.xml", "<Ledger/>", "<Guild/><Ledger/>")
        .edit(AVATAR, "<hp>", &format!("<level>{stored}<Default>4</Default></level><hp>"))
        .edit(AVATAR, "<Index>INDEX", "<Index>UNIQUE")
        .edit(LEDGER, "<text>", "<text><Index>INDEX</Index>");
    let newer = schema.descriptor();
    let new = Server::open_entity(&database.url, &newer, "Avatar", "").await.unwrap();
    let bob = json!({ "name": "bob", "gold": 5, "level": 9, "bag": [{ "name": "axe" }] });
    new.create(bob).await.unwrap();

    let old = database.store().await;
    let (row, mut bob) = old.load::<Avatar>(RowId(2)).await.unwrap().unwrap();
    bob.cell.bag[0].count = 3;
    row.save(&bob).await.unwrap();
    let mut cat = avatar("cat");
    cat.base.gold = 5;
    assert_eq!(old.create(&cat).await.unwrap_err().kind(), StoreErrorKind::Duplicate);
    cat.base.gold = 6;
    let cat = old.create(&cat).await.unwrap();

    // The newer server has run all the while, and also starts again.
    let restarted = Server::open_entity(&database.url, &newer, "Avatar", "").await.unwrap();
    for server in [new, restarted] {
        let bob = server.load(2).await;
        assert_eq!([&bob["level"], &bob["bag"][0]["count"]], [9, 3]);
        assert_eq!(server.load(cat.id().0).await["level"], 4);
    }
    assert_eq!(old.ids::<Avatar>().await.unwrap().len(), 3);
}

async fn a_rollback_across_a_key_with_values_needs_consent(database: &Database) {
    let old = hero_with_bag(&[XP]);
    let new = hero_with_bag(&[XP, GOLD]);
    let rich = json!({ "bag": [{ "xp": 1, "gold": 500 }] });
    Server::open(database, &old).await.create(json!({ "bag": [{ "xp": 7 }] })).await.unwrap();

    // With no such value it is free, but the two releases never run side by side.
    let new_server = Server::open(database, &new).await;
    let old_server = Server::open(database, &old).await;
    assert_eq!(new_server.create(rich.clone()).await.unwrap_err().kind(), StoreErrorKind::Fenced);
    let new_server = Server::open(database, &new).await;
    assert_eq!(old_server.try_load(1).await.unwrap_err().kind(), StoreErrorKind::Fenced);

    let id = new_server.create(rich.clone()).await.unwrap();
    let message = Server::refusal(database, &old).await;
    for part in ["Hero.bag[].gold", "lost for good", "1 row", "has 500"] {
        assert!(message.contains(part), "{message}");
    }
    assert_eq!(new_server.load(id).await, rich);

    // The consent lasts until the database is rolled forward.
    Server::open_with_consent(database, &old).await.unwrap();
    Server::open(database, &old).await;
    assert_eq!(Server::open(database, &new).await.load(id).await, rich);
    Server::refusal(database, &old).await;
}

async fn another_default_changes_no_stored_key(database: &Database) {
    let first = Server::open(database, &hero_with_bag(&[XP])).await;
    first.create(json!({ "bag": [{ "xp": 1 }] })).await.unwrap();
    let releases: [&[&str]; 5] = [
        &[XP, "n INT8 <Default>5</Default>", GOLD],
        &[XP, "n INT8 <Default>50</Default>", "gold UINT32 <Default>9</Default>"],
        &[XP, "n INT16 <Default>500</Default>", "gold UINT32 <Default>8</Default>"],
        &[XP, "n DOUBLE <Default>0.5</Default>", "gold UINT32 <Default>7</Default>"],
        &[XP, "n DOUBLE", GOLD],
    ];
    for keys in releases {
        let row = Server::open(database, &hero_with_bag(keys)).await.load(1).await;
        assert_eq!(row["bag"][0]["n"].as_f64(), Some(5.0), "{keys:?}");
        assert_eq!(row["bag"][0]["gold"], 0, "{keys:?}");
    }
}

async fn another_default_changes_no_row_of_a_rollback(database: &Database) {
    let first = hero(&[XP]);
    let second = hero(&[XP, "gold UINT32 <Default>5</Default>"]);
    let later: [&[&str]; 2] = [
        &[XP, "gold UINT32 <Default>50</Default>"],
        &[XP, "gold DOUBLE <Default>50</Default>", COINS],
    ];
    for properties in later {
        let database = &database.sibling().await;
        Server::open(database, &first).await;
        Server::open(database, &second).await;
        Server::open(database, &first).await.create(json!({})).await.unwrap();
        assert_eq!(Server::open(database, &second).await.load(1).await["gold"], 5);
        let row = Server::open(database, &hero(properties)).await.load(1).await;
        assert_eq!(row["gold"].as_f64(), Some(5.0), "{properties:?}");
    }
}

async fn a_row_that_lacks_a_value_is_found_by_its_default(database: &Database) {
    let store = database.store().await;
    database.sql("INSERT INTO ledger (version) VALUES (1)").await;
    assert_eq!(store.find_all::<Ledger>(Property::Select(0)).await.unwrap(), [RowId(1)]);
    assert_eq!(store.find_all::<Ledger>(Property::Select(1)).await.unwrap(), []);
}

async fn only_a_release_that_was_held_is_a_rollback(database: &Database) {
    Server::open(database, &hero(&[XP])).await;
    Server::open(database, &hero(&[XP, GOLD])).await.create(json!({ "gold": 1 })).await.unwrap();
    // It stores the same as the first release.
    let mistyped = hero(&[XP, FAILED_RENAMES[3]]);
    assert!(Server::refusal(database, &mistyped).await.contains("Hero.gold"));

    // After a rollback, so may a fix of that release.
    Server::open(database, &hero(&[XP])).await;
    Server::open(database, &hero(&[XP, "<mood><Type>INT8</Type><Flags>BASE</Flags></mood>"])).await;
    assert_eq!(Server::open(database, &hero(&[XP, GOLD])).await.load(1).await["gold"], 1);
}

async fn a_rollback_drops_no_unique_index_without_consent(database: &Database) {
    Server::open(database, &hero(&[XP, GOLD])).await;
    Server::open(database, &hero(&["xp UINT32 <Index>UNIQUE</Index>", RETIRED_GOLD])).await;
    assert!(Server::refusal(database, &hero(&[XP, GOLD])).await.contains("its unique index"));
}

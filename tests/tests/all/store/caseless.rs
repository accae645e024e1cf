//! Indexes with `ignoreCase`.

use serde_json::json;
use xmldef_rt::store::{Store, StoreErrorKind};
use xmldef_tests::guild::DESCRIPTOR;
use xmldef_tests::guild::entities::avatar::{Avatar, Property};

use super::Database;
use super::server::Server;
use crate::support::hero::native_hero;

on_each_database! {
    a_key_ignores_case_and_keeps_its_spelling,
    names_change_hands_in_any_letter_case,
    ignoring_case_is_turned_on_and_off,
}

fn named(name: &str) -> Avatar {
    let mut avatar = Avatar::default();
    avatar.cell.name = name.into();
    avatar
}

async fn a_key_ignores_case_and_keeps_its_spelling(database: &Database) {
    let store = Store::open(&database.url, DESCRIPTOR).await.unwrap();
    let long = "É".repeat(3000);
    for (name, same) in [
        ("Ann", "aNN"),
        ("Änn", "äNN"),
        ("Ann ", "ANN "),
        ("Straße", "STRASSE"),
        ("ΟΔΟΣ", "οδος"),
        ("ı", "ı"),
        ("I", "i"),
        ("A\0\u{1}", "a\0\u{1}"),
        (&format!("{long}A"), &format!("{long}a").to_lowercase()),
        (&format!("{long}B"), &format!("{long}b")),
    ] {
        store.create(&named(name)).await.unwrap();
        let error = store.create(&named(same)).await.unwrap_err();
        assert_eq!((error.kind(), error.path()), (StoreErrorKind::Duplicate, "Avatar.name"));
        let (_, found) = store.find::<Avatar>(Property::Name(same.into())).await.unwrap().unwrap();
        assert_eq!(found.cell.name, name);
    }
}

async fn names_change_hands_in_any_letter_case(database: &Database) {
    let store = Store::open(&database.url, DESCRIPTOR).await.unwrap();
    let ann = store.create(&named("ann")).await.unwrap();
    let bob = store.create(&named("bob")).await.unwrap();
    ann.save(&named("Ann")).await.unwrap();
    store.transaction().save(&ann, &named("BOB")).save(&bob, &named("ANN")).commit().await.unwrap();

    // Nothing is awaited, so these keep their order only if the queue ignores case too.
    ann.save(&named("Cid"));
    let found = store.find_all::<Avatar>(Property::Name("cID".into()));
    bob.save(&named("bob"));
    store.flush().await.unwrap();
    assert_eq!(found.await.unwrap(), [ann.id()]);
    assert_eq!(database.avatars("name").await, ["Cid", "bob"]);
}

async fn ignoring_case_is_turned_on_and_off(database: &Database) {
    let exact = native_hero(&["name string index='key'"], "");
    let server = Server::open(database, &exact).await;
    for name in ["Éva", "bob", "éVA"] {
        server.create(json!({ "name": name })).await.unwrap();
    }
    let caseless = native_hero(&["name string index='key' ignoreCase='true'"], "");
    let error = Store::open(&database.url, &caseless.to_binary()).await.unwrap_err();
    assert_eq!(error.kind(), StoreErrorKind::Duplicate);
    assert!(error.to_string().contains("the rows 1 and 3 both have éVA"), "{error}");

    server.set(3, "name", json!("cid")).await;
    Server::open(database, &caseless).await;
    let nick = "nick string index='key' ignoreCase='true' renamedFrom='name'";
    let server = Server::open(database, &native_hero(&[nick], "")).await;
    assert!(server.create(json!({ "nick": "BOB" })).await.is_err());

    let plain = "nick string index='plain' ignoreCase='true'";
    let server = Server::open(database, &native_hero(&[plain], "")).await;
    server.create(json!({ "nick": "BOB" })).await.unwrap();
    let server = Server::open(database, &native_hero(&["nick string index='unique'"], "")).await;
    assert_eq!(server.load(1).await["nick"], "Éva");
}

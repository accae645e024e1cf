//! Entities with more properties or indexes than a table has room for.

use serde_json::{Value, json};
use xmldef_rt::store::{Store, StoreErrorKind};

use super::Database;
use super::native::store_random_exhibits;
use super::server::Server;
use super::values::{LEDGER, store_and_find_odd_values};
use crate::support::Schema;
use crate::support::hero::{hero, native_hero};

on_each_database! {
    a_wide_entity_opens_and_saves,
    packed_properties_migrate_like_any_other,
    packed_properties_hold_every_value,
    packed_properties_hold_every_type,
    an_entity_has_more_indexes_than_mysql_allows,
}

fn numbered(count: usize, ty: &str) -> Vec<String> {
    (0..count).map(|at| format!("p{at} {ty}")).collect()
}

fn row_of(count: usize, value: &Value) -> Value {
    (0..count).map(|at| (format!("p{at}"), value.clone())).collect()
}

async fn a_wide_entity_opens_and_saves(database: &Database) {
    // A row is widest when each text is just too short to be moved out of it.
    for (count, ty, value) in [
        (80, "UNICODE <DatabaseLength>255</DatabaseLength>", json!("😀".repeat(255))),
        (40, "STRING <Index>UNIQUE</Index>", json!("x".repeat(2000))),
        (400, "UNICODE", json!("x".repeat(40))),
        (400, "STRING", json!("x".repeat(23))),
        (2100, "DOUBLE", json!(0.1)),
    ] {
        let database = database.sibling().await;
        let server = Server::open(&database, &hero(&numbered(count, ty))).await;
        let row = row_of(count, &value);
        server.create(row.clone()).await.unwrap();
        assert_eq!(server.load(1).await, row, "{count} of {ty}");
    }
}

async fn packed_properties_migrate_like_any_other(database: &Database) {
    let release = |more: &[&str]| {
        let mut properties = numbered(180, "UNICODE");
        properties.extend(more.iter().map(|property| property.to_string()));
        hero(&properties)
    };
    let first = release(&["name UNICODE", "marks ARRAY<of>INT32</of>", "code UNICODE"]);
    let old = Server::open(database, &first).await;
    for name in ["ann", "bob"] {
        old.create(json!({ "name": name, "marks": [1, 200], "code": "x" })).await.unwrap();
    }
    let name = "nick UNICODE <RenamedFrom>name</RenamedFrom><Index>UNIQUE</Index>";
    let marks = "marks ARRAY<of>INT8</of>";
    let shared_code = release(&[name, marks, "code UNICODE <Index>UNIQUE</Index>"]);
    let error = Store::open(&database.url, &shared_code.to_binary()).await.unwrap_err();
    assert_eq!(error.kind(), StoreErrorKind::Duplicate, "{error}");

    let code = "tag STRING <RenamedFrom>code</RenamedFrom>";
    let second = release(&[name, marks, code, "code UNICODE <Default>new</Default>"]);
    let row = Server::open_with_consent(database, &second).await.unwrap().load(2).await;
    let values = json!([row["nick"], row["marks"], row["tag"], row["code"]]);
    assert_eq!(values, json!(["bob", [1, 0], "x", "new"]));
}

async fn packed_properties_hold_every_value(database: &Database) {
    // Retired columns fill the row, so that none is left for the ledger's own properties.
    let stored = "<Flags>BASE</Flags><Persistent>true</Persistent>";
    let mut fillers = String::new();
    for at in 0..180 {
        let ty = if at < 170 { "UNICODE" } else { "INT8" };
        fillers += &format!("<p{at}><Type>{ty}</Type>{stored}</p{at}>");
    }
    let full = Schema::copy_of("realm");
    full.write(LEDGER, format!("<root><Properties>{fillers}</Properties></root>"));
    Store::open(&database.url, &full.descriptor().to_binary()).await.unwrap();

    store_and_find_odd_values(&database.store().await, !database.is("sqlite")).await;
    if !database.is("sqlite") {
        let packed =
            "SELECT count(*) FROM ledger WHERE concat(_packed) LIKE '%\"version\": \"255\"%'";
        assert_eq!(database.sql(packed).await, ["1"]);
    }
}

async fn packed_properties_hold_every_type(database: &Database) {
    let mut fillers = String::new();
    let (texts, all) = if database.is("sqlite") { (1800, 1800) } else { (165, 180) };
    for at in 0..all {
        let ty = if at < texts { "string" } else { "int8" };
        fillers += &format!("<property name='p{at}' type='{ty}' side='base' persistent='true'/>");
    }
    let full = Schema::new(&[("museum", &format!("<entity name='Exhibit'>{fillers}</entity>"))]);
    Store::open(&database.url, &full.descriptor().to_binary()).await.unwrap();

    let store = Store::open(&database.url, xmldef_tests::guild::DESCRIPTOR).await.unwrap();
    store_random_exhibits(&store).await;
    let packed = "SELECT count(*) FROM exhibit WHERE concat(_packed) LIKE '%\"rarity\"%'";
    assert_eq!(database.sql(packed).await, ["4"]);
}

async fn an_entity_has_more_indexes_than_mysql_allows(database: &Database) {
    let mut properties = numbered(70, "int32 index='plain'");
    let first = native_hero(&properties, "");
    Server::open(database, &first).await.create(row_of(70, &json!(5))).await.unwrap();
    properties.push("name string index='key'".into());
    let server = Server::open(database, &native_hero(&properties, "")).await;
    assert_eq!(server.create(json!({})).await.unwrap_err().kind(), StoreErrorKind::Duplicate);
    assert_eq!(Server::open(database, &first).await.load(1).await, row_of(70, &json!(5)));

    for (count, ty, is_refused) in [
        (64, "int32 index='unique'", database.is("mysql")),
        (200, "string index='plain'", !database.is("sqlite")),
    ] {
        let descriptor = native_hero(&numbered(count, ty), "").to_binary();
        let empty = database.sibling().await;
        let outcome = Store::open(&empty.url, &descriptor).await;
        assert_eq!(outcome.err().map(|error| error.path() == "Hero"), is_refused.then_some(true));
    }
}

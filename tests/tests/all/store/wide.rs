//! Entities with more properties than a row of PostgreSQL or MySQL has room for.

use serde_json::{Value, json};
use xmldef_rt::store::{Store, StoreErrorKind};

use super::Database;
use super::server::Server;
use super::values::{LEDGER, store_and_find_odd_values};
use crate::support::Schema;
use crate::support::hero::hero;

on_each_database! {
    a_wide_entity_opens_and_saves,
    packed_properties_migrate_like_any_other,
    packed_properties_hold_every_value,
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
        (1100, "DOUBLE", json!(0.1)),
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

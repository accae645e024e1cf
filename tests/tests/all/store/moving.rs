//! A game that moves from `.def` files to a module, and back.

use serde_json::json;

use super::Database;
use super::server::Server;
use crate::support::hero::{hero, hero_schema, item_struct, native_hero, rank_enum};

on_each_database! {
    a_move_that_loses_nothing_needs_no_consent,
    a_move_that_loses_something_says_what,
}

async fn a_move_that_loses_nothing_needs_no_consent(database: &Database) {
    let properties = [
        "name UNICODE <DatabaseLength>8</DatabaseLength><Identifier>true</Identifier>",
        "code STRING",
        "photo BLOB",
        "isBanned UINT8",
        "title UINT8",
        "home VECTOR3",
        "slots ARRAY<of>INT16</of><size>2</size>",
        "bag ARRAY<of>ITEM</of>",
        "friend INT64",
    ];
    let old = hero_schema(&properties, &["id UINT32", "isBound UINT8"]).descriptor();
    let row = json!({ "name": "Ann", "code": "é", "photo": "AP8=", "isBanned": 1, "title": 2,
        "home": { "x": 1.5, "y": "NaN", "z": 3.0 }, "slots": [1, 2],
        "bag": [{ "id": 7, "isBound": 1 }], "friend": 1 });
    Server::open(database, &old).await.create(row.clone()).await.unwrap();

    let release = |fields: &[&str]| {
        let properties = [
            "name string index='key' ignoreCase='true'",
            "code string",
            "photo bytes",
            "isBanned bool",
            "title Rank",
            "home Point",
            "slots list[int16]",
            "bag list[Item]",
            "friend row[Hero]",
        ];
        let point =
            item_struct("", &["1 x float", "2 y float", "3 z float"]).replace("Item", "Point");
        let rank = rank_enum("closed='true'", &["Page=0", "King=2"]);
        native_hero(&properties, &(point + &rank + &item_struct("", fields)))
    };
    let mut moved = row.clone();
    moved["isBanned"] = json!(true);
    moved["title"] = json!("King");
    moved["bag"] = json!([{ "id": 7, "isBound": true }]);
    let new = release(&["5 isBound bool", "6 id uint32"]);
    assert_eq!(Server::open(database, &new).await.load(1).await, moved);
    assert_eq!(Server::open(database, &old).await.load(1).await, row);
    assert_eq!(Server::open(database, &new).await.load(1).await, moved);

    let renamed = Server::open(database, &release(&["5 isBound bool", "6 kind uint32"])).await;
    assert_eq!(renamed.load(1).await["bag"], json!([{ "kind": 7, "isBound": true }]));
}

async fn a_move_that_loses_something_says_what(database: &Database) {
    let old = Server::open(database, &hero(&["flags UINT8", "code STRING", "axe ITEM"])).await;
    let row = json!({ "flags": 2, "code": { "base64": "/w==" }, "axe": { "id": 7 } });
    old.create(row).await.unwrap();
    let new = native_hero(
        &["flags bool", "code string", "axe Item"],
        &item_struct("", &["1 kind uint32"]),
    );
    let message = Server::refusal(database, &new).await;
    for part in ["row 1 has 2, which becomes true", "Hero.code: not every STRING", "Hero.axe.id"] {
        assert!(message.contains(part), "{message}");
    }
    let server = Server::open_with_consent(database, &new).await.unwrap();
    assert_eq!(server.load(1).await, json!({ "flags": true, "code": "", "axe": { "kind": 0 } }));
    assert_eq!(database.sql("SELECT flags_old FROM hero").await, ["2"]);
}

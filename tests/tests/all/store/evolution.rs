//! Stored structs, enums, maps and oneofs from one release to the next.

use serde_json::json;
use xmldef_build::descriptor::Descriptor;

use super::Database;
use super::server::{Server, position};
use crate::support::hero::{item_struct, native_hero, rank_enum};

on_each_database! {
    fields_are_matched_by_id_at_any_depth,
    a_missing_field_keeps_the_default_that_it_had,
    removing_a_field_takes_a_reservation,
    a_narrower_field_is_found_at_any_depth,
    items_are_matched_by_number,
    a_field_that_is_numbered_anew_needs_consent,
    an_item_that_is_numbered_anew_needs_consent_if_a_row_has_it,
    removing_an_item_takes_a_reservation,
    a_later_item_is_kept_through_a_rollback,
    a_later_field_is_kept_through_a_rollback,
    a_later_field_moves_with_a_value_that_keeps_unknown_ones,
    fields_become_optional_or_join_a_oneof,
}

const PARTS: &str = "9 parts map[uint64,Item]";

/// A hero whose `axe` is an `Item` with these fields, and with `parts` that are items too.
fn with_axe(fields: &[&str]) -> Descriptor {
    native_hero(&["axe Item"], &item_struct("", &[fields, &[PARTS]].concat()))
}

fn with_ranks(attributes: &str, items: &[&str]) -> Descriptor {
    let properties = ["title Rank index='plain'", "seen map[Rank,list[Rank]]"];
    native_hero(&properties, &rank_enum(attributes, items))
}

async fn fields_are_matched_by_id_at_any_depth(database: &Database) {
    let first = with_axe(&["1 cut int32", "2 weight int32"]);
    let part = json!({ "cut": 3, "weight": 4, "parts": {} });
    let row = json!({ "axe": { "cut": 1, "weight": 2, "parts": { u64::MAX.to_string(): part } } });
    Server::open(database, &first).await.create(row.clone()).await.unwrap();

    let swapped = with_axe(&["1 weight int64", "2 cut int32"]);
    let swapped = Server::open_with_consent(database, &swapped).await.unwrap();
    let part = json!({ "cut": 4, "weight": 3, "parts": {} });
    let axe = json!({ "cut": 2, "weight": 1, "parts": { u64::MAX.to_string(): part } });
    assert_eq!(swapped.load(1).await["axe"], axe);
    assert_eq!(database.sql("SELECT concat(axe) FROM hero").await, [axe.to_string()]);

    let third = with_axe(&["1 cut int64", "2 weight int32"]);
    assert_eq!(Server::open_with_consent(database, &third).await.unwrap().load(1).await, row);
    Server::open(database, &with_axe(&["1 edge int64", "2 weight int32"])).await;
    assert_eq!(Server::open(database, &third).await.load(1).await, row);
}

async fn a_missing_field_keeps_the_default_that_it_had(database: &Database) {
    let axe = json!({ "axe": { "parts": { "1": {} } } });
    Server::open(database, &with_axe(&[])).await.create(axe).await.unwrap();
    for fields in [
        ["1 cut int32 default='5'", "2 isNew bool"],
        ["1 cut int32 default='6'", "2 isNew bool default='true'"],
        ["1 cut int64", "2 isFresh bool default='true'"],
    ] {
        let row = Server::open(database, &with_axe(&fields)).await.load(1).await;
        let part = Vec::from_iter(row["axe"]["parts"]["1"].as_object().unwrap().values());
        assert_eq!(json!(part), json!([5, false, {}]), "{fields:?}");
    }
}

async fn removing_a_field_takes_a_reservation(database: &Database) {
    let first = with_axe(&["1 cut int32", "2 luck int32"]);
    let axe = json!({ "axe": { "luck": 7, "parts": { "1": { "luck": 8 } } } });
    Server::open(database, &first).await.create(axe).await.unwrap();
    for fields in [["1 cut int32", ""], ["1 cut int32", "3 luck int32"]] {
        let fields = Vec::from_iter(fields.into_iter().filter(|field| !field.is_empty()));
        let message = Server::refusal(database, &with_axe(&fields)).await;
        assert!(message.contains("Hero.axe.luck") && message.contains("<reserved id=\"2\"/>"));
    }
    let server = Server::open(database, &with_axe(&["1 edge int32", "<reserved id='2'/>"])).await;
    assert_eq!(server.load(1).await["axe"]["edge"], 0);
    server.set(1, "axe", json!({ "edge": 1, "parts": { "1": {} } })).await;

    let axe = &Server::open_with_consent(database, &first).await.unwrap().load(1).await["axe"];
    assert_eq!([&axe["cut"], &axe["luck"], &axe["parts"]["1"]["luck"]], [1, 7, 8]);
}

async fn a_narrower_field_is_found_at_any_depth(database: &Database) {
    let axe =
        json!({ "axe": { "cut": 1, "parts": { "1": { "parts": { "2": { "cut": 300 } } } } } });
    Server::open(database, &with_axe(&["1 cut int32"])).await.create(axe).await.unwrap();
    let narrow = with_axe(&["1 cut int8 default='9'"]);
    let message = Server::refusal(database, &narrow).await;
    assert!(message.contains("It touches 1 row: row 1 has 300"), "{message}");
    let axe = &Server::open_with_consent(database, &narrow).await.unwrap().load(1).await["axe"];
    assert_eq!([&axe["cut"], &axe["parts"]["1"]["parts"]["2"]["cut"]], [1, 9]);
}

async fn items_are_matched_by_number(database: &Database) {
    let first = Server::open(database, &with_ranks("", &["Page=0", "Earl=1"])).await;
    first.create(json!({ "title": "Earl", "seen": { "Page": ["Earl", 2] } })).await.unwrap();
    let swapped = with_ranks("", &["Earl=0", "Page=1", "King=2"]);
    let second = Server::open_with_consent(database, &swapped).await.unwrap();
    let row = json!({ "title": "Page", "seen": { "Earl": ["Page", "King"] } });
    assert_eq!(second.load(1).await, row);
    assert_eq!(database.sql("SELECT title FROM hero").await, ["Page"]);
}

async fn a_field_that_is_numbered_anew_needs_consent(database: &Database) {
    let first = Server::open(database, &with_axe(&["1 cut int32", "2 price int32"])).await;
    first.create(json!({ "axe": { "cut": 3, "price": 900 } })).await.unwrap();
    let shifted = with_axe(&["1 cut int32", "2 luck int32", "3 price int32"]);
    let message = Server::refusal(database, &shifted).await;
    let risk = "`price` now has the number 3, so a stored `price` would be loaded as `luck`";
    assert!(message.contains(risk) && message.contains("row 1 has 900"), "{message}");
    assert_eq!(first.load(1).await["axe"]["price"], 900);
}

async fn an_item_that_is_numbered_anew_needs_consent_if_a_row_has_it(database: &Database) {
    let first = Server::open(database, &with_ranks("", &["Page=0", "Earl=1", "King=2"])).await;
    first.create(json!({ "title": "Earl" })).await.unwrap();
    let shifted = with_ranks("", &["Page=0", "Lord=1", "Earl=2", "King=3"]);
    let message = Server::refusal(database, &shifted).await;
    assert!(message.contains("a stored `Earl` would be loaded as `Lord`"), "{message}");

    let harmless = with_ranks("", &["Page=0", "Earl=1", "Duke=2", "King=3"]);
    assert_eq!(Server::open(database, &harmless).await.load(1).await["title"], "Earl");
}

async fn removing_an_item_takes_a_reservation(database: &Database) {
    let first = Server::open(database, &with_ranks("", &["Page=0", "Earl=1", "King=2"])).await;
    first.create(json!({ "seen": { "Earl": [] } })).await.unwrap();
    let message = Server::refusal(database, &with_ranks("", &["Page=0"])).await;
    assert!(message.contains("Hero.seen[key]: `Earl`") && !message.contains("King"), "{message}");

    let server =
        Server::open(database, &with_ranks("", &["Page=0", "<reserved value='1'/>"])).await;
    assert_eq!(server.load(1).await["seen"], json!({ "1": [] }));
    let closed = with_ranks("closed='true'", &["Page=0", "<reserved value='1'/>"]);
    let server = Server::open_with_consent(database, &closed).await.unwrap();
    assert_eq!(server.load(1).await["seen"], json!({}));
}

async fn a_later_item_is_kept_through_a_rollback(database: &Database) {
    let first = with_ranks("", &["Page=0"]);
    Server::open(database, &first).await;
    let second = Server::open(database, &with_ranks("", &["Page=0", "King=2"])).await;
    second.create(json!({ "title": "King", "seen": { "King": ["King"] } })).await.unwrap();

    let old = Server::open(database, &first).await;
    assert_eq!(old.load(1).await, json!({ "title": 2, "seen": { "2": [2] } }));
    old.set(1, "seen", json!({ "2": [2, 2] })).await;
    let stored = database.sql("SELECT concat(seen) FROM hero").await;
    assert_eq!(stored, [r#"{"King":["King","King"]}"#]);
    assert_eq!(second.load(1).await["title"], "King");
}

async fn a_later_field_is_kept_through_a_rollback(database: &Database) {
    let oneof = |more: &str| {
        format!("<oneof name='rune'><field id='3' name='fire' type='int32'/>{more}</oneof>")
    };
    let first = with_axe(&["1 cut int32", &oneof("")]);
    let ice = "<field id='4' name='ice' type='int32'/>";
    let second = with_axe(&["1 cut int32", "2 luck int32", &oneof(ice)]);
    Server::open(database, &first).await;
    let axe = json!({ "axe": { "luck": 7, "ice": 1, "parts": { "1": { "luck": 8, "ice": 2 } } } });
    Server::open(database, &second).await.create(axe).await.unwrap();

    let old = Server::open_with_consent(database, &first).await.unwrap();
    old.set(1, "axe", json!({ "cut": 5, "fire": 3, "parts": { "1": {} } })).await;
    let part = json!({ "cut": 0, "luck": 8, "ice": 2, "parts": {} });
    let axe = json!({ "cut": 5, "luck": 7, "fire": 3, "parts": { "1": part } });
    assert_eq!(Server::open(database, &second).await.load(1).await["axe"], axe);
}

async fn a_later_field_moves_with_a_value_that_keeps_unknown_ones(database: &Database) {
    let release = |fields: &[&str]| {
        native_hero(
            &["bag list[Item]", "bank list[Item]"],
            &item_struct("keepUnknown='true'", fields),
        )
    };
    let first = release(&["1 cut int32"]);
    let second = release(&["1 cut int32", "2 gems list[Item]"]);
    Server::open(database, &first).await;
    let items = json!([{ "cut": 1, "gems": [{ "cut": 9, "gems": [] }] }, { "cut": 1, "gems": [] }]);
    Server::open(database, &second).await.create(json!({ "bag": items })).await.unwrap();

    let old = Server::open(database, &first).await;
    old.edit(1, |hero| {
        let bag = hero.get(position(hero, "bag")).unwrap();
        hero.set(position(hero, "bank"), &bag).unwrap();
        hero.set(position(hero, "bag"), &[]).unwrap();
    })
    .await;
    assert_eq!(database.sql("SELECT concat(bank) FROM hero").await, [items.to_string()]);
    let row = Server::open(database, &second).await.load(1).await;
    assert_eq!(row, json!({ "bag": [], "bank": items }));
}

async fn fields_become_optional_or_join_a_oneof(database: &Database) {
    let release =
        |age: &str, fields: &[&str]| native_hero(&[age, "axe Item"], &item_struct("", fields));
    let first = release("age uint8", &["1 fire int32", "2 ice int32"]);
    let server = Server::open(database, &first).await;
    server.create(json!({ "axe": { "fire": 1 } })).await.unwrap();

    let age = "age uint8 optional='true'";
    let second = release(age, &["1 fire int32 optional='true'", "2 ice int32 optional='true'"]);
    let server = Server::open(database, &second).await;
    assert_eq!(server.load(1).await, json!({ "age": 0, "axe": { "fire": 1, "ice": 0 } }));
    server.create(json!({ "axe": { "fire": 2 } })).await.unwrap();

    let members = "<field id='1' name='fire' type='int32'/><field id='2' name='ice' type='int32'/>";
    let third =
        release("age uint8 default='3'", &[&format!("<oneof name='rune'>{members}</oneof>")]);
    let message = Server::refusal(database, &third).await;
    assert!(
        message.contains("row 2 has it unset") && message.contains("oneof `rune`"),
        "{message}"
    );
    let server = Server::open_with_consent(database, &third).await.unwrap();
    assert_eq!(server.load(1).await, json!({ "age": 0, "axe": { "ice": 0 } }));
    assert_eq!(server.load(2).await, json!({ "age": 3, "axe": { "fire": 2 } }));
}

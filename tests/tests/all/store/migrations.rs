use serde_json::{Value, json};
use xmldef_rt::store::{RowId, Store, StoreError, StoreErrorKind};
use xmldef_tests::realm::entities::avatar::Avatar;
use xmldef_tests::realm::entities::ledger::Ledger;
use xmldef_tests::realm::entities::types::Item;

use super::server::{Server, consent_in};
use super::{Database, avatar};
use crate::support::Schema;
use crate::support::hero::hero;

on_each_database! {
    additions_and_wider_types_need_no_consent,
    renames_carry_the_data_over,
    a_name_that_sqlite_knows_can_be_changed,
    a_renamed_property_leaves_its_name_to_another,
    what_is_removed_is_kept,
    a_narrower_type_needs_consent,
    what_would_fail_halfway_is_refused_first,
    a_new_unique_property_gives_no_two_rows_one_value,
}

pub const AVATAR: &str = "scripts/entity_defs/Avatar.def";
pub const TYPES: &str = "scripts/entity_defs/types.xml";
const COMBAT: &str = "scripts/entity_defs/components/Combat.def";
const COUNT: &str = "<count> <Type>UINT16</Type> <Default>1</Default> </count>";

pub fn ann() -> Avatar {
    let mut ann = avatar("ann");
    (ann.cell.hp, ann.base.gold, ann.combat.cell.power) = (-70_000, 300, 9);
    ann.cell.bag = vec![
        Item { name: "axe".into(), count: 2, cooldown: 0.0 },
        Item { count: 300, ..Item::default() },
    ];
    ann
}

/// A database with `ann` in row 1, and the schema to be edited.
pub async fn prepared(database: &Database) -> Schema {
    database.store().await.create(&ann()).await.unwrap();
    Schema::copy_of("realm")
}

/// Row 1 of `entity` as the edited `schema` loads it, by column.
pub async fn load(
    url: &str,
    schema: &Schema,
    entity: &str,
    consent: &str,
) -> Result<Value, StoreError> {
    let server = Server::open_entity(url, &schema.descriptor(), entity, consent).await?;
    server.try_load(1).await
}

fn property(name: &str, ty: &str, more: &str) -> String {
    format!(
        "<Properties><{name}><Type>{ty}</Type><Flags>BASE</Flags><Persistent>true</Persistent>{more}</{name}>"
    )
}

async fn additions_and_wider_types_need_no_consent(database: &Database) {
    let schema = prepared(database).await;
    database.store().await.create(&avatar("bob")).await.unwrap();
    schema.write(
        "scripts/entity_defs/Guild.def",
        format!("<root>{}</Properties></root>", property("motto", "STRING", "")),
    );
    schema
        .edit("scripts/entities.xml", "<Ledger/>", "<Guild/><Ledger/>")
        .edit(
            AVATAR,
            "<Properties>",
            &property("rank", "INT8", "<Default>4</Default><Index>INDEX</Index>"),
        )
        .edit(AVATAR, "<Properties>", &property("token", "STRING", ""))
        .edit(AVATAR, "<hp> <Type>INT32", "<hp> <Type>DOUBLE")
        .edit(AVATAR, "<DatabaseLength>32", "<DatabaseLength>64")
        .edit(COMBAT, "<power> <Type>UINT16", "<power> <Index>INDEX</Index> <Type>INT32")
        .edit(TYPES, "<GOLD>UINT32", "<GOLD>UINT64")
        .edit(TYPES, "<Type>UINT16", "<Type>FLOAT")
        .edit(
            TYPES,
            "</cooldown>",
            "</cooldown><luck><Type>INT8</Type><Default>3</Default></luck>",
        );
    for _ in 0..2 {
        let row = load(&database.url, &schema, "Avatar", "").await.unwrap();
        assert_eq!(
            json!([row["rank"], row["token"], row["hp"], row["gold"], row["combat.power"]]),
            json!([4, "", -70000.0, 300, 9])
        );
        assert_eq!(
            row["bag"][0],
            json!({ "name": "axe", "count": 2.0, "cooldown": 0.0, "luck": 3 })
        );
        schema.write(
            AVATAR,
            std::fs::read_to_string(schema.path(AVATAR))
                .unwrap()
                .replace("<Default>4<", "<Default>5<"),
        );
    }
    assert_eq!(database.sql("SELECT count(*) FROM guild").await, ["0"]);
    assert_eq!(database.sql("SELECT name FROM avatar WHERE gold = 300 AND hp < 0").await, ["ann"]);
}

async fn a_new_unique_property_gives_no_two_rows_one_value(database: &Database) {
    let xp = "xp UINT32";
    let name = "name UNICODE <Identifier>true</Identifier>";
    Server::open(database, &hero(&[xp])).await.create(json!({})).await.unwrap();
    let server = Server::open(database, &hero(&[xp, name])).await;
    assert_eq!(database.sql("SELECT _id FROM hero WHERE name = ''").await, ["1"]);
    assert_eq!(server.create(json!({})).await.unwrap_err().kind(), StoreErrorKind::Duplicate);

    server.create(json!({ "name": "bob" })).await.unwrap();
    let with_code = hero(&[xp, name, "code INT8 <Index>UNIQUE</Index>"]).to_binary();
    let error = Store::open(&database.url, &with_code).await.unwrap_err();
    assert!(error.to_string().starts_with("Hero.code cannot be added as unique"), "{error}");

    // NULL counts as the default that it reads as.
    Server::open(database, &hero(&[xp, name, "code INT8"])).await;
    database.sql("UPDATE hero SET code = NULL").await;
    let error = Store::open(&database.url, &with_code).await.unwrap_err();
    assert_eq!(error.kind(), StoreErrorKind::Duplicate, "{error}");
    database.sql("UPDATE hero SET code = _id").await;
    Store::open(&database.url, &with_code).await.unwrap();
}

async fn a_name_that_sqlite_knows_can_be_changed(database: &Database) {
    let first = Server::open(database, &hero(&["rowid INT8", "oid INT8"])).await;
    first.create(json!({ "rowid": 5, "oid": 6 })).await.unwrap();
    let second = hero(&["rowid DOUBLE", "owner INT8 <RenamedFrom>oid</RenamedFrom>", "oid INT8"]);
    let row = Server::open(database, &second).await.load(1).await;
    assert_eq!(row, json!({ "rowid": 5.0, "owner": 6, "oid": 0 }));
}

pub fn rename_everything(schema: &Schema) {
    schema
        .edit("scripts/entities.xml", "<Avatar ", "<Hero ")
        .edit(AVATAR, "<root>", "<root><RenamedFrom>Avatar</RenamedFrom>")
        .edit(AVATAR, "<hp>", "<_gold><RenamedFrom>hp</RenamedFrom>")
        .edit(AVATAR, "</hp>", "</_gold>")
        .edit(AVATAR, "<gold>", "<hp><RenamedFrom>gold</RenamedFrom>")
        .edit(AVATAR, "</gold>", "</hp>")
        .edit(AVATAR, "<_gold>", "<gold>")
        .edit(AVATAR, "</_gold>", "</gold>")
        .edit(
            AVATAR,
            "<combat> <Type>Combat</Type> </combat>",
            "<fight><Type>Combat</Type><RenamedFrom>combat</RenamedFrom></fight>",
        )
        .edit(TYPES, COUNT, "<amount><Type>UINT32</Type><RenamedFrom>count</RenamedFrom></amount>");
    std::fs::rename(schema.path(AVATAR), schema.path("scripts/entity_defs/Hero.def")).unwrap();
}

pub fn assert_renamed(row: &Value) {
    assert_eq!(
        json!([row["gold"], row["hp"], row["fight.power"], row["bag"][1]["amount"]]),
        json!([-70000, 300, 9, 300])
    );
}

async fn renames_carry_the_data_over(database: &Database) {
    let schema = prepared(database).await;
    rename_everything(&schema);
    for _ in 0..2 {
        assert_renamed(&load(&database.url, &schema, "Hero", "").await.unwrap());
    }
    assert_eq!(database.sql("SELECT hp + fight_power FROM hero").await, ["309"]);
}

async fn a_renamed_property_leaves_its_name_to_another(database: &Database) {
    let schema = prepared(database).await;
    schema
        .edit(AVATAR, "<gold>", "<coins><RenamedFrom>gold</RenamedFrom>")
        .edit(AVATAR, "</gold>", "</coins>")
        .edit(AVATAR, "<Properties>", &property("gold", "INT8", "<Default>4</Default>"));
    load(&database.url, &schema, "Avatar", "").await.unwrap();
    assert_eq!(database.sql("SELECT coins * 10 + gold FROM avatar").await, ["3004"]);
}

async fn what_is_removed_is_kept(database: &Database) {
    let fuller = Schema::copy_of("realm");
    fuller.edit(AVATAR, "<Properties>", &property("rank", "INT8", "")).edit(
        TYPES,
        "</cooldown>",
        "</cooldown><luck><Type>INT8</Type></luck>",
    );
    Store::open(&database.url, &fuller.descriptor().to_binary()).await.unwrap();
    let bag = r#"[{"name":"axe","count":1,"luck":5},{"name":"bow","count":1,"luck":6}]"#;
    database.sql(&format!("INSERT INTO avatar (bag) VALUES ('{bag}')")).await;
    let rank = if database.is("mysql") { "`rank`" } else { "rank" };
    database.sql(&format!("UPDATE avatar SET {rank} = 7")).await;

    let retired = Schema::copy_of("realm");
    retired.edit(AVATAR, "<root>", "<root><Retired>rank</Retired>");
    retired.edit(TYPES, "</cooldown>", "</cooldown><Retired>luck</Retired>");
    let store = Store::open(&database.url, &retired.descriptor().to_binary()).await.unwrap();

    // Without the property and the key, the game reorders the list, edits an item, and then does both.
    let (row, mut values) = store.load::<Avatar>(RowId(1)).await.unwrap().unwrap();
    values.cell.bag.reverse();
    values.cell.bag.push(Item::default());
    row.save(&values).await.unwrap();
    values.cell.bag[0].count = 9;
    row.save(&values).await.unwrap();
    values.cell.bag.reverse();
    values.cell.bag.iter_mut().for_each(|item| item.count += 1);
    row.save(&values).await.unwrap();

    let message = load(&database.url, &fuller, "Avatar", "").await.unwrap_err().to_string();
    let row = load(&database.url, &fuller, "Avatar", consent_in(&message)).await.unwrap();
    let lucks = Vec::from_iter(row["bag"].as_array().unwrap().iter().map(|item| &item["luck"]));
    assert_eq!(json!([row["rank"], row["hp"], lucks]), json!([7, 100, [0, 5, 6]]));
    assert_eq!(database.sql("SELECT count(bag_old) FROM avatar").await, ["1"]);
}

async fn a_narrower_type_needs_consent(database: &Database) {
    let schema = prepared(database).await;
    schema.edit(AVATAR, "<hp> <Type>INT32", "<hp> <Type>INT16").edit(
        TYPES,
        "<Type>UINT16",
        "<Type>UINT8",
    );
    let error = load(&database.url, &schema, "Avatar", "yes").await.unwrap_err();
    let message = error.to_string();
    assert_eq!(error.kind(), StoreErrorKind::NeedsConsent);
    for part in [
        "Avatar.hp: not every INT32 fits INT16",
        "Avatar.bag[].count",
        "fill avatar.hp from hp_old",
    ] {
        assert!(message.contains(part), "{message}");
    }
    assert_eq!(database.store().await.load::<Avatar>(RowId(1)).await.unwrap().unwrap().1, ann());

    let consent = consent_in(&message);
    let row = load(&database.url, &schema, "Avatar", consent).await.unwrap();
    assert_eq!(
        json!([row["hp"], row["bag"][0]["count"], row["bag"][1]["count"]]),
        json!([100, 2, 1])
    );
    assert_eq!(database.sql("SELECT hp_old FROM avatar").await, ["-70000"]);

    schema.edit(TYPES, "<GOLD>UINT32", "<GOLD>UINT8");
    assert_eq!(
        load(&database.url, &schema, "Avatar", consent).await.unwrap_err().kind(),
        StoreErrorKind::NeedsConsent
    );
}

async fn what_would_fail_halfway_is_refused_first(database: &Database) {
    let schema = prepared(database).await;
    let store = database.store().await;
    store.create(&Avatar { cell: avatar("bob").cell, ..ann() }).await.unwrap();
    schema.edit(AVATAR, "<Index>INDEX", "<Index>UNIQUE");
    let error = load(&database.url, &schema, "Avatar", "").await.unwrap_err();
    assert_eq!(
        error.to_string(),
        "avatar.gold cannot become unique: the rows 1 and 2 have one value"
    );

    database.sql("ALTER TABLE avatar ADD COLUMN theirs bigint").await;
    let schema = Schema::copy_of("realm");
    schema.edit(AVATAR, "<Properties>", &property("theirs", "INT8", ""));
    assert_eq!(
        load(&database.url, &schema, "Avatar", "").await.unwrap_err().kind(),
        StoreErrorKind::Schema
    );
    assert_eq!(database.store().await.ids::<Avatar>().await.unwrap().len(), 2);
}

#[tokio::test]
async fn types_that_are_not_those_of_the_descriptor_are_refused() {
    let rank = "<rank><Type>INT8</Type><Flags>ALL_CLIENTS</Flags></rank>";
    let plan = "<plan> <Type>UNICODE</Type> <Flags>OWN_CLIENT</Flags> </plan>";
    let renamed_slot = "<fight><Type>Combat</Type></fight>";
    let other_types = "other types, keys, slots or `Persistent` tags than the generated code";
    for (file, old, new, fault) in [
        (AVATAR, "<hp>", format!("{rank}<hp>"), "`rank` where the generated code has `hp`"),
        (
            COMBAT,
            "<power>",
            format!("{rank}<power>"),
            "`rank` where the generated code has `power`",
        ),
        (COMBAT, plan, String::new(), "nothing where the generated code has `plan`"),
        (AVATAR, "<hp> <Type>INT32", "<hp><Type>UINT32".into(), other_types),
        (AVATAR, "<combat> <Type>Combat</Type> </combat>", renamed_slot.into(), other_types),
        (TYPES, "<Type>UINT16", "<Type>INT16".into(), other_types),
    ] {
        let (database, schema) = (Database::sqlite(), Schema::copy_of("realm"));
        let descriptor = schema.edit(file, old, &new).descriptor().to_binary();
        let store = Store::open(&database.url, &descriptor).await.unwrap();
        let error = store.create(&ann()).await.unwrap_err();
        assert_eq!((error.kind(), error.path()), (StoreErrorKind::Schema, "Avatar"));
        assert!(error.to_string().contains(fault), "{error}");
        assert_eq!(store.load::<Avatar>(RowId(1)).await.unwrap_err(), error);
        assert_eq!(store.ids::<Avatar>().await.unwrap_err(), error);
        store.create(&Ledger::default()).await.unwrap();
    }
}

#[tokio::test]
async fn a_descriptor_with_two_keys_swapped_is_refused() {
    let database = Database::sqlite();
    let schema = prepared(&database).await;
    schema.edit(TYPES, COUNT, "").edit(TYPES, "<name>", &format!("{COUNT}<name>"));
    let store = Store::open(&database.url, &schema.descriptor().to_binary()).await.unwrap();
    let error = store.load::<Avatar>(RowId(1)).await.unwrap_err();
    assert_eq!((error.kind(), error.path()), (StoreErrorKind::Schema, "Avatar"));
}

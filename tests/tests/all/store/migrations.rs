use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use serde_json::{Value, json};
use xmldef_rt::__private::storage::{Origin, Wanted, load_encoded};
use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};
use xmldef_rt::store::{RowId, Store, StoreError, StoreErrorKind};
use xmldef_tests::realm::entities::avatar::Avatar;
use xmldef_tests::realm::entities::ledger::Ledger;
use xmldef_tests::realm::entities::types::Item;

use super::cable::Cable;
use super::{Database, avatar};
use crate::support::Schema;

on_each_database! {
    additions_and_wider_types_need_no_consent,
    renames_carry_the_data_over,
    a_renamed_property_leaves_its_name_to_another,
    a_server_that_runs_through_a_conversion_gets_a_conflict,
    what_is_removed_is_kept,
    a_narrower_type_needs_consent,
    what_would_fail_halfway_is_refused_first,
    an_interrupted_migration_can_be_run_again,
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
    let descriptor = schema.descriptor();
    let store = Store::open_with_consent(url, &descriptor.to_binary(), consent).await?;
    let encoded = load_encoded(&store, entity, RowId(1)).await?.unwrap();
    let columns =
        Wanted::all(&descriptor).into_iter().find(|it| it.name == entity).unwrap().columns;
    let codec = XmldefBodyCodec::new(&DescriptorRegistry::new(descriptor).unwrap());
    let values =
        columns.into_iter().zip(encoded).filter_map(|(column, bytes)| match column.origin {
            Origin::Property { member, .. } => {
                Some((column.name, codec.member_type(&member)?.decode(&bytes).unwrap().to_json()))
            }
            Origin::Pose(_) => None,
        });
    Ok(values.collect())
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
        .edit(AVATAR, "<Properties>", &property("token", "STRING", "<Index>UNIQUE</Index>"))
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

async fn a_server_that_runs_through_a_conversion_gets_a_conflict(database: &Database) {
    let schema = prepared(database).await;
    let (row, mut values) = database.store().await.load::<Avatar>(RowId(1)).await.unwrap().unwrap();
    schema.edit(TYPES, COUNT, "<n><Type>UINT16</Type><RenamedFrom>count</RenamedFrom></n>");
    load(&database.url, &schema, "Avatar", "").await.unwrap();
    values.cell.bag.pop();
    assert_eq!(row.save(&values).await.unwrap_err().kind(), StoreErrorKind::Conflict);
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

    // Without the property and the key, the game reorders the list, edits an item, and then does both.
    let (row, mut values) = database.store().await.load::<Avatar>(RowId(1)).await.unwrap().unwrap();
    values.cell.bag.reverse();
    values.cell.bag.push(Item::default());
    row.save(&values).await.unwrap();
    values.cell.bag[0].count = 9;
    row.save(&values).await.unwrap();
    values.cell.bag.reverse();
    values.cell.bag.iter_mut().for_each(|item| item.count += 1);
    row.save(&values).await.unwrap();

    let row = load(&database.url, &fuller, "Avatar", "").await.unwrap();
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

    let consent = message.rsplit('"').nth(1).unwrap();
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
    for (file, old, new, fault) in [
        (AVATAR, "<hp>", format!("{rank}<hp>"), "`rank` where the generated code has `hp`"),
        (
            COMBAT,
            "<power>",
            format!("{rank}<power>"),
            "`rank` where the generated code has `power`",
        ),
        (COMBAT, plan, String::new(), "nothing where the generated code has `plan`"),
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

async fn an_interrupted_migration_can_be_run_again(database: &Database) {
    let schema = prepared(database).await;
    rename_everything(&schema);
    if database.is("sqlite") {
        let (mut wait, descriptor) = (Duration::ZERO, schema.descriptor().to_binary());
        while tokio::time::timeout(wait, Store::open(&database.url, &descriptor)).await.is_err() {
            wait += Duration::from_micros(500);
        }
    } else {
        // Each try gets one answer further than the one before.
        let cable = Cable::to(database).await;
        for answers in 0.. {
            cable.answers.store(answers, SeqCst);
            match load(&cable.url, &schema, "Hero", "").await {
                Ok(_) => break,
                Err(error) => assert_eq!(error.kind(), StoreErrorKind::Unavailable, "{error}"),
            }
        }
    }
    assert_renamed(&load(&database.url, &schema, "Hero", "").await.unwrap());
}

//! The entities of modules, with every type of the language.

use serde_json::json;
use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};
use xmldef_rt::entity::Schema;
use xmldef_rt::store::{RowId, Store, StoreErrorKind};
use xmldef_rt::{Message, RowRef};
use xmldef_tests::guild::entities::avatar::{self, Avatar};
use xmldef_tests::guild::entities::exhibit::{self, Exhibit};
use xmldef_tests::guild::entities::guild::Guild;
use xmldef_tests::guild::museum::Tree;
use xmldef_tests::guild::shop::Rarity;
use xmldef_tests::guild::{DESCRIPTOR, entities};

use super::Database;
use super::server::{Server, position, schema_of};
use crate::support::hero::{item_struct, native_hero};
use crate::support::random::Messages;
use crate::support::{self, delimited, test_schema};

on_each_database! {
    every_value_of_every_type_comes_back,
    rows_that_are_saved_together_each_write_only_their_own_changes,
    values_can_be_queried_by_name,
    a_value_that_is_too_deep_costs_only_its_column,
    unknown_fields_and_numbers_are_stored,
    any_number_of_rows_leave_a_unique_property_unset,
    a_row_reference_never_names_another_row,
    a_row_reference_follows_its_entity_across_releases,
    a_struct_holds_an_engine_s_dict,
}

async fn open(database: &Database) -> Store {
    Store::open(&database.url, DESCRIPTOR).await.unwrap()
}

async fn every_value_of_every_type_comes_back(database: &Database) {
    store_random_exhibits(&open(database).await).await;
}

/// Creates rows with random values, and saves others over them, some rows at a time.
pub(super) async fn store_random_exhibits(store: &Store) {
    let descriptor = test_schema("guild");
    let definition = descriptor.entities.as_ref().unwrap().find("Exhibit").unwrap();
    let schema: &Schema = &entities::SCHEMA;
    let codec = XmldefBodyCodec::new(&DescriptorRegistry::from_bytes(DESCRIPTOR).unwrap());
    let mut messages = Messages::of_properties(&descriptor, 7);
    let mut random_exhibit = || {
        let mut values = schema.new_values("Exhibit").unwrap();
        for property in definition.properties.iter().filter(|property| property.storage.is_some()) {
            let at = position(&values, &property.field.name);
            values.set(at, &messages.property(&property.field)).unwrap();
        }
        values
    };
    let mut rows = Vec::new();
    for _ in 0..4 {
        rows.push(store.create_untyped(&random_exhibit()).await.unwrap());
    }
    for _ in 0..10 {
        let saved = Vec::from_iter(rows.iter().map(|_| random_exhibit()));
        for (row, values) in rows.iter().zip(&saved) {
            row.save_untyped(values);
        }
        store.flush().await.unwrap();
        for (row, values) in rows.iter().zip(&saved) {
            let defaults = schema.new_values("Exhibit").unwrap();
            let (_, loaded) = store.load_untyped(row.id(), defaults).await.unwrap().unwrap();
            for property in &definition.properties {
                let name = &property.field.name;
                let at = position(values, name);
                // As JSON, every NaN is one value.
                let ty = codec.member_type(&format!("Exhibit.{name}")).unwrap();
                let json = |bytes: Vec<u8>| ty.decode(&bytes).unwrap().to_string();
                assert_eq!(json(loaded.get(at).unwrap()), json(values.get(at).unwrap()), "{name}");
            }
        }
    }
}

async fn rows_that_are_saved_together_each_write_only_their_own_changes(database: &Database) {
    let store = open(database).await;
    let mut transaction = store.transaction();
    let mut exhibits = Vec::new();
    for _ in 0..300 {
        exhibits.push((transaction.create(&Exhibit::default()).unwrap(), Exhibit::default()));
    }
    transaction.commit().await.unwrap();
    // The store does not know of this value, so it would lose it if it wrote back what it has.
    database.sql("UPDATE exhibit SET auint32 = 77").await;

    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..3 {
        let mut transaction = store.transaction();
        for (at, (row, exhibit)) in exhibits.iter_mut().enumerate() {
            if at % 2 == 0 {
                exhibit.base.a_uint32 += 1;
            }
            match rng.u8(..5) {
                0 => exhibit.cell.maybe = None,
                1 => exhibit.cell.maybe = Some(rng.i32(0..2)),
                2 => exhibit.cell.a_double = rng.choice([-0.0, 0.0, 3.0, f64::NAN]).unwrap(),
                3 => exhibit.cell.a_uint64 = rng.u64(..),
                _ => exhibit.base.a_string.push('a'),
            }
            if rng.u8(..50) == 0 {
                exhibit.cell.a_int32 -= 1;
            }
            transaction.save(row, exhibit);
        }
        transaction.commit().await.unwrap();
    }
    for (at, (row, mut exhibit)) in exhibits.into_iter().enumerate() {
        if at % 2 == 1 {
            exhibit.base.a_uint32 = 77;
        }
        let (_, loaded) = store.load::<Exhibit>(row.id()).await.unwrap().unwrap();
        // As text, NaN equals itself and -0 differs from 0.
        assert_eq!(format!("{loaded:?}"), format!("{exhibit:?}"));
    }
}

async fn values_can_be_queried_by_name(database: &Database) {
    let store = open(database).await;
    let mut exhibit = Exhibit::default();
    exhibit.cell.by_rarity.insert(Rarity::Epic, Tree::default());
    exhibit.base.by_number.insert(i64::MIN, vec![0]);
    let row = store.create(&exhibit).await.unwrap();
    let sql = "SELECT _id FROM exhibit WHERE isopen AND NOT abool AND rarity = 'Rare' \
               AND wing = 'East' AND maybe IS NULL AND donor = 0";
    assert_eq!(database.sql(sql).await, ["1"]);
    let by_rarity = database.sql("SELECT concat(byrarity) FROM exhibit").await.remove(0);
    let tree = json!({ "label": "root", "children": [], "isRipe": true, "wing": "East" });
    assert_eq!(by_rarity, json!({ "Epic": tree }).to_string());
    for property in [
        exhibit::Property::IsOpen(true),
        exhibit::Property::Rarity(Rarity::Rare),
        exhibit::Property::Maybe(None),
    ] {
        assert_eq!(store.find_all::<Exhibit>(property).await.unwrap(), [row.id()]);
    }
    assert_eq!(store.find_all::<Exhibit>(exhibit::Property::Maybe(Some(0))).await.unwrap(), []);
    assert_eq!(store.load::<Exhibit>(row.id()).await.unwrap().unwrap().1, exhibit);
}

fn nested(depth: usize) -> Tree {
    let mut tree = Tree::default();
    for _ in 1..depth {
        let mut parent = Tree::default();
        parent.children.push(tree);
        tree = parent;
    }
    tree
}

async fn a_value_that_is_too_deep_costs_only_its_column(database: &Database) {
    let store = open(database).await;
    let mut exhibit = Exhibit::default();
    exhibit.base.vault = nested(100);
    let row = store.create(&exhibit).await.unwrap();

    exhibit.base.vault = nested(101);
    exhibit.base.a_int16 = 5;
    let error = row.save(&exhibit).await.unwrap_err();
    assert!(error.kind() == StoreErrorKind::Refused && error.path() == "Exhibit.vault", "{error}");
    let (_, loaded) = store.load::<Exhibit>(row.id()).await.unwrap().unwrap();
    assert!(loaded.base.vault == nested(100) && loaded.base.a_int16 == 5);

    // A rule is checked when a property changes, and not when it is loaded.
    let mut rich = Avatar::default();
    rich.base.gold = 2_000_000;
    let id = store.create(&rich).await.unwrap().id();
    assert_eq!(store.load::<Avatar>(id).await.unwrap().unwrap().1, rich);
}

async fn unknown_fields_and_numbers_are_stored(database: &Database) {
    let store = open(database).await;
    let mut exhibit = Exhibit::default();
    exhibit.cell.tree = Tree::decode(&delimited(99, b"new")).unwrap();
    exhibit.cell.rarity = Rarity::Unrecognized(-7);
    exhibit.cell.by_rarity.insert(Rarity::Unrecognized(9), exhibit.cell.tree.clone());
    let id = store.create(&exhibit).await.unwrap().id();
    assert_eq!(store.load::<Exhibit>(id).await.unwrap().unwrap().1, exhibit);

    // A later release declares the fields: one as it was sent, and one that was sent wrong.
    let database = database.sibling().await;
    let release = |fields: &[&str]| {
        native_hero(&["good Item", "bad Item"], &item_struct("keepUnknown='true'", fields))
    };
    let first = release(&["1 count uint32"]);
    let server = Server::open(&database, &first).await;
    let mut hero = schema_of(&first).new_values("Hero").unwrap();
    hero.set(position(&hero, "good"), &delimited(1, &delimited(2, b"axe"))).unwrap();
    hero.set(position(&hero, "bad"), &delimited(1, &delimited(2, b"\xff"))).unwrap();
    server.store.create_untyped(&hero).await.unwrap();
    let later = Server::open(&database, &release(&["1 count uint32", "2 name string"])).await;
    let row = later.load(1).await;
    assert_eq!([&row["good"]["name"], &row["bad"]["name"]], ["axe", ""]);
}

async fn any_number_of_rows_leave_a_unique_property_unset(database: &Database) {
    let old = Server::open(database, &native_hero(&["gold uint32"], "")).await;
    for _ in 0..2 {
        old.create(json!({})).await.unwrap();
    }
    let mail = "mail string optional='true' index='unique'";
    let server = Server::open(database, &native_hero(&["gold uint32", mail], "")).await;
    server.create(json!({})).await.unwrap();
    server.set(1, "mail", json!("")).await;
    let error = server.create(json!({ "mail": "" })).await.unwrap_err();
    assert_eq!((error.kind(), error.path()), (StoreErrorKind::Duplicate, "Hero.mail"));
    server.set(1, "mail", json!(null)).await;
    assert_eq!(database.sql("SELECT count(*) FROM hero WHERE mail IS NULL").await, ["3"]);
}

async fn a_row_reference_never_names_another_row(database: &Database) {
    let store = open(database).await;
    let guild = store.create(&Guild::default()).await.unwrap();
    let mut ann = Avatar::default();
    ann.base.guild = RowRef::from(&guild);
    let row = store.create(&ann).await.unwrap();
    let members = store.find_all::<Avatar>(avatar::Property::Guild(guild.id().into()));
    assert_eq!(members.await.unwrap(), [row.id()]);
    assert!(store.follow(ann.base.guild).await.unwrap().is_some());
    guild.delete().await.unwrap();

    // This release renames the emptied table, and makes MySQL copy it.
    let renamed = support::Schema::new(&[(
        "world",
        "<entity name='Clan' renamedFrom='Guild'>
           <property name='name' type='string' side='base' persistent='true' index='key' ignoreCase='true'/>
           <reserved name='shares'/>
         </entity>
         <reserved name='Avatar'/><reserved name='Exhibit'/><reserved name='Monster'/>",
    )]);
    let later =
        Server::open_entity(&database.url, &renamed.descriptor(), "Clan", "").await.unwrap();
    assert!(RowId(later.create(json!({})).await.unwrap()) > RowId::from(ann.base.guild));
}

async fn a_row_reference_follows_its_entity_across_releases(database: &Database) {
    let release = |target: &str, entities: &[&str]| {
        let stored = "<property name='n' type='int32' side='base' persistent='true'/>";
        let entities = entities.iter().map(|tag| format!("<entity {tag}>{stored}</entity>"));
        let properties = [format!("pet row[{target}]"), format!("ages map[row[{target}],uint8]")];
        native_hero(&properties, &String::from_iter(entities))
    };
    let row = json!({ "pet": 3, "ages": { "3": 1 } });
    Server::open(database, &release("Dog", &["name='Dog'"]))
        .await
        .create(row.clone())
        .await
        .unwrap();

    let entities = ["name='Hound' renamedFrom='Dog'", "name='Dog'"];
    let message = Server::refusal(database, &release("Dog", &entities)).await;
    assert!(message.contains("Hero.pet: not every row[Hound] fits row[Dog]"), "{message}");
    assert_eq!(Server::open(database, &release("Hound", &entities)).await.load(1).await, row);
    let server = Server::open_with_consent(database, &release("Dog", &entities)).await.unwrap();
    assert_eq!(server.load(1).await, json!({ "pet": 0, "ages": {} }));
}

async fn a_struct_holds_an_engine_s_dict(database: &Database) {
    let release = |keys: &str| {
        let schema = support::Schema::of_entities(
            "dialect='kbengine'",
            &[
                ("entities.xml", "<root><Npc/></root>"),
                ("entity_defs/Npc.def", "<root/>"),
                (
                    "entity_defs/types.xml",
                    &format!(
                        "<root><STATS>FIXED_DICT<Properties>{keys}</Properties></STATS></root>"
                    ),
                ),
            ],
        );
        let item = item_struct("", &["1 stats entities.STATS", "2 parts list[Item]"]);
        let property = "<property name='axe' type='Item' side='base' persistent='true'/>";
        schema.write(
            "world.xml",
            format!("<protocol>{item}<entity name='Hero'>{property}</entity></protocol>"),
        );
        schema.write_manifest(
            "<module name='world' path='world.xml'/><entities path='scripts' dialect='kbengine'/>",
        );
        schema.descriptor()
    };
    let first = release("<hp><Type>INT8</Type></hp><luck><Type>INT8</Type></luck>");
    let axe = json!({ "parts": [{ "stats": { "hp": 1, "luck": 2 } }] });
    Server::open(database, &first).await.create(json!({ "axe": axe })).await.unwrap();
    let life = "<life><Type>INT16</Type><RenamedFrom>hp</RenamedFrom></life>";
    assert!(Server::refusal(database, &release(life)).await.contains("Hero.axe.stats.luck"));
    let server = Server::open(database, &release(&format!("{life}<Retired>luck</Retired>"))).await;
    assert_eq!(server.load(1).await["axe"]["parts"][0]["stats"], json!({ "life": 1 }));
}

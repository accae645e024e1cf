//! How values and names are held in columns.

use serde_json::{Value, json};
use xmldef_rt::descriptor::Descriptor;
use xmldef_rt::descriptor::tables::{DatabaseSchema, Origin, StoredType};
use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};
use xmldef_rt::store::{RowId, Store, StoreErrorKind};
use xmldef_tests::realm::entities::ledger::{self, Ledger};

use super::server::{Server, position, schema_of};
use super::{Database, SERVERS};
use crate::support::hero::hero;
use crate::support::{Schema, test_schema};

on_each_database! {
    every_value_is_stored_and_found,
    a_unique_index_tells_all_values_apart,
    ordinary_values_stay_plain,
    a_database_length_is_only_a_hint,
    a_stored_address_finds_no_entity,
    random_values_make_the_round_trip,
    any_legal_name_works,
}

pub const LEDGER: &str = "scripts/entity_defs/Ledger.def";

/// Values of a ledger that some database finds hard. None is a default, and no two are the same.
fn odd_values() -> Vec<ledger::Property> {
    use ledger::Property::*;
    let long = String::from_iter((0..20_000).map(|number| format!("{number:x}")));
    let mut values = vec![
        Order(u64::MAX),
        Order(u64::MAX - 1),
        Order(1 << 63),
        Order(i64::MAX as u64),
        Select(i64::MIN),
        Rowid(i8::MIN),
        Version(255),
        Raw(b"\xff\0\xfe".into()),
        Raw("007".into()),
        Raw("a\0b".into()),
        Raw(long.as_str().into()),
        Raw(format!("{long}!").as_str().into()),
        Blob((0..=255).collect()),
        Blob(b"text".into()),
        Texts(vec!["\0😀".into(), "".into()]),
    ];
    let texts = ["😀 '\\\" ", "😀 '\\\"", "a\0b", "a\0c", "\u{1}\"a\\u0000b\"", "\\141", "a", "A"];
    values.extend(texts.map(|text| Text(text.into())));
    values.extend(
        ["123", "null", "\"quoted\"", "[1]", &long, &format!("{long}\0")]
            .map(|text| Text(text.into())),
    );
    let odd = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 0.1];
    values.push(Ratios(odd.into()));
    values.extend(odd.map(|number| Ratio(number as f32)));
    values.extend([f32::MAX, 1e-45].map(Ratio));
    values.extend(odd.map(Exact));
    values.extend([f64::MAX, f64::MIN, 5e-324, -5e-324, 2.0].map(Exact));
    values
}

/// Saves each of the odd values in a row of its own, all in one batch, and loads and finds it.
pub async fn store_and_find_odd_values(store: &Store, tells_zeros_apart: bool) {
    let mut saved = Vec::new();
    for value in odd_values() {
        let mut ledger = Ledger::default();
        ledger.base.set(value.clone());
        saved.push((value, ledger, store.create(&Ledger::default()).await.unwrap()));
    }
    for (_, ledger, row) in &saved {
        row.save(ledger);
    }
    store.flush().await.unwrap();
    for (value, ledger, row) in saved {
        let (_, loaded) = store.load::<Ledger>(row.id()).await.unwrap().unwrap();
        assert_eq!(format!("{loaded:?}"), format!("{ledger:?}"));
        let shown = format!("{value:?}");
        if matches!(value, ledger::Property::Ratios(_) | ledger::Property::Texts(_)) {
            continue;
        }
        let found = store.find_all::<Ledger>(value).await.unwrap();
        if shown.ends_with("(-0.0)") && !tells_zeros_apart {
            assert!(found.contains(&row.id()));
        } else {
            assert_eq!(found, [row.id()], "{shown:.50}");
        }
    }
}

async fn every_value_is_stored_and_found(database: &Database) {
    let store = database.store().await;
    store_and_find_odd_values(&store, !database.is("sqlite")).await;
    let mut huge = Ledger::default();
    huge.base.blob = vec![1; 16 << 20];
    assert_eq!(store.create(&huge).await.unwrap_err().kind(), StoreErrorKind::Refused);

    let indexed = Schema::copy_of("realm");
    for name in ["order", "ratio", "exact", "text", "raw", "blob"] {
        indexed.edit(LEDGER, &format!("<{name}>"), &format!("<{name}><Index>INDEX</Index>"));
    }
    let sibling = database.sibling().await;
    let store = Store::open(&sibling.url, &indexed.descriptor().to_binary()).await.unwrap();
    store_and_find_odd_values(&store, true).await;
}

async fn a_unique_index_tells_all_values_apart(database: &Database) {
    let long = String::from_iter((0..5000).map(|number| format!("{number:x}")));
    let texts = json!(["", " ", "a", "A", "a\0", "a\0b", "\\141", long, format!("{long}!")]);
    let doubles = json!([0.0, -0.0, "NaN", "Infinity", "-Infinity", 5e-324, -5e-324, f64::MAX]);
    for (ty, values) in [
        ("UNICODE", texts.clone()),
        ("STRING", texts),
        ("DOUBLE", doubles),
        ("FLOAT", json!([0.0, -0.0, "NaN", "Infinity", "-Infinity", 1.5])),
        ("UINT64", json!([0, i64::MAX, 1_u64 << 63, u64::MAX - 1, u64::MAX])),
    ] {
        let database = database.sibling().await;
        let values = values.as_array().unwrap();
        // The values are there before the index, so that the check for it sees them too.
        let plain = Server::open(&database, &hero(&[format!("value {ty}")])).await;
        for value in values {
            plain.create(json!({ "value": value })).await.unwrap();
        }
        let unique = hero(&[format!("value {ty} <Index>UNIQUE</Index>")]);
        let server = Server::open(&database, &unique).await;
        for (id, value) in (1..).zip(values) {
            assert_eq!(server.load(id).await["value"].to_string(), value.to_string());
            let error = server.create(json!({ "value": value })).await.unwrap_err();
            assert_eq!(error.kind(), StoreErrorKind::Duplicate, "{ty}");
        }
    }
}

async fn ordinary_values_stay_plain(database: &Database) {
    let schema = hero(&["name UNICODE <Index>UNIQUE</Index>", "score DOUBLE", "big UINT64"]);
    let server = Server::open(database, &schema).await;
    for (name, score) in [("a\\b", json!(10.5)), ("b", json!(9.0)), ("c", json!("NaN"))] {
        server.create(json!({ "name": name, "score": score, "big": 7 })).await.unwrap();
    }
    database.sql("UPDATE hero SET score = 2 WHERE name = 'c'").await;
    assert_eq!(server.load(3).await["score"], 2.0);
    let names = database.sql("SELECT name FROM hero WHERE big = 7 ORDER BY score").await;
    assert_eq!(names, ["c", "b", "a\\b"]);
}

async fn a_database_length_is_only_a_hint(database: &Database) {
    let hint = "<DatabaseLength>2</DatabaseLength>";
    let schema = hero(&[format!("name UNICODE {hint}"), format!("code STRING {hint}")]);
    let server = Server::open(database, &schema).await;
    let values = json!({ "name": "😀".repeat(300), "code": "longer" });
    server.create(values.clone()).await.unwrap();
    assert_eq!(server.load(1).await, values);
}

async fn a_stored_address_finds_no_entity(database: &Database) {
    let address = json!({ "entity_id": 7 });
    let kbengine = hero(&["parties ARRAY<of>ARRAY<of>ENTITYCALL</of></of>"]);
    let server = Server::open(database, &kbengine).await;
    server.create(json!({ "parties": [[address, address]] })).await.unwrap();
    assert_eq!(server.load(1).await["parties"][0][1]["entity_id"], 0);

    let stored = "<Flags>BASE</Flags><Persistent>true</Persistent>";
    let pet = "FIXED_DICT<Properties><id><Type>INT32</Type></id><at><Type>MAILBOX</Type></at></Properties>";
    let definition = format!(
        "<root><Properties><lord><Type>MAILBOX</Type>{stored}</lord><pet><Type>{pet}</Type>{stored}</pet></Properties></root>"
    );
    let files = [
        ("entities.xml", "<root><Hero/></root>"),
        ("entity_defs/Hero.def", &definition),
        ("entity_defs/alias.xml", "<root/>"),
    ];
    let bigworld = Schema::of_entities(r#"dialect="bigworld""#, &files).descriptor();
    let sibling = database.sibling().await;
    let server = Server::open(&sibling, &bigworld).await;
    server.create(json!({ "lord": address, "pet": { "id": 7, "at": address } })).await.unwrap();
    let Value::Object(row) = server.load(1).await else { unreachable!() };
    let ids = [&row["lord"]["entity_id"], &row["pet"]["at"]["entity_id"], &row["pet"]["id"]];
    assert_eq!(ids, [0, 0, 7]);
}

async fn random_values_make_the_round_trip(database: &Database) {
    round_trip(database, &test_schema("realm")).await;
    round_trip(&database.sibling().await, &test_schema("keep")).await;
}

async fn any_legal_name_works(database: &Database) {
    let long = "n".repeat(90);
    let names = [
        "order",
        "select",
        "_id",
        "_version",
        "xmin",
        "DB_ROW_ID",
        "roomId",
        "ROOMID",
        "名字",
        "a.b",
        &long,
        &(long.clone() + "2"),
    ];
    let property = |name: &&str| {
        format!(
            "<{name}><Type>UNICODE</Type><Flags>BASE</Flags><Persistent>true</Persistent><Index>UNIQUE</Index></{name}>"
        )
    };
    let definition = format!(
        "<root><Properties>{}</Properties></root>",
        String::from_iter(names.iter().map(property))
    );
    let entities = [
        "Table",
        "sqlite_master",
        "pg_class",
        "_xmldef",
        "User",
        "json_each",
        "Dbstat",
        "pragma_table_info",
    ];
    let list =
        format!("<root>{}</root>", String::from_iter(entities.map(|name| format!("<{name}/>"))));
    let schema = Schema::of_entities("", &[("entities.xml", &list)]);
    entities
        .iter()
        .for_each(|name| schema.write(&format!("scripts/entity_defs/{name}.def"), &definition));
    round_trip(database, &schema.descriptor()).await;
}

/// Stores a random value in every column of every entity.
pub async fn round_trip(database: &Database, descriptor: &Descriptor) {
    let codec = XmldefBodyCodec::new(&DescriptorRegistry::new(descriptor.clone()).unwrap());
    let schema = schema_of(descriptor);
    let store = Store::open(&database.url, &descriptor.to_binary()).await.unwrap();
    let mut rng = fastrand::Rng::with_seed(7);
    for table in DatabaseSchema::new(descriptor).tables {
        let mut created = schema.new_values(&table.name).unwrap();
        for column in &table.columns {
            if let Origin::Property { member, .. } = &column.origin {
                let json = random(&column.ty, &mut rng);
                let value = codec.member_type(member).unwrap().read_json(&json).unwrap();
                created.set(position(&created, &column.name), &value.encode_to_vec()).unwrap();
            }
        }
        if let Some(pose) = created.pose_mut() {
            pose.position = [(); 3].map(|()| rng.f32());
            pose.direction = [(); 3].map(|()| rng.f32());
        }
        assert_eq!(store.create_untyped(&created).await.unwrap().id(), RowId(1));

        let defaults = schema.new_values(&table.name).unwrap();
        let (_, mut loaded) = store.load_untyped(RowId(1), defaults).await.unwrap().unwrap();
        for (position, name) in created.entity_type().property_names().enumerate() {
            assert_eq!(loaded.get(position), created.get(position), "{}.{name}", table.name);
        }
        assert_eq!(loaded.pose_mut(), created.pose_mut(), "{}", table.name);
    }
}

fn random(ty: &StoredType, rng: &mut fastrand::Rng) -> Value {
    use base64::prelude::*;
    let mut bytes = |limit: &Option<u32>| {
        BASE64_STANDARD.encode(Vec::from_iter(
            (0..rng.u32(..=limit.unwrap_or(20).min(20))).map(|_| rng.u8(..)),
        ))
    };
    match ty {
        StoredType::ByteString(limit) => json!({ "base64": bytes(limit) }),
        StoredType::Bytes(limit) => bytes(limit).into(),
        StoredType::Integer(0, max) => rng.u64(..=*max).into(),
        StoredType::Integer(min, max) => rng.i64(*min..=*max as i64).into(),
        StoredType::Float | StoredType::Double => {
            ((rng.f64() - 0.5) * 10_f64.powi(rng.i32(-30..30))).into()
        }
        StoredType::Text(limit) => {
            String::from_iter((0..limit.unwrap_or(9).min(9)).map(|_| rng.char('\0'..))).into()
        }
        StoredType::List(item, size) => {
            (0..size.unwrap_or_else(|| rng.u32(..4))).map(|_| random(item, rng)).collect()
        }
        StoredType::Dict(keys, _) if keys.iter().any(|key| key.is_address) => json!({}),
        StoredType::Dict(_, true) if rng.bool() => Value::Null,
        StoredType::Dict(keys, _) => {
            let values = keys.iter().filter_map(|key| {
                Some((
                    &key.name,
                    if key.is_transient { key.initial.clone()? } else { random(&key.ty, rng) },
                ))
            });
            values.collect()
        }
        _ => unreachable!("no engine has a {ty}"),
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the corpus and the servers, named by XMLDEF_CORPUS, XMLDEF_POSTGRES, XMLDEF_MARIADB and XMLDEF_MYSQL"]
async fn every_entity_of_the_corpus_makes_the_round_trip() {
    for list in crate::outside::corpus::accepted_projects() {
        let descriptor = xmldef_build::load(list).unwrap().descriptor;
        round_trip(&Database::sqlite(), &descriptor).await;
        for server in SERVERS {
            round_trip(&Database::on_server(server).await, &descriptor).await;
        }
    }
}

//! How values and names are held in columns.

use serde_json::Value;
use xmldef_rt::__private::storage::{Form, Origin, Wanted, create_encoded, load_encoded};
use xmldef_rt::descriptor::Descriptor;
use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};
use xmldef_rt::store::{RowId, Store, StoreErrorKind};
use xmldef_tests::realm::entities::ledger::{self, Ledger};

use super::{Database, SERVERS};
use crate::support::{Schema, test_schema};

on_each_database! {
    every_value_comes_back_or_is_refused_by_path,
    random_values_make_the_round_trip,
    any_legal_name_works,
}

async fn every_value_comes_back_or_is_refused_by_path(database: &Database) {
    use ledger::Property::*;
    let (store, odd) =
        (database.store().await, [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 5e-324, 0.1]);
    let mut values = vec![
        Order(u64::MAX),
        Order(1 << 63),
        Order(i64::MAX as u64),
        Select(i64::MIN),
        Rowid(i8::MIN),
        Version(255),
        Ratio(0.1),
        Ratio(f32::MAX),
        Ratio(1e-45),
        Ratio(f32::NAN),
        Exact(f64::MAX),
        Exact(2.0),
        Ratios(odd.into()),
        Text("😀 '\\\" ".into()),
        Text("a\0b".into()),
        Text("123".into()),
        Text("x".repeat(1 << 20)),
        Raw(b"\xff\0\xfe".into()),
        Raw("007".into()),
        Raw("a\0b".into()),
        Blob((0..=255).collect()),
        Blob(b"text".into()),
        Texts(vec!["\0😀".into(), "".into()]),
    ];
    values.extend(odd.map(Exact));
    let mut refused = Vec::new();
    for value in values {
        let mut ledger = Ledger::default();
        ledger.base.set(value.clone());
        let row = store.create(&Ledger::default()).await.unwrap();
        match row.save(&ledger).await {
            Ok(()) => {
                let (_, loaded) = store.load::<Ledger>(row.id()).await.unwrap().unwrap();
                assert_eq!(format!("{loaded:?}"), format!("{ledger:?}"));
                if matches!(value, Order(_) | Text(_) | Raw(_) | Blob(_)) {
                    assert_eq!(store.find_all::<Ledger>(value).await.unwrap(), [row.id()]);
                }
            }
            Err(error) => refused.push(
                (error.kind() == StoreErrorKind::Refused).then(|| error.path().to_owned()).unwrap(),
            ),
        }
    }
    let expected: &[&str] = match () {
        () if database.is("postgres") => &["Ledger.text"],
        () if database.is("mysql") => {
            &["Ledger.ratio", "Ledger.exact", "Ledger.exact", "Ledger.exact"]
        }
        () => &[],
    };
    assert_eq!(refused, expected);

    let mut huge = Ledger::default();
    huge.base.blob = vec![1; 16 << 20];
    assert_eq!(store.create(&huge).await.unwrap_err().kind(), StoreErrorKind::Refused);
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
    let entities = ["Table", "sqlite_master", "pg_class", "_xmldef", "User"];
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
    let (store, mut rng) = (
        Store::open(&database.url, &descriptor.to_binary()).await.unwrap(),
        fastrand::Rng::with_seed(7),
    );
    for entity in Wanted::all(descriptor) {
        let encoded = Vec::from_iter(entity.columns.iter().map(|column| {
            match &column.origin {
                Origin::Property { member, .. } => codec
                    .member_type(member)
                    .unwrap()
                    .read_json(&random(&column.form, &mut rng))
                    .unwrap()
                    .encode_to_vec(),
                Origin::Pose(_) => rng.f32().to_le_bytes().into(),
            }
        }));
        let id = create_encoded(&store, &entity.name, encoded.clone()).await.unwrap();
        assert_eq!(
            (id, load_encoded(&store, &entity.name, id).await.unwrap().unwrap()),
            (RowId(1), encoded),
            "{}",
            entity.name
        );
    }
}

fn random(form: &Form, rng: &mut fastrand::Rng) -> Value {
    use base64::prelude::*;
    let mut bytes = |limit: &Option<u32>| {
        BASE64_STANDARD.encode(Vec::from_iter(
            (0..rng.u32(..=limit.unwrap_or(20).min(20))).map(|_| rng.u8(..)),
        ))
    };
    match form {
        Form::ByteString(limit) => serde_json::json!({ "base64": bytes(limit) }),
        Form::Bytes(limit) => bytes(limit).into(),
        Form::Integer(0, max) => rng.u64(..=*max).into(),
        Form::Integer(min, max) => rng.i64(*min..=*max as i64).into(),
        Form::Float | Form::Double => ((rng.f64() - 0.5) * 10_f64.powi(rng.i32(-30..30))).into(),
        Form::Text(limit) => {
            String::from_iter((0..limit.unwrap_or(9).min(9)).map(|_| rng.char('\x01'..))).into()
        }
        Form::List(item, size) => {
            (0..size.unwrap_or_else(|| rng.u32(..4))).map(|_| random(item, rng)).collect()
        }
        Form::Dict(_, true) if rng.bool() => Value::Null,
        Form::Dict(keys, _) => {
            let values = keys.iter().filter_map(|key| {
                Some((
                    &key.name,
                    if key.is_transient { key.initial.clone()? } else { random(&key.form, rng) },
                ))
            });
            values.collect()
        }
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

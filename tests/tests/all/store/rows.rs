use serde_json::Value;
use xmldef_rt::__private::storage::{Form, Origin, Wanted, create_encoded, load_encoded};
use xmldef_rt::descriptor::Descriptor;
use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};
use xmldef_rt::entity::Pose;
use xmldef_rt::store::{RowId, Store, StoreErrorKind};
use xmldef_tests::realm::entities::avatar::{Avatar, Property};
use xmldef_tests::realm::entities::ledger::{self, Ledger};
use xmldef_tests::realm::entities::types::Item;

use super::{Database, avatar};
use crate::support::{Schema, test_schema};

pub async fn entities_are_created_found_saved_and_deleted(database: &Database) {
    let (store, mut ann) = (database.store().await, avatar("ann"));
    let row = store.create(&ann).await.unwrap();
    for other in ["Ann", "ann ", "'; DROP TABLE avatar; --"] {
        store.create(&avatar(other)).await.unwrap();
    }
    assert_eq!(store.create(&ann).await.unwrap_err().kind(), StoreErrorKind::Duplicate);

    (ann.base.gold, ann.combat.cell.power) = (7, 8);
    ann.pose = Pose { position: [0.1, -2.0, 3e9], direction: [0.5, 1.5, 2.5] };
    ann.cell.bag = vec![Item { name: "剑".into(), count: 2, cooldown: 0.0 }];
    let mut live = ann.clone();
    (live.cell.bag[0].cooldown, live.cell.diary) = (9.0, "not persistent".into());
    row.save(&live);
    let (found, values) =
        store.find::<Avatar>(Property::Name("ann".into())).await.unwrap().unwrap();
    assert_eq!((found.id(), values), (row.id(), ann));
    assert_eq!(store.find_all::<Avatar>(Property::Gold(0)).await.unwrap().len(), 3);
    assert_eq!(
        store.find::<Avatar>(Property::Diary("".into())).await.unwrap_err().path(),
        "Avatar.diary"
    );

    assert_eq!(
        database.sql("SELECT combat_power FROM avatar WHERE gold > 5 AND name = 'ann'").await,
        ["8"]
    );
    let count = if database.is("postgres") {
        "bag -> 0 ->> 'count'"
    } else {
        "json_extract(bag, '$[0].count')"
    };
    assert_eq!(database.sql(&format!("SELECT {count} FROM avatar WHERE gold = 7")).await, ["2"]);

    row.delete().await.unwrap();
    assert!(store.load::<Avatar>(row.id()).await.unwrap().is_none());
    assert_eq!(database.store().await.ids::<Avatar>().await.unwrap().len(), 3);
}

pub async fn every_value_comes_back_or_is_refused_by_path(database: &Database) {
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

pub async fn a_save_writes_only_what_changed(database: &Database) {
    let (store, mut ann) = (database.store().await, avatar("ann"));
    let row = store.create(&ann).await.unwrap();
    database
        .sql("UPDATE avatar SET hp = 1, name = 'other', combat_power = 1, _yaw = 1, bag = '[{}]'")
        .await;
    row.save(&ann).await.unwrap();
    assert_eq!(database.sql("SELECT _version FROM avatar").await, ["0"]);
    ann.base.gold = 9;
    row.save(&ann).await.unwrap();
    let (_, Avatar { base, cell, combat, pose }) = store.load(row.id()).await.unwrap().unwrap();
    assert_eq!(
        (base.gold, cell.hp, &*cell.name, combat.cell.power, pose.direction[0]),
        (9, 1, "other", 1, 1.0)
    );
    assert_eq!(cell.bag, [Item::default()]);

    database.sql("UPDATE avatar SET combat_power = 70000").await;
    let error = store.load::<Avatar>(row.id()).await.unwrap_err();
    assert_eq!((error.kind(), error.path()), (StoreErrorKind::Damaged, "Avatar.combat.power"));
}

pub async fn one_bad_row_fails_alone_and_keeps_its_changes(database: &Database) {
    let (store, mut all) = (database.store().await, Vec::new());
    for number in 0..40 {
        let values = avatar(&number.to_string());
        all.push((store.create(&values).await.unwrap(), values));
    }
    all[3].1.cell.bag = vec![Item::default(), Item { name: "x".repeat(41), ..Item::default() }];
    all[20].1.cell.name = "21".into();
    let savings = all.iter_mut().zip(1..).map(|((row, values), gold)| {
        values.base.gold = gold;
        row.save(values)
    });
    let mut failures = Vec::new();
    for saving in Vec::from_iter(savings) {
        failures.extend(saving.await.err().map(|error| (error.kind(), error.path().to_owned())));
    }
    assert_eq!(
        failures,
        [
            (StoreErrorKind::Refused, "Avatar.bag[1].name".into()),
            (StoreErrorKind::Duplicate, "Avatar".into())
        ]
    );
    assert_eq!(
        database.sql("SELECT name FROM avatar WHERE gold = 0 ORDER BY _id").await,
        ["3", "20"]
    );

    all[3].1.cell.bag.pop();
    all[20].1.cell.name = "😀".repeat(32);
    for (row, values) in &all {
        row.save(values).await.unwrap();
        assert_eq!(store.load::<Avatar>(row.id()).await.unwrap().unwrap().1, *values);
    }
}

pub async fn flush_reports_the_failures_that_nobody_awaited(database: &Database) {
    let (store, too_long) = (database.store().await, avatar(&"n".repeat(33)));
    for name in ["mended", "lost", "lost too", "told"] {
        let row = store.create(&avatar(name)).await.unwrap();
        let mut saving = Some(row.save(&too_long));
        // One is dropped before it has failed, and the others after.
        saving.take_if(|_| name == "lost");
        store.ids::<Avatar>().await.unwrap();
        drop(saving);
        match name {
            "mended" => drop(row.save(&avatar(name))),
            "told" => assert!(row.save(&too_long).await.is_err()),
            _ => {}
        }
    }
    let error = store.flush().await.unwrap_err();
    assert_eq!((error.kind(), error.path()), (StoreErrorKind::Refused, "Avatar.name"));
    assert!(error.to_string().ends_with("row 2 and 1 more are not saved"), "{error}");
    assert_eq!(store.flush().await, Ok(()));
}

pub async fn a_stale_writer_gets_a_conflict(database: &Database) {
    let (store, other) = (database.store().await, database.store().await);
    let (first, bystander) =
        (store.create(&avatar("ann")).await.unwrap(), store.create(&avatar("x")).await.unwrap());
    let (second, _) = other.load::<Avatar>(first.id()).await.unwrap().unwrap();
    second.save(&avatar("bob")).await.unwrap();
    for name in ["y", "z"] {
        let (stale, fine) = (first.save(&avatar("cat")), bystander.save(&avatar(name)));
        assert_eq!(
            (stale.await.unwrap_err().kind(), fine.await),
            (StoreErrorKind::Conflict, Ok(()))
        );
    }
    assert_eq!(first.delete().await.unwrap_err().kind(), StoreErrorKind::Conflict);
    assert_eq!(database.sql("SELECT name FROM avatar ORDER BY _id").await, ["bob", "z"]);
}

pub async fn random_values_make_the_round_trip(database: &Database) {
    round_trip(database, &test_schema("realm")).await;
    round_trip(&database.sibling().await, &test_schema("keep")).await;
}

pub async fn any_legal_name_works(database: &Database) {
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

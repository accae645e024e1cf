//! What each release wrote, in `tests/released`. Every later one must open it. Never rewrite those files.

use std::fs;

use serde_json::{Value, json};
use xmldef_build::descriptor::Descriptor;
use xmldef_rt::descriptor::tables::{Catalog, DatabaseSchema, Plan, sql};
use xmldef_rt::store::{RowId, Store, StoreErrorKind};
use xmldef_tests::realm::entities::avatar::Avatar;
use xmldef_tests::realm::entities::ledger::Ledger;

use super::Database;
use super::migrations::ann;
use super::server::{Server, position, schema_of};
use crate::support::hero::hero;
use crate::support::{Schema, delimited, repository, test_schema};

on_each_database! {
    catalog_1_keeps_its_values_and_takes_every_new_one,
    catalog_1_is_left_alone_until_a_migration_succeeds,
    catalog_1_is_a_schema_to_roll_back_to,
    catalog_2_keeps_its_values_and_its_history,
}

/// The properties of `hero.bin`.
const HERO: [&str; 7] = [
    "name UNICODE <DatabaseLength>8</DatabaseLength><Index>UNIQUE</Index>",
    "motto UNICODE <DatabaseLength>8</DatabaseLength>",
    "code STRING <Index>INDEX</Index>",
    "score DOUBLE <Index>UNIQUE</Index>",
    "exact DOUBLE",
    "ratio FLOAT",
    "big UINT64",
];

fn released(file: &str) -> Vec<u8> {
    fs::read(repository().join("tests/released/0.1").join(file)).unwrap()
}

#[test]
fn its_descriptors_open_and_keep_their_hashes() {
    for name in ["features", "keep", "realm"] {
        let old = Descriptor::from_bytes(&released(&format!("{name}.bin"))).unwrap();
        let resealed = xmldef_build::client_profile(&old).package.schema_root_hash;
        assert!(
            String::from_utf8(released("client-hashes.txt"))
                .unwrap()
                .contains(&format!("{name} {resealed}"))
        );
        assert!(!xmldef_build::diff(&old, &test_schema(name)).iter().any(|it| it.is_breaking()));
    }
}

async fn released_database() -> Database {
    let database = Database::sqlite();
    database.sql(&String::from_utf8(released("realm.sqlite.sql")).unwrap()).await;
    database
}

#[tokio::test]
async fn its_database_opens_with_its_own_descriptor() {
    let database = released_database().await;
    let store = Store::open(&database.url, &released("realm.bin")).await.unwrap();
    // Not into today's types, which may have more properties.
    let schema = schema_of(&Descriptor::from_bytes(&released("realm.bin")).unwrap());
    let defaults = schema.new_values("Avatar").unwrap();
    let (_, avatar) = store.load_untyped(RowId(1), defaults).await.unwrap().unwrap();
    assert_eq!(avatar.get(position(&avatar, "name")).unwrap(), delimited(1, b"ann"));
}

#[tokio::test]
async fn its_database_opens_with_today_s_schema() {
    let database = released_database().await;
    let store = database.store().await;
    assert_eq!(store.load::<Avatar>(RowId(1)).await.unwrap().unwrap().1, ann());
    let (_, Ledger { base }) = store.load(RowId(1)).await.unwrap().unwrap();
    assert_eq!((base.order, base.raw.0, base.blob), (u64::MAX, b"\xff".into(), vec![0, 1]));
    assert!(base.exact.is_nan() && base.ratios == [f64::INFINITY, 0.1]);
}

/// The entities of the example game of 0.1, as a module.
const EXAMPLE_WORLD: &str = "
    <struct name='Stack'><field id='1' name='name' type='string'/><field id='2' name='count' type='uint16'/></struct>
    <component name='Combat'>
      <property name='power' type='uint16' side='cell' persistent='true' default='10'/>
    </component>
    <entity name='Avatar'>
      <slot name='combat' type='Combat'/>
      <property name='name' type='string' side='cell' persistent='true' index='key' ignoreCase='true'/>
      <property name='level' type='uint16' side='cell' persistent='true' default='1'/>
      <property name='bag' type='list[Stack]' side='base' persistent='true'/>
      <property name='gold' type='uint32' side='base' persistent='true' index='plain'/>
    </entity>
    <entity name='Monster'><slot name='combat' type='Combat'/></entity>";

#[tokio::test]
async fn its_example_s_database_opens_with_entities_in_a_module() {
    let database = Database::sqlite();
    restore(&database, "0.1/example").await;
    let rows = "SELECT json_object('name', name, 'level', level, 'bag', json(bag), 'gold', gold, \
                'combat.power', combat_power) FROM avatar ORDER BY _id";
    let stored = database.sql(rows).await;
    let poses = "SELECT json_array(_position_x, _position_z, _yaw) FROM avatar ORDER BY _id";
    let stored_poses = database.sql(poses).await;
    assert!(stored.len() == 3 && stored[0].contains("count"), "{stored:?}");

    let descriptor = Schema::new(&[("world", EXAMPLE_WORLD)]).descriptor();
    let server = Server::open_entity(&database.url, &descriptor, "Avatar", "").await.unwrap();
    for (id, row) in (1..).zip(stored) {
        assert_eq!(server.load(id).await, row.parse::<Value>().unwrap());
    }
    assert_eq!(database.sql(poses).await, stored_poses);
}

async fn restore(database: &Database, sample: &str) {
    let kind = database.url.split(':').next().unwrap();
    let file = repository().join(format!("tests/released/{sample}.{kind}.sql"));
    database.sql(&fs::read_to_string(file).unwrap()).await;
}

fn released_hero() -> Descriptor {
    Descriptor::from_bytes(&released("hero.bin")).unwrap()
}

#[test]
fn counters_that_damage_has_put_at_their_greatest_do_not_wrap() {
    let limits = sql::Database::Sqlite.table_limits();
    let first = DatabaseSchema::new(&released_hero());
    let mut held = Plan::new(&Catalog::default(), &first, limits).catalog;
    held.last_stamp = i64::MAX;
    held.upgrade();
    held.history = serde_json::from_value(json!({"migration": u32::MAX, "schemas": []})).unwrap();
    let next = Plan::new(&held, &DatabaseSchema::new(&test_schema("realm")), limits).catalog;
    assert_eq!(next.last_stamp, i64::MAX);
    assert_eq!(json!(next.history)["migration"], u32::MAX);
}

/// The rows of the samples of `hero.bin`. Some values look like those that now stand for others.
fn hero_rows() -> [Value; 2] {
    [
        json!({ "name": "ann", "motto": "\u{1}\"a\"", "code": "x", "score": -0.0,
            "exact": f64::MAX, "ratio": -0.0, "big": u64::MAX }),
        json!({ "name": "\u{1}\"b\"\t\u{1f}", "motto": "plain", "code": "x", "score": 1.5,
            "exact": 5e-324, "ratio": 0.5, "big": 7 }),
    ]
}

async fn assert_hero_rows(server: &Server) {
    for (id, expected) in (1..).zip(hero_rows()) {
        let row = server.load(id).await;
        for (name, value) in expected.as_object().unwrap() {
            assert_eq!(row[name].to_string(), value.to_string(), "{name}");
        }
    }
}

async fn catalog_1_keeps_its_values_and_takes_every_new_one(database: &Database) {
    restore(database, "0.1/hero").await;
    Server::open(database, &released_hero()).await;
    let server = Server::open(database, &released_hero()).await;
    assert_hero_rows(&server).await;

    let long = String::from_iter((0..5000).map(|number| format!("{number:x}")));
    let new = json!({ "name": format!("{long}\0"), "motto": long, "code": long, "score": 0.0,
        "exact": "Infinity", "ratio": "NaN", "big": 1_u64 << 63 });
    let id = server.create(new.clone()).await.unwrap();
    assert_eq!(server.load(id).await, new);
    let [first, second] = hero_rows();
    for taken in [
        json!({ "name": second["name"], "score": 2.0 }),
        json!({ "name": "free", "score": first["score"] }),
    ] {
        assert_eq!(server.create(taken).await.unwrap_err().kind(), StoreErrorKind::Duplicate);
    }

    // This is how a server of 0.1 that still runs would save.
    let save = sqlx::raw_sql("UPDATE hero SET big = 1, _version = _version + 1, _writer = 5");
    assert!(save.execute(&mut database.connect().await).await.is_err());
}

async fn catalog_1_is_left_alone_until_a_migration_succeeds(database: &Database) {
    restore(database, "0.1/hero").await;
    let before = database.sql("SELECT record FROM _xmldef").await;
    let message = Server::refusal(database, &hero(&HERO[..4])).await;
    assert!(message.contains("Hero.exact") && message.contains("2 rows"), "{message}");

    // Both rows would get the default of the narrower type, which fails the last step.
    let mut failing = HERO;
    failing[4] = "exact FLOAT <Index>UNIQUE</Index>";
    database.sql("UPDATE hero SET exact = 1 + _id / 1e12").await;
    let error = Server::open_with_consent(database, &hero(&failing)).await.err().unwrap();
    assert_eq!(error.kind(), StoreErrorKind::Duplicate, "{error}");

    assert_eq!(database.sql("SELECT record FROM _xmldef").await, before);
    database.sql("UPDATE hero SET exact = 3, _writer = 5").await;
    assert_eq!(Server::open(database, &released_hero()).await.load(1).await["exact"], 3.0);
}

async fn catalog_1_is_a_schema_to_roll_back_to(database: &Database) {
    restore(database, "0.1/hero").await;
    Server::open(database, &hero(&[&HERO[..], &["xp UINT32"]].concat())).await;
    assert_hero_rows(&Server::open(database, &released_hero()).await).await;
}

/// The sample has held the `hero.bin` of 0.1, then that of 0.2, and then one with an `xp` besides.
async fn catalog_2_keeps_its_values_and_its_history(database: &Database) {
    restore(database, "0.2/hero").await;
    let descriptor = fs::read(repository().join("tests/released/0.2/hero.bin")).unwrap();
    let server = Server::open(database, &Descriptor::from_bytes(&descriptor).unwrap()).await;
    assert_eq!(server.load(1).await["slogan"], "\u{1}\"a\"");
    let odd = json!({ "name": "a\0b", "slogan": "longer than eight", "code": "y", "score": "NaN",
        "exact": -5e-324, "ratio": "-Infinity", "big": 1, "bag": [{ "id": 7 }] });
    assert_eq!(server.load(3).await, odd);
    let message = Server::refusal(database, &released_hero()).await;
    assert!(message.contains("Hero.motto: it was renamed to `slogan`"), "{message}");
}

#[tokio::test]
#[ignore = "needs the servers named by XMLDEF_MARIADB and XMLDEF_MYSQL"]
async fn a_migration_in_which_0_1_got_stuck_is_finished() {
    let added = (0..62).map(|at| format!("n{at} UNICODE <DatabaseLength>255</DatabaseLength>"));
    let wide = hero(&Vec::from_iter(HERO.map(String::from).into_iter().chain(added)));
    for variable in ["XMLDEF_MARIADB", "XMLDEF_MYSQL"] {
        let database = Database::on_server(variable).await;
        restore(&database, "0.1/hero-stuck").await;
        let server = Server::open(&database, &wide).await;
        assert_hero_rows(&server).await;
        assert_eq!(server.load(1).await["n61"], "");
    }
}

#[tokio::test]
#[ignore = "needs the servers named by XMLDEF_MARIADB and XMLDEF_MYSQL"]
async fn a_table_of_0_1_with_no_room_for_wider_columns_is_upgraded() {
    let mut properties = Vec::new();
    let mut columns = Vec::new();
    let mut table = String::from(
        "CREATE TABLE hero (_id bigint NOT NULL PRIMARY KEY AUTO_INCREMENT, \
         _version bigint NOT NULL DEFAULT 0, _writer bigint NOT NULL DEFAULT 0",
    );
    for at in 0..200 {
        let name = format!("p{at}");
        let length = (at >= 188).then_some(4);
        if length.is_some() {
            properties.push(format!("{name} UNICODE <DatabaseLength>4</DatabaseLength>"));
            table += &format!(", {name} varchar(4)");
        } else {
            properties.push(format!("{name} UNICODE"));
            table += &format!(", {name} longtext");
        }
        let text = json!({ "text": length });
        columns.push(json!({ "name": name, "spelling": name, "form": text, "native": text }));
    }
    let tables = json!([{ "name": "hero", "spelling": "Hero", "columns": columns }]);
    let record = json!({ "format": 1, "catalog": { "tables": tables }, "steps": [] });
    for variable in ["XMLDEF_MARIADB", "XMLDEF_MYSQL"] {
        let database = Database::on_server(variable).await;
        restore(&database, "0.1/hero").await;
        database.sql(&format!("DROP TABLE hero; {table}) DEFAULT CHARSET=utf8mb4")).await;
        database.sql(&format!("UPDATE _xmldef SET record = '{record}'")).await;
        database.sql("INSERT INTO hero (p0, p199) VALUES ('ann', 'bob')").await;
        let server = Server::open(&database, &hero(&properties)).await;
        let row = server.load(1).await;
        assert_eq!([&row["p0"], &row["p199"]], ["ann", "bob"]);
        server.create(json!({ "p199": "longer than four" })).await.unwrap();
    }
}

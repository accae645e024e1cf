//! The catalog that a database keeps of its tables, and the migration that is planned from it.
#![no_main]

use std::sync::LazyLock;

use xmldef_build::descriptor::tables::sql::Database;
use xmldef_build::descriptor::tables::{Catalog, DatabaseSchema, Plan};
use xmldef_fuzz::{compiler, pick};

const DATABASES: [Database; 3] = [Database::Sqlite, Database::Postgres, Database::Mysql];

/// The releases of a game whose one property changes.
const PROPERTIES: [&str; 8] = [
    r#"name="p" type="uint8" index="key""#,
    r#"name="p" type="string" index="unique" ignoreCase="true""#,
    r#"name="q" type="double" renamedFrom="p" default="1""#,
    r#"name="p" type="E" optional="true""#,
    r#"name="p" type="list[row[A]]""#,
    r#"name="p" type="map[E,bytes]""#,
    r#"name="p" type="S""#,
    r#"name="p" type="list[S]""#,
];

static SCHEMAS: LazyLock<[DatabaseSchema; 8]> = LazyLock::new(|| PROPERTIES.map(schema));

fn schema(property: &str) -> DatabaseSchema {
    let module = format!(
        r#"<protocol>
            <enum name="E"><item name="Z" value="0"/></enum>
            <struct name="S"><field id="1" name="s" type="S" optional="true"/><field id="2" name="n" type="int32"/></struct>
            <entity name="A"><property {property} side="base" persistent="true"/></entity>
        </protocol>"#
    );
    let files = compiler::files(compiler::MODULE, &["world.xml"], module.as_bytes());
    DatabaseSchema::new(&compiler::compile(files).unwrap())
}

fn check(input: &[u8]) {
    let [choice, json @ ..] = input else { return };
    let Ok(mut held) = serde_json::from_slice::<Catalog>(json) else { return };
    let schema = pick(&*SCHEMAS, *choice);
    let database = *pick(&DATABASES, choice / 8);
    if *choice >= 128 {
        held.upgrade();
    }
    let plan = match held.reopen(schema) {
        Some(reopening) => reopening.plan,
        None => Plan::new(&held, schema, database.table_limits()),
    };
    for step in plan.steps.iter().chain(&plan.cleanup) {
        database.statement(step);
    }
    // What a store records, it must be able to read.
    let recorded = serde_json::to_string(&plan.catalog).unwrap();
    serde_json::from_str::<Catalog>(&recorded).unwrap();
}

fn seeds() -> Vec<String> {
    let limits = Database::Sqlite.table_limits();
    let mut seeds = Vec::new();
    for first in &*SCHEMAS {
        let held = Plan::new(&Catalog::default(), first, limits).catalog;
        for (choice, second) in ('@'..).zip(&*SCHEMAS) {
            for catalog in [&held, &Plan::new(&held, second, limits).catalog] {
                seeds.push(format!("{choice} {}", serde_json::to_string(catalog).unwrap()));
            }
        }
    }
    seeds
}

xmldef_fuzz::text_target! {
    seeds: seeds(),
    sources: ["xmldef-rt/descriptor/src/tables"],
    check: check,
}

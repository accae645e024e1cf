//! The quick ways from a property's bytes to its stored value give what the general one does.

use std::fs;

use serde_json::json;

use super::*;
use crate::descriptor::tables::{Catalog, Plan};

const MANIFEST: &str = r#"<protocol-manifest name="a" version="1" packageId="a" codeNamespace="A">
  <module name="world" path="world.xml"/>
</protocol-manifest>"#;

const MODULE: &str = r#"<protocol name="world">
  <enum name="Mood"><item name="Calm" value="0"/><item name="Angry" value="1"/></enum>
  <struct name="Item" keepUnknown="true">
    <field id="1" name="weight" type="float"/>
    <field id="2" name="count" type="int32" default="7"/>
    <field id="3" name="name" type="string" optional="true"/>
    <field id="4" name="inside" type="list[Item]"/>
    <field id="5" name="art" type="bytes"/>
  </struct>
  <entity name="Hero">
    <property name="bag" type="map[int32,Item]" side="base" persistent="true"/>
    <property name="grid" type="list[list[double]]" side="base" persistent="true"/>
    <property name="moods" type="map[bool,Mood]" side="base" persistent="true"/>
    <property name="pet" type="Item" optional="true" side="base" persistent="true"/>
    <property name="mood" type="Mood" side="base" persistent="true"/>
    <property name="speed" type="float" side="base" persistent="true"/>
    <property name="debt" type="int64" default="5" side="base" persistent="true"/>
    <property name="luck" type="uint64" optional="true" side="base" persistent="true"/>
  </entity>
</protocol>"#;

fn hero_table(database: Database) -> StoredTable {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("manifest.xml"), MANIFEST).unwrap();
    fs::write(folder.path().join("world.xml"), MODULE).unwrap();
    let compiled = xmldef_build::load(folder.path().join("manifest.xml")).unwrap();
    let registry = DescriptorRegistry::from_bytes(&compiled.descriptor.to_binary()).unwrap();
    let schema = DatabaseSchema::new(registry.descriptor());
    let plan = Plan::new(&Catalog::default(), &schema, database.table_limits());
    StoredTable::all(&registry, schema, plan.catalog.tables, database).remove(0)
}

#[test]
fn each_value_is_stored_as_its_tree_of_json_is() {
    let item = json!({ "weight": 0.1, "name": "a\",\u{0}", "inside": [{}, { "art": "AQ==" }] });
    let with_unknown = json!({ "$unknown": "eAE=" });
    let samples = [
        (
            "bag",
            vec![json!({}), json!({ "9": item, "10": {}, "-1": {} }), json!({ "1": with_unknown })],
        ),
        ("grid", vec![json!([]), json!([[], [-0.0, "NaN", 1e300]])]),
        ("moods", vec![json!({ "true": "Angry", "false": 9 })]),
        ("pet", vec![json!(null), json!({}), item.clone(), with_unknown.clone()]),
        ("mood", vec![json!("Calm"), json!("Angry"), json!(9)]),
        ("speed", vec![json!(0), json!(0.1), json!("Infinity")]),
        ("debt", vec![json!(0), json!(5), json!(i64::MIN)]),
        ("luck", vec![json!(null), json!(0), json!(u64::MAX)]),
    ];
    for database in [Database::Sqlite, Database::Postgres, Database::Mysql] {
        let table = hero_table(database);
        for (property, values) in &samples {
            let at = table.column_of(property).unwrap();
            let stored = &table.columns[at];
            assert_eq!(stored.is_verbatim, stored.column.ty.is_container());
            for value in values {
                let bytes = stored.to_bytes(value).unwrap();
                let tree = stored.message_type.as_ref().unwrap().decode(&bytes).unwrap().to_json();
                assert_eq!(
                    table.sql_value(at, &bytes, &mut RetiredKeys::default()).unwrap(),
                    value::to_sql(&tree, &stored.column, database),
                    "{property}: {value}"
                );
            }
        }
    }
}

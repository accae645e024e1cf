//! The XML that the manual shows.

use std::fs;

use crate::support::{Schema, repository, snippets};

const VECTOR: &str = r#"<struct name="Vector3"><field id="1" name="x" type="float"/></struct>"#;

fn assert_clean(schema: &Schema) {
    assert!(schema.load().unwrap().warnings.is_empty());
}

#[test]
fn the_readme() {
    let [declarations] = snippets("README.md", "xml").try_into().unwrap();
    let mode = r#"<enum name="MoveMode"><item name="Run" value="0"/></enum>"#;
    assert_clean(&Schema::new(&[("common", VECTOR), ("movement", &(declarations + mode))]));
}

#[test]
fn the_schema_page() {
    let [manifest, login] = snippets("docs/schema.md", "xml").try_into().unwrap();
    let schema = Schema::new(&[("common", VECTOR)]);
    schema.write("manifest.xml", manifest);
    schema.write("login.xml", login);
    assert_clean(&schema);
}

#[test]
fn pages_show_the_schemas_of_their_examples() {
    for (page, folder) in
        [("durable", "durable"), ("entities", "world"), ("node", "node"), ("time", "time")]
    {
        let [module] = snippets(&format!("docs/{page}.md"), "xml").try_into().unwrap();
        let file = repository().join(format!("xmldef-rt/doc-schema/{folder}/world.xml"));
        assert_eq!(module, fs::read_to_string(file).unwrap().trim(), "{page}");
    }
}

#[test]
fn the_page_on_engines() {
    let [manifest, list, avatar] = snippets("docs/engines.md", "xml").try_into().unwrap();
    let schema = Schema::new(&[("shop", VECTOR)]);
    schema.write("manifest.xml", manifest);
    schema.write("scripts/entities.xml", list);
    schema.write("scripts/entity_defs/Avatar.def", avatar);
    assert_clean(&schema);
}

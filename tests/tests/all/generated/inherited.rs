//! What several entities inherit is generated once, under a name that no heir changes.

use xmldef_build::{Generator, LuaStubGenerator, ProtoGenerator, UnityGenerator};

use crate::support::Schema;

const DEFS: &str = "scripts/entity_defs";

fn output(generator: &dyn Generator, schema: &Schema) -> String {
    let generated = generator.generate(&schema.descriptor());
    assert_eq!(generated.errors, [""; 0]);
    generated.files.into_iter().map(|file| String::from_utf8(file.contents).unwrap()).collect()
}

fn count(generator: &dyn Generator, schema: &Schema, text: &str) -> usize {
    output(generator, schema).matches(text).count()
}

#[test]
fn a_new_heir_repeats_and_renames_nothing() {
    let schema = Schema::copy_of("mixed");
    schema.write(&format!("{DEFS}/Ant.def"), "<root><Parent><Creature/></Parent></root>");
    schema.edit("scripts/entities.xml", "<root>", r#"<root><Ant hasClient="true"/>"#);
    for schema in [&Schema::copy_of("mixed"), &schema] {
        for text in [
            "class CreatureCellPat ",
            "CellPat : ",
            "bool Pat(",
            "? OnHurt;",
            " ReadHp(",
            "class MethodsCellGetAsync ",
            "bool GetAsync_(",
        ] {
            assert_eq!(count(&UnityGenerator::default(), schema, text), 1, "{text}");
        }
        for text in ["message Creature_cell_pat {", "_cell_pat", "message Methods_client_method"] {
            assert_eq!(count(&ProtoGenerator::default(), schema, text), 1, "{text}");
        }
        for text in [
            "class entities.Creature_cell_pat",
            "_cell_pat\n---@field",
            ":pat(arguments)",
            "class odd.Methods_client_method",
        ] {
            assert_eq!(count(&LuaStubGenerator::default(), schema, text), 1, "{text}");
        }
    }
}

#[test]
fn a_shared_struct_whose_name_is_taken_has_its_first_heir_s() {
    let schema = Schema::copy_of("mixed");
    let dict = "FIXED_DICT<Properties><a><Type>INT8</Type></a></Properties>";
    schema.write(
        &format!("{DEFS}/types.xml"),
        format!("<root><CREATURE_CELL_PAT>{dict}</CREATURE_CELL_PAT></root>"),
    );
    schema.edit(&format!("{DEFS}/Creature.def"), "<Type>INT32", "<Type>CREATURE_CELL_PAT");
    for text in ["class CreatureCellPat ", "class BearCellPat "] {
        assert_eq!(count(&UnityGenerator::default(), &schema, text), 1, "{text}");
    }
    assert_eq!(count(&UnityGenerator::default(), &schema, "WolfCellPat"), 0);
}

#[test]
fn a_server_only_heir_changes_no_byte_of_a_client() {
    let schema = Schema::copy_of("mixed");
    schema.write(&format!("{DEFS}/Ant.def"), "<root><Parent><Creature/></Parent></root>");
    schema.edit("scripts/entities.xml", "<root>", r#"<root><Ant hasClient="false"/>"#);
    let generator = UnityGenerator::default();
    assert!(output(&generator, &schema) == output(&generator, &Schema::copy_of("mixed")));
}

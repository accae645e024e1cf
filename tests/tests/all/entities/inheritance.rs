//! What several entities inherit is written once.

use xmldef_build::descriptor::Descriptor;
use xmldef_build::{Generator, RustGenerator, client_profile};

use crate::support::{Schema, repository, test_schema};

const METHODS: usize = 50;

/// `heirs` entities whose parent has exposed methods and properties.
fn family(dialect: &str, heirs: usize) -> Schema {
    let mut methods = String::new();
    let mut properties = String::new();
    for n in 0..METHODS {
        methods += &format!("<act{n}><Exposed/><Arg>INT32</Arg><Arg>UINT8</Arg></act{n}>");
        properties += &format!("<p{n}><Type>INT32</Type><Flags>ALL_CLIENTS</Flags></p{n}>");
    }
    let parent = format!(
        "<root><Properties>{properties}</Properties><CellMethods>{methods}</CellMethods></root>"
    );
    let list = String::from_iter((0..heirs).map(|n| format!("<Mob{n} hasClient=\"true\"/>")));
    let list = format!("<root>{list}</root>");
    let files = [("entities.xml", &*list), ("entity_defs/Creature.def", &parent)];
    let schema = Schema::of_entities(&format!(r#"dialect="{dialect}""#), &files);
    for n in 0..heirs {
        schema.write(
            &format!("scripts/entity_defs/Mob{n}.def"),
            "<root><Parent>Creature</Parent></root>",
        );
    }
    schema
}

fn rust(descriptor: &Descriptor) -> String {
    String::from_utf8(RustGenerator::default().generate(descriptor).files.remove(0).contents)
        .unwrap()
}

#[test]
fn an_inherited_method_has_one_struct_and_an_heir_costs_a_few_lines() {
    let [few, many] = [2, 6].map(|heirs| rust(&family("kbengine", heirs).descriptor()));
    assert_eq!(many.matches("pub struct Act7 ").count(), 1);
    let for_each_member = (many.len() - few.len()) / 4 / (2 * METHODS);
    assert!(for_each_member < 700, "{for_each_member} bytes");
}

#[test]
fn the_binary_form_holds_a_member_once_and_loads_as_the_same_descriptor() {
    for dialect in ["kbengine", "bigworld"] {
        let full = family(dialect, 6).descriptor();
        for descriptor in [client_profile(&full), full] {
            let binary = descriptor.to_binary();
            assert_eq!(binary[8], 2);
            assert_eq!(String::from_utf8_lossy(&binary).matches("_cell_act7\"").count(), 1);
            assert_eq!(Descriptor::from_bytes(&binary).unwrap(), descriptor);
        }
    }
    for name in ["guild", "keep", "realm"] {
        let descriptor = test_schema(name);
        assert_eq!(Descriptor::from_bytes(&descriptor.to_binary()).unwrap(), descriptor);
    }
}

#[test]
fn a_copy_that_is_not_as_it_would_be_made_stays_whole() {
    let mut descriptor = family("kbengine", 3).descriptor();
    let copy = descriptor.types.iter_mut().find(|ty| ty.name() == "Mob2_cell_act7").unwrap();
    copy.hash = "edited".into();
    assert_eq!(Descriptor::from_bytes(&descriptor.to_binary()).unwrap(), descriptor);
}

#[test]
fn inheriting_a_member_gives_the_hashes_of_repeating_it() {
    let inheriting = family("kbengine", 2);
    let repeating = family("kbengine", 2);
    let parent = std::fs::read(repeating.path("scripts/entity_defs/Creature.def")).unwrap();
    for n in 0..2 {
        repeating.write(&format!("scripts/entity_defs/Mob{n}.def"), &parent);
    }
    assert_eq!(inheriting.descriptor().package, repeating.descriptor().package);
}

#[test]
fn an_heir_that_clients_do_not_see_changes_nothing_of_theirs() {
    let with_hidden = family("kbengine", 2);
    with_hidden.edit(
        "scripts/entities.xml",
        r#"<Mob1 hasClient="true"/>"#,
        r#"<Mob1 hasClient="false"/>"#,
    );
    let [a, b] =
        [with_hidden, family("kbengine", 1)].map(|schema| client_profile(&schema.descriptor()));
    assert!(a == b);
}

#[test]
fn the_sample_of_format_2_loads() {
    let sample = Descriptor::from_file(&repository().join("tests/released/0.2/heirs.bin")).unwrap();
    let today = family("kbengine", 2).descriptor();
    assert_eq!(sample.types, today.types);
    assert_eq!(sample.package.schema_root_hash, today.package.schema_root_hash);
}

//! Warnings about slips that would lose data or an index in silence.

use crate::support::Schema;

const STORED: &str = "<Persistent>true</Persistent>";

fn project(dialect: &str, tags: &str) -> Schema {
    let definition = format!(
        "<root><Properties><hp><Type>INT8</Type><Flags>BASE</Flags>{tags}</hp></Properties></root>"
    );
    let files = [("entities.xml", "<root><A/></root>"), ("entity_defs/A.def", &definition)];
    Schema::of_entities(&format!(r#"dialect="{dialect}""#), &files)
}

fn warnings(schema: &Schema) -> Vec<String> {
    schema.load().unwrap().warnings.iter().map(ToString::to_string).collect()
}

#[test]
fn a_slip_in_how_a_property_is_stored_gets_one_warning() {
    let cases = [
        ("kbengine", "@<Index>UNIQE</Index>", "did you mean `UNIQUE`?"),
        ("kbengine", "@<Index>true</Index>", "expected `UNIQUE` or `INDEX`"),
        ("kbengine", "@<Indx>UNIQUE</Indx>", "did you mean `Index`?"),
        ("kbengine", "@<Indexed>true</Indexed>", "did you mean `Index`?"),
        ("kbengine", "@<Unique>true</Unique>", "did you mean `Index`?"),
        ("kbengine", "@<Index/>", "`<Index>` that has no value"),
        ("kbengine", "<Index>UNIQUE</Index>", "not persistent, so its `<Index>`"),
        ("kbengine", "<Identifier>true</Identifier>", "not persistent, so its `<Identifier>`"),
        ("bigworld", "@<Index>UNIQUE</Index>", "did you mean `Indexed`?"),
        ("bigworld", "@<Indexed><Unique>true</Unique></Indexed>", "`<Indexed>` that has no value"),
        ("bigworld", "@<Indexed>true<Uniqe>true</Uniqe></Indexed>", "did you mean `Unique`?"),
        ("both", "<Persistant>true</Persistant>", "did you mean `Persistent`?"),
        ("both", "<persistent>true</persistent>", "did you mean `Persistent`?"),
        ("both", "<Persistent>ture</Persistent>", "reads `ture` as false"),
        ("both", "<Persistent/>", "`<Persistent>` that has no value"),
        ("both", "@<Identifer>true</Identifer>", "did you mean `Identifier`?"),
        ("both", "@<RenameFrom>life</RenameFrom>", "did you mean `RenamedFrom`?"),
        ("both", "@<RenamedFrom/>", "it holds one name"),
        ("both", "@<Retierd>life</Retierd>", "did you mean `Retired`?"),
    ];
    for dialect in ["kbengine", "bigworld"] {
        assert_eq!(warnings(&project(dialect, STORED)), [""; 0]);
        for (_, tags, expected) in cases.iter().filter(|case| [dialect, "both"].contains(&case.0)) {
            let found = warnings(&project(dialect, &tags.replace('@', STORED)));
            assert!(
                matches!(&found[..], [only] if only.contains(expected)),
                "{dialect} {tags}: {found:#?}"
            );
        }
    }
    assert_eq!(
        warnings(&project("kbengine", &format!("{STORED}<Index> unique </Index>"))),
        [""; 0]
    );
}

#[test]
fn an_identifier_of_an_entity_that_is_not_stored_gets_a_warning() {
    let schema = project("bigworld", &format!("{STORED}<Identifier>true</Identifier>"));
    schema.edit("scripts/entity_defs/A.def", "<root>", "<root><Persistent>false</Persistent>");
    assert!(warnings(&schema)[0].contains("not persistent, so its `<Identifier>`"));
}

#[test]
fn a_definition_that_nothing_names_gets_a_warning() {
    for (dialect, own_folder) in
        [("kbengine", "entity_defs/components"), ("bigworld", "component_defs")]
    {
        for folder in ["entity_defs", "entity_defs/interfaces", own_folder] {
            let schema = project(dialect, "");
            for file in ["Lost.def", "._A.def", "A.def.bak"] {
                schema.write(&format!("scripts/{folder}/{file}"), "<root/>");
            }
            let found = warnings(&schema);
            let expected = format!("nothing names `{folder}/Lost.def`");
            assert!(matches!(&found[..], [only] if only.contains(&expected)), "{found:#?}");
        }
    }
}

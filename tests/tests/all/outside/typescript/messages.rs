//! The generated messages: their codec, their types and their manual.

use super::Project;
use crate::outside::conformance::assert_conforms;
use crate::outside::run;
use crate::support::{Schema, repository, snippets, write};

#[test]
#[ignore = "needs Node, the tools in XMLDEF_NODE_MODULES, and the conformance runner"]
fn it_passes_every_proto3_binary_test() {
    let project = Project::new(&["conformance"]);
    let testee = project.node("messages/conformance.ts");
    assert_conforms(|runner| runner.args(["/usr/bin/env", "node"]).args(testee.get_args()));
}

#[test]
#[ignore = "needs Node, and the tools in XMLDEF_NODE_MODULES"]
fn it_refuses_wrong_values_and_keeps_its_limits() {
    let project = Project::new(&["features"]);
    let dicts = "<root><BAG>FIXED_DICT<Properties>
        <gold><Type>UINT64</Type><Default>5</Default></gold>
        <label><Type>STRING</Type></label>
    </Properties></BAG></root>";
    let hero = "<root><Properties>
        <bag><Type>BAG</Type><Flags>ALL_CLIENTS</Flags></bag>
    </Properties></root>";
    let files = [
        ("entities.xml", r#"<root><Hero hasClient="true"/></root>"#),
        ("entity_defs/types.xml", dicts),
        ("entity_defs/Hero.def", hero),
    ];
    project.generate("engine", &Schema::of_entities("", &files).descriptor());
    run(&mut project.node("messages/values.ts"));
}

#[test]
#[ignore = "needs the tools in XMLDEF_NODE_MODULES"]
fn what_is_generated_passes_the_strictest_checks_with_and_without_a_browser() {
    let project =
        Project::new(&["awkward", "conformance", "features", "guild", "keep", "mixed", "realm"]);
    for name in ["bigworld", "kbengine", "language", "native"] {
        let path = repository().join("tests/golden/schemas").join(name).join("manifest.xml");
        project.generate(name, &xmldef_build::load(path).unwrap().descriptor);
    }
    project.check_types(&["generated"], &["es2022"]);
    project.check_types(&["generated"], &["esnext", "dom"]);
}

#[test]
#[ignore = "needs Node, and the tools in XMLDEF_NODE_MODULES"]
fn the_manual_compiles_and_runs() {
    let page = "docs/typescript-messages.md";
    let schema = Schema::new(&[("avatar", "")]);
    schema.write("avatar/main.xml", &snippets(page, "xml")[0]);
    let project = Project::new(&[]);
    project.generate("protocol", &schema.descriptor());
    let blocks = snippets(page, "ts");
    write(&project.path("generated/manual.ts"), blocks.join("\n"));
    project.check_types(&["generated/manual.ts"], &["es2022", "dom"]);

    // What a line prints stands in its comment.
    let lines = blocks.iter().flat_map(|block| block.lines());
    let prints = lines.filter(|line| line.contains("console.log("));
    let expected: Vec<_> = prints.map(|line| line.split_once("; // ").unwrap().1).collect();
    assert_eq!(run(&mut project.node("generated/manual.ts")).lines().collect::<Vec<_>>(), expected);
}

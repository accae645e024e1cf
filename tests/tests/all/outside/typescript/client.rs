//! The TypeScript client with no server: on recordings, on scripted sockets, and under `tsc`.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use super::Project;
use crate::live::random::{self, Recording};
use crate::live::{Log, versions};
use crate::outside::run;
use crate::support::{snippets, write};
use crate::transcripts;

const AWKWARD_NAMES: &str = r#"
<protocol name="Replicas">
  <struct name="Client"><field id="1" name="constructor" type="uint32"/></struct>
  <message id="1" name="then" direction="c2s" request="Client"/>
  <message id="2" name="close" direction="c2s" request="Client"/>
  <message id="3" name="constructor" direction="c2s" request="Client"/>
  <message id="4" name="__proto__" direction="c2s" request="Client"/>

  <component name="Kinds">
    <property name="id" type="uint32" side="cell" visible="all" default="6"/>
    <property name="cell" type="uint32" side="cell" visible="all"/>
    <method name="ask" side="cell" callers="owner"/>
  </component>
  <entity name="__proto__" abstract="true"/>
  <entity name="constructor" extends="__proto__">
    <property name="__proto__" type="uint32" side="cell" visible="all" default="4"/>
    <property name="constructor" type="uint32" side="cell" visible="all" default="5"/>
    <property name="id" type="uint32" side="cell" visible="all"/>
    <property name="position" type="uint32" side="cell" visible="all" default="3"/>
    <property name="then" type="entity[__proto__]" side="cell" visible="all"/>
    <slot name="type" type="Kinds"/>
    <method name="then" side="cell" callers="owner"/>
    <method name="toString" side="cell" callers="owner"/>
  </entity>
</protocol>"#;

/// Runs a file of `node:test`, which must have passed some.
#[track_caller]
pub fn assert_tests_pass(node: &mut Command) {
    let output = run(node);
    assert!(output.contains(" fail 0\n") && !output.contains(" pass 0\n"), "{output}");
}

/// Generates `generated/NAME` from a package of one module.
fn generate_module(project: &Project, name: &str, module: &str, xml: &str) {
    let manifest = format!(
        r#"<protocol-manifest name="{name}" version="1" packageId="{name}" codeNamespace="Game">
             <module name="{module}" path="module.xml"/>
           </protocol-manifest>"#
    );
    write(&project.path("schema/module.xml"), xml);
    write(&project.path("schema/manifest.xml"), manifest);
    let loaded = xmldef_build::load(project.path("schema/manifest.xml")).unwrap();
    project.generate(name, &loaded.descriptor);
}

#[test]
#[ignore = "needs Node, and the tools named by XMLDEF_NODE_MODULES"]
fn it_replays_the_transcripts() {
    let project = Project::new(&["inn", "net", "realm"]);
    assert_tests_pass(project.node("client/transcripts.ts").args(transcripts::paths()));
}

#[test]
#[ignore = "needs Node, and the tools named by XMLDEF_NODE_MODULES"]
fn its_replicas_have_rust_s_numbers_state_and_events() {
    let (stage, bytes) = versions::older_client(&Log::default());
    let state = format!("1 entered; 1 Bag; 1 said hi => {}", random::describe(&stage.clients[&1]));
    let recordings = (0..30).flat_map(|seed| random::run(seed, 100));

    // An empty line starts a connection, and each other has a tick's bytes and what must come of them.
    let mut text = String::new();
    for Recording(ticks) in recordings.chain([Recording(vec![(bytes, state)])]) {
        text.push('\n');
        for (bytes, state) in ticks {
            writeln!(text, "{}\t{state}", hex::encode(bytes)).unwrap();
        }
    }
    let project = Project::new(&["realm"]);
    write(&project.path("recordings.txt"), text);
    let trace = transcripts::folder().join("interpolation.trace");
    assert_tests_pass(project.node("client/recordings.ts").arg(trace).arg("recordings.txt"));
}

#[test]
#[ignore = "needs Node, and the tools named by XMLDEF_NODE_MODULES"]
fn it_keeps_its_order_and_its_limits_on_a_scripted_link() {
    let project = Project::new(&["inn", "net", "realm"]);
    assert_tests_pass(&mut project.node("client/links.ts"));
}

#[test]
#[ignore = "needs Node, and the tools named by XMLDEF_NODE_MODULES"]
fn any_name_works() {
    let project = Project::new(&[]);
    generate_module(&project, "names", "Replicas", AWKWARD_NAMES);
    project.check_types(&["generated/names/index.ts"], &["es2022"]);
    assert_tests_pass(&mut project.node("client/names.ts"));
}

#[test]
#[ignore = "needs the tools named by XMLDEF_NODE_MODULES"]
fn misuse_fails_to_compile_and_every_dialect_compiles() {
    let project = Project::new(&["net", "guild", "realm", "keep", "mixed", "awkward"]);
    project.check_types(&["client/misuse.ts", "generated/*/index.ts"], &["es2022", "dom"]);
}

#[test]
#[ignore = "needs the tools named by XMLDEF_NODE_MODULES"]
fn a_bundle_has_only_the_parts_that_are_imported() {
    let project = Project::new(&["guild"]);
    let bundle_of = |name: &str| {
        write(&project.path("main.ts"), format!("export {{ {name} }} from './generated/guild';"));
        fs::read_to_string(project.bundle("main.ts", &["--minify"])).unwrap()
    };
    let [messages, client, replicas] = ["shop", "Client", "Replicas"].map(bundle_of);
    assert!(client.contains("WebSocket") && !messages.contains("WebSocket"));
    for of_entities in ["interpolatedPose", "not in view", "a patch", "onSaid"] {
        assert!(replicas.contains(of_entities) && !client.contains(of_entities), "{of_entities}");
    }
}

#[test]
#[ignore = "needs the tools named by XMLDEF_NODE_MODULES"]
fn the_manual_s_code_compiles() {
    let project = Project::new(&[]);
    let [module] = snippets("docs/typescript.md", "xml").try_into().unwrap();
    generate_module(&project, "protocol", "world", &module);
    // What a snippet takes from those before it.
    let context = "declare const client: import('./protocol/index.ts').Client;
                   declare const replicas: import('./protocol/index.ts').Replicas;";
    write(&project.path("generated/context.d.ts"), context);
    let snippets = snippets("docs/typescript.md", "ts");
    assert!(!snippets.is_empty());
    for (number, snippet) in snippets.iter().enumerate() {
        write(&project.path(&format!("generated/snippet{number}.ts")), snippet);
    }
    project.check_types(&["generated/*.ts"], &["es2022", "dom"]);
}

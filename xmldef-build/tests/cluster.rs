//! `xmldef cluster` against a real NATS server.
#![cfg(feature = "cli")]

#[path = "../../tests/nats/servers.rs"]
mod servers;

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use servers::NatsServers;
use tokio::runtime::Runtime;
use xmldef_rt::cluster::{Broker, Cluster};
use xmldef_rt::dynamic::DescriptorRegistry;
use xmldef_rt::entity::{Schema, World};
use xmldef_rt::node::Node;

const MANIFEST: &str = r#"<protocol-manifest name="game" packageId="game" version="1.2.0" codeNamespace="Game">
    <module name="game" path="game.xml"/></protocol-manifest>"#;

const MODULE: &str = r#"<protocol name="game">
    <entity name="Crab"><property name="hp" type="uint32" side="cell"/></entity></protocol>"#;

/// The exit status, and standard output followed by standard error.
fn xmldef_cluster(arguments: &[&str]) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xmldef"));
    let output = command.arg("cluster").args(arguments).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), text)
}

#[test]
#[ignore = "needs nats-server"]
fn it_lists_the_nodes_with_their_spaces_and_names_what_goes_wrong() {
    let servers = NatsServers::start_with(1, "jetstream {}\nauthorization { token: sesame }");
    let url = format!("nats://sesame@127.0.0.1:{}", servers.port(0));
    assert_eq!(xmldef_cluster(&[&url]), (0, "the broker has no cluster\n".into()));

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("manifest.xml"), MANIFEST).unwrap();
    fs::write(folder.path().join("game.xml"), MODULE).unwrap();
    let descriptor = xmldef_build::load(folder.path().join("manifest.xml")).unwrap().descriptor;
    let bytes = descriptor.to_binary().leak();
    let schema =
        Schema::from_descriptor(&DescriptorRegistry::new(descriptor).unwrap(), "").unwrap();
    let name = "one\u{1b}[2J\nforged";
    let cluster = Cluster::new(Broker::nats(&url)).node_name(name).serve("shop");
    let builder = Node::builder(World::new(&schema), bytes).space("town", |_, _| ());
    let runtime = Runtime::new().unwrap();
    let node = runtime.block_on(builder.join(cluster, "sqlite::memory:")).unwrap();

    let (status, table) = xmldef_cluster(&[&url]);
    assert_eq!((status, table.lines().count()), (0, 3), "{table}");
    for expected in [
        "cluster game: 1 node",
        r"one\u001b[2J\u000aforged",
        "founder,world,target:shop",
        "1.2.0",
        "town",
    ] {
        assert!(table.contains(expected), "{table}");
    }
    let (_, text) = xmldef_cluster(&[&url, "--name", "game", "--json"]);
    let clusters: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(clusters[0]["nodes"][0]["name"], name);
    assert_eq!(clusters[0]["nodes"][0]["spaces"], json!(["town"]));

    let (status, text) = xmldef_cluster(&[&url, "--name", "other"]);
    assert!(status == 1 && text.contains("\"other\""), "{text}");
    let (status, text) = xmldef_cluster(&[&url.replace("sesame", "barley")]);
    assert!(status == 1 && text.contains("credentials") && !text.contains("barley"), "{text}");
    runtime.block_on(node.stop()).unwrap();
    assert_eq!(xmldef_cluster(&[&url]), (0, "cluster game: no node\n".into()));
}

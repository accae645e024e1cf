//! Hashes follow meaning alone, and the client profile follows what clients see.

use xmldef_build::client_profile;

use crate::support::{Schema, test_schema};

const MODE: &str =
    r#"<enum name="Mode"><item name="Walk" value="0"/><item name="Run" value="1"/></enum>"#;
const MOVE: &str = r#"<struct name="Move"><field id="1" name="speed" type="float" default="1.5"/><field id="2" name="mode" type="common.Mode"/><reserved range="5-6"/></struct>"#;
const ROUTE: &str = r#"<message id="16" name="Avatar.move" direction="c2s" request="Move"/>"#;

fn schema_with(from: &str, to: &str) -> Schema {
    let game = format!("{MOVE}{ROUTE}");
    assert!(MODE.contains(from) || game.contains(from), "{from}");
    Schema::new(&[("common", &MODE.replacen(from, to, 1)), ("game", &game.replacen(from, to, 1))])
}

fn hash(schema: &Schema) -> String {
    schema.descriptor().package.schema_root_hash
}

#[test]
fn what_has_no_meaning_changes_no_hash() {
    let original = hash(&schema_with("", ""));
    for (from, to) in [
        (r#"id="16""#, r#" id = '0x10' "#),
        ("<struct ", r#"<!-- a comment --><struct doc="text" id="77" "#),
        ("c2s", "client_to_server"),
        (
            "<message ",
            r#"<message kind="send" response="" binding="on_avatar_move" schema="Avatar.move" "#,
        ),
        (r#"default="1.5""#, r#"default="15e-1" optional="false""#),
        (r#"name="mode""#, r#"name="mode" default="Walk""#),
        (r#"request="Move""#, r#"request="game.Move""#),
        (r#"<reserved range="5-6"/>"#, r#"<reserved id="6"/><reserved id="5"/>"#),
        (
            r#"<item name="Walk" value="0"/><item name="Run" value="1"/>"#,
            r#"<item name="Run" value="1"/><item name="Walk" value="0"/>"#,
        ),
    ] {
        assert_eq!(hash(&schema_with(from, to)), original, "{to}");
    }

    let reordered = Schema::new(&[("game", ROUTE), ("common", MODE)]);
    reordered.write("game/types.xml", format!("<types>{MOVE}</types>"));
    let manifest = std::fs::read_to_string(reordered.path("manifest.xml")).unwrap();
    reordered.write("manifest.xml", manifest.replace(r#"version="1""#, r#"version="2""#));
    assert_eq!(hash(&reordered), original);
}

#[test]
fn every_change_of_meaning_gives_a_new_hash() {
    let mut seen = vec![hash(&schema_with("", ""))];
    for (from, to) in [
        (r#"id="16""#, r#"id="17""#),
        (r#"id="2""#, r#"id="3""#),
        ("speed", "pace"),
        ("float", "double"),
        ("1.5", "2.5"),
        ("c2s", "bidi"),
        (r#"value="1""#, r#"value="2""#),
        ("<enum ", r#"<enum closed="true" "#),
        ("<struct ", r#"<struct keepUnknown="true" "#),
        (r#"name="mode""#, r#"name="mode" optional="true""#),
        (r#""1.5"/>"#, r#""1.5"><validate max="9"/></field>"#),
        ("<message ", r#"<message response="Move" "#),
        ("<message ", r#"<message requiresAuth="true" "#),
        ("<message ", r#"<message schema="Other" "#),
        ("<message ", r#"<message target="cell" "#),
    ] {
        let changed = hash(&schema_with(from, to));
        assert!(!seen.contains(&changed), "{to}");
        seen.push(changed);
    }
}

#[test]
fn a_server_only_edit_changes_no_client_byte() {
    let client = |schema: &Schema| client_profile(&schema.descriptor()).to_binary();
    let original = client(&schema_with("", ""));
    let hidden = r#"<struct name="Audit"/><reserved route="9"/><message id="1" name="Db.log" direction="s2s" request="Audit"/>"#;
    let routed = ROUTE.replace("<message ", r#"<message target="cell" binding="walk" "#);
    let edited = Schema::new(&[
        ("admin", r#"<struct name="Ban"/>"#),
        ("common", MODE),
        ("game", &format!("{hidden}{MOVE}{routed}")),
    ]);
    assert_eq!(client(&edited), original);
}

#[test]
fn the_client_profile_is_a_whole_descriptor_with_nothing_of_the_servers() {
    let client = client_profile(&test_schema("features"));
    let json = client.to_json();
    assert!(["Secret", "Test.sync", "on_test"].iter().all(|word| !json.contains(word)));
    assert_eq!(
        xmldef_build::descriptor::Descriptor::from_bytes(json.as_bytes()).as_ref(),
        Ok(&client)
    );
    assert_eq!(client_profile(&client), client);

    let exposed = Schema::new(&[(
        "game",
        r#"<struct name="A" expose="client"><field id="1" name="b" type="B"/></struct><struct name="B"/><struct name="C"/>"#,
    )]);
    let names: Vec<_> =
        client_profile(&exposed.descriptor()).types.into_iter().map(|ty| ty.full_name).collect();
    assert_eq!(names, ["game.A", "game.B"]);
}

/// Deployed clients hold these hashes, so no later compiler may compute others.
#[test]
fn hashes_are_stable_between_versions() {
    assert_eq!(
        hash(&schema_with("", "")),
        "ed41438a4d486a5d0a3e9be0ad212977b46407779fe066069112d4b39f5e9581"
    );
}

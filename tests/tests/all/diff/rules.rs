//! A fixture for each rule: one edit of a schema, and all that is found.

use std::collections::BTreeSet;

use xmldef_build::{client_profile, diff};

use crate::support::{Schema, repository, test_schema};

const GAME: &str = r#"
<enum name="Mode"><item name="Walk" value="0"/><item name="Run" value="1"/><reserved value="9"/></enum>
<enum name="Fault" closed="true"><item name="Banned" value="1"/><item name="Full" value="2"/></enum>
<struct name="Move">
  <field id="1" name="x" type="int32" default="5"><validate max="10"/></field>
  <field id="2" name="mode" type="Mode"/>
  <field id="3" name="path" type="list[uint32]"/>
  <oneof name="target"><field id="4" name="who" type="uint64"/><field id="5" name="what" type="string"/></oneof>
  <reserved id="9"/>
</struct>
<struct name="Done"/>
<struct name="Sync"><field id="1" name="load" type="float"/></struct>
<struct name="Spare"/>
<message id="1" name="A.move" direction="c2s" request="Move" response="Done" error="Fault"/>
<message id="2" name="A.stop" direction="c2s" request="Done"/>
<message id="3" name="A.sync" direction="s2s" request="Sync"/>
<message id="4" name="A.ping" direction="c2s" request="Done" response="Done"/>
<message id="5" name="A.news" direction="s2c" request="Done"/>
<message id="6" name="A.pay" direction="c2s" request="Done" requiresAuth="true"/>
<reserved route="9"/>"#;

const STOP: &str = r#"<message id="2" name="A.stop" direction="c2s" request="Done"/>"#;
const PATH: &str = r#"<field id="3" name="path" type="list[uint32]"/>"#;
const RUN: &str = r#"<item name="Run" value="1"/>"#;

/// Every `old` becomes `new`. A finding is its rule and its place, with `!` in front if it is breaking.
const PROTOCOL_CASES: &[(&str, &str, &str)] = &[
    (STOP, "", "!ROUTE_REMOVED A.stop"),
    (STOP, r#"<reserved route="2"/>"#, "ROUTE_RETIRED A.stop"),
    ("A.stop", "A.halt", "ROUTE_RENAMED A.stop"),
    (r#"id="2" name="A"#, r#"id="7" name="A"#, "!ROUTE_ID_CHANGED A.stop"),
    (r#"response="Done" error"#, r#"item="Done" error"#, "!ROUTE_KIND_CHANGED A.move"),
    (r#"stop" direction="c2s"#, r#"stop" direction="s2c"#, "!ROUTE_DIRECTION_CHANGED A.stop"),
    (
        r#"direction="s2s""#,
        r#"direction="c2s""#,
        "!ROUTE_DIRECTION_CHANGED A.sync, ROUTE_OPENED A.sync, TYPE_SHOWN game.Sync",
    ),
    (
        r#"direction="s2s""#,
        r#"direction="s2c""#,
        "!ROUTE_DIRECTION_CHANGED A.sync, ROUTE_OPENED A.sync, TYPE_SHOWN game.Sync",
    ),
    (
        r#"news" direction="s2c""#,
        r#"news" direction="bidi""#,
        "ROUTE_OPENED A.news, ROUTE_DIRECTION_CHANGED A.news",
    ),
    (r#" requiresAuth="true""#, "", "ROUTE_AUTH_DROPPED A.pay"),
    (r#"stop" direction="c2s"#, r#"stop" direction="bidi"#, "ROUTE_DIRECTION_CHANGED A.stop"),
    (r#""A.stop""#, r#""A.stop" requiresAuth="true""#, "!ROUTE_AUTH_REQUIRED A.stop"),
    (r#""A.ping""#, r#""A.ping" error="Fault""#, "!ROUTE_ERROR_CHANGED A.ping"),
    (
        r#"<reserved route="9"/>"#,
        r#"<message id="9" name="A.b" direction="c2s" request="Done"/>"#,
        "!RESERVED_REUSED A.b",
    ),
    (r#""Move""#, r#""Step""#, "TYPE_RENAMED game.Move"),
    (r#"<struct name="Spare"/>"#, "", "TYPE_REMOVED game.Spare"),
    (
        r#"<struct name="Spare"/>"#,
        r#"<alias name="Spare" type="bool"/>"#,
        "!TYPE_CHANGED game.Spare",
    ),
    (PATH, "", "!FIELD_REMOVED game.Move.path"),
    (PATH, r#"<reserved id="3"/>"#, "FIELD_RETIRED game.Move.path"),
    (r#""path""#, r#""way""#, "FIELD_RENAMED game.Move.path"),
    (r#"id="3" name="path""#, r#"id="7" name="path""#, "!FIELD_ID_CHANGED game.Move.path"),
    ("list[uint32]", "list[uint64]", "!FIELD_TYPE_CHANGED game.Move.path"),
    (
        r#"type="float""#,
        r#"type="float" optional="true""#,
        "!FIELD_PRESENCE_CHANGED game.Sync.load",
    ),
    (
        r#"<field id="5" name="what" type="string"/></oneof>"#,
        r#"</oneof><field id="5" name="what" type="string"/>"#,
        "!FIELD_ONEOF_CHANGED game.Move.what, !FIELD_ONEOF_CHANGED game.Move.who",
    ),
    (r#"default="5""#, r#"default="6""#, "!DEFAULT_CHANGED game.Move.x"),
    (r#"max="10""#, r#"max="9""#, "!RULE_TIGHTENED game.Move.x"),
    (
        r#"<reserved id="9"/>"#,
        r#"<field id="9" name="y" type="bool"/>"#,
        "!RESERVED_REUSED game.Move.y",
    ),
    (
        "</oneof>",
        r#"</oneof><field id="8" name="y" type="string"><validate minLength="1"/></field>"#,
        "!REQUIRED_FIELD_ADDED game.Move.y",
    ),
    (RUN, "", "!ENUM_ITEM_REMOVED game.Mode.Run"),
    (RUN, r#"<reserved value="1"/>"#, "ENUM_ITEM_RETIRED game.Mode.Run"),
    (r#""Run""#, r#""Dash""#, "ENUM_ITEM_RENAMED game.Mode.Run"),
    (RUN, r#"<item name="Run" value="2"/>"#, "!ENUM_VALUE_CHANGED game.Mode.Run"),
    (
        r#"<item name="Full" value="2"/>"#,
        r#"<reserved value="2"/>"#,
        "!ENUM_ITEM_REMOVED game.Fault.Full",
    ),
    (
        r#"<item name="Full""#,
        r#"<item name="Late" value="3"/><item name="Full""#,
        "!CLOSED_ENUM_ITEM_ADDED game.Fault.Late",
    ),
    (r#"<enum name="Mode""#, r#"<enum name="Mode" closed="true""#, "!ENUM_CLOSED game.Mode"),
    // These are safe.
    (r#"max="10""#, r#"max="11""#, ""),
    ("list[uint32]\"", "list[uint32]\" packed=\"false\"", ""),
    ("<reserved value", r#"<item name="Fly" value="2"/><reserved value"#, ""),
    (
        "</oneof>",
        r#"<field id="6" name="at" type="Move"/></oneof><field id="8" name="y" type="string"><validate maxLength="1"/></field>"#,
        "",
    ),
];

/// The same in one file of `realm`. The engine's numbers are left out of these.
const ENTITY_CASES: &[(&str, &str, &str, &str)] = &[
    (
        "../entities.xml",
        r#"<Monster hasClient="true"/>"#,
        "",
        "!ENTITY_REMOVED Monster, STORED_VALUE_RETIRED Monster",
    ),
    ("Avatar.def", "diary>", "journal>", "!PROPERTY_REMOVED Avatar.diary"),
    ("Avatar.def", "notes>", "memo>", "PROPERTY_REMOVED Avatar.notes"),
    (
        "Ledger.def",
        "blob>",
        "data>",
        "!STORED_VALUE_REMOVED Ledger.blob, PROPERTY_REMOVED Ledger.blob",
    ),
    (
        "Ledger.def",
        "<text> <Type>UNICODE</Type> <Flags>BASE</Flags> <Persistent>true</Persistent> </text>",
        "<t><Type>UNICODE</Type><Flags>BASE</Flags><Persistent>true</Persistent><RenamedFrom>text</RenamedFrom></t>",
        "PROPERTY_RENAMED Ledger.text",
    ),
    (
        "components/Combat.def",
        "<power> <Type>UINT16",
        "<power> <Type>UINT32",
        "!PROPERTY_TYPE_CHANGED Avatar.combat.power",
    ),
    (
        "Monster.def",
        "INT32</Type> <Flags>ALL_CLIENTS",
        "INT32</Type> <Flags>OWN_CLIENT",
        "!PROPERTY_HIDDEN Monster.hp",
    ),
    ("Monster.def", ">30<", ">31<", "INITIAL_VALUE_CHANGED Monster.hp"),
    ("Avatar.def", "spend>", "pay>", "!METHOD_REMOVED Avatar.base.spend"),
    ("Avatar.def", "onSaid>", "onHeard>", "METHOD_REMOVED Avatar.client.onSaid"),
    ("Avatar.def", "<say> <Exposed/>", "<say>", "!METHOD_HIDDEN Avatar.cell.say"),
    (
        "Avatar.def",
        "<say> <Exposed/>",
        "<say><Exposed>false</Exposed>",
        "!METHOD_HIDDEN Avatar.cell.say",
    ),
    (
        "components/Combat.def",
        "ALL_CLIENTS</Exposed>",
        "</Exposed>",
        "!METHOD_HIDDEN Avatar.combat.cell.strike",
    ),
    ("Avatar.def", "<say> <Exposed/>", "<say><Exposed>OWN_CLIENT</Exposed>", ""),
    (
        "Avatar.def",
        "<say> <Exposed/>",
        "<say><Exposed>ALL_CLIENTS</Exposed>",
        "METHOD_OPENED Avatar.cell.say",
    ),
    ("Avatar.def", "<earn>", "<earn><Exposed/>", "METHOD_OPENED Avatar.base.earn"),
    ("Avatar.def", "CELL_PRIVATE", "OWN_CLIENT", "PROPERTY_SHOWN Avatar.notes"),
    ("components/Combat.def", "OWN_CLIENT", "ALL_CLIENTS", "PROPERTY_SHOWN Avatar.combat.plan"),
    ("Avatar.def", "<DetailLevel>NEAR", "<DetailLevel>FAR", "PROPERTY_SHOWN Avatar.mood"),
    ("Monster.def", "<position/>", "<position/><yaw/>", "PROPERTY_SHOWN Monster.yaw"),
    (
        "Avatar.def",
        "<notes> <Type>UNICODE</Type> <Flags>CELL_PRIVATE</Flags> </notes>",
        "<memo><Type>UNICODE</Type><Flags>ALL_CLIENTS</Flags><RenamedFrom>notes</RenamedFrom></memo>",
        "PROPERTY_SHOWN Avatar.notes, PROPERTY_RENAMED Avatar.notes",
    ),
    ("../entities.xml", "<Ledger/>", r#"<Ledger hasClient="true"/>"#, "ENTITY_SHOWN Ledger"),
    ("../entities.xml", "<Avatar ", r#"<Avatar hasBase="false" "#, "METHOD_OPENED Avatar.cell.say"),
    (
        "Account.def",
        "<Arg>UNICODE",
        "<Arg>INT8</Arg><Arg>UNICODE",
        "!FIELD_TYPE_CHANGED Account.base.play.arg0",
    ),
    (
        "Ledger.def",
        "<Type>INT64",
        "<Type>INT32",
        "!STORED_TYPE_NARROWED Ledger.select, PROPERTY_TYPE_CHANGED Ledger.select",
    ),
    ("Avatar.def", "<Index>INDEX", "<Index>UNIQUE", "!STORED_VALUE_UNIQUE Avatar.gold"),
    (
        "types.xml",
        "<Properties>",
        "<Properties><a><Type>INT8</Type></a>",
        "!FIELD_ID_CHANGED entities.ITEM.cooldown, !FIELD_ID_CHANGED entities.ITEM.count, !FIELD_ID_CHANGED entities.ITEM.name",
    ),
    ("types.xml", "</cooldown>", "</cooldown><a><Type>INT8</Type></a>", ""),
    ("Account.def", "UNICODE</Arg>", "UNICODE</Arg><Arg>INT8</Arg>", ""),
];

fn found(old: &Schema, new: &Schema) -> Vec<String> {
    let findings = diff(&old.descriptor(), &new.descriptor()).into_iter();
    findings
        .map(|it| format!("{}{} {}", if it.is_breaking() { "!" } else { "" }, it.rule, it.place))
        .collect()
}

#[test]
fn protocol_rules() {
    let before = Schema::new(&[("game", GAME)]);
    for (old, new, expected) in PROTOCOL_CASES {
        assert!(GAME.contains(old), "{old}");
        assert_eq!(
            found(&before, &Schema::new(&[("game", &GAME.replace(old, new))])).join(", "),
            *expected
        );
    }
    let renamed = Schema::new(&[("game", GAME)]);
    renamed.edit("manifest.xml", r#"packageId="game""#, r#"packageId="other""#);
    assert_eq!(found(&before, &renamed), ["!PACKAGE_RENAMED game"]);
}

#[test]
fn entity_rules() {
    for (file, old, new, expected) in ENTITY_CASES {
        let (edited, file) = (Schema::copy_of("realm"), format!("scripts/entity_defs/{file}"));
        let text = std::fs::read_to_string(edited.path(&file)).unwrap();
        assert!(text.contains(old), "{old}");
        edited.write(&file, text.replace(old, new));
        let mut findings = found(&Schema::copy_of("realm"), &edited);
        findings.retain(|finding| !finding.starts_with("ENGINE_"));
        assert_eq!(findings.join(", "), *expected);
    }
}

#[test]
fn a_renamed_entity_and_the_engine_s_numbers() {
    let edited = Schema::copy_of("realm");
    std::fs::rename(
        edited.path("scripts/entity_defs/Ledger.def"),
        edited.path("scripts/entity_defs/Book.def"),
    )
    .unwrap();
    edited
        .edit("scripts/entities.xml", "Ledger", "Book")
        .edit("scripts/entity_defs/Book.def", "<root>", "<root><RenamedFrom>Ledger</RenamedFrom>")
        .edit(
            "scripts/entity_defs/Monster.def",
            "<Properties>",
            "<Properties><a><Type>INT8</Type><Flags>CELL_PRIVATE</Flags></a>",
        );
    assert_eq!(
        found(&Schema::copy_of("realm"), &edited),
        ["ENGINE_IDS_SHIFTED Monster", "ENGINE_DIGEST_CHANGED entities", "ENTITY_RENAMED Ledger"]
    );
}

#[test]
fn a_schema_differs_neither_from_itself_nor_from_its_client_profile() {
    for schema in ["awkward", "conformance", "features", "guild", "keep", "mixed", "net", "realm"]
        .map(test_schema)
    {
        assert_eq!(diff(&schema, &schema), []);
        assert_eq!(diff(&client_profile(&schema), &schema), []);
    }
}

#[test]
fn every_rule_has_a_fixture_and_is_in_the_manual() {
    let names = |text: &str, quote: char| {
        let is_rule = |word: &&str| {
            word.contains('_') && word.chars().all(|it| it.is_ascii_uppercase() || it == '_')
        };
        BTreeSet::from_iter(text.split(quote).filter(is_rule).map(String::from))
    };
    let read = |path: &std::path::Path| std::fs::read_to_string(path).unwrap();
    let files = std::fs::read_dir(repository().join("xmldef-build/src/diff")).unwrap();
    let rules =
        BTreeSet::from_iter(files.flat_map(|file| names(&read(&file.unwrap().path()), '"')));
    assert_eq!(rules, names(&read(&repository().join("docs/evolution.md")), '`'));
    let fixtures =
        concat!(include_str!("rules.rs"), include_str!("stored.rs"), include_str!("native.rs"));
    for rule in rules {
        assert!(fixtures.contains(&format!("{rule} ")), "{rule}");
    }
}

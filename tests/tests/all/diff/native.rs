//! A fixture for each rule of native entities, and for the move from a `.def` file to a module.

use xmldef_build::descriptor::Descriptor;
use xmldef_build::{client_profile, diff};

use crate::support::Schema;

const WORLD: &str = r#"
<struct name="Order"><field id="1" name="count" type="uint32"><validate max="9"/></field></struct>
<struct name="Wish"><field id="1" name="count" type="uint32"/></struct>
<struct name="Receipt"><field id="1" name="price" type="uint32"/></struct>
<struct name="Note" expose="client"><field id="1" name="words" type="string"/></struct>
<enum name="Refusal"><item name="Poor" value="1"/><item name="Late" value="2"/></enum>
<entity name="Unit" abstract="true"><property name="hp" type="uint32" side="cell" visible="all"/></entity>
<entity name="Guild"><property name="size" type="uint8" side="base" persistent="true"/></entity>
<entity name="Thing" abstract="true"/>
<entity name="Monster" extends="Unit"/>
<entity name="Chest" extends="Thing"><volatile position="true"/></entity>
<entity name="Avatar" extends="Unit">
  <property name="gold" type="uint16" side="base" visible="owner" persistent="true"><validate max="500"/></property>
  <property name="target" type="entity[Unit]" side="cell" visible="owner"/>
  <property name="friends" type="map[row[Avatar],list[entity[Avatar]]]" side="base" visible="owner"/>
  <property name="prey" type="entity[Monster]" side="cell"/>
  <property name="note" type="Note" side="base"/>
  <method name="say" side="cell" callers="viewers" perSecond="4">
    <field id="1" name="text" type="string"><validate maxLength="200"/></field>
    <field id="2" name="to" type="uint32"/>
  </method>
  <method name="buy" side="base" callers="owner" request="Order" response="Receipt" error="Refusal"/>
  <method name="sell" side="base" callers="owner" request="Wish" response="Receipt"/>
  <method name="wave" side="cell" callers="owner"/>
  <method name="pay" side="base" response="Wish"/>
</entity>"#;

const TO: &str = r#"<field id="2" name="to" type="uint32"/>"#;
const SELL: &str = r#"request="Wish" response="Receipt"/>"#;

/// Every `old` becomes `new`. A finding is its rule and its place, with `!` in front if it is breaking.
const CASES: &[(&str, &str, &str)] = &[
    (TO, "", "!FIELD_REMOVED Avatar.cell.say.to"),
    (TO, r#"<reserved id="2"/>"#, "FIELD_RETIRED Avatar.cell.say.to"),
    (r#"name="to""#, r#"name="whom""#, "FIELD_RENAMED Avatar.cell.say.to"),
    (r#"id="2" name="to""#, r#"id="3" name="to""#, "!FIELD_ID_CHANGED Avatar.cell.say.to"),
    (r#"maxLength="200""#, r#"maxLength="99""#, "!RULE_TIGHTENED Avatar.cell.say.text"),
    (r#"max="9""#, r#"max="8""#, "!RULE_TIGHTENED game.Order.count"),
    (r#"max="500""#, r#"max="400""#, "RULE_TIGHTENED Avatar.gold"),
    (
        r#""price" type="uint32""#,
        r#""price" type="int8""#,
        "!FIELD_TYPE_CHANGED game.Receipt.price",
    ),
    (r#""words" type="string""#, r#""words" type="int8""#, "!FIELD_TYPE_CHANGED game.Note.words"),
    (r#"<item name="Late" value="2"/>"#, "", "!ENUM_ITEM_REMOVED game.Refusal.Late"),
    (r#""Order""#, r#""Purchase""#, "TYPE_RENAMED game.Order"),
    (r#"request="Wish""#, r#"request="Order""#, "!RULE_TIGHTENED game.Wish.count"),
    (
        r#"request="Order" response="Receipt" error="Refusal"/>"#,
        r#"response="Receipt" error="Refusal"><field id="1" name="count" type="uint32"/></method>"#,
        "METHOD_REQUEST_CHANGED Avatar.base.buy",
    ),
    (
        SELL,
        r#"response="Receipt"><field id="1" name="count" type="bool"/></method>"#,
        "!FIELD_TYPE_CHANGED Avatar.base.sell.count, METHOD_REQUEST_CHANGED Avatar.base.sell",
    ),
    (r#""wave""#, r#""wave" request="Order""#, "METHOD_REQUEST_CHANGED Avatar.cell.wave"),
    (
        r#""wave""#,
        r#""wave" response="Receipt" error="Refusal""#,
        "METHOD_RESPONSE_CHANGED Avatar.cell.wave",
    ),
    (SELL, r#"request="Wish"/>"#, "!METHOD_RESPONSE_CHANGED Avatar.base.sell"),
    (r#" response="Wish""#, "", "METHOD_RESPONSE_CHANGED Avatar.base.pay"),
    (
        SELL,
        r#"request="Wish" response="Note"/>"#,
        "!FIELD_TYPE_CHANGED game.Receipt.price, FIELD_RENAMED game.Receipt.price",
    ),
    (r#""sell""#, r#""sell" error="Refusal""#, "!METHOD_ERROR_CHANGED Avatar.base.sell"),
    (r#"error="Refusal""#, r#"error="Wish""#, "!METHOD_ERROR_CHANGED Avatar.base.buy"),
    (r#" error="Refusal""#, "", "METHOD_ERROR_CHANGED Avatar.base.buy"),
    (r#""viewers""#, r#""owner""#, "!METHOD_HIDDEN Avatar.cell.say"),
    (r#""cell" callers="owner""#, r#""cell""#, "!METHOD_HIDDEN Avatar.cell.wave"),
    (r#""cell" callers="owner""#, r#""cell" callers="viewers""#, "METHOD_OPENED Avatar.cell.wave"),
    (r#""pay""#, r#""pay" callers="owner" perSecond="1""#, "METHOD_OPENED Avatar.base.pay"),
    (r#"perSecond="4""#, r#"perSecond="3""#, "!METHOD_RATE_TIGHTENED Avatar.cell.say"),
    (r#""wave""#, r#""wave" perSecond="9""#, "!METHOD_RATE_TIGHTENED Avatar.cell.wave"),
    ("entity[Unit]", "entity[Monster]", "!REFERENCE_CHANGED Avatar.target"),
    ("entity[Avatar]", "entity[Unit]", "!REFERENCE_CHANGED Avatar.friends"),
    ("row[Avatar]", "row[Guild]", "!REFERENCE_CHANGED Avatar.friends"),
    ("entity[Monster]", "entity[Unit]", "REFERENCE_CHANGED Avatar.prey"),
    ("entity[Unit]", "row[Avatar]", "!PROPERTY_TYPE_CHANGED Avatar.target"),
    ("entity[Unit]", "sint32", "!PROPERTY_TYPE_CHANGED Avatar.target"),
    ("entity[Unit]", "uint32", "REFERENCE_CHANGED Avatar.target"),
    (
        r#""to" type="uint32""#,
        r#""to" type="entity[Unit]""#,
        "REFERENCE_CHANGED Avatar.cell.say.to",
    ),
    (
        "Unit",
        "Actor",
        "ENTITY_ANCESTOR_REMOVED Avatar, REFERENCE_CHANGED Avatar.target, ENTITY_ANCESTOR_REMOVED Monster",
    ),
    (
        r#""Monster" extends="Unit"/>"#,
        r#""Monster"><property name="hp" type="uint32" side="cell" visible="all"/></entity>"#,
        "!ENTITY_ANCESTOR_REMOVED Monster",
    ),
    (r#" extends="Thing""#, "", "ENTITY_ANCESTOR_REMOVED Chest"),
    // These are safe.
    (r#"perSecond="4""#, r#"perSecond="5""#, ""),
    (r#" perSecond="4""#, "", ""),
    (r#"maxLength="200""#, r#"maxLength="201""#, ""),
    (TO, r#"<field id="3" name="loud" type="bool"/><field id="2" name="to" type="uint32"/>"#, ""),
    (r#""uint16""#, r#""uint16" default="0""#, ""),
    (r#"<entity name="Thing""#, r#"<entity name="Pet" extends="Unit"/><entity name="Thing""#, ""),
];

fn found(old: &Descriptor, new: &Descriptor) -> Vec<String> {
    let mut found = Vec::new();
    for finding in diff(old, new) {
        let mark = if finding.is_breaking() { "!" } else { "" };
        found.push(format!("{mark}{} {}", finding.rule, finding.place));
    }
    found
}

#[test]
fn native_rules() {
    let before = Schema::new(&[("game", WORLD)]).descriptor();
    let mut wrong = Vec::new();
    for (old, new, expected) in CASES {
        assert!(WORLD.contains(old), "{old}");
        let after = Schema::new(&[("game", &WORLD.replace(old, new))]).descriptor();
        let findings = found(&before, &after).join(", ");
        // A running server's client profile shows less, and so never finds more to be breaking.
        let for_clients = found(&client_profile(&before), &after).join(", ");
        if findings != *expected || for_clients.contains('!') && !expected.contains('!') {
            wrong.push(format!("{new}: {findings}; for clients: {for_clients}"));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

const DURABLE: &str = r#"
<enum name="Refusal"><item name="Full" value="1"/></enum>
<component name="Pouch"><method name="fill" side="base" durable="true"/></component>
<entity name="Bank">
  <property name="gold" type="uint32" side="base" persistent="true"/>
  <slot name="pouch" type="Pouch"/>
  <method name="pay" side="base" durable="true"><field id="1" name="sum" type="uint32"/></method>
</entity>"#;

#[test]
fn stored_calls_must_still_find_their_method() {
    let cases = [
        (r#"name="pay""#, r#"name="tip""#, "!DURABLE_METHOD_REMOVED Bank.base.pay"),
        (
            r#"name="sum" type="uint32""#,
            r#"name="sum" type="string""#,
            "!FIELD_TYPE_CHANGED Bank.base.pay.sum",
        ),
        (r#" durable="true"><field"#, "><field", "METHOD_DURABILITY_CHANGED Bank.base.pay"),
        (r#" durable="true"><field"#, r#" durable="true" error="Refusal"><field"#, ""),
        (r#"name="Bank""#, r#"name="Vault" renamedFrom="Bank""#, ""),
        (
            r#"name="pouch""#,
            r#"name="bag" renamedFrom="pouch""#,
            "!DURABLE_METHOD_REMOVED Bank.pouch.base.fill",
        ),
    ];
    let before = Schema::new(&[("game", DURABLE)]).descriptor();
    for (old, new, expected) in cases {
        assert!(DURABLE.contains(old), "{old}");
        let after = Schema::new(&[("game", &DURABLE.replace(old, new))]).descriptor();
        let mut findings = found(&before, &after);
        findings.retain(|finding| !finding.contains("_RENAMED"));
        assert_eq!(findings.join(", "), expected);
    }
}

const DEF: &str = "<root>
  <Properties>
    <hp><Type>INT32</Type><Flags>ALL_CLIENTS</Flags><Default>30</Default><Persistent>true</Persistent></hp>
    <speed><Type>FLOAT</Type><Flags>ALL_CLIENTS</Flags><Default>2</Default></speed>
    <target><Type>UINT32</Type><Flags>OWN_CLIENT</Flags></target>
    <friend><Type>UINT64</Type><Flags>BASE_AND_CLIENT</Flags></friend>
    <bag><Type>ARRAY<of>ITEM</of></Type><Flags>BASE_AND_CLIENT</Flags></bag>
  </Properties>
  <CellMethods><say><Exposed>ALL_CLIENTS</Exposed><Arg>UNICODE</Arg></say></CellMethods>
</root>";

const TYPES: &str =
    "<root><ITEM>FIXED_DICT<Properties><name><Type>STRING</Type></name></Properties></ITEM></root>";

const MOVED: &str = r#"
<struct name="Item"><field id="1" name="name" type="bytes"/></struct>
<entity name="Avatar">
  <volatile position="true" yaw="true" pitch="true" roll="true"/>
  <property name="hp" type="sint32" side="cell" visible="all" default="30" persistent="true"/>
  <property name="speed" type="float" side="cell" visible="all" default="2"/>
  <property name="target" type="entity[Avatar]" side="cell" visible="owner"/>
  <property name="friend" type="row[Avatar]" side="base" visible="owner"/>
  <property name="bag" type="list[Item]" side="base" visible="owner"/>
  <method name="say" side="cell" callers="viewers"><field id="1" name="text" type="string"/></method>
</entity>"#;

#[test]
fn an_entity_moves_from_a_def_file_to_a_module() {
    let files = [
        ("entities.xml", r#"<root><Avatar hasClient="true"/></root>"#),
        ("entity_defs/Avatar.def", DEF),
        ("entity_defs/types.xml", TYPES),
    ];
    let full = Schema::of_entities("", &files).descriptor();
    for before in [client_profile(&full), full] {
        let moved_as = |xml: &str| {
            let mut findings = found(&before, &Schema::new(&[("game", xml)]).descriptor());
            // The engine's own types, such as its vectors, go too.
            findings.retain(|finding| !finding.starts_with("TYPE_REMOVED entities."));
            findings
        };
        assert_eq!(
            moved_as(MOVED),
            [
                "ENGINE_FORM_DROPPED Avatar",
                "FIELD_RENAMED Avatar.cell.say.arg0",
                "REFERENCE_CHANGED Avatar.friend",
                "REFERENCE_CHANGED Avatar.target",
                "TYPE_RENAMED entities.ITEM",
            ]
        );
        for (old, new, expected) in [
            ("sint32", "int32", "!PROPERTY_TYPE_CHANGED Avatar.hp"),
            ("bytes", "string", "!FIELD_TYPE_CHANGED entities.ITEM.name"),
            (
                r#"id="1" name="text""#,
                r#"id="2" name="text""#,
                "!FIELD_REMOVED Avatar.cell.say.arg0",
            ),
            (r#" callers="viewers""#, "", "!METHOD_HIDDEN Avatar.cell.say"),
        ] {
            assert_eq!(moved_as(&MOVED.replace(old, new))[0], expected);
        }
    }
}

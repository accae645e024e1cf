//! `durable="true"` and `<Durable/>`.

use xmldef_build::client_profile;
use xmldef_rt::descriptor::Descriptor;

use crate::support::Schema;

const GOLD: &str =
    r#"<property name="gold" type="uint32" side="base" visible="owner" persistent="true"/>"#;

const DEF_GOLD: &str = "<Properties><gold><Type>UINT32</Type><Flags>BASE_AND_CLIENT</Flags><Persistent>true</Persistent></gold></Properties>";

fn native(members: &str) -> Schema {
    let module = format!(
        r#"<struct name="Done"/>
        <component name="Pouch"><method name="fill" side="base" durable="true"/></component>
        <entity name="Avatar">{members}</entity>"#
    );
    Schema::new(&[("game", &module)])
}

fn engine(dialect: &str, members: &str) -> Schema {
    let list = match dialect {
        "kbengine" => r#"<root><Avatar hasClient="true"/></root>"#,
        _ => "<root><ClientServerEntities><Avatar/></ClientServerEntities></root>",
    };
    let definition = format!("<root>{members}</root>");
    let files = [("entities.xml", list), ("entity_defs/Avatar.def", &definition)];
    Schema::of_entities(&format!(r#"dialect="{dialect}""#), &files)
}

fn is_durable(descriptor: &Descriptor) -> bool {
    descriptor.entities.as_ref().unwrap().find("Avatar").unwrap().methods[0].is_durable
}

#[test]
fn a_durable_method_changes_the_servers_hash_alone() {
    let method = |more: &str| format!(r#"{GOLD}<method name="pay" side="base" {more}/>"#);
    let plain = native(&method("")).descriptor();
    let durable = native(&method(r#"durable="true""#)).descriptor();
    assert!(is_durable(&durable) && !is_durable(&plain));
    assert_eq!(native(&method(r#"durable="false""#)).descriptor(), plain);
    assert_ne!(durable.package.schema_root_hash, plain.package.schema_root_hash);
    assert_eq!(client_profile(&durable), client_profile(&plain));
    assert!(is_durable(&native(&method(r#"durable="true" error="Done""#)).descriptor()));
}

#[test]
fn a_module_s_mistakes_are_named() {
    let cases = [
        (r#"side="cell""#, "", "only a base method can be durable"),
        (r#"side="client""#, "", "only a base method can be durable"),
        (r#"side="base" callers="owner""#, "", "clients cannot call a durable method"),
        (r#"side="base" response="Done""#, "", "a durable method cannot have a `response`"),
        (
            r#"side="base""#,
            r#"<field id="1" name="from" type="entity[Avatar]"/>"#,
            "`Avatar.pay` is durable, but holds an `entity[T]`",
        ),
    ];
    for (attributes, fields, error) in cases {
        let method = format!(r#"<method name="pay" durable="true" {attributes}>{fields}</method>"#);
        assert_eq!(native(&format!("{GOLD}{method}")).errors(), [error]);
    }
    assert_eq!(
        native(r#"<slot name="pouch" type="Pouch"/>"#).errors(),
        ["`Avatar` has the durable method `fill`, but is not stored"]
    );
}

#[test]
fn both_dialects_read_the_tag() {
    for dialect in ["kbengine", "bigworld"] {
        let with = |block: &str, tags: &str| {
            engine(dialect, &format!("{DEF_GOLD}<{block}><pay>{tags}</pay></{block}>"))
        };
        assert!(is_durable(&with("BaseMethods", "<Durable/>").descriptor()));
        assert!(is_durable(&with("BaseMethods", "<Durable> True </Durable>").descriptor()));
        assert!(!is_durable(&with("BaseMethods", "<Durable>false</Durable>").descriptor()));
        assert_eq!(
            with("BaseMethods", "<Durable>no</Durable>").errors(),
            ["`<Durable>` is empty, `true` or `false`, not `no`"]
        );
        assert_eq!(
            with("CellMethods", "<Durable/>").errors(),
            ["only a base method can be durable"]
        );
        assert_eq!(
            with("BaseMethods", "<Durable/><Exposed/>").errors(),
            ["a durable method cannot be `<Exposed>`"]
        );
        assert_eq!(
            engine(dialect, "<BaseMethods><pay><Durable/></pay></BaseMethods>").errors(),
            ["`Avatar` has the durable method `pay`, but is not stored"]
        );
    }
    let returning =
        "<BaseMethods><pay><Durable/><ReturnValues><a>INT8</a></ReturnValues></pay></BaseMethods>";
    assert_eq!(
        engine("bigworld", &format!("{DEF_GOLD}{returning}")).errors(),
        ["a durable method cannot have `<ReturnValues>`"]
    );
}

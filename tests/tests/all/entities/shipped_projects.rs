//! What real projects do that the engines' published versions do not allow.

use std::fs;

use serde_json::Value;
use xmldef_build::descriptor::{Descriptor, Dialect, Entity, Side};

use crate::support::Schema;

const GROUPED: &str = "<root><ClientServerEntities><Cart/></ClientServerEntities></root>";
const FLAT: &str = r#"<root><Cart hasClient="true"/></root>"#;

fn project(files: &[(&str, &str)]) -> Schema {
    Schema::of_entities("", files)
}

fn cart(list: &str, definition: &str) -> Schema {
    project(&[
        ("entities.xml", list),
        ("entity_defs/Cart.def", &format!("<root>{definition}</root>")),
    ])
}

fn property(name: &str, ty: &str, flags: &str, more: &str) -> String {
    format!("<{name}><Type>{ty}</Type><Flags>{flags}</Flags>{more}</{name}>")
}

fn entity<'a>(descriptor: &'a Descriptor, name: &str) -> &'a Entity {
    descriptor.entities.as_ref().unwrap().find(name).unwrap()
}

fn engine_tables(descriptor: &Descriptor) -> &Value {
    descriptor.entities.as_ref().unwrap().engine_tables.as_ref().unwrap()
}

/// The descriptor of a schema that has exactly one warning, which says all of `parts`.
#[track_caller]
fn with_one_warning(schema: &Schema, parts: &[&str]) -> Descriptor {
    let compiled = schema.load().unwrap();
    let warnings = Vec::from_iter(compiled.warnings.iter().map(ToString::to_string));
    assert!(
        matches!(&warnings[..], [only] if parts.iter().all(|part| only.contains(part))),
        "{warnings:#?}"
    );
    compiled.descriptor
}

#[test]
fn only_the_owner_sees_a_property_of_an_undeclared_level() {
    let near = "<LoDLevels><level>30<label>NEAR</label></level></LoDLevels>";
    for levels in [near, ""] {
        for flags in ["ALL_CLIENTS", "OTHER_CLIENTS", "OWN_CLIENT", "CELL_PRIVATE"] {
            let schema = |level: &str| {
                let fuel = property("fuel", "UINT16", flags, level);
                let tint = property("tint", "UINT8", "ALL_CLIENTS", "");
                cart(GROUPED, &format!("{levels}<Properties>{fuel}{tint}</Properties>"))
            };
            let plain = schema("").descriptor();
            let undeclared = schema("<DetailLevel>DRIVER_ONLY</DetailLevel>");
            let found = with_one_warning(&undeclared, &["has the label `DRIVER_ONLY`"]);

            let fuel = &entity(&found, "Cart").properties[0];
            assert!(!fuel.other_clients);
            assert_eq!(fuel.own_client, flags != "CELL_PRIVATE");
            assert_eq!(engine_tables(&found), engine_tables(&plain));
            assert_eq!(fuel.engine_ids, entity(&plain, "Cart").properties[0].engine_ids);
        }
    }
}

#[test]
fn clients_may_use_a_mailbox() {
    let friend = property("friend", "MAILBOX", "ALL_CLIENTS", "");
    for (members, list, size) in [
        (
            "<BaseMethods><wave><Exposed/><Arg>MAILBOX</Arg></wave></BaseMethods>",
            "base_methods",
            12,
        ),
        (
            "<CellMethods><wave><Exposed/><Args><to>ARRAY<of>MAILBOX</of></to></Args></wave></CellMethods>",
            "cell_methods",
            -1,
        ),
        ("<ClientMethods><wave><Arg>MAILBOX</Arg></wave></ClientMethods>", "client_methods", 12),
        (&format!("<Properties>{friend}</Properties>"), "client_properties", 12),
    ] {
        let found = with_one_warning(&cart(GROUPED, members), &["`MAILBOX`"]);
        assert_eq!(engine_tables(&found)["entities"][0][list][0][1], size);
        let client = xmldef_build::client_profile(&found);
        assert!(client.types.iter().any(|ty| ty.full_name == "entities.Mailbox"));
    }
}

#[test]
fn an_entity_in_both_groups_is_a_client_server_one() {
    let schema = |groups: &str| {
        let schema = cart(&format!("<root>{groups}</root>"), "");
        schema.write("scripts/entity_defs/Vault.def", "<root/>");
        schema
    };
    let shared = "<ClientServerEntities><Cart/></ClientServerEntities>";
    let once = schema(&format!("{shared}<ServerOnlyEntities><Vault/></ServerOnlyEntities>"));
    let again = "<ServerOnlyEntities><Cart/><Vault/></ServerOnlyEntities>";
    for groups in [format!("{shared}{again}"), format!("{again}{shared}")] {
        let found = with_one_warning(&schema(&groups), &["`Cart` is in both groups"]);
        assert!(entity(&found, "Cart").has(Side::Client));
        assert_eq!(found, once.descriptor());
    }
    // This would leave the ids that clients use in doubt.
    let twice = schema("<ClientServerEntities><Cart/><Vault/><Cart/></ClientServerEntities>");
    assert_eq!(twice.errors(), ["`Cart` is listed twice"]);
}

#[test]
fn files_and_folders_are_found_in_any_letter_case() {
    let load =
        format!("<root><Properties>{}</Properties></root>", property("load", "KG", "BASE", ""));
    for (list, mixins, types) in [(FLAT, "Interfaces", "types"), (GROUPED, "Implements", "alias")] {
        let own = format!(
            "<root><Parent>Vehicle</Parent><{mixins}><Interface>Cargo</Interface></{mixins}></root>"
        );
        let types = format!("entity_defs/{types}.xml");
        let files = [
            ("entities.xml", list),
            ("entity_defs/Cart.def", &own),
            ("entity_defs/Vehicle.def", "<root><Properties/></root>"),
            ("entity_defs/interfaces/Cargo.def", &load),
            (&types, "<root><KG>UINT16</KG></root>"),
            ("cell/Cart.py", "pass"),
        ];
        let exact = project(&files).descriptor();
        assert!(entity(&exact, "Cart").has(Side::Cell));
        for recase in [str::to_lowercase, str::to_uppercase] {
            let schema = project(&[]);
            for (path, text) in files {
                schema.write(&format!("scripts/{}", recase(path)), text);
            }
            assert_eq!(with_one_warning(&schema, &["letter case"]), exact);
        }
    }
}

#[test]
fn of_two_files_that_differ_only_in_letter_case_none_is_guessed() {
    let schema = project(&[
        ("entities.xml", GROUPED),
        ("entity_defs/cart.def", "<root/>"),
        ("entity_defs/CART.def", "<root/>"),
    ]);
    if fs::read_dir(schema.path("scripts/entity_defs")).unwrap().count() == 1 {
        // This file system cannot hold both.
        with_one_warning(&schema, &["letter case"]);
        return;
    }
    let error = schema.load().unwrap_err().to_string();
    assert!(error.contains("`CART.def`, `cart.def` differ only in letter case"), "{error}");
    schema.write("scripts/entity_defs/Cart.def", "<root/>");
    assert_eq!(entity(&schema.descriptor(), "Cart").engine_id, Some(0));
}

#[test]
fn a_project_that_compiles_with_exact_names_is_read_with_them() {
    let schema = cart(FLAT, "<Properties/>");
    schema.write("scripts/base/Cart.py", "");
    let before = schema.descriptor();
    schema.write("scripts/cell/cart.py", "");
    assert_eq!(schema.descriptor(), before);
}

#[test]
fn packed_xml_is_named() {
    let packed = b"\x45\x4E\xA1\x62\0Properties\0\0\x01\0\0\0\0\x10";
    for list in [GROUPED, "<root><Cart/></root>"] {
        for file in ["entities.xml", "entity_defs/Cart.def", "entity_defs/alias.xml"] {
            let schema = cart(list, "");
            schema.write(&format!("scripts/{file}"), packed);
            let error = schema.load().unwrap_err();
            let [only] = error.diagnostics() else { panic!("{error}") };
            assert!(only.message().contains("is BigWorld's packed XML"), "{error}");
            assert!(only.location().unwrap().path.ends_with(file));
            assert!(only.to_string().contains("unpack"));
        }
    }
}

/// A project that uses each word of KBEngine 1, or with `is_renamed` the same one moved to 2.5.
fn hero(list: &str, is_renamed: bool) -> Schema {
    let purse = property("purse", "COINS", "BASE_AND_CLIENT", "");
    let room = property("room", "MAILBOX", "BASE", "<Persistent>false</Persistent>");
    let hero = format!(
        "<root><Implements><Interface>Talker</Interface></Implements>
           <Properties>{purse}{room}</Properties></root>"
    );
    let files = [
        ("entities.xml", list),
        (
            "entity_defs/alias.xml",
            "<root><COINS>UINT32</COINS><PEERS>ARRAY<of>MAILBOX</of></PEERS></root>",
        ),
        ("entity_defs/Hero.def", &hero),
        (
            "entity_defs/interfaces/Talker.def",
            "<root><Implements><Interface><Listener/></Interface></Implements>
               <BaseMethods><talk><Exposed/><Arg>UNICODE</Arg></talk></BaseMethods></root>",
        ),
        (
            "entity_defs/interfaces/Listener.def",
            "<root><CellMethods><hear><Arg>PEERS</Arg></hear></CellMethods></root>",
        ),
    ];
    let schema = project(&[]);
    for (path, text) in files {
        let mut path = format!("scripts/{path}");
        let mut text = text.to_owned();
        if is_renamed {
            path = path.replace("alias.xml", "types.xml");
            text = text.replace("MAILBOX", "ENTITYCALL").replace("Implements", "Interfaces");
        }
        schema.write(&path, text);
    }
    schema
}

const HERO: &str = r#"<root><Hero hasClient="true"/></root>"#;

#[test]
fn kbengine_1_is_read_as_if_it_had_been_moved_to_2() {
    // With no attribute, only a type's name in an interface tells the engine.
    for list in [HERO, "<root><Hero/></root>"] {
        let old = with_one_warning(&hero(list, false), &["0.x or 1.x", "those of 2.5"]);
        assert_eq!(old.entities.as_ref().unwrap().dialect, Dialect::KbEngine);
        let methods =
            Vec::from_iter(entity(&old, "Hero").methods.iter().map(|method| &method.name));
        assert_eq!(methods, ["talk", "hear"]);
        assert_eq!(old, hero(list, true).descriptor());
    }
}

#[test]
fn kbengine_1_keeps_the_first_of_two_members() {
    let schema = hero(HERO, false);
    let purse = property("purse", "INT8", "BASE_AND_CLIENT", "");
    let talk = property("talk", "INT8", "BASE", "");
    let listener = "scripts/entity_defs/interfaces/Listener.def";
    schema.edit(listener, "<root>", &format!("<root><Properties>{purse}{talk}</Properties>"));
    let hero_file = "scripts/entity_defs/Hero.def";
    schema.edit(hero_file, "</Implements>", "<Interface>Listener</Interface></Implements>");

    let compiled = schema.load().unwrap();
    let hero = entity(&compiled.descriptor, "Hero");
    let mut properties = Vec::new();
    for property in &hero.properties {
        let engine_type = &property.field.entity.as_ref().unwrap().engine_type;
        properties.push(format!("{} {}", property.field.name, engine_type.name));
    }
    assert_eq!(properties, ["purse UINT32", "room ENTITYCALL", "talk INT8"]);
    assert_eq!(hero.methods.len(), 2);
    assert!(compiled.warnings.iter().any(|warning| warning.message().contains("`purse`")));
}

#[test]
fn an_error_in_kbengine_1_comes_alone() {
    let schema = hero(HERO, false);
    schema.edit("scripts/entity_defs/Hero.def", "COINS", "CIONS");
    let errors = schema.errors();
    assert!(
        errors.len() == 2 && errors.contains(&"cannot find the type `CIONS`".into()),
        "{errors:#?}"
    );
}

#[test]
fn kbengine_2_takes_none_of_the_old_words() {
    let schema = hero(HERO, true);
    schema.write("scripts/entity_defs/alias.xml", "<root><COINS>INT8</COINS></root>");
    assert_eq!(schema.descriptor(), hero(HERO, true).descriptor());

    let file = "scripts/entity_defs/Hero.def";
    schema.edit(file, "<Interfaces>", "<Implements>").edit(file, "</Interfaces>", "</Implements>");
    assert_eq!(entity(&schema.descriptor(), "Hero").methods, []);
    schema.edit(file, "ENTITYCALL", "MAILBOX");
    assert_eq!(schema.errors(), ["cannot find the type `MAILBOX`"]);

    let with_no_types = cart(FLAT, "<Properties/>");
    let before = with_no_types.descriptor();
    with_no_types.write("scripts/entity_defs/alias.xml", "<root><COINS>INT8</COINS></root>");
    assert_eq!(with_one_warning(&with_no_types, &["does not read `alias.xml`"]), before);
}

#[test]
fn components_that_attach_themselves_are_named_as_not_read() {
    let horn = "<root><CellMethods><honk/></CellMethods><ofEntity><Cart/></ofEntity></root>";
    let schema = cart(GROUPED, "");
    let before = schema.descriptor();
    schema.write("scripts/component_defs/Horn.def", horn);
    assert_eq!(with_one_warning(&schema, &["`<ofEntity>`", "component_defs/Horn.def"]), before);

    schema.write("scripts/component_defs/Lamp.def", "<root/>");
    schema.write(
        "scripts/components.xml",
        "<root><StaticComponents><Horn/></StaticComponents>
           <DynamicComponents><Lamp/></DynamicComponents></root>",
    );
    assert_eq!(with_one_warning(&schema, &["`components.xml`", "Horn.def", "Lamp.def"]), before);
}

#[test]
fn plugins_are_named_as_not_read() {
    let schema = cart(FLAT, "<Properties/>");
    let before = schema.descriptor();
    schema.write("scripts/plugins.xml", "<root><plugin>Mail</plugin></root>");
    with_one_warning(&schema, &["`plugins.xml`"]);

    let manifest = "scripts/plugins/Mail/plugin.json";
    schema.write(manifest, "\u{feff}{\"enabled\":true,\"entities\":[{\"name\":\"MailOffice\"}]}");
    schema.write("scripts/plugins/Mail/entity_defs/MailOffice.def", "<root/>");
    schema.write("scripts/plugins/Mail/entity_defs/types.xml", "<root><MAIL>BLOB</MAIL></root>");
    schema.write("scripts/plugins/OnlyScripts/plugin.json", "{}");
    let found = with_one_warning(&schema, &["`plugins/Mail`", "lacks `MailOffice`, `types.xml`"]);
    assert_eq!(found, before);

    schema.edit(manifest, "true", "false");
    assert_eq!(schema.load().unwrap().warnings, []);

    schema.edit(manifest, "false", "true");
    let inbox = format!("<Properties>{}</Properties>", property("inbox", "MAIL", "BASE", ""));
    schema.edit("scripts/entity_defs/Cart.def", "<Properties/>", &inbox);
    assert!(schema.errors().iter().any(|message| message.contains("`plugins/Mail`")));
}

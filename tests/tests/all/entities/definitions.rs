use xmldef_build::descriptor::{Descriptor, Side};
use xmldef_build::{Generator, UnityGenerator, client_profile};
use xmldef_rt::Message;
use xmldef_rt::entity::Definition;
use xmldef_tests::realm::entities::types::Item;
use xmldef_tests::realm::entities::{avatar, combat, monster};
use xmldef_tests::{keep, realm};

use crate::support::{Schema, test_schema};

const AVATAR: &str = "scripts/entity_defs/Avatar.def";

#[test]
fn defaults_are_initial_values_and_never_wire_defaults() {
    let avatar = avatar::Avatar::default();
    assert_eq!((avatar.cell.hp, avatar.combat.cell.power), (100, 5));
    assert_eq!(avatar.cell.title, "novice");
    assert_eq!(avatar.base.script, b"\x80\x03N.");
    assert_eq!(avatar::ClientProperties::default().combat.power, 5);

    assert_eq!((Item::default().count, monster::CellProperties::default().loot.count), (1, 1));
    assert_eq!(Item::decode(&[]).unwrap().count, 0);
    assert_eq!(realm::market::Offer::default().item.count, 1);
    assert_eq!(realm::market::Offer::decode(&[]).unwrap().item.count, 0);
    assert_eq!(serde_json::from_str::<realm::market::Offer>("{}").unwrap().item.count, 0);

    let guard = keep::entities::guard::CellProperties::default();
    assert_eq!((guard.hand, guard.shifts, guard.post.z), (None, vec![0; 3], 3.0));
}

#[test]
fn a_key_s_default_comes_with_a_warning() {
    let warnings = Schema::copy_of("realm").load().unwrap().warnings;
    assert_eq!(
        Vec::from_iter(warnings.iter().map(|warning| warning.message())),
        ["KBEngine ignores the `<Default>` of a key, but xmldef applies it"]
    );
}

#[test]
fn a_tag_is_suggested_only_where_it_could_be_added() {
    let warning = |property: &str, method: &str| {
        let definition = format!(
            "<root><Properties><hp><Type>INT8</Type><Flags>BASE</Flags>{property}</hp></Properties>\
             <BaseMethods><hit><Arg>INT8</Arg>{method}</hit></BaseMethods></root>"
        );
        let files = [("entities.xml", "<root><A/></root>"), ("entity_defs/A.def", &definition)];
        let compiled = Schema::of_entities(r#"dialect="kbengine""#, &files).load().unwrap();
        assert_eq!(compiled.warnings.len(), 1);
        compiled.warnings[0].to_string()
    };
    assert!(warning("<Flag>BASE</Flag>", "").contains("it has no meaning inside this `<hp>`"));
    assert!(warning("<Defualt>1</Defualt>", "").contains("did you mean `Default`?"));
    assert!(warning("", "<Agr>INT8</Agr>").contains("did you mean `Arg`?"));
    assert!(warning("", "<Args/>").contains("did you mean `Arg`?"));
}

#[test]
fn a_missing_list_is_one_error_whatever_the_settings() {
    let errors = Schema::of_entities(r#"firstTypeId="1""#, &[]).errors();
    assert!(matches!(&errors[..], [only] if only.starts_with("cannot read")), "{errors:?}");

    let files =
        [("entities.xml", "<root><A/></root>"), ("entity_defs/A.def", "<root><!----></root>")];
    let errors = Schema::of_entities(r#"dialect="kbengine" firstTypeId="1""#, &files).errors();
    assert_eq!(errors, ["KBEngine has no setting `firstTypeId`"]);
}

#[test]
fn properties_go_in_and_out_of_their_structs() {
    let mut cell = combat::CellProperties::default();
    assert!(cell.set(combat::Property::Power(9)));
    assert_eq!(cell.to_vec(), [combat::Property::Power(9), combat::Property::Plan("".into())]);
    assert!(!avatar::CellProperties::default().set(avatar::Property::Gold(1)));
}

#[test]
fn names_that_clash_get_an_underscore() {
    assert_eq!(keep::entities::types_::Types::NAME, "Types");
    assert_eq!(keep::entities::property::Property_::NAME, "Property");
    let cell = keep::entities::types_::CellProperties::default();
    assert_eq!((cell.r#type, cell.self_, cell.u540du5b57), (0, 0, 0));
}

#[test]
fn a_project_with_no_scripts_gets_its_sides_from_its_members() {
    let entities = test_schema("realm").entities.unwrap();
    let sides = |name| entities.find(name).unwrap().sides.clone();
    assert_eq!(sides("Account"), [Side::Base, Side::Client]);
    assert_eq!(sides("Avatar"), Side::ALL);
    assert_eq!(sides("Ledger"), [Side::Base]);
    assert_eq!(sides("Monster"), [Side::Cell, Side::Client]);
}

#[test]
fn the_client_profile_holds_nothing_of_the_server_s() {
    let json =
        String::from_utf8_lossy(&client_profile(&test_schema("realm")).to_binary()).into_owned();
    for name in ["notes", "parties", "script", "earn", "Ledger", "engine_ids", "storage", "md5"] {
        assert!(!json.contains(&format!("\"{name}\"")), "{name}");
    }
    for name in ["diary", "spend", "onSaid", "plan"] {
        assert!(json.contains(&format!("\"{name}\"")), "{name}");
    }
}

#[test]
fn a_server_only_edit_changes_no_client_byte() {
    let client = |full: &Descriptor| {
        let files = UnityGenerator::default().generate(full).files;
        (
            client_profile(full).to_binary(),
            Vec::from_iter(files.into_iter().map(|file| file.contents)),
        )
    };
    let before = test_schema("realm");
    let edited = Schema::copy_of("realm");
    edited
        .edit(AVATAR, "<Properties>", "<Properties><a><Type>SECRET</Type><Flags>BASE</Flags></a>")
        .edit(AVATAR, "<CellMethods>", "<CellMethods><aa><Arg>INT8</Arg></aa>")
        .edit(AVATAR, "<radius>10<", "<radius>11<")
        .edit(
            "scripts/entity_defs/types.xml",
            "<root>",
            "<root><SECRET>ARRAY<of>INT8</of></SECRET>",
        );
    let after = edited.descriptor();
    assert_ne!(before.package.schema_root_hash, after.package.schema_root_hash);
    assert!(client(&before) == client(&after));

    edited.edit(AVATAR, "<Flags>BASE<", "<Flags>BASE_AND_CLIENT<");
    assert!(client(&before) != client(&edited.descriptor()));
}

#[test]
fn files_as_people_save_them_give_the_same_schema() {
    let clean = test_schema("realm");
    let text = std::fs::read_to_string(Schema::copy_of("realm").path(AVATAR)).unwrap();
    let utf16: Vec<_> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let gbk = format!("<?xml version=\"1.0\" encoding=\"GBK\"?><!-- 角色 -->{text}");
    for bytes in [
        format!("\u{feff}{text}").into_bytes(),
        text.replace('\n', "\r\n").into_bytes(),
        encoding_rs::GBK.encode(&gbk).0.into_owned(),
        utf16,
    ] {
        let saved = Schema::copy_of("realm");
        saved.write(AVATAR, bytes);
        assert_eq!(saved.descriptor(), clean);
    }
}

//! The C# generator's files. `outside::csharp` builds and runs them.

use std::collections::BTreeMap;
use std::fs;

use xmldef_build::descriptor::{Definition, Descriptor};
use xmldef_build::{Generator, PackageGenerator, UnityGenerator};

use crate::support::{Schema, test_schema};

fn files(generator: &UnityGenerator, descriptor: &Descriptor) -> BTreeMap<String, String> {
    let generated = generator.generate(descriptor);
    assert_eq!(generated.errors, [""; 0]);
    generated
        .files
        .into_iter()
        .map(|file| (file.path, String::from_utf8(file.contents).unwrap()))
        .collect()
}

fn with(key: &str, value: &str) -> UnityGenerator {
    UnityGenerator::default().option(key, value).unwrap()
}

#[test]
fn directions_decide_what_is_generated() {
    let files = files(&UnityGenerator::default(), &test_schema("net"));
    let client = &files["Tests.Net/GatewayClient.cs"];
    let handler = &files["Tests.Net/IXmldefHandler.cs"];
    assert!(client.contains(" CallArenaLoginAsync(") && !handler.contains("ArenaLogin"));
    assert!(handler.contains("void OnArenaNews(") && !client.contains("SendArenaNews"));
    assert!(handler.contains("void OnArenaNote(") && client.contains("void SendArenaNote("));
    assert!(files.values().all(|text| !text.to_lowercase().contains("cluster")));
    assert!(files.values().all(|text| !text.contains("Activator") && !text.contains("Reflection")));
}

#[test]
fn a_server_only_edit_changes_no_byte() {
    let public = r#"<struct name="A"/><message id="1" name="Go" direction="c2s" request="A"/>"#;
    let private = format!(
        r#"<struct name="Secret"/><message id="2" name="Sync" direction="s2s" request="Secret"/>{public}"#
    );
    let [before, after] = [public, &private]
        .map(|xml| files(&UnityGenerator::default(), &Schema::new(&[("a", xml)]).descriptor()));
    assert_eq!(before, after);
}

#[test]
fn options_move_and_drop_files() {
    let descriptor = test_schema("net");
    let all = files(&UnityGenerator::default(), &descriptor);
    for (key, dropped) in [
        ("emit_route_constants", &["RouteIds.cs"][..]),
        ("emit_partial_stubs", &["Handlers/XmldefHandlerStub.cs"]),
        ("emit_handler_interface", &["Handlers/XmldefHandlerStub.cs", "IXmldefHandler.cs"]),
    ] {
        let kept = files(&with(key, "FALSE"), &descriptor);
        let gone = all
            .keys()
            .filter(|path| !kept.contains_key(*path))
            .map(|path| &path["Tests.Net/".len()..]);
        assert_eq!(Vec::from_iter(gone), dropped);
    }
    assert!(
        files(&with("output_root", r"Assets\Net/"), &descriptor)
            .contains_key("Assets/Net/Tests.Net/Tests.Net.asmdef")
    );
    for (key, value) in [
        ("dto_stile", "class"),
        ("dto_style", "record"),
        ("output_root", "../up"),
        ("runtime_namespace", "A;B"),
    ] {
        assert!(
            UnityGenerator::default().option(key, value).unwrap_err().to_string().contains(key)
        );
    }
}

#[test]
fn what_cannot_be_a_struct_stays_a_class_with_a_warning() {
    let generated = with("dto_style", "struct").generate(&test_schema("features"));
    for warning in [
        "`base.Defaults` stays a class, because its field `hp` has a default that is not zero",
        "`shapes.Tree` stays a class",
    ] {
        assert!(
            generated.warnings.iter().any(|found| found.starts_with(warning)),
            "{:?}",
            generated.warnings
        );
    }
    let point = generated.files.iter().find(|file| file.path.ends_with("Base/Point.cs")).unwrap();
    assert!(String::from_utf8_lossy(&point.contents).contains("public partial struct Point"));
}

#[test]
fn paths_stay_apart_and_legal_on_windows() {
    let xml = ["FooBar", "Foobar", "Con", "Com1"]
        .map(|name| format!(r#"<struct name="{name}" expose="client"/>"#))
        .concat();
    let files = files(&UnityGenerator::default(), &Schema::new(&[("aux", &xml)]).descriptor());
    let paths = files.keys().filter_map(|path| path.strip_prefix("Game/Messages/"));
    assert_eq!(
        Vec::from_iter(paths),
        ["Aux_/Com1_.cs", "Aux_/Con_.cs", "Aux_/FooBar.cs", "Aux_/Foobar_.cs"]
    );
}

#[test]
fn names_that_collide_in_a_descriptor_file_are_errors() {
    let mut descriptor = test_schema("features");
    let point = descriptor.types.iter_mut().find(|ty| ty.name() == "Point").unwrap();
    let Definition::Struct(point) = &mut point.definition else { panic!() };
    point.fields[0].name = "room_id".into();
    point.fields[1].name = "roomId".into();
    descriptor.methods[1].full_name = "test.Echo".into();
    assert_eq!(
        UnityGenerator::default().generate(&descriptor).errors,
        [
            "the methods `Test.echo` and `test.Echo` would both be `TestEcho` in C#",
            "the members of `base.Point` `room_id` and `roomId` would both be `RoomId` in C#",
        ]
    );
}

#[test]
fn the_two_descriptor_files_must_agree() {
    let folder = tempfile::tempdir().unwrap();
    PackageGenerator::default().write_to(&test_schema("net"), folder.path()).unwrap();
    let json = folder.path().join("descriptor.debug.json");
    assert!(xmldef_build::load(&json).is_ok());
    fs::write(folder.path().join("descriptor.bin"), test_schema("features").to_binary()).unwrap();
    assert!(xmldef_build::load(&json).unwrap_err().to_string().contains("descriptor.bin` differ"));
}

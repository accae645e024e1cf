//! The C# generator's files. `outside::csharp` builds and runs them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use xmldef_build::descriptor::{Definition, Descriptor};
use xmldef_build::{Generator, PackageGenerator, UnityGenerator};

use crate::support::{Schema, test_schema, write};

fn files(generator: &UnityGenerator, descriptor: &Descriptor) -> BTreeMap<String, String> {
    let generated = generator.generate(descriptor);
    assert_eq!(generated.errors, [""; 0]);
    generated
        .files
        .into_iter()
        .filter(|file| !file.path.ends_with(".meta"))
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

/// The paths of the files and folders in `folder`, but for the hidden ones, which Unity skips too.
fn assets(folder: &Path) -> BTreeSet<String> {
    let mut paths = BTreeSet::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            let inside = assets(&entry.path());
            assert!(!inside.is_empty(), "{name} is empty");
            paths.extend(inside.iter().map(|path| format!("{name}/{path}")));
        }
        if !name.starts_with('.') {
            paths.insert(name);
        }
    }
    paths
}

/// The assets with no `.meta`, and the `.meta` files with no asset.
fn unpaired(folder: &Path) -> Vec<String> {
    let all = assets(folder);
    let is_paired = |path: &String| match path.strip_suffix(".meta") {
        Some(asset) => all.contains(asset),
        None => all.contains(&format!("{path}.meta")),
    };
    all.iter().filter(|path| !is_paired(path)).cloned().collect()
}

fn with_modules(names: &[&str]) -> Descriptor {
    let xml = r#"<struct name="A" expose="client"/><struct name="B" expose="client"/>"#;
    Schema::new(&Vec::from_iter(names.iter().map(|name| (*name, xml)))).descriptor()
}

#[test]
fn each_asset_gets_a_meta_whose_guid_is_stable_and_its_own() {
    let folder = tempfile::tempdir().unwrap();
    UnityGenerator::default().write_to(&test_schema("net"), folder.path()).unwrap();
    UnityGenerator::default().write_to(&test_schema("inn"), folder.path()).unwrap();
    assert_eq!(unpaired(folder.path()), [""; 0]);

    let read = |path: &str| fs::read_to_string(folder.path().join(path)).unwrap();
    let mut guids = BTreeSet::new();
    for path in assets(folder.path()).iter().filter(|path| path.ends_with(".meta")) {
        let guid = read(path).lines().nth(1).unwrap().strip_prefix("guid: ").unwrap().to_owned();
        assert_eq!(hex::decode(&guid).unwrap().len(), 16);
        assert!(guids.insert(guid), "{path}");
    }
    // Projects refer to an assembly by this number.
    let assembly = read("Tests.Net/Tests.Net.asmdef.meta");
    assert_eq!(
        assembly,
        "fileFormatVersion: 2\nguid: 0889abf5258241698da7f65a7cef15df\nAssemblyDefinitionImporter:\n  userData:\n"
    );
    assert!(read("Tests.Net/Runtime.meta").contains("folderAsset: yes"));
    let plugin = read("Tests.Net/Runtime/Transports/Tests.Net.jslib.meta");
    assert!(plugin.contains("WebGL: WebGL\n    second:\n      enabled: 1"));
    assert_eq!(plugin.matches("enabled: 1").count(), 1);

    let project = tempfile::tempdir().unwrap();
    with("output_root", "Assets/Net").write_to(&test_schema("net"), project.path()).unwrap();
    assert_eq!(unpaired(project.path()), ["Assets"]);
    let moved = project.path().join("Assets/Net/Tests.Net/Tests.Net.asmdef.meta");
    assert_eq!(fs::read_to_string(moved).unwrap(), assembly);
}

#[test]
fn regenerating_keeps_each_meta_and_leaves_no_orphan() {
    let folder = tempfile::tempdir().unwrap();
    let path = |inside: &str| folder.path().join("Game/Messages").join(inside);
    let generate = |modules: &[&str]| {
        UnityGenerator::default().write_to(&with_modules(modules), folder.path()).unwrap()
    };
    generate(&["kept", "gone", "mine", "edited", "deleted"]);
    for meta in ["Kept.meta", "Kept/A.cs.meta", "Gone.meta", "Gone/A.cs.meta"] {
        write(&path(meta), "written by Unity");
    }
    fs::remove_file(path("Kept/B.cs.meta")).unwrap();
    fs::remove_dir_all(path("Deleted")).unwrap();
    for file in ["Mine/Extra.cs", "Mine/Extra.cs.meta", "Edited/A.cs"] {
        write(&path(file), "the user's");
    }

    assert!(generate(&["kept"]).is_empty());
    assert_eq!(unpaired(folder.path()), [""; 0]);
    let mut left = assets(&path(""));
    left.retain(|path| !path.ends_with(".meta"));
    assert_eq!(
        Vec::from_iter(left),
        ["Edited", "Edited/A.cs", "Kept", "Kept/A.cs", "Kept/B.cs", "Mine", "Mine/Extra.cs"]
    );
    for meta in ["Kept.meta", "Kept/A.cs.meta"] {
        assert_eq!(fs::read_to_string(path(meta)).unwrap(), "written by Unity");
    }
}

#[test]
fn a_new_namespace_leaves_nothing_of_the_old_folder() {
    let folder = tempfile::tempdir().unwrap();
    UnityGenerator::default().write_to(&test_schema("net"), folder.path()).unwrap();
    with("namespace_override", "New").write_to(&test_schema("net"), folder.path()).unwrap();
    assert!(assets(folder.path()).iter().all(|path| path.starts_with("New")));
}

#[test]
fn the_run_time_uses_no_timer_and_imports_what_the_jslib_has() {
    let files = files(&UnityGenerator::default(), &test_schema("guild"));
    for (path, text) in &files {
        for name in
            ["Task.Delay", "Task.Run", "CancelAfter", "Timer", "ThreadPool", "SemaphoreSlim"]
        {
            assert!(!text.contains(name), "{path} uses {name}");
        }
    }

    let library = &files["Guild/Runtime/Transports/Guild.jslib"];
    let imports = &files["Guild/Runtime/Transports/BrowserSockets.cs"];
    let imports = Vec::from_iter(imports.lines().filter(|line| line.contains(" extern ")));
    assert_eq!(imports.len(), library.matches(": function (").count());
    for import in imports {
        let (head, parameters) = import.trim_end_matches(");").split_once('(').unwrap();
        let last_word = |text: &str| text.rsplit(' ').next().unwrap().to_owned();
        let parameters = Vec::from_iter(parameters.split(", ").map(last_word)).join(", ");
        let function = format!("{}: function ({parameters})", last_word(head));
        assert!(library.contains(&function), "{function}");
    }
}

//! The `xmldef` program.
#![cfg(feature = "cli")]

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

const MANIFEST: &str = "game/protocol/manifest.xml";

/// A folder that holds a new project in `game`.
fn project() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(xmldef(folder.path(), "init game --git https://example.com/xmldef").0, 0);
    folder
}

/// The exit status, standard output and standard error.
fn xmldef(folder: &Path, arguments: &str) -> (i32, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_xmldef"))
        .current_dir(folder)
        .args(arguments.split(' '))
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn read(folder: &TempDir, file: &str) -> String {
    fs::read_to_string(folder.path().join(file)).unwrap()
}

#[test]
fn init_names_its_source_and_overwrites_nothing() {
    let folder = project();
    assert!(
        read(&folder, "game/Cargo.toml")
            .contains(r#"xmldef-rt = { git = "https://example.com/xmldef" }"#)
    );
    fs::write(folder.path().join("game/build.rs"), "mine").unwrap();
    assert_eq!(xmldef(folder.path(), "init game").0, 1);
    assert_eq!(read(&folder, "game/build.rs"), "mine");
    assert_eq!(xmldef(folder.path(), "init other --path game").0, 1);
}

#[test]
fn check_points_at_the_fault() {
    let folder = project();
    assert_eq!(xmldef(folder.path(), &format!("check {MANIFEST}")).0, 0);
    let file = "game/protocol/avatar/messages.xml";
    fs::write(folder.path().join(file), read(&folder, file).replace("uint64", "uint46")).unwrap();
    let (status, stdout, stderr) = xmldef(folder.path(), &format!("check {MANIFEST}"));
    assert_eq!((status, &*stdout), (1, ""));
    assert!(
        stderr.contains(&format!("{file}:16:42")) && stderr.contains("did you mean `uint64`?"),
        "{stderr}"
    );
}

#[test]
fn a_compiled_package_is_an_input_like_the_xml() {
    let folder = project();
    assert_eq!(xmldef(folder.path(), &format!("compile {MANIFEST} --out full")).0, 0);
    assert_eq!(
        xmldef(folder.path(), "compile full/descriptor.bin --out client --profile client").0,
        0
    );
    assert!(read(&folder, "full/descriptor.debug.json").contains("on_avatar_move"));
    assert!(!read(&folder, "client/descriptor.debug.json").contains("on_avatar_move"));

    let ids = xmldef(folder.path(), &format!("ids {MANIFEST}")).1;
    assert_eq!(
        Vec::from_iter(ids.lines().nth(1).unwrap().split_whitespace()),
        ["0x1001", "4097", "Avatar.move", "send", "client_to_server"]
    );
    assert_eq!(xmldef(folder.path(), "ids client/descriptor.debug.json").1, ids);
    let json: serde_json::Value =
        serde_json::from_str(&xmldef(folder.path(), "ids full/descriptor.bin --json").1).unwrap();
    assert_eq!(json["routes"][0]["route_id"], 4097);
}

#[test]
fn generate_takes_the_macros_options() {
    let folder = project();
    let options = "-O serde=true -O derive.avatar=PartialOrd -O map.avatar.Vector3=glam::Vec3 -O runtime=net::rt";
    assert_eq!(
        xmldef(folder.path(), &format!("generate rust {MANIFEST} --out out {options}")).0,
        0
    );
    let source = read(&folder, "out/game.rs");
    assert!(
        ["if_serde!", "PartialOrd", "glam::Vec3", "use net::rt::"]
            .iter()
            .all(|part| source.contains(part)),
        "{source}"
    );
    assert_eq!(xmldef(folder.path(), &format!("generate proto {MANIFEST} --out out")).0, 0);
    assert!(read(&folder, "out/avatar.proto").contains("package game.avatar;"));
}

#[test]
fn the_exit_status_tells_usage_from_input() {
    let folder = project();
    for usage in [
        "frobnicate",
        "check",
        "generate cobol x --out y",
        "generate rust x --out y -O sered=true",
        "generate proto x --out y -O a=b",
    ] {
        assert_eq!(xmldef(folder.path(), usage).0, 2, "{usage}");
    }
    for input in [
        "check missing.xml",
        "check game",
        "check game/build.rs",
        "ids game/protocol/avatar/messages.xml",
    ] {
        assert_eq!(xmldef(folder.path(), input).0, 1, "{input}");
    }
}

//! The template as a program, run as its instructions say.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir(to).unwrap();
    for entry in fs::read_dir(from).unwrap() {
        let entry = entry.unwrap();
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

/// Whether the program comes to listen when it is run in `folder`, and what it says on standard error.
fn start(folder: &Path) -> (bool, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lua-template"));
    command.arg("127.0.0.1:0").current_dir(folder).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut process = command.spawn().unwrap();
    let mut lines = BufReader::new(process.stdout.as_mut().unwrap()).lines();
    let listens = lines.any(|line| line.unwrap().starts_with("listening on 127.0.0.1:"));
    process.kill().unwrap();
    (listens, String::from_utf8(process.wait_with_output().unwrap().stderr).unwrap())
}

#[test]
fn it_runs_the_scripts_of_its_folder_unless_they_are_faulty() {
    let folder = tempfile::tempdir().unwrap();
    let scripts = folder.path().join("scripts");
    copy_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts"), &scripts);
    assert_eq!(start(folder.path()), (true, String::new()));
    assert!(folder.path().join("game.sqlite").exists());

    fs::write(scripts.join("cell/Avatar.lua"), "return {}").unwrap();
    let (listens, error) = start(folder.path());
    assert!(!listens && error.contains("cell/Avatar.lua") && error.contains("step"), "{error}");
}

#[test]
fn a_user_gets_the_dependencies_that_are_built_here() {
    let template = include_str!("../../../../xmldef-build/templates/lua-game/Cargo.toml.in");
    let template = template.replace("{rt}", "path = \"../../../xmldef-rt\"");
    for line in include_str!("../Cargo.toml").lines().filter(|line| line.contains("features = ")) {
        assert!(template.contains(line), "{line}");
    }
}

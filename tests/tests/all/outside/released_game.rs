//! The last release's example game, with its own crates and with today's.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{cargo_in, run, workspace_program};
use crate::support::{copy_folder, repository};

pub const RELEASE: &str = "47577b8";

/// Builds the release's game in a folder of this name. `prepare` may change the source first.
fn build_released_game(name: &str, prepare: impl FnOnce(&Path)) -> PathBuf {
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let root = scratch.join(name);
    let _ = fs::remove_dir_all(&root);
    fs::create_dir_all(&root).unwrap();
    let archive = root.join("source.tar");
    run(Command::new("git")
        .current_dir(repository())
        .args(["archive", RELEASE, "-o"])
        .arg(&archive));
    run(Command::new("tar").current_dir(&root).arg("xf").arg(&archive));
    // Today's versions, so that the libraries are built once.
    fs::copy(repository().join("Cargo.lock"), root.join("Cargo.lock")).unwrap();
    prepare(&root);

    let target = scratch.join("released-target");
    run(cargo_in(&root)
        .args(["build", "--package", "example-game"])
        .env("CARGO_TARGET_DIR", &target));
    let program = root.join("game");
    fs::copy(target.join("debug/example-game"), &program).unwrap();
    program
}

fn use_todays_crates(root: &Path) {
    for name in ["xmldef-rt", "xmldef-build", "xmldef-macros"] {
        fs::remove_dir_all(root.join(name)).unwrap();
        copy_folder(&repository().join(name), &root.join(name));
    }
    fs::remove_dir_all(root.join("tests")).unwrap();
    let manifest = fs::read_to_string(repository().join("Cargo.toml")).unwrap();
    let start = manifest.find("members = [").unwrap();
    let end = start + manifest[start..].find(']').unwrap();
    let manifest = format!("{}members = [\"example-game\"{}", &manifest[..start], &manifest[end..]);
    fs::write(root.join("Cargo.toml"), manifest).unwrap();
}

#[track_caller]
fn assert_goes_on(earlier: &str, later: &str) {
    let farewells = Vec::from_iter(earlier.lines().filter(|line| line.contains(" leaves ")));
    assert_eq!(farewells.len(), 3, "{earlier}");
    for line in farewells {
        assert!(later.contains(&line.replace("leaves", "arrives")), "{earlier}{later}");
    }
}

#[test]
#[ignore = "slow: builds the release with cargo, and needs git with the project's history, and tar"]
fn it_builds_unchanged_and_its_database_and_its_clients_play_on() {
    let released = build_released_game("released", |_| ());
    let rebuilt = build_released_game("rebuilt", use_todays_crates);
    let folder = tempfile::tempdir().unwrap();
    let first = run(Command::new(&released).current_dir(&folder));
    let second = run(Command::new(&rebuilt).current_dir(&folder));
    assert_goes_on(&first, &second);

    let mut server = workspace_program("example-game");
    server.current_dir(&folder).args(["serve", "--address", "127.0.0.1:0"]);
    let mut server = server.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let address = lines.next().unwrap().unwrap().replace("serving on ", "");
    let bots =
        Command::new(&released).args(["bots", "--hunts", "1", "--address", &address]).output();
    server.kill().and_then(|()| server.wait()).unwrap();
    let bots = bots.unwrap();
    assert!(bots.status.success(), "{bots:?}");
    assert_goes_on(&second, &String::from_utf8(bots.stdout).unwrap());
}

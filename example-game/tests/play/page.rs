//! The game in a browser.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::program::{Server, printed};

const WEB: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/web");
const BUNDLE: &str = include_str!("../../web/public/game.js");

#[test]
fn the_server_serves_it_on_its_own_port() {
    let server = Server::start("sqlite::memory:");
    for (path, content) in [("/", "<canvas"), ("/style.css", "#world"), ("/game.js", BUNDLE)] {
        let mut stream = TcpStream::connect(&server.address).unwrap();
        write!(stream, "GET {path} HTTP/1.1\r\n\r\n").unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        assert!(answer.starts_with("HTTP/1.1 200 ") && answer.contains(content), "{path}");
    }
}

#[test]
#[ignore = "needs tsc and esbuild, named by XMLDEF_NODE_MODULES"]
fn its_types_check_and_its_bundle_is_current() {
    let folder = tempfile::tempdir().unwrap();
    let bundle = folder.path().join("game.js");
    printed(Command::new(format!("{WEB}/bundle.sh")).arg(&bundle));
    let is_current = fs::read_to_string(bundle).unwrap() == BUNDLE;
    assert!(is_current, "public/game.js is out of date: run example-game/web/bundle.sh");
}

#[test]
#[ignore = "needs Chromium, and playwright-core named by XMLDEF_NODE_MODULES"]
fn two_players_play_it_through_a_lost_link_and_a_restart() {
    let modules = env::var("XMLDEF_NODE_MODULES").expect("XMLDEF_NODE_MODULES is set");
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("play.cjs");
    let mut esbuild = Command::new(Path::new(&modules).join(".bin/esbuild"));
    esbuild.arg(format!("{WEB}/test/play.ts")).arg(format!("--outfile={}", script.display()));
    printed(esbuild.args(["--bundle", "--platform=node", "--packages=external"]));

    let screenshots = Path::new(env!("CARGO_TARGET_TMPDIR")).join("screenshots");
    let mut node = Command::new("node");
    node.env("NODE_PATH", modules).arg(script);
    println!("{}", printed(node.arg(env!("CARGO_BIN_EXE_example-game")).arg(screenshots)));
}

//! The game, as the README runs it.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

fn game(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_example-game"));
    command.current_dir(folder);
    command
}

fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{printed}{}", String::from_utf8_lossy(&output.stderr));
    printed
}

#[test]
fn the_bots_play_and_a_second_run_goes_on_from_the_first() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = [(); 2].map(|()| printed(&mut game(folder.path())));
    for line in [
        "gets WrongPassword",
        "bot3 arrives at level 1 with 0 gold\n",
        "any ****** here?",
        "stopped 1 invalid",
    ] {
        assert!(first.contains(line), "{first}");
    }
    let farewells = Vec::from_iter(first.lines().filter(|line| line.contains(" leaves ")));
    assert_eq!(farewells.len(), 3);
    assert!(farewells.iter().any(|line| !line.contains("level 1 ")), "{first}");
    for line in farewells {
        assert!(
            line.contains("sword") && second.contains(&line.replace("leaves", "arrives")),
            "{first}{second}"
        );
    }
}

#[test]
fn the_watcher_draws_the_monsters_and_the_server_stops_when_asked() {
    let folder = tempfile::tempdir().unwrap();
    let serve = ["serve", "--address", "127.0.0.1:0", "--database", "sqlite::memory:"];
    let mut server = game(folder.path()).args(serve).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let address = lines.next().unwrap().unwrap().replace("serving on ", "");
    let watched =
        game(folder.path()).args(["watch", "--frames", "20", "--address", &address]).output();
    if cfg!(unix) {
        printed(Command::new("sh").arg("-c").arg(format!("kill {}", server.id())));
    } else {
        server.kill().unwrap();
    }
    assert_eq!(server.wait().unwrap().success(), cfg!(unix));
    let pictures = String::from_utf8(watched.unwrap().stdout).unwrap();
    assert!(
        pictures.contains(".W.") && (pictures.contains(".w.") || pictures.contains(".b.")),
        "{pictures}"
    );
}

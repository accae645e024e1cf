//! The game, as the README runs it.

#[cfg(unix)]
mod cluster;
mod database;
mod kills;
mod page;
mod program;
mod released;

mod protocol {
    xmldef_macros::include_xmldef!("protocol/manifest.xml");
}

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use database::Database;
use program::{Process, Server, game, printed};

#[test]
fn the_bots_play_and_a_second_run_goes_on_from_the_first() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = [(); 2].map(|()| printed(game().current_dir(&folder)));
    for line in [
        "gets WrongPassword",
        "bot3 arrives at level 1 with 100 gold, 5 bread\n",
        "bot2 makes its trade 1\n",
        "any ****** here?",
        "bot3 hunts in the dungeon\n",
        "number 3 is bot",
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
fn the_same_bots_complete_so_many_trades_in_each_run() {
    let server = Server::start("sqlite::memory:");
    for last in [3, 6] {
        let output = printed(&mut server.bots(5, 3));
        assert_eq!(output.matches(" makes its trade ").count(), 15, "{output}");
        assert_eq!(output.matches(&format!(" makes its trade {last}\n")).count(), 5, "{output}");
    }
}

#[test]
fn a_lone_bot_trades_with_itself() {
    let server = Server::start("sqlite::memory:");
    let output = printed(&mut server.bots(1, 2));
    assert!(output.contains("bot1 makes its trade 2\n"), "{output}");
    assert!(output.contains("bot1 leaves at level 1 with 100 gold, 5 bread\n"), "{output}");
}

#[tokio::test]
async fn bots_with_nothing_left_still_trade() {
    let mut database = Database::sqlite().await;
    let server = Server::start(&database.url);
    printed(&mut server.bots(2, 0));
    server.stop();
    database.run("UPDATE avatar SET gold = 0, bag = '[]'").await;

    let output = printed(&mut Server::start(&database.url).bots(2, 2));
    assert_eq!(output.matches(" makes its trade 2\n").count(), 2, "{output}");
    assert_eq!(output.matches(" leaves at level 1 with 0 gold\n").count(), 2, "{output}");
}

#[test]
fn the_watcher_draws_the_monsters_and_the_server_stops_when_asked() {
    let server = Server::start("sqlite::memory:");
    let pictures = printed(game().args(["watch", "--frames", "20", "--address", &server.address]));
    server.stop();
    // The legend and the count of entities have spaces, and the rows of the map none.
    let maps = String::from_iter(pictures.lines().filter(|line| !line.contains(' ')));
    assert!(maps.contains('W') && maps.contains(['w', 'b']), "{pictures}");
}

#[test]
fn a_hunter_logs_in_again_at_the_next_address_when_its_server_is_gone() {
    let [first, second] = [(); 2].map(|()| Server::start("sqlite::memory:"));
    let addresses = format!("{},{}", first.address, second.address);
    let mut command = game();
    command.args(["bots", "--count", "1", "--hunts", "100", "--address", &addresses]);
    let mut bot = Process(command.stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(bot.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line == "bot1 hunts in the meadow"));
    drop(first);
    assert!(lines.any(|line| line == "bot1 is back"));
}

//! A server that gets `kill -9` again and again, while bots trade on it.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::database::Database;
use crate::program::{Process, Server, game, printed};

const BOTS: usize = 7;

/// Far more than a trade takes on a busy machine.
const DEADLINE: Duration = Duration::from_secs(120);

#[tokio::test]
async fn a_few_on_sqlite() {
    kill_again_and_again(Database::sqlite().await, 5).await;
}

#[tokio::test]
#[ignore = "slow: starts the server 100 times"]
async fn a_hundred_on_sqlite() {
    kill_again_and_again(Database::sqlite().await, 100).await;
}

#[tokio::test]
#[ignore = "needs a PostgreSQL server, named by XMLDEF_POSTGRES"]
async fn a_hundred_on_postgres() {
    kill_again_and_again(Database::beside("XMLDEF_POSTGRES").await, 100).await;
}

#[tokio::test]
#[ignore = "needs a MariaDB server, named by XMLDEF_MARIADB"]
async fn a_hundred_on_mariadb() {
    kill_again_and_again(Database::beside("XMLDEF_MARIADB").await, 100).await;
}

#[tokio::test]
#[ignore = "needs a MySQL server, named by XMLDEF_MYSQL"]
async fn a_hundred_on_mysql() {
    kill_again_and_again(Database::beside("XMLDEF_MYSQL").await, 100).await;
}

async fn kill_again_and_again(mut database: Database, kills: u32) {
    // The demo's bots find swords and shields, so that there are several kinds of item.
    printed(game().args(["--database", &database.url]));
    printed(&mut Server::start(&database.url).bots(BOTS, 0));
    let totals = database.totals().await;
    assert!(totals["gold"] > 700 && totals["bread"] >= 35 && totals["sword"] >= 3, "{totals:?}");

    let mut rng = fastrand::Rng::with_seed(9);
    for kill in 1..=kills {
        let server = Server::start(&database.url);
        let (mut bots, receipts) = start_trading(&server);
        let mut answered = vec![receipts.recv_timeout(DEADLINE).expect("the bots trade")];

        // Half of the kills come right after an answer, and the others anywhere in the next rounds.
        let delay = if rng.bool() { 0 } else { rng.u64(..200_000) };
        let end = Instant::now() + Duration::from_micros(delay);
        while Instant::now() < end {
            assert_eq!(database.totals().await, totals, "before kill {kill}");
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        drop(server);
        loop {
            match receipts.recv_timeout(DEADLINE) {
                Ok(receipt) => answered.push(receipt),
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => panic!("the bots hang after kill {kill}"),
            }
        }
        assert_eq!(bots.0.wait().unwrap().code(), Some(1), "the bots after kill {kill}");

        assert_eq!(database.totals().await, totals, "after kill {kill}");
        let stored = database.trades().await;
        for (name, number) in answered {
            assert!(stored[&name] >= number, "kill {kill} has lost trade {number} of {name}");
        }
    }
}

/// Starts bots that trade until the server ends. Each receipt that they get is a name and its number.
fn start_trading(server: &Server) -> (Process, mpsc::Receiver<(String, i64)>) {
    let mut command = server.bots(BOTS, u64::MAX);
    let mut bots = Process(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let output = BufReader::new(bots.0.stdout.take().unwrap());
    let (sender, receipts) = mpsc::channel();
    thread::spawn(move || {
        for line in output.lines() {
            if let Some((name, number)) = line.unwrap().split_once(" makes its trade ") {
                let _ = sender.send((name.into(), number.parse().unwrap()));
            }
        }
    });
    (bots, receipts)
}

//! A server that is killed while it writes.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use xmldef_rt::store::RowId;
use xmldef_tests::realm::entities::avatar::Avatar;

use super::{Database, avatar, player};

on_each_database! {
    no_acknowledged_save_is_lost_to_kill_9,
    no_trade_is_torn_by_kill_9,
}

/// Kills the saver at some point of its `job`, and returns the last count that it knew to be durable.
fn kill_saver(job: &str, database: &Database, rng: &mut fastrand::Rng) -> u32 {
    for _ in 0..20 {
        let mut command = Command::new(env!("CARGO_BIN_EXE_saver"));
        command.args([job, &database.url]).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut saver = command.spawn().unwrap();
        let mut lines = BufReader::new(saver.stdout.take().unwrap()).lines();
        let first = lines.next();
        std::thread::sleep(Duration::from_micros(rng.u64(..8000)));
        if first.is_some() {
            saver.kill().unwrap();
        }
        let fault = String::from_utf8(saver.wait_with_output().unwrap().stderr).unwrap();
        if let Some(acknowledged) = first.into_iter().chain(lines).last() {
            return acknowledged.unwrap().parse().unwrap();
        }
        // The server may commit the last write of the one before only after this one has loaded.
        assert!(
            fault.contains("someone else") || fault.contains("transaction that failed"),
            "{fault}"
        );
    }
    panic!("the saver never gets to write");
}

async fn no_acknowledged_save_is_lost_to_kill_9(database: &Database) {
    let store = database.store().await;
    let mut rng = fastrand::Rng::with_seed(9);
    store.create(&avatar("ann")).await.unwrap();
    for _ in 0..100 {
        let acknowledged = kill_saver("save", database, &mut rng);
        let (_, Avatar { base, cell, .. }) = store.load(RowId(1)).await.unwrap().unwrap();
        assert!(base.gold >= acknowledged);
        assert_eq!(cell.hp, base.gold.cast_signed());
        assert_eq!(cell.bag[199].name, base.gold.to_string());
    }
}

async fn no_trade_is_torn_by_kill_9(database: &Database) {
    let store = database.store().await;
    let mut rng = fastrand::Rng::with_seed(9);
    let names = ["ann", "bob", "cat", "dan"];
    for name in names {
        player(&store, name).await;
    }
    let numbers = async |column| -> Vec<u32> {
        database.avatars(column).await.iter().map(|number| number.parse().unwrap()).collect()
    };
    for _ in 0..100 {
        let acknowledged = kill_saver("trade", database, &mut rng);
        assert_eq!(numbers("gold").await.into_iter().sum::<u32>(), 400);
        assert!(numbers("hp").await.into_iter().any(|count| count >= acknowledged));
        assert_eq!(database.sql("SELECT name FROM avatar ORDER BY name").await, names);
    }
}

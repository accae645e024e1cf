use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use xmldef_rt::store::{RowId, Store, StoreErrorKind};
use xmldef_tests::realm::DESCRIPTOR;
use xmldef_tests::realm::entities::avatar::Avatar;

use super::cable::Cable;
use super::{Database, avatar};

on_each_database! {
    no_acknowledged_save_is_lost_to_kill_9,
    a_database_that_goes_away_and_returns_loses_nothing,
}

async fn no_acknowledged_save_is_lost_to_kill_9(database: &Database) {
    let (store, mut rng) = (database.store().await, fastrand::Rng::with_seed(9));
    store.create(&avatar("ann")).await.unwrap();
    let mut kills = 0;
    while kills < 100 {
        let mut saver = Command::new(env!("CARGO_BIN_EXE_saver"));
        let mut saver =
            saver.arg(&database.url).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(saver.stdout.take().unwrap()).lines();
        let first = lines.next();
        std::thread::sleep(Duration::from_micros(rng.u64(..8000)));
        saver.kill().unwrap();
        let fault = String::from_utf8(saver.wait_with_output().unwrap().stderr).unwrap();
        let Some(acknowledged) = first.into_iter().chain(lines).last() else {
            // The server may commit the last write of the one before only after this one has loaded.
            assert!(fault.contains("by someone else"), "{fault}");
            continue;
        };
        let (_, Avatar { base, cell, .. }) = store.load(RowId(1)).await.unwrap().unwrap();
        assert!(base.gold >= acknowledged.unwrap().parse().unwrap());
        assert_eq!(
            (cell.hp.to_string(), &cell.bag[199].name),
            (base.gold.to_string(), &base.gold.to_string())
        );
        kills += 1;
    }
}

async fn a_database_that_goes_away_and_returns_loses_nothing(database: &Database) {
    let mut ann = avatar("ann");
    if database.is("sqlite") {
        let store = database.store().await;
        let row = store.create(&ann).await.unwrap();
        database.sql("ALTER TABLE avatar RENAME TO away").await;
        ann.base.gold = 1;
        assert_eq!(row.save(&ann).await.unwrap_err().kind(), StoreErrorKind::Unavailable);
        drop(row);
        database.sql("ALTER TABLE away RENAME TO avatar").await;
        return assert_eq!(store.load(RowId(1)).await.unwrap().map(|it| it.1), Some(ann));
    }
    let cable = Cable::to(database).await;
    let store = Store::open(&cable.url, DESCRIPTOR).await.unwrap();
    let (row, mut failures) = (store.create(&ann).await.unwrap(), 0);
    // It goes at every point of a save, also when that is committed and the answer is lost.
    for answers in 0..8 {
        cable.answers.store(answers, SeqCst);
        ann.base.gold += 1;
        failures += row
            .save(&ann)
            .await
            .map_or_else(|error| usize::from(error.kind() == StoreErrorKind::Unavailable), |()| 0);
        ann.cell.hp += 1;
        row.save(&ann);
        cable.answers.store(i64::MAX, SeqCst);
        while store.flush().await.is_err() {}
        assert_eq!(database.store().await.load::<Avatar>(row.id()).await.unwrap().unwrap().1, ann);
    }
    assert!((3..8).contains(&failures), "{failures}");
}

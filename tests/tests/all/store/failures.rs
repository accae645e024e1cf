use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use xmldef_rt::store::{RowId, Store, StoreErrorKind};
use xmldef_tests::realm::DESCRIPTOR;
use xmldef_tests::realm::entities::avatar::Avatar;

use super::migrations::{assert_renamed, load, prepared, rename_everything};
use super::{Database, avatar};
use crate::connection::loopback;

pub async fn no_acknowledged_save_is_lost_to_kill_9(database: &Database) {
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

/// A way to a server that passes so many more of its answers, and then fails until it is given more.
struct Cable {
    url: String,
    answers: Arc<AtomicI64>,
}

impl Cable {
    async fn to(database: &Database) -> Self {
        let server = database.url.split(['@', '/']).nth(3).unwrap().to_owned();
        let ((listener, address), answers) = (loopback().await, Arc::new(AtomicI64::new(i64::MAX)));
        let cable = Self {
            url: database.url.replace(&server, &address.to_string()),
            answers: answers.clone(),
        };
        tokio::spawn(async move {
            while let Ok((near, _)) = listener.accept().await {
                tokio::spawn(carry(
                    near,
                    TcpStream::connect(&server).await.unwrap(),
                    answers.clone(),
                ));
            }
        });
        cable
    }
}

async fn carry(
    mut near: TcpStream,
    mut far: TcpStream,
    answers: Arc<AtomicI64>,
) -> std::io::Result<()> {
    near.set_nodelay(true).and(far.set_nodelay(true))?;
    let ((mut from_near, mut to_near), (mut from_far, mut to_far)) = (near.split(), far.split());
    let back = async {
        let mut bytes = vec![0; 1 << 16];
        while let count @ 1.. = from_far.read(&mut bytes).await?
            && answers.fetch_sub(1, SeqCst) > 0
        {
            to_near.write_all(&bytes[..count]).await?;
        }
        Ok(())
    };
    tokio::select! {
        outcome = back => outcome,
        outcome = tokio::io::copy(&mut from_near, &mut to_far) => outcome.map(drop),
    }
}

pub async fn a_database_that_goes_away_and_returns_loses_nothing(database: &Database) {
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

pub async fn an_interrupted_migration_can_be_run_again(database: &Database) {
    let schema = prepared(database).await;
    rename_everything(&schema);
    if database.is("sqlite") {
        let (mut wait, descriptor) = (Duration::ZERO, schema.descriptor().to_binary());
        while tokio::time::timeout(wait, Store::open(&database.url, &descriptor)).await.is_err() {
            wait += Duration::from_micros(500);
        }
    } else {
        // Each try gets one answer further than the one before.
        let cable = Cable::to(database).await;
        for answers in 0.. {
            cable.answers.store(answers, SeqCst);
            match load(&cable.url, &schema, "Hero", "").await {
                Ok(_) => break,
                Err(error) => assert_eq!(error.kind(), StoreErrorKind::Unavailable, "{error}"),
            }
        }
    }
    assert_renamed(&load(&database.url, &schema, "Hero", "").await.unwrap());
}

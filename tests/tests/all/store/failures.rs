//! Databases that fail, for a while or for good.

use std::sync::atomic::Ordering::SeqCst;

use xmldef_rt::store::{Store, StoreErrorKind};
use xmldef_tests::realm::DESCRIPTOR;
use xmldef_tests::realm::entities::avatar::Avatar;
use xmldef_tests::realm::entities::ledger::Ledger;

use super::cable::Cable;
use super::{Database, avatar, player};

on_each_database! {
    a_broken_table_costs_only_that_table,
}

on_each_server! {
    a_database_that_goes_away_and_returns_loses_nothing,
    each_error_says_whether_the_write_is_still_queued,
    a_commit_whose_answer_is_lost_takes_effect_once,
    a_commit_that_lands_late_is_waited_for,
    a_commit_that_is_never_answered_holds_up_only_its_rows,
    a_commit_in_doubt_overwrites_nobody,
    a_refused_login_drops_no_write,
}

async fn store_on_cable(database: &Database) -> (Store, Cable) {
    let cable = Cable::to(database).await;
    (Store::open(&cable.url, DESCRIPTOR).await.unwrap(), cable)
}

async fn a_broken_table_costs_only_that_table(database: &Database) {
    let store = database.store().await;
    let (row, mut ann) = player(&store, "ann").await;
    let mut ledger = Ledger::default();
    let ledger_row = store.create(&ledger).await.unwrap();
    let damages = [
        ("avatar RENAME TO away", "away RENAME TO avatar"),
        ("avatar RENAME COLUMN hp TO away", "avatar RENAME COLUMN away TO hp"),
    ];
    for (damage, repair) in damages {
        database.sql(&format!("ALTER TABLE {damage}")).await;
        ann.cell.hp += 1;
        ledger.base.select += 1;
        let broken = row.save(&ann);
        ledger_row.save(&ledger).await.unwrap();
        let error = broken.await.unwrap_err();
        assert_eq!((error.kind(), error.path()), (StoreErrorKind::Schema, "Avatar"));
        assert!(!error.is_pending());
        assert_eq!(store.load::<Ledger>(ledger_row.id()).await.unwrap().unwrap().1, ledger);
        store.flush().await.unwrap();

        database.sql(&format!("ALTER TABLE {repair}")).await;
        row.save(&ann).await.unwrap();
        assert_eq!(database.avatars("hp").await, [ann.cell.hp.to_string()]);
    }
}

async fn a_database_that_goes_away_and_returns_loses_nothing(database: &Database) {
    let (store, cable) = store_on_cable(database).await;
    let (ann_row, mut ann) = player(&store, "ann").await;
    let (bob_row, mut bob) = player(&store, "bob").await;
    // It goes at each point of a transaction in turn, until one gets through.
    for answers in 0..100 {
        cable.answers.store(answers, SeqCst);
        ann.base.gold -= 1;
        bob.base.gold += 1;
        let mut trade = store.transaction();
        trade.create(&Ledger::default()).unwrap();
        trade.save(&ann_row, &ann).save(&bob_row, &bob).commit();
        ann.cell.hp += 1;
        ann_row.save(&ann);
        let is_cut = async {
            while cable.answers.load(SeqCst) >= 0 {
                tokio::time::sleep(std::time::Duration::from_millis(1)).await;
            }
        };
        let has_got_through = tokio::select! {
            outcome = store.flush() => outcome.map(|()| true).unwrap(),
            () = is_cut => false,
        };
        cable.mend();
        store.flush().await.unwrap();

        let golds = [&ann, &bob].map(|avatar| avatar.base.gold.to_string());
        assert_eq!(database.avatars("gold").await, golds);
        assert_eq!(database.avatars("hp").await[0], ann.cell.hp.to_string());
        assert_eq!(store.ids::<Ledger>().await.unwrap().len() as i64, answers + 1);
        if has_got_through {
            return assert!(answers > 5, "{answers}");
        }
    }
    panic!("no transaction got through");
}

async fn each_error_says_whether_the_write_is_still_queued(database: &Database) {
    let (store, cable) = store_on_cable(database).await;
    let (ann_row, mut ann) = player(&store, "ann").await;
    let (bob_row, _) = player(&store, "bob").await;
    cable.cut();
    for gold in (1..100).rev() {
        ann.base.gold = gold;
        ann_row.save(&ann);
    }
    let mut transaction = store.transaction();
    transaction.create(&avatar("cat")).unwrap();
    let kept = [ann_row.save(&ann), bob_row.delete()];
    let committing = transaction.commit();
    let create = store.create(&avatar("dan"));
    let load = store.load::<Avatar>(ann_row.id());
    let flush = store.flush();

    for saving in kept {
        let error = saving.await.unwrap_err();
        assert_eq!((error.kind(), error.is_pending()), (StoreErrorKind::Unavailable, true));
    }
    for error in [create.await.unwrap_err(), load.await.unwrap_err()] {
        assert_eq!((error.kind(), error.is_pending()), (StoreErrorKind::Unavailable, false));
    }
    cable.mend();
    committing.await.unwrap();
    flush.await.unwrap();
    assert_eq!(database.avatars("name").await, ["ann", "cat"]);
    assert_eq!(database.avatars("gold").await, ["1", "0"]);
    // The saves were merged as they waited.
    assert_eq!(database.avatars("_version").await, ["1", "0"]);
}

async fn a_commit_whose_answer_is_lost_takes_effect_once(database: &Database) {
    let (store, cable) = store_on_cable(database).await;
    for does_arrive in [true, false] {
        let (old, _) = player(&store, "old").await;
        let commit = cable.hold_next_commit();
        let mut transaction = store.transaction();
        let new = transaction.create(&Ledger::default()).unwrap();
        transaction.delete(&old).commit();
        let commit = commit.await.unwrap();
        if does_arrive {
            commit.deliver().await;
        } else {
            drop(commit);
        }
        cable.mend();
        store.flush().await.unwrap();
        assert_eq!(store.ids::<Ledger>().await.unwrap(), [new.id()]);
        assert_eq!(store.ids::<Avatar>().await.unwrap(), []);
        new.delete().await.unwrap();
    }
}

async fn a_commit_that_lands_late_is_waited_for(database: &Database) {
    player(&database.store().await, "ann").await;
    // It is this store's first commit, of which the server has no earlier receipt.
    let (store, cable) = store_on_cable(database).await;
    let id = store.ids::<Avatar>().await.unwrap()[0];
    let (row, mut ann) = store.load::<Avatar>(id).await.unwrap().unwrap();
    let commit = cable.hold_next_commit();
    ann.base.gold = 1;
    let saving = row.save(&ann);
    let commit = commit.await.unwrap();
    cable.mend();
    assert!(saving.await.unwrap_err().is_pending());

    commit.deliver().await;
    ann.base.gold = 2;
    row.save(&ann);
    store.flush().await.unwrap();
    assert_eq!(database.avatars("gold").await, ["2"]);
}

async fn a_commit_that_is_never_answered_holds_up_only_its_rows(database: &Database) {
    let (store, cable) = store_on_cable(database).await;
    let (row, mut ann) = player(&store, "ann").await;
    let bob = player(&store, "bob").await.0.id();
    let commit = cable.hold_next_commit();
    ann.base.gold = 1;
    row.save(&ann);
    let commit = commit.await.unwrap();
    cable.mend();

    // The server ends that session after a minute, and then both loads would succeed.
    assert_eq!(store.load::<Avatar>(bob).await.unwrap().unwrap().1.cell.name, "bob");
    let error = store.load::<Avatar>(row.id()).await.unwrap_err();
    assert!(error.to_string().contains("a commit is in doubt"), "{error}");
    drop(commit);
    store.flush().await.unwrap();
    assert_eq!(database.avatars("gold").await, ["1", "100"]);
}

async fn a_commit_in_doubt_overwrites_nobody(database: &Database) {
    let (store, cable) = store_on_cable(database).await;
    for (name, does_arrive) in [("ann", true), ("bob", false)] {
        let (row, mut values) = player(&store, name).await;
        let commit = cable.hold_next_commit();
        values.base.gold = 1;
        row.save(&values);
        let commit = commit.await.unwrap();
        if does_arrive {
            commit.deliver().await;
        } else {
            drop(commit);
        }
        database.sql("UPDATE avatar SET gold = 7, _version = _version + 1").await;
        cable.mend();
        let fault = store.flush().await.err().map(|error| error.kind());
        assert_eq!(fault, (!does_arrive).then_some(StoreErrorKind::Conflict));

        values.base.gold = 2;
        assert_eq!(row.save(&values).await.unwrap_err().kind(), StoreErrorKind::Conflict);
        assert_eq!(database.avatars("gold").await.pop().unwrap(), "7");
    }
}

/// A new account's password is not in MySQL's cache, just as none is after a restart.
async fn a_refused_login_drops_no_write(database: &Database) {
    let name = database.url.rsplit('/').next().unwrap();
    let [create, lock, unlock, remove] = if database.is("postgres") {
        [
            format!(
                "CREATE ROLE {name} LOGIN PASSWORD 'secret'; GRANT ALL ON SCHEMA public TO {name}"
            ),
            format!("ALTER ROLE {name} NOLOGIN"),
            format!("ALTER ROLE {name} LOGIN"),
            format!("DROP OWNED BY {name}; DROP ROLE {name}"),
        ]
    } else {
        let user = format!("{name}@localhost");
        [
            format!("CREATE USER {user} IDENTIFIED BY 'secret'; GRANT ALL ON {name}.* TO {user}"),
            format!("ALTER USER {user} ACCOUNT LOCK"),
            format!("ALTER USER {user} IDENTIFIED BY 'secret' ACCOUNT UNLOCK"),
            format!("DROP USER {user}"),
        ]
    };
    database.sql(&create).await;
    let cable = Cable::to(database).await;
    let (scheme, _) = cable.url.split_once(':').unwrap();
    let (_, server) = cable.url.split_once('@').unwrap();
    let url = format!("{scheme}://{name}:secret@{server}");
    let store = Store::open(&url, DESCRIPTOR).await.unwrap();
    let (row, mut ann) = player(&store, "ann").await;

    database.sql(&lock).await;
    let commit = cable.hold_next_commit();
    ann.base.gold = 1;
    row.save(&ann);
    drop(commit.await);
    cable.mend();
    ann.cell.hp = 2;
    assert!(row.save(&ann).await.unwrap_err().is_pending());
    assert!(Store::open(&url, DESCRIPTOR).await.is_err());

    database.sql(&unlock).await;
    store.flush().await.unwrap();
    assert_eq!(database.avatars("gold * 10 + hp").await, ["12"]);
    database.sql(&remove).await;
}

//! A server whose table another release has changed.

use serde_json::json;
use xmldef_rt::store::{RowId, StoreErrorKind};
use xmldef_tests::realm::entities::avatar::{Avatar, Property};
use xmldef_tests::realm::entities::ledger::Ledger;

use super::migrations::{AVATAR, TYPES, load, prepared};
use super::server::Server;
use super::{Database, avatar};
use crate::support::Schema;
use crate::support::hero::*;

on_each_database! {
    an_old_server_neither_reads_nor_writes_a_changed_table,
    a_release_that_changes_no_table_fences_nobody,
    each_write_lands_before_a_migration_or_not_at_all,
    a_column_that_is_gone_is_not_read_as_its_name,
}

async fn an_old_server_neither_reads_nor_writes_a_changed_table(database: &Database) {
    let changes: [fn(&Schema); 5] = [
        |schema| {
            schema.edit(AVATAR, "<hp>", "<life><RenamedFrom>hp</RenamedFrom>");
            schema.edit(AVATAR, "</hp>", "</life>");
        },
        // Another property takes the name.
        |schema| {
            schema.edit(AVATAR, "<hp>", "<life><RenamedFrom>hp</RenamedFrom>");
            let hp = "<hp><Type>INT32</Type><Flags>BASE</Flags><Persistent>true</Persistent></hp>";
            schema.edit(AVATAR, "</hp>", &format!("</life>{hp}"));
        },
        |schema| {
            schema.edit(TYPES, "</cooldown>", "</cooldown><luck><Type>INT8</Type></luck>");
        },
        |schema| {
            schema.edit(AVATAR, "<hp> <Type>INT32", "<hp> <Type>INT64");
        },
        |schema| {
            schema.edit(
                AVATAR,
                "<combat> <Type>Combat</Type> </combat>",
                "<Retired>combat</Retired>",
            );
        },
    ];
    for change in changes {
        let database = database.sibling().await;
        let schema = prepared(&database).await;
        let old = database.store().await;
        let (row, mut ann) = old.load::<Avatar>(RowId(1)).await.unwrap().unwrap();
        change(&schema);
        let before = load(&database.url, &schema, "Avatar", "").await.unwrap();

        assert!(row.can_write());
        ann.cell.hp = 1;
        let errors = [
            row.save(&ann).await.unwrap_err(),
            row.delete().await.unwrap_err(),
            old.create(&avatar("bob")).await.unwrap_err(),
            old.load::<Avatar>(RowId(1)).await.unwrap_err(),
            old.find::<Avatar>(Property::Hp(1)).await.unwrap_err(),
            old.ids::<Avatar>().await.unwrap_err(),
        ];
        assert!(!row.can_write());
        for error in errors {
            assert_eq!((error.kind(), error.path()), (StoreErrorKind::Fenced, "Avatar"), "{error}");
        }
        assert_eq!(load(&database.url, &schema, "Avatar", "").await.unwrap(), before);
        old.create(&Ledger::default()).await.unwrap();
    }
}

async fn a_release_that_changes_no_table_fences_nobody(database: &Database) {
    let old = Server::open(database, &hero(&[COINS_FROM_GOLD, "name UNICODE"])).await;
    let changed = ["name UNICODE <DatabaseLength>9</DatabaseLength><Default>x</Default>", COINS];
    Server::open(database, &hero(&changed[..])).await;
    old.create(json!({ "coins": 1 })).await.unwrap();
}

async fn each_write_lands_before_a_migration_or_not_at_all(database: &Database) {
    let old = Server::open(database, &hero(&[GOLD])).await;
    let mut ids = vec![old.create(json!({ "gold": 5 })).await.unwrap()];
    let writing = async {
        // A write that has to wait for the migration is answered once that is over.
        loop {
            match old.create(json!({ "gold": 5 })).await {
                Ok(id) => ids.push(id),
                Err(error) if error.kind() == StoreErrorKind::Unavailable => {}
                Err(error) => return error,
            }
            tokio::time::sleep(std::time::Duration::from_millis(2)).await;
        }
    };
    let newer = hero(&["coins DOUBLE <RenamedFrom>gold</RenamedFrom>", GOLD]);
    let both = async { tokio::join!(writing, Server::open(database, &newer)) };
    let (error, new) =
        tokio::time::timeout(std::time::Duration::from_secs(300), both).await.unwrap();
    assert_eq!(error.kind(), StoreErrorKind::Fenced, "{error}");
    for id in ids {
        assert_eq!(new.load(id).await, json!({ "coins": 5.0, "gold": 0 }));
    }
}

async fn a_column_that_is_gone_is_not_read_as_its_name(database: &Database) {
    let server = Server::open(database, &hero(&["nick UNICODE"])).await;
    server.create(json!({ "nick": "ann" })).await.unwrap();
    database.sql("ALTER TABLE hero RENAME COLUMN nick TO other").await;
    assert_eq!(server.try_load(1).await.unwrap_err().kind(), StoreErrorKind::Schema);
}

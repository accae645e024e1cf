//! Migrations that fail, or are cut off.

use std::sync::atomic::Ordering::SeqCst;

use serde_json::json;
use xmldef_rt::store::{RowId, StoreErrorKind};
use xmldef_tests::realm::entities::avatar::Avatar;

use super::Database;
use super::cable::Cable;
use super::migrations::{ann, assert_renamed, load, prepared, rename_everything};
use super::server::Server;
use crate::support::Schema;
use crate::support::hero::hero;

on_each_database! {
    a_failed_migration_leaves_the_old_release_at_work,
    an_interrupted_migration_can_be_run_again,
}

async fn a_failed_migration_leaves_the_old_release_at_work(database: &Database) {
    let older = hero(&["name UNICODE <Index>UNIQUE</Index>", "score DOUBLE <Index>UNIQUE</Index>"]);
    let old = Server::open(database, &older).await;
    let ann = json!({ "name": "ann", "score": 1.0 });
    old.create(ann.clone()).await.unwrap();
    old.create(json!({ "name": "bob", "score": 1.000000001 })).await.unwrap();

    // The scores round to one number, which fails the last step.
    let newer = hero(&[
        "nick UNICODE <Index>UNIQUE</Index><RenamedFrom>name</RenamedFrom>",
        "name INT8",
        "score FLOAT <Index>UNIQUE</Index>",
    ]);
    let error = Server::open_with_consent(database, &newer).await.err().unwrap();
    assert!(error.to_string().starts_with("cannot index hero.score"), "{error}");
    for server in [old, Server::open(database, &older).await] {
        assert_eq!(server.load(1).await, ann);
        let error = server.create(json!({ "name": "ann", "score": 2.0 })).await.unwrap_err();
        assert_eq!(error.kind(), StoreErrorKind::Duplicate);
    }
    database.sql("UPDATE hero SET score = 2 WHERE _id = 2").await;
    let new = Server::open_with_consent(database, &newer).await.unwrap();
    assert_eq!(new.load(1).await, json!({ "nick": "ann", "name": 0, "score": 1.0 }));
}

async fn an_interrupted_migration_can_be_run_again(database: &Database) {
    let schema = prepared(database).await;
    rename_everything(&schema);
    if database.is("sqlite") {
        interrupt_with_a_trigger(database, &schema).await;
    } else {
        interrupt_with_a_cable(database, &schema).await;
    }
    assert_renamed(&load(&database.url, &schema, "Hero", "").await.unwrap());
}

/// The trigger stops the migration at its first write of a row, after it has renamed the table.
async fn interrupt_with_a_trigger(database: &Database, schema: &Schema) {
    let trigger = "CREATE TRIGGER cut BEFORE UPDATE ON avatar BEGIN SELECT RAISE(FAIL, 'cut'); END";
    database.sql(trigger).await;
    let error = load(&database.url, schema, "Hero", "").await.unwrap_err();
    assert!(error.to_string().starts_with("cannot fill hero.bag"), "{error}");
    assert_old_release_opens(database).await;
    database.sql("DROP TRIGGER cut").await;
}

/// Each try gets further than the one before, until it is so far that the migration is whole.
async fn interrupt_with_a_cable(database: &Database, schema: &Schema) {
    let cable = Cable::to(database).await;
    let descriptor = schema.descriptor();
    let mut cuts_in_steps = 0;
    for answers in (0..1000).step_by(3) {
        cable.answers.store(answers, SeqCst);
        let Err(error) = Server::open_entity(&cable.url, &descriptor, "Hero", "").await else {
            break;
        };
        assert_eq!(error.kind(), StoreErrorKind::Unavailable, "{error}");
        let is_in_a_step = ["rename", "add", "fill", "index", "drop the index"]
            .iter()
            .any(|step| error.to_string().starts_with(&format!("cannot {step}")));
        if is_in_a_step {
            cuts_in_steps += 1;
            assert_old_release_opens(database).await;
        }
    }
    assert!(cuts_in_steps >= 3, "{cuts_in_steps}");
}

async fn assert_old_release_opens(database: &Database) {
    let store = database.store().await;
    assert_eq!(store.load::<Avatar>(RowId(1)).await.unwrap().unwrap().1, ann());
}

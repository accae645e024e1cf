//! Locks that someone else holds.

use sqlx::{AnyConnection, AssertSqlSafe};
use xmldef_rt::store::StoreErrorKind;
use xmldef_tests::realm::entities::avatar::{Avatar, Property};
use xmldef_tests::realm::entities::ledger::Ledger;

use super::{Database, player};

on_each_database! {
    a_lock_holds_up_no_load_of_another_row,
}

on_each_server! {
    a_locked_row_holds_up_only_what_depends_on_it,
    a_locked_table_holds_up_no_other,
}

async fn run(connection: &mut AnyConnection, sql: &str) {
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(connection).await.unwrap();
}

async fn lock_first_row(database: &Database) -> AnyConnection {
    let mut holder = database.connect().await;
    run(&mut holder, "BEGIN; UPDATE avatar SET hp = hp WHERE _id = 1").await;
    holder
}

async fn a_lock_holds_up_no_load_of_another_row(database: &Database) {
    let store = database.store().await;
    let (ann_row, mut ann) = player(&store, "ann").await;
    let (_, bob) = player(&store, "bob").await;
    let mut holder = lock_first_row(database).await;
    ann.base.gold = 1;
    let saving = ann_row.save(&ann);
    let load = store.load::<Avatar>(ann_row.id());
    assert!(saving.await.unwrap_err().is_pending());
    assert_eq!(load.await.unwrap_err().kind(), StoreErrorKind::Unavailable);

    let found = store.find::<Avatar>(Property::Name("bob".into())).await;
    assert_eq!(found.unwrap().unwrap().1, bob);
    if database.is("postgres") {
        let blocked = "SELECT count(*) FROM pg_stat_activity \
            WHERE datname = current_database() AND wait_event_type = 'Lock'";
        assert_eq!(database.sql(blocked).await, ["0"]);
    }
    run(&mut holder, "ROLLBACK").await;
    store.flush().await.unwrap();
    assert_eq!(database.avatars("gold").await, ["1", "100"]);
}

async fn a_locked_row_holds_up_only_what_depends_on_it(database: &Database) {
    let store = database.store().await;
    let (ann_row, mut ann) = player(&store, "ann").await;
    let (bob_row, mut bob) = player(&store, "bob").await;
    let (cat_row, mut cat) = player(&store, "cat").await;
    let (dan_row, mut dan) = player(&store, "dan").await;
    let mut holder = lock_first_row(database).await;

    ann.base.gold -= 50;
    bob.base.gold += 50;
    ann.cell.name = "anna".into();
    store.transaction().save(&ann_row, &ann).save(&bob_row, &bob).commit();
    bob.cell.hp = 1;
    bob_row.save(&bob);
    cat.cell.name = "ann".into();
    cat_row.save(&cat);
    dan.base.gold = 1;
    dan_row.save(&dan).await.unwrap();
    player(&store, "eve").await;
    assert_eq!(database.avatars("gold").await, ["100", "100", "100", "1", "100"]);

    run(&mut holder, "ROLLBACK").await;
    store.flush().await.unwrap();
    assert_eq!(database.avatars("gold").await, ["50", "150", "100", "1", "100"]);
    assert_eq!(database.avatars("name").await, ["anna", "bob", "ann", "dan", "eve"]);
}

async fn a_locked_table_holds_up_no_other(database: &Database) {
    let store = database.store().await;
    let (row, mut ann) = player(&store, "ann").await;
    let mut holder = database.connect().await;
    let lock =
        if database.is("postgres") { "BEGIN; LOCK avatar" } else { "LOCK TABLES avatar WRITE" };
    run(&mut holder, lock).await;
    let search = store.ids::<Avatar>();
    ann.base.gold = 1;
    row.save(&ann);
    let ledger = store.create(&Ledger::default()).await.unwrap();
    assert_eq!(store.ids::<Ledger>().await.unwrap(), [ledger.id()]);
    assert_eq!(search.await.unwrap_err().kind(), StoreErrorKind::Unavailable);

    drop(holder);
    store.flush().await.unwrap();
    assert_eq!(database.avatars("gold").await, ["1"]);
}

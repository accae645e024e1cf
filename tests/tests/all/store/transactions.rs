//! Writes that land all or none.

use std::sync::atomic::Ordering::SeqCst;

use xmldef_rt::store::{Committing, Row, RowId, Store, StoreError, StoreErrorKind};
use xmldef_tests::realm::DESCRIPTOR;
use xmldef_tests::realm::entities::avatar::Avatar;
use xmldef_tests::realm::entities::ledger::Ledger;

use super::cable::Cable;
use super::{Database, avatar, player};

on_each_database! {
    saves_creates_and_deletes_land_together,
    unique_values_can_change_places,
    one_fault_fails_the_whole_transaction_and_no_other,
    what_is_queued_behind_a_failure_stores_no_part_of_it,
    a_resume_lifts_only_its_own_failure,
    a_trade_that_meets_a_lock_gets_its_final_outcome,
    no_other_write_lifts_a_suspension,
    values_from_before_a_resume_are_refused,
    a_reloaded_row_can_be_saved,
    a_row_can_be_spent_only_once,
}

on_each_server! {
    like_rows_share_statements,
}

type Player = (Row<Avatar>, Avatar);

fn pay(store: &Store, payer: &mut Player, payee: &mut Player, price: u32) -> Committing {
    payer.1.base.gold -= price;
    payee.1.base.gold += price;
    store.transaction().save(&payer.0, &payer.1).save(&payee.0, &payee.1).commit()
}

async fn fault<E: Into<StoreError>>(write: impl Future<Output = Result<(), E>>) -> StoreErrorKind {
    let error: StoreError = write.await.unwrap_err().into();
    assert!(!error.is_pending(), "{error}");
    error.kind()
}

async fn saves_creates_and_deletes_land_together(database: &Database) {
    let store = database.store().await;
    let (ann_row, mut ann) = player(&store, "ann").await;
    let (bob_row, _) = player(&store, "bob").await;
    let mut abandoned = store.transaction();
    abandoned.delete(&ann_row);
    let never = abandoned.create(&avatar("never")).unwrap();
    drop(abandoned);
    assert_eq!(fault(never.save(&avatar("never"))).await, StoreErrorKind::Conflict);

    ann.base.gold = 200;
    let mut transaction = store.transaction();
    let heir = transaction.create(&avatar("heir")).unwrap();
    let fleeting = transaction.create(&avatar("fleeting")).unwrap();
    transaction.save(&ann_row, &ann).delete(&bob_row).save(&heir, &avatar("bob")).delete(&fleeting);
    assert_eq!(heir.id(), RowId(0));
    // Nobody awaits it, and the new row is saved before it exists.
    transaction.commit();
    let mut bob = avatar("bob");
    bob.base.gold = 1;
    heir.save(&bob);
    store.flush().await.unwrap();
    assert_eq!(store.ids::<Avatar>().await.unwrap(), [ann_row.id(), heir.id()]);
    assert_eq!(database.avatars("name").await, ["ann", "bob"]);
    assert_eq!(database.avatars("gold").await, ["200", "1"]);

    let other = database.store().await;
    assert_eq!(fault(other.transaction().delete(&heir).commit()).await, StoreErrorKind::Refused);
    other.transaction().commit().await.unwrap();
}

async fn unique_values_can_change_places(database: &Database) {
    let store = database.store().await;
    let mut transaction = store.transaction();
    let mut rows = Vec::new();
    for number in 0..70 {
        rows.push(transaction.create(&avatar(&number.to_string())).unwrap());
    }
    transaction.commit().await.unwrap();
    let mut names = Vec::new();
    for (number, row) in rows.iter().enumerate() {
        let mut values = avatar(&((number + 1) % 70).to_string());
        // So the rows are in different statements.
        values.base.gold = number as u32 % 2;
        transaction.save(row, &values);
        names.push(values.cell.name);
    }
    transaction.commit().await.unwrap();
    assert_eq!(database.avatars("name").await, names);

    let twins = transaction.save(&rows[0], &avatar("x")).save(&rows[1], &avatar("x")).commit();
    let error = twins.await.unwrap_err().resume();
    assert_eq!((error.kind(), error.path()), (StoreErrorKind::Duplicate, "Avatar.name"));
    assert_eq!(database.avatars("name").await, names);
}

async fn one_fault_fails_the_whole_transaction_and_no_other(database: &Database) {
    let store = database.store().await;
    let mut players = Vec::new();
    for name in ["a", "b", "c", "d", "e", "f", "taken"] {
        players.push(player(&store, name).await);
    }
    let [a, b, c, d, e, f, _] = players.as_mut_slice() else { unreachable!() };
    database.sql("UPDATE avatar SET _version = 5 WHERE name = 'e'").await;
    a.1.cell.name = "taken".into();
    let [duplicate, good, conflict] =
        [(a, b), (c, d), (e, f)].map(|(from, to)| pay(&store, from, to, 50));

    let error = StoreError::from(duplicate.await.unwrap_err());
    assert_eq!((error.kind(), error.path()), (StoreErrorKind::Duplicate, "Avatar.name"));
    assert_eq!(fault(conflict).await, StoreErrorKind::Conflict);
    good.await.unwrap();
    assert_eq!(database.avatars("gold").await, ["100", "100", "50", "150", "100", "100", "100"]);
}

async fn what_is_queued_behind_a_failure_stores_no_part_of_it(database: &Database) {
    let store = database.store().await;
    let mut ann = player(&store, "ann").await;
    let mut bob = player(&store, "bob").await;
    let mut cat = player(&store, "cat").await;
    database.sql("UPDATE avatar SET _version = 5 WHERE name = 'ann'").await;

    bob.1.cell.hp = 1;
    let earlier = bob.0.save(&bob.1);
    let failing = pay(&store, &mut ann, &mut bob, 50);
    let bob_s_save = bob.0.save(&bob.1);
    // This leaves Bob with what is stored, but he could not have paid it.
    let second_trade = pay(&store, &mut bob, &mut cat, 50);
    let cat_s_save = cat.0.save(&cat.1);
    earlier.await.unwrap();
    let failed = failing.await.unwrap_err();

    // Undoing the first trade does not let the second out.
    bob.1.base.gold -= 50;
    assert_eq!(failed.resume().kind(), StoreErrorKind::Conflict);
    assert_eq!(fault(second_trade).await, StoreErrorKind::Suspended);
    for saving in [bob.0.save(&bob.1), bob_s_save, cat_s_save] {
        assert_eq!(fault(saving).await, StoreErrorKind::Suspended);
    }

    // A game that ignores the errors goes on earning and saving.
    cat.1.base.gold += 1;
    assert_eq!(fault(cat.0.save(&cat.1)).await, StoreErrorKind::Suspended);
    let mut dan = player(&store, "dan").await;
    assert_eq!(fault(pay(&store, &mut cat, &mut dan, 5)).await, StoreErrorKind::Suspended);
    assert_eq!(database.avatars("gold").await, ["100"; 4]);
    assert_eq!(database.avatars("hp").await, ["100", "1", "100", "100"]);
}

async fn a_resume_lifts_only_its_own_failure(database: &Database) {
    let store = database.store().await;
    let mut ann = player(&store, "ann").await;
    let mut bob = player(&store, "bob").await;
    let mut cat = player(&store, "cat").await;
    database.sql("UPDATE avatar SET _version = 5 WHERE name = 'ann'").await;
    let first_trade = pay(&store, &mut ann, &mut bob, 50);
    assert_eq!(fault(store.flush()).await, StoreErrorKind::Conflict);

    let failed = pay(&store, &mut bob, &mut cat, 10).await.unwrap_err();
    bob.1.base.gold += 10;
    cat.1.base.gold -= 10;
    assert_eq!(failed.resume().kind(), StoreErrorKind::Suspended);
    assert!(cat.0.can_write() && !bob.0.can_write());
    assert_eq!(fault(bob.0.save(&bob.1)).await, StoreErrorKind::Suspended);
    assert_eq!(database.avatars("gold").await, ["100"; 3]);

    let failed = first_trade.await.unwrap_err();
    bob.1.base.gold -= 50;
    failed.resume();
    pay(&store, &mut bob, &mut cat, 10).await.unwrap();
    assert_eq!(database.avatars("gold").await, ["100", "90", "110"]);
}

async fn a_trade_that_meets_a_lock_gets_its_final_outcome(database: &Database) {
    let store = database.store().await;
    let mut ann = player(&store, "ann").await;
    let mut bob = player(&store, "bob").await;
    let mut editor = database.connect().await;
    let edit = "BEGIN; UPDATE avatar SET hp = 1, _version = _version + 1 WHERE _id = 1";
    sqlx::raw_sql(edit).execute(&mut editor).await.unwrap();
    let trade = pay(&store, &mut ann, &mut bob, 50);
    // The trade has waited for longer than this save.
    let saving = bob.0.save(&bob.1);
    assert!(saving.await.unwrap_err().is_pending());

    sqlx::raw_sql("COMMIT").execute(&mut editor).await.unwrap();
    assert_eq!(fault(trade).await, StoreErrorKind::Conflict);
    assert_eq!(fault(store.flush()).await, StoreErrorKind::Suspended);
    assert_eq!(database.avatars("gold").await, ["100", "100"]);
}

async fn no_other_write_lifts_a_suspension(database: &Database) {
    let store = database.store().await;
    let (row, mut ann) = player(&store, "ann").await;
    let mut transaction = store.transaction();
    ann.base.gold -= 50;
    transaction.create(&avatar("ann")).unwrap();
    assert_eq!(fault(transaction.save(&row, &ann).commit()).await, StoreErrorKind::Duplicate);

    transaction.create(&Ledger::default()).unwrap();
    assert_eq!(fault(transaction.save(&row, &ann).commit()).await, StoreErrorKind::Suspended);
    transaction.create(&avatar("stranger")).unwrap();
    assert_eq!(fault(transaction.save(&row, &ann).commit()).await, StoreErrorKind::Suspended);
    // She may have earned this, with the fee still taken.
    ann.base.gold += 50;
    assert_eq!(fault(row.save(&ann)).await, StoreErrorKind::Suspended);
    assert_eq!(fault(row.delete()).await, StoreErrorKind::Suspended);
    assert_eq!(database.avatars("gold").await, ["100"]);
}

async fn values_from_before_a_resume_are_refused(database: &Database) {
    let store = database.store().await;
    let mut ann = player(&store, "ann").await;
    let mut bob = player(&store, "bob").await;
    database.sql("UPDATE avatar SET _version = 5 WHERE name = 'ann'").await;
    let failed = pay(&store, &mut ann, &mut bob, 50).await.unwrap_err();
    let mut checkpoint = store.transaction();
    checkpoint.save(&bob.0, &bob.1);

    bob.1.base.gold -= 50;
    failed.resume();
    bob.1.cell.hp = 1;
    bob.0.save(&bob.1).await.unwrap();
    assert_eq!(fault(checkpoint.commit()).await, StoreErrorKind::Suspended);
    assert_eq!(database.avatars("gold").await, ["100", "100"]);
}

async fn a_reloaded_row_can_be_saved(database: &Database) {
    let store = database.store().await;
    let (row, mut ann) = player(&store, "ann").await;
    ann.base.gold = 999;
    let mut transaction = store.transaction();
    transaction.create(&avatar("ann")).unwrap();
    transaction.save(&row, &ann).commit();
    let error = store.flush().await.unwrap_err();
    assert!(error.to_string().ends_with("a transaction is not saved"), "{error}");

    let id = row.id();
    drop(row);
    let (row, mut ann) = store.load::<Avatar>(id).await.unwrap().unwrap();
    ann.base.gold += 2;
    row.save(&ann).await.unwrap();
    assert_eq!(database.avatars("gold").await, ["102"]);
}

async fn a_row_can_be_spent_only_once(database: &Database) {
    let voucher = database.store().await.create(&Ledger::default()).await.unwrap().id();
    let mut sales = Vec::new();
    for name in ["ann", "bob"] {
        let store = database.store().await;
        let (row, mut values) = player(&store, name).await;
        let (voucher, _) = store.load::<Ledger>(voucher).await.unwrap().unwrap();
        values.base.gold += 50;
        let mut sale = store.transaction();
        sale.delete(&voucher).save(&row, &values);
        sales.push(sale);
    }
    sales[0].commit().await.unwrap();
    assert_eq!(fault(sales[1].commit()).await, StoreErrorKind::Conflict);
    assert_eq!(database.avatars("gold").await, ["150", "100"]);
}

async fn like_rows_share_statements(database: &Database) {
    let cable = Cable::to(database).await;
    let store = Store::open(&cable.url, DESCRIPTOR).await.unwrap();
    cable.mend();
    let mut transaction = store.transaction();
    let mut players = Vec::new();
    for number in 0..1000 {
        let values = avatar(&number.to_string());
        players.push((transaction.create(&values).unwrap(), values));
    }
    transaction.commit().await.unwrap();
    for (row, values) in &mut players {
        values.base.gold = row.id().0 as u32;
        transaction.save(row, values);
    }
    transaction.commit().await.unwrap();
    // Lone saves that wait together are written together.
    let answers_left = cable.answers.swap(0, SeqCst);
    for (row, values) in &mut players {
        values.cell.hp = 1;
        row.save(values);
    }
    cable.answers.store(answers_left, SeqCst);
    for (row, _) in &players[2..] {
        transaction.delete(row);
    }
    transaction.commit().await.unwrap();

    let answers = i64::MAX - cable.answers.load(SeqCst);
    assert!(answers < 500, "{answers}");
    assert_eq!(database.avatars("name").await, ["0", "1"]);
    assert_eq!(database.avatars("gold").await, database.avatars("_id").await);
}

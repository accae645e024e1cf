//! Writes that land all or none.

use std::sync::atomic::Ordering::SeqCst;

use xmldef_rt::store::{Row, RowId, Saving, Store, StoreErrorKind};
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
    a_failed_transaction_can_be_repeated_only_whole,
    an_undone_or_reloaded_row_can_be_saved,
    a_row_can_be_spent_only_once,
}

on_each_server! {
    like_rows_share_statements,
}

type Player = (Row<Avatar>, Avatar);

fn pay(store: &Store, payer: &mut Player, payee: &mut Player, price: u32) -> Saving {
    payer.1.base.gold -= price;
    payee.1.base.gold += price;
    store.transaction().save(&payer.0, &payer.1).save(&payee.0, &payee.1).commit()
}

async fn fault(saving: Saving) -> StoreErrorKind {
    let error = saving.await.unwrap_err();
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
    assert_eq!(other.transaction().commit().await, Ok(()));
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
    let error = twins.await.unwrap_err();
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

    let error = duplicate.await.unwrap_err();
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
    assert_eq!(fault(failing).await, StoreErrorKind::Conflict);

    // Undoing the first trade does not let the second out.
    bob.1.base.gold -= 50;
    bob.0.resume();
    for saving in [bob.0.save(&bob.1), bob_s_save, second_trade, cat_s_save] {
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

async fn a_failed_transaction_can_be_repeated_only_whole(database: &Database) {
    let store = database.store().await;
    let (ann_row, mut ann) = player(&store, "ann").await;
    let (egg_row, _) = player(&store, "egg").await;
    ann.base.gold -= 10;
    let hatch = |pet: Option<&str>| {
        let mut transaction = store.transaction();
        if let Some(pet) = pet {
            transaction.create(&avatar(pet)).unwrap();
        }
        transaction.save(&ann_row, &ann).delete(&egg_row).commit()
    };
    let failing = hatch(Some("ann"));
    // The game has not heard of the failure, so this is no repeat.
    let unaware = hatch(Some("pet"));
    assert_eq!(fault(failing).await, StoreErrorKind::Duplicate);
    assert_eq!(fault(unaware).await, StoreErrorKind::Suspended);

    assert_eq!(fault(hatch(None)).await, StoreErrorKind::Suspended);
    assert_eq!(fault(egg_row.delete()).await, StoreErrorKind::Suspended);
    assert_eq!(
        fault(store.transaction().save(&ann_row, &ann).commit()).await,
        StoreErrorKind::Suspended
    );
    assert_eq!(database.avatars("gold").await, ["100", "100"]);

    hatch(Some("pet")).await.unwrap();
    assert_eq!(database.avatars("name").await, ["ann", "pet"]);
    assert_eq!(database.avatars("gold").await, ["90", "0"]);
    ann.base.gold = 1;
    ann_row.save(&ann).await.unwrap();
}

async fn an_undone_or_reloaded_row_can_be_saved(database: &Database) {
    let store = database.store().await;
    let mut players = Vec::new();
    let mut transaction = store.transaction();
    for name in ["undone", "resumed", "reloaded"] {
        let (row, mut values) = player(&store, name).await;
        values.base.gold = 999;
        transaction.save(&row, &values);
        players.push((row, values));
    }
    transaction.create(&avatar("undone")).unwrap();
    transaction.commit();
    let error = store.flush().await.unwrap_err();
    assert!(error.to_string().ends_with("a transaction is not saved"), "{error}");

    let (row, mut values) = players.remove(0);
    values.base.gold = 100;
    values.cell.hp = 1;
    row.save(&values).await.unwrap();

    let (row, mut values) = players.remove(0);
    values.base.gold = 101;
    row.resume();
    row.save(&values).await.unwrap();

    let id = players.remove(0).0.id();
    let (row, mut values) = store.load::<Avatar>(id).await.unwrap().unwrap();
    values.base.gold += 2;
    row.save(&values).await.unwrap();
    assert_eq!(database.avatars("gold").await, ["100", "101", "102"]);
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

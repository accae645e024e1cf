//! Claims of rows, and reservations of unique values.

use futures_util::future::join_all;

use super::{Database, Server, assert_fails, call_to, release};
use crate::store::hosting::Claimed;
use crate::store::{RowId, StoreErrorKind};

on_each_database! {
    after_a_claim_the_earlier_owners_transaction_fails_whole,
    a_permit_is_good_for_one_version,
    racing_claims_and_reservations_have_one_winner,
    a_reservation_is_kept_until_it_is_released_or_taken,
    an_abandoned_store_writes_nothing_more,
}

async fn after_a_claim_the_earlier_owners_transaction_fails_whole(database: &Database) {
    let old = database.server().await;
    let new = database.server().await;
    let (ann_id, ann) = old.create("ann").await;
    let (bob_id, mut bob) = old.create("bob").await;
    assert_eq!(ann.ownership().writer, old.store.writer());
    assert_eq!(new.claim(ann_id, None).await.err(), Some(ann.ownership()));

    let mut claimed = new.claim(ann_id, Some(ann.ownership())).await.unwrap();
    assert_eq!(claimed.ownership().writer, new.store.writer());
    old.set(&mut bob, "gold", 5);
    let outcome = old.commit(|transaction| {
        transaction.save_held(&ann);
        transaction.save_held(&bob);
        transaction.add_call(call_to(bob_id.0, b""));
    });
    assert_fails(outcome.await, StoreErrorKind::Conflict);
    assert_eq!(new.stored(bob_id, "gold").await, 0);
    assert_eq!(new.calls_to(&[bob_id.0], 9).await, []);

    new.save(&mut claimed, "gold", 7).await.unwrap();
    assert_eq!(old.claim(ann_id, None).await.err(), Some(claimed.ownership()));
    let missing = new.store.claim_held(&new.table, RowId(99), None, new.defaults()).await;
    assert!(matches!(missing, Ok(Claimed::Missing)));
}

async fn a_permit_is_good_for_one_version(database: &Database) {
    let owner = database.server().await;
    let other = database.server().await;
    let (id, mut held) = owner.create("ann").await;
    let before_save = held.ownership();
    owner.save(&mut held, "gold", 1).await.unwrap();
    let after_save = held.ownership();
    assert_eq!(other.claim(id, Some(before_save)).await.err(), Some(after_save));

    let second_copy = owner.store.claim_held(&owner.table, id, None, owner.defaults()).await;
    assert_fails(second_copy.map(drop), StoreErrorKind::Conflict);
    assert_eq!(other.claim(id, None).await.err(), Some(after_save));

    drop(held);
    let held = owner.claim(id, None).await.unwrap();
    assert_eq!(other.claim(id, Some(after_save)).await.err(), Some(held.ownership()));
}

async fn racing_claims_and_reservations_have_one_winner(database: &Database) {
    let servers = join_all((0..4).map(|_| database.server())).await;
    for round in 0..5 {
        let name = format!("hero {round}");
        let (id, held) = servers[0].create(&name).await;
        let permit = Some(held.ownership());
        drop(held);
        let claims = join_all(servers.iter().map(|server| server.claim(id, permit))).await;
        let winners = Vec::from_iter(claims.iter().flatten());
        assert_eq!(winners.len(), 1);
        for seen in claims.iter().filter_map(|claim| claim.as_ref().err()) {
            assert_eq!(*seen, winners[0].ownership());
        }

        let mut racers = Vec::from_iter(&servers);
        let mut holder = None;
        for _ in 0..2 {
            let reserve =
                |server: &&Server| server.store.reserve_key(&server.key("name", &*name), holder);
            let answers = join_all(racers.iter().map(reserve)).await;
            let mut answers = Vec::from_iter(answers.into_iter().map(Result::unwrap));
            let winner = answers.iter().position(Option::is_none).unwrap();
            answers.remove(winner);
            holder = Some(racers.remove(winner).store.writer());
            assert_eq!(answers, vec![holder; racers.len()]);
        }
    }
}

async fn a_reservation_is_kept_until_it_is_released_or_taken(database: &Database) {
    let first = database.server().await;
    // A release in which the properties have other positions.
    let added = r#"<property name="age" type="uint32" side="base" persistent="true"/><property name="name""#;
    let second = release(&[(r#"<property name="name""#, added)]);
    let second = Server::join(&database.url, &second).await.unwrap();
    let first_writer = Some(first.store.writer());
    let ours = first.key("name", "Straße");
    let theirs = second.key("name", "STRASSE");

    assert_eq!(first.store.reserve_key(&ours, None).await, Ok(None));
    assert_eq!(first.store.reserve_key(&ours, None).await, Ok(first_writer));
    assert_eq!(second.store.reserve_key(&theirs, Some(1)).await, Ok(first_writer));
    assert_eq!(first.store.reserve_key(&first.key("badge", 7), None).await, Ok(None));
    assert_eq!(second.store.reserve_key(&second.key("badge", 7), None).await, Ok(first_writer));
    assert_eq!(second.store.reserve_key(&second.key("badge", 8), None).await, Ok(None));

    assert_eq!(second.store.reserve_key(&theirs, first_writer).await, Ok(None));
    let (id, mut held) = first.create("ann").await;
    first.set(&mut held, "gold", 5);
    let outcome = first.commit(|transaction| {
        transaction.save_held(&held);
        transaction.release_key(&ours);
        assert_eq!(transaction.row_count(), 2);
    });
    assert_fails(outcome.await, StoreErrorKind::Conflict);
    assert_eq!(second.stored(id, "gold").await, 0);

    let released = second.commit(|transaction| transaction.release_key(&theirs));
    assert_eq!(second.store.reserve_key(&theirs, None).await, Ok(None));
    released.await.unwrap();
}

async fn an_abandoned_store_writes_nothing_more(database: &Database) {
    let dead = database.server().await;
    let heir = database.server().await;
    let (id, mut held) = dead.create("ann").await;
    let permit = Some(held.ownership());
    let mut blocker = database.connect().await;
    blocker.begin().await.unwrap();
    blocker.run("UPDATE hero SET gold = 0").await.unwrap();

    dead.set(&mut held, "gold", 1);
    let begun = dead.commit(|transaction| transaction.save_held(&held));
    tokio::task::yield_now().await;
    let queued = dead.commit(|transaction| transaction.add_call(call_to(id.0, b"")));
    dead.store.abandon();
    blocker.roll_back().await;
    assert_fails(begun.await, StoreErrorKind::Unavailable);
    assert_fails(queued.await, StoreErrorKind::Unavailable);
    assert_fails(dead.store.flush().await, StoreErrorKind::Unavailable);

    heir.claim(id, permit).await.unwrap();
    assert_eq!(heir.stored(id, "gold").await, 0);
    assert_eq!(heir.calls_to(&[id.0], 9).await, []);
}

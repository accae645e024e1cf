//! The table of durable calls.

use std::time::Duration;

use super::{Database, Server, assert_fails, call_to, hero, release};
use crate::store::hosting::calls::MAX_CALL_BYTES;
use crate::store::hosting::{CallState, RowAddress, StoredCall};
use crate::store::{RowId, Store, StoreErrorKind};

on_each_database! {
    calls_come_back_as_they_were_stored,
    a_call_is_removed_once,
    a_renamed_entity_keeps_its_calls,
    a_release_answers_a_sender_that_it_lacks,
}

fn without_ids(calls: Vec<(i64, StoredCall)>) -> Vec<StoredCall> {
    calls.into_iter().map(|(_, call)| call).collect()
}

async fn calls_come_back_as_they_were_stored(database: &Database) {
    let server = database.server().await;
    let failed = |error: Option<&[u8]>| StoredCall {
        sender: Some(hero(9)),
        state: CallState::Failed { error: error.map(Vec::from) },
        ..call_to(1, b"text")
    };
    let mut calls = vec![
        call_to(2, b""),
        call_to(1, &[0, 0xff, b'\'']),
        call_to(2, &vec![0xfe; MAX_CALL_BYTES]),
        failed(None),
        failed(Some(b"")),
        failed(Some(&[0x80, 0])),
    ];
    calls.extend((0..=255).map(|number| call_to(1, &[number])));
    let stored = server.commit(|transaction| {
        transaction.add_call(StoredCall { state: CallState::Dead, ..call_to(3, b"") });
        for call in &calls {
            transaction.add_call(call.clone());
        }
    });
    assert!(without_ids(server.calls_to(&[1, 2, 3], usize::MAX).await) == calls);
    stored.await.unwrap();
    let many_rows = Vec::from_iter((2..2000).chain([1]));
    assert_eq!(without_ids(server.calls_to(&many_rows, 2).await), calls[..2]);

    let store = &server.store;
    assert_eq!(store.called_rows(Duration::ZERO, 9).await.unwrap(), [hero(2), hero(1)]);
    assert_eq!(store.called_rows(Duration::ZERO, 1).await.unwrap(), [hero(2)]);
    assert_eq!(store.called_rows(Duration::from_secs(3600), 9).await.unwrap(), []);

    let too_large = call_to(1, &vec![0; MAX_CALL_BYTES + 1]);
    let outcome = server.commit(|transaction| transaction.add_call(too_large)).await;
    assert_fails(outcome, StoreErrorKind::Refused);
}

async fn a_call_is_removed_once(database: &Database) {
    let servers = [database.server().await, database.server().await];
    let add = || servers[0].commit(|transaction| transaction.add_call(call_to(1, b"")));
    add().await.unwrap();
    let (id, _) = servers[1].calls_to(&[1], 1).await.remove(0);

    let twice = servers[0].commit(|transaction| {
        transaction.remove_call(id);
        transaction.remove_call(id);
    });
    assert_fails(twice.await, StoreErrorKind::Conflict);

    let pass_on = |at: usize| {
        servers[at].commit(move |transaction| {
            transaction.remove_call(id);
            transaction.add_call(call_to(2, b""));
        })
    };
    let (first, second) = tokio::join!(pass_on(0), pass_on(1));
    assert_ne!(first.is_ok(), second.is_ok());
    assert_fails(first.and(second), StoreErrorKind::Conflict);
    let calls = servers[0].calls_to(&[1, 2], 9).await;
    assert_eq!(without_ids(calls.clone()), [call_to(2, b"")]);

    let (last_id, _) = calls[0];
    servers[0].commit(|transaction| transaction.remove_call(last_id)).await.unwrap();
    add().await.unwrap();
    assert!(servers[0].calls_to(&[1], 1).await[0].0 > last_id);
}

async fn a_renamed_entity_keeps_its_calls(database: &Database) {
    let old = database.server().await;
    let call = StoredCall { sender: Some(hero(2)), ..call_to(1, b"") };
    old.commit(|transaction| transaction.add_call(call.clone())).await.unwrap();

    let renamed = release(&[(r#"name="Hero""#, r#"name="Knight" renamedFrom="Hero""#)]);
    let new = Server::new(Store::open(&database.url, &renamed).await.unwrap(), &renamed, "Knight");
    let late = old.commit(|transaction| transaction.add_call(call.clone()));
    assert_fails(late.await, StoreErrorKind::Fenced);

    let knight = |row| RowAddress { entity: "Knight".into(), row: RowId(row) };
    let expected = StoredCall { receiver: knight(1), sender: Some(knight(2)), ..call };
    assert_eq!(without_ids(new.calls_to(&[1], 9).await), [expected]);
}

async fn a_release_answers_a_sender_that_it_lacks(database: &Database) {
    let old = database.server().await;
    let bank = r#"<entity name="Bank"><property name="gold" type="uint32" side="base" persistent="true"/></entity></protocol>"#;
    let new = Server::join(&database.url, &release(&[("</protocol>", bank)])).await.unwrap();
    let bank = RowAddress { entity: "Bank".into(), row: RowId(4) };
    let call = StoredCall { sender: Some(bank.clone()), ..call_to(1, b"") };
    new.commit(|transaction| transaction.add_call(call)).await.unwrap();

    let (id, call) = old.calls_to(&[1], 1).await.remove(0);
    let answered = old.commit(|transaction| {
        transaction.remove_call(id);
        transaction.add_call(StoredCall { receiver: call.sender.unwrap(), ..call_to(0, b"") });
    });
    answered.await.unwrap();
    assert_eq!(old.store.called_rows(Duration::ZERO, 9).await.unwrap(), []);
    assert_eq!(new.store.called_rows(Duration::ZERO, 9).await.unwrap(), [bank]);
}

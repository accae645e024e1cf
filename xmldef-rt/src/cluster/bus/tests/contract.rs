//! What every bus must do.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::join_all;
use futures_util::stream::BoxStream;
use futures_util::{FutureExt, StreamExt};

use crate::cluster::bus::{Broker, Bus, Change, Entry, MAX_KEY, MAX_VALUE};
use crate::cluster::error::BusErrorKind;

/// Fails a test that would otherwise hang.
pub async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(60), future).await.expect("it took a minute")
}

pub fn text(value: &str) -> Option<Bytes> {
    Some(Bytes::copy_from_slice(value.as_bytes()))
}

pub fn changed(key: &str, revision: u64, value: Option<Bytes>) -> Change {
    Change::Key { key: key.into(), revision, value }
}

/// The keys that a new watcher has when it has caught up.
pub async fn snapshot(changes: &mut BoxStream<'static, Change>) -> BTreeMap<String, Bytes> {
    let mut keys = BTreeMap::new();
    let mut latest = 0;
    while let Change::Key { key, revision, value } = soon(changes.next()).await.unwrap() {
        assert!(revision > latest);
        latest = revision;
        match value {
            Some(value) => keys.insert(key, value),
            None => keys.remove(&key),
        };
    }
    keys
}

/// Publishes until the payload arrives, since any one message may be lost.
pub async fn carry(from: &dyn Bus, to: u64, inbox: &mut BoxStream<'static, Bytes>, payload: Bytes) {
    soon(async {
        loop {
            from.publish(to, payload.clone());
            tokio::time::sleep(Duration::from_millis(20)).await;
            while let Some(received) = inbox.next().now_or_never() {
                if received.unwrap() == payload {
                    return;
                }
            }
        }
    })
    .await;
}

pub async fn check_contract(broker: &Broker) {
    let missing = broker.connect_existing("game").await.err().unwrap();
    assert_eq!(missing.kind(), BusErrorKind::NoCluster, "{missing}");
    assert_eq!(broker.cluster_names().await.unwrap(), [""; 0]);

    let started_together = join_all((0..5).map(|_| broker.connect("game"))).await;
    let buses = Vec::from_iter(started_together.into_iter().map(Result::unwrap));
    let reader = broker.connect_existing("game").await.unwrap();
    let mut changes = reader.watch();
    assert_eq!(snapshot(&mut changes).await, BTreeMap::new());

    compares_and_sets(&*buses[0], &*reader, &mut changes).await;
    for round in 0..30 {
        // Most rounds find a key that the round before deleted.
        let key = format!("race {}", round / 10);
        let created = race(&buses, &key, None, text("new")).await;
        let updated = race(&buses, &key, Some(created), text("mine")).await;
        race(&buses, &key, Some(updated), None).await;
    }
    keeps_any_key(&*buses[0], &*reader).await;

    let mut inbox = reader.subscribe(u64::MAX).await.unwrap();
    let mut other_inbox = reader.subscribe(1).await.unwrap();
    carry(&*buses[1], u64::MAX, &mut inbox, vec![7; MAX_VALUE].into()).await;
    assert_eq!(other_inbox.next().now_or_never(), None);
}

/// Has all the buses make one swap at once, and gives the revision of the only winner.
async fn race(
    buses: &[Arc<dyn Bus>],
    key: &str,
    expected: Option<u64>,
    value: Option<Bytes>,
) -> u64 {
    let outcomes = join_all(buses.iter().map(|bus| bus.swap(key, expected, value.clone()))).await;
    let winners = Vec::from_iter(outcomes.into_iter().filter_map(Result::unwrap));
    assert_eq!(winners.len(), 1, "{key} from {expected:?}");
    winners[0]
}

async fn compares_and_sets(
    bus: &dyn Bus,
    other: &dyn Bus,
    changes: &mut BoxStream<'static, Change>,
) {
    assert_eq!(bus.read("a").await, Ok(None));
    assert_eq!(bus.swap("a", Some(0), text("0")).await, Ok(None));
    assert_eq!(bus.swap("a", Some(1), text("0")).await, Ok(None));

    let first = bus.swap("a", None, text("1")).await.unwrap().unwrap();
    assert_eq!(other.read("a").await, Ok(Some(Entry { revision: first, value: "1".into() })));
    assert_eq!(soon(changes.next()).await, Some(changed("a", first, text("1"))));
    assert_eq!(other.swap("a", None, text("2")).await, Ok(None));

    let second = other.swap("a", Some(first), text("")).await.unwrap().unwrap();
    assert_eq!(bus.read("a").await, Ok(Some(Entry { revision: second, value: Bytes::new() })));
    assert_eq!(soon(changes.next()).await, Some(changed("a", second, text(""))));
    assert_eq!(bus.swap("a", Some(first), None).await, Ok(None));

    let deleted = bus.swap("a", Some(second), None).await.unwrap().unwrap();
    assert_eq!(other.read("a").await, Ok(None));
    assert_eq!(soon(changes.next()).await, Some(changed("a", deleted, None)));
    assert_eq!(bus.swap("a", Some(second), text("3")).await, Ok(None));

    let again = bus.swap("a", None, text("4")).await.unwrap().unwrap();
    assert_eq!(soon(changes.next()).await, Some(changed("a", again, text("4"))));
    assert!(first < second && second < deleted && deleted < again);
    bus.swap("a", Some(again), None).await.unwrap().unwrap();
}

async fn keeps_any_key(bus: &dyn Bus, other: &dyn Bus) {
    let mut expected = BTreeMap::new();
    for key in ["", ".", "a.b", "a.*", ">", "A", "_41", "a b\r\n\0", "金币", "epoch", "swept"] {
        expected.insert(key.to_owned(), Bytes::from(key));
    }
    expected.insert("é".repeat(MAX_KEY / 2), vec![0xff; MAX_VALUE].into());
    // More than NATS is asked for at a time.
    for number in 0..300 {
        expected.insert(format!("entity/{number}"), number.to_string().into());
    }
    for (key, value) in &expected {
        bus.swap(key, None, Some(value.clone())).await.unwrap().unwrap();
        assert_eq!(other.read(key).await.unwrap().unwrap().value, value);
    }
    assert!(snapshot(&mut other.watch()).await == expected);

    let long_key = bus.read(&"k".repeat(MAX_KEY + 1)).await.unwrap_err();
    assert_eq!(long_key.to_string(), "a key has 513 bytes, and the limit is 512");
    let long_value = bus.swap("k", None, Some(vec![0; MAX_VALUE + 1].into())).await.unwrap_err();
    assert_eq!(long_value.kind(), BusErrorKind::Invalid);
}

pub async fn check_names_are_apart(broker: &Broker) {
    let longest = "界".repeat(21) + ".";
    let names = ["*", "../a b", ">", "A", "a", "a.1", &longest];
    let mut members = Vec::new();
    for name in names {
        let bus = broker.connect(name).await.unwrap();
        bus.swap("name", None, text(name)).await.unwrap().unwrap();
        let inbox = bus.subscribe(1).await.unwrap();
        members.push((name, bus, inbox));
    }
    for (name, bus, _) in &members {
        // A connection's own subscription is in place before what it publishes next.
        bus.publish(1, text(name).unwrap());
        let keys = snapshot(&mut bus.watch()).await;
        assert_eq!(keys, BTreeMap::from([("name".into(), text(name).unwrap())]));
    }
    for (name, _, inbox) in &mut members {
        assert_eq!(soon(inbox.next()).await, text(name));
        assert_eq!(inbox.next().now_or_never(), None);
    }
    assert_eq!(broker.cluster_names().await.unwrap(), names);
    for name in [String::new(), "n".repeat(65)] {
        assert_eq!(broker.connect(&name).await.err().unwrap().kind(), BusErrorKind::Invalid);
    }
}

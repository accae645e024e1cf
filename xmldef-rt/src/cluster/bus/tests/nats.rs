//! The bus on real servers, while they work and while they fail.

use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::stream::BoxStream;
use futures_util::{FutureExt, StreamExt};
use serde_json::Value;
use tokio::time::sleep;

use super::contract::{
    carry, changed, check_contract, check_names_are_apart, snapshot, soon, text,
};
use super::servers::NatsServers;
use crate::cluster::bus::nats::{NatsBus, Settings};
use crate::cluster::bus::{Broker, Bus, Change};

/// Sets a key as a node would, settling each unknown outcome by a read.
async fn set(bus: &dyn Bus, key: &str, value: &str) -> u64 {
    soon(async {
        loop {
            match bus.read(key).await {
                Ok(Some(entry)) if entry.value == value => return entry.revision,
                Ok(entry) => {
                    _ = bus.swap(key, entry.map(|entry| entry.revision), text(value)).await
                }
                Err(_) => sleep(Duration::from_millis(50)).await,
            }
        }
    })
    .await
}

/// Checks that a write, its change and a message all get through.
async fn check_works(
    writer: &dyn Bus,
    changes: &mut BoxStream<'static, Change>,
    inbox: &mut BoxStream<'static, bytes::Bytes>,
    value: &str,
) {
    let revision = set(writer, "state", value).await;
    assert_eq!(soon(changes.next()).await, Some(changed("state", revision, text(value))));
    carry(writer, 1, inbox, text(value).unwrap()).await;
}

/// What a server says of its only stream.
fn stream_report(servers: &NatsServers, index: usize) -> Value {
    let report = servers.monitor(index, "/jsz?streams=true&config=true").unwrap();
    serde_json::from_str::<Value>(&report).unwrap()["account_details"][0]["stream_detail"][0].take()
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn one_server_keeps_the_contract() {
    let servers = NatsServers::start(1);
    check_contract(&Broker::nats(servers.urls())).await;
    assert_eq!(stream_report(&servers, 0)["config"]["num_replicas"], 1);
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn games_share_a_broker_without_seeing_each_other() {
    let servers = NatsServers::start(1);
    check_names_are_apart(&Broker::nats(servers.urls())).await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn three_servers_keep_the_contract_and_outlive_their_leader() {
    let mut servers = NatsServers::start(3);
    check_contract(&Broker::nats(servers.urls())).await;
    let leader = servers.leader();
    assert_eq!(stream_report(&servers, leader)["config"]["num_replicas"], 3);

    // The watcher knows only the server that dies, and must learn of the others from it.
    let watcher = Broker::nats(servers.url(leader)).connect("game").await.unwrap();
    let writer = Broker::nats(servers.urls()).connect("game").await.unwrap();
    let mut inbox = watcher.subscribe(1).await.unwrap();
    let mut changes = watcher.watch();
    let mut keys = snapshot(&mut changes).await;
    check_works(&*writer, &mut changes, &mut inbox, "before").await;

    servers.kill(leader);
    check_works(&*writer, &mut changes, &mut inbox, "after").await;
    let late = Broker::nats(servers.urls()).connect("game").await.unwrap();
    keys.insert("state".into(), "after".into());
    assert!(snapshot(&mut late.watch()).await == keys);
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_bus_goes_on_after_its_server_freezes_or_restarts() {
    let mut servers = NatsServers::start(1);
    let bus = Broker::nats(servers.urls()).connect("game").await.unwrap();
    let mut inbox = bus.subscribe(1).await.unwrap();
    let mut changes = bus.watch();
    snapshot(&mut changes).await;

    servers.pause(0);
    assert!(soon(bus.swap("state", Some(u64::MAX), None)).await.is_err());
    servers.resume(0);
    check_works(&*bus, &mut changes, &mut inbox, "thawed").await;

    servers.stop(0);
    assert!(soon(bus.read("state")).await.is_err());
    for _ in 0..10_000 {
        bus.publish(1, "stale".into());
    }
    servers.restart(0);
    set(&*bus, "state", "thawed").await;
    assert_eq!(inbox.next().now_or_never(), None, "nothing is kept while the broker is away");
    check_works(&*bus, &mut changes, &mut inbox, "restarted").await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn an_old_revision_matches_nothing_in_a_bucket_that_was_made_again() {
    let mut servers = NatsServers::start(1);
    let broker = Broker::nats(servers.urls());
    broker.connect("game").await.unwrap();
    let old = broker.connect_existing("game").await.unwrap();
    let mut revision = 0;
    for round in 0..5 {
        revision = set(&*old, "lease", &round.to_string()).await;
    }
    servers.wipe(0);
    servers.restart(0);
    assert!(soon(old.swap("lease", Some(revision), text("old"))).await.is_err());

    let new = broker.connect("game").await.unwrap();
    let mut round = 0;
    while set(&*new, "lease", &round.to_string()).await < revision {
        round += 1;
    }
    let current = new.read("lease").await.unwrap().unwrap();
    set(&*old, "left over", "old").await;
    assert_eq!(old.swap("lease", Some(current.revision), text("old")).await, Ok(None));
    assert_eq!(snapshot(&mut new.watch()).await, BTreeMap::from([("lease".into(), current.value)]));
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn old_delete_markers_are_purged_and_nothing_else() {
    let servers = NatsServers::start(1);
    let settings = Settings { urls: servers.urls(), ..Settings::default() };
    let mut bus = NatsBus::connect(&settings, "game").await.unwrap();
    let mut expected = BTreeMap::new();
    for number in 0..200 {
        let key = number.to_string();
        let revision = set(&bus, &key, "first").await;
        bus.swap(&key, Some(revision), None).await.unwrap().unwrap();
        if number % 10 == 0 {
            set(&bus, &key, "second").await;
            expected.insert(key, "second".into());
        }
    }
    // The bucket has two keys of its own.
    let stored = || stream_report(&servers, 0)["state"]["messages"].as_u64().unwrap() - 2;
    assert_eq!(stored(), 200);
    bus.sweep_every(Duration::from_millis(50));
    soon(async {
        while stored() > 20 {
            sleep(Duration::from_millis(50)).await;
        }
    })
    .await;
    assert_eq!(snapshot(&mut bus.watch()).await, expected);
    assert!(bus.swap("1", None, text("third")).await.unwrap().is_some());
}

//! How a cluster starts and stops, and how a node that cannot join says so.

use std::fs;

use super::market::Market;
use super::nats::{NatsServers, free_port};
use super::process::Watched;
use crate::database::Database;

#[tokio::test]
#[ignore = "needs nats-server"]
async fn two_nodes_share_an_sqlite_file_and_a_lone_broker() {
    let mut market = Market::open(1, 2, Database::sqlite().await, 15).await;
    market.trade(10).await;
    market.start_trading().await;
    market.close().await;
}

#[tokio::test]
#[ignore = "needs nats-server, and a PostgreSQL server named by XMLDEF_POSTGRES"]
async fn all_nodes_start_again_after_all_have_stopped_or_died() {
    let mut market = Market::open(1, 3, Database::beside("XMLDEF_POSTGRES").await, 5).await;
    market.start_trading().await;

    market.stop_all_nodes().await;
    market.start_all_nodes();
    market.until_all_trade().await;

    market.nodes.clear();
    market.start_all_nodes();
    market.until_all_trade().await;
    market.close().await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn the_nodes_exit_when_the_broker_has_lost_its_data() {
    let mut market = Market::open(1, 2, Database::sqlite().await, 15).await;
    market.start_trading().await;

    market.nats.wipe(0);
    market.nats.restart(0);
    for node in 0..2 {
        assert_eq!(market.until_node_exits(node).await, Some(1));
        assert!(market.nodes[node].has_logged(&["error: ", "the broker has lost its keys"]));
    }
    market.start_all_nodes();
    market.until_all_trade().await;
    market.close().await;
}

#[test]
#[ignore = "needs nats-server"]
fn a_broker_that_cannot_be_used_is_named() {
    assert_is_refused(&format!("nats://127.0.0.1:{}", free_port()), "cannot reach NATS");

    let plain = NatsServers::start_with(1, "");
    assert_is_refused(&plain.urls(), "has JetStream turned off");

    let guarded = NatsServers::start_with(1, "jetstream {}\nauthorization { token: right }");
    assert_is_refused(&guarded.urls(), "refuses the credentials");
    assert_is_refused(&guarded.urls().replace("//", "//wrong@"), "refuses the credentials");
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_node_on_another_database_is_refused() {
    let nats = NatsServers::start(1);
    let database = Database::sqlite().await;
    let first = Watched::node("127.0.0.1:0", &nats.urls(), &database.url, 15);
    let cause = format!("its node \"{}\" is on another database", first.address());
    assert_is_refused(&nats.urls(), &cause);
}

/// Checks that a node exits with one line that has `cause`, before it has made its database.
#[track_caller]
fn assert_is_refused(nats: &str, cause: &str) {
    let folder = tempfile::tempdir().unwrap();
    let database = folder.path().join("game.sqlite");
    let mut node = Watched::node("127.0.0.1:0", nats, database.to_str().unwrap(), 15);
    let (code, log) = node.finish();
    assert_eq!(code, Some(1));
    assert!(log.len() == 1 && log[0].starts_with("error: ") && log[0].contains(cause), "{log:?}");
    assert_eq!(node.output.iter().count(), 0);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

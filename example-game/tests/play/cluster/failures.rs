//! Three nodes on three NATS servers and PostgreSQL, each of which fails in turn while bots trade.

use super::market::Market;
use crate::database::Database;

/// In seconds. It keeps the tests quick, but would not outlast a broker's election.
const SHORT_LEASE: u64 = 5;
const DEFAULT_LEASE: u64 = 15;

async fn trading_market(lease: u64) -> Market {
    let mut market = Market::open(3, 3, Database::beside("XMLDEF_POSTGRES").await, lease).await;
    market.start_trading().await;
    market
}

#[tokio::test]
#[ignore = "needs nats-server, and a PostgreSQL server named by XMLDEF_POSTGRES"]
async fn each_node_is_killed() {
    let mut market = trading_market(SHORT_LEASE).await;
    for node in 0..3 {
        market.nodes[node].signal("KILL");
        market.until_node_exits(node).await;
        market.until_each_bot_trades().await;
        market.restart_node(node).await;
        market.until_all_trade().await;
    }
    market.close().await;
}

#[tokio::test]
#[ignore = "needs nats-server, and a PostgreSQL server named by XMLDEF_POSTGRES"]
async fn each_node_hangs_past_its_lease() {
    let mut market = trading_market(SHORT_LEASE).await;
    for node in 0..3 {
        let name = market.addresses[node].clone();
        market.nodes[node].signal("STOP");
        let is_taken_for_dead = |market: &mut Market| {
            let words = ["has taken a node for dead", &name];
            market.nodes.iter_mut().any(|other| other.has_logged(&words))
        };
        market.until("a node is taken for dead", is_taken_for_dead).await;
        // It wakes up while the others claim its rows.
        market.nodes[node].signal("CONT");
        assert_eq!(market.until_node_exits(node).await, Some(1));
        assert!(market.nodes[node].has_logged(&["error: "]));
        market.restart_node(node).await;
        market.until_all_trade().await;
    }
    market.close().await;
}

#[tokio::test]
#[ignore = "needs nats-server, and a PostgreSQL server named by XMLDEF_POSTGRES"]
async fn each_broker_is_killed_and_hangs() {
    let mut market = trading_market(DEFAULT_LEASE).await;
    for broker in 0..3 {
        market.nats.kill(broker);
        until_others_take_over(&mut market).await;
        market.nats.restart(broker);
        until_healthy(&mut market).await;

        market.nats.pause(broker);
        until_others_take_over(&mut market).await;
        market.nats.resume(broker);
        until_healthy(&mut market).await;
    }
    // That each node exits with 0 shows that none has lost its lease.
    market.close().await;
}

/// Waits until the other brokers have a leader, and the nodes have found them.
async fn until_others_take_over(market: &mut Market) {
    market.until_all_trade().await;
    market.nats.leader();
    market.until_all_trade().await;
}

async fn until_healthy(market: &mut Market) {
    let is_healthy = |market: &mut Market| {
        let health = |broker| market.nats.monitor(broker, "/healthz").unwrap_or_default();
        (0..3).all(|broker| health(broker).contains("\"ok\""))
    };
    market.until("the brokers are healthy", is_healthy).await;
}

#[tokio::test]
#[ignore = "needs nats-server, and a PostgreSQL server named by XMLDEF_POSTGRES"]
async fn each_node_is_replaced() {
    let mut market = trading_market(DEFAULT_LEASE).await;
    for node in 0..3 {
        market.nodes[node].signal("TERM");
        assert_eq!(market.until_node_exits(node).await, Some(0));
        market.restart_node(node).await;
        market.until_all_trade().await;
    }
    for node in &mut market.nodes {
        assert!(!node.has_logged(&["for dead"]));
    }
    market.close().await;
}

//! Routes between servers, broadcasts, and the report of a cluster.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::harbour::{HANG, Harbour, Release, client_router, link_server, number, routes, text};
use crate::cluster::{Broker, Cluster};
use crate::connection::{Code, Failure};
use crate::node::TestNode;
use crate::tokio::throttle::count_fan_out;

async fn find(harbour: &mut Harbour, from: usize) -> usize {
    let node = harbour.cluster[from].node();
    let found = harbour.cluster.until(node.call_server::<routes::AdminFind>(&number(0))).await;
    found.unwrap().number as usize
}

#[tokio::test]
async fn a_route_between_servers_goes_to_its_target_and_else_stays() {
    let mut harbour = Harbour::start().await;
    assert_eq!(find(&mut harbour, 1).await, 1);
    let shop = harbour.add_shop().await;
    for from in 0..=shop {
        assert_eq!(find(&mut harbour, from).await, shop);
    }
    let node = harbour.cluster[1].node();
    let counting = async {
        let mut items = node.stream_from_server::<routes::AdminCount>(&number(500)).await.unwrap();
        for expected in 0..500 {
            assert_eq!(items.next().await.unwrap(), Some(number(expected)));
        }
        assert_eq!(items.next().await.unwrap(), None);
        // It is larger than a pipe's window.
        let link = node.link_to(Some("shop")).await.unwrap();
        link.send::<routes::AdminNote>(&text(&"x".repeat(900_000))).unwrap();
        node.send_to_server::<routes::AdminNote>(&text("here")).await.unwrap();
    };
    harbour.cluster.until(counting).await;
    harbour.wait_until(|log| log.notes.lock().unwrap().len() == 2).await;
    let mut notes = Vec::from_iter(
        harbour.log.notes.lock().unwrap().iter().map(|(node, note)| (*node as usize, note.len())),
    );
    notes.sort_unstable();
    assert_eq!(notes, [(1, 4), (shop, 900_000)]);
}

#[tokio::test]
async fn a_dead_server_fails_its_calls_and_the_next_goes_elsewhere() {
    let mut harbour = Harbour::start().await;
    let shops = [harbour.add_shop().await, harbour.add_shop().await];
    let first = find(&mut harbour, 0).await;
    assert_eq!(find(&mut harbour, 0).await, first);
    let node = harbour.cluster[0].node();
    let call =
        tokio::spawn(async move { node.call_server::<routes::AdminFind>(&number(HANG)).await });
    harbour.wait_until(|log| log.hanging.load(Ordering::Relaxed) == 1).await;
    harbour.cluster.crash(first).await;
    let Err(Failure::Status(status)) = harbour.cluster.until(call).await.unwrap() else { panic!() };
    assert_eq!(status.code(), Code::CONNECTION_LOST);

    let second = find(&mut harbour, 0).await;
    assert!(second != first && shops.contains(&second));
    harbour.cluster.stop(second).await.unwrap();
    assert_eq!(find(&mut harbour, 0).await, 0);
}

#[tokio::test]
async fn a_lone_node_serves_its_own_routes_and_broadcasts() {
    let release = Release::first();
    let node = TestNode::start(release.builder()).await.unwrap();
    assert_eq!(node.link_to(None).await.unwrap_err().code(), Code::NOT_SENT);
    let log = Arc::default();
    node.serve_servers(&link_server(release.contract.clone(), 7, &log));
    assert_eq!(node.call_server::<routes::AdminFind>(&number(0)).await.unwrap(), number(7));

    let server = node.server(release.contract, client_router(&node, 7, &log)).unwrap();
    let (heard, mut news) = tokio::sync::mpsc::unbounded_channel();
    let pushes = crate::tokio::Router::new().on_send(routes::NewsFlash, move |_, flash| {
        heard.send(flash).unwrap();
        async {}
    });
    let ann = node.connect_with(&server, pushes, |client| client).await.unwrap();
    let code = "xmldef.attach(peer, 'Avatar', { name = 'ann' }, {})
        xmldef.broadcast_to_all('News.flash', { text = 'hello' })
        return xmldef.call_server('Admin.find', {}).number";
    assert_eq!(ann.peer().call::<routes::ScriptRun>(&text(code)).await.unwrap(), text("7"));
    assert_eq!(news.try_recv().unwrap(), text("hello"));

    node.stop().await.unwrap();
    assert_eq!(node.link_to(None).await.unwrap_err().code(), Code::NOT_SENT);
}

#[tokio::test]
async fn a_broadcast_reaches_each_player_once_even_one_that_moves() {
    let mut harbour = Harbour::start().await;
    let mut players = Vec::new();
    for gateway in 0..3 {
        players.push(harbour.log_in(gateway, &format!("ann{gateway}")).await);
    }
    let stranger = harbour.connect(1).await;
    harbour.handle(&stranger, "return 1").await;
    harbour.travel(&mut players[0], "south").await;

    let travel = text(
        "xmldef.turn(function() xmldef.entity_of(peer):enter_space(xmldef.find_space('south')) end)",
    );
    let travelling = players[2].peer().call::<routes::ScriptRun>(&travel);
    let mut expected = Vec::new();
    for round in 0..60 {
        harbour.cluster[round % 3].broadcast::<routes::NewsFlash>(&text(&round.to_string()));
        expected.push(round.to_string());
        harbour.cluster.broker.deliver();
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
    harbour.cluster.until(travelling).await.unwrap();
    harbour.handle(&stranger, "xmldef.broadcast_to_all('News.flash', { text = 'last' })").await;
    expected.push("last".into());
    expected.sort();
    for player in &mut players {
        harbour.sync(player).await;
        let mut news = player.news();
        news.sort();
        assert_eq!(news, expected);
    }
    assert!(stranger.news().is_empty());

    harbour.cluster.advance(Duration::from_secs(3)).await;
    let flash = text(&"x".repeat(98));
    for index in 0..3 {
        let ((), cost) =
            count_fan_out(0, || harbour.cluster[index].broadcast::<routes::NewsFlash>(&flash));
        assert_eq!(cost, 300);
    }
}

#[tokio::test]
async fn a_report_lists_the_nodes_and_tells_which_are_silent() {
    let mut harbour = Harbour::start().await;
    let _ann = harbour.log_in(2, "ann").await;
    harbour.cluster.advance(Duration::from_secs(1)).await;
    harbour.cluster.crash(1).await;
    let broker = Broker::from_memory(harbour.cluster.broker.clone());
    let reporting = tokio::spawn(async move { broker.report_all().await });
    harbour.cluster.advance(Duration::from_millis(1100)).await;
    let reports = reporting.await.unwrap().unwrap();
    let [north, south, gateway] = &reports[0].nodes[..] else { panic!("{reports:?}") };
    assert!(north.is_founder && north.spaces == ["north"] && north.sessions == 1, "{north:?}");
    assert!(!south.is_renewing && south.spaces == ["south"], "{south:?}");
    assert!(!gateway.has_world && gateway.connections == 1, "{gateway:?}");

    let broker = Broker::in_memory();
    let node = Release::first()
        .builder()
        .join(Cluster::new(broker.clone()), "sqlite::memory:")
        .await
        .unwrap();
    assert_eq!(broker.report("harbour").await.unwrap().nodes.len(), 1);
    assert!(broker.report("dock").await.unwrap_err().to_string().contains("no cluster named"));
    node.stop().await.unwrap();
}

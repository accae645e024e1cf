//! What operators see of a node: its metrics, its health and its warning of slow ticks.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use metrics_exporter_prometheus::PrometheusBuilder;
use xmldef_rt::entity::{Ref, World};
use xmldef_rt::node::{self, Health, Node, NodeBuilder, NodeErrorKind, TestNode};
use xmldef_rt::tokio::Router;

use super::game::{SECOND, connect_with_peer};
use super::manual;
use super::manual::entities::SCHEMA;
use super::manual::entities::avatar::{Avatar, Base, BaseBehaviour, Property, base::Buy};
use super::manual::world::{Order, Receipt, Refusal};

const TICK: Duration = Duration::from_millis(50);
const PATIENCE: Duration = Duration::from_secs(60);

/// Its `each_tick` sleeps for as many milliseconds as it has gold.
struct Shopper;

impl BaseBehaviour for Shopper {
    fn buy(&mut self, this: &mut Base<'_>, order: Order) -> Result<Receipt, Refusal> {
        if order.item == "time" {
            thread::sleep(10 * TICK);
        }
        this.set_gold(this.gold.checked_sub(30).ok_or(Refusal::TooPoor)?);
        Ok(Receipt { price: 30 })
    }

    fn each_tick(&mut self, this: &mut Base<'_>, _: Duration) {
        thread::sleep(Duration::from_millis(this.gold.into()));
    }
}

fn builder() -> NodeBuilder {
    let mut world = World::new(&SCHEMA);
    world.base_behaviour::<Avatar>(|| Box::new(Shopper));
    Node::builder(world, manual::DESCRIPTOR)
}

fn with_gold(gold: u32) -> Avatar {
    let mut avatar = Avatar::default();
    avatar.base.gold = gold;
    avatar
}

#[track_caller]
fn sample(page: &str, series: &str) -> f64 {
    let value = page.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
    value.unwrap_or_else(|| panic!("no {series} in:\n{page}")).parse().unwrap()
}

/// The status and the body.
fn get(address: SocketAddr, path: &str) -> (u16, String) {
    let response = exchange(address, format!("GET {path} HTTP/1.1\r\nHost: node\r\n\r\n"));
    let (head, body) = response.split_once("\r\n\r\n").unwrap();
    (head.split(' ').nth(1).unwrap().parse().unwrap(), body.into())
}

fn exchange(address: SocketAddr, request: String) -> String {
    let mut stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response
}

#[track_caller]
fn wait_until(is_done: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < PATIENCE, "it never happened");
        thread::sleep(TICK);
    }
}

/// Leaves a change that no checkpoint can write.
async fn change_while_the_database_is_away(node: &mut TestNode) {
    let keep = |_: &mut World, avatar: Ref<Avatar>| node::Result::Ok(avatar);
    let avatar = node.create(with_gold(0), keep).await.unwrap();
    node.set_database_away(true);
    let handle = node.node();
    tokio::spawn(async move {
        let _: node::Result = handle
            .turn(move |world| {
                world.base(avatar).unwrap().set_gold(1);
                Ok(())
            })
            .await;
    });
    tokio::task::yield_now().await;
}

#[tokio::test]
async fn the_metrics_count_what_a_player_does() {
    let recorder = PrometheusBuilder::new().build_recorder();
    let _guard = metrics::set_default_local_recorder(&recorder);
    let mut node = TestNode::start(builder()).await.unwrap();
    let server = node.server(manual::handlers::contract(), Router::new()).unwrap();
    let (mut client, peer) = connect_with_peer(&node, server).await;
    node.attach_or_create(&peer, Property::Name("Ann".into()), with_gold(50)).await.unwrap();
    let buy = || Buy(Order { item: "rope".repeat(250) });
    assert!(client.ask::<Avatar, _>(buy()).await.is_ok());
    assert!(client.ask::<Avatar, _>(buy()).await.is_err());
    node.advance(3 * SECOND).await;

    let page = recorder.handle().render();
    for (series, value) in [
        ("xmldef_tick_seconds_count", 60),
        ("xmldef_paused", 0),
        (r#"xmldef_rule_runs_total{rule="Avatar.base.buy"}"#, 2),
        (r#"xmldef_rule_runs_total{rule="Avatar.base.created"}"#, 1),
        ("xmldef_checkpoint_rows_total", 2),
        ("xmldef_checkpoint_write_seconds_count", 2),
        (r#"xmldef_entities{type="Avatar"}"#, 1),
        ("xmldef_held_rows", 1),
        ("xmldef_sessions", 1),
        (r#"xmldef_world_faults_total{kind="undone_turns"}"#, 1),
        (r#"xmldef_connections{listener="clients"}"#, 1),
        (r#"xmldef_server_faults_total{listener="clients",kind="invalid"}"#, 0),
    ] {
        assert_eq!(sample(&page, series), f64::from(value), "{series}");
    }
    assert!(sample(&page, r#"xmldef_requests_total{listener="clients"}"#) >= 2.0);
    let received = sample(&page, r#"xmldef_received_bytes_total{listener="clients"}"#);
    assert!((2000.0..3000.0).contains(&received), "{received}");
    assert!(sample(&page, r#"xmldef_sent_bytes_total{listener="clients"}"#) > 0.0);
    assert!(sample(&page, "xmldef_checkpoint_lag_seconds") <= 1.0);
    assert!(!page.contains("Ann") && !page.contains("rope"));

    let manual = include_str!("../../../../docs/operating.md");
    for line in page.lines().filter_map(|line| line.strip_prefix("# TYPE ")) {
        let name = line.split(' ').next().unwrap();
        assert!(manual.contains(&format!("`{name}`")), "the manual lacks {name}");
        assert!(page.contains(&format!("# HELP {name} ")), "{name} is not described");
    }

    client.disconnect().await;
    node.advance(70 * SECOND).await;
    let page = recorder.handle().render();
    for series in ["xmldef_sessions", "xmldef_held_rows", r#"xmldef_entities{type="Avatar"}"#] {
        assert_eq!(sample(&page, series), 0.0, "{series}");
    }
}

#[tokio::test]
async fn the_lag_grows_while_the_database_is_away() {
    let recorder = PrometheusBuilder::new().build_recorder();
    let _guard = metrics::set_default_local_recorder(&recorder);
    let mut node = TestNode::start(builder()).await.unwrap();
    change_while_the_database_is_away(&mut node).await;
    node.advance(40 * SECOND).await;
    let page = recorder.handle().render();
    assert_eq!(sample(&page, "xmldef_checkpoint_lag_seconds"), 40.0);
    assert_eq!(sample(&page, "xmldef_paused"), 1.0);

    node.set_database_away(false);
    node.advance(SECOND).await;
    let page = recorder.handle().render();
    assert!(sample(&page, "xmldef_checkpoint_lag_seconds") <= 1.0);
    assert_eq!(sample(&page, "xmldef_paused"), 0.0);
}

#[tokio::test]
async fn the_health_check_fails_while_paused_and_once_stopped() {
    let mut node = TestNode::start(builder()).await.unwrap();
    let address = node.listen_for_metrics("0").await.unwrap();
    change_while_the_database_is_away(&mut node).await;
    node.advance(29 * SECOND).await;
    assert_eq!(get(address, "/health"), (200, "healthy\n".into()));
    node.advance(2 * SECOND).await;
    assert_eq!(get(address, "/health"), (503, "paused\n".into()));

    node.set_database_away(false);
    node.advance(SECOND).await;
    assert_eq!(node.health(), Health::Healthy);
    node.stop().await.unwrap();
    assert_eq!(get(address, "/health"), (503, "stopped\n".into()));
}

/// The runtime has one thread, so nothing of it runs meanwhile.
#[tokio::test]
async fn the_health_check_answers_while_a_rule_hangs() {
    let node = builder().start("sqlite::memory:").await.unwrap();
    let address = node.listen_for_metrics("0").await.unwrap();
    let (release, released) = mpsc::channel::<()>();
    let watcher = thread::spawn(move || {
        wait_until(|| get(address, "/health") == (503, "stuck\n".into()));
        drop(release);
    });
    node.read(move |_| _ = released.recv()).await.unwrap();
    watcher.join().unwrap();

    // A tick is overdue, and comes before the next input.
    tokio::time::sleep(TICK).await;
    node.read(|_| ()).await.unwrap();
    assert_eq!(node.health(), Health::Healthy);
}

#[tokio::test]
async fn the_endpoint_serves_the_node_s_metrics_and_the_game_s() {
    let mut node = TestNode::start(builder()).await.unwrap();
    let address = node.listen_for_metrics("0").await.unwrap();
    metrics::counter!("dragons_slain_total").increment(3);
    node.advance(SECOND).await;
    let _silent = TcpStream::connect(address).unwrap();
    assert!(exchange(address, "nonsense\r\n\r\n".into()).starts_with("HTTP/1.1 400"));
    assert_eq!(get(address, "/").0, 404);

    let (status, page) = get(address, "/metrics?from=prometheus");
    assert_eq!(status, 200);
    assert_eq!(sample(&page, "dragons_slain_total"), 3.0);
    // Other tests' nodes share this recorder.
    assert!(sample(&page, r#"xmldef_tick_seconds_bucket{le="+Inf"}"#) >= 20.0);
    assert!(page.contains("# HELP xmldef_tick_seconds "));
}

#[tokio::test]
async fn a_port_alone_is_on_loopback_and_a_bad_address_is_named() {
    let node = TestNode::start(builder()).await.unwrap();
    for address in ["0", ":0", " 0\n", "127.0.0.1:0"] {
        assert!(node.listen_for_metrics(address).await.unwrap().ip().is_loopback());
    }
    let taken = node.listen_for_metrics("0").await.unwrap().to_string();
    for address in [&taken, "70000", "127.0.0.1"] {
        let error = node.listen_for_metrics(address).await.unwrap_err();
        assert_eq!(error.kind(), NodeErrorKind::Faulty);
        assert!(error.to_string().contains(address), "{error}");
    }
}

/// The warnings of slow ticks on this thread.
#[derive(Clone, Default)]
struct Warnings(Arc<Mutex<Vec<u8>>>);

impl Write for Warnings {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl Warnings {
    fn capture(&self) -> tracing::subscriber::DefaultGuard {
        // While there is only one subscriber, tracing lets any thread's default decide for all.
        let silent = tracing_subscriber::fmt().with_writer(std::io::sink).finish();
        let _ = tracing::subscriber::set_global_default(silent);
        let writer = self.clone();
        let subscriber = tracing_subscriber::fmt().with_writer(move || writer.clone());
        tracing::subscriber::set_default(subscriber.finish())
    }

    fn all(&self) -> Vec<String> {
        let log = String::from_utf8(self.0.lock().unwrap().clone()).unwrap();
        log.lines().filter(|line| line.contains("a tick of 50ms took")).map(Into::into).collect()
    }
}

#[tokio::test]
async fn a_slow_tick_names_the_rule_whose_runs_took_longest_once_in_ten_seconds() {
    let warnings = Warnings::default();
    let _guard = warnings.capture();
    let mut node = TestNode::start(builder()).await.unwrap();
    let set_ticking = |is_ticking| {
        move |world: &mut World| {
            for avatar in Vec::from_iter(world.all::<Avatar>()) {
                world.base(avatar).unwrap().set_ticking(is_ticking);
            }
        }
    };
    node.play(|world| {
        for _ in 0..20 {
            world.create(with_gold(20));
        }
        // Longer than any one run of the hook.
        thread::sleep(Duration::from_millis(30));
    })
    .await;
    node.play(set_ticking(true)).await;
    node.advance(3 * TICK).await;
    let [warning] = &warnings.all()[..] else { panic!("{:?}", warnings.all()) };
    assert!(warning.contains("The slowest rule was `Avatar.base.each_tick`"), "{warning}");
    assert!(warning.contains(" in 20 runs unreported=0"), "{warning}");

    node.play(set_ticking(false)).await;
    node.advance(10 * SECOND - 3 * TICK).await;
    assert_eq!(warnings.all().len(), 1);
    node.play(set_ticking(true)).await;
    node.advance(TICK).await;
    let unreported = warnings.all()[1].rsplit_once("unreported=").unwrap().1.parse::<u32>();
    assert!(unreported.unwrap() >= 2);
}

#[tokio::test]
async fn a_slow_call_between_ticks_is_named_and_not_its_caller() {
    let warnings = Warnings::default();
    let _guard = warnings.capture();
    let mut node = TestNode::start(builder()).await.unwrap();
    node.play(|world| {
        let avatar = world.create(with_gold(30));
        world.base_of(avatar).call(Buy(Order { item: "time".into() }));
    })
    .await;
    node.advance(TICK).await;
    assert!(warnings.all()[0].contains("`Avatar.base.buy`"), "{:?}", warnings.all());
}

#[tokio::test]
async fn a_slow_handler_is_named_by_its_function_even_if_it_panics() {
    async fn count_the_stars(node: &Node) -> node::Result {
        node.turn(|_| {
            thread::sleep(10 * TICK);
            panic!("too many")
        })
        .await
    }

    let warnings = Warnings::default();
    let _guard = warnings.capture();
    let mut node = TestNode::start(builder()).await.unwrap();
    assert_eq!(count_the_stars(&node).await.unwrap_err().kind(), NodeErrorKind::Undone);
    node.advance(TICK).await;
    assert!(warnings.all()[0].contains("::count_the_stars`"), "{:?}", warnings.all());
}

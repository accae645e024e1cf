use bytes::Bytes;
use futures_util::stream::BoxStream;
use futures_util::{FutureExt, StreamExt};

use super::contract::{changed, check_contract, check_names_are_apart, text};
use crate::cluster::bus::{Broker, Bus, Change, Counters, Faults, MemoryBroker};

fn at_once<T>(future: impl Future<Output = T>) -> T {
    future.now_or_never().expect("it is ready")
}

fn arrived<T>(stream: &mut BoxStream<'static, T>) -> Vec<T> {
    Vec::from_iter(std::iter::from_fn(|| stream.next().now_or_never().flatten()))
}

#[tokio::test]
async fn it_keeps_the_contract() {
    check_contract(&Broker::in_memory()).await;
    check_names_are_apart(&Broker::in_memory()).await;
}

#[test]
fn by_default_it_needs_no_runtime_and_never_waits() {
    let bus = at_once(Broker::in_memory().connect("game")).unwrap();
    let mut inbox = at_once(bus.subscribe(1)).unwrap();
    let mut changes = bus.watch();
    bus.publish(1, "hello".into());
    assert_eq!(at_once(bus.swap("a", None, text("1"))), Ok(Some(1)));
    assert_eq!(arrived(&mut inbox), ["hello"]);
    assert_eq!(arrived(&mut changes), [Change::CaughtUp, changed("a", 1, text("1"))]);
}

#[test]
fn a_stepped_broker_moves_only_when_told() {
    let broker = MemoryBroker::stepped(1);
    let bus = broker.connect("game");
    let mut inbox = at_once(bus.subscribe(1)).unwrap();
    let mut changes = bus.watch();
    let mut swap = bus.swap("a", None, text("1"));
    let mut read = bus.read("a");
    bus.publish(1, "hello".into());
    assert!((&mut swap).now_or_never().is_none() && (&mut read).now_or_never().is_none());
    assert!(arrived(&mut inbox).is_empty() && arrived(&mut changes).is_empty());

    assert!(broker.deliver());
    assert!(!broker.deliver());
    assert_eq!(at_once(swap), Ok(Some(1)));
    assert_eq!(at_once(read).unwrap().unwrap().revision, 1);
    assert_eq!(arrived(&mut inbox), ["hello"]);
    assert_eq!(arrived(&mut changes), [Change::CaughtUp, changed("a", 1, text("1"))]);
    let expected = Counters { messages: 1, bytes: 5, reads: 1, swaps: 1, watch_deliveries: 1 };
    assert_eq!(broker.counters(), expected);
}

#[test]
fn outages_lose_messages_and_hold_changes_back() {
    let broker = MemoryBroker::immediate();
    let first = broker.connect("game");
    let second = broker.connect("game");
    let mut inbox = at_once(second.subscribe(2)).unwrap();
    let mut changes = second.watch();
    assert_eq!(arrived(&mut changes), [Change::CaughtUp]);

    broker.set_cut_off(2, true);
    first.publish(2, "lost".into());
    assert_eq!(at_once(first.swap("a", None, text("1"))), Ok(Some(1)));
    assert!(at_once(second.read("a")).is_err());
    assert_eq!(arrived(&mut changes), []);
    second.set_cut_off(false);
    assert_eq!(arrived(&mut changes), [changed("a", 1, text("1"))]);

    broker.set_down(true);
    first.publish(2, "lost".into());
    assert!(at_once(first.swap("a", Some(1), None)).is_err());
    broker.set_down(false);
    assert!(arrived(&mut inbox).is_empty());
    assert!(at_once(second.read("a")).unwrap().is_some());

    broker.wipe();
    assert_eq!(at_once(first.swap("a", Some(1), text("2"))), Ok(None));
    assert_eq!(arrived(&mut changes), []);
}

#[test]
fn a_failed_swap_lands_never_at_once_or_later() {
    for (faults, at_first, at_last) in [
        (Faults { swaps_failing_before: 1.0, ..Faults::default() }, 0, 0),
        (Faults { swaps_failing_after: 1.0, ..Faults::default() }, 1, 0),
        (Faults { swaps_landing_late: 1.0, ..Faults::default() }, 0, 1),
    ] {
        let broker = MemoryBroker::stepped(1);
        broker.set_faults(faults);
        let bus = broker.connect("game");
        let mut changes = bus.watch();
        let swap = bus.swap("a", None, text("1"));
        broker.deliver();
        assert!(at_once(swap).is_err());
        assert_eq!(arrived(&mut changes).len(), 1 + at_first);
        broker.next_step();
        broker.deliver();
        assert_eq!(arrived(&mut changes).len(), at_last);
    }
}

fn faulty_run(seed: u64) -> Vec<Bytes> {
    let broker = MemoryBroker::stepped(seed);
    broker.set_faults(Faults {
        lost_messages: 0.2,
        repeated_messages: 0.2,
        late_messages: 0.2,
        late_changes: 0.2,
        longest_delay: 5,
        ..Faults::default()
    });
    let bus = broker.connect("game");
    let mut inbox = at_once(bus.subscribe(1)).unwrap();
    let mut changes = bus.watch();
    let mut expected = vec![Change::CaughtUp];
    for number in 1..=100 {
        bus.publish(1, vec![number].into());
        drop(bus.swap(&number.to_string(), None, text("")));
        expected.push(changed(&number.to_string(), number.into(), text("")));
    }
    broker.deliver();
    let mut told = arrived(&mut changes);
    assert!(told.len() < expected.len());
    for _ in 0..5 {
        broker.next_step();
        broker.deliver();
    }
    told.extend(arrived(&mut changes));
    assert_eq!(told, expected);
    arrived(&mut inbox)
}

#[test]
fn faults_follow_the_seed_and_keep_changes_in_order() {
    let mut messages = faulty_run(1);
    assert_eq!(messages, faulty_run(1));
    assert_ne!(messages, faulty_run(2));
    assert!(!messages.is_sorted());
    let with_repeats = messages.len();
    messages.sort();
    messages.dedup();
    assert!(messages.len() < with_repeats && (60..100).contains(&messages.len()));
}

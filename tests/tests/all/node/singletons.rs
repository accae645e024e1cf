//! Singletons, and the start of a node.

use std::time::Duration;

use xmldef_rt::node::NodeBuilder;
use xmldef_tests::bazaar::DESCRIPTOR;
use xmldef_tests::bazaar::entities::account::Account;
use xmldef_tests::bazaar::entities::bank::{Bank, Base, BaseBehaviour, base::Open};

use super::game::*;
use crate::store::{Database, on_each_database};

on_each_database! {
    a_singleton_is_created_once_and_stays_live,
    a_second_start_that_serves_nobody_leaves_the_first_node_running,
}

struct Banking(Log);

impl BaseBehaviour for Banking {
    fn created(&mut self, this: &mut Base<'_>) {
        this.base().call_after(Duration::ZERO, Open::default());
    }

    fn open(&mut self, this: &mut Base<'_>, _: Open) {
        let has_town = this.world().find_space("town").is_some();
        self.0.add(format!("opened, town {has_town}"));
    }
}

fn with_bank(log: &Log) -> NodeBuilder {
    let mut world = world(log);
    let log = log.clone();
    world.base_behaviour::<Bank>(move || Box::new(Banking(log.clone())));
    Node::builder(world, DESCRIPTOR).singleton::<Bank>()
}

async fn a_second_start_that_serves_nobody_leaves_the_first_node_running(database: &Database) {
    let log = Log::default();
    let mut first = TestNode::start_with_database(with_bank(&log), &database.url).await.unwrap();
    assert_eq!(deposit(&mut first, 5).await, 5);
    let second = TestNode::start_with_database(with_bank(&log), &database.url).await.unwrap();
    second.stop().await.unwrap();
    assert_eq!(deposit(&mut first, 5).await, 10);
    assert_eq!(first.stop().await, Ok(()));
}

async fn deposit(node: &mut TestNode, gold: u32) -> u32 {
    node.play(move |world| {
        let mut bank = world.base(world.singleton::<Bank>().unwrap()).unwrap();
        bank.set_gold(bank.gold + gold);
        bank.gold
    })
    .await
}

async fn a_singleton_is_created_once_and_stays_live(database: &Database) {
    for round in 1..=3 {
        let builder = with_bank(&Log::default());
        let mut node = TestNode::start_with_database(builder, &database.url).await.unwrap();
        node.advance(100 * SECOND).await;
        assert_eq!(deposit(&mut node, 5).await, 5 * round);
        node.crash().await;
    }
    assert_eq!(database.sql("SELECT gold FROM bank").await, ["15"]);
}

in_time! {
    async fn a_second_singleton_cannot_be_created() {
        let mut node = TestNode::start(with_bank(&Log::default())).await.unwrap();
        let created = node.create(Bank::default(), |_, _| node::Result::Ok(())).await;
        assert_eq!(kind(created), Some(NodeErrorKind::Invalid));
        node.restart(with_bank(&Log::default()), SECOND).await.unwrap();
    }

    async fn a_singleton_comes_back_when_destroyed_and_starts_afresh_when_deleted() {
        let mut node = TestNode::start(with_bank(&Log::default())).await.unwrap();
        deposit(&mut node, 5).await;
        node.play(|world| world.destroy(world.singleton::<Bank>().unwrap())).await;
        node.advance(SECOND).await;
        assert_eq!(deposit(&mut node, 1).await, 6);

        node.play(|world| world.delete(world.singleton::<Bank>().unwrap())).await;
        node.advance(3 * SECOND).await;
        assert!(node.play(|world| world.singleton::<Bank>().is_none()).await);
        node.restart(with_bank(&Log::default()), SECOND).await.unwrap();
        assert_eq!(deposit(&mut node, 1).await, 1);
    }

    async fn a_table_with_two_rows_is_no_singleton() {
        let mut node = TestNode::start(builder(&Log::default())).await.unwrap();
        for _ in 0..2 {
            node.create(Bank::default(), |_, _| node::Result::Ok(())).await.unwrap();
        }
        let error = node.restart(with_bank(&Log::default()), SECOND).await.unwrap_err();
        assert_eq!(error.to_string(), "`Bank` is a singleton, but has 2 rows");
    }

    async fn no_timer_fires_before_the_start_is_complete() {
        let log = Log::default();
        // The second singleton's creation takes ticks.
        let builder = with_bank(&log).singleton::<Account>().settings(quick_settings());
        let builder = builder.on_start(|world| _ = world.create_space("town"));
        let node = builder.start("sqlite::memory:").await.unwrap();
        let lines = loop {
            node.durable().await.unwrap();
            let lines = log.take();
            if !lines.is_empty() {
                break lines;
            }
        };
        assert_eq!(lines, ["opened, town true"]);
    }

    async fn a_start_that_fails_says_why_and_holds_no_row() {
        let log = Log::default();
        let mut node = TestNode::start(with_bank(&log)).await.unwrap();
        let failing = with_bank(&log).on_start(|_| panic!("a test's own panic"));
        let error = node.restart(failing, SECOND).await.unwrap_err();
        assert!(error.to_string().starts_with("`on_start` has failed"), "{error}");
        node.restart(with_bank(&log), SECOND).await.unwrap();

        let mut settings = NodeSettings::default();
        settings.tick = Duration::ZERO;
        let error = TestNode::start(with_bank(&log).settings(settings)).await.unwrap_err();
        assert!(error.to_string().contains("`tick`"), "{error}");
        let error = with_bank(&log).start("oracle://game").await.unwrap_err();
        assert!(error.to_string().starts_with("cannot open the database"), "{error}");
    }
}

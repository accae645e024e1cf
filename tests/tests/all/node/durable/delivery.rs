//! Each way that a durable call can go.

use sqlx::{Connection, Row};
use xmldef_rt::entity::Undone;
use xmldef_rt::tokio::{Peer, Router};

use super::game::entities::player;
use super::game::post::Text;
use super::game::{handlers, routes};
use super::*;

const FAILURES: [Trick; 4] = [Trick::Refuse, Trick::Panic, Trick::BreakRule, Trick::Trip];

async fn start() -> (TestNode, RowRef<Player>, RowRef<Player>) {
    start_with(builder()).await
}

/// The gold of a live player, with no time for the database.
async fn gold_now(node: &mut TestNode, row: RowRef<Player>) -> u32 {
    node.play(move |world| world.get(world.live(row).unwrap()).unwrap().base.gold).await
}

async fn set_clumsy(node: &mut TestNode, row: RowRef<Player>, is_clumsy: bool) {
    node.play(move |world| world.base(world.live(row).unwrap()).unwrap().set_is_clumsy(is_clumsy))
        .await;
}

/// A node on a file, so that its table of calls can be read.
struct Inspected {
    node: TestNode,
    url: String,
    _folder: tempfile::TempDir,
}

impl Inspected {
    async fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let url = format!("sqlite://{}", folder.path().join("game.sqlite").display());
        let node = TestNode::start_with_database(builder(), &url).await.unwrap();
        Self { node, url, _folder: folder }
    }

    async fn query(&self, sql: &'static str) -> Vec<String> {
        let mut connection = sqlx::SqliteConnection::connect(&self.url).await.unwrap();
        let rows = sqlx::query(sql).fetch_all(&mut connection).await.unwrap();
        rows.iter().map(|row| row.get(0)).collect()
    }

    async fn states(&self) -> Vec<String> {
        self.query("SELECT state FROM _xmldef_calls ORDER BY id").await
    }
}

#[tokio::test]
async fn a_live_receiver_runs_the_call_in_the_senders_turn() {
    let (mut node, ann, bob) = start().await;
    node.set_database_away(true);
    node.play(move |world| post(world, ann, bob, parcel(10, 1, Trick::None))).await;
    assert_eq!(gold_now(&mut node, ann).await, 990);
    assert_eq!(gold_now(&mut node, bob).await, 1010);
}

#[tokio::test]
async fn each_failure_of_a_live_receiver_undoes_only_its_part_and_is_refunded_in_the_turn() {
    let (mut node, ann, bob) = start().await;
    node.set_database_away(true);
    node.play(move |world| {
        for (serial, trick) in (1..).zip(FAILURES) {
            post(world, ann, bob, parcel(10, serial, trick));
        }
        post(world, ann, bob, parcel(7, 5, Trick::None));
    })
    .await;
    assert_eq!(gold_now(&mut node, ann).await, 993);
    assert_eq!(gold_now(&mut node, bob).await, 1007);
    node.set_database_away(false);
    assert_eq!(values(&mut node, ann).await.base.refunded, [1, 2, 3, 4]);
    assert_eq!(values(&mut node, bob).await.base.received, [5]);
}

#[tokio::test]
async fn a_refund_that_fails_undoes_the_senders_turn() {
    let (mut node, ann, bob) = start().await;
    set_clumsy(&mut node, ann, true).await;
    let turn = node.turn(move |world| {
        post(world, ann, bob, parcel(5, 1, Trick::None));
        post(world, ann, bob, parcel(10, 2, Trick::Refuse));
        node::Result::Ok(())
    });
    assert_eq!(turn.await.unwrap_err().kind(), node::NodeErrorKind::Undone);
    assert_eq!(gold(&mut node, ann).await, START_GOLD);
    assert_eq!(gold(&mut node, bob).await, START_GOLD);
}

#[tokio::test]
async fn an_offline_receiver_means_the_same_and_the_table_ends_empty() {
    let mut game = Inspected::start().await;
    let node = &mut game.node;
    let ann = add(node, "Ann").await;
    let bob = add(node, "Bob").await;
    put_away(node, bob).await;
    node.play(move |world| {
        post(world, ann, bob, parcel(7, 1, Trick::None));
        for (serial, trick) in (2..).zip(FAILURES.into_iter().rev()) {
            post(world, ann, bob, parcel(10, serial, trick));
        }
    })
    .await;
    let sender = values(node, ann).await.base;
    assert_eq!(sender.gold, 993);
    assert_eq!(sender.refunded, [2, 3, 4, 5]);
    assert_eq!(sender.heard, format!("pay {} no thanks", bob.number()));
    assert_eq!(values(node, bob).await.base.received, [1]);
    node.advance(SECOND).await;
    assert!(game.states().await.is_empty());
}

#[tokio::test]
async fn a_crash_before_the_senders_checkpoint_keeps_neither_end() {
    let (mut node, ann, bob) = start().await;
    put_away(&mut node, bob).await;
    node.set_database_away(true);
    node.play(move |world| post(world, ann, bob, parcel(10, 1, Trick::None))).await;
    crash_and_restart(&mut node, builder()).await;
    assert_eq!(gold(&mut node, ann).await, START_GOLD);
    assert_eq!(gold(&mut node, bob).await, START_GOLD);
}

#[tokio::test]
async fn after_a_crash_the_start_finds_a_call_or_a_failure_and_runs_it_once() {
    for (trick, paid) in [(Trick::None, 10), (Trick::Refuse, 0)] {
        let mut game = Inspected::start().await;
        let ann = add(&game.node, "Ann").await;
        let bob = add(&game.node, "Bob").await;
        put_away(&mut game.node, bob).await;
        game.node.play(move |world| post(world, ann, bob, parcel(10, 1, trick))).await;
        for _ in 0..2 {
            // The last turn has run, and no checkpoint has it.
            assert_eq!(game.states().await, [if paid > 0 { "call" } else { "failed" }]);
            crash_and_restart(&mut game.node, builder()).await;
        }
        game.node.advance(SECOND).await;
        assert!(game.states().await.is_empty());
        crash_and_restart(&mut game.node, builder()).await;
        assert_eq!(gold(&mut game.node, ann).await, START_GOLD - paid);
        assert_eq!(gold(&mut game.node, bob).await, START_GOLD + paid);
    }
}

#[tokio::test]
async fn a_row_that_never_was_or_is_deleted_fails_to_the_sender() {
    let (mut node, ann, bob) = start().await;
    node.play(move |world| {
        post(world, ann, bob, parcel(10, 1, Trick::None));
        post(world, ann, RowRef::from_number(999), parcel(10, 2, Trick::None));
        post(world, ann, RowRef::NONE, parcel(10, 3, Trick::None));
        world.delete(world.live(bob).unwrap());
    })
    .await;
    let mut sender = values(&mut node, ann).await.base;
    sender.refunded.sort();
    assert_eq!(sender.refunded, [1, 2, 3]);
    assert_eq!(sender.gold, START_GOLD);
}

#[tokio::test]
async fn an_entity_that_has_ended_or_has_no_row_or_no_behaviour_fails_to_the_closures_entity() {
    let (mut node, ann, bob) = start().await;
    let ended = node.play(move |world| world.live(bob).unwrap()).await;
    put_away(&mut node, bob).await;
    let unstored = node.play(|world| world.create(Player::default())).await;
    let pay = move |world: &mut World, sender: Ref<Player>| {
        world.base(sender).unwrap().set_gold(START_GOLD - 30);
        world.base_of(ended).call(base::Pay(parcel(10, 1, Trick::None)));
        world.base_of(unstored).call(base::Pay(parcel(10, 2, Trick::None)));
        world.base_of(sender.component(player::slots::POUCH)).call(pouch::base::Fill { coins: 10 });
        node::Result::Ok(())
    };
    node.checkout_row(ann, pay).await.unwrap();
    let sender = values(&mut node, ann).await.base;
    assert_eq!(sender.refunded, [2, 1]);
    assert_eq!(sender.gold, START_GOLD);
    assert_eq!(sender.heard, "pay 0");
    assert_eq!(gold(&mut node, bob).await, START_GOLD);
}

#[tokio::test]
async fn a_callback_sends_for_the_entity_that_asked_even_if_that_is_put_away() {
    let (mut node, ann, bob) = start().await;
    let ask = move |world: &mut World, sender: Ref<Player>| {
        world.checkout_row(bob, |world, receiver| {
            world.base_of(receiver.unwrap()).call(base::Pay(parcel(10, 1, Trick::Refuse)));
        });
        world.destroy(sender);
        node::Result::Ok(())
    };
    node.checkout_row(ann, ask).await.unwrap();
    node.advance(SECOND).await;
    assert_eq!(values(&mut node, ann).await.base.refunded, [1]);
    assert!(values(&mut node, bob).await.base.refunded.is_empty());
}

#[tokio::test]
async fn a_stored_refund_that_fails_is_tried_again_and_holds_up_nothing() {
    let (mut node, ann, bob) = start().await;
    put_away(&mut node, bob).await;
    set_clumsy(&mut node, ann, true).await;
    node.play(move |world| post(world, ann, bob, parcel(10, 1, Trick::Refuse))).await;
    node.play(move |world| post(world, bob, ann, parcel(3, 2, Trick::None))).await;
    node.advance(20 * SECOND).await;
    assert_eq!(gold(&mut node, ann).await, 993);
    set_clumsy(&mut node, ann, false).await;
    node.advance(30 * SECOND).await;
    assert_eq!(gold(&mut node, ann).await, 1003);
}

#[tokio::test]
async fn a_failure_with_nobody_to_tell_stays_as_a_dead_call() {
    let mut game = Inspected::start().await;
    let node = &mut game.node;
    let ann = add(node, "Ann").await;
    let bob = add(node, "Bob").await;
    let refused = || base::Pay(parcel(10, 1, Trick::Refuse));
    node.play(move |world| world.base_of_row(bob).call(refused())).await;
    put_away(node, bob).await;
    node.play(move |world| world.base_of_row(bob).call(refused())).await;
    put_away(node, bob).await;
    let send_and_go = move |world: &mut World, sender: Ref<Player>| {
        world.base_of_row(bob).call(refused());
        world.delete(sender);
        node::Result::Ok(())
    };
    node.checkout_row(ann, send_and_go).await.unwrap();
    node.advance(10 * SECOND).await;
    assert_eq!(game.states().await, ["dead"; 3]);
}

#[tokio::test]
async fn a_stored_call_of_a_method_that_is_gone_fails_to_its_sender() {
    let mut game = Inspected::start().await;
    let ann = add(&game.node, "Ann").await;
    let bob = add(&game.node, "Bob").await;
    put_away(&mut game.node, bob).await;
    game.node.play(move |world| post(world, ann, bob, parcel(10, 1, Trick::None))).await;
    game.node.crash().await;
    game.query("UPDATE _xmldef_calls SET method = 'base.tip'").await;
    crash_and_restart(&mut game.node, builder()).await;
    assert_eq!(values(&mut game.node, ann).await.base.heard, format!("tip {}", bob.number()));
    assert_eq!(gold(&mut game.node, bob).await, START_GOLD);
}

#[tokio::test]
async fn calls_keep_their_order_through_pages_and_a_receiver_that_comes_and_goes() {
    let (mut node, ann, bob) = start().await;
    put_away(&mut node, bob).await;
    node.play(move |world| {
        for serial in 0..600 {
            let trick = if serial % 250 == 9 { Trick::Leave } else { Trick::None };
            post(world, ann, bob, parcel(1, serial, trick));
        }
        // He is live by the time of this one, which must not pass the others.
        world.checkout_row(bob, move |world, _| post(world, ann, bob, parcel(1, 600, Trick::None)));
    })
    .await;
    node.advance(SECOND).await;
    assert_eq!(values(&mut node, bob).await.base.received, Vec::from_iter(0..=600));
}

#[tokio::test]
async fn a_long_chain_goes_on_through_the_table() {
    let (mut node, ann, bob) = start().await;
    node.play(move |world| post(world, ann, bob, parcel(10, 100, Trick::Bounce))).await;
    node.advance(SECOND).await;
    assert_eq!(values(&mut node, bob).await.base.received.len(), 51);
    assert_eq!(gold(&mut node, ann).await, 990);
    assert_eq!(gold(&mut node, bob).await, 1010);
}

#[tokio::test]
async fn a_timer_calls_a_durable_method_and_its_entity_hears_of_a_failure() {
    let (mut node, ann, _) = start().await;
    node.play(move |world| {
        let part = world.base_of(world.live(ann).unwrap());
        part.call_after(SECOND, base::Pay(parcel(0, 1, Trick::None)));
        part.call_after_stored(SECOND, base::Pay(parcel(0, 2, Trick::Refuse)));
    })
    .await;
    node.advance(5 * SECOND).await;
    let player = values(&mut node, ann).await.base;
    assert_eq!(player.received, [1]);
    assert_eq!(player.refunded, [2]);
}

#[tokio::test]
async fn arguments_that_no_row_takes_undo_the_senders_turn() {
    let (mut node, ann, bob) = start().await;
    let large = Parcel { padding: "x".repeat(1 << 20), ..parcel(10, 1, Trick::None) };
    let turn = node.turn(move |world| {
        post(world, ann, bob, large);
        node::Result::Ok(())
    });
    let error = turn.await.unwrap_err().to_string();
    assert!(error.contains("1048576 bytes of arguments"), "{error}");
    assert_eq!(gold(&mut node, ann).await, START_GOLD);
}

#[tokio::test]
async fn a_client_s_calls_wait_while_its_stored_calls_have_not_landed() {
    let (mut node, ann, bob) = start().await;
    put_away(&mut node, bob).await;
    let game = node.node();
    let router = Router::new().on_call(routes::ScriptRun, move |peer: Peer, name: Text| {
        let node = game.clone();
        async move {
            node.attach::<Player>(&peer, Property::Name(name.text)).await?;
            Ok(Text::default())
        }
    });
    let server = node.server(handlers::contract(), router).unwrap();
    let mut client = node.connect(&server).await;
    client.peer().call::<routes::ScriptRun>(&Text { text: "Ann".into() }).await.unwrap();
    client.sync().await;

    node.set_database_away(true);
    for serial in 0..100 {
        client.me::<Player>().call(base::Send { to: bob, parcel: parcel(1, serial, Trick::None) });
    }
    let first_has_run = async { while gold_now(&mut node, ann).await == START_GOLD {} };
    within_deadline(client.until(first_has_run)).await;
    node.advance(SECOND).await;
    assert_eq!(gold_now(&mut node, ann).await, START_GOLD - 8);

    node.set_database_away(false);
    node.advance(2 * SECOND).await;
    client.sync().await;
    assert_eq!(values(&mut node, bob).await.base.received, Vec::from_iter(0..100));
}

#[tokio::test]
async fn a_node_that_stops_runs_the_calls_that_wait() {
    let mut game = Inspected::start().await;
    let ann = add(&game.node, "Ann").await;
    let bob = add(&game.node, "Bob").await;
    put_away(&mut game.node, bob).await;
    game.node.set_database_away(true);
    game.node
        .play(move |world| {
            post(world, ann, bob, parcel(10, 1, Trick::None));
            post(world, ann, bob, parcel(20, 2, Trick::Refuse));
        })
        .await;
    let away_until_it_stops = async {
        tokio::task::yield_now().await;
        game.node.set_database_away(false);
    };
    let (stopped, ()) = tokio::join!(game.node.stop(), away_until_it_stops);
    stopped.unwrap();
    assert!(game.states().await.is_empty());
    let purses = game.query("SELECT CAST(gold AS TEXT) FROM Player ORDER BY name").await;
    assert_eq!(purses, ["990", "1010"]);
}

#[test]
fn on_a_world_with_no_node_a_call_runs_in_its_turn() {
    let mut world = new_world();
    let ann = world.create(Player::default());
    let pay = |serial, trick| base::Pay(parcel(10, serial, trick));
    world.base_of(ann).call(pay(1, Trick::None));
    world.tick();
    assert_eq!(world.get(ann).unwrap().base.received, [1]);

    let turn = world.turn(|world| {
        world.base_of(ann).call(pay(2, Trick::Trip));
        world.base_of(ann).call(pay(3, Trick::None));
        let undone = world.turn(|world| {
            world.base_of(ann).call(pay(4, Trick::None));
            world.abort_turn();
        });
        assert_eq!(undone, Err(Undone::Aborted));
    });
    assert_eq!(turn, Ok(()));
    assert_eq!(world.get(ann).unwrap().base.received, [1, 3]);
}

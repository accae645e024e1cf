//! Players who log in at any gateway, travel between nodes, and outlive them.

use std::time::Duration;

use super::game::{Avatar, FAILOVER, Game, Number, base, builder, crabs};
use crate::cluster::TestCluster;
use crate::connection::Code;
use crate::entity::{Ref, World};
use crate::node::{self, NodeErrorKind, NodeSettings};

#[tokio::test]
async fn a_login_at_any_gateway_leads_to_the_node_of_the_space() {
    let mut game = Game::start(3).await;
    for gateway in 0..3 {
        let ann = game.log_in(gateway, &format!("ann{gateway}")).await;
        assert_eq!(game.node_of(&ann).await, Some(0));
        assert_eq!(crabs(&ann), ["north"]);
    }
}

#[tokio::test]
async fn a_second_login_finds_the_one_live_copy() {
    let mut game = Game::start(3).await;
    let mut first = game.log_in(1, "ann").await;
    first.call::<Avatar>(base::Hear(Number { number: 7 })).await;
    let second = game.log_in(2, "ann").await;
    assert_eq!(second.me::<Avatar>().heard, [7]);
    assert_eq!(first.peer().closed().await.code(), Code::REPLACED);
}

#[tokio::test]
async fn a_player_keeps_its_id_its_properties_and_its_connection_through_moves() {
    let mut game = Game::start(3).await;
    let mut ann = game.log_in(2, "ann").await;
    let id = ann.me::<Avatar>().id();
    ann.call::<Avatar>(base::Hear(Number { number: 7 })).await;
    for (place, node) in [("south", 1), ("north", 0)] {
        game.travel(&mut ann, place).await;
        assert_eq!(game.node_of(&ann).await, Some(node));
        assert_eq!(crabs(&ann), [place]);
    }
    game.travel(&mut ann, "cave").await;
    assert_ne!(game.node_of(&ann).await, Some(0));
    assert_eq!(crabs(&ann), ["cave"]);
    assert_eq!(ann.me::<Avatar>().id(), id);
    assert_eq!(ann.me::<Avatar>().heard, [7]);
}

#[tokio::test]
async fn a_checkout_pays_a_player_on_another_node_who_stays_where_it_is() {
    let mut game = Game::start(2).await;
    let mut ann = game.log_in(0, "ann").await;
    let mut bob = game.log_in(0, "bob").await;
    game.travel(&mut bob, "south").await;
    let to = game.row_of(&bob).await;
    let arrivals = bob.me::<Avatar>().arrivals;

    ann.call::<Avatar>(base::Give { to, gold: 30 }).await;
    game.sync(&mut ann).await;
    game.sync(&mut bob).await;
    assert_eq!(ann.me::<Avatar>().gold, 70);
    assert_eq!(bob.me::<Avatar>().gold, 130);
    assert_eq!(bob.me::<Avatar>().arrivals, arrivals);
}

#[tokio::test]
async fn a_move_waits_for_the_callbacks_of_its_entity() {
    let mut game = Game::start(2).await;
    let mut ann = game.log_in(0, "ann").await;
    let mut bob = game.log_in(0, "bob").await;
    game.travel(&mut bob, "south").await;
    let to = game.row_of(&bob).await;

    ann.call::<Avatar>(base::GiveAndGo { to, place: "south".into() }).await;
    game.cluster.advance(Duration::from_secs(1)).await;
    game.sync(&mut ann).await;
    game.sync(&mut bob).await;
    assert_eq!(game.node_of(&ann).await, Some(1));
    assert_eq!(ann.me::<Avatar>().gold, 70);
    assert_eq!(bob.me::<Avatar>().gold, 130);
}

#[tokio::test]
async fn two_players_who_check_each_other_out_both_pay() {
    let mut game = Game::start(2).await;
    let mut ann = game.log_in(0, "ann").await;
    let mut bob = game.log_in(1, "bob").await;
    game.travel(&mut bob, "south").await;
    let row_of_ann = game.row_of(&ann).await;
    let row_of_bob = game.row_of(&bob).await;

    ann.me::<Avatar>().call(base::Give { to: row_of_bob, gold: 7 });
    ann.me::<Avatar>().call(base::GiveAndGo { to: row_of_bob, place: "north".into() });
    bob.me::<Avatar>().call(base::Give { to: row_of_ann, gold: 2 });
    game.cluster.until(async { tokio::join!(ann.sync(), bob.sync()) }).await;
    game.cluster.advance(Duration::from_secs(2)).await;
    game.sync(&mut ann).await;
    game.sync(&mut bob).await;
    assert_eq!(ann.me::<Avatar>().gold, 100 - 7 - 30 + 2);
    assert_eq!(bob.me::<Avatar>().gold, 100 + 7 + 30 - 2);
}

#[tokio::test]
async fn a_turn_is_undone_if_it_asks_for_what_only_another_node_can_do() {
    const HEAR: base::Hear = base::Hear(Number { number: 7 });
    let changes: [fn(&mut World, Ref<Avatar>); 5] = [
        |world, bob| _ = world.base_of(bob).call_after_stored(Duration::ZERO, HEAR),
        |world, bob| _ = world.base_of(bob).cancel_timers::<base::Hear>(),
        |world, bob| world.enter_space(bob, world.find_space("north").unwrap()),
        |world, bob| world.leave_space(bob),
        |world, bob| world.destroy(bob),
    ];
    let mut game = Game::start(2).await;
    let mut ann = game.log_in(0, "ann").await;
    let mut bob = game.log_in(0, "bob").await;
    game.travel(&mut bob, "south").await;
    let payer = ann.me::<Avatar>().id();
    let payee = bob.me::<Avatar>().id();

    for change in changes {
        let node = game.cluster[0].node();
        let paying = node.turn(move |world| {
            world.base(world.find::<Avatar>(payer).unwrap()).unwrap().set_gold(0);
            change(world, world.find_anywhere(payee).unwrap());
            node::Result::Ok(())
        });
        let error = game.cluster.until(paying).await.unwrap_err();
        assert_eq!(error.kind(), NodeErrorKind::Undone);
        assert!(error.to_string().contains("is not on this node"), "{error}");
    }
    game.sync(&mut ann).await;
    assert_eq!(ann.me::<Avatar>().gold, 100);

    // An entity that has come from another node and has ended here is just gone.
    let node = game.cluster[1].node();
    let destroying = node.turn(move |world| {
        world.destroy(payee);
        world.destroy(payee);
        node::Result::Ok(())
    });
    game.cluster.until(destroying).await.unwrap();
    game.cluster.advance(Duration::from_secs(2)).await;
    let node = game.cluster[0].node();
    let destroying = node.turn(move |world| {
        world.destroy(payee);
        node::Result::Ok(())
    });
    game.cluster.until(destroying).await.unwrap();
}

#[tokio::test]
async fn a_gateway_keeps_its_client_when_the_node_of_the_world_dies() {
    let mut game = Game::start(3).await;
    let mut ann = game.log_in(2, "ann").await;
    game.cluster.crash(0).await;
    game.cluster.advance(FAILOVER).await;
    game.sync(&mut ann).await;
    assert!(ann.peer().is_connected());
    assert_eq!(crabs(&ann), ["north"]);
    assert!(game.node_of(&ann).await.is_some());
}

#[tokio::test]
async fn a_node_that_stops_hands_its_world_over() {
    let mut game = Game::start(3).await;
    let mut ann = game.log_in(2, "ann").await;
    ann.call::<Avatar>(base::Hear(Number { number: 7 })).await;
    let id = ann.me::<Avatar>().id();
    for index in [0, 1] {
        game.cluster.stop(index).await.unwrap();
        game.sync(&mut ann).await;
        assert_eq!(ann.me::<Avatar>().id(), id);
        assert_eq!(ann.me::<Avatar>().heard, [7]);
        assert_eq!(crabs(&ann), ["north"]);
    }
    game.cluster.stop(2).await.unwrap();
}

#[tokio::test]
async fn a_node_whose_grace_has_no_end_hands_its_world_over_too() {
    let settings = NodeSettings { grace: Duration::MAX, ..NodeSettings::default() };
    let mut cluster = TestCluster::start(2, || builder().settings(settings)).await.unwrap();
    cluster.advance(Duration::from_secs(1)).await;
    assert_eq!(cluster.stop(0).await, Ok(()));
}

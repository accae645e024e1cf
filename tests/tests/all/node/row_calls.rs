//! Calls to a `row[T]`, whose entity may be offline.

use super::game::*;

/// Ann plays with 100 gold, and Bob is offline with none. Returns her client and his row.
async fn start() -> (Game, TestClient, RowRef<Trader>) {
    let mut game = Game::start().await;
    game.add("Ann", 100).await;
    let bob = game.add_offline("Bob", 0).await;
    let client = game.login("Ann").await;
    (game, client, bob)
}

in_time! {
    async fn a_gift_to_an_offline_player_is_durable_when_it_is_answered() {
        let (mut game, mut client, bob) = start().await;
        client.ask::<Trader, _>(Pay(payment(bob, 30))).await.unwrap();
        assert_eq!(stored_gold(&game).await, [70, 30]);
        game.advance(62 * SECOND).await;
        assert!(!game.is_live(bob).await);
    }

    async fn a_client_with_many_calls_under_way_waits_for_them() {
        let (mut game, mut client, bob) = start().await;
        game.set_database_away(true);
        for _ in 0..50 {
            client.me::<Trader>().call(Pay(payment(bob, 1)));
        }
        let until_eight_have_run = async {
            while gold(&game, "Ann").await > 92 {
                tokio::task::yield_now().await;
            }
        };
        client.until(until_eight_have_run).await;
        game.advance(SECOND).await;
        assert_eq!(gold(&game, "Ann").await, 92);

        game.set_database_away(false);
        game.advance(SECOND).await;
        client.sync().await;
        game.durable().await.unwrap();
        assert_eq!(stored_gold(&game).await, [50, 50]);
    }

    async fn so_does_one_whose_routes_make_them_in_callbacks() {
        let mut game = Game::start().await;
        let ann = game.add("Ann", 100).await;
        let bob = game.add_offline("Bob", 0).await;
        let _client = game.login("Ann").await;
        let peer = game.peers().remove(0);
        game.set_database_away(true);
        let tip = move |world: &mut World, _: Ref<Trader>| {
            world.checkout_row(ann, move |world, _| {
                world.base_of_row(bob).call(Earn(Purse { gold: 1 }));
            });
        };
        for _ in 0..8 {
            game.post(&peer, tip).await;
        }
        let node = game.node();
        let mut ninth = Box::pin(node.post(&peer, tip));
        assert!(game.is_waiting(&mut ninth).await);

        game.set_database_away(false);
        ninth.await;
        game.durable().await.unwrap();
        assert_eq!(stored_gold(&game).await, [100, 9]);
    }

    async fn a_turn_that_changes_nothing_but_an_offline_row_waits_for_that() {
        let mut game = Game::start().await;
        let bob = game.add_offline("Bob", 0).await;
        let reward = move |world: &mut World| {
            world.base_of_row(bob).call(Earn(Purse { gold: 5 }));
            node::Result::Ok(())
        };
        game.turn(reward).await.unwrap();
        game.crash().await;
        assert_eq!(stored_gold(&game).await, [5]);
    }

    async fn no_checkpoint_falls_between_a_payment_and_its_arrival() {
        for does_crash in [false, true] {
            let (mut game, mut client, bob) = start().await;
            game.set_database_away(true);
            client.call::<Trader>(Pay(payment(bob, 30))).await;
            // The rest of the game goes on all the while.
            for _ in 0..40 {
                game.advance(SECOND / 8).await;
                assert_eq!(gold(&game, "Ann").await, 70);
            }
            if does_crash {
                game.crash_and_restart().await;
                assert_eq!(stored_gold(&game).await, [100, 0]);
            } else {
                game.set_database_away(false);
                game.advance(SECOND / 20).await;
                assert_eq!(stored_gold(&game).await, [70, 30]);
            }
        }
    }

    async fn a_payment_that_waits_pauses_the_game_and_arrives_when_the_node_stops() {
        let (mut game, mut client, bob) = start().await;
        game.set_database_away(true);
        client.call::<Trader>(Pay(payment(bob, 30))).await;
        game.advance(32 * SECOND).await;
        let node = game.node();
        assert!(game.is_waiting(&mut Box::pin(node.read(|_| ()))).await);

        let mut stopping = Box::pin(node.stop());
        assert!(game.is_waiting(&mut stopping).await);
        game.set_database_away(false);
        stopping.await.unwrap();
        assert_eq!(stored_gold(&game).await, [70, 30]);
    }

    async fn a_payment_that_cannot_arrive_is_refunded_in_the_same_checkpoint() {
        let (game, mut client, bob) = start().await;
        let fumbled = Payment { mishap: Mishap::ReceiverPanics, ..payment(bob, 30) };
        for payment in [fumbled, payment(RowRef::from_number(77), 30)] {
            client.ask::<Trader, _>(Pay(payment)).await.unwrap();
            assert_eq!(stored_gold(&game).await, [100, 0]);
        }
    }

    async fn calls_to_an_offline_row_keep_their_order() {
        let mut game = Game::start().await;
        let bob = game.add_offline("Bob", 0).await;
        game.set_database_away(true);
        for receipt in 1..=5 {
            let payment = Payment { receipt, ..Payment::default() };
            game.play(move |world| world.base_of_row(bob).call(Receive(payment))).await;
        }
        game.set_database_away(false);
        assert_eq!(values(&game, "Bob").await.unwrap().base.received, [1, 2, 3, 4, 5]);
    }

    async fn a_call_to_a_row_that_has_just_come_to_life_passes_none_that_waits() {
        for has_landed in [false, true] {
            let mut game = Game::start().await;
            let bob = game.add("Bob", 0).await;
            game.set_database_away(!has_landed);
            game.with(bob, |world, bob| {
                world.base(bob).unwrap().set_gold(1);
                world.destroy(bob);
            })
            .await;
            let gift = |receipt| Receive(Payment { receipt, ..Payment::default() });
            game.play(move |world| {
                world.checkout_row(bob, move |world, _| world.base_of_row(bob).call(gift(2)));
                world.base_of_row(bob).call(gift(1));
            })
            .await;
            assert_eq!(values(&game, "Bob").await.unwrap().base.received, [1, 2]);
        }
    }

    async fn a_call_to_an_entity_that_is_being_put_away_brings_it_back() {
        let mut game = Game::start().await;
        let ann = game.add("Ann", 100).await;
        game.with(ann, |world, ann| {
            world.base(ann).unwrap().edit_notes().push("post my gold to me".into());
        })
        .await;
        game.advance(63 * SECOND).await;
        assert_eq!(game.log.take(), ["Ann destroying", "Ann created"]);
        assert_eq!(stored_gold(&game).await, [100]);
    }

    async fn an_entity_that_puts_itself_away_still_gets_the_calls_that_wait() {
        let mut game = Game::start().await;
        let shy = game.add("Shy", 0).await;
        game.play(move |world| {
            for gold in [1, 10, 100] {
                world.base_of_row(shy).call(Receive(payment(shy, gold)));
            }
        })
        .await;
        assert!(!game.is_live(shy).await);
        assert_eq!(stored_gold(&game).await, [111]);
    }
}

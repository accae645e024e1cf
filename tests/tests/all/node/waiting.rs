//! Rules that wait: for a future, for a query, or for one another.

use tokio::sync::oneshot;
use xmldef_rt::store::Query;

use super::game::*;

fn count_traders(world: &World, log: Log) {
    world.query(
        |traders: Query<Trader>| traders.count(),
        move |_, count| {
            log.add(format!("{:?}", count.map_err(|error| error.kind())));
        },
    );
}

fn check_out_for_ever(world: &World, row: RowRef<Trader>) {
    world.checkout_row(row, move |world, found| {
        if found.is_ok() {
            check_out_for_ever(world, row);
        }
    });
}

/// Has a rule wait for a future that is ready, and returns once its callback has run.
async fn wait_in_a_rule(node: &Node) {
    let (sender, called_back) = oneshot::channel();
    let wait = |world: &mut World| {
        world.wait_for(async { 7 }, |_, number| sender.send(number).unwrap());
        node::Result::Ok(())
    };
    node.turn(wait).await.unwrap();
    assert_eq!(called_back.await, Ok(7));
}

in_time! {
    async fn a_future_that_hangs_or_panics_costs_the_game_nothing() {
        let mut game = Game::start().await;
        game.play(|world| {
            world.wait_for(std::future::pending::<()>(), |_, ()| ());
            world.wait_for(async { panic!("a test's own panic") }, |_, ()| ());
        })
        .await;
        wait_in_a_rule(&game).await;
        game.stop().await.unwrap();
    }

    async fn a_node_that_stops_lets_a_waiting_rule_finish() {
        let mut settings = quick_settings();
        settings.grace = 50 * SECOND;
        let node = builder(&Log::default()).settings(settings).start("sqlite::memory:");
        let node = node.await.unwrap();
        let ann = add(&node, "Ann", 0).await.unwrap();
        let buy_gold = move |world: &mut World| {
            world.wait_for(tokio::time::sleep(SECOND / 10), move |world, ()| {
                world.base_of_row(ann).call(Earn(Purse { gold: 5 }));
            });
            node::Result::Ok(())
        };
        node.turn(buy_gold).await.unwrap();
        node.stop().await.unwrap();
        assert_eq!(stored_gold(&node).await, [5]);
    }

    async fn a_rule_s_query_is_answered_or_told_why_not() {
        let mut game = Game::start().await;
        game.add("Ann", 0).await;
        for (is_away, expected) in [(false, "Ok(1)"), (true, "Err(Unavailable)")] {
            game.set_database_away(is_away);
            let log = game.log.clone();
            game.play(|world| count_traders(world, log)).await;
            assert_eq!(game.log.take(), [expected]);
        }
        game.set_database_away(false);

        let log = game.log.clone();
        let broken = |_: Query<Trader>| async { panic!("a test's own panic") };
        let report = move |_: &mut World, found: node::Result| log.add(format!("{:?}", kind(found)));
        game.play(move |world| world.query(broken, report)).await;
        assert_eq!(game.log.take(), ["Some(Undone)"]);
    }

    async fn a_rule_that_never_stops_asking_holds_no_checkpoint_back() {
        let mut game = Game::start().await;
        let ann = game.add("Ann", 0).await;
        game.play(move |world| check_out_for_ever(world, ann)).await;
        game.earn_unawaited(ann, 5).await;
        game.advance(SECOND).await;
        assert_eq!(stored_gold(&game).await, [5]);
        game.stop().await.unwrap();
    }
}

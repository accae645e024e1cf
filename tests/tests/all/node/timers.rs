//! Stored timers, through restarts and while their entity is away.

use std::time::Duration;

use super::game::*;
use crate::store::{Database, on_each_database};

on_each_database! {
    a_stored_timer_outlives_a_crash_and_fires_at_its_time,
}

const HOUR: Duration = Duration::from_secs(3600);

fn wage() -> Earn {
    Earn(Purse { gold: 1 })
}

async fn a_stored_timer_outlives_a_crash_and_fires_at_its_time(database: &Database) {
    let mut game = Game::on(database).await;
    let ann = game.add("Ann", 0).await;
    game.with(ann, |world, ann| {
        world.base_of(ann).call_after_stored(HOUR, wage());
        world.base_of(ann).call_after(SECOND, Earn(Purse { gold: 100 }));
    })
    .await;
    game.crash().await;
    game.restart_after(HOUR - 10 * SECOND).await;
    assert_eq!(gold(&game, "Ann").await, 0);
    game.advance(9 * SECOND).await;
    assert_eq!(gold(&game, "Ann").await, 0);
    game.advance(2 * SECOND).await;
    assert_eq!(gold(&game, "Ann").await, 1);
}

in_time! {
    async fn an_overdue_timer_fires_before_a_checkout_sees_its_entity() {
        let mut game = Game::start().await;
        let ann = game.add("Ann", 0).await;
        game.with(ann, |world, ann| world.base_of(ann).call_after_stored(HOUR, wage())).await;
        game.restart_after(2 * HOUR).await;
        assert_eq!(gold(&game, "Ann").await, 1);
    }

    async fn a_timer_that_came_due_while_its_entity_was_away_fires_once() {
        let mut game = Game::start().await;
        let ann = game.add("Ann", 0).await;
        game.with(ann, |world, ann| {
            world.base_of(ann).call_at_every(world.time_of_day() + HOUR, HOUR, wage());
        })
        .await;
        for expected in 1..=2 {
            game.restart_after(10 * HOUR).await;
            gold(&game, "Ann").await;
            game.advance(5 * SECOND).await;
            assert_eq!(gold(&game, "Ann").await, expected);
        }
    }

    async fn a_firing_is_stored_with_its_effect_or_not_at_all() {
        // The crash comes before the firing, after it, or after its checkpoint.
        for ticks in [0, 1, 2, 30] {
            let mut game = Game::start().await;
            let ann = game.add("Ann", 0).await;
            game.with(ann, |world, ann| world.base_of(ann).call_after_stored(SECOND / 20, wage())).await;
            game.advance(SECOND / 20 * ticks).await;
            game.crash_and_restart().await;
            gold(&game, "Ann").await;
            game.advance(5 * SECOND).await;
            assert_eq!(gold(&game, "Ann").await, 1, "after {ticks} ticks");
        }
    }

    async fn a_timer_stays_with_an_entity_that_is_put_away_and_brought_back() {
        let mut game = Game::start().await;
        let ann = game.add("Ann", 0).await;
        game.set_database_away(true);
        game.with(ann, |world, ann| {
            world.base_of(ann).call_after_stored(5 * SECOND, wage());
            world.destroy(ann);
        })
        .await;
        gold(&game, "Ann").await;
        game.advance(6 * SECOND).await;
        assert_eq!(gold(&game, "Ann").await, 1);
    }

    async fn a_timer_that_is_cancelled_after_a_restart_stays_cancelled() {
        let mut game = Game::start().await;
        let ann = game.add("Ann", 0).await;
        let start = |world: &mut World, ann: Ref<Trader>| world.base_of(ann).call_after_stored(HOUR, wage());
        let number = game.with(ann, start).await.number();
        game.restart_after(SECOND).await;
        gold(&game, "Ann").await;
        let cancel = move |world: &mut World, ann: Ref<Trader>| {
            let timer = world.base(ann).unwrap().timer(number);
            world.cancel_timer(timer)
        };
        assert!(game.with(ann, cancel).await);
        game.crash().await;
        game.restart_after(2 * HOUR).await;
        gold(&game, "Ann").await;
        game.advance(5 * SECOND).await;
        assert_eq!(gold(&game, "Ann").await, 0);
    }

    async fn what_a_later_release_has_noted_in_a_row_is_kept() {
        let database = Database::sqlite();
        let mut game = Game::on(&database).await;
        let ann = game.add_offline("Ann", 0).await;
        database.sql(r#"UPDATE trader SET _node = '{"later":[1]}'"#).await;
        gold(&game, "Ann").await;
        game.with(ann, |world, ann| world.base_of(ann).call_after_stored(HOUR, wage())).await;
        let note = database.sql("SELECT _node FROM trader").await.remove(0);
        assert!(note.contains(r#""later":[1]"#) && note.contains("base.earn"), "{note}");
    }
}

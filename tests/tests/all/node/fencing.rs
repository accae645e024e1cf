//! Two processes on one database.

use xmldef_rt::store::{Store, StoreErrorKind};
use xmldef_tests::bazaar::DESCRIPTOR;

use super::game::*;
use crate::store::{Database, on_each_database};

on_each_database! {
    a_checkout_fences_the_earlier_owner,
    a_plain_load_fences_nobody_and_cannot_write_after_a_checkout,
    nodes_with_different_entities_share_a_database,
    a_row_that_comes_back_to_its_node_is_not_claimed_again,
}

async fn a_checkout_fences_the_earlier_owner(database: &Database) {
    let old = Game::on(database).await;
    old.add("Ann", 100).await;
    let bob = old.add("Bob", 0).await;
    let mut client = old.login("Ann").await;

    let new = Game::on(database).await;
    assert_eq!(gold(&new, "Ann").await, 100);
    let answer = client.ask::<Trader, _>(Pay(payment(bob, 100))).await;
    assert_eq!(answer, Err(AskError::OutcomeUnknown));
    assert!(old.stopped().await.is_err());

    assert_eq!(grant(&new, "Ann", 1).await, Ok(101));
    assert_eq!(stored_gold(&new).await, [101, 0]);
}

async fn a_plain_load_fences_nobody_and_cannot_write_after_a_checkout(database: &Database) {
    let mut game = Game::on(database).await;
    let ann = game.add("Ann", 100).await;
    let tool = Store::open(&database.url, DESCRIPTOR).await.unwrap();
    drop(tool.load::<Trader>(ann.into()).await.unwrap());
    assert_eq!(grant(&game, "Ann", 1).await, Ok(101));

    game.stop().await.unwrap();
    let (row, mut copy) = tool.load::<Trader>(ann.into()).await.unwrap().unwrap();
    game = Game::on(database).await;
    assert_eq!(gold(&game, "Ann").await, 101);
    copy.base.gold = 0;
    assert_eq!(row.save(&copy).await.unwrap_err().kind(), StoreErrorKind::Conflict);
    assert_eq!(grant(&game, "Ann", 1).await, Ok(102));
}

async fn nodes_with_different_entities_share_a_database(database: &Database) {
    let mut games = [Game::on(database).await, Game::on(database).await];
    let mut ids = Vec::new();
    for number in 0..12 {
        let game = &mut games[number % 2];
        game.add(&format!("Trader {number}"), 1).await;
        ids.push(game.play(World::unique_id).await);
    }
    assert_eq!(kind(add(&games[0], "trader 1", 0).await), Some(NodeErrorKind::Taken));
    for game in &games {
        game.stop().await.unwrap();
    }
    assert_eq!(stored_gold(&games[0]).await, [1; 12]);
    ids.sort_unstable();
    ids.dedup();
    assert_eq!(ids.len(), 12);
}

async fn a_row_that_comes_back_to_its_node_is_not_claimed_again(database: &Database) {
    let mut game = Game::on(database).await;
    game.add_offline("Ann", 100).await;
    assert_eq!(gold(&game, "Ann").await, 100);
    assert_eq!(database.sql("SELECT _version FROM trader").await, ["0"]);
}

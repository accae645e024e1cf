//! The rules, on a node in memory whose clock the test advances. Nothing here has a socket or sleeps.

mod on_two_nodes;

use std::time::Duration;

use xmldef_rt::connection::{Code, Failure};
use xmldef_rt::entity::{AskError, EntityId};
use xmldef_rt::lua::{LuaLimits, Scripts};
use xmldef_rt::node::{NodeBuilder, TestClient, TestNode};
use xmldef_rt::tokio::Server;

use super::{SCRIPTS, game, routes};
use crate::PASSWORD;
use crate::protocol::common::Vector3;
use crate::protocol::entities::avatar::{self, Avatar, base, cell};
use crate::protocol::entities::combat;
use crate::protocol::entities::monster::{self, Monster};
use crate::protocol::leaderboard::Top;
use crate::protocol::login::{LoginError, LoginRequest};
use crate::protocol::movement::{MoveMode, MoveRequest};
use crate::protocol::routes::{AvatarMove, LeaderboardRichest, LoginEnter};
use crate::protocol::trade::{Goods, Offer, TradeError};

const SECOND: Duration = Duration::from_secs(1);

/// A busy machine could otherwise make a script pass its time limit, and so fail a test.
fn patient_game() -> NodeBuilder {
    let mut limits = LuaLimits::default();
    limits.max_turn_time = 10 * SECOND;
    game().scripts(Scripts::folder(SCRIPTS).limits(limits))
}

struct Game {
    node: TestNode,
    server: Server,
}

impl Game {
    async fn start() -> Self {
        let node = TestNode::start(patient_game()).await.unwrap();
        Self { server: routes(&node).unwrap(), node }
    }

    async fn crash_and_restart(&mut self) {
        self.node.crash().await;
        self.node.restart(patient_game(), SECOND).await.unwrap();
        self.server = routes(&self.node).unwrap();
    }

    async fn log_in(&self, account: &str) -> TestClient {
        let mut client = self.node.connect(&self.server).await;
        client.peer().call::<LoginEnter>(&login(account)).await.unwrap();
        client.sync().await;
        client
    }

    /// Has a player run to `z`, and lets `time` pass.
    async fn run_to(&mut self, player: &mut TestClient, z: f32, time: Duration) {
        let position = Vector3 { z, ..Vector3::default() };
        player.peer().send::<AvatarMove>(&MoveRequest { position, mode: MoveMode::Run }).unwrap();
        player.sync().await;
        self.node.advance(time).await;
        player.sync().await;
    }
}

fn login(account: &str) -> LoginRequest {
    LoginRequest { account: account.into(), password: PASSWORD.into() }
}

fn gold(gold: u32) -> Goods {
    Goods { gold, ..Goods::default() }
}

fn bread(count: u16) -> Goods {
    Goods { item: "bread".into(), count, ..Goods::default() }
}

/// A player's gold, and how many items it has.
async fn wealth(player: &mut TestClient) -> (u32, u16) {
    player.sync().await;
    let avatar = player.me::<Avatar>();
    (avatar.gold, avatar.bag.iter().map(|stack| stack.count).sum())
}

fn space(player: &TestClient) -> &str {
    player.space().unwrap().name()
}

/// Returns the offer as `partner` sees it.
async fn offer(
    sender: &mut TestClient,
    partner: &mut TestClient,
    gives: Goods,
    wants: Goods,
) -> Offer {
    let terms = base::Offer { partner: partner.me::<Avatar>().into(), gives, wants };
    sender.ask::<Avatar, _>(terms).await.unwrap();
    partner.sync().await;
    partner.me::<Avatar>().offers.last().unwrap().clone()
}

/// Returns the number of the receipt.
async fn accept(player: &mut TestClient, offer: &Offer) -> Result<u32, TradeError> {
    match player.ask::<Avatar, _>(base::Accept(offer.clone())).await {
        Ok(receipt) => Ok(receipt.number),
        Err(AskError::Declared(error)) => Err(error),
        Err(error) => panic!("{error}"),
    }
}

/// Strikes the monster until it is dead, and loots it.
async fn slay(player: &mut TestClient, monster: EntityId) {
    for _ in 0..3 {
        let attack =
            combat::cell::Attack { target: player.get::<Monster>(monster).unwrap().into() };
        player.me::<Avatar>().component(avatar::slots::COMBAT).call(attack);
    }
    player.get::<Monster>(monster).unwrap().call(monster::cell::Loot {});
    player.sync().await;
}

#[tokio::test]
async fn an_offer_moves_nothing_and_is_accepted_once() {
    let game = Game::start().await;
    let mut ann = game.log_in("ann").await;
    let mut bob = game.log_in("bob").await;

    let sale = offer(&mut ann, &mut bob, bread(2), gold(30)).await;
    assert_eq!([wealth(&mut ann).await, wealth(&mut bob).await], [(100, 5), (100, 5)]);
    assert_eq!(accept(&mut bob, &sale).await, Ok(1));
    assert_eq!(accept(&mut bob, &sale).await, Err(TradeError::NoSuchOffer));
    assert_eq!([wealth(&mut ann).await, wealth(&mut bob).await], [(130, 3), (70, 7)]);
}

#[tokio::test]
async fn a_trade_that_fails_halfway_is_undone() {
    let game = Game::start().await;
    let mut ann = game.log_in("ann").await;
    let mut bob = game.log_in("bob").await;

    // Ann has handed over the bread by the time that Bob turns out to lack the gold.
    let sale = offer(&mut ann, &mut bob, bread(5), gold(101)).await;
    assert_eq!(accept(&mut bob, &sale).await, Err(TradeError::TooPoor));
    assert_eq!([wealth(&mut ann).await, wealth(&mut bob).await], [(100, 5), (100, 5)]);
}

#[tokio::test]
async fn only_the_latest_offer_can_be_accepted_and_only_by_its_partner() {
    let game = Game::start().await;
    let mut ann = game.log_in("ann").await;
    let mut bob = game.log_in("bob").await;

    let cheap = offer(&mut ann, &mut bob, bread(1), gold(1)).await;
    let dear = offer(&mut ann, &mut bob, bread(1), gold(99)).await;
    assert_eq!(accept(&mut bob, &cheap).await, Err(TradeError::NoSuchOffer));
    assert_eq!(accept(&mut ann, &dear).await, Err(TradeError::NoSuchOffer));
}

#[tokio::test]
async fn the_oldest_of_too_many_offers_is_dropped() {
    let game = Game::start().await;
    let mut ann = game.log_in("ann").await;
    for price in 1..=33 {
        let mut seller = game.log_in(&format!("seller{price}")).await;
        offer(&mut seller, &mut ann, bread(1), gold(price)).await;
    }
    let prices = Vec::from_iter(ann.me::<Avatar>().offers.iter().map(|offer| offer.wants.gold));
    assert_eq!(prices, Vec::from_iter(2..=33));
}

#[tokio::test]
async fn a_trade_with_oneself_makes_nothing() {
    let game = Game::start().await;
    let mut ann = game.log_in("ann").await;
    let partner = ann.me::<Avatar>().into();
    ann.ask::<Avatar, _>(base::Offer { partner, gives: gold(100), wants: bread(5) }).await.unwrap();
    let own = ann.me::<Avatar>().offers[0].clone();
    assert_eq!(accept(&mut ann, &own).await, Ok(1));
    assert_eq!(wealth(&mut ann).await, (100, 5));
}

#[tokio::test]
async fn of_two_offers_that_cross_and_need_the_same_gold_one_is_made() {
    let game = Game::start().await;
    let mut ann = game.log_in("ann").await;
    let mut bob = game.log_in("bob").await;

    let bid = offer(&mut ann, &mut bob, gold(70), bread(1)).await;
    let sale = offer(&mut bob, &mut ann, bread(1), gold(70)).await;
    assert_eq!(accept(&mut bob, &bid).await, Ok(1));
    assert_eq!(accept(&mut ann, &sale).await, Err(TradeError::TooPoor));
    assert_eq!([wealth(&mut ann).await, wealth(&mut bob).await], [(30, 6), (170, 4)]);
}

#[tokio::test]
async fn an_offer_ends_with_its_sender() {
    let mut game = Game::start().await;
    let mut ann = game.log_in("ann").await;
    let mut bob = game.log_in("bob").await;
    let gift = offer(&mut ann, &mut bob, gold(40), Goods::default()).await;

    ann.disconnect().await;
    game.node.advance(61 * SECOND).await;
    assert_eq!(accept(&mut bob, &gift).await, Err(TradeError::NoPartner));
    assert_eq!(wealth(&mut bob).await, (100, 5));
}

#[tokio::test]
async fn a_trade_that_was_answered_survives_a_crash() {
    let mut game = Game::start().await;
    let mut ann = game.log_in("ann").await;
    let mut bob = game.log_in("bob").await;
    let sale = offer(&mut ann, &mut bob, bread(5), gold(100)).await;
    accept(&mut bob, &sale).await.unwrap();

    game.crash_and_restart().await;
    assert_eq!(wealth(&mut game.log_in("ann").await).await, (200, 0));
    assert_eq!(wealth(&mut game.log_in("bob").await).await, (0, 10));
}

#[tokio::test]
async fn the_leaderboard_has_those_who_are_offline_too() {
    let mut game = Game::start().await;
    let mut ann = game.log_in("ann").await;
    let mut bob = game.log_in("bob").await;
    let gift = offer(&mut ann, &mut bob, gold(40), Goods::default()).await;
    accept(&mut bob, &gift).await.unwrap();

    game.crash_and_restart().await;
    let cat = game.log_in("cat").await;
    let top = cat.peer().call::<LeaderboardRichest>(&Top { count: 2 }).await.unwrap();
    let places = Vec::from_iter(top.places.iter().map(|place| (place.name.as_str(), place.gold)));
    assert_eq!(places, [("bob", 140), ("cat", 100)]);
}

#[tokio::test]
async fn a_second_login_takes_the_avatar_over() {
    let game = Game::start().await;
    let first = game.log_in("ann").await;
    let second = game.log_in("ann").await;
    assert_eq!(first.me::<Avatar>().id(), second.me::<Avatar>().id());
    assert_eq!(first.peer().closed().await.code(), Code::REPLACED);

    let again = second.peer().call::<LoginEnter>(&login("bob")).await;
    assert!(matches!(again, Err(Failure::Declared(LoginError::AlreadyLoggedIn))));
}

#[tokio::test]
async fn each_player_has_its_own_dungeon_which_ends_when_it_leaves() {
    let mut game = Game::start().await;
    let mut ann = game.log_in("ann").await;
    let mut bob = game.log_in("bob").await;
    game.run_to(&mut bob, 6.0, SECOND).await;
    ann.call::<Avatar>(cell::EnterDungeon {}).await;
    bob.call::<Avatar>(cell::EnterDungeon {}).await;
    assert_eq!(space(&bob), "dungeon");
    assert_eq!(bob.all::<Avatar>().count(), 1);
    assert_eq!(bob.all::<Monster>().count(), 3);

    ann.call::<Avatar>(cell::GoHome {}).await;
    game.node.advance(SECOND).await;
    assert_eq!(game.node.read(|world| world.spaces().len()).await, Ok(2));
    assert_eq!(game.node.read(|world| world.all::<Monster>().count()).await, Ok(12 + 3));

    // Bob was saved in a dungeon that is now gone.
    game.run_to(&mut bob, -10.0, 3 * SECOND).await;
    game.crash_and_restart().await;
    let bob = game.log_in("bob").await;
    assert_eq!(space(&bob), "meadow");
    assert_eq!(bob.me::<Avatar>().pose().position, [0.0, 0.0, 6.0]);
}

#[tokio::test]
async fn a_ghoul_bites_who_stays_near_and_the_fallen_wake_at_home() {
    let mut game = Game::start().await;
    let mut ann = game.log_in("ann").await;
    ann.call::<Avatar>(cell::EnterDungeon {}).await;

    game.run_to(&mut ann, 8.0, 3 * SECOND).await;
    assert_eq!(ann.me::<Avatar>().combat.hp, 22);
    game.run_to(&mut ann, 0.0, 10 * SECOND).await;
    assert_eq!(ann.me::<Avatar>().combat.hp, 22);

    game.run_to(&mut ann, 8.0, 10 * SECOND).await;
    assert_eq!(space(&ann), "meadow");
    assert_eq!(ann.me::<Avatar>().combat.hp, 30);
}

#[tokio::test]
async fn a_monster_is_slain_only_from_near_and_gives_a_level_and_a_find() {
    let mut game = Game::start().await;
    let mut ann = game.log_in("ann").await;
    ann.call::<Avatar>(cell::EnterDungeon {}).await;
    let ghoul = ann.all::<Monster>().find(|ghoul| ghoul.pose().position[2] == 8.0).unwrap().id();

    slay(&mut ann, ghoul).await;
    assert_eq!(ann.get::<Monster>(ghoul).unwrap().combat.hp, 30);

    game.run_to(&mut ann, 8.0, SECOND).await;
    slay(&mut ann, ghoul).await;
    assert!(ann.get::<Monster>(ghoul).is_none());
    assert_eq!(ann.me::<Avatar>().level, 2);
    assert_eq!(wealth(&mut ann).await, (105, 6));
}

#[tokio::test]
async fn the_meadow_fills_up_again() {
    let mut game = Game::start().await;
    let mut ann = game.log_in("ann").await;
    let monster = ann.all::<Monster>().next().unwrap().id();
    game.node.play(move |world| world.destroy(monster)).await;
    ann.sync().await;
    assert_eq!(ann.all::<Monster>().count(), 11);

    game.node.advance(SECOND).await;
    ann.sync().await;
    assert_eq!(ann.all::<Monster>().count(), 12);
}

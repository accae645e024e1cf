//! The same rules on a cluster, where Ann is in the meadow and Bob in a dungeon on the other node.

use xmldef_rt::cluster::TestCluster;
use xmldef_rt::entity::{Ref, World};
use xmldef_rt::node::{self, TestClient};

use super::{SECOND, accept, bread, gold, login, patient_game, wealth};
use crate::protocol::entities::avatar::{Avatar, Property, base, cell};
use crate::protocol::entities::monster::Monster;
use crate::protocol::routes::LoginEnter;
use crate::protocol::trade::{Goods, Offer, TradeError};
use crate::server::{page, routes};

struct Game {
    cluster: TestCluster,
    ann: TestClient,
    bob: TestClient,
}

impl Game {
    async fn start() -> Self {
        let mut cluster = TestCluster::start(2, patient_game).await.unwrap();
        let _ = routes(&cluster[0]).unwrap();
        let gateway = routes(&cluster[1]).unwrap();
        cluster.move_space("meadow", 0).await;
        cluster.advance(SECOND).await;

        let mut ann = cluster[1].connect(&gateway).await;
        let mut bob = cluster[1].connect(&gateway).await;
        cluster.until(ann.peer().call::<LoginEnter>(&login("ann"))).await.unwrap();
        cluster.until(bob.peer().call::<LoginEnter>(&login("bob"))).await.unwrap();
        cluster.advance(SECOND).await;
        cluster.until(bob.call::<Avatar>(cell::EnterDungeon {})).await;
        cluster.advance(SECOND).await;
        cluster.until(ann.sync()).await;
        cluster.until(bob.sync()).await;
        assert_eq!(cluster.node_of(ann.me::<Avatar>().id()).await, Some(0));
        assert_eq!(cluster.node_of(bob.me::<Avatar>().id()).await, Some(1));
        Self { cluster, ann, bob }
    }

    /// Has Ann make an offer, and returns it as Bob sees it.
    async fn offer(&mut self, gives: Goods, wants: Goods) -> Offer {
        let terms = base::Offer { partner: self.bob.me::<Avatar>().into(), gives, wants };
        self.cluster.until(self.ann.ask::<Avatar, _>(terms)).await.unwrap();
        self.cluster.advance(SECOND).await;
        self.cluster.until(self.bob.sync()).await;
        self.bob.me::<Avatar>().offers.last().unwrap().clone()
    }

    async fn accept(&mut self, offer: &Offer) -> Result<u32, TradeError> {
        self.cluster.until(accept(&mut self.bob, offer)).await
    }

    /// That of Ann and of Bob, after a second.
    async fn wealth(&mut self) -> [(u32, u16); 2] {
        self.cluster.advance(SECOND).await;
        let of_ann = self.cluster.until(wealth(&mut self.ann)).await;
        let of_bob = self.cluster.until(wealth(&mut self.bob)).await;
        [of_ann, of_bob]
    }
}

#[tokio::test]
async fn a_trade_is_made_once() {
    let mut game = Game::start().await;
    let sale = game.offer(bread(2), gold(30)).await;
    assert_eq!(game.accept(&sale).await, Ok(1));
    assert_eq!(game.accept(&sale).await, Err(TradeError::NoSuchOffer));
    assert_eq!(game.wealth().await, [(130, 3), (70, 7)]);
}

#[tokio::test]
async fn an_accepter_who_cannot_pay_is_refused_at_once() {
    let mut game = Game::start().await;
    let sale = game.offer(bread(2), gold(101)).await;
    assert_eq!(game.accept(&sale).await, Err(TradeError::TooPoor));
    assert_eq!(game.wealth().await, [(100, 5), (100, 5)]);
}

#[tokio::test]
async fn the_accepter_is_refunded_if_the_sender_cannot_pay() {
    let mut game = Game::start().await;
    let sale = game.offer(bread(6), gold(30)).await;
    assert_eq!(game.accept(&sale).await, Ok(1));
    assert_eq!(game.wealth().await, [(100, 5), (100, 5)]);
}

#[tokio::test]
async fn the_accepter_is_refunded_if_the_senders_node_has_died() {
    let mut game = Game::start().await;
    let sale = game.offer(bread(2), gold(30)).await;
    game.cluster.crash(0).await;
    assert_eq!(game.accept(&sale).await, Ok(1));
    assert_eq!(game.cluster.until(wealth(&mut game.bob)).await, (70, 5));

    // Ann comes back as another entity, which has made no offer.
    game.cluster.advance(25 * SECOND).await;
    assert_eq!(game.wealth().await, [(100, 5), (100, 5)]);
}

#[tokio::test]
async fn a_delivery_for_which_there_is_no_room_waits_until_there_is() {
    let mut game = Game::start().await;
    let enrich = |world: &mut World, bob: Ref<Avatar>| {
        world.base(bob).unwrap().set_gold(u32::MAX);
        node::Result::Ok(())
    };
    let node = game.cluster[1].node();
    game.cluster.until(node.checkout(Property::Name("bob".into()), enrich)).await.unwrap();

    let bid = game.offer(gold(10), bread(1)).await;
    game.accept(&bid).await.unwrap();
    assert_eq!(game.wealth().await, [(90, 6), (u32::MAX, 4)]);

    let sale = game.offer(bread(1), gold(30)).await;
    game.accept(&sale).await.unwrap();
    assert_eq!(game.wealth().await, [(120, 5), (u32::MAX - 20, 5)]);
}

#[tokio::test]
async fn only_one_node_starts_the_companions() {
    let mut cluster = Game::start().await.cluster;
    let first = cluster[0].node();
    let second = cluster[1].node();
    let claims =
        async { tokio::join!(page::claim_companions(&first), page::claim_companions(&second)) };
    let (on_first, on_second) = cluster.until(claims).await;
    assert_ne!(on_first.unwrap(), on_second.unwrap());
    assert_eq!(cluster.until(page::claim_companions(&second)).await, Ok(false));
}

#[tokio::test]
async fn a_player_who_sets_out_for_a_node_that_has_died_plays_on() {
    let mut game = Game::start().await;
    game.cluster.crash(0).await;
    // Bob cannot leave before this call has arrived, so his own node takes the move back.
    let partner = game.ann.me::<Avatar>().into();
    let terms = base::Offer { partner, gives: bread(1), wants: gold(1) };
    game.cluster.until(game.bob.ask::<Avatar, _>(terms)).await.unwrap();
    game.bob.me::<Avatar>().call(cell::GoHome {});
    game.cluster.advance(25 * SECOND).await;

    assert_eq!(game.wealth().await, [(100, 5), (100, 5)]);
    assert_eq!(game.bob.all::<Monster>().count(), 12);
    assert_eq!(game.bob.all::<Avatar>().count(), 2);
}

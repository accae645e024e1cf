//! What the protocol's routes do. Each closure that they give the node is one turn of the world.

use std::convert::Infallible;

use xmldef_rt::connection::Failure;
use xmldef_rt::entity::{Ref, World};
use xmldef_rt::node::{self, Node};
use xmldef_rt::tokio::{ItemSender, Peer};

use super::rules;
use crate::PASSWORD;
use crate::protocol::common::Vector3;
use crate::protocol::entities::avatar::{self, Avatar, Property};
use crate::protocol::handlers;
use crate::protocol::inventory::{Bag, Item, Loot, OpenBag};
use crate::protocol::leaderboard::{Leaderboard, Place, Top};
use crate::protocol::login::{LoginError, LoginReply, LoginRequest};
use crate::protocol::movement::MoveRequest;

pub struct Handlers {
    pub node: Node,
}

impl Handlers {
    /// Gives `look` the values of the avatar that `peer` plays.
    async fn read<T: Send + 'static>(
        &self,
        peer: &Peer,
        look: fn(&Avatar) -> T,
    ) -> node::Result<T> {
        let read = move |world: &mut World, avatar: Ref<Avatar>| {
            Ok(look(world.get(avatar).expect("a peer's entity is live")))
        };
        self.node.with_entity(peer, read).await
    }
}

impl handlers::login::Server for Handlers {
    async fn login_enter(
        &self,
        peer: Peer,
        request: LoginRequest,
    ) -> Result<LoginReply, Failure<LoginError>> {
        if request.password != PASSWORD {
            return Err(Failure::Declared(LoginError::WrongPassword));
        }
        if peer.identity().is_some() {
            return Err(Failure::Declared(LoginError::AlreadyLoggedIn));
        }
        // If the account is playing on another connection, this one takes over.
        let name = Property::Name(request.account.clone());
        let id = self.node.attach_or_create(&peer, name, rules::newcomer()).await?;
        peer.authenticate(request.account);
        let [x, y, z] = self.read(&peer, |avatar| avatar.pose.position).await?;
        Ok(LoginReply { player_id: id.0.into(), position: Vector3 { x, y, z } })
    }
}

impl handlers::movement::Server for Handlers {
    async fn avatar_move(&self, peer: Peer, request: MoveRequest) {
        self.node.post(&peer, move |world, avatar| rules::set_out(world, avatar, request)).await;
    }
}

impl handlers::inventory::Server for Handlers {
    async fn bag_open(&self, peer: Peer, _: OpenBag) -> Result<Bag, Failure<Infallible>> {
        let base = self.read(&peer, |avatar| avatar.base.clone()).await?;
        let items = base.bag.into_iter().map(|stack| Item { name: stack.name, count: stack.count });
        Ok(Bag { items: items.collect(), currencies: [("gold".into(), base.gold)].into() })
    }

    async fn bag_loot(
        &self,
        peer: Peer,
        loot: Loot,
        items: ItemSender<Item>,
    ) -> Result<(), Failure<Infallible>> {
        for name in rules::TREASURES.into_iter().cycle().take(loot.chests.into()) {
            let stow = move |world: &mut World, avatar: Ref<Avatar>| -> node::Result {
                world.base_of(avatar).call(avatar::base::Stow { item: name.into() });
                Ok(())
            };
            // This waits for the database, so no crash takes back a find that the player has seen.
            self.node.with_entity(&peer, stow).await?;
            items.send(&Item { name: name.into(), count: 1 }).await?;
        }
        Ok(())
    }
}

impl handlers::leaderboard::Server for Handlers {
    async fn leaderboard_richest(
        &self,
        _: Peer,
        top: Top,
    ) -> Result<Leaderboard, Failure<Infallible>> {
        let richest = self.node.query::<Avatar>().descending(Property::Gold).select(Property::Name);
        let page = richest.fetch(top.count.into()).await.map_err(node::NodeError::from)?;
        let places = page.rows.iter().map(|row| Place {
            name: row.get(Property::Name).unwrap_or_default(),
            gold: row.get(Property::Gold).unwrap_or_default(),
        });
        Ok(Leaderboard { places: places.collect() })
    }
}

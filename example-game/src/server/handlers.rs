//! The Rust handlers of the protocol's routes.

use std::convert::Infallible;

use xmldef_rt::connection::{Code, Failure, Status};
use xmldef_rt::store::{Row, StoreError};
use xmldef_rt::tokio::{ItemSender, Peer};

use super::game::Game;
use super::rules;
use crate::protocol::common::Vector3;
use crate::protocol::entities::avatar::{Avatar, Property};
use crate::protocol::handlers;
use crate::protocol::inventory::{Bag, Item, Loot, OpenBag};
use crate::protocol::login::{LoginError, LoginReply, LoginRequest};
use crate::protocol::movement::{MoveMode, MoveRequest};

impl Game {
    async fn find_or_create(&self, name: &str) -> Result<(Row<Avatar>, Avatar), StoreError> {
        if let Some(found) = self.store.find(Property::Name(name.into())).await? {
            return Ok(found);
        }
        let mut avatar = Avatar::default();
        avatar.cell.name = name.into();
        Ok((self.store.create(&avatar).await?, avatar))
    }
}

impl handlers::login::Server for Game {
    async fn login_enter(
        &self,
        peer: Peer,
        request: LoginRequest,
    ) -> Result<LoginReply, Failure<LoginError>> {
        if request.password != crate::PASSWORD {
            return Err(Failure::Declared(LoginError::WrongPassword));
        }
        // Asked before the load too: one who has just left must be saved before being read again.
        if self.state().is_playing(&request.account, &peer) {
            return Err(Failure::Declared(LoginError::AlreadyLoggedIn));
        }
        let found = self.find_or_create(&request.account).await;
        let (row, values) =
            found.map_err(|error| Status::new(Code::INTERNAL, error.to_string()))?;
        let [x, y, z] = values.pose.position;
        let avatar = self.state().join(peer.clone(), row, values);
        let avatar = avatar.ok_or(Failure::Declared(LoginError::AlreadyLoggedIn))?;
        peer.authenticate(request.account);
        Ok(LoginReply { player_id: avatar.id().0.into(), position: Vector3 { x, y, z } })
    }
}

impl handlers::movement::Server for Game {
    async fn avatar_move(&self, peer: Peer, MoveRequest { position, mode }: MoveRequest) {
        let state = &mut *self.state();
        if let Some(mut avatar) = state.avatar_of(&peer).and_then(|avatar| state.world.cell(avatar))
        {
            avatar.set_goal(position);
            avatar.set_speed(if mode == MoveMode::Run { 12.0 } else { 4.0 });
        }
    }
}

impl handlers::inventory::Server for Game {
    async fn bag_open(&self, peer: Peer, _: OpenBag) -> Result<Bag, Failure<Infallible>> {
        let state = self.state();
        let avatar = state.avatar_of(&peer).and_then(|avatar| state.world.get(avatar));
        let base = avatar.map(|avatar| avatar.base.clone()).unwrap_or_default();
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
            {
                let state = &mut *self.state();
                if let Some(mut avatar) =
                    state.avatar_of(&peer).and_then(|avatar| state.world.base(avatar))
                {
                    rules::stow(&mut avatar, name);
                }
            }
            items.send(&Item { name: name.into(), ..Item::default() }).await?;
        }
        Ok(())
    }
}

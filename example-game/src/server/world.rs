//! The game's state, and its Rust handlers.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::{Mutex, MutexGuard, PoisonError};

use xmldef_rt::connection::Failure;
use xmldef_rt::tokio::{ItemSender, Peer, broadcast};

use crate::protocol::common::{PlayerId, Vector3};
use crate::protocol::inventory::{Bag, Item, Loot, OpenBag};
use crate::protocol::login::{LoginError, LoginReply, LoginRequest};
use crate::protocol::movement::{MoveRequest, PlayerMoved};
use crate::protocol::{handlers, routes};

const TREASURES: [(&str, Option<u8>); 3] =
    [("sword", Some(80)), ("bread", None), ("shield", Some(100))];
const GOLD_IN_A_CHEST: u32 = 5;

#[derive(Default)]
pub struct World(Mutex<BTreeMap<PlayerId, Player>>);

struct Player {
    peer: Peer,
    bag: Bag,
}

impl World {
    fn players(&self) -> MutexGuard<'_, BTreeMap<PlayerId, Player>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Everyone who has logged in.
    pub fn peers(&self) -> Vec<Peer> {
        self.players().values().map(|player| player.peer.clone()).collect()
    }

    pub fn leave(&self, peer: &Peer) {
        self.players().remove(&peer.id());
    }
}

impl handlers::login::Server for World {
    async fn login_enter(
        &self,
        peer: Peer,
        request: LoginRequest,
    ) -> Result<LoginReply, Failure<LoginError>> {
        if request.password != crate::PASSWORD {
            return Err(Failure::Declared(LoginError::WrongPassword));
        }
        if peer.identity().is_some() {
            return Err(Failure::Declared(LoginError::AlreadyLoggedIn));
        }
        peer.authenticate(request.account);
        let player_id = peer.id();
        self.players().insert(player_id, Player { peer, bag: Bag::default() });
        Ok(LoginReply { player_id, position: Vector3::default() })
    }
}

impl handlers::movement::Server for World {
    async fn avatar_move(&self, peer: Peer, MoveRequest { position, mode }: MoveRequest) {
        let players = self.players();
        let others =
            players.values().map(|player| &player.peer).filter(|other| other.id() != peer.id());
        broadcast::<routes::AvatarMoved, _>(
            others,
            &PlayerMoved { player_id: peer.id(), position, mode },
        );
    }
}

impl handlers::inventory::Server for World {
    async fn bag_open(&self, peer: Peer, _: OpenBag) -> Result<Bag, Failure<Infallible>> {
        Ok(self.players().get(&peer.id()).map(|player| player.bag.clone()).unwrap_or_default())
    }

    async fn bag_loot(
        &self,
        peer: Peer,
        loot: Loot,
        items: ItemSender<Item>,
    ) -> Result<(), Failure<Infallible>> {
        for (name, durability) in TREASURES.into_iter().cycle().take(loot.chests.into()) {
            let item = Item { name: name.into(), durability, ..Item::default() };
            self.players().entry(peer.id()).and_modify(|player| stow(&mut player.bag, &item));
            items.send(&item).await?;
        }
        Ok(())
    }
}

fn stow(bag: &mut Bag, found: &Item) {
    match bag.items.iter_mut().find(|item| item.name == found.name) {
        Some(stack) => stack.count = stack.count.saturating_add(found.count),
        None => bag.items.push(found.clone()),
    }
    let gold = bag.currencies.entry("gold".into()).or_default();
    *gold = gold.saturating_add(GOLD_IN_A_CHEST);
}

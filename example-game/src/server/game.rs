//! Who is playing, and the tick that joins them, the world and the database.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use xmldef_rt::entity::{ClientId, Gateway, Ref, World};
use xmldef_rt::store::{Row, Store};
use xmldef_rt::tokio::Peer;

use super::rules;
use crate::protocol::entities::avatar::Avatar;

const TICKS_BETWEEN_SAVES: u64 = 20;

pub struct Game {
    pub store: Store,
    state: Mutex<State>,
}

pub struct State {
    pub world: World,
    pub gateway: Gateway,
    players: BTreeMap<ClientId, Player>,
    ticks: u64,
}

struct Player {
    peer: Peer,
    avatar: Ref<Avatar>,
    row: Arc<Row<Avatar>>,
}

impl Game {
    pub fn new(store: Store) -> Self {
        let state = State {
            world: rules::world(),
            gateway: Gateway::new(),
            players: BTreeMap::new(),
            ticks: 0,
        };
        Self { store, state: Mutex::new(state) }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    /// Whether the account or the peer is playing. Whoever has just left is saved first.
    pub fn is_playing(&mut self, account: &str, peer: &Peer) -> bool {
        self.receive();
        let mut avatars = self.players.values().filter_map(|player| self.world.get(player.avatar));
        self.avatar_of(peer).is_some() || avatars.any(|avatar| avatar.cell.name == account)
    }

    /// Puts a stored avatar into the world, unless it or the peer is playing already.
    pub fn join(&mut self, peer: Peer, row: Row<Avatar>, values: Avatar) -> Option<Ref<Avatar>> {
        // Of two logins at once, only the first to load the row can save it.
        if !row.can_write() || self.is_playing(&values.cell.name, &peer) {
            return None;
        }
        let avatar = self.world.create(values);
        self.world.enter_space(avatar, rules::MEADOW);
        let row = Arc::new(row);
        let last_save = row.clone();
        self.world.on_destroyed(avatar, move |values| _ = last_save.save(values));
        self.gateway.admitter()(peer.clone());
        self.players.insert(ClientId(peer.id()), Player { peer, avatar, row });
        Some(avatar)
    }

    pub fn avatar_of(&self, peer: &Peer) -> Option<Ref<Avatar>> {
        self.players.get(&ClientId(peer.id())).map(|player| player.avatar)
    }

    pub fn peers(&self) -> Vec<Peer> {
        self.players.values().map(|player| player.peer.clone()).collect()
    }

    /// Runs the clients' calls, welcomes those who have logged in, and forgets those who have left.
    pub fn receive(&mut self) {
        for client in self.gateway.receive(&mut self.world) {
            if let Some(player) = self.players.get(&client) {
                self.world.give(player.avatar, client);
            }
        }
        self.players.retain(|_, player| self.world.get(player.avatar).is_some());
    }

    pub fn tick(&mut self) {
        self.receive();
        rules::advance(&mut self.world);
        self.world.tick();
        self.gateway.send(&mut self.world);

        self.ticks += 1;
        if self.ticks.is_multiple_of(TICKS_BETWEEN_SAVES) {
            self.save();
        }
    }

    /// Writes only what has changed, and the tick does not wait for it.
    pub fn save(&self) {
        for player in self.players.values() {
            if let Some(values) = self.world.get(player.avatar) {
                player.row.save(values);
            }
        }
    }
}

//! Who is playing, and the tick that joins them, the world and the database.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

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
    row: Row<Avatar>,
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
        self.see_off();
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

    pub fn tick(&mut self) {
        for client in self.gateway.receive(&mut self.world) {
            if let Some(player) = self.players.get(&client) {
                self.world.give(player.avatar, client);
            }
        }
        rules::advance(&mut self.world);
        self.world.tick();
        self.gateway.send(&mut self.world);

        self.see_off();
        self.ticks += 1;
        if self.ticks.is_multiple_of(TICKS_BETWEEN_SAVES) {
            self.players.values().for_each(|player| player.save(&self.world));
        }
    }

    fn see_off(&mut self) {
        for (_, player) in self.players.extract_if(.., |_, player| !player.peer.is_connected()) {
            player.save(&self.world);
            self.world.destroy(player.avatar);
        }
    }
}

impl Player {
    /// It writes only what has changed, and the tick does not wait for it.
    fn save(&self, world: &World) {
        if let Some(values) = world.get(self.avatar) {
            self.row.save(values);
        }
    }
}

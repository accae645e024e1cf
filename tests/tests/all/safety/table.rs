//! The plaza's world and its clients, with no connection between them.

use xmldef_rt::entity::{Pose, Refusal, Settings};

use super::*;

pub(super) struct Table {
    pub world: World,
    pub clients: Vec<Replicas>,
    /// The server's, and each client's.
    pub log: Log,
    pub logs: Vec<Log>,
}

impl Table {
    pub fn new(settings: Settings) -> Self {
        let log = Log::default();
        Self { world: rules::world(settings, &log), clients: Vec::new(), log, logs: Vec::new() }
    }

    pub fn join(&mut self, x: f32) -> Ref<Player> {
        let client = ClientId(self.clients.len() as u64);
        let log = Log::default();
        self.clients.push(rules::replicas(&log));
        self.logs.push(log);
        let player =
            self.world.create(Player { pose: Pose::at([x, 0.0, 0.0]), ..Player::default() });
        self.world.enter_space(player, SPACE);
        self.world.connect(client, SCHEMA.client_hash());
        self.world.give(player, client);
        player
    }

    pub fn own(&self, client: usize) -> Replica<'_, Player> {
        self.clients[client].own().unwrap()
    }

    /// Returns what became of each client's calls.
    pub fn tick(&mut self) -> Vec<Result<(), Refusal>> {
        let mut outcomes = Vec::new();
        for (client, replicas) in self.clients.iter_mut().enumerate() {
            replicas.take_output(|call| {
                outcomes.push(self.world.receive(ClientId(client as u64), call))
            });
        }
        self.world.tick();
        self.world
            .take_output(|client, bytes| self.clients[client.0 as usize].receive(bytes).unwrap());
        outcomes
    }
}

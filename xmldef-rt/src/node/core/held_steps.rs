//! The routes of clients that already have many requests waiting for the database.

use std::collections::{BTreeMap, VecDeque};
use std::mem;

use super::{Core, Step};
use crate::entity::ClientId;

/// Each client's steps, in their order. Its connection limits how many there are.
pub(super) type HeldSteps = BTreeMap<ClientId, VecDeque<Step>>;

impl Core {
    /// Runs `step` now, or once fewer of the requests that `client` has caused are waiting.
    pub fn run_for(&mut self, client: ClientId, step: Step) {
        if self.world.has_many_waits(client) || self.held_steps.contains_key(&client) {
            self.held_steps.entry(client).or_default().push_back(step);
        } else {
            step(self);
        }
    }

    pub(super) fn run_held_steps(&mut self) {
        for (client, steps) in mem::take(&mut self.held_steps) {
            for step in steps {
                self.run_for(client, step);
            }
        }
    }
}

//! Which client owns each entity.

use super::entity_set::EntitySet;
use crate::entity::ids::ClientId;
use crate::entity::world::table::EntityIndex;

#[derive(Default)]
pub(super) struct Owners {
    /// Most entities have no owner, and this says so from the nearest cache.
    owned: EntitySet,
    /// By entity.
    clients: Vec<Option<ClientId>>,
}

impl Owners {
    /// Makes room for the indices below `count`.
    pub fn reserve(&mut self, count: usize) {
        self.owned.reserve(count);
        self.clients.resize(count, None);
    }

    #[inline]
    pub fn get(&self, index: EntityIndex) -> Option<ClientId> {
        if self.owned.contains(index) { self.clients[index] } else { None }
    }

    pub fn set(&mut self, index: EntityIndex, client: ClientId) {
        self.owned.insert(index);
        self.clients[index] = Some(client);
    }

    pub fn take(&mut self, index: EntityIndex) -> Option<ClientId> {
        self.owned.remove(index);
        self.clients[index].take()
    }
}

//! Who counts as the sender of a durable call, and so hears if that fails.

use std::mem;

use super::World;
use super::durable::RowName;
use crate::entity::ids::EntityId;

/// An entity that makes durable calls. Its row outlasts it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sender {
    pub entity: EntityId,
    pub row: Option<RowName>,
}

impl World {
    /// The sender of the calls that the running code makes. A schema with no durable method has none.
    #[inline]
    pub(crate) fn sender(&self) -> Option<Sender> {
        if !self.model.has_durable_methods {
            return None;
        }
        // The entity of a callback may have been put away since it asked, and its row is known only here.
        let principal = self.durable.principal;
        match self.context.entity {
            Some(entity) if principal.is_none_or(|sender| sender.entity != entity) => {
                self.sender_for(entity)
            }
            _ => principal,
        }
    }

    pub(crate) fn sender_for(&self, entity: EntityId) -> Option<Sender> {
        if !self.model.has_durable_methods {
            return None;
        }
        Some(Sender { entity, row: self.host().and_then(|host| host.row_name(entity)) })
    }

    /// Runs `work`, which is no behaviour, with `sender` as the sender of its durable calls.
    #[inline]
    pub(crate) fn on_behalf_of<T>(
        &mut self,
        sender: Option<Sender>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if sender.is_none() {
            return work(self);
        }
        let outer = mem::replace(&mut self.durable.principal, sender);
        let value = work(self);
        self.durable.principal = outer;
        value
    }
}

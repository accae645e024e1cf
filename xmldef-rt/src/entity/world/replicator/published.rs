//! All that viewers read in a tick: every entity as it was last published, and the calls.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::far_sight::FarEntities;
use super::history::{History, Summary};
use super::outbox::Outbox;
use super::steady::SteadyUpdates;
use crate::entity::schema::{EntityType, Model};
use crate::entity::world::settings::Settings;
use crate::entity::world::table::EntityIndex;
use crate::entity::world::visibility_table::VisibilityTable;

pub(super) struct Published {
    pub model: Arc<Model>,
    pub settings: Settings,
    /// By entity.
    pub histories: Vec<History>,
    pub summaries: Vec<Summary>,
    pub steady: SteadyUpdates,
    pub visibility: VisibilityTable,
    pub far: FarEntities,
    /// The latest version, and the one that the last tick served.
    pub version: u64,
    pub served_version: u64,
    /// Behind a cell, so that a call can be made while a part's properties are read.
    pub outbox: RefCell<Outbox>,
    /// Each entity's calls to its viewers, by their places in the outbox.
    pub calls: FxHashMap<EntityIndex, Vec<usize>>,
}

impl Published {
    /// Whether anything has happened to the entity in this tick. The steady updates must be sealed.
    pub fn has_news(&self, index: EntityIndex) -> bool {
        self.summaries[index].stamps.latest > self.served_version || self.steady.is_eventful(index)
    }

    #[inline]
    pub fn type_of(&self, index: EntityIndex) -> &EntityType {
        &self.model.types[self.summaries[index].kind as usize]
    }
}

//! All that viewers read in a tick: every entity as it was last published, and the calls.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::history::{History, Summary};
use super::outbox::Outbox;
use super::steady::SteadyUpdates;
use crate::entity::schema::{EntityType, Model};
use crate::entity::world::settings::Settings;
use crate::entity::world::table::EntityIndex;

pub(super) struct Published {
    pub model: Arc<Model>,
    pub settings: Settings,
    /// By entity.
    pub histories: Vec<History>,
    pub summaries: Vec<Summary>,
    pub steady: SteadyUpdates,
    /// The latest version, and the one that the last tick served.
    pub version: u64,
    pub served_version: u64,
    /// Behind a cell, so that a call can be made while a part's properties are read.
    pub outbox: RefCell<Outbox>,
    /// Each entity's calls to its viewers, by their places in the outbox.
    pub calls: FxHashMap<EntityIndex, Vec<usize>>,
}

impl Published {
    #[inline]
    pub fn type_of(&self, index: EntityIndex) -> &EntityType {
        &self.model.types[self.summaries[index].kind as usize]
    }
}

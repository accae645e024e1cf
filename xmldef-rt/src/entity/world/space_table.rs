//! What is known of spaces beside who is where: their names and data, and which have ended.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use super::table::EntityIndex;
use crate::entity::ids::{EntityId, SpaceId};
use crate::entity::space::SpaceInfo;

#[derive(Default)]
pub(super) struct SpaceTable {
    /// The created spaces that live, and those of the game's own numbers that have data or a setting.
    rows: FxHashMap<SpaceId, SpaceRow>,
    by_name: FxHashMap<Box<str>, SpaceId>,
    /// The instances, each with the player's entity that was last found in it.
    pub instances: BTreeMap<SpaceId, Option<EntityId>>,
    /// How many rows have `is_all_in_view`.
    all_in_view_count: usize,
    /// How many ids from [`SpaceId::FIRST_CREATED`] on were handed out or skipped.
    used_ids: u32,
    /// Those among them that the game had chosen for itself.
    skipped_ids: FxHashSet<SpaceId>,
    /// The spaces whose clients have something to learn of them in this tick.
    pub changed: Vec<SpaceId>,
    /// By entity.
    last_spaces: Vec<Option<LastSpace>>,
    /// The entities that were put out of a space, and have entered none since.
    pub displaced: BTreeSet<EntityId>,
}

#[derive(Clone)]
pub(super) struct SpaceRow {
    /// A change makes a new one, so that each client can be sent the difference from its own.
    pub info: Arc<SpaceInfo>,
    pub kind: SpaceKind,
    pub is_all_in_view: bool,
    /// Whether the space itself is in another world.
    pub is_shell: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum SpaceKind {
    /// The game has chosen its number.
    Numbered,
    Named,
    /// No player has been in it yet. It ends at this time of the world's, unless one comes.
    WaitingInstance(Duration),
    VisitedInstance,
}

/// The space that an entity is in, or was in last. That may have ended since.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LastSpace {
    pub id: SpaceId,
    /// `None` if the game has chosen its number.
    pub name: Option<Arc<str>>,
    pub is_instance: bool,
}

/// What was there before one step of a turn.
pub(super) enum OldSpaceState {
    Row(SpaceId, Option<SpaceRow>),
    LastSpace(EntityIndex, Option<LastSpace>),
    IsDisplaced(EntityId, bool),
}

impl SpaceRow {
    pub fn new(space: SpaceId, name: &str, kind: SpaceKind) -> Self {
        let info = Arc::new(SpaceInfo::new(space, name));
        Self { info, kind, is_all_in_view: false, is_shell: false }
    }

    /// What the clients in it are told, unless it has neither a name nor data.
    pub fn shown_info(&self) -> Option<&Arc<SpaceInfo>> {
        if self.kind == SpaceKind::Numbered && self.info.data().len() == 0 {
            return None;
        }
        Some(&self.info)
    }

    pub fn is_instance(&self) -> bool {
        matches!(self.kind, SpaceKind::WaitingInstance(_) | SpaceKind::VisitedInstance)
    }
}

impl SpaceTable {
    #[inline]
    pub fn get(&self, space: SpaceId) -> Option<&SpaceRow> {
        self.rows.get(&space)
    }

    pub fn has_all_in_view(&self) -> bool {
        self.all_in_view_count > 0
    }

    pub fn find(&self, name: &str) -> Option<SpaceId> {
        self.by_name.get(name).copied()
    }

    pub fn ids(&self) -> impl Iterator<Item = SpaceId> {
        self.rows.keys().copied()
    }

    /// An id that no created space has had, and that the game does not use.
    pub fn next_id(&mut self, is_occupied: impl Fn(SpaceId) -> bool) -> Option<SpaceId> {
        loop {
            let id = SpaceId(SpaceId::FIRST_CREATED.0.checked_add(self.used_ids)?);
            self.used_ids += 1;
            if !is_occupied(id) && !self.rows.contains_key(&id) {
                return Some(id);
            }
            self.skipped_ids.insert(id);
        }
    }

    /// No list of these is kept, so a world that ends instances for ever does not grow.
    pub fn has_ended(&self, space: SpaceId) -> bool {
        let Some(place) = space.0.checked_sub(SpaceId::FIRST_CREATED.0) else { return false };
        place < self.used_ids
            && !self.rows.contains_key(&space)
            && !self.skipped_ids.contains(&space)
    }

    /// With no row, the space is forgotten.
    pub fn set_row(&mut self, space: SpaceId, row: Option<SpaceRow>) -> OldSpaceState {
        let old = self.rows.remove(&space);
        if let Some(old) = &old
            && old.kind == SpaceKind::Named
            && self.find(old.info.name()) == Some(space)
        {
            self.by_name.remove(old.info.name());
        }
        self.instances.remove(&space);
        if old.as_ref().is_some_and(|old| old.is_all_in_view) {
            self.all_in_view_count -= 1;
        }
        if let Some(row) = row
            && (row.shown_info().is_some() || row.is_all_in_view || row.is_shell)
        {
            if row.is_all_in_view {
                self.all_in_view_count += 1;
            }
            if row.kind == SpaceKind::Named {
                self.by_name.insert(row.info.name().into(), space);
            }
            if row.is_instance() && !row.is_shell {
                self.instances.insert(space, None);
            }
            self.rows.insert(space, row);
        }
        self.changed.push(space);
        OldSpaceState::Row(space, old)
    }

    pub fn last_space(&self, index: EntityIndex) -> Option<&LastSpace> {
        self.last_spaces.get(index)?.as_ref()
    }

    pub fn set_last_space(&mut self, index: EntityIndex, last: Option<LastSpace>) -> OldSpaceState {
        if self.last_spaces.len() <= index {
            self.last_spaces.resize(index + 1, None);
        }
        OldSpaceState::LastSpace(index, mem::replace(&mut self.last_spaces[index], last))
    }

    pub fn set_displaced(&mut self, id: EntityId, is_displaced: bool) -> OldSpaceState {
        let was_displaced = self.displaced.remove(&id);
        if is_displaced {
            self.displaced.insert(id);
        }
        OldSpaceState::IsDisplaced(id, was_displaced)
    }

    pub fn restore(&mut self, old: OldSpaceState) {
        match old {
            OldSpaceState::Row(space, row) => self.set_row(space, row),
            OldSpaceState::LastSpace(index, last) => self.set_last_space(index, last),
            OldSpaceState::IsDisplaced(id, is_displaced) => self.set_displaced(id, is_displaced),
        };
    }
}

//! Waking the clients that a change concerns though they are not near it.
//!
//! The spaces' squares wake those within the settings' radius. A game that sees no further than that
//! has nothing to do here.

use std::collections::BTreeSet;
use std::mem;

use rustc_hash::FxHashMap;

use super::Replicator;
use crate::entity::ids::SpaceId;
use crate::entity::world::space_table::SpaceTable;
use crate::entity::world::spaces::Spaces;
use crate::entity::world::table::EntityIndex;
use crate::entity::world::visibility_table::{Visibility, VisibilitySetting, VisibilityTable};

/// The entities that all clients see from afar in this tick.
#[derive(Default)]
pub(super) struct FarEntities {
    by_space: FxHashMap<SpaceId, Vec<EntityIndex>>,
    everywhere: Vec<EntityIndex>,
}

impl FarEntities {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.by_space.is_empty() && self.everywhere.is_empty()
    }

    pub fn seen_from(&self, space: Option<SpaceId>) -> impl Iterator<Item = EntityIndex> {
        let here = space.and_then(|space| self.by_space.get(&space));
        here.into_iter().flatten().chain(&self.everywhere).copied()
    }
}

impl Replicator {
    pub fn visibility(&self) -> &VisibilityTable {
        &self.published.visibility
    }

    /// Returns what [`undo_visibility`](Self::undo_visibility) needs.
    pub fn change_visibility(&mut self, setting: VisibilitySetting) -> VisibilitySetting {
        self.visibility_changes.push(setting);
        self.published.visibility.apply(setting)
    }

    /// Undoes the latest [`change_visibility`](Self::change_visibility).
    pub fn undo_visibility(&mut self, old: VisibilitySetting) {
        self.visibility_changes.pop();
        self.published.visibility.apply(old);
    }

    /// Has the viewers whom this tick's settings concern look again.
    pub(super) fn publish_visibility(&mut self, spaces: &mut Spaces) {
        for setting in mem::take(&mut self.visibility_changes) {
            match setting {
                VisibilitySetting::General { entity, .. } => self.publish_rules(entity, spaces),
                VisibilitySetting::Exception { entity, viewer, .. } => {
                    self.publish_rules(entity, spaces);
                    self.wake_owner(viewer);
                }
                VisibilitySetting::Radius { viewer, .. } => self.wake_owner(viewer),
            }
        }
    }

    fn publish_rules(&mut self, entity: EntityIndex, spaces: &mut Spaces) {
        let published = &mut self.published;
        published.summaries[entity].has_rules = published.visibility.rules(entity).is_some();
        published.steady.alert(entity);
        spaces.touch_entity(entity);
    }

    /// The steady updates must be sealed, and the spaces' touches not yet drained.
    pub(super) fn wake_far_viewers(&mut self, spaces: &Spaces, space_table: &mut SpaceTable) {
        // An entity that was seen from afar in the last tick may have to leave those views now.
        let far = self.find_far_entities();
        let earlier = mem::replace(&mut self.published.far, far);
        let published = &self.published;
        let visibility = &published.visibility;
        let mut viewers = Vec::new();
        let mut whole_spaces = BTreeSet::from_iter(mem::take(&mut space_table.changed));

        if space_table.has_all_in_view()
            || visibility.radii().next().is_some()
            || !(published.far.is_empty() && earlier.is_empty())
        {
            let touched = spaces.touched_spaces();
            for space in &touched {
                if space_table.get(*space).is_some_and(|row| row.is_all_in_view)
                    || published.far.by_space.contains_key(space)
                    || earlier.by_space.contains_key(space)
                {
                    whole_spaces.insert(*space);
                }
            }
            for (viewer, radius) in visibility.radii() {
                if radius > published.settings.view_radius
                    && published.summaries[viewer]
                        .space
                        .is_some_and(|space| touched.contains(&space))
                {
                    viewers.push(viewer);
                }
            }
        }
        for space in whole_spaces {
            viewers.extend(spaces.members(space));
        }
        for (viewer, entity) in visibility.far_pairs() {
            if published.has_news(*entity) {
                viewers.push(*viewer);
            }
        }
        let mut everywhere = published.far.everywhere.iter().chain(&earlier.everywhere);
        if everywhere.any(|entity| published.has_news(*entity)) {
            viewers.extend(self.viewers.values().filter_map(|viewer| viewer.own_index()));
        }
        for viewer in viewers {
            self.wake_owner(viewer);
        }
    }

    fn find_far_entities(&self) -> FarEntities {
        let mut far = FarEntities::default();
        for index in self.visibility().far_entities() {
            let Some(space) = self.published.summaries[*index].space else { continue };
            if self.visibility().general(*index) == Visibility::Everywhere {
                far.everywhere.push(*index);
            } else {
                far.by_space.entry(space).or_default().push(*index);
            }
        }
        far
    }

    fn wake_owner(&mut self, index: EntityIndex) {
        if let Some(owner) = self.owners.get(index) {
            self.awake.insert(owner);
        }
    }
}

//! What the game has said of who sees whom, beyond the distance in its settings.

use std::collections::BTreeSet;
use std::mem;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::table::EntityIndex;

/// From where clients see an entity that is in a space. Its own client always sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Visibility {
    /// From nowhere. They are sent nothing of it, and cannot call it.
    Hidden,
    /// From within their view's radius.
    #[default]
    Nearby,
    /// From anywhere in its space.
    WholeSpace,
    /// From anywhere, in another space or in none too.
    Everywhere,
}

/// Who sees one entity.
#[derive(Clone, Default)]
pub(super) struct VisibilityRules {
    general: Visibility,
    /// By the viewer's own entity.
    exceptions: FxHashMap<EntityIndex, Visibility>,
}

#[derive(Clone, Copy)]
pub(super) enum VisibilitySetting {
    General { entity: EntityIndex, visibility: Visibility },
    Exception { entity: EntityIndex, viewer: EntityIndex, visibility: Option<Visibility> },
    Radius { viewer: EntityIndex, radius: Option<f32> },
}

/// Entities of which the game has said nothing are not in it.
#[derive(Default)]
pub(super) struct VisibilityTable {
    /// A call to clients shares these, and so goes by the rules of its moment.
    rules: FxHashMap<EntityIndex, Arc<VisibilityRules>>,
    /// By viewer, the entities that have an exception for it.
    excepted: FxHashMap<EntityIndex, BTreeSet<EntityIndex>>,
    /// The entities and viewers of the exceptions that reach beyond a view's radius, viewer first.
    far_pairs: BTreeSet<(EntityIndex, EntityIndex)>,
    /// The entities that all see from beyond a view's radius.
    far_entities: BTreeSet<EntityIndex>,
    radii: FxHashMap<EntityIndex, f32>,
}

impl Visibility {
    pub(super) fn is_far(self) -> bool {
        self > Self::Nearby
    }
}

impl VisibilityRules {
    pub fn for_viewer(&self, viewer: EntityIndex) -> Visibility {
        self.exceptions.get(&viewer).copied().unwrap_or(self.general)
    }
}

impl VisibilityTable {
    #[inline]
    pub fn rules(&self, entity: EntityIndex) -> Option<&Arc<VisibilityRules>> {
        self.rules.get(&entity)
    }

    pub fn general(&self, entity: EntityIndex) -> Visibility {
        self.rules(entity).map_or(Visibility::Nearby, |rules| rules.general)
    }

    pub fn for_viewer(&self, entity: EntityIndex, viewer: EntityIndex) -> Visibility {
        self.rules(entity).map_or(Visibility::Nearby, |rules| rules.for_viewer(viewer))
    }

    #[inline]
    pub fn radius(&self, viewer: EntityIndex) -> Option<f32> {
        self.radii.get(&viewer).copied()
    }

    pub fn radii(&self) -> impl Iterator<Item = (EntityIndex, f32)> {
        self.radii.iter().map(|(viewer, radius)| (*viewer, *radius))
    }

    pub fn far_entities(&self) -> &BTreeSet<EntityIndex> {
        &self.far_entities
    }

    pub fn far_pairs(&self) -> &BTreeSet<(EntityIndex, EntityIndex)> {
        &self.far_pairs
    }

    /// The entities whose exceptions let `viewer` see them from afar.
    pub fn far_for(&self, viewer: EntityIndex) -> impl Iterator<Item = EntityIndex> {
        self.far_pairs.range((viewer, 0)..(viewer + 1, 0)).map(|(_, entity)| *entity)
    }

    /// Returns the setting that undoes this one.
    pub fn apply(&mut self, setting: VisibilitySetting) -> VisibilitySetting {
        match setting {
            VisibilitySetting::General { entity, visibility } => VisibilitySetting::General {
                entity,
                visibility: self.set_general(entity, visibility),
            },
            VisibilitySetting::Exception { entity, viewer, visibility } => {
                let visibility = self.set_exception(entity, viewer, visibility);
                VisibilitySetting::Exception { entity, viewer, visibility }
            }
            VisibilitySetting::Radius { viewer, radius } => {
                let old = self.radii.remove(&viewer);
                self.radii.extend(radius.map(|radius| (viewer, radius)));
                VisibilitySetting::Radius { viewer, radius: old }
            }
        }
    }

    /// Forgets all that names the entity, whose index may then be another's.
    pub fn remove_entity(&mut self, index: EntityIndex) {
        self.radii.remove(&index);
        for entity in self.excepted.remove(&index).unwrap_or_default() {
            self.set_exception(entity, index, None);
        }
        let Some(rules) = self.rules(index) else { return };
        for viewer in Vec::from_iter(rules.exceptions.keys().copied()) {
            self.set_exception(index, viewer, None);
        }
        self.set_general(index, Visibility::Nearby);
    }

    fn set_general(&mut self, entity: EntityIndex, visibility: Visibility) -> Visibility {
        if visibility.is_far() {
            self.far_entities.insert(entity);
        } else {
            self.far_entities.remove(&entity);
        }
        self.edit_rules(entity, |rules| mem::replace(&mut rules.general, visibility))
    }

    fn set_exception(
        &mut self,
        entity: EntityIndex,
        viewer: EntityIndex,
        visibility: Option<Visibility>,
    ) -> Option<Visibility> {
        if visibility.is_some_and(Visibility::is_far) {
            self.far_pairs.insert((viewer, entity));
        } else {
            self.far_pairs.remove(&(viewer, entity));
        }
        let excepted = self.excepted.entry(viewer).or_default();
        if let Some(visibility) = visibility {
            excepted.insert(entity);
            return self.edit_rules(entity, |rules| rules.exceptions.insert(viewer, visibility));
        }
        excepted.remove(&entity);
        if excepted.is_empty() {
            self.excepted.remove(&viewer);
        }
        self.edit_rules(entity, |rules| rules.exceptions.remove(&viewer))
    }

    fn edit_rules<T>(
        &mut self,
        entity: EntityIndex,
        edit: impl FnOnce(&mut VisibilityRules) -> T,
    ) -> T {
        let rules = Arc::make_mut(self.rules.entry(entity).or_default());
        let old = edit(rules);
        if rules.general == Visibility::Nearby && rules.exceptions.is_empty() {
            self.rules.remove(&entity);
        }
        old
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_left_of_entities_that_have_ended() {
        let mut table = VisibilityTable::default();
        for (entity, viewer) in [(0, 1), (1, 0), (2, 1)] {
            table.set_exception(entity, viewer, Some(Visibility::Everywhere));
        }
        table.set_general(1, Visibility::WholeSpace);
        table.apply(VisibilitySetting::Radius { viewer: 1, radius: Some(5.0) });
        table.remove_entity(1);
        assert!(table.rules.is_empty() && table.excepted.is_empty() && table.radii.is_empty());
        assert!(table.far_pairs.is_empty() && table.far_entities.is_empty());
    }
}

//! Saying who sees whom beyond distance: parties, stealth, whole spaces and each client's radius.

use super::journal::Entry;
use super::visibility_table::{Visibility, VisibilitySetting};
use super::{SpaceError, World};
use crate::entity::ids::{EntityId, SpaceId};

/// A setter does nothing if an entity that it names is gone. What it sets lasts as long as they live.
impl World {
    /// Sets from where clients see the entity, but for those with an [exception](Self::set_visibility_for).
    ///
    /// ```
    /// # mod game { xmldef_macros::include_xmldef!("doc-schema/scripts/entities.xml"); }
    /// use game::entities::{SCHEMA, avatar::Avatar};
    /// use xmldef_rt::entity::{Visibility, World};
    ///
    /// let mut world = World::new(&SCHEMA);
    /// let [rogue, friend, guard] = [(); 3].map(|()| world.create(Avatar::default()));
    /// world.set_visibility(rogue, Visibility::Hidden);
    /// world.set_visibility_for(rogue, friend, Visibility::Everywhere);
    /// assert_eq!(world.visibility_for(rogue, guard), Some(Visibility::Hidden));
    /// ```
    pub fn set_visibility(&mut self, entity: impl Into<EntityId>, visibility: Visibility) {
        if let Some(entity) = self.table.index(entity.into()) {
            self.change_visibility(VisibilitySetting::General { entity, visibility });
        }
    }

    /// Sets from where the client of `viewer` sees `entity`, whatever holds for the others.
    /// `None` removes this exception.
    pub fn set_visibility_for(
        &mut self,
        entity: impl Into<EntityId>,
        viewer: impl Into<EntityId>,
        visibility: impl Into<Option<Visibility>>,
    ) {
        if let Some(entity) = self.table.index(entity.into())
            && let Some(viewer) = self.table.index(viewer.into())
        {
            let visibility = visibility.into();
            self.change_visibility(VisibilitySetting::Exception { entity, viewer, visibility });
        }
    }

    /// From where clients with no exception see the entity, if it lives.
    pub fn visibility(&self, entity: impl Into<EntityId>) -> Option<Visibility> {
        Some(self.replicator.visibility().general(self.table.index(entity.into())?))
    }

    /// From where the client of `viewer` sees `entity`, if both live.
    pub fn visibility_for(
        &self,
        entity: impl Into<EntityId>,
        viewer: impl Into<EntityId>,
    ) -> Option<Visibility> {
        let entity = self.table.index(entity.into())?;
        let viewer = self.table.index(viewer.into())?;
        Some(self.replicator.visibility().for_viewer(entity, viewer))
    }

    /// Sets how far the client of `viewer` sees. `None` goes back to the radius of the
    /// [`Settings`](super::Settings). A negative radius or NaN counts as zero.
    pub fn set_view_radius(&mut self, viewer: impl Into<EntityId>, radius: impl Into<Option<f32>>) {
        if let Some(viewer) = self.table.index(viewer.into()) {
            let radius = radius.into().map(|radius| radius.max(0.0));
            self.change_visibility(VisibilitySetting::Radius { viewer, radius });
        }
    }

    /// How far the client of `viewer` sees, if that entity lives.
    pub fn view_radius(&self, viewer: impl Into<EntityId>) -> Option<f32> {
        let viewer = self.table.index(viewer.into())?;
        Some(self.replicator.visibility().radius(viewer).unwrap_or(self.settings.view_radius))
    }

    /// Sets whether each client in the space sees all that is in it and not hidden, as at a card table.
    pub fn set_all_in_view(
        &mut self,
        space: SpaceId,
        is_all_in_view: bool,
    ) -> Result<(), SpaceError> {
        self.check_space(space)?;
        let mut row = self.space_row(space);
        row.is_all_in_view = is_all_in_view;
        self.set_space_row(space, Some(row));
        Ok(())
    }

    pub(super) fn change_visibility(&mut self, setting: VisibilitySetting) {
        let old = self.replicator.change_visibility(setting);
        self.record(Entry::Visibility(old));
        self.tally.add();
    }
}

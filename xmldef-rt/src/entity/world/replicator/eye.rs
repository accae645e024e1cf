//! Where one client looks from, and how far.

use super::history::Summary;
use super::published::Published;
use crate::entity::ids::SpaceId;
use crate::entity::pose::Ground;
use crate::entity::world::space_table::SpaceRow;
use crate::entity::world::spaces::Location;
use crate::entity::world::table::EntityIndex;
use crate::entity::world::visibility_table::Visibility;

#[derive(Clone, Copy, Default)]
pub(super) struct Eye {
    /// The client's own entity.
    pub own: EntityIndex,
    pub space: Option<SpaceId>,
    pub ground: Ground,
    /// The distance at which an entity comes into view.
    pub radius: f32,
    /// The squared distance beyond which it leaves. In no space that is negative.
    pub reach: f32,
}

impl Eye {
    /// `space_row` is that of the space that `own` is in.
    #[inline]
    pub fn new(published: &Published, own: EntityIndex, space_row: Option<&SpaceRow>) -> Self {
        let Summary { space, ground, .. } = published.summaries[own];
        let settings = &published.settings;
        let radius = if space_row.is_some_and(|row| row.is_all_in_view) {
            f32::INFINITY
        } else {
            published.visibility.radius(own).unwrap_or(settings.view_radius)
        };
        let reach =
            if space.is_some() { (radius + settings.view_hysteresis).powi(2) } else { -1.0 };
        Self { own, space, ground, radius, reach }
    }

    /// The squared distance to an entity. One in another space is infinitely far.
    #[inline]
    pub fn distance_to(&self, entity: &Summary) -> f32 {
        if entity.space != self.space {
            return f32::INFINITY;
        }
        entity.ground.squared_distance(self.ground)
    }

    /// The squared distance that decides an entity's detail levels. One that is seen at any distance
    /// shows no less than it would at the edge of an ordinary view, or a friend's health would never change.
    #[inline]
    pub fn detail_distance(&self, published: &Published, index: EntityIndex, distance: f32) -> f32 {
        if self.sees_from_afar(published, index) {
            return distance.min(published.settings.view_radius.powi(2));
        }
        distance
    }

    #[inline]
    pub fn sees_from_afar(&self, published: &Published, index: EntityIndex) -> bool {
        published.summaries[index].has_rules
            && published.visibility.for_viewer(index, self.own).is_far()
    }

    /// Whether it sees an entity at `location`, or hears a call from there, if that is `visibility`.
    pub fn reaches(&self, location: Location, visibility: Visibility) -> bool {
        let is_here = self.space == Some(location.space);
        match visibility {
            Visibility::Hidden => false,
            Visibility::Nearby => {
                is_here && location.ground.squared_distance(self.ground) <= self.reach
            }
            Visibility::WholeSpace => is_here,
            Visibility::Everywhere => true,
        }
    }

    /// Whether it may have the entity in view, by that one's rules.
    #[inline(never)]
    pub fn may_see(&self, published: &Published, index: EntityIndex) -> bool {
        let Summary { space: Some(space), ground, .. } = published.summaries[index] else {
            return false;
        };
        self.reaches(Location { space, ground }, published.visibility.for_viewer(index, self.own))
    }
}

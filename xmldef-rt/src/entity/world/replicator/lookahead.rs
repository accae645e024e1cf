//! Fetching what the next entities and viewers need, while the present one is worked on.
//!
//! A large world is in no cache, and each wait for memory costs as much as publishing an entity.
//! What lies behind a pointer is fetched in a later stage than the pointer.

use super::Replicator;
use crate::entity::ids::ClientId;
use crate::entity::world::table::{Consumer, EntityTable};
use crate::wire::prefetch;

/// How many entities ahead each stage is.
const ROWS_AHEAD: usize = 16;
const VALUES_AHEAD: usize = 8;

/// How many viewers ahead each stage is.
const VIEWERS_AHEAD: usize = 3;
const VIEWS_AHEAD: usize = 2;
const UPDATES_AHEAD: usize = 1;

impl Replicator {
    #[inline]
    pub(super) fn prefetch_for_publishing(&self, table: &EntityTable) {
        let published = &self.published;
        if let Some((index, row)) = table.upcoming(Consumer::Replication, ROWS_AHEAD) {
            prefetch(row);
            prefetch(&published.histories[index]);
            prefetch(&published.summaries[index]);
        }
        if let Some((index, Some(entity))) = table.upcoming(Consumer::Replication, VALUES_AHEAD)
            && let Some(position) = entity.first_marked_property(Consumer::Replication)
            && let Some(number) = published.model.types[entity.kind].properties[position].number
            && let Some(property) = published.histories[index].properties.get(number)
        {
            prefetch(&*entity.values);
            prefetch(property);
        }
    }

    /// `clients` start with the present one.
    pub(super) fn prefetch_for_serving(&self, clients: &[ClientId]) {
        let viewer_at = |distance: usize| self.viewer(*clients.get(distance)?);
        if let Some(viewer) = viewer_at(VIEWERS_AHEAD) {
            prefetch(viewer);
        }
        if let Some(viewer) = viewer_at(VIEWS_AHEAD)
            && let Some(own) = viewer.own_index()
        {
            prefetch(viewer.seats.all());
            prefetch(&self.published.summaries[own]);
            prefetch(&self.published.histories[own]);
        }
        if let Some(viewer) = viewer_at(UPDATES_AHEAD) {
            for seat in viewer.seats.all() {
                prefetch(self.published.steady.get(seat.index()));
            }
        }
    }
}

//! A tick's round of the clients that have something to learn.

use super::Replicator;
use super::eye::Eye;
use super::packer::Packer;
use super::space_news;
use super::viewer::Pace;
use crate::entity::ids::ClientId;
use crate::entity::world::settings::Stats;
use crate::entity::world::space_table::{SpaceRow, SpaceTable};
use crate::entity::world::spaces::Spaces;

impl Replicator {
    /// Writes a packet for each client that has something to learn of what was published.
    pub fn serve(&mut self, spaces: &mut Spaces, space_table: &mut SpaceTable, stats: &mut Stats) {
        self.publish_visibility(spaces);
        self.published.steady.seal();
        self.wake_far_viewers(spaces, space_table);

        // In the order of the squares, so that neighbours find their entities in the cache.
        let mut clients = Vec::new();
        spaces.drain_touched(|index| clients.extend(self.owners.get(index)));
        for client in &clients {
            self.awake.remove(client);
        }
        clients.extend(self.awake.drain());

        for (turn, client) in clients.iter().enumerate() {
            self.prefetch_for_serving(&clients[turn..]);
            if self.serve_client(*client, spaces, space_table, stats) {
                self.awake.insert(*client);
            }
        }
        self.end_tick();
    }

    /// Says whether the client is still owed something.
    fn serve_client(
        &mut self,
        client: ClientId,
        spaces: &Spaces,
        space_table: &SpaceTable,
        stats: &mut Stats,
    ) -> bool {
        let Some(viewer) = self.viewers.get_mut(&client) else { return false };
        let output = self.outputs.of(client, &mut viewer.output);
        let empty_len = viewer.begin_packet(self.time, output);
        let space = viewer.own_index().and_then(|own| self.published.summaries[own].space);
        let space_row = space.and_then(|space| space_table.get(space));
        let eye = viewer.own_index().map(|own| Eye::new(&self.published, own, space_row));
        self.sight.look(&self.published, spaces, eye, viewer);
        // Like other state, the data waits for a slow reader unless a call may depend on it.
        let sends_changes = viewer.pace == Pace::KeepingUp
            || !viewer.calls.is_empty()
            || !self.sight.calling.is_empty();
        let shown_space = space_row.and_then(SpaceRow::shown_info);
        space_news::write(viewer, shown_space, sends_changes, &mut output.bytes);
        let mut packer = Packer {
            published: &self.published,
            outbox: &self.published.outbox.borrow(),
            cache: &mut self.cache,
            debts: self.debts.get_mut(),
            owners: &self.owners,
            client,
            output,
            own: viewer.own_index(),
            pace: viewer.pace,
        };
        let postponed = packer.tick(viewer, &self.sight, &mut self.draft);
        viewer.end_packet(self.time, empty_len, output);
        stats.postponed_updates += postponed as u64;
        stats.crowded_views += u64::from(self.sight.is_crowded);
        postponed > 0 || viewer.pace != Pace::KeepingUp
    }

    fn end_tick(&mut self) {
        let published = &mut self.published;
        published.served_version = published.version;
        published.steady.clear(&published.summaries);
        for (index, _) in published.calls.drain() {
            published.summaries[index].has_calls = false;
        }
        published.outbox.get_mut().clear();
        self.cache.clear();
        self.draft.end_tick();
        self.debts.get_mut().end_tick();
        self.served_count = self.tally.get();
    }
}

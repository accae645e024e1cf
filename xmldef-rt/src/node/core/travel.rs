//! Giving rows up to other nodes of a cluster, and taking them over.

use std::time::Duration;

use super::Core;
use super::checkpoints::Waiter;
use super::errands::Borrowing;
use crate::entity::world::{Snapshot, StoredState};
use crate::entity::{EntityId, EntityValues};
use crate::node::error::{NodeError, NodeErrorKind, Result};
use crate::node::job::RowKey;
use crate::node::note::Note;
use crate::node::registry::{Presence, Registry};
use crate::store::hosting::{Claimed, HeldRow, Ownership};

/// A row on its way between two nodes.
#[derive(Clone, Copy)]
pub(crate) struct Handover {
    pub row: RowKey,
    /// The row may be claimed only while it has this.
    pub ownership: Ownership,
    pub is_kept_live: bool,
}

/// A row that has been claimed for an entity that is alive already.
pub(crate) struct ClaimedRow {
    pub handover: Handover,
    held: HeldRow,
    values: EntityValues,
}

/// What a node has of a row.
pub(crate) enum Holding {
    Live(EntityId),
    /// Its entity is live on some node, and on its way to or from this one.
    InTransit(EntityId),
    /// Its last state is in a checkpoint that has not landed.
    Saving,
    Loading,
    Nothing,
}

impl Core {
    pub fn become_one_of_several(&mut self) {
        self.is_clustered = true;
        self.sweeper.is_on_duty = false;
        self.world.become_one_of_several();
    }

    /// The time since the start.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// The time since the start, less the pauses.
    pub fn game_time(&self) -> Duration {
        self.game_time
    }

    /// Takes the clock and the instances of a cluster that began so long ago.
    pub fn enter_era(&mut self, era: i64, age: Duration) {
        self.registry_mut().era = era;
        // Advancing moves the date too, from which the age is worked out.
        let time_of_day = self.world.time_of_day();
        self.world.advance(age.saturating_sub(self.world.time()));
        self.world.set_time_of_day(time_of_day);
    }

    /// Runs `step` once all that has happened so far is durable.
    pub fn after_checkpoint(&mut self, step: impl FnOnce(&mut Self) + Send + 'static) {
        self.checkpoints.wait(Waiter::Step(Box::new(step)));
    }

    /// Sends the clients what has been made for them, and does not wait for the tick.
    pub fn flush_updates(&mut self) {
        self.world.flush();
        self.gateway.send(&mut self.world);
    }

    /// Whether the creation of a row that this node holds has landed.
    pub fn is_stored(&self, row: RowKey) -> bool {
        self.registry()
            .residents
            .get(&row)
            .is_some_and(|resident| resident.row.ownership().writer != 0)
    }

    pub fn touch_entity(&mut self, entity: EntityId) {
        if let Some(row) = self.registry().row_of(entity) {
            self.touch(row);
        }
    }

    /// Takes out an entity that has only just been received, and lets go of its row.
    pub fn drop_unsaved(&mut self, entity: EntityId) {
        self.registry_mut().withdraw(entity, None);
        self.world.send_off(entity);
    }

    pub fn holding(&self, row: RowKey) -> Holding {
        let registry = self.registry();
        if let Some(entity) = registry.in_transit.entity(row) {
            return Holding::InTransit(entity);
        }
        match registry.residents.get(&row).map(|resident| resident.presence) {
            Some(Presence::Live(entity)) => Holding::Live(entity),
            Some(Presence::PutAway(_) | Presence::Deleted(_)) => Holding::Saving,
            None if self.loads.is_loading(row) => Holding::Loading,
            None => Holding::Nothing,
        }
    }

    /// Until [`end_transit`](Self::end_transit), whoever asks this node for the row is sent to `entity`.
    pub fn begin_transit(&mut self, row: RowKey, entity: EntityId) {
        self.registry_mut().in_transit.begin(row, entity);
    }

    pub fn end_transit(&mut self, row: RowKey) {
        self.registry_mut().in_transit.end(row);
    }

    /// Saves these entities for the last time, and begins the transit of their rows. `then` gets
    /// each one's row, if it has one, once all that has happened so far is durable.
    pub fn give_up_rows(
        &mut self,
        entities: &[EntityId],
        then: impl FnOnce(Vec<Option<Handover>>) + Send + 'static,
    ) {
        let mut residents = Vec::new();
        for &entity in entities {
            let resident = Registry::beside(&mut self.world, |registry, world| {
                registry.give_up(world, entity)
            });
            residents.push(resident);
        }
        self.after_checkpoint(move |_| {
            let mut handovers = Vec::new();
            for resident in residents {
                handovers.push(resident.map(|(row, resident)| Handover {
                    row,
                    ownership: resident.row.ownership(),
                    is_kept_live: resident.is_kept_live,
                }));
            }
            then(handovers);
        });
    }

    /// Claims a row that another node has handed over. If that node has `died`, the row may also be
    /// as it has written it since. It fails with `NotFound` if a third has the row, or it is gone.
    pub fn claim_row(
        &mut self,
        handover: Handover,
        died: Option<i64>,
        then: impl FnOnce(Result<ClaimedRow>) + Send + 'static,
    ) {
        let row = handover.row;
        let table = self.registry().table(row.kind).clone();
        let defaults = self.default_values(row.kind);
        self.database.read(
            |store| store.claim_held(&table, row.id, Some(handover.ownership), defaults),
            move |core, claimed| match claimed {
                Ok(Claimed::Held(held, values)) => {
                    let handover = Handover { ownership: held.ownership(), ..handover };
                    then(Ok(ClaimedRow { handover, held, values }));
                }
                Ok(Claimed::Theirs(ownership)) if Some(ownership.writer) == died => {
                    core.claim_row(Handover { ownership, ..handover }, died, then);
                }
                Ok(Claimed::Theirs(_) | Claimed::Missing) => {
                    let reason = format!("{} has been taken or deleted", core.describe(row));
                    then(Err(NodeError::new(NodeErrorKind::NotFound, reason)));
                }
                Err(error) => then(Err(error)),
            },
        );
    }

    /// Starts an entity from another node, with no hook.
    pub fn receive_entity(&mut self, snapshot: &Snapshot, claimed: Option<ClaimedRow>) -> Result {
        let Some(ClaimedRow { handover, held, values }) = claimed else {
            return self.world.receive_entity(snapshot, None).map_err(NodeError::faulty);
        };
        let note = self.note_of(handover.row, &held)?;
        self.world.receive_entity(snapshot, Some(values)).map_err(NodeError::faulty)?;
        self.hold(handover, held, note, EntityId(snapshot.id));
        Ok(())
    }

    /// Takes back the row of a lent entity, and gives the entity what that has.
    pub fn take_back_row(&mut self, entity: EntityId, claimed: ClaimedRow) -> Result {
        let ClaimedRow { handover, held, values } = claimed;
        let note = self.note_of(handover.row, &held)?;
        let table = self.registry().table(handover.row.kind);
        let mut properties = Vec::new();
        for position in 0..values.entity_type().properties.len() {
            if table.stores(position) {
                properties.push((position, values.get(position).map_err(NodeError::faulty)?));
            }
        }
        self.world.apply_stored(entity, &StoredState { properties, timers: note.timers.clone() });
        self.hold(handover, held, note, entity);
        Ok(())
    }

    fn hold(&mut self, handover: Handover, held: HeldRow, note: Note, entity: EntityId) {
        let now = self.game_time;
        Registry::beside(&mut self.world, |registry, world| {
            registry.admit(handover.row, held, note, entity, now);
            if let Some(resident) = registry.resident_of(entity) {
                resident.is_kept_live = handover.is_kept_live;
            }
            if let Some(values) = world.values_of(entity) {
                registry.update_keys(handover.row, values);
            }
        });
        self.expect_calls(handover.row);
    }

    /// Runs the closures that have waited, now that their entity or its copy is here.
    pub fn run_borrowing(&mut self, borrowing: Borrowing) {
        let Borrowing { entity, row, waiting } = borrowing;
        for waiting in waiting {
            match row {
                _ if !self.world.is_here(entity) => self.retry_waiting(row, waiting),
                Some(row) => self.checkout_resident(row, waiting),
                None => _ = self.run(waiting.job, Ok(entity)),
            }
        }
    }

    /// For closures whose entity has ended, or whose node has died. A row is checked out anew.
    pub fn retry_borrowing(&mut self, borrowing: Borrowing) {
        for waiting in borrowing.waiting {
            self.retry_waiting(borrowing.row, waiting);
        }
    }

    pub fn fail_borrowing(&mut self, borrowing: Borrowing, error: &NodeError) {
        for waiting in borrowing.waiting {
            self.fail_job(waiting.job, error.clone());
        }
    }

    fn retry_waiting(&mut self, row: Option<RowKey>, waiting: super::checkout::Waiting) {
        match row {
            Some(row) => self.checkout_row(row, waiting),
            None => self.fail_job(waiting.job, NodeError::not_found("entity that the peer has")),
        }
    }
}

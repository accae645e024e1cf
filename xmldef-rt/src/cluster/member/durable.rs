//! Telling the holder of a row that the database has durable calls for it.
//!
//! Nothing here needs to arrive. The founder's sweep finds each call whose announcement is lost.

use super::Member;
use crate::cluster::message::{Asker, Call, Deed, Reply};
use crate::entity::EntityId;
use crate::node::{Core, Job, NodeErrorKind, Result, RowFound, RowKey, Target};

impl Member {
    /// A row that is live nowhere is loaded here, and each load collects.
    pub(super) fn announce_calls(&mut self, core: &mut Core, row: RowKey) {
        let tell = self.steps.then(move |member, core, found: Result<EntityId>| match found {
            Ok(entity) => {
                let call =
                    Call { target: entity.0, sender: None, asker: None, deed: Deed::CollectCalls };
                member.post(core, call, false);
            }
            // Two nodes that fail the same call would both remove it, and one of them would stop.
            Err(error) if error.kind() == NodeErrorKind::NotFound => {
                if core.sweeper.is_on_duty {
                    core.fail_calls_to(row);
                }
            }
            Err(error) => {
                tracing::error!(%error, "durable calls wait for an entity that does not load")
            }
        });
        core.checkout(Target::Row(row), Job::Locate(Box::new(tell)));
    }

    pub(super) fn find_row(&mut self, core: &mut Core, entity: EntityId, then: RowFound) {
        self.ask_for_deed(core, entity, Deed::TellRow, |member, core, reply| {
            let row = if let Reply::Row(row) = reply { member.names.row(&row) } else { None };
            then(core, row);
        });
    }

    pub(super) fn tell_row(&mut self, core: &mut Core, entity: EntityId, asker: Asker) {
        let Some(row) = core.registry().row_of(entity) else {
            return self.answer(core, asker, Reply::Undelivered);
        };
        // If the row is new, nobody else must look for it before it is there.
        let reply = Reply::Row(self.names.name_row(row));
        if core.is_stored(row) {
            self.answer(core, asker, reply);
        } else {
            self.after_checkpoint(core, move |member, core| member.answer(core, asker, reply));
        }
    }
}

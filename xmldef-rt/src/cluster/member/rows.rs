//! Finding out who has a row or a unique value. The database names the node, which is then asked.

use super::Member;
use crate::cluster::message::{Asker, Place, Question, Reply, Row};
use crate::cluster::records::NodeId;
use crate::entity::EntityId;
use crate::node::{Core, Holding, RetryKey, RowKey};
use crate::store::hosting::Ownership;

impl Member {
    /// The claim that follows succeeds only if the row is still as it was before its writer was asked.
    pub(super) fn find_holder(&mut self, core: &mut Core, row: RowKey, ownership: Ownership) {
        let writer = NodeId::of_writer(ownership.writer);
        if self.is_gone(writer) {
            return core.load(row, Some(ownership));
        }
        self.ask(writer, Question::WhoHas(self.names.name_row(row)), move |member, core, reply| {
            match reply {
                Reply::Holder(entity, place) => {
                    member.learn(core, EntityId(entity), place);
                    core.found_elsewhere(row, EntityId(entity));
                }
                Reply::Done => core.load(row, Some(ownership)),
                _ => core.load(row, None),
            }
        });
    }

    pub(super) fn tell_holder(&mut self, core: &mut Core, asker: Asker, row: &Row) {
        let reply = match self.names.row(row).map_or(Holding::Nothing, |row| core.holding(row)) {
            Holding::Live(entity) | Holding::InTransit(entity) => {
                core.touch_entity(entity);
                let place = self.tell_whereabouts(core, entity, asker.node);
                // Its row is about to be let go.
                if place == Place::Ended { Reply::Again } else { Reply::Holder(entity.0, place) }
            }
            Holding::Saving => {
                return self.after_checkpoint(core, move |member, core| {
                    member.answer(core, asker, Reply::Again)
                });
            }
            Holding::Loading => Reply::Again,
            Holding::Nothing => Reply::Done,
        };
        self.answer(core, asker, reply);
    }

    pub(super) fn wait_for_key(&mut self, core: &mut Core, writer: i64, retry: RetryKey) {
        let holder = NodeId::of_writer(writer);
        if self.is_gone(holder) {
            return retry(core, Some(writer));
        }
        self.ask(holder, Question::Checkpoint, |_, core, _| retry(core, None));
    }
}

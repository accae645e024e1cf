//! Which part of a member deals with each errand, each message, and the end of another node.

use std::mem;

use super::Member;
use crate::cluster::message::{Asker, Message, Question, Reply};
use crate::cluster::records::NodeId;
use crate::entity::world::ForeignNews;
use crate::entity::{EntityId, SpaceId};
use crate::node::{Core, Errand};
use crate::tokio::Server;

impl Member {
    /// Runs the core's errands and those that they cause, and says whether there were any.
    pub(super) fn run_errands(&mut self, core: &mut Core) -> bool {
        core.settle();
        let has_any = !core.errands.is_empty();
        while !core.errands.is_empty() {
            for errand in mem::take(&mut core.errands) {
                self.run_errand(core, errand);
            }
            core.settle();
        }
        has_any
    }

    fn run_errand(&mut self, core: &mut Core, errand: Errand) {
        match errand {
            Errand::World(ForeignNews::Call(call)) => self.call_method(core, call),
            Errand::World(ForeignNews::Entered(entity)) => self.check_whereabouts(core, entity),
            Errand::World(ForeignNews::SpaceCreated(space)) => self.take_new_space(core, space),
            Errand::World(ForeignNews::SpaceEdited(space, edit)) => {
                self.send_edit(core, space, edit)
            }
            Errand::FindHolder(row, ownership) => self.find_holder(core, row, ownership),
            Errand::Borrow(borrowing) => self.borrow(core, borrowing),
            Errand::KeyReserved(holder, retry) => self.wait_for_key(core, holder, retry),
            Errand::AnnounceCalls(row) => self.announce_calls(core, row),
            Errand::FindRow(entity, then) => self.find_row(core, entity, then),
            Errand::Attach(peer, entity, reply) => self.log_in(core, &peer, entity, reply),
            Errand::SessionChanged(peer) => self.tell_home(core, &peer),
            Errand::EndSession(entity, reason) => self.end_session(core, entity, reason),
            Errand::Serve(server) => self.serve(*server),
            Errand::OpenSpaces(reply) => self.open_spaces(reply),
        }
    }

    pub(super) fn take_message(&mut self, core: &mut Core, from: NodeId, message: Message) {
        match message {
            Message::Call { number, moves, call } => {
                self.take_call(core, from, number, moves, call)
            }
            Message::Accepted { through } => self.take_acceptance(core, from, through),
            Message::Refused { number, place } => self.take_refusal(core, from, number, place),
            Message::Sighting { entity, place } => self.learn(core, EntityId(entity), place),
            Message::Question { ask, question } => {
                self.take_question(core, Asker { node: from, ask }, question);
            }
            Message::Answer { ask, reply } => self.take_answer(core, ask, reply),
            Message::EditSpace(space, edit) => core.world.edit_space(SpaceId(space), &edit),
            Message::Followed(space) => self.take_followed(from, SpaceId(space)),
            Message::ToLane(client, order) => self.take_lane_order(core, from, client, order),
            Message::ToFront(client, note) => self.take_front_note(core, from, client, note),
            Message::ServerLink { number, is_from_dialler, note } => {
                self.take_server_note(from, number, is_from_dialler, note);
            }
            Message::Broadcast { route_id, body, served } => {
                self.take_broadcast(route_id, &body, &served);
            }
            Message::Goodbye { others } => self.take_goodbye(from, &others),
            Message::Hello => _ = self.send(from, Message::Welcome),
            Message::Welcome => {}
        }
    }

    fn take_question(&mut self, core: &mut Core, asker: Asker, question: Question) {
        match question {
            Question::WhereIs(entity) => {
                let place = self.tell_whereabouts(core, EntityId(entity), asker.node);
                self.answer(core, asker, Reply::Place(place));
            }
            Question::UsesBlock(block) => self.tell_use_of_block(core, asker, block),
            Question::WhoHas(row) => self.tell_holder(core, asker, &row),
            Question::Checkpoint => {
                self.after_checkpoint(core, move |member, core| {
                    member.answer(core, asker, Reply::Done)
                });
            }
            Question::Arrive(party) => self.take_in(core, *party, Some(asker)),
            Question::TakeBack(loan) => self.take_back(core, *loan, Some(asker)),
            Question::Adopt(adoption) => self.adopt(core, asker, *adoption),
            Question::Recover(client, row) => self.recover_from_row(core, asker, client, &row),
        }
    }

    /// Gives up all that depends on a node that is gone. It may be called more than once.
    pub(super) fn bury(&mut self, core: &mut Core, node: NodeId) {
        let has_left = self.roster.has_said_goodbye(node);
        let is_outcome_known = has_left || !self.network.is_acquainted_with(node);
        self.take_back_calls_to(core, node, is_outcome_known);
        self.fail_asks_of(core, node, is_outcome_known);
        self.end_loans_to(core, node);
        self.close_lanes_from(node);
        self.end_server_links_with(node);
        self.drop_lanes_to(core, node);
        self.forget_homes_on(node);
        self.end_handovers_from(core, node, has_left);
        self.keys.are_changed = true;
        if self.roster.is_forgotten(node) {
            self.network.drop_link(node);
        }
    }

    fn serve(&mut self, server: Server) {
        self.lease.has_news |= self.server.is_none();
        self.server = Some(server);
    }
}

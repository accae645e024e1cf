//! Lending an entity to another node for one turn, so that a checkout's closure can change it together
//! with entities of that node.
//!
//! The entity stays in its space and in its clients' views, and stands still. Its row goes to the
//! borrower, which stores the turn in one checkpoint, and then comes back. So either node may die at
//! any point, and the row says what has happened.

use std::collections::BTreeMap;

use super::Member;
use crate::cluster::message::{
    Asker, Deed, LoanOutcome, LoanReturn, Message, Question, Reply, Traveller,
};
use crate::cluster::records::{NodeId, Stage};
use crate::connection::{Code, Status};
use crate::entity::EntityId;
use crate::entity::world::Snapshot;
use crate::node::{Borrowing, ClaimedRow, Core, Handover, NodeError, NodeErrorKind, Result};

#[derive(Default)]
pub(super) struct Loans {
    lent: BTreeMap<EntityId, Loan>,
    /// How many copies this node has, or is about to have or to return.
    borrowed: usize,
}

struct Loan {
    borrower: NodeId,
    snapshot: Snapshot,
    row: Option<Handover>,
    /// Whether the borrower has been told, and it is not on its way back yet.
    is_out: bool,
}

impl Loans {
    pub fn is_empty(&self) -> bool {
        self.lent.is_empty() && self.borrowed == 0
    }
}

/// The lender's side.
impl Member {
    pub(super) fn lend(&mut self, core: &mut Core, entity: EntityId, asker: Asker) {
        if asker.node == self.me {
            return self.answer(core, asker, Reply::Done);
        }
        if self.stage == Stage::Closing {
            return self.after_checkpoint(core, move |member, core| {
                member.answer(core, asker, Reply::Again)
            });
        }
        // Of two entities that check each other out, the one on the lesser node goes first.
        if self.me < asker.node && core.world.is_crossed(entity) {
            return self.answer(core, asker, Reply::Again);
        }
        self.hold_calls_for(core, entity);
        let Some(snapshot) = core.world.snapshot(entity) else {
            self.release_calls_for(core, entity);
            return self.answer(core, asker, Reply::Undelivered);
        };
        core.world.begin_loan(entity);
        self.loans
            .lent
            .insert(entity, Loan { borrower: asker.node, snapshot, row: None, is_out: false });
        let send = self.steps.then(move |member, core, rows: Vec<Option<Handover>>| {
            member.send_loan(core, entity, rows[0], asker);
        });
        core.give_up_rows(&[entity], send);
    }

    fn send_loan(
        &mut self,
        core: &mut Core,
        entity: EntityId,
        row: Option<Handover>,
        asker: Asker,
    ) {
        let Some(loan) = self.loans.lent.get_mut(&entity) else { return };
        loan.row = row;
        loan.is_out = true;
        let traveller = Traveller {
            snapshot: loan.snapshot.clone(),
            row: row.map(|row| self.names.name_handover(row)),
            moves: 0,
            calls: Vec::new(),
        };
        let reply = Reply::Loan(self.me, Box::new(traveller));
        if !self.send(asker.node, Message::Answer { ask: asker.ask, reply }) {
            let reason = format!("the entity {} is too large to be lent to another node", entity.0);
            tracing::error!("{reason}");
            self.answer(core, asker, Reply::Failed(NodeError::new(NodeErrorKind::Invalid, reason)));
            self.take_back(core, unused(entity.0), None);
        }
    }

    pub(super) fn end_loans_to(&mut self, core: &mut Core, node: NodeId) {
        let lost = self.loans.lent.iter().filter(|(_, loan)| loan.borrower == node && loan.is_out);
        for entity in Vec::from_iter(lost.map(|(entity, _)| entity.0)) {
            self.take_back(core, unused(entity), None);
        }
    }

    /// There is no `asker` if the borrower is gone, or has never had it.
    pub(super) fn take_back(&mut self, core: &mut Core, back: LoanReturn, asker: Option<Asker>) {
        let entity = EntityId(back.entity);
        let Some(loan) = self.loans.lent.get_mut(&entity) else { return };
        loan.is_out = false;
        let Some(mut row) = loan.row.filter(|_| !matches!(back.outcome, LoanOutcome::Ended)) else {
            return self.end_loan(core, back, Ok(None), asker);
        };
        row.ownership = back.ownership.unwrap_or(row.ownership);
        let died = asker.is_none().then_some(loan.borrower.writer());
        let go_on =
            self.steps.then(move |member, core, claimed: Result<ClaimedRow>| match claimed {
                Err(error) if error.kind() == NodeErrorKind::Unavailable => {
                    member.retry_later(move |member, core| member.take_back(core, back, asker));
                }
                claimed => member.end_loan(core, back, claimed.map(Some), asker),
            });
        core.claim_row(row, died, go_on);
    }

    fn end_loan(
        &mut self,
        core: &mut Core,
        back: LoanReturn,
        claimed: Result<Option<ClaimedRow>>,
        asker: Option<Asker>,
    ) {
        let entity = EntityId(back.entity);
        let Some(loan) = self.loans.lent.remove(&entity) else { return };
        let is_ended = matches!(back.outcome, LoanOutcome::Ended);
        let taken_back = claimed.and_then(|claimed| {
            if let LoanOutcome::Used(returned) = &back.outcome {
                core.world.apply_loan(&loan.snapshot, returned).map_err(NodeError::faulty)?;
            }
            claimed.map_or(Ok(()), |claimed| core.take_back_row(entity, claimed))
        });
        if is_ended {
            core.forfeit(
                entity,
                Some(Status::new(Code::SESSION_ENDED, "the player's entity has ended")),
            );
        } else if let Err(error) = taken_back {
            tracing::warn!(%error, entity = entity.0, "a lent entity does not come back");
            let peer = core.party_of(entity).peer;
            core.forfeit(entity, None);
            self.tell_session_is_lost(peer.map(|peer| peer.id()));
        } else {
            core.world.end_loan(entity);
        }
        if let Some(row) = loan.row {
            core.end_transit(row.row);
        }
        if let Some(asker) = asker {
            self.answer(core, asker, Reply::Done);
        }
        core.run_after_loan(entity);
        self.release_calls_for(core, entity);
        core.receive();
    }
}

/// The borrower's side.
impl Member {
    pub(super) fn borrow(&mut self, core: &mut Core, borrowing: Borrowing) {
        self.ask_for_deed(core, borrowing.entity, Deed::Lend, |member, core, reply| match reply {
            // It has come to this node meanwhile.
            Reply::Done => core.run_borrowing(borrowing),
            Reply::Loan(lender, loan) => member.claim_loan(core, lender, *loan, borrowing),
            Reply::Failed(error) => core.fail_borrowing(borrowing, &error),
            // Its row may still be in transit here, and would lead straight back to this entity.
            _ => member.retry_later(|_, core| core.retry_borrowing(borrowing)),
        });
    }

    fn claim_loan(
        &mut self,
        core: &mut Core,
        lender: NodeId,
        loan: Traveller,
        borrowing: Borrowing,
    ) {
        self.loans.borrowed += 1;
        let Some(row) = loan.row.as_ref().and_then(|row| self.names.handover(row)) else {
            return self.use_loan(core, lender, &loan, None, borrowing);
        };
        core.begin_transit(row.row, borrowing.entity);
        let go_on =
            self.steps.then(move |member, core, claimed: Result<ClaimedRow>| match claimed {
                Ok(claimed) => member.use_loan(core, lender, &loan, Some(claimed), borrowing),
                Err(error) => {
                    member.give_back(lender, unused(loan.snapshot.id), Some(row));
                    if error.kind() == NodeErrorKind::NotFound {
                        core.retry_borrowing(borrowing);
                    } else {
                        core.fail_borrowing(borrowing, &error);
                    }
                }
            });
        core.claim_row(row, None, go_on);
    }

    /// The copy lives only within this call, so no tick, timer or client ever sees it.
    fn use_loan(
        &mut self,
        core: &mut Core,
        lender: NodeId,
        loan: &Traveller,
        claimed: Option<ClaimedRow>,
        borrowing: Borrowing,
    ) {
        let entity = borrowing.entity;
        let row = claimed.as_ref().map(|claimed| claimed.handover);
        if let Err(error) = core.receive_entity(&loan.snapshot, claimed) {
            core.fail_borrowing(borrowing, &error);
            let ownership = row.map(|row| row.ownership);
            return self.give_back(
                lender,
                LoanReturn { ownership, ..unused(loan.snapshot.id) },
                row,
            );
        }
        core.world.set_borrowed(Some(entity));
        core.run_borrowing(borrowing);
        let left_over = core.world.take_calls_for(entity);
        let outcome = core.world.snapshot(entity).map_or(LoanOutcome::Ended, LoanOutcome::Used);
        let give_back = self.steps.then(move |member, _, rows: Vec<Option<Handover>>| {
            let ownership = rows[0].map(|row| row.ownership);
            member.give_back(lender, LoanReturn { entity: entity.0, outcome, ownership }, row);
        });
        core.give_up_rows(&[entity], give_back);
        core.world.send_off(entity);
        for call in left_over {
            self.call_method(core, call);
        }
    }

    pub(super) fn return_unused(&mut self, lender: NodeId, loan: &Traveller) {
        self.loans.borrowed += 1;
        self.give_back(lender, unused(loan.snapshot.id), None);
    }

    /// The row stays in transit until the lender has it, so that nobody takes it in between.
    fn give_back(&mut self, lender: NodeId, back: LoanReturn, row: Option<Handover>) {
        let entity = EntityId(back.entity);
        let is_used = matches!(back.outcome, LoanOutcome::Used(_));
        let row_alone = LoanReturn { ownership: back.ownership, ..unused(back.entity) };
        self.ask(lender, Question::TakeBack(Box::new(back)), move |member, core, reply| {
            // The turn may have made it too large to be sent. Its row still has all that is stored.
            if is_used && matches!(reply, Reply::Undelivered) {
                return member.give_back(lender, row_alone, row);
            }
            member.loans.borrowed -= 1;
            if let Some(row) = row
                && !member.has(core, entity)
            {
                core.end_transit(row.row);
            }
        });
    }
}

fn unused(entity: u32) -> LoanReturn {
    LoanReturn { entity, outcome: LoanOutcome::Unused, ownership: None }
}

//! Calls of durable methods, which run at the end of their turn or go to the host to be stored.
//!
//! They never wait in the mailbox, where a crash would lose them after their sender has paid.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::mem;

use rustc_hash::FxHashSet;

use super::dispatch::Context;
use super::hosting::WaitTicket;
use super::mailbox::{MAX_LINKS, Origin};
use super::senders::Sender;
use super::table::EntityIndex;
use super::turn::{Input, Undone};
use super::{FailedCall, Returned, World};
use crate::base::Limits;
use crate::entity::error::EntityError;
use crate::entity::ids::EntityId;
use crate::entity::schema::Address;

/// The most bytes of a call's arguments, and of its declared error. It is what a store takes.
const MAX_BYTES: usize = 1 << 20;

/// A stored entity, by its kind and the number of its row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RowName {
    pub kind: usize,
    pub number: i64,
}

/// Whom a durable call is for.
#[derive(Clone, Copy)]
pub(crate) enum Callee {
    Entity(EntityId),
    Row(i64),
}

/// What a world's host does for durable calls.
pub(crate) trait CallHost {
    fn row_name(&self, entity: EntityId) -> Option<RowName>;

    /// The entity of `row`, if it is live here and no stored call waits for it.
    fn ready_receiver(&self, row: RowName) -> Option<EntityId>;

    /// Stores a call whose turn has been kept, together with that turn's changes.
    fn store_call(&mut self, world: &World, outgoing: OutgoingCall);
}

/// A call of the method at `position` of the entity `kind`.
#[derive(Clone)]
pub(crate) struct DurableCall {
    pub kind: usize,
    pub callee: Callee,
    pub position: usize,
    pub arguments: Vec<u8>,
    pub sender: Option<Sender>,
}

/// Why a call had no effect.
pub(crate) struct Failure {
    pub reason: String,
    /// The method's declared error.
    pub error: Option<Vec<u8>>,
}

/// A call that its turn could not finish.
pub(crate) struct OutgoingCall {
    pub call: DurableCall,
    pub fate: Fate,
    /// The ticket of the client that has caused the call.
    pub ticket: Option<WaitTicket>,
}

pub(crate) enum Fate {
    /// It is to run on the entity of this row.
    Waiting(RowName),
    /// Its entity is not in this world, and may be in another.
    Unfound(EntityId),
    /// It has failed, and its sender is not here to be told.
    Failed(Failure),
}

#[derive(Default)]
pub(super) struct DurableCalls {
    /// Those of the open turn. Behind a cell, as the mailbox is.
    queue: RefCell<VecDeque<Queued>>,
    /// Those that the game has made outside any turn.
    inputs: RefCell<VecDeque<Queued>>,
    /// The entity for which the running closure works.
    pub principal: Option<Sender>,
}

struct Queued {
    call: DurableCall,
    origin: Option<Origin>,
    /// Its place in its chain of calls.
    link: usize,
}

/// Where a call goes now.
enum Route {
    Here(EntityIndex),
    Away(Fate),
}

impl DurableCalls {
    pub fn count(&mut self) -> usize {
        self.queue.get_mut().len()
    }

    pub fn truncate(&mut self, count: usize) {
        self.queue.get_mut().truncate(count);
    }
}

impl DurableCall {
    /// The number of the receiver's row, if that is known.
    pub fn row(&self) -> Option<i64> {
        match self.callee {
            Callee::Row(number) => Some(number),
            Callee::Entity(_) => None,
        }
    }
}

impl Failure {
    pub fn because(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), error: None }
    }
}

impl World {
    /// If the method of the entity or component `declarer` is durable: the kind of an entity that has it
    /// at that address, and its position there.
    #[inline]
    pub(crate) fn find_durable(&self, declarer: usize, method: Address) -> Option<(usize, usize)> {
        let types = &self.model.types;
        if !self.model.has_durable_methods
            || !types[declarer].method_at(Address { holder: 0, ..method }).is_durable
        {
            return None;
        }
        let holds_it = |kind: &usize| {
            types[*kind].holders.get(method.holder).is_some_and(|holder| holder.kind == declarer)
        };
        let kind = [declarer].into_iter().chain(0..types.len()).find(holds_it)?;
        Some((kind, types[kind].method_position(method)))
    }

    /// Queues a call of the base method at `position` of the entity `kind`, for the end of the turn.
    pub(crate) fn post_durable(
        &self,
        kind: usize,
        callee: Callee,
        position: usize,
        arguments: Vec<u8>,
    ) {
        let is_durable = self.model.types[kind].methods[position].is_durable;
        let sender = self.sender().filter(|_| is_durable);
        let mut call = DurableCall { kind, callee, position, arguments, sender };
        if let Callee::Entity(id) = callee {
            // A reference to a component does not say what type of entity holds it.
            if let Some(actual_kind) = self.kind_of(id) {
                self.readdress(&mut call, actual_kind);
            }
            // The entity may be put away before the turn ends.
            if let Some(row) = self.host().and_then(|host| host.row_name(id))
                && self.readdress(&mut call, row.kind)
            {
                call.callee = Callee::Row(row.number);
            }
        }
        let link = self.mailbox.borrow().link() + 1;
        let queue = if self.turn.is_open { &self.durable.queue } else { &self.durable.inputs };
        queue.borrow_mut().push_back(Queued { call, origin: self.context.origin, link });
        self.tally.add();
    }

    /// Makes `call` one to the entity `kind`, and says whether that has its method.
    pub(crate) fn readdress(&self, call: &mut DurableCall, kind: usize) -> bool {
        let types = &self.model.types;
        let method = types[call.kind].methods[call.position].address;
        let declarer = types[call.kind].holders[method.holder].kind;
        if types[kind].holders.get(method.holder).is_none_or(|holder| holder.kind != declarer) {
            return false;
        }
        call.kind = kind;
        call.position = types[kind].method_position(method);
        true
    }

    /// The entity of a timer is the sender of its calls.
    pub(super) fn post_durable_timer(&mut self, index: EntityIndex, method: Address, bytes: &[u8]) {
        let id = self.table.get(index).id;
        let kind = self.table.get(index).kind;
        let position = self.model.types[kind].method_position(method);
        self.on_behalf_of(self.sender_for(id), |world| {
            world.post_durable(kind, Callee::Entity(id), position, bytes.to_vec());
        });
    }

    /// Runs the calls that the game has made outside any turn, each as a turn.
    pub(super) fn run_durable_inputs(&mut self) {
        while let Some(queued) = self.durable.inputs.get_mut().pop_front() {
            self.in_turn(Input::Other, |world| world.durable.queue.get_mut().push_back(queued));
        }
    }

    /// Runs the open turn's durable calls, now that its others have run. It returns those to be stored.
    #[inline]
    pub(super) fn run_durable_calls(&mut self, input: Input) -> Vec<OutgoingCall> {
        if self.durable.count() == 0 {
            return Vec::new();
        }
        self.drain_durable_calls(input)
    }

    fn drain_durable_calls(&mut self, input: Input) -> Vec<OutgoingCall> {
        let mut outgoing = Vec::new();
        let mut called_rows = FxHashSet::default();
        let mut count = 0;
        while !self.has_turn_failed()
            && let Some(Queued { call, origin, link }) = self.durable.queue.get_mut().pop_front()
        {
            count += 1;
            if let Err(failure) = self.check_durable_call(&call, count) {
                self.fail_turn(failure);
                break;
            }
            let is_past_share = link > MAX_LINKS || count > self.settings.max_caused_calls_per_tick;
            let outer = mem::replace(&mut self.context, Context { origin, ..Context::default() });
            self.mailbox.get_mut().set_link(link);
            let fate = match self.route(&call, is_past_share, &called_rows) {
                Route::Here(index) => self.try_call(index, &call, input).err().map(Fate::Failed),
                Route::Away(fate) => Some(fate),
            };
            self.mailbox.get_mut().set_link(link);
            if let Some(fate) = fate.and_then(|fate| self.tell_sender(&call, fate, input)) {
                if let Fate::Waiting(row) = fate {
                    called_rows.insert(row);
                }
                self.note_stored_write();
                let ticket = self.payer().map(|(_, ticket)| ticket);
                outgoing.push(OutgoingCall { call, fate, ticket });
            }
            self.context = outer;
        }
        outgoing
    }

    /// Checks the limits for the turn's call of this number.
    fn check_durable_call(&self, call: &DurableCall, count: usize) -> Result<(), Undone> {
        if call.arguments.len() > MAX_BYTES {
            let method = &self.model.types[call.kind].methods[call.position].name;
            let limit = format!("{MAX_BYTES} bytes of arguments in a durable call of `{method}`");
            return Err(Undone::Refused(EntityError::Limit(limit)));
        }
        if count > self.settings.max_caused_calls_waiting {
            return Err(Undone::TooManyCalls);
        }
        Ok(())
    }

    /// `called_rows` are those for which the turn has stored a call, which no later one may pass.
    fn route(
        &self,
        call: &DurableCall,
        is_past_share: bool,
        called_rows: &FxHashSet<RowName>,
    ) -> Route {
        let failed = |reason: &str| Route::Away(Fate::Failed(Failure::because(reason)));
        let Some(host) = self.host() else {
            let Callee::Entity(id) = call.callee else { return failed("there is no such row") };
            let index = self.table.index(id).filter(|_| self.kind_of(id) == Some(call.kind));
            return index.map_or_else(|| failed("its entity has ended"), Route::Here);
        };
        let row = match call.callee {
            Callee::Row(number) if number > 0 => RowName { kind: call.kind, number },
            Callee::Row(_) => return failed("there is no such row"),
            Callee::Entity(id) if self.table.index(id).is_some() => {
                return failed("its entity has no row");
            }
            Callee::Entity(id) => return Route::Away(Fate::Unfound(id)),
        };
        if is_past_share || called_rows.contains(&row) {
            return Route::Away(Fate::Waiting(row));
        }
        match host.ready_receiver(row).and_then(|id| self.table.index(id)) {
            Some(index) => Route::Here(index),
            None => Route::Away(Fate::Waiting(row)),
        }
    }

    /// Runs the method and the plain calls that it causes, as a turn or as a part of the open one.
    fn try_call(
        &mut self,
        index: EntityIndex,
        call: &DurableCall,
        input: Input,
    ) -> Result<(), Failure> {
        let method = self.model.types[call.kind].methods[call.position].address;
        let read = self.model.read_call(call.kind, method, &call.arguments, Limits::DEFAULT);
        let read = read.map_err(|error| Failure::because(error.to_string()))?;
        let origin = self.context.origin.unwrap_or_else(|| self.mailbox.get_mut().new_origin());
        let (returned, outcome) = self.isolated(Input::Other, |world| {
            let returned = world.run_method(index, method, read.arguments, None, origin);
            world.run_caused_calls(input);
            returned
        });
        match (returned, outcome) {
            (Ok(_), Ok(())) => Ok(()),
            (Ok(Returned::Error(error)), Err(_)) => {
                let error = Some(error.encode()).filter(|bytes| bytes.len() <= MAX_BYTES);
                Err(Failure { reason: "the method refused".into(), error })
            }
            (_, Err(undone)) => Err(Failure::because(undone.to_string())),
            (Err(_), Ok(())) => {
                self.stats.undelivered_calls += 1;
                Err(Failure::because("its part has no behaviour"))
            }
        }
    }

    /// Runs `call_failed` if the call has failed and its sender is here. Else it gives the fate back.
    fn tell_sender(&mut self, call: &DurableCall, fate: Fate, input: Input) -> Option<Fate> {
        let Fate::Failed(failure) = fate else { return Some(fate) };
        let sender = call.sender.filter(|sender| !self.is_lent(sender.entity));
        let Some(sender) = sender.and_then(|sender| self.table.index(sender.entity)) else {
            if self.host().is_some() {
                return Some(Fate::Failed(failure));
            }
            tracing::error!(
                "{}, and it has no sender to tell",
                self.describe_failure(call, failure)
            );
            return None;
        };
        self.tell_call_failed(sender, self.describe_failure(call, failure));
        self.run_caused_calls(input);
        None
    }

    pub(crate) fn describe_failure(&self, call: &DurableCall, failure: Failure) -> FailedCall {
        let entity_type = &self.model.types[call.kind];
        FailedCall {
            model: self.model.clone(),
            receiver: entity_type.name().into(),
            row: call.row(),
            method: entity_type.methods[call.position].name.clone(),
            arguments: call.arguments.clone(),
            error: failure.error,
            reason: failure.reason,
        }
    }

    /// Hands the host the calls of a turn that is kept.
    #[inline]
    pub(super) fn store_calls(&mut self, calls: Vec<OutgoingCall>) {
        for outgoing in calls {
            self.lend_host(|host, world| host.store_call(world, outgoing));
        }
    }

    /// Runs a call that was stored, as a turn.
    pub(crate) fn run_stored_call(
        &mut self,
        id: EntityId,
        call: &DurableCall,
    ) -> Result<(), Failure> {
        let index = self.table.index(id).ok_or_else(|| Failure::because("its entity has ended"))?;
        self.try_call(index, call, Input::Other)
    }

    /// Runs `call_failed` of a live sender as a turn, and says whether that was kept.
    pub(crate) fn run_call_failed(&mut self, sender: EntityId, failed: FailedCall) -> bool {
        let Some(index) = self.table.index(sender) else { return false };
        let ((), outcome) =
            self.isolated(Input::Other, |world| world.tell_call_failed(index, failed));
        outcome.is_ok()
    }
}

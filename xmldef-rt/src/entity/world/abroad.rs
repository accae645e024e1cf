//! A world that is one of several: which calls it leaves to its host, and how it takes those of others.

use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::{Callback, LocalCall};
use super::dispatch::Context;
use super::hosting::HostNews;
use super::id_blocks::IdBlocks;
use super::turn::Input;
use super::waiting_methods::{WaitingMethod, WaitingMethods};
use super::{Audience, Returned, World};
use crate::base::Limits;
use crate::entity::error::EntityError;
use crate::entity::ids::{EntityId, SpaceId};
use crate::entity::schema::Address;
use crate::entity::side::{CELL, CLIENT};

/// How many ends of entities that were made elsewhere a world remembers, at least.
const KEPT_ENDS: usize = 1 << 15;

type PutOff = Box<dyn FnOnce(&mut World) + Send>;

#[derive(Default)]
pub(super) struct Abroad {
    /// The entities and spaces that were made here and have left, so that their absence proves nothing.
    emigrants: FxHashSet<EntityId>,
    /// The entities that were made elsewhere and are known to have ended, and an older set of such.
    ended: FxHashSet<EntityId>,
    ended_earlier: FxHashSet<EntityId>,
    /// The entities of which another world has a copy. Until it is back, nothing may change them.
    pub lent: FxHashSet<EntityId>,
    /// The copy of another world's entity that is here for the moment.
    pub borrowed: Option<EntityId>,
    /// By sender and target, how many calls the host still has. No later one may pass them.
    with_host: FxHashMap<(Option<EntityId>, EntityId), usize>,
    pub waiting_methods: WaitingMethods,
    /// The callbacks that wait for each lent entity to come back.
    after_loans: FxHashMap<EntityId, Vec<PutOff>>,
    /// The entities with a checkout that has had to start again, as they were lent themselves.
    crossed: WaitingMethods,
    /// The entities that a turn was undone for, and that may just have ended.
    doubted: RefCell<Vec<EntityId>>,
    /// The entity that has asked for the callback which is running.
    pub resumed: Option<EntityId>,
}

/// What a world that is one of several tells its host.
pub(crate) enum ForeignNews {
    Call(ForeignCall),
    Entered(EntityId),
    SpaceCreated(SpaceId),
    /// A change to a space that another world has.
    SpaceEdited(SpaceId, SpaceEdit),
}

#[derive(Clone)]
#[cfg_attr(feature = "cluster", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum SpaceEdit {
    /// With no text, the key is removed.
    Data {
        key: String,
        text: Option<String>,
    },
    Destroy,
}

/// A method of an entity or a component whose entity may be in another world.
#[derive(Clone, Copy)]
pub(crate) struct ForeignMethod {
    /// The type that declares it.
    pub kind: usize,
    pub address: Address,
}

pub(crate) struct ForeignCall {
    pub target: EntityId,
    pub sender: Option<EntityId>,
    pub method: ForeignMethod,
    /// Only a client method has one.
    pub audience: Option<Audience>,
    pub arguments: Vec<u8>,
    pub callback: Option<Callback>,
    /// Keeps the entity that the callback is for from moving away before the answer.
    pub waiting: Option<WaitingMethod>,
    /// Whether its turn has changed what is stored. It must then not leave until that is durable.
    pub is_paid: bool,
}

impl World {
    pub(crate) fn become_one_of_several(&mut self) {
        self.abroad = Some(Box::default());
        self.table.id_blocks = Some(IdBlocks::default());
    }

    pub(crate) fn is_one_of_several(&self) -> bool {
        self.abroad.is_some()
    }

    /// Whether the entity is in this world, where [`find`](Self::find), [`get`](Self::get),
    /// [`base`](Self::base) and [`cell`](Self::cell) reach it. In a cluster it may live on another node.
    pub fn is_here(&self, id: impl Into<EntityId>) -> bool {
        self.table.index(id.into()).is_some()
    }

    pub(crate) fn entity_count(&self) -> usize {
        self.table.len()
    }

    pub(crate) fn id_blocks(&self) -> &IdBlocks {
        self.table.id_blocks.as_ref().expect("the world is one of several")
    }

    pub(crate) fn id_blocks_mut(&mut self) -> &mut IdBlocks {
        self.table.id_blocks.as_mut().expect("the world is one of several")
    }

    pub(super) fn abroad_mut(&mut self) -> &mut Abroad {
        self.abroad.as_mut().expect("the world is one of several")
    }

    /// Says whether an entity or a space with this id may be in another world.
    pub(crate) fn set_emigrant(&mut self, id: EntityId, is_emigrant: bool) {
        if is_emigrant && self.id_blocks().is_own(id) {
            self.abroad_mut().emigrants.insert(id);
        } else {
            self.abroad_mut().emigrants.remove(&id);
        }
        if is_emigrant {
            self.abroad_mut().ended.remove(&id);
            self.abroad_mut().ended_earlier.remove(&id);
        } else {
            self.note_end(id);
        }
    }

    pub(super) fn note_end(&mut self, id: EntityId) {
        if !self.may_be_abroad(id) {
            return;
        }
        let abroad = self.abroad_mut();
        if abroad.ended.len() >= KEPT_ENDS {
            abroad.ended_earlier = mem::take(&mut abroad.ended);
        }
        abroad.ended.insert(id);
    }

    /// For a change to an entity that is not here. If that may live on another node, the open turn is
    /// undone: on a lone node the change would have been made, and the rest of the turn counts on it.
    pub(super) fn refuse_if_elsewhere(&self, id: EntityId) {
        let Some(abroad) = &self.abroad else { return };
        if !self.is_abroad(id) || abroad.ended.contains(&id) || abroad.ended_earlier.contains(&id) {
            return;
        }
        abroad.doubted.borrow_mut().push(id);
        self.refuse_change(EntityError::Elsewhere(id.0));
    }

    /// The host searches for these, so that one that has ended undoes no further turn.
    pub(crate) fn take_doubted(&mut self) -> Vec<EntityId> {
        self.abroad_mut().doubted.take()
    }

    /// Keeps `work` for a turn of its own, once the lent `entity` is back.
    pub(crate) fn after_loan(
        &mut self,
        entity: EntityId,
        work: impl FnOnce(&mut Self) + Send + 'static,
    ) {
        self.abroad_mut().after_loans.entry(entity).or_default().push(Box::new(work));
    }

    pub(crate) fn run_after_loan(&mut self, entity: EntityId) {
        for work in self.abroad_mut().after_loans.remove(&entity).unwrap_or_default() {
            let _ = self.turn(work);
        }
    }

    /// The entity [is crossed](Self::is_crossed) for as long as the result is kept.
    pub(crate) fn note_crossed(&mut self, entity: EntityId) -> WaitingMethod {
        self.abroad_mut().crossed.add(entity)
    }

    pub(crate) fn is_crossed(&self, entity: EntityId) -> bool {
        self.abroad.as_ref().is_some_and(|abroad| abroad.crossed.has_any_of(entity))
    }

    /// For an id that is not in this world: whether it may be in another.
    pub(crate) fn may_be_abroad(&self, id: EntityId) -> bool {
        let Some(abroad) = &self.abroad else { return false };
        id.0 != 0 && (!self.id_blocks().is_own(id) || abroad.emigrants.contains(&id))
    }

    /// Whether only calls can reach the entity, if it lives at all.
    pub(crate) fn is_abroad(&self, id: EntityId) -> bool {
        self.may_be_abroad(id) && !self.is_here(id)
    }

    /// Delays a move of the entity for as long as the result is kept. A lone world gives none.
    pub(crate) fn note_waiting_method(&self, entity: EntityId) -> Option<WaitingMethod> {
        Some(self.abroad.as_ref()?.waiting_methods.add(entity))
    }

    /// Delays a move of the entity whose code is running, for a callback that will look for it here.
    pub(crate) fn note_waiting_callback(&self) -> Option<WaitingMethod> {
        let resumed = self.abroad.as_ref()?.resumed;
        self.note_waiting_method(self.context.entity.or(resumed)?)
    }

    pub(crate) fn has_waiting_method(&self, id: EntityId) -> bool {
        self.abroad.as_ref().is_some_and(|abroad| abroad.waiting_methods.has_any_of(id))
    }

    #[inline]
    pub(crate) fn is_lent(&self, id: EntityId) -> bool {
        self.abroad.as_ref().is_some_and(|abroad| abroad.lent.contains(&id))
    }

    /// Counts a call that the host keeps for later.
    pub(crate) fn add_call_with_host(&mut self, sender: Option<EntityId>, target: EntityId) {
        *self.abroad_mut().with_host.entry((sender, target)).or_default() += 1;
    }

    pub(crate) fn remove_call_with_host(&mut self, sender: Option<EntityId>, target: EntityId) {
        if let Entry::Occupied(mut count) = self.abroad_mut().with_host.entry((sender, target)) {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
    }

    /// Whether a call that is made now to this `side` of `target` is for the host to deliver.
    #[inline]
    pub(super) fn is_for_host(&self, target: EntityId, side: usize) -> bool {
        let Some(abroad) = &self.abroad else { return false };
        if !self.is_here(target) {
            return self.may_be_abroad(target);
        }
        // A copy has neither its neighbours nor its clients.
        if abroad.borrowed == Some(target) {
            return side == CELL || side == CLIENT;
        }
        if side == CLIENT {
            return false;
        }
        abroad.lent.contains(&target)
            || abroad.with_host.contains_key(&(self.context.entity, target))
    }

    pub(super) fn call_abroad(
        &self,
        target: EntityId,
        method: ForeignMethod,
        audience: Option<Audience>,
        arguments: Vec<u8>,
        callback: Option<Callback>,
    ) {
        let sender = self.context.entity;
        // An ask from a callback has no sender, but its answer is still for the entity that began the chain.
        let waiting = callback.as_ref().and_then(|_| self.note_waiting_callback());
        // Outside a turn, it is not known what it follows from.
        let is_paid = !self.turn.is_open;
        let call =
            ForeignCall { target, sender, method, audience, arguments, callback, waiting, is_paid };
        self.tell_abroad(ForeignNews::Call(call));
    }

    pub(super) fn tell_abroad(&self, news: ForeignNews) {
        if self.abroad.is_some() {
            self.tell_host(HostNews::Foreign(Box::new(news)));
        }
    }

    /// For a turn that has changed what is stored, and began when there was so much news.
    pub(super) fn mark_calls_as_paid(&mut self, earlier_news: usize) {
        for news in self.hosting.news.get_mut().iter_mut().skip(earlier_news) {
            if let HostNews::Foreign(news) = news
                && let ForeignNews::Call(call) = &mut **news
            {
                call.is_paid = true;
            }
        }
    }

    /// Takes the calls that wait in the mailbox for an entity that is about to be lent or to leave.
    pub(crate) fn take_calls_for(&mut self, target: EntityId) -> Vec<ForeignCall> {
        let Some(index) = self.table.index(target) else { return Vec::new() };
        let holders = &self.model.types[self.table.get(index).kind].holders;
        let mailbox = self.mailbox.get_mut();
        let numbers = Vec::from_iter(mailbox.waiting_for(target).map(|(number, _)| number));
        let mut calls = Vec::new();
        for number in numbers {
            let Some(delivery) = mailbox.take(target, number) else { continue };
            let LocalCall { method: address, arguments, callback, sender } = delivery.call;
            let asker = sender.filter(|_| callback.is_some());
            let waiting_methods = self.abroad.as_ref().map(|abroad| &abroad.waiting_methods);
            calls.push(ForeignCall {
                target,
                sender,
                method: ForeignMethod { kind: holders[address.holder].kind, address },
                audience: None,
                arguments: arguments.encode(),
                callback,
                waiting: waiting_methods.zip(asker).map(|(waiting, asker)| waiting.add(asker)),
                is_paid: false,
            });
        }
        calls
    }

    /// Gives an answer from another world to the callback of `asker`, and says whether that turn was kept.
    pub(crate) fn run_foreign_answer(
        &mut self,
        callback: Callback,
        returned: Option<Returned>,
        asker: Option<EntityId>,
        waiting: Option<WaitingMethod>,
    ) -> bool {
        let context = Context { is_method: true, entity: asker, origin: None };
        let run = move |world: &mut Self| {
            world.run_game_code(context, |world| callback(world, returned));
        };
        let (_, outcome) = self.isolated(Input::Other, |world| match waiting {
            Some(waiting) => waiting.finish(world, run),
            None => run(world),
        });
        outcome.is_ok()
    }

    /// Runs a call that the host has brought, as a turn. It is `false`, and the callback is dropped,
    /// if the entity has no such method or the arguments do not fit.
    pub(crate) fn run_foreign_call(&mut self, call: ForeignCall) -> bool {
        let ForeignCall { target, sender, method, audience, arguments, callback, .. } = call;
        let Some(index) = self.table.index(target) else { return false };
        let kind = self.table.get(index).kind;
        let holder = self.model.types[kind].holders.get(method.address.holder);
        if holder.is_none_or(|holder| holder.kind != method.kind) {
            return false;
        }
        if let Some(audience) = audience {
            self.call_clients(index, method.address, audience, &arguments);
            return true;
        }
        let Ok(read) = self.model.read_call(kind, method.address, &arguments, Limits::DEFAULT)
        else {
            return false;
        };
        let call =
            LocalCall { method: method.address, arguments: read.arguments, callback, sender };
        self.mailbox.get_mut().post(target, call, None);
        self.tally.add();
        self.run_inputs();
        true
    }
}

//! Calls that the server makes: to base and cell parts, and to clients.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use super::{Index, Place, World};
use crate::entity::definition::{CLIENT, Node, Returned};
use crate::entity::pose::Ground;
use crate::entity::record::{Put, control};
use crate::entity::{ClientId, EntityId, HasPart, Method, Ref, Replicated, SpaceId, TwoWay, side};

/// How long a chain of calls may grow in one tick. The rest of it runs in the next.
const MAX_ROUNDS: usize = 32;

type Callback = Box<dyn FnOnce(&mut World, Returned) + Send>;

pub(super) struct Queued {
    id: EntityId,
    node: Node,
    side: usize,
    call: Box<dyn Any + Send>,
    callback: Option<Callback>,
}

/// The calls to clients of this tick, each encoded once.
#[derive(Default)]
pub(super) struct Outbox {
    pub calls: Vec<ClientCall>,
    pub bytes: Vec<u8>,
    /// How many of them their entities and owners have been told of.
    pub announced: usize,
}

/// Who gets it is decided by how things stood when it was made.
pub(super) struct ClientCall {
    pub index: Index,
    pub record: Range<usize>,
    pub owner: Option<ClientId>,
    pub is_for_owner: bool,
    /// Where it was made and its squared reach, if it is for other clients.
    pub origin: Option<(SpaceId, Ground, f32)>,
}

/// Calls the base or the cell part of an entity or a component. The calls run in the next tick, in order.
#[must_use]
pub struct Handle<'w, E, S> {
    world: &'w World,
    target: Ref<E>,
    side: PhantomData<fn() -> S>,
}

/// Calls an entity or a component on some of its clients. They get the calls after the tick's updates.
#[must_use]
pub struct Clients<'w, E> {
    world: &'w World,
    target: Ref<E>,
    owner: bool,
    others: bool,
}

/// The entity has ended, its cell part is in no space, or the part has no behaviour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Undelivered;

impl<E: HasPart<S>, S: side::Server> Handle<'_, E, S> {
    /// Calls the method whose `arguments` these are.
    pub fn call<M: Method<Of = E, Side = S>>(&self, arguments: M) {
        self.push(arguments, None);
    }

    /// Calls a method that has `<ReturnValues>`, and gives them to `then`.
    pub fn ask<M: TwoWay<Of = E, Side = S>>(
        &self,
        arguments: M,
        then: impl FnOnce(&mut World, Result<M::Returns, Undelivered>) + Send + 'static,
    ) {
        let callback = |world: &mut World, returned: Returned| {
            let returned = returned.and_then(|values| values.downcast().ok());
            then(world, returned.map(|values| *values).ok_or(Undelivered));
        };
        self.push(arguments, Some(Box::new(callback)));
    }

    fn push(&self, arguments: impl Method, callback: Option<Callback>) {
        let (Ref { id, node, .. }, call) = (self.target, Box::new(arguments.into_call()));
        self.world.queue.borrow_mut().push(Queued { id, node, side: S::POSITION, call, callback });
    }
}

impl<E: Replicated> Clients<'_, E> {
    /// Calls the client method whose `arguments` these are.
    pub fn call<M: Method<Of = E, Side = side::Client>>(&self, arguments: M) {
        let (world, node) = (self.world, self.target.node);
        let Some(index) = world.get(self.target).and(world.index(self.target.id)) else { return };
        let (record, beacon) = (world.record(index), &world.beacons[index]);
        let layout = &world.layouts[record.kind];
        let Some(number) = layout.method_numbers[node][M::POSITION] else { return };

        let view = world.settings.view_reach();
        let reach = layout.nodes[node].1.methods[CLIENT][M::POSITION].distance;
        let reach = reach.map_or(view, |reach| reach.min(view)).powi(2);
        let outbox = &mut *world.outbox.borrow_mut();
        let start = outbox.bytes.len();
        outbox.bytes.put_control(
            record.id,
            control::CALL,
            Some(number),
            &arguments.encode_to_vec(),
        );
        outbox.calls.push(ClientCall {
            index,
            record: start..outbox.bytes.len(),
            owner: record.owner,
            is_for_owner: self.owner,
            origin: beacon.space.filter(|_| self.others).map(|space| (space, beacon.ground, reach)),
        });
    }
}

impl World {
    /// For calls to its base part.
    pub fn base_of<E: HasPart<side::Base>>(&self, target: Ref<E>) -> Handle<'_, E, side::Base> {
        Handle { world: self, target, side: PhantomData }
    }

    /// For calls to its cell part.
    pub fn cell_of<E: HasPart<side::Cell>>(&self, target: Ref<E>) -> Handle<'_, E, side::Cell> {
        Handle { world: self, target, side: PhantomData }
    }

    /// For calls to the client that owns it.
    pub fn own_client_of<E: Replicated>(&self, target: Ref<E>) -> Clients<'_, E> {
        Clients { world: self, target, owner: true, others: false }
    }

    /// For calls to that client and each that has it in view.
    pub fn all_clients_of<E: Replicated>(&self, target: Ref<E>) -> Clients<'_, E> {
        Clients { world: self, target, owner: true, others: true }
    }

    /// For calls to the latter alone.
    pub fn other_clients_of<E: Replicated>(&self, target: Ref<E>) -> Clients<'_, E> {
        Clients { world: self, target, owner: false, others: true }
    }

    pub(super) fn run_queue(&mut self) {
        for _ in 0..MAX_ROUNDS {
            let round = self.queue.take();
            if round.is_empty() {
                return;
            }
            round.into_iter().for_each(|queued| self.deliver(queued));
        }
    }

    fn deliver(&mut self, Queued { id, node, side, call, callback }: Queued) {
        let returned = self.index(id).and_then(|index| {
            let place = Place { index, node, caller: None };
            self.run(place, side, |runner, world| runner.call(world, place, call))
        });
        self.stats.undelivered_calls += u64::from(returned.is_none());
        if let Some(callback) = callback {
            self.running += 1;
            callback(self, returned.flatten());
            self.running -= 1;
        }
    }

    /// Tells owners and viewers that there are calls for them.
    pub(super) fn announce_calls(&mut self) {
        let mut outbox = self.outbox.take();
        for (number, call) in outbox.calls.iter().enumerate().skip(outbox.announced) {
            if let Some(viewer) =
                call.owner.filter(|_| call.is_for_owner).and_then(|it| self.wake(it))
            {
                viewer.calls.push(number);
            }
            if let Some((space, ground, _)) = call.origin {
                self.grid.touch(space, ground);
                self.beacons[call.index].has_calls = true;
                self.round.news.alert(call.index);
                self.round.calls.entry(call.index).or_default().push(number);
            }
        }
        outbox.announced = outbox.calls.len();
        self.outbox.replace(outbox);
    }
}

impl fmt::Display for Undelivered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the part that was called does not live, or has no behaviour")
    }
}

impl std::error::Error for Undelivered {}

//! Calls that the server makes: to base and cell parts, and to clients.

use std::marker::PhantomData;

use super::abroad::ForeignMethod;
use super::durable::Callee;
use super::outcome::{MethodError, read_reply};
use super::replicator::{Earshot, Recipients};
use super::table::EntityIndex;
use super::{HasPart, Returned, World};
use crate::entity::definition::{Method, TwoWay};
use crate::entity::ids::{EntityId, Ref};
use crate::entity::record::{Put, control};
use crate::entity::replicas::Replicated;
use crate::entity::schema::Address;
use crate::entity::side::{self, CLIENT};
use crate::entity::values::Arguments;

/// It gets `None` if the call was undelivered.
pub(crate) type Callback = Box<dyn FnOnce(&mut World, Option<Returned>) + Send>;

/// A call of a base or cell method, as it waits in the mailbox.
pub(super) struct LocalCall {
    pub method: Address,
    pub arguments: Box<dyn Arguments>,
    pub callback: Option<Callback>,
    /// The entity whose behaviour made it.
    pub sender: Option<EntityId>,
}

/// Calls the base or the cell part of an entity or a component.
///
/// The calls run in order: later in the open [turn](World::turn), or else in the next tick.
#[must_use]
pub struct Handle<'w, E, S> {
    pub(super) world: &'w World,
    pub(super) target: Ref<E>,
    side: PhantomData<fn() -> S>,
}

/// Calls an entity or a component on some of its clients. They get the calls after the tick's updates.
#[must_use]
pub struct Clients<'w, E> {
    world: &'w World,
    target: Ref<E>,
    audience: Audience,
}

/// The clients that get the call of a client method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cluster", derive(serde::Serialize, serde::Deserialize))]
pub enum Audience {
    /// The client that owns the entity.
    Owner,
    /// Each other client that has the entity in view.
    Others,
    /// The owner and the others.
    All,
}

impl<E: HasPart<S>, S: side::Server> Handle<'_, E, S> {
    /// Calls the method whose `arguments` these are.
    ///
    /// A call of a durable method runs after the turn's other calls, or is stored. If it has no effect,
    /// its sender's `call_failed` hook runs.
    pub fn call<M: Method<E, Side = S>>(&self, arguments: M) {
        if let Some((kind, position)) = self.world.find_durable(E::KIND, self.address::<M>()) {
            let callee = Callee::Entity(self.target.id);
            return self.world.post_durable(kind, callee, position, arguments.encode_to_vec());
        }
        self.post(arguments, None);
    }

    /// Calls a method that has a `response` or `<ReturnValues>`, and gives its answer to `then`.
    ///
    /// The failure is [`Undelivered`](super::Undelivered), or for a method that declares an `error` a
    /// [`LocalAskError`](super::LocalAskError). Such an error undoes only what that method did.
    pub fn ask<M: Method<E, Side = S> + TwoWay<Error: MethodError>>(
        &self,
        arguments: M,
        then: impl FnOnce(&mut World, Result<M::Returns, <M::Error as MethodError>::Failure>)
        + Send
        + 'static,
    ) {
        let sender = self.world.sender();
        let callback = move |world: &mut World, returned: Option<Returned>| {
            let answer = match returned {
                Some(Returned::Response(response)) => {
                    read_reply(response).ok_or_else(|| M::Error::failure(None))
                }
                Some(Returned::Error(error)) => Err(M::Error::failure(read_reply(error))),
                Some(Returned::Unknown) => Err(M::Error::unknown_outcome()),
                Some(Returned::Nothing | Returned::Later(_)) | None => Err(M::Error::failure(None)),
            };
            world.on_behalf_of(sender, |world| then(world, answer));
        };
        self.post(arguments, Some(Box::new(callback)));
    }

    fn post<M: Method<E>>(&self, arguments: M, callback: Option<Callback>) {
        let method = self.address::<M>();
        self.world.post(self.target.id, E::KIND, method, Box::new(arguments.into_call()), callback);
    }

    pub(super) fn address<M: Method<E>>(&self) -> Address {
        Address { holder: self.target.holder, side: S::POSITION, position: M::POSITION }
    }
}

impl<E: Replicated> Clients<'_, E> {
    /// Calls the client method whose `arguments` these are.
    pub fn call<M: Method<E, Side = side::Client>>(&self, arguments: M) {
        let id = self.target.id;
        if self.world.get(self.target).is_some() || self.world.is_for_host(id, CLIENT) {
            let method =
                Address { holder: self.target.holder, side: CLIENT, position: M::POSITION };
            let arguments = arguments.encode_to_vec();
            self.world.post_to_clients(id, E::KIND, method, self.audience, &arguments);
        }
    }
}

impl World {
    /// For calls to the base part of `target`.
    pub fn base_of<E: HasPart<side::Base>>(&self, target: Ref<E>) -> Handle<'_, E, side::Base> {
        Handle { world: self, target, side: PhantomData }
    }

    /// For calls to the cell part of `target`.
    pub fn cell_of<E: HasPart<side::Cell>>(&self, target: Ref<E>) -> Handle<'_, E, side::Cell> {
        Handle { world: self, target, side: PhantomData }
    }

    /// For calls to the client that owns `target`.
    pub fn own_client_of<E: Replicated>(&self, target: Ref<E>) -> Clients<'_, E> {
        Clients { world: self, target, audience: Audience::Owner }
    }

    /// For calls to the client that owns `target`, and to each that has it in view.
    pub fn all_clients_of<E: Replicated>(&self, target: Ref<E>) -> Clients<'_, E> {
        Clients { world: self, target, audience: Audience::All }
    }

    /// For calls to each client that has `target` in view and does not own it.
    pub fn other_clients_of<E: Replicated>(&self, target: Ref<E>) -> Clients<'_, E> {
        Clients { world: self, target, audience: Audience::Others }
    }

    /// `kind` is the entity or the component that has the method.
    pub(super) fn post(
        &self,
        target: EntityId,
        kind: usize,
        method: Address,
        arguments: Box<dyn Arguments>,
        callback: Option<Callback>,
    ) {
        if self.is_for_host(target, method.side) {
            let method = ForeignMethod { kind, address: method };
            return self.call_abroad(target, method, None, arguments.encode(), callback);
        }
        self.post_here(target, method, arguments, callback);
    }

    pub(super) fn post_to_clients(
        &self,
        target: EntityId,
        kind: usize,
        method: Address,
        audience: Audience,
        arguments: &[u8],
    ) {
        if self.is_for_host(target, CLIENT) {
            let method = ForeignMethod { kind, address: method };
            self.call_abroad(target, method, Some(audience), arguments.into(), None);
        } else if let Some(index) = self.table.index(target) {
            self.call_clients(index, method, audience, arguments);
        }
    }

    pub(super) fn post_here(
        &self,
        target: EntityId,
        method: Address,
        arguments: Box<dyn Arguments>,
        callback: Option<Callback>,
    ) {
        let call = LocalCall { method, arguments, callback, sender: self.context.entity };
        self.mailbox.borrow_mut().post(target, call, self.context.origin);
        self.tally.add();
    }

    pub(super) fn call_clients(
        &self,
        index: EntityIndex,
        method: Address,
        audience: Audience,
        arguments: &[u8],
    ) {
        let entity = self.table.get(index);
        let method = self.model.types[entity.kind].method_at(method);
        let Some(number) = method.number else { return };
        let reach = method.distance.unwrap_or(f32::INFINITY).powi(2);
        let location = self.spaces.location(index).filter(|_| audience != Audience::Owner);
        let recipients = Recipients {
            owner: entity.ownership.owner,
            is_for_owner: audience != Audience::Others,
            viewers: location.map(|location| Earshot { entity: index, location, reach }),
        };
        self.replicator.call(recipients, self.context.payer(), |record| {
            record.put_control(entity.id, control::CALL, Some(number), arguments);
        });
    }
}

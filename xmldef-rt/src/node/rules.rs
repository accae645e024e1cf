//! What a rule can ask of the node that runs its world.
//!
//! A request that has to wait is made when its turn has been kept, and its callback is a new turn.

use std::marker::PhantomData;

use super::error::{NodeError, Result};
use super::job::{Assignment, Job, Request, RowCall, RowKey, Rule, StartQuery, Target, Value};
use super::note::StoredSpace;
use super::registry::{NO_NODE, Registry};
use super::requester::Requester;
use crate::base::RowRef;
use crate::entity::schema::Address;
use crate::entity::world::HostNews;
use crate::entity::{
    Definition, Entity, EntityId, EntityValues, HasPart, Method, MethodError, Pose, Ref, TwoWay,
    Undone, World, side,
};
use crate::message::Member;
use crate::message::member::Variants;
use crate::store::{Query, RowId, StoreError};

/// Calls the base part of a stored entity, which is checked out for that if it is not live.
///
/// A live one gets the call in the same turn. Any other gets it in a later turn, and no checkpoint
/// falls between the two, so a crash keeps both or neither. Calls to one row keep their order.
#[must_use]
pub struct RowHandle<'w, E> {
    world: &'w World,
    row: RowKey,
    of: PhantomData<fn() -> E>,
}

impl World {
    /// The row of an entity that lives here, if the node has loaded or created it.
    pub fn row_of<E: Entity>(&self, entity: Ref<E>) -> Option<RowRef<E>> {
        let registry = Registry::find(self)?;
        let lent_row = || registry.in_transit.row(entity.id()).filter(|_| self.is_here(entity));
        let row = registry.row_of(entity.id()).or_else(lent_row)?;
        Some(RowRef::from_number(row.id.0))
    }

    /// The entity of a row, if it is live on this node. [`checkout_row`](Self::checkout_row) gives it either way.
    pub fn live<E: Entity>(&self, row: RowRef<E>) -> Option<Ref<E>> {
        self.find(Registry::find(self)?.live(row_key(row))?)
    }

    /// The one `E` that [`NodeBuilder::singleton`](super::NodeBuilder::singleton) has loaded. In a cluster it
    /// may be on another node, where only calls and a checkout reach it.
    pub fn singleton<E: Entity>(&self) -> Option<Ref<E>> {
        let registry = Registry::find(self)?;
        let here = self.live(RowRef::from_number(registry.singleton(E::KIND)?.0));
        here.or_else(|| self.find_anywhere(*registry.singleton_entities.get(&E::KIND)?))
    }

    /// A number that no other call gives, in this run or any other on the same database. It is
    /// above 0 and below 2⁶³.
    ///
    /// # Panics
    ///
    /// If no [`Node`](super::Node) runs this world.
    pub fn unique_id(&mut self) -> u64 {
        Registry::of_mut(self).unique_id()
    }

    /// Gives `then` the stored entity that has this value of a unique property, live or loaded.
    pub fn checkout<E: Entity>(
        &self,
        key: E::Property,
        then: impl FnOnce(&mut Self, Result<Ref<E>>) + Send + 'static,
    ) {
        self.ask_node(Request::Checkout(key_target::<E>(&key), rule(then)));
    }

    /// Gives `then` the stored entity in `row`, live or loaded.
    pub fn checkout_row<E: Entity>(
        &self,
        row: RowRef<E>,
        then: impl FnOnce(&mut Self, Result<Ref<E>>) + Send + 'static,
    ) {
        self.ask_node(Request::Checkout(Target::Row(row_key(row)), rule(then)));
    }

    /// A handle for calls to the base part of the stored entity in `row`, live or not.
    pub fn base_of_row<E: Entity + HasPart<side::Base>>(&self, row: RowRef<E>) -> RowHandle<'_, E> {
        RowHandle { world: self, row: row_key(row), of: PhantomData }
    }

    /// Reserves the unique values among `values`, and then creates a stored entity and runs `then` in
    /// one turn. If that turn is undone, there is no entity and no row.
    pub fn create_stored<E: Entity>(
        &self,
        values: E,
        then: impl FnOnce(&mut Self, Result<Ref<E>>) + Send + 'static,
    ) {
        self.ask_node(Request::Create(self.untyped_values(values), rule(then)));
    }

    /// Reserves `value` for a unique property of a stored entity or its component, and then sets it and
    /// runs `then` in one turn. No other write may change such a property.
    pub fn set_unique<E: Definition>(
        &self,
        entity: Ref<E>,
        value: E::Property,
        then: impl FnOnce(&mut Self, Result) + Send + 'static,
    ) {
        let job = Job::Rule(Box::new(|world, found| then(world, found.map(drop))));
        self.ask_node(self.unique_request(entity, &value, job));
    }

    /// Destroys a stored entity, and deletes its row. [`destroy`](Self::destroy) only puts it away.
    pub fn delete(&mut self, id: impl Into<EntityId>) {
        let id = id.into();
        if Registry::find(self).is_some_and(|registry| registry.row_of(id).is_some()) {
            self.mark_deleted(id);
        }
        self.destroy(id);
    }

    /// Says whether a stored entity stays live though it is idle, as a house in the world must.
    pub fn keep_live(&self, id: impl Into<EntityId>, is_kept: bool) {
        self.ask_node(Request::KeepLive(id.into(), is_kept));
    }

    /// Puts an entity that is in no space into the one where it was stored. If that is gone, or it has
    /// never been in one, the node's [`place`](super::NodeBuilder::place) hook decides.
    ///
    /// The node does this by itself for an entity that a client is given.
    pub fn return_to_space(&mut self, id: impl Into<EntityId>) {
        let id = id.into();
        let Some(registry) = Registry::find(self).filter(|_| self.space_of(id).is_none()) else {
            return;
        };
        let stored =
            registry.row_of(id).and_then(|row| registry.residents[&row].note.space.clone());
        let last = self.last_space_of(id).map(|space| StoredSpace::of(space, registry.era));
        let Some(former) = last.or(stored) else { return self.run_place_hook(id) };
        match former.find(self, registry.era) {
            Some(space) => _ = self.untyped(id).map(|mut entity| entity.enter_space(space)),
            None => self.place_anew(id),
        }
    }

    /// Places an entity whose space is gone. Its pose meant something only there.
    pub(super) fn place_anew(&mut self, id: EntityId) {
        if let Some(mut entity) = self.untyped(id) {
            entity.teleport(Pose::default());
        }
        self.run_place_hook(id);
    }

    fn run_place_hook(&mut self, id: EntityId) {
        let Some(kind) = self.kind_of(id) else { return };
        match Registry::of(self).places.get(&kind).cloned() {
            Some(place) => place(self, id),
            None => tracing::debug!(entity = id.0, "an entity has no space, and no `place` hook"),
        }
    }

    /// Ends the session whose entity this is. Its client is told the `reason` and cannot resume, and the
    /// entity is put away without lingering.
    pub fn end_session(&self, id: impl Into<EntityId>, reason: &str) {
        self.ask_node(Request::EndSession(id.into(), reason.into()));
    }

    /// Runs `then` once all that has happened so far, this turn included, is in the database.
    pub fn when_durable(&self, then: impl FnOnce(&mut Self) + Send + 'static) {
        self.ask_node(Request::WhenDurable(Box::new(then)));
    }

    /// Runs `future` beside the game, and gives `then` its output. The world goes on meanwhile.
    ///
    /// A node that stops waits for it for its [`grace`](super::NodeSettings::grace), and then drops both.
    pub fn wait_for<T: Send + 'static>(
        &self,
        future: impl Future<Output = T> + Send + 'static,
        then: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        self.ask_node(Request::WaitFor(Box::pin(async {
            let output = future.await;
            Box::new(|world: &mut Self| then(world, output)) as Rule
        })));
    }

    /// Runs the [query](Query) that `ask` makes on the stored entities of the type `E`, and gives `then`
    /// its outcome. It sees the last checkpoint that was taken, and none is checked out.
    ///
    /// ```
    /// # mod game { xmldef_macros::include_xmldef!("doc-schema/world/manifest.xml"); }
    /// use game::entities::avatar::{Avatar, Property};
    /// use xmldef_rt::entity::World;
    /// use xmldef_rt::store::Query;
    ///
    /// fn reward_the_richest(world: &World) {
    ///     let richest = |avatars: Query<Avatar>| avatars.descending(Property::Gold).fetch(1);
    ///     world.query(richest, |world, page| {
    ///         for found in page.map(|page| page.rows).unwrap_or_default() {
    ///             world.checkout_row(found.row(), |world, avatar| {
    ///                 if let Some(mut avatar) = avatar.ok().and_then(|avatar| world.base(avatar)) {
    ///                     avatar.edit_bag().insert("crown".into(), 1);
    ///                 }
    ///             });
    ///         }
    ///     });
    /// }
    /// ```
    pub fn query<E: Entity, T: Send + 'static, F>(
        &self,
        ask: impl FnOnce(Query<E>) -> F + Send + 'static,
        then: impl FnOnce(&mut Self, Result<T>) + Send + 'static,
    ) where
        F: Future<Output = std::result::Result<T, StoreError>> + Send + 'static,
    {
        let start: StartQuery = Box::new(|store| {
            let query = store.query();
            // `ask` is the game's code, so it runs where its panic costs the node nothing.
            let asking = tokio::spawn(async { ask(query).await });
            Box::pin(async {
                let found = asking.await.map_err(|_| NodeError::from(Undone::Panicked))??;
                Ok(Box::new(found) as Value)
            })
        });
        let tell = |world: &mut Self, found: Result<Value>| {
            then(world, found.map(|found| *found.downcast().expect("it is what the query gave")));
        };
        self.ask_node(Request::Query(start, Box::new(tell)));
    }

    pub(super) fn unique_request<E: Definition>(
        &self,
        entity: Ref<E>,
        value: &E::Property,
        job: Job,
    ) -> Request {
        if let Err(error) = value.validate() {
            return Request::Fail(NodeError::invalid(error), job);
        }
        match self.position_in(entity, value.position()) {
            Some(position) => {
                let assignment = Assignment { position, bytes: value.encode_to_vec() };
                Request::SetUnique(entity.id(), assignment, job)
            }
            None => Request::Fail(NodeError::not_found(format_args!("live {entity:?}")), job),
        }
    }

    pub(super) fn untyped_values<E: Entity>(&self, values: E) -> EntityValues {
        EntityValues { model: self.model().clone(), kind: E::KIND, values: Box::new(values) }
    }

    /// The entity of a row, if a call can be made to it now. That counts as a use.
    pub(super) fn callee_of(&self, row: RowKey) -> Option<EntityId> {
        let live = Registry::find(self)?.callable(row);
        // One that is being put away may take no more calls, so it is brought back for this one.
        let id = live.filter(|id| self.is_staying(*id))?;
        self.ask_node(Request::Touch(row));
        Some(id)
    }

    /// Whether a call to the row must be stored, so that a crash keeps it with its sender's turn. A
    /// lone node puts its checkpoint off instead.
    pub(super) fn is_row_abroad(&self, row: RowKey) -> bool {
        let Some(registry) = Registry::find(self) else { return false };
        let is_callable = registry.callable(row).is_some_and(|id| self.is_staying(id));
        self.is_one_of_several() && (!is_callable || registry.ledger.may_hold_calls(row))
    }

    pub(super) fn call_when_loaded(&self, row: RowKey, call: RowCall) {
        // Its turn's answer must wait for whatever the call changes.
        self.note_stored_write();
        self.ask_node(Request::Checkout(Target::Row(row), Job::Call(row, call)));
    }

    /// A client with many requests under way waits for them, so that it cannot flood the database.
    pub(super) fn ask_node(&self, request: Request) {
        assert!(self.host().is_some(), "{NO_NODE}");
        let mut requester = Requester::of(self);
        if request.called_row().is_some()
            && let Some(ticket) = requester.take_ticket()
        {
            // Checkpoints wait for such a call, so the next ones must leave room for one.
            let release = Request::WhenDurable(Box::new(move |_| drop(ticket)));
            self.tell_host(HostNews::Request(Box::new(release)));
        }
        self.tell_host(HostNews::Request(Box::new(requester.adopt(request))));
    }
}

impl<E: Entity + HasPart<side::Base>> RowHandle<'_, E> {
    /// Calls the method whose `arguments` these are.
    ///
    /// A durable method takes effect exactly once, or else its sender's `call_failed` hook runs. With any
    /// other, nobody hears if there is no such row, or if a call that had to wait is undone.
    pub fn call<M: Method<E, Side = side::Base>>(&self, arguments: M) {
        let method = Address { holder: 0, side: side::BASE, position: M::POSITION };
        if let Some((_, position)) = self.world.find_durable(E::KIND, method) {
            return self.world.send_to_row(self.row, position, arguments.encode_to_vec());
        }
        if self.world.is_row_abroad(self.row) {
            let position = self.world.model().types[E::KIND].method_position(method);
            return self.world.send_to_row(self.row, position, arguments.encode_to_vec());
        }
        self.reach(|world, entity| world.base_of(entity).call(arguments));
    }

    /// Calls a method that has a `response`, and gives its answer to `then`.
    ///
    /// `then` also hears if there is no such row, or if a call that had to wait was undone. It is then
    /// a later turn, so aborting it takes nothing back of the turn that asked.
    pub fn ask<M: Method<E, Side = side::Base> + TwoWay<Error: MethodError>>(
        &self,
        arguments: M,
        then: impl FnOnce(
            &mut World,
            std::result::Result<M::Returns, <M::Error as MethodError>::Failure>,
        ) + Send
        + 'static,
    ) {
        let requester = Requester::of(self.world).without_ticket();
        let tell = |world: &mut World, answer| requester.run(world, |world| then(world, answer));
        self.reach(|world, entity| world.base_of(entity).ask(arguments, tell));
    }

    fn reach(&self, call: impl FnOnce(&World, Ref<E>) + Send + 'static) {
        if let Some(id) = self.world.callee_of(self.row) {
            return call(self.world, Ref::new(id, 0));
        }
        // A call to no entity is undelivered, like one to an entity that has ended.
        let call: RowCall =
            Box::new(|world, found| call(world, Ref::new(found.unwrap_or_default(), 0)));
        self.world.call_when_loaded(self.row, call);
    }
}

pub(super) fn row_key<E: Entity>(row: RowRef<E>) -> RowKey {
    RowKey { kind: E::KIND, id: RowId(row.number()) }
}

pub(super) fn key_target<E: Entity>(key: &E::Property) -> Target {
    let key = Assignment { position: key.position(), bytes: key.encode_to_vec() };
    Target::Key { kind: E::KIND, key }
}

fn rule<E: Entity>(then: impl FnOnce(&mut World, Result<Ref<E>>) + Send + 'static) -> Job {
    Job::Rule(Box::new(|world, found| {
        let sender = world.sender().or_else(|| world.sender_for(*found.as_ref().ok()?));
        world.on_behalf_of(sender, |world| then(world, found.map(|id| Ref::new(id, 0))));
    }))
}

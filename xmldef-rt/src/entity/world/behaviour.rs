//! The game's behaviours, behind one type.

use std::any::Any;
use std::marker::PhantomData;

use super::{Index, Part, Place, World};
use crate::entity::definition::{Hook, Returned, SERVER_SIDES};
use crate::entity::{HasPart, Refusal, side};
use crate::member::{Member, Variants};

pub(super) type Maker = Box<dyn Fn() -> Box<dyn Runner> + Send>;

pub(super) trait Runner: Send {
    fn hook(&mut self, world: &mut World, place: Place, hook: Hook);

    /// `call` is one of the side's enum.
    fn call(&mut self, world: &mut World, place: Place, call: Box<dyn Any + Send>) -> Returned;

    fn call_encoded(
        &mut self,
        world: &mut World,
        place: Place,
        position: usize,
        arguments: &[u8],
    ) -> Result<(), Refusal>;
}

struct Typed<E: HasPart<S>, S: side::Server>(Box<E::Behaviour>, PhantomData<fn() -> S>);

impl<E: HasPart<S>, S: side::Server> Runner for Typed<E, S> {
    fn hook(&mut self, world: &mut World, place: Place, hook: Hook) {
        E::hook(&mut self.0, &mut E::wrap(Part::new(world, place)), hook);
    }

    fn call(&mut self, world: &mut World, place: Place, call: Box<dyn Any + Send>) -> Returned {
        E::call(&mut self.0, &mut E::wrap(Part::new(world, place)), *call.downcast().ok()?)
    }

    fn call_encoded(
        &mut self,
        world: &mut World,
        place: Place,
        position: usize,
        arguments: &[u8],
    ) -> Result<(), Refusal> {
        let call = E::Call::read(position, arguments).or(Err(Refusal::Malformed))?;
        call.validate().or(Err(Refusal::Malformed))?;
        E::call(&mut self.0, &mut E::wrap(Part::new(world, place)), call);
        Ok(())
    }
}

impl World {
    /// Gives each base part of an `E` that is created from now on a behaviour of its own.
    pub fn base_behaviour<E: HasPart<side::Base>>(
        &mut self,
        make: impl Fn() -> Box<E::Behaviour> + Send + 'static,
    ) {
        self.behaviour::<E, _>(make);
    }

    /// The same for cell parts, each of which gets one when it first enters a space.
    ///
    /// ```
    /// # mod game { xmldef_macros::include_xmldef!("doc-schema/scripts/entities.xml"); }
    /// use game::entities::SCHEMA;
    /// use game::entities::avatar::{Avatar, Cell, CellBehaviour, cell, client};
    /// use xmldef_rt::entity::World;
    ///
    /// struct Talker;
    ///
    /// impl CellBehaviour for Talker {
    ///     fn say(&mut self, this: &mut Cell<'_>, say: cell::Say) {
    ///         this.all_clients().call(client::OnSaid { arg0: say.arg0 });
    ///     }
    /// }
    ///
    /// let mut world = World::new(&SCHEMA);
    /// assert_eq!(world.missing_behaviours(), ["Avatar.cell"]);
    /// world.cell_behaviour::<Avatar>(|| Box::new(Talker));
    /// assert!(world.missing_behaviours().is_empty());
    /// ```
    pub fn cell_behaviour<E: HasPart<side::Cell>>(
        &mut self,
        make: impl Fn() -> Box<E::Behaviour> + Send + 'static,
    ) {
        self.behaviour::<E, _>(make);
    }

    /// The parts that declare methods and have no behaviour, such as `Avatar.cell`.
    pub fn missing_behaviours(&self) -> Vec<String> {
        let mut missing = Vec::new();
        for (kind, makers) in self.schema.kinds.iter().zip(&self.makers) {
            for (side, name) in SERVER_SIDES {
                if kind.parts[side] && !kind.methods[side].is_empty() && makers[side].is_none() {
                    missing.push(format!("{}.{name}", kind.name));
                }
            }
        }
        missing
    }

    fn behaviour<E: HasPart<S>, S: side::Server>(
        &mut self,
        make: impl Fn() -> Box<E::Behaviour> + Send + 'static,
    ) {
        self.makers[E::KIND][S::POSITION] =
            Some(Box::new(move || Box::new(Typed::<E, S>(make(), PhantomData))));
    }

    /// Brings one side of an entity and its components to life.
    pub(super) fn start(&mut self, index: Index, side: usize) {
        let Some(record) = &mut self.records[index] else { return };
        let layout = &self.layouts[record.kind];
        if layout.kind().parts[side] {
            for (behaviours, (kind, _)) in record.behaviours.iter_mut().zip(&layout.nodes) {
                behaviours[side] = self.makers[*kind][side].as_ref().map(|make| make());
            }
            self.tell(index, side, Hook::Created);
        }
    }

    pub(super) fn stop(&mut self, index: Index, side: usize) {
        self.tell(index, side, Hook::Destroying);
        self.record_mut(index).behaviours.iter_mut().for_each(|sides| sides[side] = None);
    }

    /// The entity hears first, then its components.
    pub(super) fn tell(&mut self, index: Index, side: usize, hook: Hook) {
        for node in 0..self.record(index).behaviours.len() {
            let place = Place { index, node, caller: None };
            self.lend(place, side, |runner, world| runner.hook(world, place, hook));
        }
    }

    /// Runs a method of the behaviour at `place`, if there is one, and then what the method put off.
    pub(super) fn run<T>(
        &mut self,
        place: Place,
        side: usize,
        method: impl FnOnce(&mut dyn Runner, &mut Self) -> T,
    ) -> Option<T> {
        let result = self.lend(place, side, method);
        self.settle(place.index);
        result
    }

    fn lend<T>(
        &mut self,
        Place { index, node, .. }: Place,
        side: usize,
        work: impl FnOnce(&mut dyn Runner, &mut Self) -> T,
    ) -> Option<T> {
        let record = self.record_mut(index);
        let mut runner = record.behaviours.get_mut(node)?[side].take()?;
        record.running += 1;
        self.running += 1;
        let result = work(&mut *runner, self);
        self.running -= 1;
        let record = self.record_mut(index);
        record.running -= 1;
        record.behaviours[node][side] = Some(runner);
        Some(result)
    }
}

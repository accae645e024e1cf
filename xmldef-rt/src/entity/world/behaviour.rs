//! The game's behaviours, typed or not: what they implement, and how each part gets its own.

use std::any::Any;
use std::marker::PhantomData;

use super::journal::Entry;
use super::table::EntityIndex;
use super::{Hook, Part, Returned, UntypedEntity, World};
use crate::entity::definition::Definition;
use crate::entity::error::EntityError;
use crate::entity::schema::Address;
use crate::entity::side::{self, BASE, CELL};
use crate::entity::values::{Arguments, Holder, Values};
use crate::message::member::{Member, Variants};

/// An entity or a component that has a part on the side `S`. Only generated code implements it.
#[diagnostic::on_unimplemented(message = "`{Self}` has no `{S}` part")]
pub trait HasPart<S: side::Server>: Definition {
    /// `BaseProperties` or `CellProperties`.
    type Properties;
    /// `Base` or `Cell`: a [`Part`] with a setter for each property.
    type Part<'w>;
    /// `dyn BaseBehaviour` or `dyn CellBehaviour`.
    type Behaviour: ?Sized + Send;
    /// `BaseCall` or `CellCall`.
    type Call: Member;

    #[doc(hidden)]
    fn properties(&self) -> &Self::Properties;
    #[doc(hidden)]
    fn properties_mut(&mut self) -> &mut Self::Properties;
    #[doc(hidden)]
    fn wrap(part: Part<'_, Self, S>) -> Self::Part<'_>;
    #[doc(hidden)]
    fn hook(behaviour: &mut Self::Behaviour, this: &mut Self::Part<'_>, hook: Hook);
    #[doc(hidden)]
    fn call(
        behaviour: &mut Self::Behaviour,
        this: &mut Self::Part<'_>,
        call: Self::Call,
    ) -> Returned;
}

/// The bytes of a method's declared `error`, with which an [`UntypedBehaviour`] answers.
///
/// They are the error's message, in which an enum is field 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeclaredError(pub Vec<u8>);

/// What one part of an entity or a component does, for code that has no generated types.
///
/// See [`UntypedEntity`] for an example.
pub trait UntypedBehaviour: Send + 'static {
    /// Runs the method at `position` of the entity's [type](UntypedEntity::entity_type).
    ///
    /// `arguments` fit it. It returns the bytes of the response or the return values, or no bytes if the
    /// method has neither.
    fn call(
        &mut self,
        this: &mut UntypedEntity<'_>,
        position: usize,
        arguments: &[u8],
    ) -> Result<Vec<u8>, DeclaredError>;

    /// Is told what happens to the part.
    fn hook(&mut self, this: &mut UntypedEntity<'_>, hook: Hook) {
        if hook == Hook::CallFailed {
            this.world_mut().pass_failed_call();
        }
    }
}

/// One live behaviour of either sort.
pub(super) trait Runner: Send {
    fn hook(&mut self, this: UntypedEntity<'_>, holder: Holder, hook: Hook);

    fn call(
        &mut self,
        this: UntypedEntity<'_>,
        method: Address,
        arguments: Box<dyn Arguments>,
    ) -> Returned;

    /// What takes the part's calls while this one is running, if it can be entered again.
    fn stand_in(&self) -> Option<Box<dyn Runner>> {
        None
    }
}

struct Typed<E: HasPart<S>, S: side::Server>(Box<E::Behaviour>, PhantomData<fn() -> S>);

impl<E: HasPart<S>, S: side::Server> Runner for Typed<E, S> {
    fn hook(&mut self, this: UntypedEntity<'_>, holder: Holder, hook: Hook) {
        E::hook(&mut self.0, &mut E::wrap(Part::new(this, holder)), hook);
    }

    fn call(
        &mut self,
        this: UntypedEntity<'_>,
        method: Address,
        arguments: Box<dyn Arguments>,
    ) -> Returned {
        let call = if (&*arguments as &dyn Any).is::<E::Call>() {
            *(arguments as Box<dyn Any>).downcast().expect("its type was just checked")
        } else {
            E::Call::read(method.position, &arguments.encode())
                .expect("the arguments fit their method")
        };
        E::call(&mut self.0, &mut E::wrap(Part::new(this, method.holder)), call)
    }
}

impl Runner for Box<dyn UntypedBehaviour> {
    fn hook(&mut self, mut this: UntypedEntity<'_>, _: Holder, hook: Hook) {
        (**self).hook(&mut this, hook);
    }

    fn call(
        &mut self,
        mut this: UntypedEntity<'_>,
        method: Address,
        arguments: Box<dyn Arguments>,
    ) -> Returned {
        let position = this.entity_type().method_position(method);
        match (**self).call(&mut this, position, &arguments.encode()) {
            Ok(response) => Returned::Response(Box::new(response)),
            Err(DeclaredError(error)) => Returned::Error(Box::new(error)),
        }
    }
}

type Maker = Box<dyn Fn() -> Box<dyn Runner> + Send>;

pub(super) type OnDestroyed = Box<dyn FnOnce(&dyn Values) + Send>;

pub(super) struct Behaviours {
    /// By entity type and side.
    pub makers: Vec<[Option<Maker>; 2]>,
    /// By entity.
    pub live: Vec<LiveBehaviours>,
}

#[derive(Default)]
pub(super) struct LiveBehaviours {
    /// By holder and side. One that is running is taken out.
    pub runners: Vec<[Option<Box<dyn Runner>>; 2]>,
    /// How many of them are running.
    pub running: usize,
    pub is_ending: bool,
    /// The side that has heard `destroying`, and so takes no more calls.
    pub closed_side: Option<usize>,
    /// The tick in which the game last started one of its parts from outside any turn.
    pub set_up_in: Option<u64>,
    pub on_destroyed: Vec<OnDestroyed>,
}

impl Behaviours {
    pub fn new(types: usize) -> Self {
        Self { makers: (0..types).map(|_| [None, None]).collect(), live: Vec::new() }
    }

    pub fn add_entity(&mut self, index: EntityIndex, holders: usize) {
        if self.live.len() <= index {
            self.live.resize_with(index + 1, LiveBehaviours::default);
        }
        let runners = (0..holders).map(|_| [None, None]).collect();
        self.live[index] = LiveBehaviours { runners, ..LiveBehaviours::default() };
    }
}

impl World {
    /// Gives each base part of an `E` that is created from now on a behaviour of its own.
    pub fn base_behaviour<E: HasPart<side::Base>>(
        &mut self,
        make: impl Fn() -> Box<E::Behaviour> + Send + 'static,
    ) {
        self.typed_behaviour::<E, _>(make);
    }

    /// Gives each cell part of an `E` that enters its first space from now on a behaviour of its own.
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
        self.typed_behaviour::<E, _>(make);
    }

    /// Gives each `part` that starts from now on, such as `Avatar.cell`, an untyped behaviour of its own.
    pub fn untyped_behaviour(
        &mut self,
        part: &str,
        make: impl Fn() -> Box<dyn UntypedBehaviour> + Send + 'static,
    ) -> Result<(), EntityError> {
        let unknown = || EntityError::Unknown(format!("part `{part}`"));
        let (name, side_name) = part.split_once('.').ok_or_else(unknown)?;
        let kind = self.model.position_of(name).ok_or_else(unknown)?;
        let is_named =
            |side: &usize| side::NAMES[*side] == side_name && self.model.types[kind].parts[*side];
        let side = [BASE, CELL].into_iter().find(is_named).ok_or_else(unknown)?;
        self.behaviours.makers[kind][side] = Some(Box::new(move || Box::new(make())));
        Ok(())
    }

    /// The parts that declare methods and have no behaviour, such as `Avatar.cell`.
    pub fn missing_behaviours(&self) -> Vec<String> {
        let mut missing = Vec::new();
        for (entity_type, makers) in self.model.types.iter().zip(&self.behaviours.makers) {
            for side in [BASE, CELL] {
                let mut methods = entity_type.methods.iter().map(|method| method.address);
                let has_methods = methods.any(|method| method.holder == 0 && method.side == side);
                if entity_type.parts[side] && has_methods && makers[side].is_none() {
                    missing.push(format!("{}.{}", entity_type.name(), side::NAMES[side]));
                }
            }
        }
        missing
    }

    fn typed_behaviour<E: HasPart<S>, S: side::Server>(
        &mut self,
        make: impl Fn() -> Box<E::Behaviour> + Send + 'static,
    ) {
        self.behaviours.makers[E::KIND][S::POSITION] =
            Some(Box::new(move || Box::new(Typed::<E, S>(make(), PhantomData))));
    }

    /// Makes the behaviours of one side of an entity and its components.
    pub(super) fn make_behaviours(&mut self, index: EntityIndex, side: usize) {
        let kind = self.table.get(index).kind;
        if !self.model.types[kind].parts[side] {
            return;
        }
        for holder in 0..self.behaviours.live[index].runners.len() {
            let holder_kind = self.model.types[kind].holders[holder].kind;
            let made = self.run_game_code(self.context, |world| {
                world.behaviours.makers[holder_kind][side].as_ref().map(|make| make())
            });
            self.behaviours.live[index].runners[holder][side] = made.flatten();
            self.record(Entry::Behaviour { index, holder, side, old: None });
        }
    }

    /// In a turn they are kept until its end, as it may be undone.
    pub(super) fn drop_behaviours(&mut self, index: EntityIndex, side: usize) {
        for holder in 0..self.behaviours.live[index].runners.len() {
            let old = self.behaviours.live[index].runners[holder][side].take();
            if self.turn.is_open && old.is_some() {
                self.record(Entry::Behaviour { index, holder, side, old });
            } else {
                self.drop_behaviour(old);
            }
        }
    }

    pub(super) fn drop_behaviour(&mut self, runner: Option<Box<dyn Runner>>) {
        self.catch_panic(|_| drop(runner));
    }
}

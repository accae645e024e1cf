//! The game's behaviours, typed or not, and running them so that a panic costs one turn.

use std::any::Any;
use std::marker::PhantomData;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use super::journal::Entry;
use super::mailbox::Origin;
use super::stopwatch::RuleId;
use super::table::EntityIndex;
use super::trigger_table::TriggerId;
use super::turn::{Input, Undone};
use super::{Part, Returned, UntypedEntity, World};
use crate::entity::definition::Definition;
use crate::entity::error::EntityError;
use crate::entity::ids::{ClientId, EntityId};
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

/// What happens to a part beside the calls of its methods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hook {
    /// The part has come to life.
    Created,
    /// The part is about to end.
    Destroying,
    /// The client that owned the entity is gone, or has been given another.
    LinkLost,
    /// Something has happened to the session whose entity this is. Only a `Node` has sessions.
    SessionChanged(SessionEvent),
    /// The entity is about to move to another node, where its parts get new behaviours.
    Leaving,
    /// The entity has come from another node, and the part has a new behaviour.
    Arrived,
    /// A call of a durable method that the entity has made has had no effect. Only base parts hear of it,
    /// and [`World::failed_call`] gives the call.
    CallFailed,
    /// A tick runs, and the part has [asked](Part::set_ticking) to hear of each.
    EachTick {
        /// The world's time since the part last heard, or since it asked.
        elapsed: Duration,
    },
    /// Another entity has come into one of the part's [triggers](Part::add_trigger).
    EnteredTrigger {
        /// The trigger that it has entered.
        trigger: TriggerId,
        /// The entity that has entered.
        other: EntityId,
    },
    /// An entity that had entered one of the part's triggers is no longer inside.
    LeftTrigger {
        /// The trigger that it has left.
        trigger: TriggerId,
        /// The entity that has left, which may have ended.
        other: EntityId,
    },
}

/// A step in the life of a player's session. A lost link is [`Hook::LinkLost`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SessionEvent {
    /// A client has logged in, and the session begins.
    Attached,
    /// A second login has taken the session from a client that was still connected.
    TakenOver,
    /// The player is back, by a resume token or by a login while the entity lingered.
    Resumed,
    /// The session is over, and the entity is about to be put away.
    Ended,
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

/// What the game's code that is running was started for.
#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    /// Whether it is a method or the callback of one, and no hook.
    pub is_method: bool,
    pub entity: Option<EntityId>,
    pub origin: Option<Origin>,
}

/// Why a behaviour gave no result.
pub(super) enum NotRun {
    NoBehaviour,
    Panicked,
}

impl Context {
    /// The client that pays for what the code sends.
    pub fn payer(&self) -> Option<ClientId> {
        match self.origin {
            Some(Origin::Client(client)) => Some(client),
            _ => None,
        }
    }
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

    /// The entity hears first, then its components. Outside a turn, each hook is one.
    ///
    /// What the hooks put off waits for the caller to [`settle`](Self::settle) the entity.
    pub(super) fn tell(&mut self, index: EntityIndex, side: usize, hook: Hook) {
        if hook == Hook::Created && !self.turn.is_open {
            self.behaviours.live[index].set_up_in = Some(self.mailbox.get_mut().tick());
        }
        self.behaviours.live[index].running += 1;
        for holder in 0..self.behaviours.live[index].runners.len() {
            if self.behaviours.live[index].runners[holder][side].is_some() {
                self.tell_holder(index, holder, side, hook);
            }
        }
        self.behaviours.live[index].running -= 1;
    }

    pub(super) fn tell_holder(
        &mut self,
        index: EntityIndex,
        holder: Holder,
        side: usize,
        hook: Hook,
    ) {
        let context = Context { is_method: false, ..self.context };
        let run_hook = |world: &mut Self| {
            let kind = world.table.get(index).kind;
            let rule = RuleId::Hook { kind, holder, side, name: hook.name() };
            let _ = world.lend(index, holder, side, rule, context, |runner, world| {
                runner.hook(UntypedEntity::new(world, index, None), holder, hook);
            });
        };
        match hook {
            Hook::Created => self.in_turn(Input::Start, run_hook),
            // A hook that always fails must not keep its entity alive for ever.
            Hook::Destroying => _ = self.isolated(Input::Other, run_hook),
            Hook::SessionChanged(_)
            | Hook::Leaving
            | Hook::Arrived
            | Hook::CallFailed
            | Hook::EachTick { .. }
            | Hook::EnteredTrigger { .. }
            | Hook::LeftTrigger { .. } => {
                self.in_turn(Input::Other, run_hook);
            }
            Hook::LinkLost => {
                let mut is_destroyed = false;
                self.in_turn(Input::Other, |world| {
                    run_hook(world);
                    is_destroyed = world.is_to_be_destroyed(index);
                });
                // The link is lost only once, so this is asked for again if the hook was undone.
                if is_destroyed && !self.is_to_be_destroyed(index) {
                    self.destroy(self.table.get(index).id);
                }
            }
        }
    }

    /// Runs a method in the open turn, and then the changes that it has put off.
    pub(super) fn run_method(
        &mut self,
        index: EntityIndex,
        method: Address,
        arguments: Box<dyn Arguments>,
        caller: Option<ClientId>,
        origin: Origin,
    ) -> Result<Returned, NotRun> {
        if self.behaviours.live[index].closed_side == Some(method.side) {
            return Err(NotRun::NoBehaviour);
        }
        // The hooks that the method puts off are its origin's doing too.
        let outer = self.context.origin.replace(origin);
        let context = Context { is_method: true, ..self.context };
        let rule = RuleId::Method { kind: self.table.get(index).kind, method };
        let outcome =
            self.lend(index, method.holder, method.side, rule, context, |runner, world| {
                runner.call(UntypedEntity::new(world, index, caller), method, arguments)
            });
        if let Ok(Returned::Error(_)) = outcome {
            self.fail_turn(Undone::DeclaredError);
        }
        self.settle(index);
        self.context.origin = outer;
        outcome
    }

    fn lend<T>(
        &mut self,
        index: EntityIndex,
        holder: Holder,
        side: usize,
        rule: RuleId,
        context: Context,
        work: impl FnOnce(&mut dyn Runner, &mut Self) -> T,
    ) -> Result<T, NotRun> {
        let live = &mut self.behaviours.live[index];
        let runners = live.runners.get_mut(holder).ok_or(NotRun::NoBehaviour)?;
        let mut runner = runners[side].take().ok_or(NotRun::NoBehaviour)?;
        runners[side] = runner.stand_in();
        live.running += 1;
        let context = Context { entity: Some(self.table.get(index).id), ..context };
        let outer_rule = self.stopwatch.enter(rule);
        let result = self.run_game_code(context, |world| work(&mut *runner, world));
        self.stopwatch.leave(outer_rule);
        let live = &mut self.behaviours.live[index];
        live.running -= 1;
        live.runners[holder][side] = Some(runner);
        result.ok_or(NotRun::Panicked)
    }

    /// Gives `None`, and fails the open turn, if `work` panics.
    pub(super) fn run_game_code<T>(
        &mut self,
        context: Context,
        work: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        let outer = mem::replace(&mut self.context, context);
        let outer_principal = self.durable.principal;
        let outer_rule = self.stopwatch.enter_callback();
        let result = self.catch_panic(work);
        self.durable.principal = outer_principal;
        self.stopwatch.leave(outer_rule);
        self.context = outer;
        if result.is_none() {
            self.fail_turn(Undone::Panicked);
        }
        result
    }

    pub(super) fn catch_panic<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let result = catch_unwind(AssertUnwindSafe(|| work(self)));
        if result.is_err() {
            self.stats.panics += 1;
            tracing::error!(entity = self.context.entity.map(|id| id.0), "a behaviour panicked");
        }
        result.ok()
    }
}

//! Behaviours that are scripts, and what they need of the world beyond the untyped core.

use std::sync::Arc;

use super::behaviour::Runner;
use super::calls::{Callback, LocalCall};
use super::delivery::Answer;
use super::mailbox::{Delivery, Origin};
use super::promises::Asker;
use super::{Audience, Hook, Returned, UntypedEntity, World};
use crate::base::Limits;
use crate::entity::error::EntityError;
use crate::entity::ids::{ClientId, EntityId};
use crate::entity::schema::Address;
use crate::entity::values::{Arguments, Holder};

/// One side of a live entity, or of one of its components.
#[derive(Clone, Copy)]
pub(crate) struct PartId {
    pub entity: EntityId,
    pub kind: usize,
    pub holder: Holder,
    pub side: usize,
}

/// A call of the method at `position` of the entity's type.
pub(crate) struct ScriptCall<'a> {
    pub part: PartId,
    pub position: usize,
    pub arguments: &'a [u8],
    pub caller: Option<ClientId>,
}

/// The behaviour of all parts that have scripts. It may be entered again while it runs.
pub(crate) trait Interpreter: Send + Sync {
    fn call(self: Arc<Self>, world: &mut World, call: ScriptCall<'_>) -> Returned;

    fn hook(self: Arc<Self>, world: &mut World, part: PartId, hook: Hook);
}

#[derive(Clone)]
struct Scripted {
    interpreter: Arc<dyn Interpreter>,
    side: usize,
}

impl Scripted {
    fn part(&self, this: &UntypedEntity<'_>, holder: Holder) -> PartId {
        PartId { entity: this.id(), kind: this.live().kind, holder, side: self.side }
    }
}

impl Runner for Scripted {
    fn hook(&mut self, this: UntypedEntity<'_>, holder: Holder, hook: Hook) {
        let part = self.part(&this, holder);
        self.interpreter.clone().hook(this.world, part, hook);
    }

    fn call(
        &mut self,
        this: UntypedEntity<'_>,
        method: Address,
        arguments: Box<dyn Arguments>,
    ) -> Returned {
        let call = ScriptCall {
            part: self.part(&this, method.holder),
            position: this.entity_type().method_position(method),
            arguments: &arguments.encode(),
            caller: this.caller(),
        };
        self.interpreter.clone().call(this.world, call)
    }

    fn stand_in(&self) -> Option<Box<dyn Runner>> {
        Some(Box::new(self.clone()))
    }
}

impl World {
    pub(crate) fn has_behaviour(&self, kind: usize, side: usize) -> bool {
        self.behaviours.makers[kind][side].is_some()
    }

    pub(crate) fn script_behaviour(
        &mut self,
        kind: usize,
        side: usize,
        interpreter: Arc<dyn Interpreter>,
    ) {
        let scripted = Scripted { interpreter, side };
        self.behaviours.makers[kind][side] = Some(Box::new(move || Box::new(scripted.clone())));
    }

    /// Decodes a call of the base or cell method at `position` of the entity `kind`.
    pub(crate) fn read_local_call(
        &self,
        kind: usize,
        position: usize,
        arguments: &[u8],
    ) -> Result<ReadyCall, EntityError> {
        let method = self.model.types[kind].methods[position].address;
        let arguments = self.model.read_call(kind, method, arguments, Limits::DEFAULT)?.arguments;
        let kind = self.model.types[kind].holders[method.holder].kind;
        Ok(ReadyCall { kind, method, arguments })
    }

    /// Queues a call. `callback` hears of its answer, or that it was undelivered.
    pub(crate) fn post_call(&self, target: EntityId, call: ReadyCall, callback: Option<Callback>) {
        self.post(target, call.kind, call.method, call.arguments, callback);
    }

    /// Whether the call cannot run now, as its entity is on another node, or is lent to one.
    pub(crate) fn must_wait(&self, target: EntityId, call: &ReadyCall) -> bool {
        self.is_for_host(target, call.method.side)
    }

    /// Calls the client method at `position` of the entity `kind`, which is in another world.
    pub(crate) fn call_clients_abroad(
        &self,
        target: EntityId,
        kind: usize,
        position: usize,
        audience: Audience,
        arguments: &[u8],
    ) {
        let entity_type = &self.model.types[kind];
        let method = entity_type.methods[position].address;
        self.post_to_clients(
            target,
            entity_type.holders[method.holder].kind,
            method,
            audience,
            arguments,
        );
    }

    /// Runs a method in the midst of the open turn, after the turn's earlier calls to the same part.
    ///
    /// It is `None` if the call is undelivered, or if it fails the turn.
    pub(crate) fn ask_now(&mut self, target: EntityId, call: ReadyCall) -> Option<Returned> {
        let ReadyCall { method, arguments, .. } = call;
        let index = self.table.index(target)?;
        // A Rust behaviour that is running cannot take a call, and its earlier ones must go on waiting.
        self.behaviours.live[index].runners[method.holder][method.side].as_ref()?;
        self.run_earlier_calls(target, method);

        let callback: Callback = Box::new(|_, _| {});
        let call =
            LocalCall { method, arguments, callback: Some(callback), sender: self.context.entity };
        let delivery = Delivery { target, number: 0, call, origin: self.present_origin() };
        if self.has_turn_failed() || self.is_too_late(&delivery) {
            return None;
        }
        let returned = self.deliver_caused(delivery)?.returned;
        returned.filter(|_| !self.has_turn_failed())
    }

    /// Gives `callback` the answer of a method that has returned [`Returned::Later`].
    pub(crate) fn await_answer(&mut self, promise: u64, callback: Callback) {
        let origin = self.present_origin();
        let answer =
            Answer { number: 0, callback, returned: None, asker: self.context.entity, origin };
        self.await_promise(promise, Asker::Part(answer));
    }

    fn run_earlier_calls(&mut self, target: EntityId, method: Address) {
        let mut numbers = Vec::new();
        for (number, call) in self.mailbox.get_mut().waiting_for(target) {
            let is_to_part = call.method.holder == method.holder && call.method.side == method.side;
            if is_to_part && number > self.turn.earlier_calls {
                numbers.push(number);
            }
        }
        for number in numbers {
            let Some(delivery) = self.mailbox.get_mut().take(target, number) else { continue };
            if self.has_turn_failed() || self.is_too_late(&delivery) {
                self.mailbox.get_mut().put_back(delivery);
            } else {
                self.deliver_early(delivery);
            }
        }
    }

    fn present_origin(&mut self) -> Origin {
        self.context.origin.unwrap_or_else(|| self.mailbox.get_mut().new_origin())
    }
}

/// A call whose arguments are known to fit.
pub(crate) struct ReadyCall {
    /// The entity or the component that has the method.
    kind: usize,
    method: Address,
    arguments: Box<dyn Arguments>,
}

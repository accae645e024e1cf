//! Bringing each call to its target once and in order, while targets and senders move.
//!
//! A call is never forwarded. A node that does not have the target refuses it and says what it
//! knows, and the sender keeps it until some node accepts it. [`MoveRule`] has the four rules.

use std::collections::{BTreeMap, VecDeque};
use std::mem;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::Member;
use crate::cluster::message::{Call, Message, Place, Reply};
use crate::cluster::records::NodeId;
use crate::cluster::settings::MoveRule;
use crate::entity::EntityId;
use crate::node::{Core, Counts};

/// How many calls of one node may be unaccepted. Any more are undelivered.
const MAX_UNACCEPTED: usize = 1 << 20;

/// How long calls wait for word of a move, before they try again.
const MOVE_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Calls {
    /// By target. There is one only while it has unaccepted calls.
    routes: FxHashMap<EntityId, Route>,
    in_flight: FxHashMap<NodeId, VecDeque<InFlight>>,
    last_number: u64,
    unaccepted: usize,
    by_sender: Counts<EntityId>,

    /// How many checkpoints paid calls have asked for, and how many of those have landed.
    checkpoints_asked: u64,
    checkpoints_landed: u64,
    /// The targets of the paid calls that wait for a checkpoint that is yet to be asked for.
    paid_targets: Vec<EntityId>,

    /// By sender, the last call that this node has accepted and not yet said so.
    to_acknowledge: BTreeMap<NodeId, u64>,
}

#[derive(Default)]
struct Route {
    waiting: VecDeque<Waiting>,
    in_flight: usize,
    /// The node and the count of moves that those were sent with.
    sent_to: Option<(NodeId, u32)>,
    /// They go first again, once no other is in flight.
    refused: Vec<Call>,
    paused_until: Option<Duration>,
}

struct Waiting {
    call: Call,
    /// How many checkpoints must have landed before it may go.
    checkpoint: u64,
}

struct InFlight {
    number: u64,
    moves: u32,
    call: Call,
}

impl Calls {
    pub fn is_empty(&self) -> bool {
        self.unaccepted == 0
    }

    #[cfg(test)]
    pub fn route_count(&self) -> usize {
        self.routes.len()
    }

    pub fn has_any_of(&self, sender: EntityId) -> bool {
        self.by_sender.has_any(sender)
    }

    /// The targets whose pause is over at `time`, in order.
    fn paused_targets(&self, time: Duration) -> Vec<EntityId> {
        let mut targets = Vec::new();
        for (target, route) in &self.routes {
            if route.paused_until.is_some_and(|end| end <= time) {
                targets.push(*target);
            }
        }
        targets.sort_unstable();
        targets
    }
}

impl Member {
    /// A call that `is_paid` stays until the turn that has made it is durable, or a crash here could
    /// take back the payment and leave the effect.
    pub(super) fn post(&mut self, core: &mut Core, call: Call, is_paid: bool) {
        if self.calls.unaccepted >= MAX_UNACCEPTED {
            tracing::error!(
                "over {MAX_UNACCEPTED} calls wait for other nodes, so one is undelivered"
            );
            return self.give_up(core, call, Reply::Undelivered);
        }
        let target = EntityId(call.target);
        self.count_unaccepted(core, &call);
        let mut checkpoint = 0;
        if is_paid {
            checkpoint = self.calls.checkpoints_asked + 1;
            self.calls.paid_targets.push(target);
        }
        let route = self.calls.routes.entry(target).or_default();
        route.waiting.push_back(Waiting { call, checkpoint });
        self.send_calls_to(core, target);
    }

    fn count_unaccepted(&mut self, core: &mut Core, call: &Call) {
        self.calls.unaccepted += 1;
        let sender = call.sender.map(EntityId);
        if let Some(sender) = sender {
            self.calls.by_sender.add(sender);
        }
        if self.settings.obeys(MoveRule::QueueLocalCalls) {
            core.world.add_call_with_host(sender, EntityId(call.target));
        }
    }

    fn uncount_unaccepted(&mut self, core: &mut Core, call: &Call) {
        self.calls.unaccepted -= 1;
        let sender = call.sender.map(EntityId);
        if let Some(sender) = sender {
            self.calls.by_sender.remove(sender);
        }
        if self.settings.obeys(MoveRule::QueueLocalCalls) {
            core.world.remove_call_with_host(sender, EntityId(call.target));
        }
    }

    pub(super) fn wake_calls_to(&mut self, core: &mut Core, target: EntityId) {
        if let Some(route) = self.calls.routes.get_mut(&target) {
            route.paused_until = None;
            self.send_calls_to(core, target);
        }
    }

    pub(super) fn pause_calls_to(&mut self, core: &Core, target: EntityId) {
        if let Some(route) = self.calls.routes.get_mut(&target) {
            route.paused_until = Some(core.now() + MOVE_PATIENCE);
        }
    }

    /// Lets as many of the calls to `target` go as may.
    fn send_calls_to(&mut self, core: &mut Core, target: EntityId) {
        while self.has_call_ready(target) {
            let is_here = self.has(core, target);
            let place = if is_here { Place::Unknown } else { self.place_for_calls(core, target) };
            let Some(route) = self.calls.routes.get_mut(&target) else { return };
            // Calls that went to its earlier place must come back first.
            let may_go = match place {
                Place::At { node, moves } => {
                    route.in_flight == 0 || route.sent_to == Some((node, moves))
                }
                Place::Ended => route.in_flight == 0,
                Place::Moving | Place::Unknown => is_here && route.in_flight == 0,
            };
            if !may_go {
                return;
            }
            let Some(Waiting { call, .. }) = route.waiting.pop_front() else { return };
            if let Place::At { node, moves } = place {
                self.send_call(core, node, moves, call);
                continue;
            }
            self.uncount_unaccepted(core, &call);
            if is_here {
                self.note_accepted(core, &call, self.me);
                self.accept(core, call);
            } else {
                self.give_up(core, call, Reply::Undelivered);
            }
        }
    }

    /// It drops a route that has nothing left.
    fn has_call_ready(&mut self, target: EntityId) -> bool {
        let Some(route) = self.calls.routes.get_mut(&target) else { return false };
        if route.in_flight == 0 {
            for call in route.refused.drain(..).rev() {
                route.waiting.push_front(Waiting { call, checkpoint: 0 });
            }
        }
        let Some(first) = route.waiting.front() else {
            if route.in_flight == 0 {
                self.calls.routes.remove(&target);
            }
            return false;
        };
        route.refused.is_empty()
            && route.paused_until.is_none()
            && first.checkpoint <= self.calls.checkpoints_landed
    }

    fn send_call(&mut self, core: &mut Core, node: NodeId, moves: u32, call: Call) {
        self.calls.last_number += 1;
        let number = self.calls.last_number;
        if !self.send(node, Message::Call { number, moves, call: call.clone() }) {
            tracing::error!(%node, "a call is too large to be sent to another node");
            self.uncount_unaccepted(core, &call);
            return self.give_up(core, call, Reply::Undelivered);
        }
        if let Some(route) = self.calls.routes.get_mut(&EntityId(call.target)) {
            route.in_flight += 1;
            route.sent_to = Some((node, moves));
        }
        self.calls.in_flight.entry(node).or_default().push_back(InFlight { number, moves, call });
    }

    pub(super) fn take_call(
        &mut self,
        core: &mut Core,
        from: NodeId,
        number: u64,
        moves: u32,
        call: Call,
    ) {
        let target = EntityId(call.target);
        let is_current =
            moves == self.directory.moves_of(target) || !self.settings.obeys(MoveRule::CountMoves);
        if is_current && self.has(core, target) {
            self.calls.to_acknowledge.insert(from, number);
            return self.accept(core, call);
        }
        let place = self.tell_whereabouts(core, target, from);
        self.send(from, Message::Refused { number, place });
    }

    pub(super) fn take_acceptance(&mut self, core: &mut Core, from: NodeId, through: u64) {
        while let Some(sent) = self.next_in_flight(from, through) {
            self.uncount_unaccepted(core, &sent.call);
            self.note_accepted(core, &sent.call, from);
            self.send_calls_to(core, EntityId(sent.call.target));
        }
    }

    pub(super) fn take_refusal(
        &mut self,
        core: &mut Core,
        from: NodeId,
        number: u64,
        place: Place,
    ) {
        self.take_acceptance(core, from, number.saturating_sub(1));
        let Some(sent) = self.next_in_flight(from, number) else { return };
        let target = EntityId(sent.call.target);
        if let Some(route) = self.calls.routes.get_mut(&target) {
            route.refused.push(sent.call);
        }
        if self.has(core, target) {
            return self.wake_calls_to(core, target);
        }
        if place == Place::Moving {
            self.pause_calls_to(core, target);
            return self.send_calls_to(core, target);
        }
        self.note_miss(core, target, sent.moves);
        self.learn(core, target, place);
    }

    /// Takes the oldest call in flight to `node`, if its number is at most `through`.
    fn next_in_flight(&mut self, node: NodeId, through: u64) -> Option<InFlight> {
        let sent =
            self.calls.in_flight.get_mut(&node)?.pop_front_if(|sent| sent.number <= through)?;
        if let Some(route) = self.calls.routes.get_mut(&EntityId(sent.call.target)) {
            route.in_flight -= 1;
        }
        Some(sent)
    }

    fn note_accepted(&mut self, core: &Core, call: &Call, by: NodeId) {
        if let Some(asker) = call.asker.filter(|asker| asker.node == self.me) {
            self.asks.note_accepted(asker.ask, by, core.game_time());
        }
    }

    /// For a node that is gone. If the outcome is known, it has run none of the calls in flight.
    pub(super) fn take_back_calls_to(
        &mut self,
        core: &mut Core,
        node: NodeId,
        is_outcome_known: bool,
    ) {
        let mut targets = Vec::new();
        while let Some(sent) = self.next_in_flight(node, u64::MAX) {
            let target = EntityId(sent.call.target);
            targets.push(target);
            match self.calls.routes.get_mut(&target) {
                // Once one has been refused, so were all that followed it.
                Some(route) if is_outcome_known || !route.refused.is_empty() => {
                    route.refused.push(sent.call)
                }
                _ => {
                    self.uncount_unaccepted(core, &sent.call);
                    self.give_up(core, sent.call, Reply::Unknown);
                }
            }
        }
        self.calls.in_flight.remove(&node);
        self.calls.to_acknowledge.remove(&node);
        targets.extend(self.calls.paused_targets(Duration::MAX));
        for target in targets {
            self.wake_calls_to(core, target);
        }
    }

    pub(super) fn retry_calls(&mut self, core: &mut Core) {
        for target in self.calls.paused_targets(core.now()) {
            self.wake_calls_to(core, target);
        }
    }

    /// Does once for a batch of calls what each of them needs.
    pub(super) fn finish_calls(&mut self, core: &mut Core) {
        for (node, through) in mem::take(&mut self.calls.to_acknowledge) {
            self.send(node, Message::Accepted { through });
        }
        if self.calls.paid_targets.is_empty() {
            return;
        }
        let targets = mem::take(&mut self.calls.paid_targets);
        self.calls.checkpoints_asked += 1;
        self.after_checkpoint(core, |member, core| {
            member.calls.checkpoints_landed += 1;
            for target in targets {
                member.send_calls_to(core, target);
            }
        });
    }
}

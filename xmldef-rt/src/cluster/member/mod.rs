//! One node's part in its cluster. The node's task owns it beside the core, so nothing here waits.
//!
//! The broker's keys say who is alive and where the named spaces are. What a node should do about
//! them is worked out anew after each change, so a write whose outcome is unknown needs no care.

mod arrivals;
mod asks;
mod blocks;
mod broadcasts;
mod calls;
mod deeds;
mod departures;
mod directory;
mod drain;
mod durable;
mod followers;
mod founder;
mod front_lanes;
mod fronts;
mod homes;
mod keys;
mod lanes;
mod lease;
#[cfg(test)]
mod leftovers;
mod loans;
mod placement;
mod recovery;
mod roster;
mod rows;
mod schemas;
mod server_links;
mod shared_data;
mod spaces;

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::future::BoxFuture;
use futures_util::stream::{BoxStream, FuturesUnordered};
use tokio::sync::{mpsc, oneshot};

use super::bus::{Bus, Change};
use super::link::Link;
use super::message::{Asker, Message, Question, Reply};
use super::names::Names;
use super::network::Network;
use super::records::{MemberRecord, NodeId, Stage};
use super::releases::SharedSchema;
use super::settings::Cluster;
use crate::entity::world::ForeignNews;
use crate::entity::{EntityId, SpaceId};
use crate::node::{self, Core, Errand, Founding};
use crate::tokio::Server;

/// How often a node looks for what has run out, or has been overlooked.
const SWEEP: Duration = Duration::from_secs(1);

/// The most datagrams and changes that are taken at a time.
const MAX_NEWS: usize = 4096;

pub(super) type Step = Box<dyn FnOnce(&mut Member, &mut Core) + Send>;

/// Brings steps to a member from its core's callbacks, and from other tasks.
#[derive(Clone)]
pub(super) struct Steps(mpsc::UnboundedSender<Step>);

/// What a node has made ready before it starts.
pub(super) struct Admission {
    pub settings: Cluster,
    pub me: NodeId,
    pub bus: Arc<dyn Bus>,
    pub datagrams: BoxStream<'static, Bytes>,
    /// It begins with all the keys as they are.
    pub changes: BoxStream<'static, Change>,
    /// What it has written as its lease, and the revision of that.
    pub record: MemberRecord,
    pub revision: u64,
    pub schema: SharedSchema,
    pub sessions_elsewhere: Arc<AtomicUsize>,
    pub steps: (Steps, mpsc::UnboundedReceiver<Step>),
    /// It is told when the node is ready to play.
    pub ready: oneshot::Sender<()>,
}

pub(super) struct Member {
    settings: Cluster,
    me: NodeId,
    stage: Stage,
    names: Names,
    /// The handlers of relayed clients, once the game has made them.
    server: Option<Server>,
    ready: Option<oneshot::Sender<()>>,
    /// What the other nodes have last said, for charging broadcasts.
    sessions_elsewhere: Arc<AtomicUsize>,

    bus: Arc<dyn Bus>,
    network: Network,
    datagrams: BoxStream<'static, Bytes>,
    changes: BoxStream<'static, Change>,
    /// The steps of these run even while the game is paused, so they must run no rule.
    bus_requests: FuturesUnordered<BoxFuture<'static, Step>>,
    news: VecDeque<News>,
    steps: Steps,
    step_receiver: mpsc::UnboundedReceiver<Step>,
    waiting_steps: VecDeque<Step>,
    /// The core's time when it last looked at what goes by the time, and when it last swept.
    seen_time: Option<Duration>,
    swept_at: Duration,

    keys: keys::Keys,
    lease: lease::Lease,
    roster: roster::Roster,
    blocks: blocks::Blocks,
    founder: founder::Founder,
    asks: asks::Asks,
    directory: directory::Directory,
    calls: calls::Calls,
    deeds: deeds::Deeds,
    loans: loans::Loans,
    departures: departures::Departures,
    arrivals: arrivals::Arrivals,
    spaces: spaces::Spaces,
    followers: followers::Followers,
    data: shared_data::SharedData,
    fronts: fronts::Fronts,
    lanes: lanes::Lanes,
    server_links: server_links::ServerLinks,
    schemas: schemas::Schemas,
    drain: drain::Drain,
}

enum News {
    Datagram(Bytes),
    Change(Change),
    Outcome(Step),
}

impl Steps {
    pub fn channel() -> (Self, mpsc::UnboundedReceiver<Step>) {
        let (sender, receiver) = mpsc::unbounded_channel();
        (Self(sender), receiver)
    }

    pub fn push(&self, step: impl FnOnce(&mut Member, &mut Core) + Send + 'static) {
        // A node that has stopped has no use for it.
        let _ = self.0.send(Box::new(step));
    }

    /// A callback for the core, which goes on with `step`.
    fn then<T: Send + 'static, F>(&self, step: F) -> impl FnOnce(T) + Send + use<T, F>
    where
        F: FnOnce(&mut Member, &mut Core, T) + Send + 'static,
    {
        let steps = self.clone();
        move |value| steps.push(move |member, core| step(member, core, value))
    }
}

impl Member {
    pub fn new(admission: Admission, core: &mut Core, founding: Founding) -> Self {
        let Admission {
            settings,
            me,
            bus,
            datagrams,
            changes,
            record,
            revision,
            schema,
            sessions_elsewhere,
            steps,
            ready,
        } = admission;
        let (steps, step_receiver) = steps;
        core.become_one_of_several();
        Self {
            settings,
            me,
            stage: Stage::Joining,
            names: Names::new(core.world.model().clone()),
            server: None,
            ready: Some(ready),
            sessions_elsewhere,
            network: Network::new(me, bus.clone()),
            bus,
            datagrams,
            changes,
            bus_requests: FuturesUnordered::new(),
            news: VecDeque::new(),
            steps,
            step_receiver,
            waiting_steps: VecDeque::new(),
            seen_time: None,
            swept_at: Duration::ZERO,
            keys: Default::default(),
            lease: lease::Lease::new(record, revision),
            roster: Default::default(),
            blocks: Default::default(),
            founder: founder::Founder::new(founding),
            asks: Default::default(),
            directory: Default::default(),
            calls: Default::default(),
            deeds: Default::default(),
            loans: Default::default(),
            departures: Default::default(),
            arrivals: Default::default(),
            spaces: Default::default(),
            followers: Default::default(),
            data: Default::default(),
            fronts: Default::default(),
            lanes: Default::default(),
            server_links: Default::default(),
            schemas: schemas::Schemas::new(schema),
            drain: Default::default(),
        }
    }

    /// Runs `then` with the outcome of a request to the broker, even while the game is paused.
    fn request<T: Send + 'static>(
        &mut self,
        request: BoxFuture<'static, T>,
        then: impl FnOnce(&mut Self, &mut Core, T) + Send + 'static,
    ) {
        self.bus_requests.push(Box::pin(async move {
            let outcome = request.await;
            Box::new(|member: &mut Self, core: &mut Core| then(member, core, outcome)) as Step
        }));
    }

    /// Runs `step` once all that has happened so far is durable.
    fn after_checkpoint(
        &mut self,
        core: &mut Core,
        step: impl FnOnce(&mut Self, &mut Core) + Send + 'static,
    ) {
        let steps = self.steps.clone();
        core.after_checkpoint(move |_| steps.push(step));
    }

    fn take_news(&mut self, core: &mut Core) {
        while let Some(news) = self.news.pop_front() {
            match news {
                News::Datagram(datagram) => {
                    if let Some(from) = Link::sender_of(&datagram).map(NodeId)
                        && self.is_heard(from)
                    {
                        self.network.receive(from, datagram, core.now());
                    }
                }
                News::Change(change) => self.take_change(core, change),
                News::Outcome(step) => step(self, core),
            }
        }
    }

    /// Does one thing after the other until none is left, and says whether there was any.
    fn play(&mut self, core: &mut Core) -> bool {
        let mut has_played = false;
        while core.failure.is_none() {
            // The calls that rules have made come first, so that nothing can pass them.
            has_played |= self.run_errands(core);
            if let Some(step) = self.next_step() {
                step(self, core);
            } else if let Some((from, message)) = self.network.next_message() {
                self.take_message(core, from, message);
            } else if let Some(node) = self.roster.next_gone() {
                self.bury(core, node);
            } else if !self.share_data(core) {
                break;
            }
            has_played = true;
        }
        has_played
    }

    fn next_step(&mut self) -> Option<Step> {
        self.waiting_steps.pop_front().or_else(|| self.step_receiver.try_recv().ok())
    }

    /// Says whether there were any.
    fn run_errands(&mut self, core: &mut Core) -> bool {
        core.settle();
        let has_any = !core.errands.is_empty();
        while !core.errands.is_empty() {
            for errand in mem::take(&mut core.errands) {
                self.run_errand(core, errand);
            }
            core.settle();
        }
        has_any
    }

    fn run_errand(&mut self, core: &mut Core, errand: Errand) {
        match errand {
            Errand::World(ForeignNews::Call(call)) => self.call_method(core, call),
            Errand::World(ForeignNews::Entered(entity)) => self.check_whereabouts(core, entity),
            Errand::World(ForeignNews::SpaceCreated(space)) => self.take_new_space(core, space),
            Errand::World(ForeignNews::SpaceEdited(space, edit)) => {
                self.send_edit(core, space, edit)
            }
            Errand::FindHolder(row, ownership) => self.find_holder(core, row, ownership),
            Errand::Borrow(borrowing) => self.borrow(core, borrowing),
            Errand::KeyReserved(holder, retry) => self.wait_for_key(core, holder, retry),
            Errand::AnnounceCalls(row) => self.announce_calls(core, row),
            Errand::FindRow(entity, then) => self.find_row(core, entity, then),
            Errand::Attach(peer, entity, reply) => self.log_in(core, &peer, entity, reply),
            Errand::SessionChanged(peer) => self.tell_home(core, &peer),
            Errand::EndSession(entity, reason) => self.end_session(core, entity, reason),
            Errand::Serve(server) => self.serve(*server),
            Errand::OpenSpaces(reply) => self.open_spaces(reply),
        }
    }

    fn take_message(&mut self, core: &mut Core, from: NodeId, message: Message) {
        match message {
            Message::Call { number, moves, call } => {
                self.take_call(core, from, number, moves, call)
            }
            Message::Accepted { through } => self.take_acceptance(core, from, through),
            Message::Refused { number, place } => self.take_refusal(core, from, number, place),
            Message::Sighting { entity, place } => self.learn(core, EntityId(entity), place),
            Message::Question { ask, question } => {
                self.take_question(core, Asker { node: from, ask }, question);
            }
            Message::Answer { ask, reply } => self.take_answer(core, ask, reply),
            Message::EditSpace(space, edit) => core.world.edit_space(SpaceId(space), &edit),
            Message::Followed(space) => self.take_followed(from, SpaceId(space)),
            Message::ToLane(client, order) => self.take_lane_order(core, from, client, order),
            Message::ToFront(client, note) => self.take_front_note(core, from, client, note),
            Message::ServerLink { number, is_from_dialler, note } => {
                self.take_server_note(from, number, is_from_dialler, note);
            }
            Message::Broadcast { route_id, body, served } => {
                self.take_broadcast(route_id, &body, &served);
            }
            Message::Goodbye { others } => self.take_goodbye(from, &others),
            Message::Hello => _ = self.send(from, Message::Welcome),
            Message::Welcome => {}
        }
    }

    fn take_question(&mut self, core: &mut Core, asker: Asker, question: Question) {
        match question {
            Question::WhereIs(entity) => {
                let place = self.tell_whereabouts(core, EntityId(entity), asker.node);
                self.answer(core, asker, Reply::Place(place));
            }
            Question::UsesBlock(block) => self.tell_use_of_block(core, asker, block),
            Question::WhoHas(row) => self.tell_holder(core, asker, &row),
            Question::Checkpoint => {
                self.after_checkpoint(core, move |member, core| {
                    member.answer(core, asker, Reply::Done)
                });
            }
            Question::Arrive(party) => self.take_in(core, *party, Some(asker)),
            Question::TakeBack(loan) => self.take_back(core, *loan, Some(asker)),
            Question::Adopt(adoption) => self.adopt(core, asker, *adoption),
            Question::Recover(client, row) => self.recover_from_row(core, asker, client, &row),
        }
    }

    /// Gives up all that depends on a node that is gone. It may be called more than once.
    fn bury(&mut self, core: &mut Core, node: NodeId) {
        let has_left = self.roster.has_said_goodbye(node);
        let is_outcome_known = has_left || !self.network.is_acquainted_with(node);
        self.take_back_calls_to(core, node, is_outcome_known);
        self.fail_asks_of(core, node, is_outcome_known);
        self.end_loans_to(core, node);
        self.close_lanes_from(node);
        self.end_server_links_with(node);
        self.drop_lanes_to(core, node);
        self.forget_homes_on(node);
        self.end_handovers_from(core, node, has_left);
        self.keys.are_changed = true;
        if self.roster.is_forgotten(node) {
            self.network.drop_link(node);
        }
    }

    fn sweep(&mut self, core: &mut Core) {
        self.expire_asks(core);
        self.sweep_directory(core);
        self.retry_calls(core);
        self.sweep_spaces(core);
        self.sweep_followers(core);
        self.keep_singletons(core);
        self.balance(core);
        self.delete_data_of_earlier_eras();
        self.shed_world(core);
        self.sweep_schemas(core);
        self.count_sessions_elsewhere();
        self.keys.are_changed = true;
    }

    /// Does what follows from the keys as they are now.
    fn reconcile(&mut self, core: &mut Core) {
        if self.keys.is_caught_up && mem::take(&mut self.keys.are_changed) {
            self.keep_ids_ready(core);
            self.reconcile_founder(core);
            self.reconcile_spaces(core);
            self.become_ready(core);
        }
    }

    fn become_ready(&mut self, core: &mut Core) {
        if !self.is_open(core) {
            return;
        }
        if self.stage == Stage::Joining && self.blocks.has_any {
            core.is_starting = false;
            self.set_stage(Stage::Ready);
            if let Some(ready) = self.ready.take() {
                let _ = ready.send(());
            }
        }
        self.waiting_steps.extend(self.founder.waiting_for_opening.drain(..));
    }

    fn set_stage(&mut self, stage: Stage) {
        self.stage = stage;
        self.lease.has_news = true;
        self.keys.are_changed = true;
    }

    fn serve(&mut self, server: Server) {
        self.lease.has_news |= self.server.is_none();
        self.server = Some(server);
    }
}

impl node::Cluster for Member {
    fn poll_news(&mut self, context: &mut Context<'_>) -> Poll<()> {
        let earlier = self.news.len() + self.waiting_steps.len();
        // The changes come first, so that a node is known before its first message is.
        while self.news.len() < MAX_NEWS
            && let Poll::Ready(Some(change)) = self.changes.poll_next_unpin(context)
        {
            self.news.push_back(News::Change(change));
        }
        while let Poll::Ready(Some(step)) = self.bus_requests.poll_next_unpin(context) {
            self.news.push_back(News::Outcome(step));
        }
        while self.news.len() < MAX_NEWS
            && let Poll::Ready(Some(datagram)) = self.datagrams.poll_next_unpin(context)
        {
            self.news.push_back(News::Datagram(datagram));
        }
        while let Poll::Ready(Some(step)) = self.step_receiver.poll_recv(context) {
            self.waiting_steps.push_back(step);
        }
        if self.news.len() + self.waiting_steps.len() > earlier {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    }

    fn work(&mut self, core: &mut Core) {
        self.take_news(core);
        let is_later = self.seen_time.replace(core.now()) != Some(core.now());
        if is_later {
            self.network.watch_time(core.now());
            self.watch_others(core);
        }
        if self.stage == Stage::Left {
            return self.finish_leaving(core);
        }
        self.keep_lease(core);
        if core.is_paused() {
            return;
        }
        let mut has_changed = self.play(core) || is_later || self.keys.are_changed;
        if is_later {
            self.keep_ids_ready(core);
            self.give_room_to_readers();
            self.retry_unserved();
            self.search_for_doubted(core);
            self.retry_all();
        }
        if core.now() >= self.swept_at + SWEEP {
            self.swept_at = core.now();
            self.sweep(core);
        }
        while has_changed {
            self.reconcile(core);
            self.go_on_draining(core);
            self.advance_departures(core);
            self.finish_calls(core);
            has_changed = self.play(core) || self.network.has_own_messages();
            core.checkpoint_if_awaited();
        }
        self.keep_lease(core);
    }

    fn has_output(&self) -> bool {
        self.network.has_output()
    }

    fn flush(&mut self, core: &Core) {
        self.network.flush(core.now());
    }

    fn drain(&mut self, _: &mut Core) {
        self.set_stage(Stage::Draining);
    }

    fn is_drained(&self, core: &Core) -> bool {
        self.has_drained(core)
    }

    fn close(&mut self) {
        self.set_stage(Stage::Closing);
    }

    fn leave(&mut self, core: &mut Core) {
        self.say_goodbye(core);
    }

    fn has_left(&self) -> bool {
        self.drain.has_left
    }
}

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
mod dispatch;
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
mod steps;
mod work;

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use futures_util::stream::{BoxStream, FuturesUnordered};
use tokio::sync::{mpsc, oneshot};

use super::bus::{Bus, Change};
use super::names::Names;
use super::network::Network;
use super::records::{MemberRecord, NodeId, Stage};
use super::releases::SharedSchema;
use super::settings::Cluster;
use crate::node::{Core, Founding};
use crate::tokio::Server;
pub(super) use steps::{Step, Steps};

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
    news: VecDeque<work::News>,
    steps: Steps,
    step_receiver: mpsc::UnboundedReceiver<Step>,
    waiting_steps: VecDeque<Step>,
    /// The steps that run once the clock has gone on.
    retries: Vec<Step>,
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
        let network = Network::new(me, bus.clone(), settings.max_message);
        Self {
            settings,
            me,
            stage: Stage::Joining,
            names: Names::new(core.world.model().clone()),
            server: None,
            ready: Some(ready),
            sessions_elsewhere,
            network,
            bus,
            datagrams,
            changes,
            bus_requests: FuturesUnordered::new(),
            news: VecDeque::new(),
            steps,
            step_receiver,
            waiting_steps: VecDeque::new(),
            retries: Vec::new(),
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

    /// Runs `step` at the next tick, for what would fail again if it were tried at once.
    fn retry_later(&mut self, step: impl FnOnce(&mut Self, &mut Core) + Send + 'static) {
        self.retries.push(Box::new(step));
    }

    fn set_stage(&mut self, stage: Stage) {
        self.stage = stage;
        self.lease.has_news = true;
        self.keys.are_changed = true;
    }
}

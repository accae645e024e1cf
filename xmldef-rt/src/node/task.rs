//! The task that owns a node's core, and brings it the time, the inputs and the database's answers.

use std::future::{poll_fn, ready};
use std::task::Poll;
use std::time::{Duration, SystemTime};

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, MissedTickBehavior, interval, sleep, timeout};

use super::cluster::Cluster;
use super::core::{Core, Step};
use super::error::{NodeError, NodeErrorKind, Result};
use super::job::{Boxed, Rule};

/// How often a node that is stopping looks at a database that is away.
const STOPPING_PAUSE: Duration = Duration::from_millis(250);

/// How long a node of a cluster may take to hand its world over. It then saves the rest.
const MAX_DRAIN: Duration = Duration::from_secs(25);

/// How long it then waits for the others to hear that it has left.
const MAX_FAREWELL: Duration = Duration::from_secs(3);

/// What reaches the task even while the game is paused.
pub(super) enum Control {
    Stop,
    /// Ends the task with no last checkpoint.
    Crash,
    /// Moves a manual clock on, tick by tick.
    Advance(Duration, oneshot::Sender<()>),
    SetDatabaseAway(bool),
    #[cfg(all(test, feature = "cluster"))]
    Inspect(Step),
    #[cfg(all(test, feature = "cluster"))]
    Freeze(oneshot::Receiver<Duration>),
}

pub(crate) enum Clock {
    Real {
        start: Instant,
    },
    /// A test's, which stands still until it is advanced.
    Manual {
        now: Duration,
        start: SystemTime,
    },
}

pub(super) struct Task {
    pub core: Core,
    pub cluster: Option<Box<dyn Cluster>>,
    pub clock: Clock,
    pub inputs: mpsc::UnboundedReceiver<Step>,
    pub controls: mpsc::UnboundedReceiver<Control>,
    /// Gets the outcome, once the core is gone.
    pub ending: watch::Sender<Option<Result>>,
    pub awaited: FuturesUnordered<tokio::task::JoinHandle<Rule>>,
}

impl Task {
    pub async fn run(mut self) {
        let busy = self.core.monitor.busy.clone();
        let outcome = busy.measure(self.play()).await;
        self.core.drop_all_peers();
        let Self { core, cluster, ending, awaited, .. } = self;
        for future in &awaited {
            future.abort();
        }
        drop(cluster);
        drop(core);
        ending.send_replace(Some(outcome));
    }

    async fn play(&mut self) -> Result {
        self.read_clock();
        self.work();
        self.play_until(|_| false).await?;
        if self.cluster.is_none() {
            return self.stop().await;
        }
        self.drain().await?;
        self.stop().await?;
        self.leave().await
    }

    /// Runs the game until `is_done`, or until it is told to stop.
    async fn play_until(&mut self, is_done: impl Fn(&Self) -> bool) -> Result {
        let is_real = matches!(self.clock, Clock::Real { .. });
        let mut ticks = interval(self.core.settings.tick);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
        while self.core.failure.is_none() && !is_done(self) {
            let is_open = !self.core.is_paused();
            let arrival = self.core.gateway.arrival();
            let has_output = self.cluster.as_ref().is_some_and(|cluster| cluster.has_output());
            tokio::select! {
                biased;
                control = self.controls.recv() => match control {
                    None | Some(Control::Stop) => return Ok(()),
                    Some(Control::Crash) => return Err(NodeError::stopped()),
                    Some(Control::Advance(by, reply)) => {
                        self.advance(by).await;
                        let _ = reply.send(());
                    }
                    Some(Control::SetDatabaseAway(is_away)) => self.set_database_away(is_away),
                    #[cfg(all(test, feature = "cluster"))]
                    Some(Control::Inspect(step)) => {
                        step(&mut self.core);
                        continue;
                    }
                    #[cfg(all(test, feature = "cluster"))]
                    Some(Control::Freeze(thawed)) => {
                        let skipped = thawed.await.map_err(|_| NodeError::stopped())?;
                        if let Clock::Manual { now, .. } = &mut self.clock {
                            *now += skipped;
                        }
                    }
                },
                Some(step) = self.core.database.next() => step(&mut self.core),
                _ = ticks.tick(), if is_real => self.tick().await,
                Some(step) = self.inputs.recv(), if is_open => step(&mut self.core),
                Some(done) = self.awaited.next(), if is_open => self.resume_rule(done),
                () = arrival, if is_open => self.core.receive(),
                () = news_of(&mut self.cluster) => {}
                () = ready(()), if has_output => self.flush_cluster(),
            }
            self.work();
            if !is_real {
                self.come_to_rest().await;
            }
            self.start_awaited();
        }
        self.core.failure.clone().map_or(Ok(()), Err)
    }

    /// Deals with all that the last event has caused.
    fn work(&mut self) {
        self.core.settle();
        if let Some(cluster) = &mut self.cluster {
            cluster.work(&mut self.core);
        }
    }

    fn flush_cluster(&mut self) {
        if let Some(cluster) = &mut self.cluster {
            cluster.flush(&self.core);
        }
    }

    /// Plays on while the other nodes take this one's world. A second order to stop cuts that short.
    async fn drain(&mut self) -> Result {
        if let Some(cluster) = &mut self.cluster {
            cluster.drain(&mut self.core);
        }
        self.work();
        let deadline = self.now() + MAX_DRAIN;
        let is_done = |task: &Self| {
            task.now() >= deadline
                || task.cluster.as_ref().is_none_or(|cluster| cluster.is_drained(&task.core))
        };
        self.play_until(is_done).await?;
        if let Some(cluster) = &mut self.cluster {
            cluster.close();
        }
        Ok(())
    }

    async fn leave(&mut self) -> Result {
        // Nothing more is saved, so nothing more may run.
        self.core.is_starting = true;
        self.inputs.close();
        if let Some(cluster) = &mut self.cluster {
            cluster.leave(&mut self.core);
        }
        let deadline = self.now() + MAX_FAREWELL;
        let is_done = |task: &Self| {
            task.now() >= deadline || task.cluster.as_ref().is_none_or(|cluster| cluster.has_left())
        };
        // All is stored, so the others can only come to the same end more slowly.
        let _ = self.play_until(is_done).await;
        Ok(())
    }

    fn now(&self) -> Duration {
        match self.clock {
            Clock::Real { start } => start.elapsed(),
            Clock::Manual { now, .. } => now,
        }
    }

    fn set_database_away(&mut self, is_away: bool) {
        self.core.database.set_away(is_away);
        self.core.retry_loads();
    }

    fn read_clock(&mut self) {
        match self.clock {
            Clock::Real { start } => {
                self.core.monitor.pulse.expect_tick(self.core.settings.tick);
                self.core.advance(start.elapsed(), SystemTime::now());
            }
            Clock::Manual { now, start } => self.core.advance(now, start + now),
        }
    }

    async fn tick(&mut self) {
        self.read_clock();
        // Ticks that overrun must not shut the cluster out, and a process that was held up learns
        // here that its lease has run out.
        news_of(&mut self.cluster).now_or_never();
        self.work();
        // Ticks that overrun follow one another with no gap, and must not shut the handlers out.
        self.run_waiting_inputs();
        self.resume_ready_rules();
        self.core.tick();
        self.work();
        self.flush_cluster();
        self.core.report_tick();
        tokio::task::yield_now().await;
    }

    fn run_waiting_inputs(&mut self) {
        for _ in 0..self.inputs.len() {
            if !self.core.is_paused()
                && let Ok(step) = self.inputs.try_recv()
            {
                step(&mut self.core);
                self.core.settle();
            }
        }
    }

    fn resume_ready_rules(&mut self) {
        while !self.core.is_paused()
            && let Some(Some(done)) = self.awaited.next().now_or_never()
        {
            self.resume_rule(done);
            self.core.settle();
        }
    }

    /// Each is a task of its own, so that its panic or its long poll costs the game nothing.
    fn start_awaited(&mut self) {
        let futures: Vec<Boxed<Rule>> = std::mem::take(&mut self.core.awaited);
        self.awaited.extend(futures.into_iter().map(tokio::spawn));
    }

    fn resume_rule(&mut self, done: std::result::Result<Rule, tokio::task::JoinError>) {
        match done {
            Ok(rule) => _ = self.core.world.turn(rule),
            Err(error) => tracing::error!(%error, "what a rule waited for has failed"),
        }
    }

    async fn advance(&mut self, by: Duration) {
        let mut left = by;
        self.run_waiting_inputs();
        self.come_to_rest().await;
        while !left.is_zero() && self.core.failure.is_none() {
            let Clock::Manual { now, .. } = &mut self.clock else { return };
            let tick = self.core.settings.tick;
            let to_next_tick =
                tick - Duration::from_nanos((now.as_nanos() % tick.as_nanos()) as u64);
            let step = to_next_tick.min(left);
            *now += step;
            left -= step;
            if step == to_next_tick {
                self.tick().await;
                self.come_to_rest().await;
                self.start_awaited();
            }
        }
    }

    /// With a manual clock no tick would come, so this sends and saves until nothing is in flight.
    async fn come_to_rest(&mut self) {
        self.flush_all();
        while self.core.failure.is_none()
            && let Some(step) = self.core.database.next().await
        {
            step(&mut self.core);
            self.flush_all();
        }
    }

    fn flush_all(&mut self) {
        self.core.flush_all();
        if self.cluster.is_some() {
            news_of(&mut self.cluster).now_or_never();
            self.work();
            self.core.flush_all();
            self.work();
            self.flush_cluster();
        }
    }

    async fn stop(&mut self) -> Result {
        let limit = self.core.settings.last_checkpoint;
        let stopping = async {
            self.run_waiting_inputs();
            self.finish_waiting_rules().await;
            self.core.begin_to_stop();
            self.save().await?;
            self.core.put_away_all();
            self.save().await
        };
        timeout(limit, stopping).await.unwrap_or_else(|_| {
            let reason = format!(
                "the last checkpoint has not landed within {limit:?}, so the last changes are lost"
            );
            Err(NodeError::new(NodeErrorKind::Stopped, reason))
        })
    }

    /// What a rule waits for may have had its effect outside, such as a payment that has been taken.
    async fn finish_waiting_rules(&mut self) {
        let grace = match self.clock {
            Clock::Real { .. } => self.core.settings.grace,
            Clock::Manual { .. } => Duration::ZERO,
        };
        self.start_awaited();
        let finishing = async {
            while let Some(done) = self.awaited.next().await {
                self.resume_rule(done);
                self.core.settle();
            }
        };
        let _ = timeout(grace, finishing).await;
    }

    /// Takes checkpoints until one finds nothing to write, and nothing is in flight.
    async fn save(&mut self) -> Result {
        loop {
            self.core.flush();
            self.work();
            self.flush_cluster();
            self.core.checkpoint();
            if let Some(failure) = &self.core.failure {
                return Err(failure.clone());
            }
            match self.core.database.next().await {
                Some(step) => step(&mut self.core),
                None if self.core.owes_checkpoint() => self.wait_for_database().await?,
                None => return Ok(()),
            }
        }
    }

    async fn wait_for_database(&mut self) -> Result {
        tokio::select! {
            () = sleep(STOPPING_PAUSE) => self.core.retry_loads(),
            Some(control) = self.controls.recv() => match control {
                Control::Crash => return Err(NodeError::stopped()),
                Control::SetDatabaseAway(is_away) => self.set_database_away(is_away),
                _ => {}
            },
        }
        Ok(())
    }
}

/// Never ready for a lone node.
async fn news_of(cluster: &mut Option<Box<dyn Cluster>>) {
    poll_fn(|context| match cluster {
        Some(cluster) => cluster.poll_news(context),
        None => Poll::Pending,
    })
    .await
}

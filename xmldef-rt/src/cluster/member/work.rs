//! The order in which a member does its work, whenever its node's task gives it a turn.

use std::mem;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use futures_util::StreamExt;

use super::{Member, Step};
use crate::cluster::bus::Change;
use crate::cluster::link::Link;
use crate::cluster::records::{NodeId, Stage};
use crate::node::{self, Core};

/// How often a node looks for what has run out, or has been overlooked.
const SWEEP: Duration = Duration::from_secs(1);

/// The most datagrams and changes that are taken at a time.
const MAX_NEWS: usize = 4096;

pub(super) enum News {
    Datagram(Bytes),
    Change(Change),
    Outcome(Step),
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
            self.waiting_steps.extend(self.retries.drain(..));
        }
        if core.now() >= self.swept_at + SWEEP {
            self.swept_at = core.now();
            self.sweep(core);
        }
        // A node that has failed takes no more messages, so its own would be there for ever.
        while has_changed && core.failure.is_none() {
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

impl Member {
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

    fn sweep(&mut self, core: &mut Core) {
        self.renew_doubts();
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
}

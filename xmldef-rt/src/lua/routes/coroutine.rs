//! A handler's coroutine, whose turns its peer pays for.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use mlua::{IntoLuaMulti, Thread, Value};
use tokio::time::{Instant, Sleep, sleep};

use crate::lua::bridge;
use crate::lua::vm::Vm;
use crate::tokio::claims::{Reservation, UnstartedRoute};
use crate::tokio::endpoint::{Endpoint, now};
use crate::tokio::throttle::{Cost, count_fan_out};

/// All other Lua waits for a turn, so a longer one than this costs its peer in proportion to the
/// square of its time, up to [`MAX_TIME_FACTOR`] times as much, and once for each peer.
const SHORT_TURN: Duration = Duration::from_millis(5);
const MAX_TIME_FACTOR: f64 = 10.0;

/// How often a handler that waits for its peer's throttle asks again.
const THROTTLE_CHECKS: Duration = Duration::from_millis(50);

/// A reply, or `nil` and an error.
type Returned = mlua::Result<(Value, Value)>;

pub(super) struct Coroutine<'a> {
    vm: &'a Vm,
    endpoint: Arc<Endpoint>,
    /// `None` only while it is dropped.
    running: Option<Pin<Box<dyn Future<Output = Returned> + Send>>>,
    /// Known after the first turn.
    thread: Option<Thread>,
    /// Keeps the peer's later requests back until the first turn is over.
    pub unstarted: Option<UnstartedRoute>,
    /// What it holds while it waits: its request, and the most that one turn has added to the heap.
    pub memory: Reservation,
    largest_growth: usize,
    /// Whether it waits between turns while its peer owes time.
    pub is_throttled: bool,
    pause: Option<Pause>,
    ran_out_of_memory: bool,
}

struct Pause {
    since: Instant,
    next_check: Pin<Box<Sleep>>,
}

/// Runs `work` as one turn, and has the peer pay for it.
pub(super) fn paid_turn<T>(vm: &Vm, endpoint: &Endpoint, work: impl FnOnce() -> T) -> T {
    vm.turn(|| {
        let start = now();
        let (result, fan_out) = count_fan_out(endpoint.id, work);
        let end = now();
        let time = end - start;
        let most = MAX_TIME_FACTOR.min(endpoint.peers() as f64);
        let factor = time.div_duration_f64(SHORT_TURN).min(most).max(1.0);
        endpoint.charge(Cost { time: time.mul_f64(factor), fan_out }, end);
        result
    })
}

impl<'a> Coroutine<'a> {
    /// A coroutine that will call the handler with its arguments. Make it inside a turn.
    pub fn new(
        vm: &'a Vm,
        endpoint: &Arc<Endpoint>,
        handler_and_arguments: impl IntoLuaMulti,
    ) -> mlua::Result<Self> {
        Ok(Self {
            vm,
            endpoint: endpoint.clone(),
            running: Some(Box::pin(vm.entry()?.call_async(handler_and_arguments))),
            thread: None,
            unstarted: None,
            memory: Reservation::new(endpoint, 0),
            largest_growth: 0,
            is_throttled: true,
            pause: None,
            ran_out_of_memory: false,
        })
    }

    /// Runs it to its end within `limit`, not counting its pauses for the throttle.
    ///
    /// `finish` gets what it returns, inside its last turn.
    pub async fn run<T>(
        mut self,
        limit: Duration,
        finish: impl Fn(Value, Value) -> Result<T, String>,
    ) -> Result<T, String> {
        let vm = self.vm;
        let endpoint = self.endpoint.clone();
        let mut time_limit = pin!(sleep(limit));
        let turns = poll_fn(|context| {
            if self.thread.is_some() && self.is_throttled {
                ready!(self.poll_throttle(time_limit.as_mut(), context));
            }
            let polled = paid_turn(vm, &endpoint, || {
                let (reply, error) = ready!(self.resume(context))?;
                Poll::Ready(finish(reply, error))
            });
            self.unstarted = None;
            if polled.is_pending() && time_limit.as_mut().poll(context).is_ready() {
                return Poll::Ready(Err(format!("it took more than {limit:?}")));
            }
            polled
        });
        let outcome = turns.await;
        outcome.map_err(|fault| self.with_traceback(fault))
    }

    /// Many handlers of one peer may wake at once, and must not take more than its share together.
    fn poll_throttle(
        &mut self,
        time_limit: Pin<&mut Sleep>,
        context: &mut Context<'_>,
    ) -> Poll<()> {
        while self.endpoint.lock().owes_time(now()) {
            let pause = self.pause.get_or_insert_with(|| Pause {
                since: Instant::now(),
                next_check: Box::pin(sleep(THROTTLE_CHECKS)),
            });
            ready!(pause.next_check.as_mut().poll(context));
            pause.next_check.as_mut().reset(Instant::now() + THROTTLE_CHECKS);
        }
        if let Some(pause) = self.pause.take() {
            let deadline = time_limit.deadline() + pause.since.elapsed();
            time_limit.reset(deadline);
        }
        Poll::Ready(())
    }

    fn resume(&mut self, context: &mut Context<'_>) -> Poll<Result<(Value, Value), String>> {
        let Some(running) = &mut self.running else { return Poll::Pending };
        let heap = self.vm.lua().used_memory();
        let polled = running.as_mut().poll(context);
        if self.thread.is_none() {
            self.thread = self.vm.take_entered();
        }
        if let Poll::Ready(returned) = polled {
            self.ran_out_of_memory = matches!(returned, Err(mlua::Error::MemoryError(_)));
            return Poll::Ready(returned.map_err(|error| error.to_string()));
        }
        let growth = self.vm.lua().used_memory().saturating_sub(heap);
        if growth > self.largest_growth {
            if !self.memory.try_add(growth - self.largest_growth) {
                self.ran_out_of_memory = true;
                let fault =
                    format!("it would wait with {growth} bytes, more than its peer may hold");
                return Poll::Ready(Err(fault));
            }
            self.largest_growth = growth;
        }
        Poll::Pending
    }

    /// mlua adds one itself, but not to the errors of our limits.
    fn with_traceback(&self, fault: String) -> String {
        let Some(thread) = &self.thread else { return fault };
        if thread.is_finished() || fault.contains("stack traceback") {
            return fault;
        }
        match self.vm.unmetered_turn(|| bridge::traceback(self.vm.lua(), thread)) {
            Ok(traceback) => format!("{fault}\n{traceback}"),
            Err(_) => fault,
        }
    }
}

/// Dropping it runs the handler's `<close>` variables, which is Lua like any other.
impl Drop for Coroutine<'_> {
    fn drop(&mut self) {
        paid_turn(self.vm, &self.endpoint, || {
            self.running = None;
            self.thread = None;
            if self.ran_out_of_memory {
                let _ = self.vm.lua().gc_collect();
            }
        });
    }
}

//! A client's task that dials again after a lost link, and resumes the session.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::endpoint::{Endpoint, now, random_bytes, task_stopped};
use super::line::{ConnectionState, Line, is_passing};
use crate::connection::{Code, Status};

const BACKOFF_UNIT: Duration = Duration::from_millis(100);
const MAX_BACKOFF: Duration = Duration::from_secs(5);

/// A connection that ends sooner counts as one more failed attempt, so the backoff goes on growing.
const STABLE_AFTER: Duration = MAX_BACKOFF;

/// Dials the next address, and presents this token.
pub(super) type Redial =
    Box<dyn FnMut(Vec<u8>) -> BoxFuture<'static, Result<Arc<Endpoint>, Status>> + Send>;

/// The game's hook for changes of state, if it has one.
#[derive(Clone, Default)]
pub(super) struct OnState(pub Option<Arc<dyn Fn(ConnectionState) + Send + Sync>>);

impl OnState {
    pub fn tell(&self, state: ConnectionState) {
        if let Some(hook) = &self.0
            && catch_unwind(AssertUnwindSafe(|| hook(state))).is_err()
        {
            tracing::error!("an `on_state` hook panicked");
        }
    }
}

pub(super) struct Reconnector {
    line: Line,
    redial: Redial,
    patience: Duration,
    on_state: OnState,
    /// How many were made since the last stable connection.
    attempts: u32,
    /// Why the line has closed, which is told on drop, so also if the task is stopped.
    end: Status,
}

impl Reconnector {
    pub fn new(line: Line, redial: Redial, patience: Duration, on_state: OnState) -> Self {
        Self { line, redial, patience, on_state, attempts: 0, end: task_stopped() }
    }

    pub async fn run(mut self) {
        loop {
            if let Err(cause) = self.outlive_connection().await {
                self.end = cause;
                return;
            }
            self.on_state.tell(ConnectionState::Connected);
        }
    }

    /// Waits for the end of the present connection, and replaces it.
    async fn outlive_connection(&mut self) -> Result<(), Status> {
        let line = self.line.clone();
        let endpoint = line.endpoint();
        let connected_at = now();
        let cause = finished(&endpoint).await;
        let Some(token) = line.token_to_resume(&endpoint) else { return Err(cause) };
        if now() - connected_at >= STABLE_AFTER {
            self.attempts = 0;
        }

        let endpoint = tokio::select! {
            biased;
            reason = line.stopped() => Err(reason),
            resumed = self.resume_in_time(token, cause) => resumed,
        }?;
        line.switch_to(&endpoint).inspect_err(|reason| endpoint.close(reason.clone()))
    }

    async fn resume_in_time(
        &mut self,
        token: Vec<u8>,
        mut cause: Status,
    ) -> Result<Arc<Endpoint>, Status> {
        let patience = self.patience;
        timeout(patience, self.resume(token, &mut cause)).await.unwrap_or_else(|_| {
            let message = format!("gave up reconnecting after {patience:?} ({cause})");
            Err(Status::new(Code::CONNECTION_LOST, message))
        })
    }

    /// Keeps the latest failure in `cause`.
    async fn resume(
        &mut self,
        token: Vec<u8>,
        cause: &mut Status,
    ) -> Result<Arc<Endpoint>, Status> {
        loop {
            self.attempts = self.attempts.saturating_add(1);
            let attempt = self.attempts;
            self.announce(ConnectionState::Reconnecting { attempt, cause: cause.clone() });
            sleep(backoff(attempt, random_bytes()[0])).await;
            match (self.redial)(token.clone()).await {
                Err(failure) if is_passing(&failure) => *cause = failure,
                outcome => return outcome,
            }
        }
    }

    fn announce(&self, state: ConnectionState) {
        self.line.set_state(state.clone());
        self.on_state.tell(state);
    }
}

impl Drop for Reconnector {
    fn drop(&mut self) {
        self.announce(ConnectionState::Closed(self.end.clone()));
    }
}

/// Waits for the connection's last pushes too, so that none of the next one overtakes them.
async fn finished(endpoint: &Arc<Endpoint>) -> Status {
    let (sender, receiver) = oneshot::channel();
    endpoint.when_finished(move |_, reason| drop(sender.send(reason.clone())));
    receiver.await.unwrap_or_else(|_| task_stopped())
}

/// From half of the attempt's longest wait to all of it, so that a crowd does not return at once.
fn backoff(attempt: u32, jitter: u8) -> Duration {
    let longest = BACKOFF_UNIT.saturating_mul(2u32.saturating_pow(attempt)).min(MAX_BACKOFF);
    longest / 2 + longest / 2 * u32::from(jitter) / u32::from(u8::MAX)
}

#[cfg(test)]
mod tests {
    use super::backoff;

    #[test]
    fn the_backoff_doubles_up_to_five_seconds() {
        for (attempt, longest) in [(1, 200), (2, 400), (5, 3200), (6, 5000), (u32::MAX, 5000)] {
            assert_eq!(backoff(attempt, 0).as_millis(), longest / 2);
            assert_eq!(backoff(attempt, u8::MAX).as_millis(), longest);
        }
    }
}

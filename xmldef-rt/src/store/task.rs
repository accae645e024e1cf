//! Work that needs the connection, and is neither a read nor a write of an entity's row.

use std::time::Duration;

use super::driver::Connection;
use super::error::Result;

/// How long a request can be held up before whoever waits for it is told.
pub(super) const PATIENCE: Duration = Duration::from_secs(2);
/// The patience of what a start or a shutdown waits for.
pub(super) const LONG_PATIENCE: Duration = Duration::from_secs(30);

/// What a task and a transaction can both touch. They then keep their order.
#[derive(Clone, PartialEq, Eq, Hash)]
#[cfg_attr(not(feature = "node"), allow(dead_code))]
pub(super) enum Subject {
    Calls,
    /// The reservation with this name.
    Key(String),
}

/// A task is run again after an outage or a lock, so a second run must do no harm.
pub(super) trait Task: Send + Sync + 'static {
    type Output: Send;

    /// Whether a run that ended in an outage must be followed up, however long that takes.
    const MUST_SETTLE: bool = false;

    fn patience(&self) -> Duration {
        PATIENCE
    }

    fn subject(&self) -> Option<Subject> {
        None
    }

    fn run(&self, connection: &mut Connection)
    -> impl Future<Output = Result<Self::Output>> + Send;
}

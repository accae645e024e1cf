//! The outcome of a transaction.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use tokio::sync::oneshot;

use super::commit::failure::{Failure, Untold};
use super::commit::write::{Outcome, Write};
use super::error::StoreError;
use super::worker::queue::Sender;
use super::worker::request::Request;

/// Ends when a queued transaction is durable or has failed for good, however long the database takes.
///
/// Dropping it cancels nothing. [`Store::flush`](super::Store::flush) then reports a failure,
/// and the transaction's rows stay suspended until they are loaded again.
pub struct Committing {
    outcome: oneshot::Receiver<Outcome>,
    untold: Arc<Untold>,
}

/// A transaction of which nothing is stored, though the live entities may still hold its values.
///
/// Its rows are [suspended](super::StoreErrorKind::Suspended), as a save of one could store half
/// of it. Undo it and call [`resume`](Self::resume), or drop each `Row` and load it again.
pub struct FailedTransaction(Arc<Failure>);

impl Committing {
    pub(super) fn queue(queue: &Sender, mut write: Write) -> Self {
        let (waiter, outcome) = oneshot::channel();
        write.waiters.push(waiter);
        queue.send(Request::Write(write));
        Self { outcome, untold: queue.untold.clone() }
    }
}

impl Future for Committing {
    type Output = Result<(), FailedTransaction>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let failure = match ready!(Pin::new(&mut self.outcome).poll(context)) {
            Ok(Ok(())) => return Poll::Ready(Ok(())),
            Ok(Err(failure)) => failure,
            Err(_) => Failure::of_stopped_task(),
        };
        self.untold.tell(&failure);
        Poll::Ready(Err(FailedTransaction(failure)))
    }
}

impl FailedTransaction {
    /// Why it failed.
    pub fn error(&self) -> &StoreError {
        &self.0.error
    }

    /// Says that the live values hold nothing of this transaction any more, and returns why it failed.
    ///
    /// Values that are given to the store from now on can be written. A row that was also in
    /// another failed transaction stays suspended until that one is resumed too.
    pub fn resume(self) -> StoreError {
        self.0.resume();
        self.into()
    }
}

/// Leaves the rows suspended.
impl From<FailedTransaction> for StoreError {
    fn from(failed: FailedTransaction) -> Self {
        failed.error().clone()
    }
}

impl fmt::Debug for Committing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Committing").finish_non_exhaustive()
    }
}

impl fmt::Display for FailedTransaction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.error(), f)
    }
}

impl fmt::Debug for FailedTransaction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.error(), f)
    }
}

impl std::error::Error for FailedTransaction {}

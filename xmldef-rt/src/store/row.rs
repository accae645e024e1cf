//! The game's hold on one stored entity.

use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use tokio::sync::oneshot;

use super::commit::failure::Untold;
use super::commit::row_state::{SharedRow, Snapshot, Standing};
use super::commit::write::{Action, Outcome, Write};
use super::error::{Result, StoreError};
use super::row_id::RowId;
use super::worker::queue::Sender;
use super::worker::request::Request;
use crate::entity::Entity;

/// The right to write one row, which lasts until someone else writes it.
///
/// Keep it beside the live entity. Writes that are queued when it is dropped are still made.
/// One that is loaded while another of the same row lives in that store [can never write](Self::can_write).
pub struct Row<E> {
    pub(super) queue: Sender,
    pub(super) shared: Arc<SharedRow>,
    entity: PhantomData<fn(E)>,
}

/// Ends when a queued write is durable, has failed, or is [still pending](StoreError::is_pending) after a while.
///
/// Dropping it cancels nothing. [`Store::flush`](super::Store::flush) then reports a failure.
pub struct Saving(Option<(oneshot::Receiver<Outcome>, Arc<Untold>)>);

impl<E> Row<E> {
    pub(super) fn new(queue: Sender, shared: Arc<SharedRow>) -> Self {
        Self { queue, shared, entity: PhantomData }
    }

    /// The row's number, which never changes. It is 0 until the transaction that creates the row has landed.
    pub fn id(&self) -> RowId {
        self.shared.lock().id
    }

    /// Whether this `Row` has the right to write, as far as the store knows.
    ///
    /// It has not if it was loaded while another lived, after a
    /// [`Conflict`](super::StoreErrorKind::Conflict), or while the row does not exist.
    pub fn can_write(&self) -> bool {
        self.shared.lock().standing == Standing::Writer
    }

    /// Queues the row's deletion, which fails if someone else has written the row since it was loaded.
    pub fn delete(&self) -> Saving {
        Saving::queue(&self.queue, Write::lone(self.shared.clone(), Action::Delete))
    }

    /// Lets the row be written again after a transaction has failed for good.
    ///
    /// Until then its writes are [`Suspended`](super::StoreErrorKind::Suspended), as each could store
    /// half of that transaction. Call this once the live values hold nothing of it any more. It
    /// counts only for the failures that an awaited transaction or a flush has returned.
    pub fn resume(&self) {
        self.queue.send(Request::Write(Write::lone(self.shared.clone(), Action::Resume)));
    }

    fn is_stored_as(&self, snapshot: &Snapshot) -> bool {
        let state = self.shared.lock();
        // Each queued write holds the row too.
        let is_idle = Arc::strong_count(&self.shared) == 1;
        is_idle
            && state.standing == Standing::Writer
            && !state.has_failed
            && state.suspension.transactions.is_empty()
            && state.changed_columns(snapshot).next().is_none()
    }
}

impl<E: Entity> Row<E> {
    /// Queues these values, of which only the columns that have changed are written. It never waits.
    ///
    /// A column whose value cannot be stored keeps its stored one, and the error names it. The rest is saved.
    pub fn save(&self, values: &E) -> Saving {
        let snapshot = self.shared.snapshot(values);
        if self.is_stored_as(&snapshot) {
            return Saving(None);
        }
        Saving::queue(&self.queue, Write::lone(self.shared.clone(), Action::Save(snapshot)))
    }
}

impl Saving {
    pub(super) fn queue(queue: &Sender, mut write: Write) -> Self {
        let (waiter, outcome) = oneshot::channel();
        write.waiters.push(waiter);
        queue.send(Request::Write(write));
        Self(Some((outcome, queue.untold.clone())))
    }
}

impl Future for Saving {
    type Output = Result;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result> {
        let Some((outcome, untold)) = &mut self.0 else { return Poll::Ready(Ok(())) };
        Poll::Ready(match ready!(Pin::new(outcome).poll(context)) {
            Ok(Ok(())) => Ok(()),
            Ok(Err(failure)) => Err(untold.tell(&failure)),
            Err(_) => Err(StoreError::stopped()),
        })
    }
}

impl fmt::Debug for Saving {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Saving").finish_non_exhaustive()
    }
}

impl<E> fmt::Debug for Row<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "row {} of {}", self.id(), self.shared.table.entity)
    }
}

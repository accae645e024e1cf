//! One stored entity: what has been saved of it, and what is still to be written.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, ready};

use tokio::sync::oneshot;

use super::table::{Encoded, RetiredKeys, StoredTable};
use super::worker::{Job, Request};
use super::{Result, RowId, Store, StoreError};
use crate::entity::Entity;
use crate::error::Located;

/// The right to write one row, which lasts until someone else writes it.
///
/// Keep it beside the live entity. Saves that are queued when it is dropped are still written.
pub struct Row<E> {
    store: Store,
    shared: Arc<Shared>,
    of: PhantomData<fn(E)>,
}

/// Ends when a save is durable, or has failed. Dropping it cancels nothing.
pub struct Saving(Option<(oneshot::Receiver<Result>, Arc<Shared>)>);

pub(super) struct Shared {
    pub table: Arc<StoredTable>,
    /// Goes into the row with each write, so that a write whose answer was lost can be recognised.
    pub writer: i64,
    untold: Arc<Untold>,
    state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    pub id: RowId,
    pub version: i64,
    /// Whether a write may have raised the version without our knowing.
    pub is_uncertain: bool,
    /// Each column as it was last saved, and whether that is still to be written.
    pub encoded: Encoded,
    pub is_changed: Vec<bool>,
    pub retired_keys: RetiredKeys,
    pub waiters: Vec<oneshot::Sender<Result>>,
    pub is_queued: bool,
    pub is_being_written: bool,
}

/// By table and row, each last save that failed, until a `Saving` or a flush has returned the failure.
pub(super) type Untold = Mutex<std::collections::BTreeMap<(String, RowId), StoreError>>;

impl Shared {
    pub fn untold_failures(
        &self,
    ) -> MutexGuard<'_, std::collections::BTreeMap<(String, RowId), StoreError>> {
        self.untold.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn conflict(&self, id: RowId) -> StoreError {
        let reason =
            format!("row {id} has been written or deleted by someone else since it was loaded");
        StoreError::new(super::StoreErrorKind::Conflict, reason).within(&self.table.entity)
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The caller has this failure, so a flush need not report it. A different, later one stays.
    fn note_told(&self, error: &StoreError) {
        let id = (self.table.name.clone(), self.lock().id);
        let mut untold = self.untold_failures();
        if untold.get(&id) == Some(error) {
            untold.remove(&id);
        }
    }
}

impl<E> Row<E> {
    pub(super) fn new(store: &Store, table: Arc<StoredTable>, state: State) -> Self {
        let state = State { is_changed: vec![false; state.encoded.len()], ..state };
        let writer = RandomState::new().hash_one(()) as i64;
        let shared = Arc::new(Shared {
            table,
            writer,
            untold: store.untold.clone(),
            state: Mutex::new(state),
        });
        Self { store: store.clone(), shared, of: PhantomData }
    }

    /// Its number, which stays the same for as long as it exists.
    pub fn id(&self) -> RowId {
        self.shared.lock().id
    }

    /// Deletes the row, unless someone else has written it since.
    pub async fn delete(&self) -> Result {
        self.store.ask(|reply| Request::Delete(self.shared(), reply)).await
    }

    pub(super) fn shared(&self) -> Arc<Shared> {
        self.shared.clone()
    }
}

impl<E: Entity> Row<E> {
    /// Queues the columns in which `values` differ from the last save. It never waits.
    pub fn save(&self, values: &E) -> Saving {
        let (state, mut bytes) = (&mut *self.shared.lock(), Vec::new());
        let saved = state.encoded.iter_mut().zip(&mut state.is_changed);
        for (column, (saved, is_changed)) in self.shared.table.columns.iter().zip(saved) {
            column.encode(values, &mut bytes);
            if *saved != bytes {
                saved.clone_from(&bytes);
                *is_changed = true;
            }
        }
        if !state.is_being_written && !state.is_changed.contains(&true) {
            return Saving(None);
        }
        let (reply, answer) = oneshot::channel();
        if state.is_queued || self.store.jobs.send(Job::Save(self.shared())).is_ok() {
            state.is_queued = true;
            state.waiters.retain(|waiter| !waiter.is_closed());
            state.waiters.push(reply);
        }
        Saving(Some((answer, self.shared())))
    }
}

impl Future for Saving {
    type Output = Result;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result> {
        let Some((answer, row)) = &mut self.0 else { return Poll::Ready(Ok(())) };
        let outcome = ready!(Pin::new(answer).poll(context));
        if let Ok(Err(error)) = &outcome {
            row.note_told(error);
        }
        Poll::Ready(outcome.unwrap_or_else(|_| Err(StoreError::stopped())))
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

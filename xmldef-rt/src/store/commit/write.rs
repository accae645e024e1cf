//! A write as the game asked for it: a lone save, create or delete, or a transaction.

use std::sync::Arc;

use tokio::sync::oneshot;
use tokio::time::Instant;

use super::clock::Moment;
use super::failure::Failure;
use super::row_state::{SharedRow, Snapshot};
use crate::store::coordination::Entry;
use crate::store::error::StoreError;

pub(in crate::store) type Outcome = Result<(), Arc<Failure>>;

/// Each write holds its rows' whole values, and is compared with what is stored only when its
/// turn comes. So nothing of a write that has failed is left behind for the next to pick up.
pub(in crate::store) struct Write {
    /// At most one for each row.
    pub operations: Vec<Operation>,
    /// What a transaction changes in the store's own tables.
    pub entries: Vec<Entry>,
    pub is_transaction: bool,
    /// Why it must fail, if that was clear when it was put together.
    pub fault: Option<StoreError>,
    pub waiters: Vec<oneshot::Sender<Outcome>>,
    /// Its place in the queue.
    pub place: Moment,
    /// When the game gave these values. For a transaction, when it gave the first of them.
    pub made_at: Moment,
    pub queued_at: Instant,
    /// After a lock was in its way: the error, and when to try again.
    pub pause: Option<(StoreError, Instant)>,
}

pub(in crate::store) struct Operation {
    pub row: Arc<SharedRow>,
    pub action: Action,
}

pub(in crate::store) enum Action {
    Create(Snapshot),
    Save(Snapshot),
    Delete,
}

impl Write {
    pub fn lone(row: Arc<SharedRow>, action: Action) -> Self {
        Self { is_transaction: false, ..Self::transaction(vec![Operation { row, action }], None) }
    }

    pub fn transaction(operations: Vec<Operation>, fault: Option<StoreError>) -> Self {
        Self {
            operations,
            entries: Vec::new(),
            is_transaction: true,
            fault,
            waiters: Vec::new(),
            place: Moment::default(),
            made_at: Moment::now(),
            queued_at: Instant::now(),
            pause: None,
        }
    }

    /// Its one operation, unless it is a transaction.
    pub fn lone_operation(&self) -> Option<&Operation> {
        if self.is_transaction { None } else { self.operations.first() }
    }

    pub fn lone_save(&self) -> Option<(&SharedRow, &Snapshot)> {
        match self.lone_operation()? {
            Operation { row, action: Action::Save(snapshot) } => Some((row, snapshot)),
            _ => None,
        }
    }

    pub fn is_lone_create(&self) -> bool {
        matches!(self.lone_operation(), Some(Operation { action: Action::Create(_), .. }))
    }

    pub fn answer(&mut self, outcome: &Outcome) {
        for waiter in self.waiters.drain(..) {
            let _ = waiter.send(outcome.clone());
        }
    }

    /// Lets those who wait for it go, with word that it is still to come.
    /// A transaction's waiter stays, as only the final outcome tells it whether to undo.
    pub fn answer_pending(&mut self, cause: &StoreError) {
        if !self.is_transaction && !self.waiters.is_empty() {
            let failure = self.failure(cause.clone().into_pending());
            self.answer(&Err(failure));
        }
    }

    pub fn failure(&self, error: StoreError) -> Arc<Failure> {
        let Some(Operation { row, action }) = self.lone_operation() else {
            return Failure::new(error, "a transaction".into(), self.place);
        };
        let id = row.lock().id;
        match action {
            Action::Create(_) => Failure::new(error, "a new row".into(), self.place),
            Action::Delete => Failure::new(error, format!("the deletion of row {id}"), self.place),
            // Only a row's last save matters.
            Action::Save(_) => Failure::new(error, format!("row {id}"), row.key),
        }
    }
}

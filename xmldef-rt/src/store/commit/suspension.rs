//! Keeping the values of a failed transaction out of the database.
//!
//! When a trade fails, the game's copies of both players still hold it, and the next save of either
//! would store half of it. So the rows of a failed transaction are suspended. A transaction that is
//! refused for that fails too, and suspends its other rows, as their values build on the first.
//!
//! Values cannot show whether a trade was undone, so only the game's word ends a suspension.

use std::sync::Arc;

use super::clock::Moment;
use super::failure::Failure;
use crate::store::error::{Result, StoreError, StoreErrorKind};
use crate::store::row_id::RowId;

/// The failed transactions whose values the game may still hold for a row.
#[derive(Default)]
pub(in crate::store) struct Suspension {
    failures: Vec<Arc<Failure>>,
    /// When the game last undid one that is no longer listed. Older values may still hold it.
    resumed_at: Moment,
}

impl Suspension {
    pub fn add(&mut self, failure: Arc<Failure>) {
        self.failures.push(failure);
    }

    /// Whether the game has yet to undo one of the transactions.
    pub fn is_active(&self) -> bool {
        self.failures.iter().any(|failure| failure.resumed_at().is_none())
    }

    /// Passes only values of the row `id` that were taken after each transaction was undone.
    pub fn check(&mut self, id: RowId, made_at: Moment) -> Result {
        self.forget_resumed();
        if self.failures.is_empty() && made_at > self.resumed_at {
            return Ok(());
        }
        let mut reason = format!(
            "row {id} may hold values of a transaction that failed; undo that and call \
             `FailedTransaction::resume`, or load the row again"
        );
        // One that was itself suspended would only repeat this message.
        if let Some(first) = self.failures.first()
            && first.error.kind() != StoreErrorKind::Suspended
        {
            reason += &format!(" (it failed with: {})", first.error);
        }
        Err(StoreError::new(StoreErrorKind::Suspended, reason))
    }

    fn forget_resumed(&mut self) {
        self.failures.retain(|failure| {
            let Some(resumed_at) = failure.resumed_at() else { return true };
            self.resumed_at = self.resumed_at.max(resumed_at);
            false
        });
    }
}

//! Keeping the values of a failed transaction out of the database.
//!
//! When a trade fails, the game's copies of both players still hold it, and the next save of either
//! would store half of it. So the rows of a failed transaction are suspended. A transaction that is
//! refused for that fails too, and suspends its other rows, as their values build on the first.

use std::collections::HashSet;
use std::sync::Arc;

use super::failure::Failure;
use super::row_state::{FailedTransaction, Outline, RowState, Standing};
use super::write::{Action, Operation, Write};
use crate::base::error::Located;
use crate::store::error::{Result, StoreError, StoreErrorKind};

pub(super) fn suspend_rows(transaction: &Write, failure: Arc<Failure>) {
    let failed = Arc::new(FailedTransaction { failure, outline: outline(transaction) });
    for Operation { row, action } in &transaction.operations {
        let mut state = row.lock();
        if state.standing != Standing::Writer {
            continue;
        }
        if let Action::Save(snapshot) = action {
            let columns: Vec<usize> = state.changed_columns(snapshot).collect();
            state.suspension.columns.extend(columns);
        }
        state.suspension.transactions.push(failed.clone());
    }
}

/// A suspended row is written only by one who has heard of the failure, and who
/// has either undone it in that row or commits the whole of it again.
pub(super) fn check(write: &Write) -> Result {
    let mut own_outline = None;
    let mut repeated = HashSet::new();
    for Operation { row, action } in &write.operations {
        let state = row.lock();
        if state.suspension.transactions.is_empty() || matches!(action, Action::Resume) {
            continue;
        }
        let is_undone = is_undone(&state, action);
        let transactions = state.suspension.transactions.clone();
        let id = state.id;
        drop(state);

        for failed in transactions {
            if failed.failure.was_told_before(write.made_at) {
                if is_undone || repeated.contains(&Arc::as_ptr(&failed)) {
                    continue;
                }
                let own_outline = own_outline.get_or_insert_with(|| outline(write));
                if write.is_transaction && covers(own_outline, &failed.outline) {
                    repeated.insert(Arc::as_ptr(&failed));
                    continue;
                }
            }
            let mut reason = format!(
                "row {id} may hold values of a transaction that failed; await that or a flush, \
                 and then commit all of it again, or undo it and call `Row::resume`"
            );
            // One that was itself suspended would only repeat this message.
            if failed.failure.error.kind() != StoreErrorKind::Suspended {
                reason += &format!(" (it failed with: {})", failed.failure.error);
            }
            return Err(
                StoreError::new(StoreErrorKind::Suspended, reason).within(&row.table.entity)
            );
        }
    }
    Ok(())
}

/// Ends the suspensions that a successful write has dealt with. A `resume` can
/// come from one who has undone one transaction, and has not heard of the next yet.
pub(super) fn lift(write: &Write) {
    for operation in &write.operations {
        let suspension = &mut operation.row.lock().suspension;
        suspension.transactions.retain(|failed| !failed.failure.was_told_before(write.made_at));
        if suspension.transactions.is_empty() {
            suspension.columns.clear();
        }
    }
}

fn is_undone(state: &RowState, action: &Action) -> bool {
    let Action::Save(snapshot) = action else { return false };
    !state.changed_columns(snapshot).any(|at| state.suspension.columns.contains(&at))
}

fn outline(write: &Write) -> Outline {
    let mut outline = Outline::default();
    for Operation { row, action } in &write.operations {
        match action {
            Action::Create(_) => outline.created += 1,
            Action::Save(_) => {
                outline.saved.insert(row.key);
            }
            Action::Delete => {
                outline.deleted.insert(row.key);
            }
            Action::Resume => {}
        }
    }
    outline
}

fn covers(retry: &Outline, failed: &Outline) -> bool {
    retry.saved.is_superset(&failed.saved)
        && retry.deleted.is_superset(&failed.deleted)
        && retry.created >= failed.created
}

//! Why the store could not do something.

use std::fmt;

pub(super) type Result<T = ()> = std::result::Result<T, StoreError>;

/// A failure, with its place and its cause.
///
/// A write that ends with one has failed for good, unless the error [is pending](Self::is_pending).
#[derive(Clone, PartialEq, Eq)]
pub struct StoreError {
    kind: StoreErrorKind,
    path: String,
    reason: String,
    is_pending: bool,
    is_contention: bool,
}

/// What to do about a [`StoreError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StoreErrorKind {
    /// The database cannot be reached, or someone else holds a lock. That may pass.
    Unavailable,
    /// A value cannot be stored. A lone save has stored the row's other values.
    Refused,
    /// Another row has the same value in a unique column. A lone save has stored the row's other values.
    Duplicate,
    /// The [`Row`](super::Row) has no right to write: someone else has written or deleted the
    /// row, or it was loaded while another lived. Drop it, and load it again.
    Conflict,
    /// The write could have stored a part of a transaction that failed. See [`FailedTransaction`](super::FailedTransaction).
    Suspended,
    /// Another release has changed the table since this store was opened. It is neither read nor written.
    Fenced,
    /// A stored value does not fit its property.
    Damaged,
    /// The migration could lose data. The message has its plan, and the consent that allows it.
    NeedsConsent,
    /// The URL, the descriptor, or the database's tables or grants are not as they must be.
    Schema,
}

impl StoreError {
    pub(super) fn new(kind: StoreErrorKind, reason: impl fmt::Display) -> Self {
        Self {
            kind,
            path: String::new(),
            reason: reason.to_string(),
            is_pending: false,
            is_contention: false,
        }
    }

    pub(super) fn schema(reason: impl fmt::Display) -> Self {
        Self::new(StoreErrorKind::Schema, reason)
    }

    pub(super) fn refused(reason: impl fmt::Display) -> Self {
        Self::new(StoreErrorKind::Refused, reason)
    }

    pub(super) fn unavailable(reason: impl fmt::Display) -> Self {
        Self::new(StoreErrorKind::Unavailable, reason)
    }

    /// Something that may pass, such as a lock, is in the way. The connection is sound, and other work can go on.
    pub(super) fn contention(reason: impl fmt::Display) -> Self {
        Self { is_contention: true, ..Self::unavailable(reason) }
    }

    pub(super) fn stopped() -> Self {
        Self::unavailable("the store's task has stopped")
    }

    pub(super) fn adding(self, more: impl fmt::Display) -> Self {
        Self { reason: format!("{}; {more}", self.reason), ..self }
    }

    pub(super) fn into_pending(self) -> Self {
        Self { is_pending: true, ..self.adding("the write stays queued") }
    }

    pub(super) fn is_contention(&self) -> bool {
        self.is_contention
    }

    /// Whether the database as a whole is away.
    pub(super) fn is_outage(&self) -> bool {
        self.kind == StoreErrorKind::Unavailable && !self.is_contention
    }

    /// The cause.
    pub fn kind(&self) -> StoreErrorKind {
        self.kind
    }

    /// The place, such as `Avatar.bag[2].name`. It is empty if the fault has none.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Whether the write is still queued. It may yet land, and it may yet fail.
    ///
    /// Neither undo nor repeat such a write. [`Store::flush`](super::Store::flush) waits for it,
    /// and reports it if it then fails for good. A transaction's error is never pending.
    pub fn is_pending(&self) -> bool {
        self.is_pending
    }
}

impl crate::base::error::Located for StoreError {
    fn path_mut(&mut self) -> &mut String {
        &mut self.path
    }
}

impl fmt::Display for StoreError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.path.is_empty() { "" } else { ": " };
        write!(f, "{}{separator}{}", self.path, self.reason)
    }
}

/// Prints what `Display` prints, so that the error reads well when `main` returns it.
impl fmt::Debug for StoreError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for StoreError {}

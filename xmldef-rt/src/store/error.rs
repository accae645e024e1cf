//! Why the store could not do something.

use std::fmt;

pub(super) type Result<T = ()> = std::result::Result<T, StoreError>;

/// A failure, with its place and its cause.
#[derive(Clone, PartialEq, Eq)]
pub struct StoreError {
    kind: StoreErrorKind,
    path: String,
    reason: String,
}

/// What to do about a [`StoreError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StoreErrorKind {
    /// The database cannot be reached, or has failed. A save stays queued, and is tried again.
    Unavailable,
    /// A value cannot be stored as it is. The row's changes wait for its next save.
    Refused,
    /// Another row has the same value in a unique column. The changes wait likewise.
    Duplicate,
    /// Someone else has written or deleted the row since it was loaded. Load it again.
    Conflict,
    /// Another release has changed the table since this store was opened. It is neither read nor written.
    Fenced,
    /// A stored value does not fit its property.
    Damaged,
    /// The migration could lose data. The message has its plan, and the consent that allows it.
    NeedsConsent,
    /// The URL, the descriptor or the database's tables are not as they must be.
    Schema,
}

impl StoreError {
    pub(super) fn new(kind: StoreErrorKind, reason: impl fmt::Display) -> Self {
        Self { kind, path: String::new(), reason: reason.to_string() }
    }

    pub(super) fn schema(reason: impl fmt::Display) -> Self {
        Self::new(StoreErrorKind::Schema, reason)
    }

    pub(super) fn refused(reason: impl fmt::Display) -> Self {
        Self::new(StoreErrorKind::Refused, reason)
    }

    pub(super) fn stopped() -> Self {
        Self::new(StoreErrorKind::Unavailable, "the store's task has stopped")
    }

    /// Not a `From`, which would make sqlx's version part of the public surface.
    pub(super) fn of_driver(error: sqlx::Error) -> Self {
        // The SQL standard's classes: a bad value, a constraint, and a limit.
        let is_of_data = |code: &str| {
            code.len() == 5 && ["22", "23", "54"].iter().any(|it| code.starts_with(it))
        };
        let kind = match &error {
            sqlx::Error::Database(fault) if fault.is_unique_violation() => {
                StoreErrorKind::Duplicate
            }
            sqlx::Error::Database(fault)
                if fault.kind() != sqlx::error::ErrorKind::Other
                    || fault.code().is_some_and(|it| is_of_data(&it)) =>
            {
                StoreErrorKind::Refused
            }
            sqlx::Error::Configuration(_) => StoreErrorKind::Schema,
            sqlx::Error::ColumnDecode { .. } => StoreErrorKind::Damaged,
            _ => StoreErrorKind::Unavailable,
        };
        Self::new(kind, error)
    }

    pub(super) fn adding(self, more: impl fmt::Display) -> Self {
        Self { reason: format!("{}; {more}", self.reason), ..self }
    }

    /// The cause.
    pub fn kind(&self) -> StoreErrorKind {
        self.kind
    }

    /// The place, such as `Avatar.bag[2].name`. It is empty if the fault has none.
    pub fn path(&self) -> &str {
        &self.path
    }
}

impl crate::error::Located for StoreError {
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

/// As `Display`, so that it reads well when `main` returns it.
impl fmt::Debug for StoreError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for StoreError {}

//! Figures that connections and worlds both go by when they send.

/// A body or a record of fewer bytes is cheaper to copy than to share.
pub(crate) const MIN_SHARED_BYTES: usize = 4 << 10;

/// Bytes for a reader that lags cost this many times as much, so one sender cannot bury it.
pub(crate) const LAGGING_READER_FACTOR: usize = 16;

//! What every bus promises.

use bytes::Bytes;
use futures_util::future::BoxFuture;
use futures_util::stream::BoxStream;

use crate::cluster::error::{BusError, BusErrorKind};

/// The most bytes in a key.
pub(crate) const MAX_KEY: usize = 512;
/// The most bytes in a value, or in the payload of a message.
pub(crate) const MAX_VALUE: usize = 256 * 1024;

/// One node's connection to the messages and keys of one cluster.
pub(crate) trait Bus: Send + Sync + 'static {
    /// Sends to the node with that number. It never waits, and may lose, delay, repeat or reorder.
    fn publish(&self, to: u64, payload: Bytes);

    /// Starts to receive what is published to the node with that number.
    fn subscribe(&self, me: u64)
    -> BoxFuture<'static, Result<BoxStream<'static, Bytes>, BusError>>;

    /// Reads from the leader, so the entry is never stale. A deleted key is `None`.
    fn read(&self, key: &str) -> BoxFuture<'static, Result<Option<Entry>, BusError>>;

    /// Compares and sets. With no `expected` revision the key must be absent or deleted, and with
    /// no `value` it is deleted. The revision of a deletion is not one to expect.
    ///
    /// Gives the new revision, or `None` if the comparison failed, within about two seconds. After
    /// an error, or if the future is dropped, the write may have taken effect or may do so later.
    fn swap(
        &self,
        key: &str,
        expected: Option<u64>,
        value: Option<Bytes>,
    ) -> BoxFuture<'static, Result<Option<u64>, BusError>>;

    /// Gives every key's latest entry, then [`Change::CaughtUp`] once, then later changes.
    ///
    /// Revisions rise over all keys, and changes come in their order. One that is already outdated
    /// may be skipped, so the deletion of a key that was never seen may be reported. The stream goes
    /// on through the broker's restarts and elections. Only a watcher that is half an hour behind
    /// can miss a deletion.
    fn watch(&self) -> BoxStream<'static, Change>;
}

/// A key's value, and the revision that wrote it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    pub revision: u64,
    pub value: Bytes,
}

/// What a watcher is told.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    /// A key was set, or deleted if it has no value.
    Key { key: String, revision: u64, value: Option<Bytes> },
    /// All that was there when the watch began has been told.
    CaughtUp,
}

/// Refuses a key or a value that is past its limit.
pub(super) fn check_sizes(key: &str, value: Option<&Bytes>) -> Result<(), BusError> {
    if key.len() > MAX_KEY {
        let message = format!("a key has {} bytes, and the limit is {MAX_KEY}", key.len());
        return Err(BusError::new(BusErrorKind::Invalid, message));
    }
    let length = value.map_or(0, Bytes::len);
    if length > MAX_VALUE {
        let message =
            format!("the value of {key:?} has {length} bytes, and the limit is {MAX_VALUE}");
        return Err(BusError::new(BusErrorKind::Invalid, message));
    }
    Ok(())
}

//! Purges the markers of deleted keys, once every watcher has had time to see them.
//!
//! The revision of one key is the clock. A node that sees it stand for a whole period knows that
//! all before it is at least that old, and whoever then raises it does the work for all.

use std::time::Duration;

use bytes::Bytes;
use tokio::time::sleep;

use super::api::{Failure, in_time};
use super::bucket::Bucket;
use super::cursor::Cursor;

/// A marker is kept for at least this long, and for about twice as long at most.
pub(super) const MARKERS_LAST: Duration = Duration::from_secs(30 * 60);

pub(super) async fn sweep_for_ever(bucket: Bucket, period: Duration) {
    loop {
        if let Err(failure) = wait_and_sweep(&bucket, period).await {
            tracing::debug!(%failure, "the markers of deleted keys were not purged");
            sleep(period / 30).await;
        }
    }
}

async fn wait_and_sweep(bucket: &Bucket, period: Duration) -> Result<(), Failure> {
    let clock = format!("{}swept", bucket.prefix);
    let seen = bucket.read(&clock).await?.map(|entry| entry.revision);
    if seen.is_some() {
        sleep(period).await;
    }
    let has_won = in_time(bucket.swap(&clock, seen, Some(Bytes::new()))).await?.is_some();
    match seen {
        Some(old_before) if has_won => purge_markers(bucket, old_before).await,
        _ => Ok(()),
    }
}

async fn purge_markers(bucket: &Bucket, old_before: u64) -> Result<(), Failure> {
    let mut cursor = Cursor::open(bucket, 0).await?;
    while let Some((subject, stored)) = cursor.next(false).await?
        && stored.revision < old_before
    {
        if stored.value.is_none() {
            bucket.purge(&subject, stored.revision).await?;
        }
    }
    Ok(())
}

//! Finds or makes a cluster's bucket, and waits for a broker that is still starting.

use std::time::Duration;

use async_nats::jetstream::ErrorCode;
use tokio::time::{Instant, sleep};

use super::api::{Api, Failure, in_time};
use super::bucket::Bucket;
use super::dial::Dialled;
use super::names::escape;
use crate::cluster::error::{BusError, BusErrorKind};

const ELECTION_LASTS: Duration = Duration::from_secs(20);
const RETRY_AFTER: Duration = Duration::from_millis(100);

/// Gives the bucket's epoch. If there is no bucket, makes one with these replicas, or gives `None`.
pub(super) async fn open(
    dialled: &Dialled,
    bucket: &Bucket,
    replicas: Option<usize>,
) -> Result<Option<String>, BusError> {
    persist(dialled, || try_to_open(bucket, replicas)).await
}

pub(super) async fn cluster_names(dialled: &Dialled) -> Result<Vec<String>, BusError> {
    let api = Api::new(dialled.client.clone());
    persist(dialled, || Bucket::cluster_names(&api)).await
}

async fn try_to_open(bucket: &Bucket, replicas: Option<usize>) -> Result<Option<String>, Failure> {
    if !bucket.exists().await? {
        let Some(replicas) = replicas else { return Ok(None) };
        bucket.create(replicas).await?;
    }
    let subject = format!("{}epoch", bucket.prefix);
    if replicas.is_some() && bucket.read(&subject).await?.is_none() {
        let epoch = format!("{:016x}", fastrand::u64(..));
        in_time(bucket.swap(&subject, None, Some(epoch.into()))).await?;
    }
    let entry = bucket.read(&subject).await?;
    if entry.is_none() && replicas.is_some() {
        return Err(Failure::Other("the bucket lost a key that was just written".into()));
    }
    Ok(entry.map(|entry| escape(&String::from_utf8_lossy(&entry.value))))
}

/// Tries again until the failure is one that waiting does not cure, or an election should be over.
async fn persist<T, F>(dialled: &Dialled, attempt: impl Fn() -> F) -> Result<T, BusError>
where
    F: Future<Output = Result<T, Failure>>,
{
    let deadline = Instant::now() + ELECTION_LASTS;
    loop {
        let failure = match attempt().await {
            Ok(value) => return Ok(value),
            Err(failure) => failure,
        };
        if let Some(error) = lasting_error(dialled, &failure) {
            return Err(error);
        }
        if Instant::now() >= deadline {
            let message = format!(
                "JetStream at {} was not ready within {} s: {failure}. Most of its servers must run, \
                 and to make a bucket as many as it has replicas, which are 3 unless you set them",
                dialled.shown,
                ELECTION_LASTS.as_secs(),
            );
            return Err(BusError::new(BusErrorKind::Unavailable, message));
        }
        sleep(RETRY_AFTER).await;
    }
}

fn lasting_error(dialled: &Dialled, failure: &Failure) -> Option<BusError> {
    let shown = &dialled.shown;
    if let Some(forbidden) = dialled.forbidden.get() {
        let message = format!(
            "NATS at {shown} refuses this user ({forbidden}). Let it publish to $JS.API.>, $KV.> and \
             xmldef.>, and subscribe to _INBOX.> and xmldef.>"
        );
        return Some(BusError::new(BusErrorKind::Refused, message));
    }
    if failure.is(ErrorCode::JETSTREAM_NOT_ENABLED)
        || failure.is(ErrorCode::JETSTREAM_NOT_ENABLED_FOR_ACCOUNT)
        || (matches!(failure, Failure::NoResponders) && !dialled.client.server_info().jetstream)
    {
        let message = format!(
            "NATS at {shown} has JetStream turned off. Start it as `nats-server -js`, and if it has \
             accounts, enable JetStream for this one"
        );
        return Some(BusError::new(BusErrorKind::NoJetStream, message));
    }
    if failure.is(ErrorCode::STREAM_REPLICAS_NOT_SUPPORTED) {
        let message =
            format!("NATS at {shown} is a lone server, so a bucket can have only 1 replica");
        return Some(BusError::new(BusErrorKind::Invalid, message));
    }
    let is_over_a_limit = failure.is(ErrorCode::MAXIMUM_STREAMS_LIMIT)
        || failure.is(ErrorCode::STREAM_MAX_BYTES_REQUIRED)
        || failure.is(ErrorCode::ACCOUNT_RESOURCES_EXCEEDED)
        || failure.is(ErrorCode::STORAGE_RESOURCES_EXCEEDED);
    if is_over_a_limit {
        let message =
            format!("NATS at {shown} has no room for the bucket: {failure}. Raise its limits");
        return Some(BusError::new(BusErrorKind::Invalid, message));
    }
    None
}

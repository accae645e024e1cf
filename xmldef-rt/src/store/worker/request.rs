//! What the game can ask of the store's task.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::Instant;

use super::errand::Errand;
use crate::store::commit::clock::Moment;
use crate::store::commit::row_state::SharedRow;
use crate::store::commit::write::Write;
use crate::store::error::{Result, StoreError};
use crate::store::query::select::{Answer, Select};
use crate::store::query::{Filter, Ownership};
use crate::store::row_id::RowId;
use crate::store::table::{Encoded, StoredTable};
use crate::store::task::PATIENCE;

pub(in crate::store) enum Request {
    Write(Write),
    Read(Read),
    #[cfg_attr(not(feature = "node"), allow(dead_code))]
    Errand(Errand),
    Flush(Flush),
}

pub(in crate::store) struct Read {
    pub table: Arc<StoredTable>,
    pub target: Target,
    pub reply: ReadReply,
    pub claim: Option<Claim>,
    /// Whether its claim may have landed. It then waits for the database, however long that takes.
    pub is_in_doubt: bool,
    pub place: Moment,
    pub queued_at: Instant,
}

/// From whom the row that a read loads is taken.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "node"), allow(dead_code))]
pub(in crate::store) enum Claim {
    /// From any other process that has it.
    Forced,
    /// From this store, or from exactly this ownership.
    Permitted(Option<Ownership>),
}

pub(in crate::store) enum Target {
    Row(RowId),
    /// A row that was not found, but that an earlier write may yet create.
    NewRow(RowId),
    Matching(Filter),
    All,
    Select(Box<Select>),
}

pub(in crate::store) type Loaded = (Arc<SharedRow>, Encoded);

/// What has come of loading one row.
#[cfg_attr(not(feature = "node"), allow(dead_code))]
pub(in crate::store) enum Lookup {
    Loaded(Loaded),
    Missing,
    /// The claim's permit does not cover this ownership.
    Theirs(Ownership),
}

pub(in crate::store) enum ReadReply {
    #[cfg_attr(not(feature = "node"), allow(dead_code))]
    Lookup(oneshot::Sender<Result<Lookup>>),
    FirstRow(oneshot::Sender<Result<Option<Loaded>>>),
    Ids(oneshot::Sender<Result<Vec<RowId>>>),
    Answer(oneshot::Sender<Result<Answer>>),
}

pub(in crate::store) struct Flush {
    pub reply: oneshot::Sender<Result>,
    pub place: Moment,
    pub queued_at: Instant,
}

impl Request {
    pub fn place(&self) -> Moment {
        match self {
            Self::Write(write) => write.place,
            Self::Read(read) => read.place,
            Self::Errand(errand) => errand.place,
            Self::Flush(flush) => flush.place,
        }
    }

    /// When a read or an errand was queued, and how long it may be held up, unless it has to wait on.
    pub fn patience(&self) -> Option<(Instant, Duration)> {
        match self {
            Self::Read(read) if !read.is_in_doubt => Some((read.queued_at, PATIENCE)),
            Self::Errand(errand) => Some((errand.queued_at, errand.patience?)),
            Self::Read(_) | Self::Write(_) | Self::Flush(_) => None,
        }
    }

    /// Whether it is a claim, a reservation or a search for calls, by which nodes work together.
    pub fn is_of_cluster(&self) -> bool {
        match self {
            Self::Read(read) => matches!(read.claim, Some(Claim::Permitted(_))),
            Self::Errand(errand) => errand.subject.is_some(),
            Self::Write(_) | Self::Flush(_) => false,
        }
    }

    pub fn set_place(&mut self, place: Moment) {
        match self {
            Self::Write(write) => write.place = place,
            Self::Read(read) => read.place = place,
            Self::Errand(errand) => errand.place = place,
            Self::Flush(flush) => flush.place = place,
        }
    }
}

impl Read {
    pub fn new(table: Arc<StoredTable>, target: Target, reply: ReadReply) -> Self {
        Self {
            table,
            target,
            reply,
            claim: None,
            is_in_doubt: false,
            place: Moment::default(),
            queued_at: Instant::now(),
        }
    }

    pub fn answer_with_row(self, lookup: Lookup) {
        match (self.reply, lookup) {
            (ReadReply::Lookup(reply), lookup) => drop(reply.send(Ok(lookup))),
            (ReadReply::FirstRow(reply), Lookup::Loaded(row)) => drop(reply.send(Ok(Some(row)))),
            (ReadReply::FirstRow(reply), _) => drop(reply.send(Ok(None))),
            (ReadReply::Ids(_) | ReadReply::Answer(_), _) => {}
        }
    }

    pub fn fail(self, error: StoreError) {
        match self.reply {
            ReadReply::Lookup(reply) => drop(reply.send(Err(error))),
            ReadReply::FirstRow(reply) => drop(reply.send(Err(error))),
            ReadReply::Ids(reply) => drop(reply.send(Err(error))),
            ReadReply::Answer(reply) => drop(reply.send(Err(error))),
        }
    }
}

/// Waits for the reply to a request.
pub(in crate::store) async fn receive<T>(answer: oneshot::Receiver<Result<T>>) -> Result<T> {
    answer.await.unwrap_or_else(|_| Err(StoreError::stopped()))
}

impl Flush {
    pub fn new(reply: oneshot::Sender<Result>) -> Self {
        Self { reply, place: Moment::default(), queued_at: Instant::now() }
    }
}

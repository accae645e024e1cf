//! What the game can ask of the store's task.

use std::sync::Arc;

use tokio::sync::oneshot;
use tokio::time::Instant;

use crate::store::commit::clock::Moment;
use crate::store::commit::row_state::SharedRow;
use crate::store::commit::write::Write;
use crate::store::error::{Result, StoreError};
use crate::store::numbers::Numbers;
use crate::store::query::Filter;
use crate::store::query::select::{Answer, Select};
use crate::store::row_id::RowId;
use crate::store::table::{Encoded, StoredTable};

pub(in crate::store) enum Request {
    Write(Write),
    Read(Read),
    #[cfg_attr(not(feature = "node"), allow(dead_code))]
    Draw(Draw),
    Flush(Flush),
}

pub(in crate::store) struct Read {
    pub table: Arc<StoredTable>,
    pub target: Target,
    pub reply: ReadReply,
    /// Whether the row that it loads is taken from any other process that has it.
    pub claims: bool,
    pub place: Moment,
    pub queued_at: Instant,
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

pub(in crate::store) enum ReadReply {
    FirstRow(oneshot::Sender<Result<Option<Loaded>>>),
    Ids(oneshot::Sender<Result<Vec<RowId>>>),
    Answer(oneshot::Sender<Result<Answer>>),
}

pub(in crate::store) struct Draw {
    pub numbers: Numbers,
    pub reply: oneshot::Sender<Result<Vec<i64>>>,
    pub place: Moment,
    pub queued_at: Instant,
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
            Self::Draw(draw) => draw.place,
            Self::Flush(flush) => flush.place,
        }
    }

    pub fn set_place(&mut self, place: Moment) {
        match self {
            Self::Write(write) => write.place = place,
            Self::Read(read) => read.place = place,
            Self::Draw(draw) => draw.place = place,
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
            claims: false,
            place: Moment::default(),
            queued_at: Instant::now(),
        }
    }

    pub fn fail(self, error: StoreError) {
        match self.reply {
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

#[cfg(feature = "node")]
impl Draw {
    pub fn new(numbers: Numbers, reply: oneshot::Sender<Result<Vec<i64>>>) -> Self {
        Self { numbers, reply, place: Moment::default(), queued_at: Instant::now() }
    }
}

impl Flush {
    pub fn new(reply: oneshot::Sender<Result>) -> Self {
        Self { reply, place: Moment::default(), queued_at: Instant::now() }
    }
}

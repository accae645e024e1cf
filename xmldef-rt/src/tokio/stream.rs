//! The two ends of a stream.

use std::marker::PhantomData;
use std::ops::ControlFlow;
use std::sync::Arc;

use bytes::Bytes;
use tokio::sync::mpsc::UnboundedReceiver;

use super::body::{decode_answer, success};
use super::claims::Reservation;
use super::endpoint::{Endpoint, Progress, task_stopped};
use super::peer::Pending;
use super::remote::{self, Remote};
use crate::base::Limits;
use crate::connection::{Answer, Code, Failure, Status};
use crate::message::Message;
use crate::message::route::StreamRoute;

/// Where a stream's handler puts its items. The stream ends when the handler returns.
pub struct ItemSender<Item> {
    raw: RawItems,
    item: PhantomData<fn(&Item)>,
}

pub(crate) struct RawItems {
    pub(super) endpoint: Arc<Endpoint>,
    pub(super) id: u64,
}

impl<Item: Message> ItemSender<Item> {
    pub(super) fn new(raw: RawItems) -> Self {
        Self { raw, item: PhantomData }
    }

    /// Sends an item, and waits first if the reader is 64 items behind or has much to read.
    ///
    /// It fails with `BUSY` if the items that wait for this reader would take more than its memory.
    pub async fn send(&self, item: &Item) -> Result<(), Status> {
        self.raw.send(&item.encode_to_vec()).await
    }
}

impl RawItems {
    pub(crate) async fn send(&self, body: &[u8]) -> Result<(), Status> {
        // A handler whose reader keeps up would otherwise never yield.
        tokio::task::coop::consume_budget().await;
        let attempt = || match self.endpoint.update(|state| state.session.item(self.id, body)) {
            Ok(false) => None,
            outcome => Some(outcome.map(drop)),
        };
        if let Some(outcome) = attempt() {
            return outcome;
        }
        // The handler keeps the item, and we its encoding.
        let mut memory = Reservation::new(&self.endpoint, 0);
        if !memory.try_add(2 * body.len()) {
            return Err(Status::new(Code::BUSY, "too many items wait for this reader"));
        }
        self.endpoint.wait_for(attempt).await
    }
}

/// The items of a stream that this side opened. Dropping it cancels the stream.
pub struct Items<R, End: Remote = remote::Server> {
    raw: RawStream<End>,
    route: PhantomData<R>,
}

impl<R: StreamRoute, End: Remote> Items<R, End> {
    pub(super) fn new(raw: RawStream<End>) -> Self {
        Self { raw, route: PhantomData }
    }

    /// The next item, or `None` at the end. After a failure the stream is at its end.
    pub async fn next(&mut self) -> Result<Option<R::Item>, Failure<R::Error>> {
        let limits = self.raw.limits;
        match self.raw.next().await {
            ControlFlow::Continue(body) => {
                decode_answer::<End, _>(&body, limits).map(Some).map_err(|status| {
                    self.raw.pending = None;
                    Failure::Status(status)
                })
            }
            ControlFlow::Break(answer) => success::<End, _>(answer, limits).map(|_| None),
        }
    }
}

/// [`Items`] before they are decoded.
#[doc(hidden)]
pub struct RawStream<End: Remote> {
    /// `None` once the end has been handed out.
    pending: Option<Result<Pending<End>, Status>>,
    receiver: UnboundedReceiver<Progress>,
    limits: Limits,
}

impl<End: Remote> RawStream<End> {
    pub(super) fn new(
        pending: Result<Pending<End>, Status>,
        receiver: UnboundedReceiver<Progress>,
        limits: Limits,
    ) -> Self {
        Self { pending: Some(pending), receiver, limits }
    }

    /// An item, or the end.
    pub async fn next(&mut self) -> ControlFlow<Answer<Bytes>, Bytes> {
        let answer = match &self.pending {
            None => Answer::Done(Bytes::new()),
            Some(Err(status)) => Answer::Status(status.clone()),
            Some(Ok(pending)) => match self.receiver.recv().await {
                Some(Progress::Item(body)) => {
                    pending.consumed_item();
                    return ControlFlow::Continue(body);
                }
                Some(Progress::End(answer)) => answer,
                None => Answer::Status(task_stopped()),
            },
        };
        self.pending = None;
        ControlFlow::Break(answer)
    }
}

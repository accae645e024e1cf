//! A client's calls that wait for their answers.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::mem;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use super::Replicas;
use super::listener::guarded;
use crate::base::Limits;
use crate::entity::definition::TwoWay;
use crate::entity::ids::EntityId;
use crate::entity::record::{RefusalReason, outcome};
use crate::entity::schema::Address;
use crate::message::route::Body;

/// How many asks may be unanswered at once.
const MAX_UNANSWERED: usize = 4096;

/// Why a client's ask got no response.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AskError<E> {
    /// The method answered with its declared `error`, and its turn was undone.
    Declared(E),
    /// The server did not run the call, or undid it.
    Refused(RefusalReason),
    /// The call never left: the server's version has no such method, 4,096 asks are unanswered, the
    /// call is too large, or the connection had ended.
    NotSent,
    /// The call may have taken effect: the connection ended before its answer, the server is too old
    /// to answer, or its response does not decode.
    OutcomeUnknown,
}

/// The bytes of the response, or why there is none.
pub(super) type RawAnswer<'a> = Result<&'a [u8], AskError<&'a [u8]>>;

type Callback = Box<dyn FnOnce(&Replicas, RawAnswer<'_>) + Send>;

#[derive(Default)]
pub(super) struct Asks {
    /// By token.
    unanswered: BTreeMap<u32, Callback>,
    last_token: u32,
    /// They are told later, as a callback that asks again would otherwise call itself.
    unsent: VecDeque<Callback>,
}

impl Asks {
    /// Never 0, which an old server's refusal could not be told from.
    fn next_token(&mut self) -> u32 {
        loop {
            self.last_token = self.last_token % u32::MAX + 1;
            if !self.unanswered.contains_key(&self.last_token) {
                return self.last_token;
            }
        }
    }
}

/// Reads the outcome byte and the message of an Answer record.
pub(super) fn read_answer(outcome: u8, message: &[u8]) -> RawAnswer<'_> {
    match outcome {
        outcome::RESPONSE => Ok(message),
        outcome::DECLARED_ERROR => Err(AskError::Declared(message)),
        reason => Err(AskError::Refused(RefusalReason::from_byte(reason))),
    }
}

pub(super) fn decode_answer<M: TwoWay>(
    answer: RawAnswer<'_>,
) -> Result<M::Returns, AskError<M::Error>> {
    fn decode<B: Body>(bytes: &[u8]) -> Option<B> {
        B::decode_body(bytes, Limits::DEFAULT, false).ok()
    }
    match answer {
        Ok(response) => decode(response).ok_or(AskError::OutcomeUnknown),
        Err(AskError::Declared(error)) => Err(match decode(error) {
            Some(error) => AskError::Declared(error),
            // A newer server's error. Whatever it says, the call was undone.
            None => AskError::Refused(RefusalReason::Failed),
        }),
        Err(AskError::Refused(reason)) => Err(AskError::Refused(reason)),
        Err(AskError::NotSent) => Err(AskError::NotSent),
        Err(AskError::OutcomeUnknown) => Err(AskError::OutcomeUnknown),
    }
}

impl Replicas {
    /// Asks by name and bytes what [`Replica::ask`](super::Replica::ask) asks by type.
    ///
    /// `method` is such as `base.buy` or `combat.cell.strike`. One with no response answers with no bytes.
    pub fn ask_untyped(
        &self,
        id: EntityId,
        method: &str,
        arguments: &[u8],
        then: impl FnOnce(&Self, Result<&[u8], AskError<&[u8]>>) + Send + 'static,
    ) {
        let method = self.numbering(id).and_then(|numbering| {
            let entity_type = &self.model.types[numbering.kind];
            Some(entity_type.methods[entity_type.method(method)?].address)
        });
        self.ask(id, method, |call| call.extend_from_slice(arguments), Box::new(then));
    }

    /// An ask with no call in it. The server refuses it, behind all that it has to send so far.
    #[cfg(feature = "node")]
    pub(crate) fn echo(&self) -> PendingAnswer<(), ()> {
        use crate::entity::record::{CallHeader, NOBODY};

        let (sender, pending) = PendingAnswer::new();
        let mut asks = self.asks.borrow_mut();
        let token = asks.next_token();
        asks.unanswered.insert(token, Box::new(|_, _| sender.send(Ok(()))));
        let mut call = Vec::new();
        CallHeader { entity: NOBODY, method: 0, token: Some(token) }.write(&mut call);
        self.outbox.borrow_mut().send(call);
        pending
    }

    pub(super) fn ask(
        &self,
        id: EntityId,
        method: Option<Address>,
        write_arguments: impl FnOnce(&mut Vec<u8>),
        callback: Callback,
    ) {
        let mut asks = self.asks.borrow_mut();
        let token = asks.next_token();
        let has_room = asks.unanswered.len() < MAX_UNANSWERED;
        if has_room
            && method.is_some_and(|method| self.send(id, method, Some(token), write_arguments))
        {
            asks.unanswered.insert(token, callback);
        } else {
            asks.unsent.push_back(callback);
        }
    }

    /// Says whether an ask was waiting under this token.
    pub(super) fn tell_answer(&mut self, token: u32, answer: RawAnswer<'_>) -> bool {
        let Some(callback) = self.asks.get_mut().unanswered.remove(&token) else { return false };
        guarded(|| callback(self, answer));
        true
    }

    /// Tells the asks that could not be sent. Those that their callbacks make wait for the next time.
    pub(crate) fn tell_unsent_asks(&mut self) {
        let unsent = mem::take(&mut self.asks.get_mut().unsent);
        for token in mem::take(&mut self.outbox.get_mut().unsent_tokens) {
            self.tell_answer(token, Err(AskError::NotSent));
        }
        for callback in unsent {
            guarded(|| callback(self, Err(AskError::NotSent)));
        }
    }

    /// Tells each ask that no answer will come.
    pub(super) fn give_up_asks(&mut self) {
        self.tell_unsent_asks();
        for callback in mem::take(&mut self.asks.get_mut().unanswered).into_values() {
            guarded(|| callback(self, Err(AskError::OutcomeUnknown)));
        }
    }
}

/// The answer to [`Replica::ask_async`](super::Replica::ask_async). It borrows nothing.
///
/// It is ready once the replicas have been given the answer, so keep calling `Uplink::exchange` or
/// [`Replicas::receive`] while you wait. Dropping it does not take the call back.
#[must_use = "the answer says whether the call took effect"]
pub struct PendingAnswer<Response, Error>(Arc<Mutex<Slot<Response, Error>>>);

struct Slot<Response, Error> {
    answer: Option<Result<Response, AskError<Error>>>,
    waker: Option<Waker>,
}

/// Fills the slot when it is dropped, so that nobody waits for replicas that are gone.
pub(super) struct AnswerSender<Response, Error> {
    pending: PendingAnswer<Response, Error>,
    answer: Result<Response, AskError<Error>>,
}

impl<Response, Error> PendingAnswer<Response, Error> {
    pub(super) fn new() -> (AnswerSender<Response, Error>, Self) {
        let slot = Arc::new(Mutex::new(Slot { answer: None, waker: None }));
        (
            AnswerSender { pending: Self(slot.clone()), answer: Err(AskError::OutcomeUnknown) },
            Self(slot),
        )
    }

    /// Takes the answer if it has come, for a loop that does not await.
    pub fn try_take(&mut self) -> Option<Result<Response, AskError<Error>>> {
        self.slot().answer.take()
    }

    fn slot(&self) -> MutexGuard<'_, Slot<Response, Error>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<Response, Error> AnswerSender<Response, Error> {
    pub fn send(mut self, answer: Result<Response, AskError<Error>>) {
        self.answer = answer;
    }
}

impl<Response, Error> Drop for AnswerSender<Response, Error> {
    fn drop(&mut self) {
        let mut slot = self.pending.slot();
        slot.answer = Some(mem::replace(&mut self.answer, Err(AskError::OutcomeUnknown)));
        let waker = slot.waker.take();
        drop(slot);
        if let Some(waker) = waker {
            waker.wake();
        }
    }
}

impl<Response, Error> Future for PendingAnswer<Response, Error> {
    type Output = Result<Response, AskError<Error>>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let mut slot = self.slot();
        if let Some(answer) = slot.answer.take() {
            return Poll::Ready(answer);
        }
        slot.waker = Some(context.waker().clone());
        Poll::Pending
    }
}

impl<Response, Error> fmt::Debug for PendingAnswer<Response, Error> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PendingAnswer").finish_non_exhaustive()
    }
}

impl<E: fmt::Debug> fmt::Display for AskError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Declared(error) => write!(f, "the method answered with {error:?}"),
            Self::Refused(reason) => write!(f, "the server refused the call: {reason}"),
            Self::NotSent => f.write_str("the call could not be sent"),
            Self::OutcomeUnknown => {
                f.write_str("no answer came, so the call may have taken effect")
            }
        }
    }
}

impl<E: fmt::Debug> std::error::Error for AskError<E> {}

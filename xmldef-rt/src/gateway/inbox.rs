//! The connections' side of a gateway: what they leave for the game loop, with each call decoded already.

use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

use tokio::sync::Notify;

use super::order::Progress;
use crate::entity::ClientId;
use crate::entity::record::{Put, RefusalReason};
use crate::entity::world::{ClientCall, Directory};
use crate::tokio::claims::UnstartedEntityCall;
use crate::tokio::endpoint::now;
use crate::tokio::throttle::Verdict;
use crate::tokio::{Peer, Request};

/// What keeping one call takes beside its arguments.
const CALL_BYTES: usize = 128;

pub(super) enum Message {
    Admitted(Peer),
    Call(ClientId, WaitingCall),
    /// The client's connection has ended, and no call of its own will follow.
    Finished(ClientId),
}

pub(super) struct WaitingCall {
    pub call: ClientCall,
    /// Whether the client was so far over its share that the call was not even decoded.
    pub is_refused: bool,
    pub claim: UnstartedEntityCall,
}

#[derive(Default)]
pub(super) struct Inbox {
    /// Each client's calls here are bounded by its memory, and by their number.
    messages: Mutex<Vec<Message>>,
    pub arrival: Notify,
    /// The world's, once the gateway has met it.
    directory: RwLock<Option<Directory>>,
    pub progress: Arc<Progress>,
}

impl Inbox {
    fn messages(&self) -> MutexGuard<'_, Vec<Message>> {
        self.messages.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn post(&self, message: Message) {
        self.messages().push(message);
        self.arrival.notify_one();
    }

    pub fn take(&self) -> Vec<Message> {
        mem::take(&mut *self.messages())
    }

    /// Whether the client's admission still waits here.
    pub fn is_admitting(&self, client: ClientId) -> bool {
        let messages = self.messages();
        messages
            .iter()
            .any(|message| matches!(message, Message::Admitted(peer) if peer.id() == client.0))
    }

    fn directory(&self) -> Option<Directory> {
        self.directory.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Says whether it is of another world than the last.
    pub fn set_directory(&self, directory: &Directory) -> bool {
        let is_new = self.directory().is_none_or(|known| !known.is_same(directory));
        if is_new {
            *self.directory.write().unwrap_or_else(PoisonError::into_inner) =
                Some(directory.clone());
        }
        is_new
    }

    pub fn admit(self: &Arc<Self>, peer: Peer) {
        let client = ClientId(peer.id());
        let is_new = peer.endpoint.update(|state| {
            let is_new = !state.session.has_barrier();
            if is_new {
                state.session.set_barrier(self.progress.barrier(client));
                state.session.log_in();
                // Under the connection's lock, so that none of its calls comes first.
                self.post(Message::Admitted(peer.clone()));
            }
            is_new
        });
        if is_new {
            let inbox = Arc::downgrade(self);
            peer.endpoint.when_finished(move |_, _| {
                if let Some(inbox) = inbox.upgrade() {
                    inbox.post(Message::Finished(client));
                }
            });
        }
    }

    /// Runs on the connection's task, so the client pays for the decoding and the tick does not.
    pub fn receive(&self, Request { peer, body, limits, .. }: Request) {
        let state = peer.endpoint.lock();
        let is_admitted = state.session.has_barrier();
        let is_refused = state.verdict(now()) == Verdict::Refuse;
        drop(state);
        if !is_admitted {
            return refuse_stranger(&peer, &body);
        }
        let call = match self.directory() {
            Some(directory) if !is_refused => directory.decode(&body, limits),
            _ => ClientCall::undecoded(&body),
        };
        let memory = CALL_BYTES + call.arguments.as_ref().map_or(0, |arguments| arguments.memory);
        let claim = UnstartedEntityCall::new(&peer.endpoint, memory);
        self.post(Message::Call(ClientId(peer.id()), WaitingCall { call, is_refused, claim }));
    }
}

/// A peer that was not admitted sees nothing, so the world need not hear of its call.
fn refuse_stranger(peer: &Peer, call: &[u8]) {
    let mut record = Vec::new();
    let header = ClientCall::undecoded(call).header.unwrap_or_default();
    header.put_refusal(RefusalReason::NotInView, &mut record);
    let mut packet = Vec::new();
    packet.put_delimited(&record);
    peer.endpoint.update(|state| state.session.write_entities(&packet));
}

//! Answers that a method gives in a later turn, as a script's does if it waits.

use std::mem;
use std::sync::mpsc::{Receiver, Sender, channel};

use rustc_hash::FxHashMap;

use super::delivery::Answer;
use super::guard::AskingClient;
use super::journal::Entry;
use super::{Returned, Undone, World};

/// A promise's number, and its answer unless the method has failed.
type Settlement = (u64, Option<Returned>);

/// An answer that is owed. The asker is told when this is dropped, so no failure leaves it waiting.
pub(crate) struct Promise {
    number: u64,
    answer: Option<Returned>,
    settled: Sender<Settlement>,
}

/// A response whose turn may yet be undone.
pub(super) struct Fulfilment {
    promise: Promise,
    response: Returned,
}

pub(super) enum Asker {
    Client(AskingClient),
    Part(Answer),
}

pub(super) struct Promises {
    /// By the number of the promise.
    pub askers: FxHashMap<u64, Asker>,
    last_number: u64,
    sender: Sender<Settlement>,
    settled: Receiver<Settlement>,
    is_telling: bool,
}

impl Default for Promises {
    fn default() -> Self {
        let (sender, settled) = channel();
        Self { askers: FxHashMap::default(), last_number: 0, sender, settled, is_telling: false }
    }
}

impl Promise {
    /// What the method returns for now.
    pub fn returned(&self) -> Returned {
        Returned::Later(self.number)
    }
}

impl Drop for Promise {
    fn drop(&mut self) {
        // A world that is gone has no askers.
        let _ = self.settled.send((self.number, self.answer.take()));
    }
}

impl Fulfilment {
    pub fn commit(mut self) {
        self.promise.answer = Some(self.response);
    }
}

impl World {
    pub(crate) fn promise(&mut self) -> Promise {
        self.promises.last_number += 1;
        let settled = self.promises.sender.clone();
        Promise { number: self.promises.last_number, answer: None, settled }
    }

    /// Gives a response if the open turn is kept, or gives a declared error and undoes that turn.
    pub(crate) fn keep_promise(&mut self, mut promise: Promise, answer: Returned) {
        if let Returned::Error(_) = answer {
            self.fail_turn(Undone::DeclaredError);
            promise.answer = Some(answer);
        } else {
            self.record(Entry::Fulfilment(Box::new(Fulfilment { promise, response: answer })));
        }
    }

    pub(super) fn await_promise(&mut self, number: u64, asker: Asker) {
        self.promises.askers.insert(number, asker);
        self.record(Entry::Asker(number));
    }

    /// Tells the askers whose promises have ended. No turn may be open.
    pub(super) fn tell_askers(&mut self) {
        // Each part is told in a turn, whose end comes here again.
        if mem::replace(&mut self.promises.is_telling, true) {
            return;
        }
        while let Ok((number, returned)) = self.promises.settled.try_recv() {
            match self.promises.askers.remove(&number) {
                Some(Asker::Client(asker)) => self.answer_late(asker, returned),
                Some(Asker::Part(answer)) => self.run_callback(Answer { returned, ..answer }),
                None => {}
            }
        }
        self.promises.is_telling = false;
    }
}

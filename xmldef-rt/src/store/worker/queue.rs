//! The requests that wait for the store's task, in the order in which they were made.

use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use tokio::sync::{Notify, mpsc};

use super::request::Request;
use crate::store::commit::clock::Moment;
use crate::store::commit::failure::Untold;
use crate::store::commit::write::Write;

/// The game's end of the queue. The task ends when the last is dropped and nothing is left to do.
#[derive(Clone)]
pub(in crate::store) struct Sender {
    queue: Arc<Mutex<Queue>>,
    bell: mpsc::Sender<()>,
    #[cfg(feature = "node")]
    abandonment: Arc<Notify>,
    pub untold: Arc<Untold>,
}

/// The task's end of the queue.
pub(super) struct Receiver {
    queue: Arc<Mutex<Queue>>,
    bell: mpsc::Receiver<()>,
    /// Tells the task to stop wherever it is.
    pub abandonment: Arc<Notify>,
}

#[derive(Default)]
struct Queue {
    requests: Vec<Request>,
    /// By row, the index of a lone save into which its next one can be merged. So a
    /// game that saves each tick does not fill its memory while the database is away.
    open_saves: FxHashMap<Moment, usize>,
    is_closed: bool,
}

pub(super) fn channel(untold: Arc<Untold>) -> (Sender, Receiver) {
    let queue = Arc::<Mutex<Queue>>::default();
    let (ringer, bell) = mpsc::channel(1);
    let abandonment = Arc::<Notify>::default();
    let sender = Sender {
        queue: queue.clone(),
        bell: ringer,
        #[cfg(feature = "node")]
        abandonment: abandonment.clone(),
        untold,
    };
    (sender, Receiver { queue, bell, abandonment })
}

impl Sender {
    /// If the task has stopped, the request is dropped, which its waiter notices.
    pub fn send(&self, mut request: Request) {
        let mut queue = lock(&self.queue);
        if !queue.is_closed {
            request.set_place(Moment::now());
            queue.push(request);
            let _ = self.bell.try_send(());
        }
    }

    /// Drops all requests, those to come too, and stops the task.
    #[cfg(feature = "node")]
    pub fn abandon(&self) {
        close(&self.queue);
        self.abandonment.notify_one();
    }

    pub fn is_of_same_store(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.queue, &other.queue)
    }
}

impl Receiver {
    /// Waits for a new request, and returns false if none can come any more.
    pub async fn wait(&mut self) -> bool {
        self.bell.recv().await.is_some()
    }

    pub fn take_all(&self) -> Vec<Request> {
        let mut queue = lock(&self.queue);
        queue.open_saves.clear();
        mem::take(&mut queue.requests)
    }

    /// Puts requests that were taken back in front of the newer ones.
    pub fn put_back(&self, requests: Vec<Request>) {
        if requests.is_empty() {
            return;
        }
        let mut rebuilt = Queue::default();
        for request in requests {
            rebuilt.push(request);
        }
        let mut queue = lock(&self.queue);
        if queue.is_closed {
            return;
        }
        for request in mem::take(&mut queue.requests) {
            rebuilt.push(request);
        }
        *queue = rebuilt;
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        close(&self.queue);
    }
}

impl Queue {
    fn push(&mut self, mut request: Request) {
        match &mut request {
            Request::Write(write) => {
                if let Some(earlier) = self.save_to_merge_with(write) {
                    earlier.operations = mem::take(&mut write.operations);
                    earlier.made_at = write.made_at;
                    earlier.waiters.retain(|waiter| !waiter.is_closed());
                    earlier.waiters.append(&mut write.waiters);
                    return;
                }
                if let Some((row, _)) = write.lone_save() {
                    self.open_saves.insert(row.key, self.requests.len());
                } else {
                    for operation in &write.operations {
                        self.open_saves.remove(&operation.row.key);
                    }
                }
            }
            // A read must not see what is saved after it.
            Request::Read(_) => self.open_saves.clear(),
            Request::Errand(_) | Request::Flush(_) => {}
        }
        self.requests.push(request);
    }

    fn save_to_merge_with(&mut self, write: &Write) -> Option<&mut Write> {
        let (row, snapshot) = write.lone_save()?;
        let Request::Write(earlier) = &mut self.requests[*self.open_saves.get(&row.key)?] else {
            return None;
        };
        let (_, earlier_snapshot) = earlier.lone_save()?;
        // A unique value may be one that another row gives up between the two.
        for (at, column) in row.table.columns.iter().enumerate() {
            if column.is_unique() && snapshot[at] != earlier_snapshot[at] {
                return None;
            }
        }
        Some(earlier)
    }
}

fn close(queue: &Mutex<Queue>) {
    *lock(queue) = Queue { is_closed: true, ..Queue::default() };
}

fn lock(queue: &Mutex<Queue>) -> MutexGuard<'_, Queue> {
    queue.lock().unwrap_or_else(PoisonError::into_inner)
}

//! Keeping a large request from holding up the other connections of its thread while it is decoded.

use std::sync::Mutex;

use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::task::block_in_place;

/// A request of this size can take a millisecond to decode.
const LARGE_BYTES: usize = 32 << 10;

/// One at a time, as a request's memory is counted only once it is decoded.
static SPARE_THREAD: Mutex<()> = Mutex::new(());

tokio::task_local! {
    /// Set in the tasks that we spawn. Another may be in a `LocalSet`, where `block_in_place` panics.
    static IS_OUR_TASK: ();
}

/// Spawns a connection's task, in which [`start_request`] may use the spare thread.
pub(super) fn spawn(connection: impl Future<Output = ()> + Send + 'static) {
    tokio::spawn(IS_OUR_TASK.scope((), connection));
}

/// Runs `start`. If the request is large, this thread's other tasks move to another meanwhile.
pub(super) fn start_request<T>(len: usize, start: impl FnOnce() -> T) -> T {
    if len >= LARGE_BYTES
        && IS_OUR_TASK.try_with(|()| ()).is_ok()
        && Handle::current().runtime_flavor() == RuntimeFlavor::MultiThread
        && let Ok(_turn) = SPARE_THREAD.try_lock()
    {
        return block_in_place(start);
    }
    start()
}

//! Runs handlers one turn at a time on a thread of their own, so that a long turn holds up only Lua.

use std::collections::VecDeque;
use std::future::pending;
use std::mem;
use std::sync::Arc;

use async_task::{Builder, Runnable};
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tracing::instrument::WithSubscriber;

#[derive(Clone, Default)]
pub(super) struct Executor(Arc<Mutex<Queue>>);

#[derive(Default)]
struct Queue {
    ready: VecDeque<Runnable>,
    has_worker: bool,
}

/// Borrows one of tokio's blocking threads for as long as a handler is ready.
struct Worker(Option<Executor>);

impl Executor {
    /// Dropping the task cancels `handler` between two of its turns.
    pub fn spawn<T: Send + 'static, Handler: Future<Output = T> + Send + 'static>(
        &self,
        handler: Handler,
    ) -> impl Future<Output = T> + Send + use<T, Handler> {
        let handler = handler.with_current_subscriber();
        let executor = self.clone();
        let runtime = Handle::current();
        let schedule = move |runnable| executor.schedule(runnable, &runtime);
        let (runnable, task) = Builder::new().propagate_panic(true).spawn(|_| handler, schedule);
        runnable.schedule();
        async move {
            match task.fallible().await {
                Some(output) => output,
                // The runtime is shutting down. It has dropped the handler, and will drop its caller.
                None => pending().await,
            }
        }
    }

    fn schedule(&self, runnable: Runnable, runtime: &Handle) {
        let mut queue = self.0.lock();
        queue.ready.push_back(runnable);
        if !mem::replace(&mut queue.has_worker, true) {
            drop(queue);
            let mut worker = Worker(Some(self.clone()));
            runtime.spawn_blocking(move || worker.work(|runnable| _ = runnable.run()));
        }
    }

    /// The next handler that is ready. With none, the worker is done.
    fn next(&self) -> Option<Runnable> {
        let mut queue = self.0.lock();
        let next = queue.ready.pop_front();
        queue.has_worker = next.is_some();
        next
    }
}

impl Worker {
    fn work(&mut self, run: impl Fn(Runnable)) {
        if let Some(executor) = self.0.take() {
            while let Some(runnable) = executor.next() {
                run(runnable);
            }
        }
    }
}

/// A runtime that is shutting down drops the worker unused. The handlers must then be dropped too.
impl Drop for Worker {
    fn drop(&mut self) {
        self.work(drop);
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::Executor;

    #[test]
    fn a_handler_that_a_shutdown_has_dropped_does_not_panic_its_caller() {
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        let handle = runtime.handle().clone();
        drop(runtime);
        let _inside = handle.enter();
        assert_eq!(Executor::default().spawn(async {}).now_or_never(), None);
    }
}

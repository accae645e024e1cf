//! A queued task, whatever its type.

use std::pin::Pin;
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::Instant;

use crate::store::commit::clock::Moment;
use crate::store::driver::Connection;
use crate::store::error::{Result, StoreError};
use crate::store::task::{Subject, Task};

pub(in crate::store) struct Errand {
    job: Box<dyn Job>,
    pub subject: Option<Subject>,
    pub place: Moment,
    pub queued_at: Instant,
    /// It is none while the task may have taken effect, and has to find out.
    pub patience: Option<Duration>,
    /// After a lock was in its way: the error, and when to try again.
    pub pause: Option<(StoreError, Instant)>,
    must_settle: bool,
}

type Running<'a> = Pin<Box<dyn Future<Output = Result> + Send + 'a>>;

trait Job: Send {
    /// Sends the reply if the task succeeds.
    fn run<'a>(&'a mut self, connection: &'a mut Connection) -> Running<'a>;

    fn fail(self: Box<Self>, error: StoreError);
}

struct Asked<T: Task> {
    task: T,
    reply: Option<oneshot::Sender<Result<T::Output>>>,
}

impl Errand {
    #[cfg_attr(not(feature = "node"), allow(dead_code))]
    pub fn new<T: Task>(task: T, reply: oneshot::Sender<Result<T::Output>>) -> Self {
        Self {
            subject: task.subject(),
            patience: Some(task.patience()),
            job: Box::new(Asked { task, reply: Some(reply) }),
            place: Moment::default(),
            queued_at: Instant::now(),
            pause: None,
            must_settle: T::MUST_SETTLE,
        }
    }

    /// After an error, the errand is to be run again or to [fail](Self::fail).
    pub async fn run(&mut self, connection: &mut Connection) -> Result {
        // A database that cannot be reached leaves nothing in doubt.
        connection.reconnect().await?;
        let outcome = self.job.run(connection).await;
        if self.must_settle && outcome.as_ref().is_err_and(StoreError::is_outage) {
            self.patience = None;
        }
        outcome
    }

    pub fn fail(self, error: StoreError) {
        self.job.fail(error);
    }
}

impl<T: Task> Job for Asked<T> {
    fn run<'a>(&'a mut self, connection: &'a mut Connection) -> Running<'a> {
        Box::pin(async move {
            let output = self.task.run(connection).await?;
            if let Some(reply) = self.reply.take() {
                let _ = reply.send(Ok(output));
            }
            Ok(())
        })
    }

    fn fail(self: Box<Self>, error: StoreError) {
        if let Some(reply) = self.reply {
            let _ = reply.send(Err(error));
        }
    }
}

//! What the bots and the watcher share: a connection, and the replicas that it keeps up to date.

pub mod bots;
pub mod companions;
mod hunting;
mod trading;
pub mod watch;

use std::convert::Infallible;
use std::pin::pin;
use std::time::Duration;

use tokio::time::{Instant, sleep};
use xmldef_rt::connection::{Code, Failure};
use xmldef_rt::entity::{RefusalReason, Replicas, Uplink};
use xmldef_rt::tokio::{Client, Peer, Router, remote};

use crate::protocol::chat::{Say, say::Content};
use crate::protocol::entities::SCHEMA;
use crate::protocol::entities::avatar::{self, Avatar};
use crate::protocol::inventory::OpenBag;
use crate::protocol::login::{LoginError, LoginRequest};
use crate::protocol::{handlers, routes};
use crate::{Error, Outcome, PASSWORD};

const FRAME: Duration = Duration::from_millis(50);

/// How long a client that has lost its link tries to come back.
const PATIENCE: Duration = Duration::from_secs(10);

/// How long a client waits for a cluster to get over the loss of a node.
const CLUSTER_PATIENCE: Duration = Duration::from_secs(60);

const RETRY: Duration = Duration::from_millis(200);
const MAX_TRIES: usize = 20;

struct Session {
    client: Client,
    addresses: Vec<String>,
    account: String,
    server: Peer<remote::Server>,
    /// The id of the connection that the client had when it last entered or recovered.
    connection: u64,
    replicas: Replicas,
    uplink: Uplink,
}

impl Session {
    /// Connects to one of `addresses`. `pushes` handles the protocol's own messages.
    async fn connect(
        addresses: Vec<String>,
        account: &str,
        pushes: Router<remote::Server>,
        patience: Duration,
    ) -> Outcome<Self> {
        let uplink = Uplink::new();
        let client = Client::new(handlers::contract(), pushes.merge(uplink.router()))
            .reconnect_for(patience)
            .on_refused(|_route, status| println!("the server refuses a message: {status}"));
        let mut replicas = Replicas::new(&SCHEMA);
        // Another player may have looted the monster first.
        replicas.on_refused(|refused| {
            if refused.reason != RefusalReason::NotInView {
                println!("{refused}");
            }
        });
        let server = client.connect_any(&addresses).await?;
        let connection = server.id();
        Ok(Self {
            client,
            addresses,
            account: account.into(),
            server,
            connection,
            replicas,
            uplink,
        })
    }

    async fn try_password(&mut self, password: &str) -> Outcome<Option<LoginError>> {
        let request = LoginRequest { account: self.account.clone(), password: password.into() };
        match self.server.call::<routes::LoginEnter>(&request).await {
            Ok(_) => Ok(None),
            Err(Failure::Declared(error)) => Ok(Some(error)),
            Err(Failure::Status(status)) => Err(status.into()),
        }
    }

    /// Logs in, and gets the avatar.
    async fn enter(&mut self) -> Outcome {
        if let Some(error) = self.try_password(PASSWORD).await? {
            return Err(format!("{} cannot log in: {error:?}", self.account).into());
        }
        // A reply comes after the changes that were made before it.
        self.exchange()
    }

    /// Goes on after `error` if a lost link or a lost node has caused it, once the avatar is back.
    async fn recover(&mut self, mut error: Error) -> Outcome {
        let has_link = self.server.is_connected() && self.server.id() == self.connection;
        let is_of_a_call = error.is::<Failure<Infallible>>();
        if has_link && self.avatar().is_ok() && !is_of_a_call {
            return Err(error);
        }
        let deadline = Instant::now() + CLUSTER_PATIENCE;
        while Instant::now() < deadline {
            // This can only tell of calls that the lost link did not take.
            let _ = self.exchange();
            let attempt = match self.server.connected().await {
                Ok(()) => self.catch_up().await,
                // The session's server has restarted, or its node has died.
                Err(reason) if reason.code() == Code::SESSION_ENDED => self.log_in_again().await,
                Err(reason) => {
                    return Err(format!("{} has lost the server: {reason}", self.account).into());
                }
            };
            match attempt.and_then(|()| self.avatar().map(drop)) {
                Ok(()) => {
                    self.connection = self.server.id();
                    println!("{} is back", self.account);
                    return Ok(());
                }
                Err(next) => error = next,
            }
            sleep(RETRY).await;
        }
        Err(error)
    }

    /// Logs in on a new connection. With several addresses it tries each in turn, as any may be dying.
    async fn log_in_again(&mut self) -> Outcome {
        let deadline = Instant::now() + CLUSTER_PATIENCE;
        loop {
            let outcome = self.dial_and_enter().await;
            if outcome.is_ok() || self.addresses.len() == 1 || Instant::now() >= deadline {
                return outcome;
            }
            self.addresses.rotate_left(1);
            sleep(RETRY).await;
        }
    }

    async fn dial_and_enter(&mut self) -> Outcome {
        self.server.disconnect("logging in again");
        let _ = self.exchange();
        self.server = self.client.connect_any(&self.addresses).await?;
        self.connection = self.server.id();
        self.enter().await
    }

    /// The client's own avatar. It is missing for a moment while it moves to another node.
    fn avatar(&self) -> Outcome<avatar::Client<'_>> {
        self.replicas.own::<Avatar>().ok_or_else(|| "the server has taken the avatar away".into())
    }

    fn say(&self, text: &str) -> Outcome {
        let say = Say { content: Some(Content::Text(text.into())) };
        Ok(self.server.send::<routes::ChatSay>(&say)?)
    }

    async fn frame(&mut self) -> Outcome {
        self.until(sleep(FRAME)).await
    }

    /// Waits until the replicas show the effect of all that this client has sent.
    async fn catch_up(&mut self) -> Outcome {
        self.exchange()?;
        // Any call would do: it runs after the earlier ones, and its reply follows their changes.
        self.server.call::<routes::BagOpen>(&OpenBag::default()).await?;
        self.exchange()
    }

    /// Runs `step` until it succeeds, and [recovers](Self::recover) each time that it fails.
    async fn retry<T>(&mut self, mut step: impl AsyncFnMut(&mut Self) -> Outcome<T>) -> Outcome<T> {
        for _ in 1..MAX_TRIES {
            match step(self).await {
                Ok(output) => return Ok(output),
                Err(error) => self.recover(error).await?,
            }
        }
        step(self).await
    }

    /// Keeps the replicas up to date until `future` ends.
    async fn until<T>(&mut self, future: impl Future<Output = T>) -> Outcome<T> {
        let mut future = pin!(future);
        loop {
            self.exchange()?;
            tokio::select! {
                biased;
                output = &mut future => return Ok(output),
                () = self.uplink.arrival() => {}
                reason = self.server.closed() => return Err(reason.into()),
            }
        }
    }

    /// Sends the calls that wait, and applies the updates that have come.
    fn exchange(&mut self) -> Outcome {
        Ok(self.uplink.exchange(&mut self.replicas, &self.server)?)
    }
}

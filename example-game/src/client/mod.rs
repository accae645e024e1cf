//! What the bots and the watcher share: a connection, and the replicas that it keeps up to date.

pub mod bots;
mod hunting;
mod trading;
pub mod watch;

use std::pin::pin;
use std::time::Duration;

use xmldef_rt::connection::Failure;
use xmldef_rt::entity::{RefusalReason, Replicas, Uplink};
use xmldef_rt::tokio::{Client, Peer, Router, remote};

use crate::protocol::entities::SCHEMA;
use crate::protocol::entities::avatar::{self, Avatar};
use crate::protocol::inventory::OpenBag;
use crate::protocol::login::{LoginError, LoginRequest};
use crate::protocol::{handlers, routes};
use crate::{Outcome, PASSWORD};

const FRAME: Duration = Duration::from_millis(50);

struct Session {
    server: Peer<remote::Server>,
    replicas: Replicas,
    uplink: Uplink,
}

impl Session {
    /// `pushes` handles the protocol's own messages.
    async fn connect(address: &str, pushes: Router<remote::Server>) -> Outcome<Self> {
        let uplink = Uplink::new();
        let client = Client::new(handlers::contract(), pushes.merge(uplink.router()))
            .on_refused(|_route, status| println!("the server refuses a message: {status}"));
        let mut replicas = Replicas::new(&SCHEMA);
        // Another player may have looted the monster first.
        replicas.on_refused(|refused| {
            if refused.reason != RefusalReason::NotInView {
                println!("{refused}");
            }
        });
        Ok(Self { server: client.connect_tcp(address).await?, replicas, uplink })
    }

    async fn try_password(&self, account: &str, password: &str) -> Outcome<Option<LoginError>> {
        let request = LoginRequest { account: account.into(), password: password.into() };
        match self.server.call::<routes::LoginEnter>(&request).await {
            Ok(_) => Ok(None),
            Err(Failure::Declared(error)) => Ok(Some(error)),
            Err(Failure::Status(status)) => Err(status.into()),
        }
    }

    /// Logs in, and gets the avatar.
    async fn enter(&mut self, account: &str) -> Outcome {
        if let Some(error) = self.try_password(account, PASSWORD).await? {
            return Err(format!("{account} cannot log in: {error:?}").into());
        }
        // A reply comes after the changes that were made before it.
        self.exchange()
    }

    fn avatar(&self) -> Outcome<avatar::Client<'_>> {
        self.replicas.own::<Avatar>().ok_or_else(|| "the server has taken the avatar away".into())
    }

    async fn frame(&mut self) -> Outcome {
        self.until(tokio::time::sleep(FRAME)).await
    }

    /// Waits until the replicas show the effect of all that this client has sent.
    async fn catch_up(&mut self) -> Outcome {
        self.exchange()?;
        // Any call would do: it runs after the earlier ones, and its reply follows their changes.
        self.server.call::<routes::BagOpen>(&OpenBag::default()).await?;
        self.exchange()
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

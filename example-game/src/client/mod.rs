//! What the bots and the watcher share: a connection, and the replicas that it keeps up to date.

pub mod bots;
pub mod watch;

use xmldef_rt::connection::Failure;
use xmldef_rt::entity::{RefusalReason, Replicas, Uplink};
use xmldef_rt::tokio::{Client, Peer, Router, remote};

use crate::protocol::entities::SCHEMA;
use crate::protocol::entities::avatar::{self, Avatar};
use crate::protocol::login::{LoginError, LoginRequest};
use crate::protocol::{handlers, routes};
use crate::{Outcome, PASSWORD, TICK};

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

    /// Logs in, and waits for the avatar.
    async fn enter(&mut self, account: &str) -> Outcome {
        if let Some(error) = self.try_password(account, PASSWORD).await? {
            return Err(format!("{account} cannot log in: {error:?}").into());
        }
        while self.avatar().is_err() {
            self.frame().await?;
        }
        Ok(())
    }

    fn avatar(&self) -> Outcome<avatar::Client<'_>> {
        self.replicas.own::<Avatar>().ok_or_else(|| "the server has taken the avatar away".into())
    }

    async fn frame(&mut self) -> Outcome {
        tokio::time::sleep(TICK).await;
        if !self.server.is_connected() {
            return Err(self.server.closed().await.into());
        }
        Ok(self.uplink.exchange(&mut self.replicas, &self.server)?)
    }
}

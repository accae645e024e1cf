//! A client that logs in, walks, and digs until it is tired.

use std::pin::pin;
use std::time::Duration;

use xmldef_rt::entity::{AskError, Replicas, Uplink};
use xmldef_rt::tokio::{Client, ConnectionState, Peer, remote};

use crate::Outcome;
use crate::protocol::entities::SCHEMA;
use crate::protocol::entities::avatar::{self, Avatar, base, cell};
use crate::protocol::login::LoginRequest;
use crate::protocol::world::DigError;
use crate::protocol::{handlers, routes};

const FRAME: Duration = Duration::from_millis(20);

pub async fn play(address: &str, name: String, password: String) -> Outcome {
    let mut bot = Bot::log_in(address, LoginRequest { name, password }).await?;
    println!("arrives {}", bot.describe()?);
    loop {
        bot.wait_for_avatar().await?;
        bot.avatar()?.call(cell::Step { x: 1.0, z: 0.0 });
        let answer = bot.avatar()?.ask_async(base::Dig {});
        match bot.wait_for(answer).await? {
            Ok(find) => println!("finds {} gold", find.gold),
            Err(AskError::Declared(DigError::TooTired)) => break,
            // The client reconnects by itself, and the avatar then shows whether it has dug.
            Err(AskError::OutcomeUnknown) => println!("loses its link"),
            Err(error) => return Err(error.into()),
        }
    }
    println!("leaves {}", bot.describe()?);
    bot.server.disconnect("tired");
    bot.server.closed().await;
    Ok(())
}

struct Bot {
    server: Peer<remote::Server>,
    uplink: Uplink,
    /// The client's copies of the entities that it sees.
    replicas: Replicas,
}

impl Bot {
    async fn log_in(address: &str, request: LoginRequest) -> Outcome<Self> {
        let uplink = Uplink::new();
        let client = Client::new(handlers::contract(), uplink.router());
        let server = client.connect_url(address).await?;
        server.call::<routes::LoginEnter>(&request).await?;
        let mut bot = Self { server, uplink, replicas: Replicas::new(&SCHEMA) };
        bot.wait_for_avatar().await?;
        Ok(bot)
    }

    /// The avatar enters after the login, and again after each reconnect.
    async fn wait_for_avatar(&mut self) -> Outcome {
        while self.avatar().is_err() {
            tokio::time::sleep(FRAME).await;
            self.exchange()?;
        }
        Ok(())
    }

    fn avatar(&self) -> Outcome<avatar::Client<'_>> {
        Ok(self.replicas.own::<Avatar>().ok_or("the bot has no avatar")?)
    }

    fn describe(&self) -> Outcome<String> {
        let avatar = self.avatar()?;
        Ok(format!("at {:?} with {} gold", avatar.pose().position, avatar.gold))
    }

    /// Sends the calls that were made, and applies what the server has sent. Do this in each frame.
    fn exchange(&mut self) -> Outcome {
        // A server that has restarted no longer has the session, and says to log in again.
        if let ConnectionState::Closed(reason) = self.server.state() {
            return Err(reason.into());
        }
        Ok(self.uplink.exchange(&mut self.replicas, &self.server)?)
    }

    /// Runs frames until `answer` has come.
    async fn wait_for<T>(&mut self, answer: impl Future<Output = T>) -> Outcome<T> {
        let mut answer = pin!(answer);
        loop {
            self.exchange()?;
            if let Ok(answer) = tokio::time::timeout(FRAME, &mut answer).await {
                return Ok(answer);
            }
        }
    }
}

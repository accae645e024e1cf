//! Clients that log in, walk, chat and loot.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use xmldef_rt::connection::Failure;
use xmldef_rt::tokio::{Client, Peer, remote};

use crate::Outcome;
use crate::protocol::chat::{Heard, Say, say::Content};
use crate::protocol::common::Vector3;
use crate::protocol::inventory::{Bag, Loot, OpenBag};
use crate::protocol::login::LoginRequest;
use crate::protocol::movement::{MoveMode, MoveRequest, PlayerMoved};
use crate::protocol::{handlers, routes};

type Server = Peer<remote::Server>;

const STEPS: u8 = 5;

struct Bot {
    name: String,
    server: Server,
    senses: Arc<Senses>,
}

/// What the server has pushed to one bot.
#[derive(Default)]
struct Senses(Mutex<Seen>);

#[derive(Default)]
struct Seen {
    moves: usize,
    lines: Vec<String>,
}

impl Senses {
    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl handlers::movement::Client for Senses {
    async fn avatar_moved(&self, _: Server, _: PlayerMoved) {
        self.seen().moves += 1;
    }
}

impl handlers::chat::Client for Senses {
    async fn chat_heard(&self, _: Server, heard: Heard) {
        if let Some(Content::Text(text)) = heard.said.content {
            self.seen().lines.push(format!("{}: {text}", heard.speaker));
        }
    }
}

pub async fn play(address: &str, count: usize) -> Outcome {
    let mut bots = Vec::new();
    for number in 1..=count {
        let bot = Bot::connect(address, format!("bot{number}")).await?;
        if number == 1 {
            bot.log_in("guess").await?;
        }
        bot.log_in(crate::PASSWORD).await?;
        bots.push(bot);
    }
    for bot in &bots {
        bot.roam().await?;
    }
    // This breaks the schema's `minLength`, so no handler ever sees it.
    bots[0].say("")?;

    let mut bags = Vec::new();
    for bot in &bots {
        bags.push(bot.leave().await?);
    }
    for (bot, bag) in bots.iter().zip(bags) {
        let (seen, gold) = (bot.senses.seen(), bag.currencies.get("gold").unwrap_or(&0));
        let items: Vec<_> =
            bag.items.iter().map(|item| format!("{} {}", item.count, item.name)).collect();
        println!(
            "{} saw {} moves, heard {} lines, and has {} and {gold} gold",
            bot.name,
            seen.moves,
            seen.lines.len(),
            items.join(", ")
        );
    }
    bots[0].senses.seen().lines.iter().take(3).for_each(|line| println!("bot1 heard {line}"));
    Ok(())
}

impl Bot {
    async fn connect(address: &str, name: String) -> Outcome<Self> {
        let senses = Arc::new(Senses::default());
        let server = Client::new(handlers::contract(), handlers::client(senses.clone()))
            .connect_tcp(address)
            .await?;
        Ok(Self { name, server, senses })
    }

    async fn log_in(&self, password: &str) -> Outcome {
        let request = LoginRequest { account: self.name.clone(), password: password.into() };
        match self.server.call::<routes::LoginEnter>(&request).await {
            Ok(_) => println!("{} is logged in", self.name),
            Err(Failure::Declared(error)) => {
                println!("{} tries \"{password}\" and gets {error:?}", self.name)
            }
            Err(Failure::Status(status)) => return Err(status.into()),
        }
        Ok(())
    }

    fn say(&self, text: &str) -> Outcome {
        Ok(self
            .server
            .send::<routes::ChatSay>(&Say { content: Some(Content::Text(text.into())) })?)
    }

    async fn roam(&self) -> Outcome {
        for step in 1..=STEPS {
            let position = Vector3 { x: step.into(), ..Vector3::default() };
            self.server
                .send::<routes::AvatarMove>(&MoveRequest { position, mode: MoveMode::Run })?;
        }
        self.say("well met, any dragon here?")?;
        let mut finds = self.server.stream::<routes::BagLoot>(&Loot { chests: 4 });
        while finds.next().await?.is_some() {}
        Ok(())
    }

    /// Once the connection has closed, every push that came before has been handled.
    async fn leave(&self) -> Outcome<Bag> {
        let bag = self.server.call::<routes::BagOpen>(&OpenBag {}).await?;
        self.server.disconnect("done playing");
        self.server.closed().await;
        Ok(bag)
    }
}

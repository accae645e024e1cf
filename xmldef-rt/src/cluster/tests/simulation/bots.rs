//! Clients that play without ever waiting, and come back when their connection ends.

use std::future::ready;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::game::{self, Avatar, Done, Name, Number, avatar, routes};
use super::ledger::{Ending, Ledger, Sender, Target};
use crate::connection::{Code, Status};
use crate::entity::AskError;
use crate::node::{TestClient, TestNode};
use crate::tokio::{Client, Router, Server};

pub struct Bot {
    pub name: String,
    ledger: Ledger,
    pub connection: Option<Connection>,
    token: Option<Vec<u8>>,
    /// How many times it has logged in, and not just resumed.
    pub logins: usize,
    /// The gateway of each of its connections that has ended, and why that has.
    pub endings: Vec<(usize, Status)>,
    pub failed_logins: Vec<String>,
}

pub struct Connection {
    pub client: TestClient,
    pub gateway: usize,
    number: usize,
    login: Option<BoxFuture<'static, Result<(), String>>>,
}

impl Bot {
    pub fn new(name: String, ledger: Ledger) -> Self {
        Self {
            name,
            ledger,
            connection: None,
            token: None,
            logins: 0,
            endings: Vec::new(),
            failed_logins: Vec::new(),
        }
    }

    /// Resumes its session if it has a token, and else begins to log in.
    pub async fn connect(
        &mut self,
        node: &TestNode,
        server: &Server,
        gateway: usize,
        number: usize,
    ) {
        let set_up = |client: Client| {
            let client = client.settings(game::settings());
            match &self.token {
                Some(token) => client.resume(token.clone()),
                None => client,
            }
        };
        let client = match node.connect_with(server, Router::new(), set_up).await {
            Ok(client) => client,
            Err(refusal) => return tracing::info!("{} cannot connect: {refusal}", self.name),
        };
        let mut login = None;
        if self.token.is_none() {
            self.logins += 1;
            let call =
                client.peer().call::<routes::AccountLogin>(&Name { name: self.name.clone() });
            let outcome =
                call.map(|outcome| outcome.map(drop).map_err(|error| format!("{error:?}")));
            login = Some(outcome.boxed());
        }
        self.connection = Some(Connection { client, gateway, number, login });
    }

    pub fn is_playing(&self) -> bool {
        self.connection.as_ref().is_some_and(|connection| {
            connection.login.is_none() && connection.client.own::<Avatar>().is_some()
        })
    }

    /// Sends what it has made, and takes in what has come.
    pub fn exchange(&mut self) {
        let Some(connection) = &mut self.connection else { return };
        let peer = connection.client.peer().clone();
        let ending = peer.closed().now_or_never();
        connection.client.until(ready(())).now_or_never();
        if let Some(outcome) = connection.login.as_mut().and_then(FutureExt::now_or_never) {
            connection.login = None;
            if let Err(error) = outcome {
                tracing::info!("the login of {} has failed: {error}", self.name);
                self.failed_logins.push(error);
                peer.disconnect("the login has failed");
            }
        }
        let Some(ending) = ending else { return };
        tracing::info!("the connection of {} has ended: {ending}", self.name);
        self.token = peer.resume_token().or(self.token.take());
        if [Code::SESSION_ENDED, Code::REPLACED].contains(&ending.code()) {
            self.token = None;
        }
        self.ledger.open().lost_connections.insert(connection.number);
        self.endings.push((connection.gateway, ending));
        self.connection = None;
    }

    pub fn act(&self) {
        let choice = self.ledger.open().random.u8(..16);
        match choice {
            0 => self.mark_by_method(),
            1 => self.mark_by_route(),
            2..5 => _ = self.ask(),
            5..7 => self.call(avatar::base::Act(Done::default())),
            _ => self.tell(),
        }
    }

    fn playing(&self) -> Option<&Connection> {
        self.connection.as_ref().filter(|_| self.is_playing())
    }

    pub fn call(&self, method: impl crate::entity::Method<Avatar> + crate::entity::Exposed) {
        if let Some(connection) = self.playing() {
            connection.client.me::<Avatar>().call(method);
        }
    }

    pub fn tell(&self) {
        let Some(connection) = self.playing() else { return };
        let me = connection.client.me::<Avatar>();
        let sender = Sender::Connection(connection.number);
        let number = self.ledger.open().send(sender, Target::Avatar(me.id()), None);
        me.call(avatar::base::Hear(Number { number }));
    }

    /// Returns the number of the call, if it has an entity to call.
    pub fn ask(&self) -> Option<u32> {
        let connection = self.playing()?;
        let me = connection.client.me::<Avatar>();
        let sender = Sender::Connection(connection.number);
        let ledger = self.ledger.clone();
        let number = ledger.open().send(sender, Target::Avatar(me.id()), Some(connection.gateway));
        me.ask(avatar::base::Echo(Number { number }), move |_, answer| {
            let ending = match answer {
                Ok(_) => Ending::Response,
                Err(AskError::OutcomeUnknown) => Ending::Unknown,
                Err(_) => Ending::Undelivered,
            };
            ledger.open().end(number, ending);
        });
        Some(number)
    }

    pub fn mark_by_method(&self) {
        let Some(connection) = self.playing() else { return };
        let mark = avatar::base::Mark(Done::default());
        let answer = connection.client.me::<Avatar>().ask_async(mark);
        await_mark(&self.ledger, self.name.clone(), answer);
    }

    fn mark_by_route(&self) {
        let Some(connection) = self.playing() else { return };
        let answer = connection.client.peer().call::<routes::AccountMark>(&Done::default());
        await_mark(&self.ledger, self.name.clone(), answer);
    }
}

pub fn await_mark<E>(
    ledger: &Ledger,
    name: String,
    answer: impl Future<Output = Result<Number, E>> + Send + 'static,
) {
    let ledger = ledger.clone();
    ledger.open().open_requests += 1;
    tokio::spawn(async move {
        let answer = answer.await;
        let mut book = ledger.open();
        book.open_requests -= 1;
        if let Ok(count) = answer {
            book.note_mark(&name, count.number);
        }
    });
}

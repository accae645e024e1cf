//! An honest client. Four times a second it calls Rust, Lua or its entity, in turn.

use std::time::{Duration, Instant};

use tokio::time::{sleep, sleep_until};
use xmldef_rt::connection::Bytes;
use xmldef_rt::entity::{Replica, Replicas, Uplink};
use xmldef_rt::tokio::{Client, Peer, remote};

use crate::schema::entities::{SCHEMA, player};
use crate::schema::square::Number;
use crate::schema::{handlers, routes};
use crate::{MEASURED, PLAYERS};

const PAUSE: Duration = Duration::from_millis(250);

/// How often a client looks for the update that its call makes.
const FRAME: Duration = Duration::from_millis(10);

pub struct Player {
    pub server: Peer<remote::Server>,
    uplink: Uplink,
    replicas: Replicas,
    number: u32,
}

#[derive(Default)]
pub struct Outcome {
    /// Of Rust calls, Lua calls and entity calls.
    pub latencies: [Vec<Duration>; 3],
    pub is_hurt: bool,
}

impl Player {
    pub async fn log_in(address: &str, number: u32) -> Self {
        let uplink = Uplink::new();
        let client = Client::new(handlers::contract(), uplink.router());
        let server = client.connect_tcp(address).await.unwrap();
        // The answer may wait for a tick, and a thousand of those would take long.
        tokio::spawn(server.call::<routes::SquareLogin>(&Number { value: number }));
        Self { server, uplink, replicas: Replicas::new(&SCHEMA), number }
    }

    /// Its entity, with all the updates that have arrived.
    pub fn own(&mut self) -> Option<Replica<'_, player::Player>> {
        self.uplink.exchange(&mut self.replicas, &self.server).ok()?;
        self.replicas.own()
    }

    /// The bytes that call the exposed method with this number on its entity.
    pub async fn entity_call(&mut self, method: u8, arguments: &[u8]) -> Bytes {
        loop {
            if let Some(own) = self.own() {
                let id = own.id().0;
                return [&[id as u8 | 0x80, (id >> 7) as u8, method], arguments].concat().into();
            }
            sleep(FRAME).await;
        }
    }

    pub async fn play(mut self, start: Instant) -> Outcome {
        let mut outcome = Outcome::default();
        let mut due = start - 2 * PAUSE + PAUSE * self.number / PLAYERS;
        for turn in self.number + 1.. {
            sleep_until(due.into()).await;
            let kind = turn as usize % 3;
            if due > start + MEASURED {
                break;
            }
            if self.call(kind, turn).await.is_none() {
                outcome.is_hurt = true;
                break;
            }
            // From when it was due, so that a stall counts for each call that it holds up.
            if due >= start {
                outcome.latencies[kind].push(due.elapsed());
            }
            due += PAUSE;
        }
        outcome
    }

    async fn call(&mut self, kind: usize, value: u32) -> Option<()> {
        match kind {
            0 => self.server.call::<routes::SquareWork>(&Number { value }).await.ok().map(drop),
            1 => self.server.call::<routes::ScriptSpin>(&Number::default()).await.ok().map(drop),
            _ => {
                self.own()?.call(player::cell::Step { arg0: value });
                for _ in 0..1000 {
                    sleep(FRAME).await;
                    if self.own()?.steps == value {
                        return Some(());
                    }
                }
                None
            }
        }
    }
}

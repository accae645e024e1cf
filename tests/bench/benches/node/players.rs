//! The clients. Each applies every update, walks ten times a second, and loots once in ten seconds.

use std::f32::consts::TAU;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use fastrand::Rng;
use futures_util::FutureExt;
use tokio::task::JoinSet;
use tokio::time::{Instant, MissedTickBehavior, interval_at, sleep};
use xmldef_rt::entity::{Replicas, Uplink};
use xmldef_rt::tokio::Client;

use crate::Outcome;
use crate::game::{ACCOUNTS, BAG_ITEMS, PLAYERS};
use crate::schema::entities::SCHEMA;
use crate::schema::entities::avatar::{Avatar, base::Loot, cell::Walk};
use crate::schema::realm::Number;
use crate::schema::{handlers, routes};

const STEP: Duration = Duration::from_millis(100);
const STEPS_FOR_A_LOOT: u32 = 100;

type PlayerOutcome = Result<(), Box<dyn std::error::Error + Send + Sync>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Stay {
    ForEver,
    /// For 10 to 50 s. The client then comes back as another player, who is new at times.
    AWhile,
}

pub struct Crowd {
    players: JoinSet<PlayerOutcome>,
    counts: Arc<Counts>,
}

#[derive(Default)]
struct Counts {
    logins: AtomicUsize,
    answers: AtomicUsize,
    /// The sum of the views' sizes at each answer.
    in_view: AtomicUsize,
}

/// Shows that the clients have really played.
pub struct Tally {
    pub answers: usize,
    pub mean_in_view: usize,
}

impl Crowd {
    /// Returns once all have logged in.
    pub async fn log_in(address: &str, stay: Stay) -> Outcome<Self> {
        let mut crowd = Self { players: JoinSet::new(), counts: Arc::default() };
        for number in 0..PLAYERS {
            let rng = Rng::with_seed(number.into());
            let counts = crowd.counts.clone();
            crowd
                .players
                .spawn(Player { address: address.into(), number, stay, rng, counts }.run());
            // All at once would overflow the listener's backlog.
            sleep(Duration::from_millis(1)).await;
        }
        while crowd.logins() < PLAYERS as usize {
            crowd.check()?;
            sleep(STEP).await;
        }
        Ok(crowd)
    }

    pub fn logins(&self) -> usize {
        self.counts.logins.load(Relaxed)
    }

    /// It is an error if any client was dropped, or had its loot refused.
    pub fn leave(mut self) -> Outcome<Tally> {
        self.check()?;
        let answers = self.counts.answers.load(Relaxed);
        Ok(Tally { answers, mean_in_view: self.counts.in_view.load(Relaxed) / answers })
    }

    fn check(&mut self) -> Outcome {
        match self.players.try_join_next() {
            Some(ending) => Err(format!("a client has ended: {ending:?}").into()),
            None => Ok(()),
        }
    }
}

struct Player {
    address: String,
    number: u32,
    stay: Stay,
    rng: Rng,
    counts: Arc<Counts>,
}

impl Player {
    async fn run(mut self) -> PlayerOutcome {
        if self.stay == Stay::ForEver {
            return self.play(self.number, u32::MAX).await;
        }
        loop {
            // No two clients share an account, and a fifth of the accounts are not there at first.
            let account = self.number + PLAYERS * self.rng.u32(..ACCOUNTS / PLAYERS * 5 / 4);
            let steps = self.rng.u32(100..500);
            self.play(account, steps).await?;
        }
    }

    async fn play(&mut self, account: u32, steps: u32) -> PlayerOutcome {
        let mut uplink = Uplink::new();
        let mut replicas = Replicas::new(&SCHEMA);
        let client = Client::new(handlers::contract(), uplink.router());
        let server = client.connect_tcp(self.address.as_str()).await?;
        server.call::<routes::RealmLogin>(&Number { value: account }).await?;
        self.counts.logins.fetch_add(1, Relaxed);

        let mut clock = interval_at(Instant::now() + STEP * self.number / PLAYERS, STEP);
        clock.set_missed_tick_behavior(MissedTickBehavior::Skip);
        let mut heading = self.rng.f32() * TAU;
        let mut looting = None;
        for _ in 0..steps {
            clock.tick().await;
            uplink.exchange(&mut replicas, &server)?;
            let own = replicas.own::<Avatar>().ok_or("the client has lost its avatar")?;
            heading += self.rng.f32() - 0.5;
            own.call(Walk { heading });
            if looting.is_none() && self.rng.u32(..STEPS_FOR_A_LOOT) == 0 {
                let item = Number { value: self.rng.u32(..BAG_ITEMS) };
                looting = Some(Box::pin(own.ask_async(Loot(item))));
            }
            if let Some(answer) = looting.as_mut().and_then(FutureExt::now_or_never) {
                answer.map_err(|error| format!("{error:?}"))?;
                looting = None;
                self.counts.answers.fetch_add(1, Relaxed);
                self.counts.in_view.fetch_add(replicas.ids().count(), Relaxed);
            }
        }
        server.disconnect("the player has left");
        Ok(())
    }
}

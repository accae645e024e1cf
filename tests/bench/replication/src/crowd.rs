//! The workload: actors on a plain, and what the game does to them in each tick.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use xmldef_rt::entity::Settings;

/// Every tenth actor belongs to a client, from the first on.
pub const ACTORS_A_CLIENT: usize = 10;
const IN_VIEW: f32 = 100.0;
/// In one tick: 5 m/s at 10 ticks a second.
const STRIDE: f32 = 0.5;

/// All that clients see of one actor.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Actor {
    pub place: Place,
    pub hp: u32,
    pub profile: Profile,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Place {
    pub x: f32,
    pub z: f32,
    pub yaw: f32,
}

/// What could change, but never does.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    pub name: String,
    pub level: u32,
    pub max_hp: u32,
    pub mp: u32,
    pub model: u32,
    pub state: u32,
    pub speed: f32,
    pub guild: u64,
    pub equipment: Vec<u32>,
    pub y: f32,
}

/// What the game does to one actor in a tick.
#[derive(Serialize)]
pub struct Change {
    pub actor: usize,
    pub place: Option<Place>,
    pub hp: Option<u32>,
}

/// The least and the greatest X or Z, for those who send positions as a share of that range.
#[derive(Clone, Copy, Serialize)]
pub struct Bounds {
    pub min: f32,
    pub max: f32,
}

pub struct Crowd {
    pub actors: Vec<Actor>,
    side: f32,
    rng: Rng,
}

impl Crowd {
    /// The plain grows with the crowd, so a view holds about as many in any.
    pub fn new(size: usize) -> Self {
        let mut rng = Rng::with_seed(6);
        let side = (size as f32 / IN_VIEW * PI).sqrt() * Settings::default().view_radius;
        let actors = (0..size).map(|_| random_actor(side, &mut rng)).collect();
        Self { actors, side, rng }
    }

    pub fn client_count(&self) -> usize {
        self.actors.len().div_ceil(ACTORS_A_CLIENT)
    }

    /// No actor passes these within so many ticks of the start.
    pub fn bounds(&self, ticks: usize) -> Bounds {
        let margin = ticks as f32 * STRIDE;
        Bounds { min: -margin, max: self.side + margin }
    }

    /// A random half moves and turns, and a random tenth has a property changed.
    pub fn advance(&mut self) -> Vec<Change> {
        let mut changes = Vec::new();
        for (number, actor) in self.actors.iter_mut().enumerate() {
            let mut change = Change { actor: number, place: None, hp: None };
            if self.rng.bool() {
                let place = &mut actor.place;
                place.yaw += (self.rng.f32() - 0.5) / 4.0;
                place.x += place.yaw.sin() * STRIDE;
                place.z += place.yaw.cos() * STRIDE;
                change.place = Some(*place);
            }
            if self.rng.u8(..10) == 0 {
                actor.hp = self.rng.u32(1..5000);
                change.hp = Some(actor.hp);
            }
            if change.place.is_some() || change.hp.is_some() {
                changes.push(change);
            }
        }
        changes
    }
}

fn random_actor(side: f32, rng: &mut Rng) -> Actor {
    let profile = Profile {
        name: (0..rng.usize(5..13)).map(|_| rng.lowercase()).collect(),
        level: rng.u32(1..80),
        max_hp: 5000,
        mp: rng.u32(..2000),
        model: rng.u32(1000..9000),
        state: rng.u32(..4),
        speed: 5.0,
        guild: rng.u64(..100_000),
        equipment: (0..6).map(|_| rng.u32(..30_000)).collect(),
        y: 12.0,
    };
    let place = Place { x: rng.f32() * side, z: rng.f32() * side, yaw: rng.f32() * TAU };
    Actor { place, hp: rng.u32(1..5000), profile }
}

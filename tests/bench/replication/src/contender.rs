//! What every contender is given, and how its work is measured and checked.

use std::collections::{BTreeMap, BTreeSet};
use std::f32::consts::{PI, TAU};

use serde::{Deserialize, Serialize};

use crate::crowd::{Actor, Change, Crowd};

/// The client whose decoded state is checked.
pub const CHECKED_CLIENT: usize = 0;
/// Half a step of the coarsest contender, and a little for rounding.
const POSITION_TOLERANCE: f32 = 0.013;
const YAW_TOLERANCE: f32 = TAU / 500.0;

/// The actors that one client sees, with its own.
pub type View = BTreeSet<usize>;

/// One tick's work for a peer. It is told who sees whom, which xmldef must find out.
#[derive(Serialize)]
pub struct Tick {
    pub changes: Vec<Change>,
    pub sightings: Vec<Sighting>,
}

/// An actor enters a client's view, or leaves it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Sighting {
    pub client: usize,
    pub actor: usize,
    pub is_seen: bool,
}

/// What one tick took of the server, for all clients together.
#[derive(Clone, Copy, Deserialize)]
pub struct Cost {
    pub seconds: f64,
    pub bytes: usize,
}

pub trait Peer {
    fn tick(&mut self, tick: &Tick) -> Cost;

    /// What the checked client has decoded.
    fn decoded(&mut self) -> Vec<Actor>;
}

/// How each client's view has changed.
pub fn sightings(before: &[View], after: &[View]) -> Vec<Sighting> {
    let mut sightings = Vec::new();
    for (client, (before, after)) in before.iter().zip(after).enumerate() {
        for &actor in before.symmetric_difference(after) {
            sightings.push(Sighting { client, actor, is_seen: after.contains(&actor) });
        }
    }
    sightings
}

/// Panics unless a client has decoded exactly the actors in its view, as they are now.
pub fn check(contender: &str, decoded: &[Actor], view: &View, crowd: &Crowd) {
    assert_eq!(decoded.len(), view.len(), "{contender} has other actors in view");
    let by_name = BTreeMap::from_iter(decoded.iter().map(|actor| (&actor.profile.name, actor)));
    for number in view {
        let actor = &crowd.actors[*number];
        let copy = by_name.get(&actor.profile.name);
        assert!(copy.is_some_and(|copy| agree(actor, copy)), "{contender}: {copy:?} for {actor:?}");
    }
}

fn agree(actor: &Actor, copy: &Actor) -> bool {
    let turn = (actor.place.yaw - copy.place.yaw + PI).rem_euclid(TAU) - PI;
    actor.profile == copy.profile
        && actor.hp == copy.hp
        && (actor.place.x - copy.place.x).abs() <= POSITION_TOLERANCE
        && (actor.place.z - copy.place.z).abs() <= POSITION_TOLERANCE
        && turn.abs() <= YAW_TOLERANCE
}

pub fn median_seconds(costs: &[Cost]) -> f64 {
    let mut seconds = Vec::from_iter(costs.iter().map(|cost| cost.seconds));
    seconds.sort_by(f64::total_cmp);
    seconds[seconds.len() / 2]
}

pub fn mean_bytes(costs: &[Cost]) -> f64 {
    costs.iter().map(|cost| cost.bytes as f64).sum::<f64>() / costs.len() as f64
}

//! The poses that an entity has had of late, and those in between.

use std::collections::VecDeque;

use super::clock::ServerClock;
use crate::entity::pose::{Pose, Rounded};

/// However long the delay and however short the ticks.
const MAX_SAMPLES: usize = 128;

/// It is empty for an entity that has not moved since it entered or teleported.
#[derive(Default)]
pub(super) struct Track(VecDeque<Sample>);

#[derive(Clone, Copy)]
struct Sample {
    /// The world's, in milliseconds.
    time: f64,
    pose: Rounded,
}

impl Track {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Notes that the latest packet has moved the entity.
    pub fn add(&mut self, from: Rounded, to: Rounded, clock: &ServerClock) {
        let Some(stamp) = clock.usable_stamp() else { return };
        let samples = &mut self.0;
        let time = stamp.time as f64;
        let last_time = samples.back().map_or(f64::NEG_INFINITY, |last| last.time);
        let tick_before = time - stamp.tick_length;
        // It has been shown standing, so it sets out from there and not from its last move.
        if time - last_time > clock.delay && tick_before > last_time {
            samples.push_back(Sample { time: tick_before, pose: from });
        }
        samples.push_back(Sample { time, pose: to });

        let earliest_shown = time - clock.max_lag();
        while samples.len() > MAX_SAMPLES
            || samples.get(1).is_some_and(|next| next.time <= earliest_shown)
        {
            samples.pop_front();
        }
    }

    /// It never goes beyond its first and its last pose.
    pub fn pose_at(&self, time: f64) -> Option<Pose> {
        let samples = &self.0;
        let next = samples.partition_point(|sample| sample.time <= time);
        let before = samples.get(next.saturating_sub(1))?;
        match samples.get(next) {
            Some(after) if next > 0 => {
                let share = (time - before.time) / (after.time - before.time);
                Some(before.pose.toward(after.pose, share))
            }
            _ => Some(before.pose.into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::entity::Replicas;

    mod game {
        xmldef_macros::include_xmldef!("doc-schema/scripts/entities.xml");
    }

    #[test]
    fn a_track_keeps_few_samples_even_if_the_world_s_time_stands_still() {
        for (tick_length, expected) in [(50, 8), (0, MAX_SAMPLES)] {
            let mut replicas = Replicas::new(&game::entities::SCHEMA);
            replicas.set_local_time(Duration::ZERO);
            let mut track = Track::default();
            for _ in 0..1000 {
                replicas.clock.add_stamp(1, tick_length);
                track.add(Rounded::default(), Rounded::default(), &replicas.clock);
            }
            assert_eq!(track.0.len(), expected);
        }
    }
}

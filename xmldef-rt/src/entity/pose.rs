//! Where an entity is and which way it faces.

use std::f32::consts::TAU;

const STEPS_PER_UNIT: f32 = 64.0;
const STEPS_PER_TURN: f32 = 256.0;

/// A position and a direction.
///
/// Clients get the position to the nearest 1/64, and each angle to the nearest 1/256 of a turn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    /// X, Y and Z. Y is up, and counts in no distance.
    pub position: [f32; 3],
    /// Yaw, pitch and roll, in radians.
    pub direction: [f32; 3],
}

impl Pose {
    /// At `position`, with all angles zero.
    pub const fn at(position: [f32; 3]) -> Self {
        Self { position, direction: [0.0; 3] }
    }

    /// How far away `other` is over the ground.
    ///
    /// ```
    /// use xmldef_rt::entity::Pose;
    ///
    /// assert_eq!(Pose::default().distance_to(&Pose::at([3.0, 99.0, 4.0])), 5.0);
    /// ```
    pub fn distance_to(&self, other: &Self) -> f32 {
        let [x, _, z] = self.position;
        let [other_x, _, other_z] = other.position;
        (x - other_x).hypot(z - other_z)
    }
}

/// A pose as it goes to clients.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Rounded {
    pub position: [i32; 3],
    pub direction: [i8; 3],
}

impl Rounded {
    /// The pose at `share` of the way to `other`. Each angle goes the shorter way round.
    pub fn toward(self, other: Self, share: f64) -> Pose {
        let mut pose = Pose::default();
        for n in 0..3 {
            let from = f64::from(self.position[n]);
            let steps = from + (f64::from(other.position[n]) - from) * share;
            pose.position[n] = steps as f32 / STEPS_PER_UNIT;

            let turn = other.direction[n].wrapping_sub(self.direction[n]);
            let mut steps = f64::from(self.direction[n]) + f64::from(turn) * share;
            if steps >= 128.0 {
                steps -= 256.0;
            } else if steps < -128.0 {
                steps += 256.0;
            }
            pose.direction[n] = steps as f32 * (TAU / STEPS_PER_TURN);
        }
        pose
    }
}

impl From<&Pose> for Rounded {
    fn from(pose: &Pose) -> Self {
        Self { position: round_position(pose.position), direction: round_direction(pose.direction) }
    }
}

/// The cast saturates.
#[inline]
pub(super) fn round_position(position: [f32; 3]) -> [i32; 3] {
    position.map(|axis| nearest(axis * STEPS_PER_UNIT))
}

#[inline]
pub(super) fn round_direction(direction: [f32; 3]) -> [i8; 3] {
    direction.map(|angle| nearest(angle * (STEPS_PER_TURN / TAU)) as i8)
}

/// `round` is a library call on plain x86-64.
fn nearest(value: f32) -> i32 {
    (f64::from(value) + 0.5_f64.copysign(value.into())) as i32
}

impl From<Rounded> for Pose {
    fn from(rounded: Rounded) -> Self {
        Self {
            position: rounded.position.map(|steps| steps as f32 / STEPS_PER_UNIT),
            direction: rounded.direction.map(|steps| f32::from(steps) * (TAU / STEPS_PER_TURN)),
        }
    }
}

/// A point on the ground, which is always finite.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ground {
    pub x: f32,
    pub z: f32,
}

impl Ground {
    pub fn under([x, _, z]: [f32; 3]) -> Self {
        let limit = i32::MAX as f32 / STEPS_PER_UNIT;
        let finite = |axis: f32| if axis.is_nan() { 0.0 } else { axis.clamp(-limit, limit) };
        Self { x: finite(x), z: finite(z) }
    }

    #[inline]
    pub fn squared_distance(self, other: Self) -> f32 {
        let x = self.x - other.x;
        let z = self.z - other.z;
        x * x + z * z
    }
}

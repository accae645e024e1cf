//! Directions and steps over the ground.

use xmldef_rt::entity::Pose;

/// The yaw at which `from` faces `to`.
pub fn heading(from: &Pose, to: &Pose) -> f32 {
    (to.position[0] - from.position[0]).atan2(to.position[2] - from.position[2])
}

/// The position that is `distance` away from `from`, in the direction of `yaw`.
pub fn ahead(from: &Pose, yaw: f32, distance: f32) -> [f32; 3] {
    [from.position[0] + yaw.sin() * distance, 0.0, from.position[2] + yaw.cos() * distance]
}

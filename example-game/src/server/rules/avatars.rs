//! An avatar's cell part: walking, levels, and the way to the dungeon and back.

use std::time::Duration;

use xmldef_rt::entity::{Pose, Ref, World};

use super::geometry::{ahead, heading};
use super::{MEADOW, Rules, spaces};
use crate::protocol::common::Vector3;
use crate::protocol::entities::avatar::{self, Avatar, cell};
use crate::protocol::entities::combat;
use crate::protocol::movement::{MoveMode, MoveRequest};

/// Has an avatar start to walk.
pub fn set_out(world: &mut World, avatar: Ref<Avatar>, request: MoveRequest) {
    if let Some(mut avatar) = world.cell(avatar) {
        avatar.set_goal(request.position);
        avatar.set_speed(if request.mode == MoveMode::Run { 12.0 } else { 4.0 });
        avatar.set_ticking(true);
    }
}

/// Puts an avatar into the meadow. The node calls this for one that is new, or whose dungeon has
/// ended while it was away.
pub fn send_home(world: &mut World, avatar: Ref<Avatar>) {
    let meadow = world.find_space(MEADOW).expect("the meadow is always there");
    world.enter_space(avatar, meadow);
    if let Some(mut avatar) = world.cell(avatar)
        && let Some(Vector3 { x, y, z }) = avatar.doorstep
    {
        avatar.set_doorstep(None);
        appear_at(&mut avatar, [x, y, z]);
    }
}

/// Ends the avatar's walk too, whose goal was in another space.
fn appear_at(avatar: &mut avatar::Cell<'_>, position: [f32; 3]) {
    avatar.teleport(Pose::at(position));
    avatar.set_ticking(false);
}

impl avatar::CellBehaviour for Rules {
    fn each_tick(&mut self, this: &mut avatar::Cell<'_>, elapsed: Duration) {
        let here = this.pose();
        let goal = Pose::at([this.goal.x, 0.0, this.goal.z]);
        let distance = here.distance_to(&goal);
        let stride = this.speed * elapsed.as_secs_f32();
        let yaw = heading(&here, &goal);
        this.turn_to([yaw, 0.0, 0.0]);
        if stride < distance {
            this.move_to(ahead(&here, yaw, stride));
        } else {
            this.move_to(goal.position);
            // One who stands still costs the tick nothing.
            this.set_ticking(false);
        }
    }

    fn enter_dungeon(&mut self, this: &mut avatar::Cell<'_>, _: cell::EnterDungeon) {
        if this.doorstep.is_some() {
            return;
        }
        let [x, y, z] = this.pose().position;
        this.set_doorstep(Some(Vector3 { x, y, z }));
        let avatar = this.to_ref();
        let dungeon = spaces::open_dungeon(this.world_mut());
        this.world_mut().enter_space(avatar, dungeon);
        appear_at(this, [0.0; 3]);
    }

    fn go_home(&mut self, this: &mut avatar::Cell<'_>, _: cell::GoHome) {
        this.component(avatar::slots::COMBAT).set_hp(combat::CellProperties::default().hp);
        let avatar = this.to_ref();
        send_home(this.world_mut(), avatar);
    }

    fn on_victory(&mut self, this: &mut avatar::Cell<'_>, _: cell::OnVictory) {
        this.set_level(this.level.saturating_add(1));
        let mut combat = this.component(avatar::slots::COMBAT);
        combat.set_power(combat.power.saturating_add(1));
    }
}

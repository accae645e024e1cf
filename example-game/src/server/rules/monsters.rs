//! The meadow, where wolves and boars roam, and the dungeon, where ghouls bite.

use std::time::Duration;

use xmldef_rt::entity::{Definition, EntityId, Pose, SpaceId, TriggerId, World};

use super::geometry::{ahead, heading, spread};
use super::{MEADOW, Rules};
use crate::REACH;
use crate::protocol::entities::avatar::{self, Avatar};
use crate::protocol::entities::combat;
use crate::protocol::entities::lair::{self, Lair};
use crate::protocol::entities::monster::{self, Monster};

pub const TREASURES: [&str; 3] = ["sword", "bread", "shield"];

const MONSTERS_IN_THE_MEADOW: usize = 12;
/// How far they roam from the middle, and how fast.
const RANGE: f32 = 18.0;
const SPEED: f32 = 2.0;

const BREEDING: Duration = Duration::from_millis(500);
const BITING: Duration = Duration::from_secs(1);
const BITE_DAMAGE: u16 = 4;

pub fn open_meadow(world: &mut World) {
    let meadow = world.create_space(MEADOW).expect("there is no meadow yet");
    let lair = world.create(Lair::default());
    world.enter_space(lair, meadow);
}

/// Makes a dungeon for one player. It ends, with all that is left in it, once that player has gone.
pub fn open_dungeon(world: &mut World) -> SpaceId {
    let dungeon = world.create_instance("dungeon").expect("the name is allowed");
    for z in [8.0, 16.0, 24.0] {
        spawn(world, dungeon, "ghoul", [0.0, 0.0, z]);
    }
    dungeon
}

fn spawn(world: &mut World, space: SpaceId, kind: &str, position: [f32; 3]) {
    let mut values = Monster { pose: Pose::at(position), ..Monster::default() };
    values.cell.kind = kind.into();
    values.cell.treasure = TREASURES[fastrand::usize(..TREASURES.len())].into();
    let monster = world.create(values);
    world.enter_space(monster, space);
}

impl lair::CellBehaviour for Rules {
    fn created(&mut self, this: &mut lair::Cell<'_>) {
        this.cell().call(lair::cell::Breed {});
        this.cell().call_every(BREEDING, lair::cell::Breed {});
    }

    fn breed(&mut self, this: &mut lair::Cell<'_>, _: lair::cell::Breed) {
        let Some(meadow) = this.space() else { return };
        let world = this.world_mut();
        let members = world.members(meadow);
        let monsters = members.into_iter().filter_map(|id| world.find::<Monster>(id)).count();
        for _ in monsters..MONSTERS_IN_THE_MEADOW {
            let kind = if fastrand::bool() { "wolf" } else { "boar" };
            spawn(world, meadow, kind, [spread(RANGE), 0.0, spread(RANGE)]);
        }
    }
}

impl monster::CellBehaviour for Rules {
    fn created(&mut self, this: &mut monster::Cell<'_>) {
        if this.kind == "ghoul" {
            this.add_trigger_for(Avatar::NAME, REACH);
        } else {
            this.set_ticking(true);
        }
    }

    fn each_tick(&mut self, this: &mut monster::Cell<'_>, elapsed: Duration) {
        if is_dead(this) {
            this.set_ticking(false);
            return;
        }
        let here = this.pose();
        let middle = Pose::default();
        let yaw = if here.distance_to(&middle) > RANGE {
            heading(&here, &middle)
        } else {
            here.direction[0] + spread(0.3)
        };
        this.turn_to([yaw, 0.0, 0.0]);
        this.move_to(ahead(&here, yaw, SPEED * elapsed.as_secs_f32()));
    }

    fn entered_trigger(&mut self, this: &mut monster::Cell<'_>, _: TriggerId, other: EntityId) {
        if let Some(prey) = this.world().find::<Avatar>(other) {
            this.cell().call_every(BITING, monster::cell::Bite { prey: prey.into() });
        }
    }

    fn left_trigger(&mut self, this: &mut monster::Cell<'_>, _: TriggerId, _: EntityId) {
        // A dungeon has only one player, so no other is being bitten.
        this.cell().cancel_timers::<monster::cell::Bite>();
    }

    fn bite(&mut self, this: &mut monster::Cell<'_>, bite: monster::cell::Bite) {
        if !is_dead(this)
            && let Some(prey) = this.world().find::<Avatar>(bite.prey)
            && this.world().space_of(prey) == this.space()
        {
            let blow = combat::cell::Suffer { damage: BITE_DAMAGE, ..Default::default() };
            this.world().cell_of(prey.component(avatar::slots::COMBAT)).call(blow);
        }
    }

    fn loot(&mut self, this: &mut monster::Cell<'_>, _: monster::cell::Loot) {
        if !is_dead(this) {
            return;
        }
        let world = this.world();
        let is_in_reach = |avatar: &Avatar| avatar.pose.distance_to(&this.pose()) <= REACH;
        if let Some(own) = this.caller().and_then(|client| world.owned_by(client))
            && let Some(looter) = world.find::<Avatar>(own)
            && world.get(looter).is_some_and(is_in_reach)
        {
            world.base_of(looter).call(avatar::base::Stow { item: this.treasure.clone() });
            this.destroy();
        }
    }
}

fn is_dead(monster: &mut monster::Cell<'_>) -> bool {
    monster.component(monster::slots::COMBAT).hp == 0
}

//! What avatars do. Each method is one turn: if it fails or panics, all that it did is undone.

use std::time::Duration;

use xmldef_rt::entity::World;

use crate::protocol::entities::SCHEMA;
use crate::protocol::entities::avatar::{self, Avatar, base, cell};
use crate::protocol::world::{DigError, Find};

pub const GOLD_PER_DIG: u32 = 10;
pub const RECOVERY_TIME: Duration = Duration::from_secs(30);

pub fn world() -> World {
    let mut world = World::new(&SCHEMA);
    world.base_behaviour::<Avatar>(|| Box::new(Digger));
    world.cell_behaviour::<Avatar>(|| Box::new(Walker));
    world
}

struct Digger;

impl avatar::BaseBehaviour for Digger {
    fn dig(&mut self, this: &mut avatar::Base<'_>, _: base::Dig) -> Result<Find, DigError> {
        if this.energy == 0 {
            return Err(DigError::TooTired);
        }
        this.set_energy(this.energy - 1);
        this.set_gold(this.gold.saturating_add(GOLD_PER_DIG));
        // A stored timer is saved with the avatar, so it outlives a logout and a restart.
        this.base().call_after_stored(RECOVERY_TIME, base::Recover {});
        Ok(Find { gold: GOLD_PER_DIG })
    }

    fn recover(&mut self, this: &mut avatar::Base<'_>, _: base::Recover) {
        this.set_energy(this.energy + 1);
    }
}

struct Walker;

impl avatar::CellBehaviour for Walker {
    fn step(&mut self, this: &mut avatar::Cell<'_>, step: cell::Step) {
        // The schema limits the length of a step, and how many a client may take in a second.
        let [x, y, z] = this.pose().position;
        this.move_to([x + step.x, y, z + step.z]);
    }
}

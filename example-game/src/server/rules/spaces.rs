//! The meadow and the dungeons. Each gets a lair, whose script stocks it with monsters.

use xmldef_rt::entity::{SpaceId, World};

use crate::protocol::entities::lair::Lair;

/// Makes a dungeon for one player. It ends, with all that is left in it, once that player has gone.
pub fn open_dungeon(world: &mut World) -> SpaceId {
    let dungeon = world.create_instance("dungeon").expect("the name is allowed");
    add_lair(world, dungeon);
    dungeon
}

pub fn add_lair(world: &mut World, space: SpaceId) {
    let lair = world.create(Lair::default());
    world.enter_space(lair, space);
}

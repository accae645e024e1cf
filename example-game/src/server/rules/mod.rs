//! How avatars behave. The monsters are Lua, in `scripts/cell`.
//!
//! Each method runs in a turn, which is kept and stored whole or else undone. So none of them
//! saves, locks or repairs anything.

mod avatars;
mod combat;
mod geometry;
mod goods;
mod spaces;
mod trades;

use xmldef_rt::entity::World;

use crate::protocol::entities::SCHEMA;
use crate::protocol::entities::avatar::Avatar;
use crate::protocol::entities::combat::Combat;
pub use avatars::{send_home, set_out};
pub use goods::{TREASURES, newcomer};
pub use spaces::add_lair;

/// The space that all players share.
pub const MEADOW: &str = "meadow";

/// All their state is in properties, so one empty struct serves as every behaviour.
struct Rules;

pub fn world() -> World {
    let mut world = World::new(&SCHEMA);
    world.base_behaviour::<Avatar>(|| Box::new(Rules));
    world.cell_behaviour::<Avatar>(|| Box::new(Rules));
    world.cell_behaviour::<Combat>(|| Box::new(Rules));
    world
}

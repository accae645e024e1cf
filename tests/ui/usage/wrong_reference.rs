mod game {
    xmldef_macros::include_xmldef!("../../schemas/guild/manifest.xml");
}

use game::entities::{SCHEMA, guild::Guild, unit::Unit};
use xmldef_rt::EntityRef;
use xmldef_rt::entity::World;

fn main() {
    let mut world = World::new(&SCHEMA);
    let guild = world.create(Guild::default());
    let target: EntityRef<Unit> = guild.into();
    world.destroy(target);
}

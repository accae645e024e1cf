//! A frozen entity, as nodes send each other. One that thaws can live, and be frozen again.
#![no_main]

use std::time::{Duration, SystemTime};

use xmldef_fuzz::guild::entities::SCHEMA;
use xmldef_fuzz::{seeds, worlds};
use xmldef_rt::entity::{Schedule, World};

fn add_seeds() {
    let mut world = World::new(&SCHEMA);
    let second = Duration::from_secs(1);
    let stored = Schedule::AtEvery { first: SystemTime::UNIX_EPOCH, period: second };
    for schedule in [Schedule::After(second), Schedule::Every(second), stored] {
        let id = worlds::spawn(&mut world, &SCHEMA, "Avatar");
        let mut avatar = world.untyped(id).unwrap();
        let pay = avatar.entity_type().method("base.pay").unwrap();
        let say = avatar.entity_type().method("cell.say").unwrap();
        avatar.start_timer(pay, b"\x08\x01", schedule).unwrap();
        avatar.call(say, b"\x0a\x01a").unwrap();
        avatar.add_trigger("cell", 5.0, Some("Unit")).unwrap();
        avatar.set_ticking("combat.cell", true).unwrap();
        seeds::add(&world.freeze(id).unwrap());
    }
    let monster = worlds::spawn(&mut world, &SCHEMA, "Monster");
    seeds::add(&world.freeze(monster).unwrap());
}

libfuzzer_sys::fuzz_target!(init: add_seeds(), |input: &[u8]| {
    let mut world = World::new(&SCHEMA);
    let Ok(id) = world.thaw(input) else { return };
    let frozen = world.freeze(id).unwrap();
    let id = world.thaw(&frozen).unwrap();
    assert_eq!(world.freeze(id).unwrap(), frozen);

    let (mut world, _) = worlds::world_with(&SCHEMA, "Monster");
    let id = world.thaw(input).unwrap();
    world.advance(Duration::from_secs(2));
    worlds::tick(&mut world);
    let mut entity = world.untyped(id).unwrap();
    let _ = entity.start_timer(0, b"", Schedule::After(Duration::ZERO));
    let _ = entity.add_trigger("cell", 1.0, None);
});

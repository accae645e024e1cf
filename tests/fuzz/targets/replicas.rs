//! A server's updates to a client, and a client's calls to a world.
#![no_main]

use xmldef_fuzz::realm::entities::SCHEMA;
use xmldef_fuzz::realm::entities::avatar::{self, Avatar};
use xmldef_rt::entity::{ClientId, Replicas, SpaceId, World};

struct Echo;

impl avatar::ClientBehaviour for Echo {
    fn on_said(&mut self, this: &avatar::Client<'_>, said: avatar::client::OnSaid) {
        this.component(avatar::slots::COMBAT);
        this.call(avatar::cell::Say { arg0: said.arg0 });
    }
}

impl avatar::CellBehaviour for Echo {
    fn say(&mut self, this: &mut avatar::Cell<'_>, say: avatar::cell::Say) {
        this.set_diary(say.arg0);
    }

    fn die(&mut self, _: &mut avatar::Cell<'_>, _: avatar::cell::Die) {
        panic!("this is not exposed");
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut world = World::new(&SCHEMA);
    let mut replicas = Replicas::new(&SCHEMA);
    world.cell_behaviour::<Avatar>(|| Box::new(Echo));
    replicas.behaviour::<Avatar>(|| Box::new(Echo));
    let avatar = world.create(Avatar::default());
    world.enter_space(avatar, SpaceId(1));
    world.connect(ClientId(1), SCHEMA.client_hash());
    world.give(avatar, ClientId(1));
    // Each call replaces the diary, so the patches between any two texts are tried too.
    for call in input.split(|byte| *byte == 0xfe).take(4) {
        let _ = world.receive(ClientId(1), call);
        world.tick();
        world.take_output(|_, bytes| replicas.receive(bytes).unwrap());
        assert_eq!(replicas.own::<Avatar>().unwrap().diary, world.get(avatar).unwrap().cell.diary);
    }
    let _ = replicas.receive(input);
    replicas.clear();
});

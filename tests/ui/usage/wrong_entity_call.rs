use xmldef_rt::entity::{Ref, World};
use xmldef_tests::realm::entities::avatar::{self, Avatar};

fn not_exposed(replica: avatar::Client<'_>) {
    replica.call(avatar::cell::Die {});
}

fn wrong_side(world: &World, avatar: Ref<Avatar>) {
    world.base_of(avatar).call(avatar::cell::Die {});
}

fn main() {}

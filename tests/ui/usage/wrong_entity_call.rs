mod realm {
    xmldef_macros::include_xmldef!("../../schemas/realm/manifest.xml");
}

use realm::entities::avatar::{self, Avatar};
use xmldef_rt::entity::{Ref, World};

fn not_exposed(replica: avatar::Client<'_>) {
    replica.call(avatar::cell::Die {});
}

fn wrong_side(world: &World, avatar: Ref<Avatar>) {
    world.base_of(avatar).call(avatar::cell::Die {});
}

fn main() {}

//! The game that the tests of passwords and of Lua play.

pub use game::entities::avatar::{Avatar, Property};
use game::entities::combat::{self, Combat};
use game::entities::{SCHEMA, avatar};
use game::world::{Order, Receipt, Refusal};
use xmldef_rt::entity::{Ref, SpaceId, World};
use xmldef_rt::node::{self, Node, NodeBuilder};

#[allow(dead_code)]
pub mod game {
    xmldef_macros::include_xmldef!("schemas/vault/manifest.xml");
}

struct Rules;

impl avatar::BaseBehaviour for Rules {
    fn buy(&mut self, this: &mut avatar::Base<'_>, order: Order) -> Result<Receipt, Refusal> {
        *this.edit_bag().entry(order.item).or_default() += 1;
        this.set_gold(this.gold.checked_sub(30).ok_or(Refusal::TooPoor)?);
        Ok(Receipt { price: 30 })
    }

    fn stumble(&mut self, _: &mut avatar::Base<'_>, _: avatar::base::Stumble) {
        panic!("stumbled");
    }
}

impl combat::CellBehaviour for Rules {
    fn hurt(&mut self, this: &mut combat::Cell<'_>, hurt: combat::cell::Hurt) {
        this.set_hp(this.hp - hurt.damage);
    }
}

pub fn builder() -> NodeBuilder {
    let mut world = World::new(&SCHEMA);
    world.base_behaviour::<Avatar>(|| Box::new(Rules));
    world.cell_behaviour::<Combat>(|| Box::new(Rules));
    Node::builder(world, game::DESCRIPTOR)
        .place(|world, avatar: Ref<Avatar>| world.enter_space(avatar, SpaceId(1)))
}

pub async fn values_of(node: &Node, name: &str) -> node::Result<Avatar> {
    let read = |world: &mut World, avatar: Ref<Avatar>| Ok(world.get(avatar).unwrap().clone());
    node.checkout(Property::Name(name.into()), read).await
}

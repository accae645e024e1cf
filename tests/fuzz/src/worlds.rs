//! The `guild` schema twice, as generated code and from its descriptor. The two must act alike.

use std::sync::LazyLock;

use xmldef_rt::descriptor::Descriptor;
use xmldef_rt::entity::{ClientId, EntityId, Schema, SpaceId, World};

use crate::guild::{DESCRIPTOR, entities::SCHEMA};
use crate::samples::Sampler;

pub const CLIENT: ClientId = ClientId(1);

static UNTYPED: LazyLock<Schema> = LazyLock::new(|| {
    Schema::from_descriptor(&crate::registry(DESCRIPTOR), SCHEMA.client_hash()).unwrap()
});

pub fn schemas() -> [&'static Schema; 2] {
    [&SCHEMA, &UNTYPED]
}

/// A new entity in the world's one space.
pub fn spawn(world: &mut World, schema: &Schema, name: &str) -> EntityId {
    let id = world.spawn(schema.new_values(name).unwrap()).unwrap();
    world.untyped(id).unwrap().enter_space(SpaceId(1)).unwrap();
    id
}

/// A world in which [`CLIENT`] has an entity of this type.
pub fn world_with(schema: &Schema, name: &str) -> (World, EntityId) {
    let mut world = World::new(schema);
    let id = spawn(&mut world, schema, name);
    world.connect(CLIENT, schema.client_hash());
    assert!(world.untyped(id).unwrap().give(CLIENT));
    (world, id)
}

/// What the client is sent in the next tick.
pub fn tick(world: &mut World) -> Vec<u8> {
    world.tick();
    let mut output = Vec::new();
    world.take_output(|_, bytes| output.extend(bytes));
    output
}

/// A few values of each property of each entity, with the property's name.
pub fn property_samples(descriptor: &Descriptor) -> Vec<(String, Vec<u8>)> {
    let mut samples = Vec::new();
    for entity in &descriptor.entities.as_ref().unwrap().definitions {
        for property in &entity.properties {
            for seed in 0..4 {
                let bytes = Sampler::new(descriptor, seed, 40).property(&property.field);
                samples.push((property.field.name.clone(), bytes));
            }
        }
    }
    samples
}

//! xmldef's world, with its default settings.

mod schema {
    xmldef_macros::include_xmldef!("../schema/world/entities.xml");
}

use std::hint::black_box;

use cpu_time::ThreadTime;
use xmldef_rt::entity::{ClientId, Pose, Ref, Replica, Replicas, SpaceId, World};

use self::schema::entities::{SCHEMA, actor};
use crate::contender::{CHECKED_CLIENT, Cost, View};
use crate::crowd::{ACTORS_A_CLIENT, Actor, Change, Crowd, Place, Profile};

pub struct Ours {
    world: World,
    /// Each with its height.
    actors: Vec<(Ref<actor::Actor>, f32)>,
    checked_client: Replicas,
}

impl Ours {
    pub fn new(crowd: &Crowd) -> Self {
        let mut world = World::new(&SCHEMA);
        let mut actors = Vec::new();
        for (number, actor) in crowd.actors.iter().enumerate() {
            let entity = world.create(to_entity(actor.clone()));
            world.enter_space(entity, SpaceId(1));
            if number.is_multiple_of(ACTORS_A_CLIENT) {
                let client = ClientId((number / ACTORS_A_CLIENT) as u64);
                world.connect(client, SCHEMA.client_hash());
                world.allow_batches(client);
                world.give(entity, client);
            }
            actors.push((entity, actor.profile.y));
        }
        Self { world, actors, checked_client: Replicas::new(&SCHEMA) }
    }

    pub fn tick(&mut self, changes: &[Change]) -> Cost {
        let mut bytes = 0;
        let mut checked_bytes = Vec::new();
        let start = ThreadTime::now();
        for change in changes {
            let (entity, y) = self.actors[change.actor];
            let mut cell = self.world.cell(entity).unwrap();
            if let Some(Place { x, z, yaw }) = change.place {
                cell.move_to([x, y, z]);
                cell.turn_to([yaw, 0.0, 0.0]);
            }
            if let Some(hp) = change.hp {
                cell.set_hp(hp);
            }
        }
        self.world.tick();
        self.world.take_output(|client, output| {
            bytes += black_box(output).len();
            if client == ClientId(CHECKED_CLIENT as u64) {
                checked_bytes.extend_from_slice(output);
            }
        });
        let seconds = start.elapsed().as_secs_f64();
        self.checked_client.receive(&checked_bytes).unwrap();
        Cost { seconds, bytes }
    }

    pub fn view(&self, client: usize) -> View {
        // Ids count from 1, in the order of creation.
        let others = self.world.view_of(ClientId(client as u64)).map(|id| id.0 as usize - 1);
        others.chain([client * ACTORS_A_CLIENT]).collect()
    }

    /// What the checked client has decoded.
    pub fn decoded(&self) -> Vec<Actor> {
        self.checked_client.all().map(from_replica).collect()
    }
}

fn to_entity(Actor { place, hp, profile }: Actor) -> actor::Actor {
    let Profile { name, level, max_hp, mp, model, state, speed, guild, equipment, y } = profile;
    actor::Actor {
        cell: actor::CellProperties {
            name,
            level,
            hp,
            max_hp,
            mp,
            model,
            state,
            speed,
            guild,
            equipment,
        },
        pose: Pose { position: [place.x, y, place.z], direction: [place.yaw, 0.0, 0.0] },
    }
}

fn from_replica(replica: Replica<'_, actor::Actor>) -> Actor {
    let Pose { position: [x, y, z], direction: [yaw, ..] } = replica.pose();
    let profile = Profile {
        name: replica.name.clone(),
        level: replica.level,
        max_hp: replica.max_hp,
        mp: replica.mp,
        model: replica.model,
        state: replica.state,
        speed: replica.speed,
        guild: replica.guild,
        equipment: replica.equipment.clone(),
        y,
    };
    Actor { place: Place { x, z, yaw }, hp: replica.hp, profile }
}

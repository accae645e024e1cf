//! bevy_replicon: an app for the server, and one for each client.

use std::collections::HashMap;
use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy_replicon::prelude::*;
use bevy_replicon::server::visibility::client_visibility::ClientVisibility;
use bevy_replicon::server::visibility::filters_mask::FilterBit;
use bevy_replicon::server::visibility::registry::FilterRegistry;
use bevy_replicon::shared::replication::registry::ReplicationRegistry;
use bevy_replicon::test_app::{ServerTestAppExt, TestClientEntity};
use cpu_time::ProcessTime;
use serde::{Deserialize, Serialize};

use crate::contender::{CHECKED_CLIENT, Cost, Peer, Tick};
use crate::crowd::{Actor, Bounds, Change, Crowd, Place, Profile};

/// How an actor is cut into components. A changed one is sent whole, and each costs a pass over the clients.
#[derive(Clone, Copy)]
pub enum Form {
    /// The place, the hp and the profile.
    Floats,
    /// As `Floats`, with a place of five bytes: the fewest bytes.
    Quantized(Bounds),
    /// One component: the least time.
    Whole,
}

#[derive(Component, Deserialize, Serialize)]
struct FloatPlace(Place);

/// Arrays, as postcard would write a `u16` in up to three bytes.
#[derive(Component, Deserialize, PartialEq, Serialize)]
struct QuantizedPlace {
    x: [u8; 2],
    z: [u8; 2],
    yaw: u8,
}

#[derive(Component, Deserialize, Serialize)]
struct Hp(u32);

#[derive(Component, Deserialize, Serialize)]
struct Rest(Profile);

#[derive(Component, Deserialize, Serialize)]
struct Whole(Actor);

pub struct Replicon {
    form: Form,
    server: App,
    clients: Vec<App>,
    /// The server's entity for each client, and for each actor.
    connections: Vec<Entity>,
    actors: Vec<Entity>,
    in_view: FilterBit,
}

impl Replicon {
    pub fn new(crowd: &Crowd, form: Form) -> Self {
        let mut server = form.app();
        let in_view = register_scope(server.world_mut());
        let mut clients = Vec::new();
        let mut connections = Vec::new();
        for _ in 0..crowd.client_count() {
            let mut client = form.app();
            server.connect_client(&mut client);
            connections.push(**client.world().resource::<TestClientEntity>());
            clients.push(client);
        }
        let world = server.world_mut();
        let actors = Vec::from_iter(crowd.actors.iter().map(|actor| form.spawn(world, actor)));
        // An entity is visible until it is hidden.
        for connection in &connections {
            let mut visibility = world.get_mut::<ClientVisibility>(*connection).unwrap();
            for actor in &actors {
                visibility.set(*actor, in_view, false);
            }
        }
        server.update();
        Self { form, server, clients, connections, actors, in_view }
    }

    /// Runs the clients. Without their acknowledgements, the server would send each change again.
    fn deliver(&mut self) {
        let numbers: HashMap<Entity, usize> = self.connections.iter().copied().zip(0..).collect();
        let world = self.server.world_mut();
        for (connection, channel, message) in world.resource_mut::<ServerMessages>().drain_sent() {
            let client = self.clients[numbers[&connection]].world_mut();
            client.resource_mut::<ClientMessages>().insert_received(channel, message);
        }
        for client in &mut self.clients {
            client.update();
            self.server.exchange_with_client(client);
        }
    }
}

impl Peer for Replicon {
    fn tick(&mut self, tick: &Tick) -> Cost {
        let start = ProcessTime::now();
        let world = self.server.world_mut();
        for change in &tick.changes {
            self.form.apply(world.entity_mut(self.actors[change.actor]), change);
        }
        for sighting in &tick.sightings {
            let connection = self.connections[sighting.client];
            let mut visibility = world.get_mut::<ClientVisibility>(connection).unwrap();
            visibility.set(self.actors[sighting.actor], self.in_view, sighting.is_seen);
        }
        self.server.update();
        let seconds = start.elapsed().as_secs_f64();

        let sent = self.server.world().resource::<ServerMessages>().iter_sent();
        let bytes = sent.map(|(_, _, message)| message.len()).sum();
        self.deliver();
        Cost { seconds, bytes }
    }

    fn decoded(&mut self) -> Vec<Actor> {
        let world = self.clients[CHECKED_CLIENT].world_mut();
        let mut replicas = world.query_filtered::<EntityRef, With<Remote>>();
        replicas.iter(world).map(|replica| self.form.read(replica)).collect()
    }
}

impl Form {
    fn app(self) -> App {
        let mut app = App::new();
        let replicon = RepliconPlugins.set(ServerPlugin::new(PostUpdate));
        app.add_plugins((MinimalPlugins, StatesPlugin, replicon));
        match self {
            Self::Floats => app.replicate::<FloatPlace>().replicate::<Hp>().replicate::<Rest>(),
            Self::Quantized(_) => {
                app.replicate::<QuantizedPlace>().replicate::<Hp>().replicate::<Rest>()
            }
            Self::Whole => app.replicate::<Whole>(),
        };
        app.finish();
        app
    }

    fn spawn(self, world: &mut World, actor: &Actor) -> Entity {
        let others = (Replicated, Hp(actor.hp), Rest(actor.profile.clone()));
        let entity = match self {
            Self::Floats => world.spawn((FloatPlace(actor.place), others)),
            Self::Quantized(bounds) => {
                world.spawn((QuantizedPlace::new(actor.place, bounds), others))
            }
            Self::Whole => world.spawn((Replicated, Whole(actor.clone()))),
        };
        entity.id()
    }

    fn apply(self, mut entity: EntityWorldMut<'_>, change: &Change) {
        if let Some(place) = change.place {
            match self {
                Self::Floats => entity.get_mut::<FloatPlace>().unwrap().0 = place,
                Self::Quantized(bounds) => {
                    let quantized = QuantizedPlace::new(place, bounds);
                    entity.get_mut::<QuantizedPlace>().unwrap().set_if_neq(quantized);
                }
                Self::Whole => entity.get_mut::<Whole>().unwrap().0.place = place,
            }
        }
        if let Some(hp) = change.hp {
            match self {
                Self::Floats | Self::Quantized(_) => entity.get_mut::<Hp>().unwrap().0 = hp,
                Self::Whole => entity.get_mut::<Whole>().unwrap().0.hp = hp,
            }
        }
    }

    fn read(self, entity: EntityRef<'_>) -> Actor {
        let place = match self {
            Self::Floats => entity.get::<FloatPlace>().unwrap().0,
            Self::Quantized(bounds) => entity.get::<QuantizedPlace>().unwrap().to_place(bounds),
            Self::Whole => return entity.get::<Whole>().unwrap().0.clone(),
        };
        let hp = entity.get::<Hp>().unwrap().0;
        Actor { place, hp, profile: entity.get::<Rest>().unwrap().0.clone() }
    }
}

impl QuantizedPlace {
    fn new(place: Place, bounds: Bounds) -> Self {
        let steps = |axis: f32| ((axis - bounds.min) / step(bounds)).round() as u16;
        Self {
            x: steps(place.x).to_le_bytes(),
            z: steps(place.z).to_le_bytes(),
            yaw: (place.yaw / TAU * 256.0).round() as i32 as u8,
        }
    }

    fn to_place(&self, bounds: Bounds) -> Place {
        let axis = |steps| bounds.min + f32::from(u16::from_le_bytes(steps)) * step(bounds);
        Place { x: axis(self.x), z: axis(self.z), yaw: f32::from(self.yaw) / 256.0 * TAU }
    }
}

fn step(bounds: Bounds) -> f32 {
    (bounds.max - bounds.min) / f32::from(u16::MAX)
}

/// Returns the bit by which whole entities are shown and hidden.
fn register_scope(world: &mut World) -> FilterBit {
    world.resource_scope(|world, mut filters: Mut<FilterRegistry>| {
        world.resource_scope(|world, mut registry: Mut<ReplicationRegistry>| {
            filters.register_scope::<Entity>(world, &mut registry, ScopeLifetime::WhileVisible)
        })
    })
}

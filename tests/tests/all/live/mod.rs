//! Worlds and their clients.

mod batches;
mod behaviour;
mod client_time;
mod exposure;
mod guild;
mod network;
pub mod random;
mod replication;
mod sight_model;
mod spaces;
mod timers;
mod triggers;
mod turns;
mod undoing;
mod untyped;
pub mod versions;
mod visibility;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use xmldef_rt::entity::{ClientId, Entity, HasPart, Pose, Ref, Refusal, Replicas, Replicated};
use xmldef_rt::entity::{Schema, Settings, SpaceId, World, side};
use xmldef_tests::realm::entities::SCHEMA;
use xmldef_tests::realm::entities::avatar::Avatar;
use xmldef_tests::realm::entities::monster::Monster;

const SPACE: SpaceId = SpaceId(1);

/// A world and its clients, with no network between them.
pub struct Stage {
    pub world: World,
    pub clients: BTreeMap<u64, Replicas>,
    /// What each was sent in the last tick.
    pub sent: BTreeMap<u64, Vec<u8>>,
}

impl Stage {
    fn new() -> Self {
        Self::of(&SCHEMA, Settings::default())
    }

    fn of(schema: &'static Schema, settings: Settings) -> Self {
        let world = World::with_settings(schema, settings);
        Self { world, clients: BTreeMap::new(), sent: BTreeMap::new() }
    }

    fn connect(&mut self, client: u64, schema: &'static Schema) -> &mut Replicas {
        self.world.connect(ClientId(client), schema.client_hash());
        self.clients.entry(client).insert_entry(Replicas::new(schema)).into_mut()
    }

    fn spawn<E: Entity + HasPart<side::Cell>>(&mut self, values: E) -> Ref<E> {
        let entity = self.world.create(values);
        self.world.enter_space(entity, SPACE);
        entity
    }

    fn play<E: Entity + HasPart<side::Cell> + Replicated>(
        &mut self,
        client: u64,
        values: E,
    ) -> Ref<E> {
        let entity = self.spawn(values);
        assert!(self.world.give(entity, ClientId(client)));
        entity
    }

    fn join(&mut self, client: u64, x: f32) -> Ref<Avatar> {
        self.connect(client, &SCHEMA);
        self.play(client, Avatar { pose: at(x), ..Avatar::default() })
    }

    fn monster(&mut self, x: f32) -> Ref<Monster> {
        self.spawn(Monster { pose: at(x), ..Monster::default() })
    }

    fn walk(&mut self, avatar: Ref<Avatar>, x: f32) {
        self.world.cell(avatar).unwrap().move_to(at(x).position);
        self.tick();
    }

    /// Carries the clients' calls, and returns what became of each.
    fn deliver(&mut self) -> Vec<Result<(), Refusal>> {
        let mut outcomes = Vec::new();
        for (client, replicas) in &mut self.clients {
            replicas.take_output(|call| outcomes.push(self.world.receive(ClientId(*client), call)));
        }
        outcomes
    }

    fn tick(&mut self) {
        self.deliver();
        self.world.tick();
        self.sent.clear();
        self.world.take_output(|ClientId(client), bytes| {
            // In two pieces, as a packet may be cut anywhere.
            let (first, second) = bytes.split_at(bytes.len() / 3);
            let replicas = self.clients.get_mut(&client).unwrap();
            replicas.receive(first).and_then(|()| replicas.receive(second)).unwrap();
            assert!(self.sent.insert(client, bytes.into()).is_none());
        });
    }

    fn bytes_to(&self, client: u64) -> usize {
        self.sent.get(&client).map_or(0, Vec::len)
    }
}

fn at(x: f32) -> Pose {
    Pose::at([x, 0.0, 0.0])
}

/// What behaviours have to tell a test.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    fn push(&self, line: impl Into<String>) {
        self.0.lock().unwrap().push(line.into());
    }

    fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }

    /// Has it record every callback of a client.
    fn listen(&self, replicas: &mut Replicas) {
        use xmldef_tests::realm::entities::{account::Account, combat::Combat};
        let [a, b, c] = [(); 3].map(|()| self.clone());
        replicas.behaviour::<Account>(move || Box::new(a.clone()));
        replicas.behaviour::<Avatar>(move || Box::new(b.clone()));
        replicas.behaviour::<Combat>(move || Box::new(c.clone()));
    }
}

mod listener {
    use xmldef_tests::realm::entities::{account, avatar, combat};

    use super::Log;

    impl account::ClientBehaviour for Log {
        fn on_playing(&mut self, this: &account::Client<'_>, playing: account::client::OnPlaying) {
            self.push(format!("{} playing {}", this.id().0, playing.arg0));
        }
    }

    impl avatar::ClientBehaviour for Log {
        fn entered(&mut self, this: &avatar::Client<'_>) {
            let friend = this.replicas().get::<avatar::Avatar>(this.friend);
            let friend = friend.map(|friend| format!(", friend of {}", friend.name));
            self.push(format!("{} entered{}", this.id().0, friend.unwrap_or_default()));
        }

        fn left(&mut self, this: &avatar::Client<'_>) {
            self.push(format!("{} left", this.id().0));
        }

        fn changed(&mut self, this: &avatar::Client<'_>, property: avatar::Changed) {
            self.push(format!("{} {property:?}", this.id().0));
        }

        fn moved(&mut self, this: &avatar::Client<'_>) {
            self.push(format!("{} moved", this.id().0));
        }

        fn on_said(&mut self, this: &avatar::Client<'_>, said: avatar::client::OnSaid) {
            self.push(format!("{} said {}", this.id().0, said.arg0));
        }
    }

    impl combat::ClientBehaviour for Log {
        fn changed(&mut self, this: &combat::Client<'_>, property: combat::Changed) {
            self.push(format!("{} {property:?}", this.id().0));
        }

        fn on_struck(&mut self, this: &combat::Client<'_>, struck: combat::client::OnStruck) {
            self.push(format!("{} struck {}", this.id().0, struck.arg0));
        }
    }
}

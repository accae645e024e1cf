//! A game whose entities call, pay and travel at random, and write it all into the ledger.

use std::time::Duration;

pub use protocol::entities::avatar::{self, Avatar, Property};
pub use protocol::entities::bank::{self, Bank};
pub use protocol::entities::crab::{self, Crab};
pub use protocol::entities::rock::Rock;
pub use protocol::fair::{Done, Name, Number, Parcel};
pub use protocol::routes;

use super::ledger::{Ending, Ledger, Sender, Target};
use crate::connection::Settings;
use crate::entity::{EntityId, FailedCall, Ref, SpaceId, Undelivered, World};
use crate::node::{self, DataMap, Node, NodeBuilder};
use crate::tokio::{Peer, Router, Server};

pub mod protocol {
    xmldef_macros::include_xmldef!("src/cluster/tests/simulation/schema/manifest.xml");
}

/// The space that `on_start` creates.
pub const HALL: &str = "hall";
/// An avatar that travels here gets an instance of its own.
pub const CAVE: &str = "cave";

pub const FIRST_GOLD: i64 = 1000;
/// What each durable call carries.
pub const PARCEL_GOLD: u32 = 7;

pub fn isle(number: usize) -> String {
    format!("isle {number}")
}

/// The rules on the node with this index.
#[derive(Clone)]
pub struct Rules {
    pub ledger: Ledger,
    pub node: usize,
}

impl Rules {
    /// Sends one numbered call, or one ask.
    pub fn call(&self, world: &World, sender: Sender, target: Target) {
        let mut book = self.ledger.open();
        let is_ask = book.random.u8(..4) == 0;
        let number = book.send(sender, target, is_ask.then_some(self.node));
        drop(book);
        let ledger = self.ledger.clone();
        let then = move |_: &mut World, answer: Result<Number, Undelivered>| {
            let ending = match answer {
                Ok(_) => Ending::Response,
                Err(failure) if failure.is_outcome_unknown() => Ending::Unknown,
                Err(_) => Ending::Undelivered,
            };
            ledger.open().end(number, ending);
        };
        macro_rules! send {
            ($entity:ty, $module:ident, $id:expr) => {
                match world.find_anywhere::<$entity>($id).map(|target| world.base_of(target)) {
                    Some(base) if is_ask => base.ask($module::base::Echo(Number { number }), then),
                    Some(base) => base.call($module::base::Hear(Number { number })),
                    None => self.ledger.open().end(number, Ending::Undelivered),
                }
            };
        }
        match target {
            Target::Avatar(id) => send!(Avatar, avatar, id),
            Target::Crab(id) => send!(Crab, crab, id),
            Target::Bank(id) => send!(Bank, bank, id),
        }
    }

    /// An entity keeps to two targets, so that its calls to each follow one another closely.
    fn call_friends(&self, world: &World, sender: EntityId) {
        let book = self.ledger.open();
        if !book.is_busy || book.targets.is_empty() {
            return;
        }
        let targets = book.targets.values().copied().cycle();
        let friends = Vec::from_iter(targets.skip(sender.0 as usize % 1009).step_by(3).take(2));
        drop(book);
        for friend in friends {
            self.call(world, Sender::Entity(sender), friend);
        }
    }

    fn send_parcel(&self, this: &mut avatar::Base<'_>) {
        let Some((_, row)) = self.ledger.open().any_avatar() else { return };
        let Some(left) = this.gold.checked_sub(PARCEL_GOLD) else { return };
        let is_refused = self.ledger.open().random.u8(..3) == 0;
        this.set_gold(left);
        this.world().base_of_row(row).call(avatar::base::Pay(Parcel { is_refused }));
    }
}

impl avatar::BaseBehaviour for Rules {
    fn arrived(&mut self, this: &mut avatar::Base<'_>) {
        self.ledger.open().tally.arrivals += 1;
        self.call_friends(this.world(), this.id());
    }

    fn act(&mut self, this: &mut avatar::Base<'_>, _: Done) {
        self.call_friends(this.world(), this.id());
        let mut book = self.ledger.open();
        let choice = book.random.u8(..24);
        let place = if choice == 0 { CAVE.into() } else { book.any_place() };
        let other = book.any_avatar();
        drop(book);
        match (choice, other) {
            (0..4, _) => self.travel(this, Name { name: place }),
            (4..6, Some((name, _))) => self.give(this, Name { name }),
            (6..8, _) => self.send_parcel(this),
            _ => {}
        }
    }

    fn travel(&mut self, this: &mut avatar::Base<'_>, place: Name) {
        let avatar = this.to_ref();
        let world = this.world_mut();
        if let Some(space) = space_named(world, &place.name) {
            world.enter_space(avatar, space);
        }
    }

    fn give(&mut self, this: &mut avatar::Base<'_>, receiver: Name) {
        let giver = this.to_ref();
        let ledger = self.ledger.clone();
        this.world().checkout::<Avatar>(Property::Name(receiver.name), move |world, receiver| {
            let Ok(receiver) = receiver else { return };
            let Some(mut payer) = world.base(giver) else { return };
            let Some(left) = payer.gold.checked_sub(3) else { return };
            payer.set_gold(left);
            let mut payee = world.base(receiver).unwrap();
            payee.set_gold(payee.gold + 3);
            ledger.open().tally.gifts += 1;
        });
    }

    fn hear(&mut self, this: &mut avatar::Base<'_>, call: Number) {
        self.ledger.open().run(call.number, this.id());
    }

    fn echo(&mut self, this: &mut avatar::Base<'_>, call: Number) -> Number {
        self.ledger.open().run(call.number, this.id());
        call
    }

    fn mark(&mut self, this: &mut avatar::Base<'_>, _: Done) -> Number {
        this.set_marks(this.marks + 1);
        Number { number: this.marks }
    }

    fn pay(&mut self, this: &mut avatar::Base<'_>, parcel: Parcel) -> Result<(), Done> {
        this.set_gold(this.gold + PARCEL_GOLD);
        if parcel.is_refused {
            return Err(Done::default());
        }
        self.ledger.open().tally.payments += 1;
        Ok(())
    }

    fn call_failed(&mut self, this: &mut avatar::Base<'_>, _: &FailedCall) {
        this.set_gold(this.gold + PARCEL_GOLD);
        self.ledger.open().tally.refunds += 1;
    }
}

impl crab::BaseBehaviour for Rules {
    fn arrived(&mut self, this: &mut crab::Base<'_>) {
        self.ledger.open().tally.arrivals += 1;
        self.call_friends(this.world(), this.id());
    }

    fn act(&mut self, this: &mut crab::Base<'_>, _: Done) {
        self.call_friends(this.world(), this.id());
        if self.ledger.open().random.u8(..4) == 0 {
            let crab = this.to_ref();
            let place = self.ledger.open().any_place();
            if let Some(space) = space_named(this.world_mut(), &place) {
                this.world_mut().enter_space(crab, space);
            }
        }
    }

    fn hear(&mut self, this: &mut crab::Base<'_>, call: Number) {
        self.ledger.open().run(call.number, this.id());
    }

    fn echo(&mut self, this: &mut crab::Base<'_>, call: Number) -> Number {
        self.ledger.open().run(call.number, this.id());
        call
    }
}

impl bank::BaseBehaviour for Rules {
    fn hear(&mut self, this: &mut bank::Base<'_>, call: Number) {
        self.ledger.open().run(call.number, this.id());
    }

    fn echo(&mut self, this: &mut bank::Base<'_>, call: Number) -> Number {
        self.ledger.open().run(call.number, this.id());
        call
    }
}

/// A name of digits is the number of a space.
fn space_named(world: &mut World, name: &str) -> Option<SpaceId> {
    if name == CAVE {
        return world.create_instance(CAVE).ok();
    }
    name.parse().ok().map(SpaceId).or_else(|| world.find_space(name))
}

/// The rock stays, to show that the space is there once.
fn fill(world: &mut World, space: SpaceId) {
    let name = world.space_name(space).unwrap().to_owned();
    let mut rock = Rock::default();
    rock.cell.isle = name.clone();
    let rock = world.create(rock);
    world.enter_space(rock, space);
    let mut crab = Crab::default();
    crab.cell.name = format!("the crab of {name}");
    let crab = world.create(crab);
    world.enter_space(crab, space);
}

pub fn builder(rules: Rules, isles: usize) -> NodeBuilder {
    let mut world = World::new(&protocol::entities::SCHEMA);
    let for_avatars = rules.clone();
    let for_crabs = rules.clone();
    let for_data = rules.clone();
    let ledger = rules.ledger.clone();
    world.base_behaviour::<Avatar>(move || Box::new(for_avatars.clone()));
    world.base_behaviour::<Crab>(move || Box::new(for_crabs.clone()));
    world.base_behaviour::<Bank>(move || Box::new(rules.clone()));
    let mut builder = Node::builder(world, protocol::DESCRIPTOR)
        .singleton::<Bank>()
        .on_data_set(DataMap::Global, move |_, key, value| {
            let mut book = for_data.ledger.open();
            let by_node = book.changes.entry(key.into()).or_default();
            by_node.entry(for_data.node).or_default().push(value.parse().unwrap());
        })
        .on_start(|world| {
            let hall = world.create_space(HALL).unwrap();
            fill(world, hall);
        })
        .place(move |world, avatar: Ref<Avatar>| {
            let isle = isle(ledger.open().random.usize(..isles));
            world.enter_space(avatar, world.find_space(&isle).unwrap());
        });
    for number in 0..isles {
        builder = builder.space(isle(number), fill);
    }
    builder
}

pub fn mark(world: &mut World, avatar: Ref<Avatar>) -> node::Result<Number> {
    let mut avatar = world.base(avatar).unwrap();
    avatar.set_marks(avatar.marks + 1);
    Ok(Number { number: avatar.marks })
}

pub fn server(node: &Node) -> Server {
    let for_logins = node.clone();
    let for_marks = node.clone();
    let router = Router::new()
        .on_call(routes::AccountLogin, move |peer: Peer, login: Name| {
            let node = for_logins.clone();
            async move {
                node.attach_or_create(&peer, Property::Name(login.name), Avatar::default()).await?;
                Ok(Done::default())
            }
        })
        .on_call(routes::AccountMark, move |peer: Peer, _| {
            let node = for_marks.clone();
            async move { Ok(node.with_entity(&peer, mark).await?) }
        });
    let server = node.server(protocol::handlers::contract(), router).unwrap().settings(settings());
    node.serve_relayed_clients(&server);
    server
}

/// Connections go by the real clock, which must have no say in a run.
pub fn settings() -> Settings {
    const HOUR: Duration = Duration::from_secs(3600);
    Settings {
        max_requests_per_second: 1_000_000,
        max_time_per_second: HOUR,
        login_timeout: HOUR,
        call_timeout: HOUR,
        heartbeat: HOUR,
        ..Settings::default()
    }
}

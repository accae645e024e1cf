//! Records the transcripts of live entities.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};
use std::time::Duration;

use xmldef_rt::connection::{Contract, Policy};
use xmldef_rt::entity::{ClientId, Gateway, Pose, Ref, Schema, SpaceId, Visibility, World};
use xmldef_rt::tokio::Server;
use xmldef_tests::realm::entities::account::{self, Account};
use xmldef_tests::realm::entities::avatar::{self, Avatar};
use xmldef_tests::realm::entities::combat::{self, Combat};
use xmldef_tests::realm::entities::monster::Monster;
use xmldef_tests::realm::entities::{SCHEMA, types};
use xmldef_tests::realm::market::Offer;
use xmldef_tests::realm_next::entities as next;
use xmldef_tests::{realm, realm_next};

use super::recorder::Recorder;
use super::wire::{Wire, to_hex};

const SPACE: SpaceId = SpaceId(1);

struct Rules;

impl account::BaseBehaviour for Rules {
    fn play(&mut self, this: &mut account::Base<'_>, play: account::base::Play) {
        let client = this.caller().unwrap();
        let avatar = spawn_avatar(this.world_mut(), &play.arg0);
        this.own_client().call(account::client::OnPlaying { arg0: avatar.id().0 as i32 });
        this.world_mut().give(avatar, client);
    }
}

impl avatar::CellBehaviour for Rules {
    fn say(&mut self, this: &mut avatar::Cell<'_>, say: avatar::cell::Say) {
        this.set_hp(this.hp - 1);
        this.all_clients().call(avatar::client::OnSaid { arg0: say.arg0 });
    }

    fn die(&mut self, _: &mut avatar::Cell<'_>, _: avatar::cell::Die) {}
}

impl combat::CellBehaviour for Rules {
    fn strike(&mut self, this: &mut combat::Cell<'_>, _: combat::cell::Strike) {
        this.set_power(this.power + 1);
        this.all_clients().call(combat::client::OnStruck { arg0: this.power });
    }
}

impl next::avatar::CellBehaviour for Rules {
    fn say(&mut self, this: &mut next::avatar::Cell<'_>, say: next::avatar::cell::Say) {
        this.set_aura("glow".into());
        this.set_hp(this.hp - 1);
        this.all_clients().call(next::avatar::client::Announce { arg0: "new".into() });
        this.all_clients().call(next::avatar::client::OnSaid { arg0: say.arg0 });
    }

    fn die(&mut self, _: &mut next::avatar::Cell<'_>, _: next::avatar::cell::Die) {}
}

fn spawn_avatar(world: &mut World, name: &str) -> Ref<Avatar> {
    let mut values = Avatar { pose: Pose::at([1.0, 0.0, 2.0]), ..Avatar::default() };
    values.cell.name = name.into();
    values.base.gold = 7;
    let avatar = world.create(values);
    world.enter_space(avatar, SPACE);
    avatar
}

fn item(name: &str) -> types::Item {
    types::Item { name: name.into(), ..Default::default() }
}

/// A world, and the recorder of its one client, whose schema is `realm`.
struct Game {
    world: World,
    gateway: Gateway,
    recorder: Recorder,
}

impl Game {
    async fn new(summary: &str, schema: &Schema, contract: Contract, policy: Policy) -> Self {
        let gateway = Gateway::new();
        let server = Server::for_clients(contract, gateway.router()).unwrap();
        let server = server.policy(policy).on_connect(gateway.admitter());
        let recorder = Recorder::connect(summary, "realm", &server).await;
        Self { world: World::new(schema), gateway, recorder }
    }

    async fn of_realm(summary: &str) -> (Self, ClientId) {
        let contract = realm::handlers::contract();
        let mut game = Self::new(summary, &SCHEMA, contract, Policy::default()).await;
        game.world.base_behaviour::<Account>(|| Box::new(Rules));
        game.world.cell_behaviour::<Avatar>(|| Box::new(Rules));
        game.world.cell_behaviour::<Combat>(|| Box::new(Rules));
        let client = game.newcomer();
        (game, client)
    }

    fn newcomer(&mut self) -> ClientId {
        self.gateway.receive(&mut self.world)[0]
    }

    async fn tick(&mut self) {
        self.world.advance(Duration::from_millis(50));
        self.gateway.receive(&mut self.world);
        self.world.tick();
        self.gateway.send(&mut self.world);
        self.recorder.hear_server().await;
    }

    /// Records what the world has done since the last tick.
    async fn show(&mut self, comment: &str) {
        self.recorder.comment(comment);
        self.tick().await;
    }

    /// Records a call of the client's, and the tick that runs it.
    async fn call(&mut self, call: &str) {
        self.recorder.order(&format!("entity {call}")).await;
        self.tick().await;
    }

    async fn enter(&mut self, client: ClientId) -> Ref<Avatar> {
        let ann = spawn_avatar(&mut self.world, "ann");
        self.world.give(ann, client);
        self.show("The client's own avatar enters.").await;
        ann
    }
}

#[tokio::test(start_paused = true)]
async fn entity_state() {
    let (mut game, client) = Game::of_realm("Entities enter, move, change and leave.").await;
    let ann = game.enter(client).await;

    let monster =
        game.world.create(Monster { pose: Pose::at([3.0, 0.0, -1.0]), ..Monster::default() });
    game.world.enter_space(monster, SPACE);
    game.show("A monster enters.").await;

    game.world.cell(monster).unwrap().move_to([3.5, 0.0, -1.25]);
    game.world.cell(monster).unwrap().set_hp(20);
    game.show("It steps over the ground, and is hurt.").await;

    game.world.cell(ann).unwrap().move_to([0.5, 0.25, 2.0]);
    game.world.cell(ann).unwrap().turn_to([FRAC_PI_2, -FRAC_PI_4, FRAC_PI_4]);
    game.show("A step with a height, and three angles.").await;

    game.world.cell(monster).unwrap().teleport(Pose::at([-10.0, 1.0, 10.0]));
    game.show("A teleport gives the whole pose.").await;

    game.world.cell(monster).unwrap().set_hp(0);
    game.show("An empty message is zero, and not the property's default of 30.").await;

    game.world.cell(ann).unwrap().set_bag(vec![item("sword"), item("shield"), item("bread")]);
    game.show("A value of 32 bytes or more, which the client must keep.").await;
    game.world.cell(ann).unwrap().edit_bag()[1].count = 3;
    game.show("A patch of that value, and a patch of its result.").await;
    game.world.cell(ann).unwrap().edit_bag().push(item("key"));
    game.tick().await;

    spawn_avatar(&mut game.world, "bob");
    game.show("Another avatar enters. Its gold is not shown, and so has the default.").await;

    game.world.destroy(monster);
    game.show("The monster leaves.").await;

    game.recorder.comment("The connection breaks. Every entity leaves, the client's own last.");
    game.recorder.hang_up().await;
    game.recorder.finish("entity-state").await;
}

#[tokio::test(start_paused = true)]
async fn entity_batches() {
    let (mut game, client) = Game::of_realm("Many entities' updates in one record.").await;
    game.enter(client).await;
    let mut herd = spawn_herd(&mut game.world);
    game.show("Seven monsters enter.").await;

    step_east(&mut game.world, &herd);
    game.show("They all step, and each is given a seat.").await;

    step_east(&mut game.world, &herd[..5]);
    game.world.cell(herd[1]).unwrap().set_hp(20);
    game.world.cell(herd[6]).unwrap().set_hp(0);
    game.show("Five step, of which one is hurt. Another's hp is zero, which has no bytes.").await;

    game.world.destroy(herd.remove(0));
    game.show("The first leaves.").await;
    step_east(&mut game.world, &herd);
    game.show("The one in the last seat has moved up.").await;

    game.recorder.comment("A batch from seat 9 on: an unknown entity, and three numbers.");
    game.recorder
        .forge(
            "1b 07 00 18 09 8c 15 01 01 01 0f 00 63 81 02 02 00 05 00 01 80 05 07 7f 01 0c 80 01",
        )
        .await;
    game.recorder.comment("Seat 10 is still that of entity 1.");
    game.recorder.forge("0c 07 00 09 0a 8c 06 80 01 01 01 0c 02").await;
    game.recorder.finish("entity-batches").await;
}

#[tokio::test(start_paused = true)]
async fn a_gateway_sends_batches_only_to_a_client_whose_hello_reads_them() {
    for reads_batches in [false, true] {
        let mut gateway = Gateway::new();
        let server = Server::for_clients(realm::handlers::contract(), gateway.router()).unwrap();
        let (mut wire, transport) = Wire::new();
        tokio::spawn(server.on_connect(gateway.admitter()).serve_stream(transport));
        let mut hello = [b"\x01\x08\x01\x22\x40", SCHEMA.client_hash().as_bytes()].concat();
        if reads_batches {
            hello.extend([0x70, 0x01]);
        }
        hello.insert(0, hello.len() as u8);
        wire.write(&hello).await;
        wire.read_frames().await;

        let mut world = World::new(&SCHEMA);
        let client = gateway.receive(&mut world)[0];
        let ann = spawn_avatar(&mut world, "ann");
        world.give(ann, client);
        let herd = spawn_herd(&mut world);
        let mut last_frame = String::new();
        for _ in 0..2 {
            step_east(&mut world, &herd);
            world.tick();
            gateway.send(&mut world);
            last_frame = to_hex(&wire.read_frames().await[0]);
        }
        assert_eq!(last_frame.contains("00 8c"), reads_batches, "{last_frame}");
    }
}

fn spawn_herd(world: &mut World) -> Vec<Ref<Monster>> {
    let mut herd = Vec::new();
    for _ in 0..7 {
        let monster = world.create(Monster::default());
        world.enter_space(monster, SPACE);
        herd.push(monster);
    }
    herd
}

fn step_east(world: &mut World, monsters: &[Ref<Monster>]) {
    for monster in monsters {
        let mut cell = world.cell(*monster).unwrap();
        let [x, y, z] = cell.pose().position;
        cell.move_to([x + 0.5, y, z]);
    }
}

#[tokio::test(start_paused = true)]
async fn entity_calls() {
    let (mut game, client) = Game::of_realm("Entity calls both ways, and refusals.").await;
    let ann = game.enter(client).await;
    let bob = spawn_avatar(&mut game.world, "bob");
    game.show("Another avatar enters.").await;

    game.recorder.comment("A call, whose effects are a change and a call of the client.");
    game.call("1 cell.say hi").await;
    game.recorder.comment("A call of another entity's component, which is open to all.");
    game.call("2 combat.cell.strike").await;
    game.recorder.comment("Refusals: not allowed, and unhandled.");
    game.call("2 cell.say hi").await;
    game.call("1 base.spend 5").await;

    let said = |text: &str| avatar::client::OnSaid { arg0: text.into() };
    game.world.own_client_of(ann).call(said("a"));
    let offer = Offer { price: 9, ..Offer::default() };
    game.gateway.peer(client).unwrap().send::<realm::routes::MarketOffer>(&offer).unwrap();
    game.world.own_client_of(ann).call(said("b"));
    game.world.base(ann).unwrap().set_gold(8);
    game.show("A push was made between two calls, so the tick is split into packets.").await;

    game.world.all_clients_of(bob).call(said("bye"));
    game.world.destroy(bob);
    game.show("An entity's last call comes before its Leave.").await;
    game.recorder.finish("entity-calls").await;
}

#[tokio::test(start_paused = true)]
async fn entity_spaces() {
    let (mut game, client) = Game::of_realm("Spaces, their data, and a friend in another.").await;
    let ann = game.enter(client).await;
    let town = game.world.create_space("town").unwrap();
    game.world.set_space_data(town, "map", "m1").unwrap();
    game.world.enter_space(ann, town);
    game.show("The avatar goes into a space that has a name and data.").await;

    game.world.remove_space_data(town, "map");
    game.world.set_space_data(town, "sky", "red").unwrap();
    game.show("One key is removed, and one is set.").await;

    let bob = spawn_avatar(&mut game.world, "bob");
    game.world.set_visibility_for(bob, ann, Visibility::Everywhere);
    game.show("A friend enters the view from another space.").await;
    game.world.enter_space(bob, town);
    game.show("The friend comes to this space.").await;

    game.world.destroy_space(town);
    game.show("The space ends.").await;

    game.world.advance(Duration::from_secs(5));
    game.world.enter_space(ann, SPACE);
    game.world.set_space_data(SPACE, "map", "m2").unwrap();
    game.show("A space with no name. Five seconds have passed, so the client pings.").await;
    game.recorder.finish("entity-spaces").await;
}

#[tokio::test(start_paused = true)]
async fn entity_reset() {
    let (mut game, client) = Game::of_realm("An account hands its client on to an avatar.").await;
    let account = game.world.create(Account::default());
    game.world.give(account, client);
    game.show("An entity with no cell part has no pose.").await;
    game.recorder.comment("One frame holds two packets: a call and a Reset, and then the avatar.");
    game.call("1 base.play ann").await;
    game.recorder.finish("entity-reset").await;
}

#[tokio::test(start_paused = true)]
async fn unknown_records() {
    let (mut game, client) = Game::of_realm("Records that a client must skip.").await;
    game.enter(client).await;
    let recorder = &mut game.recorder;
    recorder.comment("An unknown kind of record, and then hp.");
    recorder.forge("0f 07 00 0c 01 ff 02 aa bb 01 40 07 04 08 02 00").await;
    recorder.comment("An unknown type enters, changes, calls and leaves. Then hp.");
    recorder
        .forge("1f 07 00 1c 09 80 02 63 00 09 49 02 02 40 01 03 ff 00 09 82 01 00 09 81 00 01 40 07 04 08 04 00")
        .await;
    recorder.comment("An unknown property before hp, and an unknown method.");
    recorder.forge("11 07 00 0e 01 40 63 02 ff 07 04 08 06 00 01 82 01 63").await;
    recorder.comment("A packet may be cut anywhere, and other frames may come in between.");
    recorder.forge("06 07 00 07 01 40 07").await;
    recorder.forge("01 05").await;
    recorder.forge("06 07 00 04 08 08 00").await;
    recorder.comment("The refusal of a call to an entity that the client no longer has.");
    recorder.forge("08 07 00 05 09 85 02 00 01").await;
    game.recorder.finish("unknown-records").await;
}

#[tokio::test(start_paused = true)]
async fn entity_versions() {
    let summary = "A newer server, with another type, property, key and methods.";
    let contract = realm_next::handlers::contract();
    let mut game = Game::new(summary, &next::SCHEMA, contract, Policy::default().admit_any()).await;
    game.world.cell_behaviour::<next::avatar::Avatar>(|| Box::new(Rules));
    let client = game.newcomer();
    game.show("Its name table comes first, and shifts every number.").await;

    let mut values = next::avatar::Avatar::default();
    values.cell.name = "ann".into();
    values.cell.bag =
        vec![next::types::Item { name: "gem".into(), rarity: 3, ..Default::default() }];
    let ann = game.world.create(values);
    game.world.enter_space(ann, SPACE);
    game.world.give(ann, client);
    let abbey = game.world.create(next::abbey::Abbey::default());
    game.world.enter_space(abbey, SPACE);
    game.show("The avatar enters, and so does an Abbey, which the client does not know.").await;

    game.recorder.comment("The client calls by the server's number, and skips aura and announce.");
    game.call("1 cell.say hi").await;
    game.recorder.comment("A refusal has the server's number too.");
    game.call("1 base.spend 5").await;
    game.recorder.finish("entity-versions").await;
}

#[tokio::test(start_paused = true)]
async fn handshake_refused() {
    let summary = "A server of another version, which does not admit this one.";
    let contract = realm_next::handlers::contract();
    let game = Game::new(summary, &next::SCHEMA, contract, Policy::default()).await;
    game.recorder.finish("handshake-refused").await;
}

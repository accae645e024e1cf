use xmldef_rt::entity::{ClientId, Refusal, Settings, World};
use xmldef_tests::keep::entities::{self as keep, guard, vault};
use xmldef_tests::realm::entities::account::{self, Account};
use xmldef_tests::realm::entities::avatar::{self, Avatar, slots};
use xmldef_tests::realm::entities::{SCHEMA, combat};

use super::{Log, SPACE, Stage, at};

impl account::BaseBehaviour for Log {
    fn play(&mut self, this: &mut account::Base<'_>, play: account::base::Play) {
        let client = this.caller().unwrap();
        let mut values = Avatar::default();
        values.cell.name = play.arg0;
        let avatar = this.world_mut().create(values);
        this.own_client().call(account::client::OnPlaying { arg0: avatar.id().0 as i32 });
        let id = this.id();
        let world = this.world_mut();
        world.enter_space(avatar, SPACE);
        world.give(avatar, client);
        world.destroy(id);
    }
}

impl avatar::BaseBehaviour for Log {
    fn created(&mut self, _: &mut avatar::Base<'_>) {
        self.push("base created");
    }

    fn destroying(&mut self, _: &mut avatar::Base<'_>) {
        self.push("base destroying");
    }

    fn link_lost(&mut self, _: &mut avatar::Base<'_>) {
        self.push("link lost");
    }

    fn spend(&mut self, this: &mut avatar::Base<'_>, spend: avatar::base::Spend) {
        self.push(format!(
            "{:?} spends {}",
            this.world().identity(this.caller().unwrap()),
            spend.arg0
        ));
    }

    fn earn(&mut self, this: &mut avatar::Base<'_>, earn: avatar::base::Earn) {
        this.set_gold(this.gold + earn.arg0);
    }
}

impl avatar::CellBehaviour for Log {
    fn created(&mut self, _: &mut avatar::Cell<'_>) {
        self.push("cell created");
    }

    fn destroying(&mut self, _: &mut avatar::Cell<'_>) {
        self.push("cell destroying");
    }

    fn say(&mut self, this: &mut avatar::Cell<'_>, say: avatar::cell::Say) {
        let said = avatar::client::OnSaid { arg0: say.arg0.clone() };
        match &*say.arg0 {
            "own" => this.own_client().call(said),
            "others" => this.other_clients().call(said),
            _ => this.all_clients().call(said),
        }
        this.base().call(avatar::base::Earn { arg0: 1 });
    }

    fn die(&mut self, this: &mut avatar::Cell<'_>, _: avatar::cell::Die) {
        this.destroy();
        this.all_clients().call(avatar::client::OnSaid { arg0: "farewell".into() });
    }
}

impl combat::CellBehaviour for Log {
    fn created(&mut self, _: &mut combat::Cell<'_>) {
        self.push("combat created");
    }

    fn strike(&mut self, this: &mut combat::Cell<'_>, _: combat::cell::Strike) {
        this.set_power(this.power + 1);
        this.all_clients().call(combat::client::OnStruck { arg0: this.power });
    }
}

pub fn install(world: &mut World) -> Log {
    let log = Log::default();
    let [a, b, c, d] = [(); 4].map(|()| log.clone());
    world.base_behaviour::<Account>(move || Box::new(a.clone()));
    world.base_behaviour::<Avatar>(move || Box::new(b.clone()));
    world.cell_behaviour::<Avatar>(move || Box::new(c.clone()));
    assert_eq!(world.missing_behaviours(), ["Combat.cell"]);
    world.cell_behaviour::<combat::Combat>(move || Box::new(d.clone()));
    log
}

fn listen(stage: &mut Stage, client: u64) -> Log {
    let log = Log::default();
    log.listen(stage.clients.get_mut(&client).unwrap());
    log
}

#[test]
fn hooks_run_in_order_and_last_calls_arrive_before_the_leave() {
    let mut stage = Stage::new();
    let server = install(&mut stage.world);
    let avatar = stage.join(1, 0.0);
    assert_eq!(server.take(), ["base created", "cell created", "combat created"]);
    stage.join(2, 0.0);
    let logs = [1, 2].map(|client| listen(&mut stage, client));
    stage.tick();
    for log in logs.iter().chain([&server]) {
        drop(log.take());
    }

    stage.world.cell_of(avatar).call(avatar::cell::Die {});
    stage.world.cell_of(avatar).call(avatar::cell::Die {});
    stage.tick();
    assert_eq!(server.take(), ["cell destroying", "base destroying"]);
    assert_eq!(logs[0].take(), ["1 said farewell", "2 left", "1 left"]);
    assert_eq!(logs[1].take(), ["1 said farewell", "1 left"]);
    assert!(stage.world.get(avatar).is_none() && stage.world.owned_by(ClientId(1)).is_none());
    assert_eq!(stage.world.stats().undelivered_calls, 1);
}

#[test]
fn calls_reach_their_audience_in_order_and_after_the_state() {
    let mut stage = Stage::new();
    install(&mut stage.world);
    let logs = [(1, 0.0), (2, 10.0), (3, 200.0)].map(|(client, x)| {
        stage.join(client, x);
        listen(&mut stage, client)
    });
    stage.tick();
    for log in &logs {
        drop(log.take());
    }
    let own = stage.clients[&1].own::<Avatar>().unwrap();
    for text in ["own", "others", "all"] {
        assert!(own.call(avatar::cell::Say { arg0: text.into() }));
    }
    own.component(slots::COMBAT).call(combat::cell::Strike {});
    stage.tick();
    assert_eq!(logs[0].take(), ["1 Power", "1 Gold", "1 said own", "1 said all", "1 struck 6"]);
    assert_eq!(logs[1].take(), ["1 Power", "1 said others", "1 said all", "1 struck 6"]);
    assert_eq!(stage.bytes_to(3), 0);
    assert_eq!(stage.clients[&1].own::<Avatar>().unwrap().gold, 3);
}

#[test]
fn ownership_is_handed_on_and_survives_a_lost_link() {
    let mut stage = Stage::new();
    let server = install(&mut stage.world);
    stage.connect(1, &SCHEMA);
    let log = listen(&mut stage, 1);
    let account = stage.world.create(Account::default());
    stage.world.give(account, ClientId(1));
    stage.tick();
    stage.clients[&1].own::<Account>().unwrap().call(account::base::Play { arg0: "ann".into() });
    stage.tick();
    assert_eq!(log.take(), ["1 playing 2", "2 entered"]);
    assert_eq!(stage.clients[&1].ids().count(), 1);

    server.take();
    let avatar = stage.world.find::<Avatar>(stage.world.owned_by(ClientId(1)).unwrap()).unwrap();
    stage.world.disconnect(ClientId(1));
    assert_eq!(server.take(), ["link lost"]);
    stage.world.cell(avatar).unwrap().set_diary("alone".into());
    stage.tick();
    stage.connect(2, &SCHEMA);
    stage.world.give(avatar, ClientId(2));
    stage.tick();
    let own = stage.clients[&2].own::<Avatar>().unwrap();
    assert_eq!((&*own.name, &*own.diary), ("ann", "alone"));
}

#[test]
fn forged_calls_are_refused_and_counted() {
    let mut stage = Stage::new();
    let server = install(&mut stage.world);
    let [_, _, _, dead] =
        [(1, 0.0), (2, 0.0), (3, 500.0), (4, 0.0)].map(|(client, x)| stage.join(client, x));
    stage.world.identify(ClientId(1), Some("ann".into()));
    stage.tick();
    stage.world.destroy(dead);
    server.take();
    // In name order: base.spend, cell.say, combat.cell.strike.
    let calls: [(&[u8], _); 8] = [
        (b"\x01\x00\x08\x05", Ok(())),
        (b"\x02\x01", Err(Refusal::NotOwner)),
        (b"\x02\x00", Err(Refusal::NotOwner)),
        (b"\x03\x02", Err(Refusal::OutOfView)),
        (b"\x04\x01", Err(Refusal::Destroyed)),
        (b"\x01\x03", Err(Refusal::NotExposed)),
        (b"\x01\x01\x0a\x01\xff", Err(Refusal::Malformed)),
        (b"\x01", Err(Refusal::Malformed)),
    ];
    for (call, outcome) in calls {
        assert_eq!(stage.world.receive(ClientId(1), call), outcome, "{call:?}");
    }
    assert_eq!(stage.world.receive(ClientId(99), b"\x01\x02"), Err(Refusal::OutOfView));
    assert_eq!(server.take(), ["Some(\"ann\") spends 5"]);
    assert_eq!(stage.world.stats().refused_calls, 8);
}

#[test]
fn bigworld_keeps_some_cell_methods_for_the_owner_and_some_calls_for_the_near() {
    struct Sentry(Log);
    impl guard::CellBehaviour for Sentry {
        fn greet(&mut self, this: &mut guard::Cell<'_>, _: guard::cell::Greet) {
            this.other_clients().call(guard::client::Whisper { text: "psst".into() });
        }

        fn arm(&mut self, _: &mut guard::Cell<'_>, _: guard::cell::Arm) {}
    }
    impl guard::ClientBehaviour for Sentry {
        fn whisper(&mut self, this: &guard::Client<'_>, _: guard::client::Whisper) {
            self.0.push(this.replicas().own::<guard::Guard>().unwrap().id().0.to_string());
        }
    }
    let mut stage = Stage::of(&keep::SCHEMA, Settings::default());
    let log = Log::default();
    stage.world.cell_behaviour::<guard::Guard>(|| Box::new(Sentry(Log::default())));
    let guards = [(1, 0.0), (2, 5.0), (3, 6.0)].map(|(client, x)| {
        let log = log.clone();
        stage
            .connect(client, &keep::SCHEMA)
            .behaviour::<guard::Guard>(move || Box::new(Sentry(log.clone())));
        stage.play(client, guard::Guard { pose: at(x), ..Default::default() })
    });
    stage.tick();
    let seen = |client| stage.clients[&client].get::<guard::Guard>(guards[0]).unwrap();
    let blunt = keep::types::Weapon { edges: vec![], ..Default::default() };
    seen(1).call(guard::cell::Arm { weapon: Some(blunt) });
    seen(1).call(guard::cell::Arm { weapon: None });
    seen(3).call(guard::cell::Arm { weapon: None });
    seen(3).call(guard::cell::Greet {});
    assert_eq!(stage.deliver(), [Err(Refusal::Malformed), Ok(()), Err(Refusal::NotOwner), Ok(())]);
    stage.tick();
    assert_eq!(log.take(), ["2"]);
}

#[test]
fn a_two_way_call_is_answered_through_a_mailbox() {
    struct Teller;
    impl vault::BaseBehaviour for Teller {
        fn deposit(
            &mut self,
            this: &mut vault::Base<'_>,
            deposit: vault::base::Deposit,
        ) -> vault::base::returns::Deposit {
            this.set_coins(this.coins + deposit.amount);
            vault::base::returns::Deposit { balance: this.coins }
        }
    }
    let mut world = World::new(&keep::SCHEMA);
    let log = Log::default();
    world.base_behaviour::<vault::Vault>(|| Box::new(Teller));
    let mailbox = keep::types::Mailbox::from(world.create(vault::Vault::default()).id());
    assert!(world.find::<guard::Guard>(mailbox).is_none());
    let target = world.find::<vault::Vault>(mailbox).unwrap();
    for _ in 0..2 {
        let log = log.clone();
        world.base_of(target).ask(vault::base::Deposit { amount: 5 }, move |world, answer| {
            log.push(format!("{answer:?}"));
            world.destroy(target);
        });
    }
    world.tick();
    assert_eq!(log.take(), ["Ok(Deposit { balance: 5 })", "Err(Undelivered)"]);
}

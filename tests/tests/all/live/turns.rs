//! Where a turn begins and ends, and what its failure takes with it.

use xmldef_rt::entity::Undone;
use xmldef_tests::keep::entities::{self as keep, vault};
use xmldef_tests::realm::entities::avatar::{self, base, cell, client};

use super::*;

/// The amount that `earn` cannot take.
const CURSED: u32 = 13;

/// `spend` pays the friend, and an avatar's name says what its hooks do.
struct Trader(Log);

fn name_of(this: &avatar::Base<'_>) -> String {
    this.world().get(this.to_ref()).unwrap().cell.name.clone()
}

impl avatar::BaseBehaviour for Trader {
    fn created(&mut self, this: &mut avatar::Base<'_>) {
        if name_of(this) == "eager" {
            this.cell().call(cell::Say { arg0: "welcome".into() });
        }
    }

    fn destroying(&mut self, this: &mut avatar::Base<'_>) {
        this.set_gold(this.gold + 1000);
        assert!(name_of(this) != "clumsy", "on purpose");
    }

    fn link_lost(&mut self, this: &mut avatar::Base<'_>) {
        this.set_gold(0);
        this.destroy();
        this.base().call(base::Earn { arg0: CURSED });
    }

    fn spend(&mut self, this: &mut avatar::Base<'_>, spend: base::Spend) {
        this.set_gold(this.gold - spend.arg0);
        this.own_client().call(client::OnSaid { arg0: "paid".into() });
        let world = this.world();
        let friend = world.find::<Avatar>(world.get(this.to_ref()).unwrap().cell.friend).unwrap();
        world.base_of(friend).call(base::Earn { arg0: spend.arg0 });
    }

    fn earn(&mut self, this: &mut avatar::Base<'_>, earn: base::Earn) {
        this.set_gold(this.gold + earn.arg0);
        assert!(earn.arg0 != CURSED, "on purpose");
    }
}

impl avatar::CellBehaviour for Trader {
    /// A number counts down through the mailbox.
    fn say(&mut self, this: &mut avatar::Cell<'_>, say: cell::Say) {
        self.0.push(&say.arg0);
        match say.arg0.parse::<u32>() {
            Ok(0) => panic!("on purpose"),
            Ok(count) => {
                this.set_hp(count as i32);
                this.cell().call(cell::Say { arg0: (count - 1).to_string() });
            }
            Err(_) => this.own_client().call(client::OnSaid { arg0: say.arg0 }),
        }
    }

    fn die(&mut self, this: &mut avatar::Cell<'_>, _: cell::Die) {
        this.destroy();
    }
}

fn market() -> (Stage, Log) {
    let mut stage = Stage::new();
    let log = Log::default();
    let base = log.clone();
    let cell = log.clone();
    stage.world.base_behaviour::<Avatar>(move || Box::new(Trader(base.clone())));
    stage.world.cell_behaviour::<Avatar>(move || Box::new(Trader(cell.clone())));
    (stage, log)
}

/// A player with 100 gold, and what its client hears.
fn trader(stage: &mut Stage, client: u64, name: &str) -> (Ref<Avatar>, Log) {
    let heard = Log::default();
    heard.listen(stage.connect(client, &SCHEMA));
    let mut values = Avatar::default();
    values.base.gold = 100;
    values.cell.name = name.into();
    (stage.play(client, values), heard)
}

fn gold(stage: &Stage, avatar: Ref<Avatar>) -> u32 {
    stage.world.get(avatar).unwrap().base.gold
}

fn watch_end(stage: &mut Stage, avatar: Ref<Avatar>) -> Log {
    let log = Log::default();
    let saved = log.clone();
    stage.world.on_destroyed(avatar, move |values| saved.push(values.base.gold.to_string()));
    log
}

#[test]
fn a_panic_in_the_credit_undoes_the_debit() {
    let (mut stage, _) = market();
    let (ann, heard) = trader(&mut stage, 1, "ann");
    let (bob, _) = trader(&mut stage, 2, "bob");
    stage.world.cell(ann).unwrap().set_friend(bob.id().into());
    stage.tick();
    heard.take();
    for amount in [CURSED, 5] {
        stage.clients[&1].own::<Avatar>().unwrap().call(base::Spend { arg0: amount });
    }
    assert_eq!(stage.deliver(), [Err(Refusal::Panicked), Ok(())]);
    assert_eq!([gold(&stage, ann), gold(&stage, bob)], [95, 105]);
    stage.tick();
    assert_eq!(heard.take(), ["1 Gold", "1 said paid"]);
    assert_eq!(stage.world.stats().undone_turns, 1);
}

#[test]
fn a_turn_ends_before_the_next_starts_and_the_game_s_calls_keep_their_order() {
    let (mut stage, log) = market();
    let (ann, _) = trader(&mut stage, 1, "ann");
    stage.world.cell_of(ann).call(cell::Say { arg0: "2".into() });
    stage.world.cell_of(ann).call(cell::Say { arg0: "second".into() });
    let third = cell::Say { arg0: "third".into() };
    stage.world.turn(|world| world.cell_of(ann).call(third)).unwrap();
    assert_eq!(log.take(), ["2", "1", "0", "second", "third"]);
}

#[test]
fn a_chain_goes_on_in_a_new_turn_after_32_links() {
    let (mut stage, log) = market();
    let (ann, _) = trader(&mut stage, 1, "ann");
    stage.world.cell_of(ann).call(cell::Say { arg0: "40".into() });
    stage.tick();
    assert_eq!(log.take().len(), 32);
    stage.tick();
    assert_eq!(log.take().len(), 9);
    assert_eq!(stage.world.get(ann).unwrap().cell.hp, 9);
}

#[test]
fn a_failing_destroying_hook_is_undone_and_the_entity_ends() {
    for by_method in [false, true] {
        let (mut stage, _) = market();
        let (ann, _) = trader(&mut stage, 1, "clumsy");
        let saved = watch_end(&mut stage, ann);
        if by_method {
            stage.world.cell_of(ann).call(cell::Die {});
        } else {
            stage.world.destroy(ann);
        }
        stage.tick();
        assert_eq!(saved.take(), ["100"]);
    }
}

#[test]
fn a_failing_link_lost_is_undone_but_for_its_destroy() {
    let (mut stage, _) = market();
    let (ann, _) = trader(&mut stage, 1, "ann");
    let saved = watch_end(&mut stage, ann);
    stage.world.disconnect(ClientId(1));
    assert_eq!(saved.take(), ["1100"]);
}

#[test]
fn an_end_that_is_undone_saves_nothing_and_its_calls_wait_again() {
    struct Breaker(Ref<vault::Vault>);

    impl vault::BaseBehaviour for Breaker {
        fn deposit(
            &mut self,
            this: &mut vault::Base<'_>,
            deposit: vault::base::Deposit,
        ) -> vault::base::returns::Deposit {
            this.set_coins(this.coins + deposit.amount);
            vault::base::returns::Deposit { balance: this.coins }
        }

        /// A hook's `destroy` runs all the calls that wait.
        fn destroying(&mut self, this: &mut vault::Base<'_>) {
            this.world_mut().destroy(self.0);
            if this.coins == 0 {
                this.world_mut().abort_turn();
            }
        }
    }

    let mut world = World::new(&keep::SCHEMA);
    let unused = world.create(vault::Vault::default());
    world.base_behaviour::<vault::Vault>(move || Box::new(Breaker(unused)));
    let victim = world.create(vault::Vault::default());
    world.base_behaviour::<vault::Vault>(move || Box::new(Breaker(victim)));
    let breaker = world.create(vault::Vault::default());
    let log = Log::default();
    let saved = log.clone();
    world.on_destroyed(victim, move |values| saved.push(format!("saved {}", values.base.coins)));
    let answers = log.clone();
    world.base_of(victim).ask(vault::base::Deposit { amount: 5 }, move |_, answer| {
        answers.push(format!("{answer:?}"));
    });
    world.destroy(breaker);
    assert!(log.take().is_empty() && world.get(victim).unwrap().base.coins == 0);
    world.tick();
    assert_eq!(log.take(), ["Ok(Deposit { balance: 5 })"]);
    world.destroy(victim);
    assert_eq!(log.take(), ["saved 5"]);
}

#[test]
fn a_call_from_created_waits_until_the_game_has_placed_and_given_the_entity() {
    let (mut stage, _) = market();
    let (_, heard) = trader(&mut stage, 1, "eager");
    stage.tick();
    assert_eq!(heard.take(), ["1 entered", "1 said welcome"]);
}

#[test]
fn an_earlier_owner_is_told_nothing_that_the_turn_writes_after_the_handover() {
    let (mut stage, _) = market();
    let (ann, heard) = trader(&mut stage, 1, "ann");
    stage.connect(2, &SCHEMA);
    stage.tick();
    heard.take();
    stage.world.cell(ann).unwrap().set_diary("old".into());
    let handover = stage.world.turn(|world| {
        world.base(ann).unwrap().set_gold(7);
        world.own_client_of(ann).call(client::OnSaid { arg0: "bye".into() });
        world.give(ann, ClientId(2));
        world.cell(ann).unwrap().set_diary("secret".into());
        world.cell(ann).unwrap().teleport(at(500.0));
        world.own_client_of(ann).call(client::OnSaid { arg0: "secret".into() });
    });
    handover.unwrap();
    stage.tick();
    assert_eq!(heard.take(), ["1 Gold", "1 said bye", "1 left"]);
    let own = stage.clients[&2].own::<Avatar>().unwrap();
    assert_eq!((&*own.diary, own.gold, own.pose()), ("secret", 7, at(500.0)));
}

#[test]
fn the_id_of_an_entity_whose_creation_was_undone_finds_nothing() {
    let mut world = World::new(&SCHEMA);
    let mut kept = None;
    let outcome = world.turn(|world| {
        kept = Some(world.create(Avatar::default()));
        world.take_changes(|_| panic!("a turn's changes are shown before its end"));
        world.abort_turn();
    });
    assert_eq!(outcome, Err(Undone::Aborted));
    world.create(Avatar::default());
    assert!(world.get(kept.unwrap()).is_none());
}

#[test]
fn a_property_is_copied_only_at_its_first_write() {
    let mut world = World::new(&SCHEMA);
    let mut values = Avatar::default();
    values.cell.notes = "a".repeat(100_000);
    let avatar = world.create(values);
    let measured = allocation_counter::measure(|| {
        let edits = world.turn(|world| {
            for _ in 0..1000 {
                world.cell(avatar).unwrap().edit_notes().pop();
            }
        });
        edits.unwrap();
    });
    assert!(measured.bytes_total < 500_000, "{measured:?}");
}

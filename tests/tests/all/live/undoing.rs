//! A world in which random turns fail, against a twin that never ran them.

use fastrand::Rng;
use xmldef_rt::entity::Undone;
use xmldef_tests::realm::entities::account::{self, Account};
use xmldef_tests::realm::entities::avatar::{self, slots};
use xmldef_tests::realm::entities::ledger::Ledger;
use xmldef_tests::realm::entities::types::Item;

use super::*;

const CLIENTS: u64 = 4;
/// More than any piece of work creates.
const IDS_FOR_FAILED_WORK: u32 = 24;

/// Random work, which is the same in both twins as long as their states are.
#[derive(Clone)]
struct Player {
    runs_failing_work: bool,
    final_values: Log,
    saboteur: Ref<Account>,
    ledger: Ref<Ledger>,
}

impl Player {
    fn work(&self, world: &mut World, rng: &mut Rng, depth: u32) {
        for _ in 0..rng.usize(1..7) {
            self.act(world, rng, depth);
        }
    }

    fn act(&self, world: &mut World, rng: &mut Rng, depth: u32) {
        let mut avatars = Vec::from_iter(world.all::<Avatar>());
        avatars.sort_by_key(|avatar| avatar.id());
        let pose = Pose::at([rng.f32() * 200.0, 0.0, rng.f32() * 20.0]);
        let client = ClientId(rng.u64(..CLIENTS));
        let Some(&avatar) = avatars.get(rng.usize(..avatars.len().max(6))) else {
            let avatar = world.create(Avatar { pose, ..Avatar::default() });
            let log = self.final_values.clone();
            world.on_destroyed(avatar, move |values| log.push(format!("{values:?}")));
            return world.enter_space(avatar, SPACE);
        };
        let item = Item { name: "剑".repeat(rng.usize(..9)), count: rng.u16(..), cooldown: -0.0 };
        match rng.u8(..40) {
            0 | 1 => world.destroy(avatar),
            2 => world.leave_space(avatar),
            3..=5 => world.enter_space(avatar, SpaceId(1 + rng.u32(..5) / 4)),
            6..=9 => drop(world.give(avatar, client)),
            10 => world.take_back(avatar),
            11 => world.disconnect(client),
            12..=14 => world.connect(client, SCHEMA.client_hash()),
            15 => world.set_budget(client, rng.choice([60, 9999]).unwrap()),
            16..=20 => world.cell(avatar).unwrap().move_to(pose.position),
            21 => world.cell(avatar).unwrap().teleport(pose),
            22..=24 => world.cell(avatar).unwrap().edit_bag().push(item),
            25 => world.cell(avatar).unwrap().component(slots::COMBAT).set_power(rng.u16(..)),
            26 => world.cell(avatar).unwrap().set_hp(rng.i32(-1..2)),
            27 => {
                let mut untyped = world.untyped(avatar).unwrap();
                let gold = untyped.entity_type().property("gold").unwrap();
                untyped.set(gold, &[8, rng.u8(..128)]).unwrap();
            }
            28 => {
                let mut ledger = world.base(self.ledger).unwrap();
                ledger.set_ratio(rng.choice([-0.0, 0.0, f32::NAN, 1.5]).unwrap());
                ledger.set_ratios(vec![-0.0; rng.usize(..3)]);
            }
            29..=31 => {
                let said =
                    avatar::client::OnSaid { arg0: "a".repeat(rng.choice([1, 5000]).unwrap()) };
                world.all_clients_of(avatar).call(said);
            }
            32..=33 => world.base_of(avatar).call(avatar::base::Earn { arg0: 1 }),
            34..=37 if depth < 2 => {
                let say = avatar::cell::Say { arg0: format!("{} {}", rng.u64(..), depth + 1) };
                world.cell_of(avatar).call(say);
            }
            38 | 39 if depth == 0 => {
                let mut rng = rng.fork();
                self.failing(world, |world| {
                    self.work(world, &mut rng, 1);
                    world.abort_turn();
                });
            }
            _ => {}
        }
    }

    /// Ids are never used again, so both twins then skip to the same one.
    fn failing(&self, world: &mut World, work: impl FnOnce(&mut World)) {
        let next_id = |world: &mut World| {
            let probe = world.create(Ledger::default());
            world.destroy(probe);
            probe.id().0
        };
        let last = next_id(world) + IDS_FOR_FAILED_WORK;
        if self.runs_failing_work {
            assert!(matches!(world.turn(work), Err(Undone::Aborted | Undone::Panicked)));
        }
        while next_id(world) < last {}
    }

    fn failing_turn(&self, world: &mut World, rng: &mut Rng) {
        self.failing(world, |world| {
            self.work(world, rng, 1);
            match rng.u8(..3) {
                0 => world.abort_turn(),
                1 => panic_quietly(),
                _ => world.base_of(self.saboteur).call(account::base::Play { arg0: "..".into() }),
            }
        });
    }
}

/// Hundreds of backtraces would take most of the test's time.
fn panic_quietly() {
    std::panic::resume_unwind(Box::new("on purpose"));
}

/// Panics after so many links that the turn's other calls have run.
struct Saboteur;

impl account::BaseBehaviour for Saboteur {
    fn play(&mut self, this: &mut account::Base<'_>, mut play: account::base::Play) {
        if play.arg0.pop().is_none() {
            panic_quietly();
        }
        this.base().call(play);
    }
}

impl avatar::BaseBehaviour for Player {
    fn link_lost(&mut self, this: &mut avatar::Base<'_>) {
        if this.gold % 2 == 1 {
            this.destroy();
        }
    }

    fn spend(&mut self, _: &mut avatar::Base<'_>, _: avatar::base::Spend) {}

    fn earn(&mut self, this: &mut avatar::Base<'_>, earn: avatar::base::Earn) {
        this.set_gold(this.gold + earn.arg0);
    }
}

impl avatar::CellBehaviour for Player {
    fn created(&mut self, this: &mut avatar::Cell<'_>) {
        this.edit_mood().push(1);
    }

    fn destroying(&mut self, this: &mut avatar::Cell<'_>) {
        this.base().call(avatar::base::Earn { arg0: 100 });
    }

    fn say(&mut self, this: &mut avatar::Cell<'_>, say: avatar::cell::Say) {
        let (seed, depth) = say.arg0.split_once(' ').unwrap();
        let mut rng = Rng::with_seed(seed.parse().unwrap());
        self.work(this.world_mut(), &mut rng, depth.parse().unwrap());
    }

    fn die(&mut self, _: &mut avatar::Cell<'_>, _: avatar::cell::Die) {}
}

/// All that the game, a saver and the clients can observe in each tick.
fn history(seed: u64, runs_failing_work: bool) -> Vec<String> {
    let mut rng = Rng::with_seed(seed);
    let mut world = World::new(&SCHEMA);
    world.base_behaviour::<Account>(|| Box::new(Saboteur));
    let log = Log::default();
    let player = Player {
        runs_failing_work,
        final_values: log.clone(),
        saboteur: world.create(Account::default()),
        ledger: world.create(Ledger::default()),
    };
    let base = player.clone();
    let cell = player.clone();
    world.base_behaviour::<Avatar>(move || Box::new(base.clone()));
    world.cell_behaviour::<Avatar>(move || Box::new(cell.clone()));

    for _ in 0..40 {
        for _ in 0..rng.usize(..6) {
            let mut rng = rng.fork();
            if rng.bool() {
                player.failing_turn(&mut world, &mut rng);
            } else {
                world.turn(|world| player.work(world, &mut rng, 0)).unwrap();
            }
        }
        world.tick();
        observe(&mut world, &log);
        log.push(format!("{:?}", world.get(player.ledger)));
    }
    assert_eq!(world.stats().undone_turns > 0, runs_failing_work);
    log.take()
}

fn observe(world: &mut World, log: &Log) {
    let mut lines = Vec::new();
    world.take_output(|client, bytes| lines.push(format!("{client:?} is sent {bytes:?}")));
    world.take_changes(|changes| lines.push(format!("{changes:?} {:?}", changes.pose())));
    for avatar in world.all::<Avatar>() {
        let place = (world.space_of(avatar), world.owner_of(avatar));
        lines.push(format!("{avatar:?} {place:?} {:?}", world.get(avatar)));
    }
    for client in (0..CLIENTS).map(ClientId) {
        lines.push(format!("{client:?} owns {:?}", world.owned_by(client)));
    }
    let mut near = world.near(SPACE, [100.0, 0.0, 0.0], 50.0);
    near.sort();
    lines.push(format!("{near:?}"));
    lines.sort();
    for line in lines {
        log.push(line);
    }
}

#[test]
fn a_turn_that_fails_leaves_no_trace() {
    let mut packets = 0;
    for seed in 0..40 {
        let with_failures = history(seed, true);
        let without = history(seed, false);
        for (line, expected) in with_failures.iter().zip(&without) {
            assert_eq!(line, expected, "seed {seed}");
        }
        assert_eq!(with_failures.len(), without.len(), "seed {seed}");
        packets += without.iter().filter(|line| line.contains("is sent")).count();
    }
    assert!(packets > 500, "{packets}");
}

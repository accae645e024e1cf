//! The rules: monsters that wander, and players that walk and loot. They do little, so the node's own work shows.

use std::f32::consts::TAU;
use std::time::Duration;

use fastrand::Rng;
use xmldef_rt::entity::{Pose, Ref, SpaceId, World};

use crate::schema::entities::SCHEMA;
use crate::schema::entities::avatar::{self, Avatar};
use crate::schema::entities::monster::{self, Monster};
use crate::schema::realm::Number;

pub const ACCOUNTS: u32 = 20_000;
pub const PLAYERS: u32 = 1000;
pub const MONSTERS: u32 = 9000;
pub const BAG_ITEMS: u32 = 30;
pub const FIELD: SpaceId = SpaceId(1);
const IDLE_TIMERS: usize = 100_000;

/// The side of the field. With 10,000 entities, about 100 are in a view.
const SIDE: f32 = 1400.0;
const STRIDE: f32 = 0.5;

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    /// Only the players are stored.
    Plain,
    IdleTimers,
    StoredMonsters,
}

impl Variant {
    pub const ALL: [Self; 3] = [Self::Plain, Self::IdleTimers, Self::StoredMonsters];

    pub fn suffix(self) -> &'static str {
        match self {
            Self::Plain => "",
            Self::IdleTimers => ", idle timers",
            Self::StoredMonsters => ", stored monsters",
        }
    }
}

struct Wanderer(Rng);

impl monster::CellBehaviour for Wanderer {
    fn each_tick(&mut self, this: &mut monster::Cell<'_>, _: Duration) {
        wander(this, &mut self.0);
    }

    fn heal(&mut self, this: &mut monster::Cell<'_>, _: monster::cell::Heal) {
        this.set_hp(100);
    }
}

struct Player;

impl avatar::CellBehaviour for Player {
    fn walk(&mut self, this: &mut avatar::Cell<'_>, walk: avatar::cell::Walk) {
        this.move_to(stride(this.pose(), walk.heading));
    }
}

impl avatar::BaseBehaviour for Player {
    fn loot(&mut self, this: &mut avatar::Base<'_>, item: Number) -> Number {
        loot(this, item.value)
    }
}

pub fn world() -> World {
    let mut world = World::new(&SCHEMA);
    world.cell_behaviour::<Monster>(|| Box::new(Wanderer(Rng::new())));
    world.cell_behaviour::<Avatar>(|| Box::new(Player));
    world.base_behaviour::<Avatar>(|| Box::new(Player));
    world
}

/// In a tick, half of the monsters move, and a tenth change a property.
pub fn wander(this: &mut monster::Cell<'_>, rng: &mut Rng) {
    if rng.bool() {
        this.move_to(stride(this.pose(), rng.f32() * TAU));
    }
    if rng.u32(..10) == 0 {
        this.set_hp(rng.u32(1..=100));
    }
}

pub fn loot(this: &mut avatar::Base<'_>, item: u32) -> Number {
    *this.edit_bag().entry(item % BAG_ITEMS).or_default() += 1;
    this.set_score(this.score + 1);
    Number { value: this.score }
}

pub fn stride(from: Pose, heading: f32) -> [f32; 3] {
    let [x, y, z] = from.position;
    let (across, along) = heading.sin_cos();
    [(x + STRIDE * across).clamp(0.0, SIDE), y, (z + STRIDE * along).clamp(0.0, SIDE)]
}

pub fn new_avatar(account: u32) -> Avatar {
    let mut rng = Rng::with_seed(account.into());
    let mut avatar = Avatar { pose: somewhere(&mut rng), ..Avatar::default() };
    avatar.cell.name = format!("player {account}");
    avatar.base.score = rng.u32(..10_000);
    avatar.base.bag = (0..BAG_ITEMS).map(|item| (item, 1)).collect();
    avatar
}

pub fn new_monster(number: u32) -> Monster {
    let mut rng = Rng::with_seed(u64::MAX - u64::from(number));
    Monster { pose: somewhere(&mut rng), ..Monster::default() }
}

pub fn release(world: &mut World, monster: Ref<Monster>) {
    world.enter_space(monster, FIELD);
    world.cell(monster).expect("it is new").set_ticking(true);
}

/// Gives the monsters timers that are due in one to two hours.
pub fn start_idle_timers(world: &mut World) {
    let monsters = Vec::from_iter(world.all::<Monster>());
    let mut rng = Rng::with_seed(7);
    for monster in monsters.iter().cycle().take(IDLE_TIMERS) {
        let delay = Duration::from_millis(rng.u64(3_600_000..7_200_000));
        world.cell_of(*monster).call_after(delay, monster::cell::Heal {});
    }
}

fn somewhere(rng: &mut Rng) -> Pose {
    Pose::at([rng.f32() * SIDE, 0.0, rng.f32() * SIDE])
}

//! How avatars and monsters behave.

use xmldef_rt::entity::{Pose, SpaceId, World};

use crate::protocol::entities::SCHEMA;
use crate::protocol::entities::avatar::{self, Avatar};
use crate::protocol::entities::combat::{self, Combat};
use crate::protocol::entities::monster::{self, Monster};
use crate::protocol::world::Stack;
use crate::{REACH, TICK};

pub const MEADOW: SpaceId = SpaceId(1);
pub const TREASURES: [&str; 3] = ["sword", "bread", "shield"];

const MONSTERS: usize = 12;
/// How far monsters roam from the middle.
const RANGE: f32 = 18.0;
const GOLD_IN_A_FIND: u32 = 5;

/// All their state is in properties, so one empty struct serves as every behaviour.
struct Rules;

pub fn world() -> World {
    let mut world = World::new(&SCHEMA);
    world.base_behaviour::<Avatar>(|| Box::new(Rules));
    world.cell_behaviour::<Avatar>(|| Box::new(Rules));
    world.cell_behaviour::<Monster>(|| Box::new(Rules));
    world.cell_behaviour::<Combat>(|| Box::new(Rules));
    world
}

/// What happens in every tick by itself.
pub fn advance(world: &mut World) {
    for avatar in Vec::from_iter(world.all::<Avatar>()) {
        if let Some(mut avatar) = world.cell(avatar) {
            walk(&mut avatar);
        }
    }
    let monsters = Vec::from_iter(world.all::<Monster>());
    for monster in &monsters {
        if let Some(mut monster) = world.cell(*monster) {
            roam(&mut monster);
        }
    }
    if monsters.len() < MONSTERS {
        let mut values =
            Monster { pose: Pose::at([spread(RANGE), 0.0, spread(RANGE)]), ..Monster::default() };
        values.cell.kind = ["wolf", "boar"][fastrand::usize(..2)].into();
        values.cell.treasure = TREASURES[fastrand::usize(..TREASURES.len())].into();
        let monster = world.create(values);
        world.enter_space(monster, MEADOW);
    }
}

fn walk(this: &mut avatar::Cell<'_>) {
    let here = this.pose();
    let goal = Pose::at([this.goal.x, 0.0, this.goal.z]);
    let stride = here.distance_to(&goal).min(this.speed * TICK.as_secs_f32());
    if stride > 0.0 {
        let yaw = heading(&here, &goal);
        this.turn_to([yaw, 0.0, 0.0]);
        this.move_to(ahead(&here, yaw, stride));
    }
}

fn roam(this: &mut monster::Cell<'_>) {
    let here = this.pose();
    let middle = Pose::default();
    if this.component(monster::slots::COMBAT).hp > 0 {
        let yaw = if here.distance_to(&middle) > RANGE {
            heading(&here, &middle)
        } else {
            here.direction[0] + spread(0.3)
        };
        this.turn_to([yaw, 0.0, 0.0]);
        this.move_to(ahead(&here, yaw, 0.1));
    }
}

pub fn stow(this: &mut avatar::Base<'_>, name: &str) {
    let bag = this.edit_bag();
    match bag.iter_mut().find(|stack| stack.name == name) {
        Some(stack) => stack.count = stack.count.saturating_add(1),
        None => bag.push(Stack { name: name.into(), count: 1, ..Stack::default() }),
    }
    this.set_gold(this.gold.saturating_add(GOLD_IN_A_FIND));
}

impl avatar::BaseBehaviour for Rules {
    fn link_lost(&mut self, this: &mut avatar::Base<'_>) {
        this.destroy();
    }

    fn stow(&mut self, this: &mut avatar::Base<'_>, found: avatar::base::Stow) {
        stow(this, &found.item);
    }
}

impl avatar::CellBehaviour for Rules {
    fn on_victory(&mut self, this: &mut avatar::Cell<'_>, _: avatar::cell::OnVictory) {
        this.set_level(this.level.saturating_add(1));
        let mut combat = this.component(avatar::slots::COMBAT);
        combat.set_power(combat.power.saturating_add(1));
    }
}

impl combat::CellBehaviour for Rules {
    fn attack(&mut self, this: &mut combat::Cell<'_>, attack: combat::cell::Attack) {
        let world = this.world();
        let is_in_reach = |monster: &Monster| monster.pose.distance_to(&this.pose()) <= REACH;
        if let Some(target) = world.find::<Monster>(attack.target)
            && world.get(target).is_some_and(is_in_reach)
            && let Some(attacker) = world.find::<Avatar>(this.id())
        {
            let blow = combat::cell::Suffer { attacker: attacker.into(), damage: this.power };
            world.cell_of(target.component(monster::slots::COMBAT)).call(blow);
        }
    }

    fn suffer(&mut self, this: &mut combat::Cell<'_>, blow: combat::cell::Suffer) {
        let damage = blow.damage.min(this.hp);
        if damage > 0 {
            this.set_hp(this.hp - damage);
            this.all_clients().call(combat::client::OnHit { damage });
            if this.hp == 0
                && let Some(victor) = this.world().find::<Avatar>(blow.attacker)
            {
                this.world().cell_of(victor).call(avatar::cell::OnVictory {});
            }
        }
    }
}

impl monster::CellBehaviour for Rules {
    fn loot(&mut self, this: &mut monster::Cell<'_>, _: monster::cell::Loot) {
        let is_dead = this.component(monster::slots::COMBAT).hp == 0;
        let world = this.world();
        let looter = this.caller().and_then(|client| world.find::<Avatar>(world.owned_by(client)?));
        if is_dead
            && let Some(looter) = looter
            && world
                .get(looter)
                .is_some_and(|avatar| avatar.pose.distance_to(&this.pose()) <= REACH)
        {
            world.base_of(looter).call(avatar::base::Stow { item: this.treasure.clone() });
            this.destroy();
        }
    }
}

fn heading(from: &Pose, to: &Pose) -> f32 {
    (to.position[0] - from.position[0]).atan2(to.position[2] - from.position[2])
}

fn ahead(from: &Pose, yaw: f32, distance: f32) -> [f32; 3] {
    [from.position[0] + yaw.sin() * distance, 0.0, from.position[2] + yaw.cos() * distance]
}

fn spread(most: f32) -> f32 {
    (fastrand::f32() * 2.0 - 1.0) * most
}

//! Costs that a node's tick is too noisy to show, in a world with no node, by the thread's CPU time.

use std::time::Duration;

use cpu_time::ThreadTime;
use fastrand::Rng;
use xmldef_rt::entity::World;

use crate::game::{self, FIELD, MONSTERS, PLAYERS};
use crate::percentile;
use crate::schema::entities::avatar::Avatar;
use crate::schema::entities::monster::Monster;

const ROUNDS: usize = 101;
const TICK: Duration = Duration::from_millis(50);

/// How much longer one tick's rules take as turns than outside any, where nothing can be undone.
pub fn cost_of_undoing() -> Duration {
    let mut world = populated();
    let mut rng = Rng::with_seed(7);
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for (times, is_undoable) in times.iter_mut().zip([false, true]) {
            times.push(time_rules(&mut world, &mut rng, is_undoable));
            world.tick();
        }
    }
    let [bare, in_turns] = times.map(|times| percentile(&times, 50));
    Duration::from_secs_f64((in_turns - bare).max(0.0))
}

/// The time of a tick in which nothing happens: with no timers, and with the idle ones.
pub fn quiet_ticks() -> [Duration; 2] {
    const TICKS: u32 = 100;

    let mut worlds = [populated(), populated()];
    game::start_idle_timers(&mut worlds[1]);
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for (times, world) in times.iter_mut().zip(&mut worlds) {
            let start = ThreadTime::now();
            for _ in 0..TICKS {
                world.advance(TICK);
                world.tick();
            }
            times.push(start.elapsed().as_secs_f64());
        }
    }
    times.map(|times| Duration::from_secs_f64(percentile(&times, 50)) / TICKS)
}

fn populated() -> World {
    let mut world = game::world();
    for number in 0..MONSTERS {
        let monster = world.create(game::new_monster(number));
        world.enter_space(monster, FIELD);
    }
    for account in 0..PLAYERS {
        let avatar = world.create(game::new_avatar(account));
        world.enter_space(avatar, FIELD);
    }
    world
}

/// Runs the rules as often as a tick of the node does.
fn time_rules(world: &mut World, rng: &mut Rng, is_undoable: bool) -> f64 {
    let monsters = Vec::from_iter(world.all::<Monster>());
    let avatars = Vec::from_iter(world.all::<Avatar>());
    let start = ThreadTime::now();
    for monster in monsters {
        run(world, is_undoable, |world| game::wander(&mut world.cell(monster).unwrap(), rng));
    }
    for avatar in avatars {
        if rng.bool() {
            run(world, is_undoable, |world| {
                let mut cell = world.cell(avatar).unwrap();
                cell.move_to(game::stride(cell.pose(), rng.f32()));
            });
        }
        if rng.u32(..200) == 0 {
            run(world, is_undoable, |world| _ = game::loot(&mut world.base(avatar).unwrap(), 0));
        }
    }
    start.elapsed().as_secs_f64()
}

fn run(world: &mut World, is_undoable: bool, rule: impl FnOnce(&mut World)) {
    if is_undoable {
        world.turn(rule).unwrap();
    } else {
        rule(world);
    }
}

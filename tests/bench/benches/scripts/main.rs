//! Ten thousand entities whose rules are Lua, beside the same rules in Rust and on plain Lua tables.

#[allow(dead_code)]
#[path = "../shared/timing.rs"]
mod timing;

#[allow(missing_docs)]
mod schema {
    xmldef_macros::include_xmldef!("schema/flock/manifest.xml");
}

use std::time::Duration;

use schema::entities::SCHEMA;
use schema::entities::sheep::{self, Sheep};
use schema::entities::shepherd::{self, Shepherd};
use xmldef_rt::entity::{Pose, Ref, Settings, SpaceId, World};
use xmldef_rt::lua::mlua::{Function, Lua, Table};
use xmldef_rt::lua::{LuaLimits, Scripts};

use timing::Pass;

const SHEEP: usize = 10_000;
const ROUNDS: usize = 10;

/// Each chore, and how many operations it makes on one sheep.
const CHORES: [(&str, usize); 4] = [("read", 4), ("write", 4), ("call", 1), ("tick", 1)];

const RULES: &str = include_str!("rules.lua");

const SHEPHERD: &str = r#"
    local rules = require("rules")
    return { work = function(self, work)
        local plain_chore = work.chore:match("plain (.*)")
        self.scratch.flock = self.scratch.flock or (plain_chore and rules.plain_flock(10000) or xmldef.all("Sheep"))
        self.total = rules.chores[plain_chore or work.chore](self.scratch.flock) or 0
    end }
"#;

#[derive(Default)]
struct Rules {
    flock: Vec<Ref<Sheep>>,
}

impl sheep::CellBehaviour for Rules {
    fn heal(&mut self, this: &mut sheep::Cell<'_>, heal: sheep::cell::Heal) {
        this.set_hp(this.hp + heal.amount);
    }

    fn each_tick(&mut self, this: &mut sheep::Cell<'_>, elapsed: Duration) {
        this.set_hunger(this.hunger + 1);
        if this.hunger > 20 && this.hp > 0 {
            this.set_hunger(0);
            this.set_speed(-this.speed);
        }
        let [x, y, z] = this.pose().position;
        this.move_to([x + this.speed * elapsed.as_secs_f32(), y, z]);
    }
}

impl shepherd::BaseBehaviour for Rules {
    fn work(&mut self, this: &mut shepherd::Base<'_>, work: shepherd::base::Work) {
        let world = this.world_mut();
        if self.flock.is_empty() {
            self.flock = world.all().collect();
        }
        let mut total = 0;
        let is_read = work.chore == "read";
        let is_write = work.chore == "write";
        for (number, sheep) in (1..).zip(&self.flock) {
            if is_read {
                let sheep = &world.get(*sheep).unwrap().cell;
                total += i64::from(sheep.hp + sheep.hunger + sheep.wool + sheep.age);
            } else if is_write {
                let mut sheep = world.cell(*sheep).unwrap();
                sheep.set_hp(number);
                sheep.set_hunger(number);
                sheep.set_wool(number);
                sheep.set_age(number);
            } else {
                world.cell_of(*sheep).call(sheep::cell::Heal { amount: 1 });
            }
        }
        this.set_total(total);
    }
}

fn new_world(is_lua: bool) -> World {
    let mut settings = Settings::default();
    settings.max_caused_calls_per_tick = 2 * SHEEP;
    let mut world = World::with_settings(&SCHEMA, settings);
    if is_lua {
        let mut limits = LuaLimits::default();
        limits.max_turn_time = Duration::from_secs(10);
        let texts = [
            ("rules.lua", RULES),
            ("base/Shepherd.lua", SHEPHERD),
            ("cell/Sheep.lua", "return require('rules').Sheep"),
        ];
        Scripts::texts(texts).limits(limits).install(&mut world, schema::DESCRIPTOR).unwrap();
    } else {
        world.base_behaviour::<Shepherd>(|| Box::new(Rules::default()));
        world.cell_behaviour::<Sheep>(|| Box::new(Rules::default()));
    }
    world
}

/// One tick of a world, in which its shepherd does the chore, or else each sheep ticks.
fn in_world(mut world: World, chore: String, sheep: usize) -> Pass<'static> {
    for number in 0..sheep {
        let pose = Pose::at([(number % 100) as f32 * 5.0, 0.0, (number / 100) as f32 * 5.0]);
        let sheep = world.create(Sheep { pose, ..Sheep::default() });
        world.enter_space(sheep, SpaceId(1));
        world.cell(sheep).unwrap().set_ticking(chore == "tick");
    }
    let shepherd = world.create(Shepherd::default());
    Box::new(move || {
        if chore != "tick" {
            world.base_of(shepherd).call(shepherd::base::Work { chore: chore.clone() });
        }
        world.tick();
        assert_eq!(world.stats().undone_turns, 0);
    })
}

/// The chore on plain tables, in a state that has no limits and no world.
fn in_bare_lua(chore: &str) -> Pass<'static> {
    let lua = Lua::new();
    let rules: Table = lua.load(RULES).eval().unwrap();
    let flock: Table = rules.get::<Function>("plain_flock").unwrap().call(SHEEP).unwrap();
    let chore: Function = rules.get::<Table>("chores").unwrap().get(chore).unwrap();
    Box::new(move || {
        let _kept = &lua;
        chore.call::<()>(&flock).unwrap();
    })
}

fn main() {
    println!(
        "| For one | Lua entities, ns | Rust, ns | Plain tables, ns | With no time limit, ns | × plain | × with no limit | Allocations |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for (chore, operations) in CHORES {
        let mut passes = [
            in_world(new_world(true), chore.into(), SHEEP),
            in_world(new_world(false), chore.into(), SHEEP),
            in_world(new_world(true), format!("plain {chore}"), 0),
            in_bare_lua(chore),
        ];
        let operations = operations * SHEEP;
        let [lua, rust, plain, bare] = timing::interleaved(&mut passes, operations, ROUNDS)[..]
        else {
            unreachable!("there is a time for each pass");
        };
        let allocations =
            allocation_counter::measure(&mut passes[0]).count_total as f64 / operations as f64;
        println!(
            "| {chore} | {lua:.1} | {rust:.1} | {plain:.1} | {bare:.1} | {:.1} | {:.1} | {allocations:.2} |",
            lua / plain,
            lua / bare
        );
    }
}

//! Entities whose behaviour is Lua.

mod calls;
mod containers;
mod limits;
mod loading;
mod objects;
mod on_a_node;
mod properties;
mod reloading;
mod same_as_rust;
mod world;

use std::sync::mpsc;
use std::time::Duration;

use game::entities::SCHEMA;
use game::entities::bank::{self, Bank};
use game::entities::hero::{self, Hero};
use game::world::{Item, Refusal, Text};
use xmldef_rt::entity::{LocalAskError, Ref, SpaceId, World};
use xmldef_rt::lua::{LoadedScripts, LuaLimits, Scripts};

use super::Log;

#[allow(dead_code)]
mod game {
    xmldef_macros::include_xmldef!("schemas/isle/manifest.xml");
}

/// Runs a text as the body of a method, and joins what that returns.
const EVALUATE: &str = r#"
    return function(self, request)
        local results = table.pack(assert(load("local self = ...; " .. request.text, "=body", "t", _ENV))(self))
        if results[1] == nil and results[2] == "TooPoor" then return nil, "TooPoor" end
        for at = 1, results.n do results[at] = tostring(results[at]) end
        return { text = table.concat(results, " ", 1, results.n) }
    end
"#;

const BASE: &str = r#"
    local Hero = { run = require("evaluate"), post = require("evaluate") }
    function Hero:stow(arguments) self.quiver = arguments.items end
    function Hero:side() return "base" end
    return Hero
"#;

const CELL: &str = r#"
    local Hero = { act = require("evaluate") }
    function Hero:side() return "cell" end
    return Hero
"#;

const FILES: [(&str, &str); 6] = [
    ("common/evaluate.lua", EVALUATE),
    ("base/Hero.lua", BASE),
    ("cell/Hero.lua", CELL),
    (
        "cell/components/Combat.lua",
        "return { hurt = function(self, blow) self.hp = self.hp - blow.damage end }",
    ),
    ("cell/Beast.lua", "return { growl = function(self) self.trail = self.trail .. 'growl ' end }"),
    ("cell/Wolf.lua", "return { howl = function(self) self.trail = self.trail .. 'howl ' end }"),
];

/// The usual files, with `others` added or in their place.
fn files(others: &[(&str, &str)]) -> Vec<(String, String)> {
    let usual = FILES.iter().filter(|(name, _)| others.iter().all(|(other, _)| other != name));
    usual.chain(others).map(|(name, text)| (name.to_string(), text.to_string())).collect()
}

/// A turn may take so long that a busy machine fails none.
fn patient(scripts: Scripts) -> Scripts {
    let mut limits = LuaLimits::default();
    limits.max_turn_time = Duration::from_secs(60);
    limits.max_reload_time = Duration::from_secs(60);
    scripts.limits(limits)
}

/// The one part that is Rust. It writes the hero's properties behind the script's back.
struct Banker;

impl bank::BaseBehaviour for Banker {
    fn lend(&mut self, this: &mut bank::Base<'_>, loan: bank::base::Lend) -> Result<Text, Refusal> {
        this.set_loans(this.loans + 1);
        let world = this.world_mut();
        let mut hero = world.base(world.find::<Hero>(loan.hero).unwrap()).unwrap();
        hero.set_gold(hero.gold + loan.gold);
        let text = Vec::from_iter(hero.bag.keys().cloned()).join(",");
        hero.edit_bag().insert("note".into(), Item::default());
        if loan.gold > 100 { Err(Refusal::TooPoor) } else { Ok(Text { text }) }
    }
}

fn new_world() -> World {
    let mut world = World::new(&SCHEMA);
    world.base_behaviour::<Bank>(|| Box::new(Banker));
    world
}

/// A world with a hero, whose id is 1, in space 1.
struct Game {
    world: World,
    scripts: LoadedScripts,
    hero: Ref<Hero>,
    log: Log,
}

type Answer = Result<String, LocalAskError<Refusal>>;

impl Game {
    fn new() -> Self {
        Self::with(&[])
    }

    fn with(others: &[(&str, &str)]) -> Self {
        Self::of(patient(Scripts::texts(files(others))))
    }

    fn of(scripts: Scripts) -> Self {
        let log = Log::capture();
        let mut world = new_world();
        let scripts = scripts.install(&mut world, game::DESCRIPTOR).unwrap();
        let hero = world.create(Hero::default());
        world.enter_space(hero, SpaceId(1));
        Self { world, scripts, hero, log }
    }

    /// Runs `body` as a method of the hero's base part, up to its first wait.
    fn start(&mut self, body: &str) -> mpsc::Receiver<Answer> {
        let (sender, answer) = mpsc::channel();
        let run = hero::base::Run(Text { text: body.into() });
        self.world.base_of(self.hero).ask(run, move |_, answer| {
            let _ = sender.send(answer.map(|response| response.text));
        });
        self.world.tick();
        answer
    }

    #[track_caller]
    fn run(&mut self, body: &str) -> String {
        match self.start(body).try_recv() {
            Ok(Ok(text)) => text,
            other => panic!("{body}: {other:?}\n{}", self.log.take()),
        }
    }

    /// Checks that `body` fails and logs `cause`, and that its turn is undone.
    #[track_caller]
    fn assert_fails(&mut self, body: &str, cause: &str) {
        let before = self.values();
        self.log.take();
        let answer = self.start(&format!("self.luck = self.luck + 1; {body}")).try_recv();
        let log = self.log.take();
        assert_eq!(answer, Ok(Err(LocalAskError::Undelivered)), "{body}");
        assert!(log.contains(cause), "{body}: {log}");
        assert_eq!(self.values(), before, "{body}");
    }

    fn values(&self) -> Hero {
        self.world.get(self.hero).unwrap().clone()
    }

    fn pass(&mut self, seconds: u64) {
        self.world.advance(Duration::from_secs(seconds));
        self.world.tick();
    }
}

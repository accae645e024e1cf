//! Replacing scripts while a world runs.

use std::path::Path;

use tempfile::TempDir;

use super::*;
use crate::support::write;

/// The hero's base script in one of its versions.
pub fn version(number: u32) -> String {
    format!(
        "local Hero = {{ run = require('evaluate'), post = require('evaluate') }}
        local ballast = ('{number}'):rep(2000)
        function Hero:version() return ballast and {number} end
        function Hero:stow()
            local version = self:version()
            xmldef.sleep(3)
            assert(self:version() == version)
            self.type = self.type + 1
        end
        return Hero"
    )
}

pub fn save(folder: &Path, others: &[(&str, &str)]) {
    for (name, text) in files(others) {
        write(&folder.join(name), text);
    }
}

fn start() -> (Game, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    save(folder.path(), &[("base/Hero.lua", &version(1)), ("lazy.lua", "return 'old'")]);
    (Game::of(patient(Scripts::folder(folder.path()))), folder)
}

#[test]
fn state_lives_on_and_a_waiting_method_ends_with_its_old_code() {
    let (mut game, folder) = start();
    game.run(
        "self.gold = 5; self.scratch.note = 'kept'; xmldef.state.note = 'too'; global = 'gone'
        xmldef.state.bag = self.bag
        self:call_after(5, 'post', { text = 'self.gold = self.gold + self:version()' })",
    );
    let waiting = game.start("xmldef.sleep(1); return self:version(), require('lazy')");

    let cub = "return { each_tick = function(self) self.trail = 'new hook' end }";
    game.run("xmldef.create('Cub', {}, { space = 1 }):set_ticking(true)");
    save(
        folder.path(),
        &[("base/Hero.lua", &version(2)), ("lazy.lua", "return 'new'"), ("cell/Cub.lua", cub)],
    );
    game.scripts.reload().unwrap();

    game.pass(5);
    assert_eq!(waiting.try_recv(), Ok(Ok("1 old".into())));
    let look = "xmldef.state.bag.axe = {}
        return self:version(), require('lazy'), self.gold, self.scratch.note, xmldef.state.note, global, #self.bag, xmldef.entity(2).trail";
    assert_eq!(game.run(look), "2 new 7 kept too nil 1 new hook");
}

#[test]
fn a_faulty_reload_changes_nothing() {
    let (mut game, folder) = start();
    game.run("xmldef.state.prices = { axe = 5 }");
    let meddling = "xmldef.state.prices.axe = 0; xmldef.state.new = 1; return { act = print }";
    save(
        folder.path(),
        &[
            ("base/Hero.lua", &version(2)),
            ("cell/Hero.lua", meddling),
            ("cell/Wolf.lua", "return {}"),
        ],
    );
    let error = game.scripts.reload().unwrap_err();
    assert_eq!(error.faults().len(), 2, "{error}");

    let look = "return self:version(), self.cell:act{ text = 'return 1' }.text, xmldef.state.prices.axe, xmldef.state.new";
    assert_eq!(game.run(look), "1 1 5 nil");
}

#[test]
fn a_script_cannot_reach_the_world_as_it_loads() {
    let (mut game, folder) = start();
    game.run("xmldef.state.hero = self; return self.gold");
    save(
        folder.path(),
        &[("cell/Wolf.lua", "\nreturn { howl = print, gold = xmldef.state.hero.gold }")],
    );
    let error = game.scripts.reload().unwrap_err();
    assert!(
        error.faults()[0].starts_with("cell/Wolf.lua:2: the world can be reached only"),
        "{error}"
    );
}

/// Lua's heap is allocated through Rust's, so the count of bytes has both.
#[test]
fn a_thousand_reloads_under_load_lose_no_call_and_leak_no_memory() {
    const HEROES: u64 = 5;
    let (mut game, folder) = start();
    let heroes = Vec::from_iter((0..HEROES).map(|_| game.world.create(Hero::default())));
    let mut next_version = 1;
    let mut reload = |times: u32| {
        let (sender, answers) = mpsc::channel();
        for _ in 0..times {
            for hero in &heroes {
                let sender = sender.clone();
                let body = "self.bag.axe = { count = 1 }; xmldef.sleep(2); self.bag.axe.count = 2";
                let run = hero::base::Run(Text { text: body.into() });
                game.world.base_of(*hero).ask(run, move |_, answer| sender.send(answer).unwrap());
                game.world.base_of(*hero).call(hero::base::Stow::default());
            }
            game.pass(1);
            next_version += 1;
            write(&folder.path().join("base/Hero.lua"), version(1000 + next_version));
            game.scripts.reload().unwrap();
        }
        game.pass(3);
        assert_eq!(
            answers.try_iter().filter(Result::is_ok).count() as u64,
            HEROES * u64::from(times)
        );
        game.scripts.lua().gc_collect().unwrap();
        game.scripts.lua().gc_collect().unwrap();
    };

    reload(20);
    let growth = allocation_counter::measure(|| reload(1000)).bytes_current;
    assert!(growth < 16 << 10, "{growth} bytes more than before");
    for hero in heroes {
        assert_eq!(game.world.get(hero).unwrap().base.r#type, 1020);
    }
    assert_eq!(game.log.take(), "");
}

#[test]
fn a_reload_that_loops_is_given_up_at_its_own_limit() {
    let folder = tempfile::tempdir().unwrap();
    save(folder.path(), &[("base/Hero.lua", &version(1))]);
    let mut limits = LuaLimits::default();
    limits.max_turn_time = Duration::from_secs(60);
    limits.max_reload_time = Duration::from_millis(200);
    let mut game = Game::of(Scripts::folder(folder.path()).limits(limits));

    save(folder.path(), &[("base/Hero.lua", "local Hero = {}\nwhile true do end")]);
    let faults = game.scripts.reload().unwrap_err().to_string();
    assert!(faults.contains("base/Hero.lua") && faults.contains("more than 200ms"), "{faults}");
    assert_eq!(game.run("return self:version()"), "1");
}

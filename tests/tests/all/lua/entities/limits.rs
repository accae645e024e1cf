//! Errors, endless loops and runaway memory.

use super::*;

fn limited(change: impl FnOnce(&mut LuaLimits)) -> Game {
    let mut limits = LuaLimits::default();
    limits.max_turn_time = Duration::from_secs(60);
    change(&mut limits);
    Game::of(Scripts::texts(files(&[])).limits(limits))
}

#[test]
fn an_error_is_logged_with_its_method_and_a_traceback() {
    let mut game = Game::new();
    game.start("local function dig() error('struck rock') end; dig()");
    let log = game.log.take();
    for expected in
        ["Hero.base.run", "body:1: struck rock", "'dig'", "common/evaluate.lua:3", "entity=1"]
    {
        assert!(log.contains(expected), "{expected}: {log}");
    }
    game.assert_fails("error({})", "stack traceback");
    let closing = "local _ <close> = setmetatable({}, { __close = function() xmldef.state.closed = true end }); error('x')";
    game.assert_fails(closing, "x");
    assert_eq!(game.run("return xmldef.state.closed"), "true");
}

#[test]
fn an_endless_loop_undoes_its_turn_and_no_more() {
    let mut game = limited(|limits| limits.max_turn_time = Duration::from_millis(150));
    for endless in [
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "while true do self.gold = 1; self.bag.axe = { count = 1 }; self.bag.axe = nil end",
        "while true do self.cell:act{ text = 'self.bag.hat = {}' } end",
    ] {
        game.assert_fails(&format!("self.bag.pan = {{}}; {endless}"), "without waiting");
    }
    assert_eq!(game.run("self.bag.cup = {}; return #self.bag, self.gold"), "1 0");
}

#[test]
fn the_default_time_limit_is_half_a_tick() {
    let mut game = Game::of(Scripts::texts(files(&[])));
    game.assert_fails("while true do end", "more than 25ms");
}

#[test]
fn runaway_memory_undoes_its_turn_and_is_given_back() {
    let mut game = limited(|limits| limits.max_turn_memory = 4 << 20);
    let before = game.scripts.lua().used_memory();
    game.assert_fails("local all = {}; while true do all[#all + 1] = {} end", "stack traceback");
    game.assert_fails("while true do table.insert(self.scores, 1) end", "memory");
    game.assert_fails("local function deep() return 1 + deep() end; deep()", "Hero.base.run");
    game.scripts.lua().gc_collect().unwrap();
    assert!(game.scripts.lua().used_memory() < before + (1 << 20));
    assert_eq!(game.run("return #self.scores"), "0");
}

#[test]
fn a_panic_in_a_function_of_the_host_undoes_its_turn_and_no_more() {
    let scripts = patient(Scripts::texts(files(&[]))).set_up(|lua| {
        let stumble = lua.create_function(|_, ()| -> mlua::Result<()> { panic!("on purpose") })?;
        lua.globals().set("stumble", stumble)
    });
    let mut game = Game::of(scripts);
    game.assert_fails("self.bag.axe = {}; stumble()", "panicked");
    assert_eq!(game.run("return #self.bag"), "0");
}

#[test]
fn entities_that_have_ended_leave_nothing_behind() {
    let mut game = Game::new();
    let churn = "for _ = 1, 200 do
        local hero = xmldef.create('Hero', { bag = { axe = {} } }, { space = 1 })
        hero.scratch.pile = ('x'):rep(1000); hero.bag.axe.count = hero.combat.hp // 2; hero:destroy()
    end";
    let mut heap_after = |rounds| {
        for _ in 0..rounds {
            game.run(churn);
        }
        game.run("collectgarbage(); collectgarbage()");
        game.scripts.lua().used_memory()
    };
    let early = heap_after(3);
    assert!(heap_after(10) < early + (64 << 10));
}

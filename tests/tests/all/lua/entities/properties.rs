//! Properties as fields, and the lives of handles.

use xmldef_rt::dynamic::DescriptorRegistry;
use xmldef_rt::entity::Schema;

use super::*;

#[test]
fn a_property_reads_as_it_is_stored() {
    let mut game = Game::new();
    let write =
        "self.gold = 8 / 2; self.luck = 0.1; self.isBrave = true; self.mood = 1; self.title = 'Sir'
        self.type = -1; self.combat.hp = -5";
    let read = "return self.gold, self.luck == 0.1, self.isBrave, self.mood, self.title, self.type, self.combat.hp";
    assert_eq!(game.run(&format!("{write}; {read}")), "4 false true TooPoor Sir -1 -5");
    let Hero { base, combat, .. } = game.values();
    assert_eq!((base.gold, base.luck, base.r#type, combat.cell.hp), (4, 0.1, u64::MAX, -5));

    let clear = "self.title = nil; self.isBrave = false; return self.title, self.isBrave";
    assert_eq!(game.run(clear), "nil false");
    assert_eq!(game.values().base.title, None);
}

#[test]
fn a_wrong_assignment_raises_there_with_its_path() {
    let mut game = Game::new();
    for (assignment, cause) in [
        ("self.gold = 'much'", "cannot encode Hero.gold: expected an integer"),
        ("self.gold = -1", "Hero.gold: -1 is out of range"),
        ("self.gold = 0.5", "Hero.gold: expected an exact integer"),
        ("self.gold = nil", "Hero.gold: expected an integer, found nil"),
        ("self.gold = 1001", "invalid Hero.gold:"),
        ("self.name = 'Rumpelstiltskin'", "invalid Hero.name:"),
        ("self.name = '\\xff'", "Hero.name"),
        ("self.isBrave = 1", "Hero.isBrave: expected a boolean"),
        ("self.luck = 1e300", "Hero.luck"),
        ("self.mood = 'Glad'", "Hero.mood"),
        ("self.combat.hp = self", "Hero.combat.hp"),
        ("self.glod = 1", "`Hero` has no property `glod`; did you mean `gold`?"),
        ("local _ = self.combat.hq", "`Hero.combat` has no property `hq`; did you mean `hp`?"),
        ("self.notes = {}", "`scratch`"),
        ("self.id = 7", "cannot be assigned"),
        ("self:onSaid{}", "has no property `onSaid`"),
        ("self.destroy()", "with a colon"),
    ] {
        let caught = game.run(&format!("return pcall(function() {assignment} end)"));
        assert!(caught.starts_with("false") && caught.contains(cause), "{assignment}: {caught}");
        game.assert_fails(assignment, "body:1");
    }
}

#[test]
fn a_read_sees_each_write_of_rust_and_none_that_was_undone() {
    let mut game = Game::new();
    assert_eq!(game.run("return self.gold"), "0");
    game.world.base(game.hero).unwrap().set_gold(7);
    assert_eq!(game.run("return self.gold"), "7");

    game.assert_fails("self.gold = 9; error('no')", "no");
    assert_eq!(game.run("return self.gold"), "7");
    game.start("self.gold = 9; return nil, 'TooPoor'");
    assert_eq!(game.run("return self.gold"), "7");
    // The turn fails after this script has returned.
    game.assert_fails("self.gold = 9; self.base:post{ text = 'error(1)' }", "Hero.base.post");
    assert_eq!(game.run("return self.gold"), "7");

    let lend = "local bank = xmldef.create('Bank')
        local before = self.gold
        bank.base:lend{ hero = self.id, gold = 5 }
        local after = self.gold
        local _, why = bank.base:lend{ hero = self.id, gold = 500 }
        return before, after, why, self.gold, bank.loans";
    assert_eq!(game.run(lend), "7 12 TooPoor 12 1");
}

#[test]
fn a_handle_is_one_value_and_raises_once_its_entity_has_ended() {
    let mut game = Game::new();
    let keep = "local wolf = xmldef.create('Hero', { gold = 3 })
        xmldef.state.kept = { wolf, wolf.combat, wolf.bag, wolf.base }
        return wolf == xmldef.entity(wolf.id), wolf.combat.entity == wolf, wolf.gold, wolf.combat.hp, wolf";
    assert_eq!(game.run(keep), "true true 3 100 Hero #2");
    game.assert_fails("xmldef.state.kept[1]:destroy(); error('undone')", "undone");
    assert_eq!(game.run("return xmldef.state.kept[1].gold"), "3");

    // The next entity takes the place that this one had in the world's table.
    game.run("xmldef.state.kept[1]:destroy()");
    game.run("xmldef.create('Hero', { gold = 500 })");
    let kept = "local hero, combat, bag, base = table.unpack(xmldef.state.kept)";
    for using in [
        "return hero.gold",
        "hero.gold = 1",
        "return combat.hp",
        "bag.axe = {}",
        "base:stow{}",
        "hero:destroy()",
    ] {
        game.assert_fails(&format!("{kept}; {using}"), "has ended");
    }
    let lasting = format!("{kept}; return hero.id, hero._type, hero:is_alive(), xmldef.entity(2)");
    assert_eq!(game.run(&lasting), "2 Hero false nil");

    game.assert_fails("xmldef.state.lost = xmldef.create('Hero'); error('undone')", "undone");
    game.assert_fails("return xmldef.state.lost.gold", "has ended");
    game.assert_fails(
        "local hero = xmldef.create('Hero'); hero:destroy(); return hero.gold",
        "has ended",
    );
}

#[test]
fn a_helper_is_that_of_the_running_side_and_scratch_is_shared() {
    let mut game = Game::new();
    let body = "self.scratch.seen = 'yes'
        return self:side(), self.cell:act{ text = 'return self:side(), self.scratch.seen' }.text, self:side()";
    assert_eq!(game.run(body), "base cell yes base");
}

#[test]
fn a_number_is_read_and_written_with_no_allocation_with_or_without_generated_types() {
    let registry = DescriptorRegistry::from_bytes(game::DESCRIPTOR).unwrap();
    let untyped = Schema::from_descriptor(&registry, SCHEMA.client_hash()).unwrap();
    let script = "return { run = print, post = print, stow = function(self)
        for round = 1, self.gold do self.combat.hp = self.combat.hp + 1; self.luck = round / 2 end
    end }";
    for schema in [&SCHEMA, &untyped] {
        let mut world = World::new(schema);
        let others = [("base/Hero.lua", script), ("base/Bank.lua", "return { lend = print }")];
        patient(Scripts::texts(files(&others))).install(&mut world, game::DESCRIPTOR).unwrap();
        let id = world.spawn(schema.new_values("Hero").unwrap()).unwrap();
        let mut allocations = |rounds: u8| {
            let mut hero = world.untyped(id).unwrap();
            hero.set(hero.entity_type().property("gold").unwrap(), &[8, rounds]).unwrap();
            hero.call(hero.entity_type().method("base.stow").unwrap(), &[]).unwrap();
            allocation_counter::measure(|| world.tick()).count_total
        };
        allocations(1);
        // The collector may shrink Lua's stacks now and then, which then grow again.
        let few = (0..5).map(|_| allocations(1)).min();
        let many = (0..5).map(|_| allocations(120)).min();
        assert_eq!(many, few);
        assert_eq!(world.stats().undone_turns, 0);
    }
}

//! Hooks, timers, triggers, spaces and the rest of what a rule can do in a world.

use game::entities::cub::{self, Cub};
use xmldef_rt::entity::{ClientId, EntityId, Visibility};

use super::*;

const NOTING_WOLF: &str = r#"
    local Wolf = { howl = print }
    local function note(...) table.insert(xmldef.state.notes, table.concat({ ... }, ":")) end
    xmldef.state.notes = {}
    function Wolf:created() note("created"); self:add_trigger(5, "Hero") end
    function Wolf:destroying() note("destroying") end
    function Wolf:each_tick(seconds) note("tick", seconds); self:set_ticking(false) end
    function Wolf:entered_trigger(_, other) self.scratch[other] = "known"; note("entered", other.id) end
    function Wolf:left_trigger(_, other) note("left", other.id, self.scratch[other], tostring(other:is_alive())) end
    return Wolf
"#;

#[test]
fn hooks_run_with_their_arguments() {
    let mut game = Game::with(&[("cell/Wolf.lua", NOTING_WOLF)]);
    game.run("xmldef.create('Wolf', {}, { position = { 50, 0, 0 }, space = 1 })");
    game.run("xmldef.create('Hero', {}, { position = { x = 51, y = 0, z = 0 }, space = 1 })");
    game.run("xmldef.entity(3):destroy()");
    game.world.advance(Duration::ZERO);
    game.run("xmldef.entity(2):set_ticking(true)");
    game.run("xmldef.entity(2):leave_space()");
    let notes = game.run("return table.concat(xmldef.state.notes, ' ')");
    assert_eq!(notes, "created entered:3 left:3:known:false tick:0.0 destroying");
}

#[test]
fn timers_call_declared_methods() {
    let mut game = Game::new();
    game.world.advance(Duration::ZERO);
    let start = "self.combat:call_every(2, 'hurt', { damage = 1 })
        self.scratch.timer = self:call_after(100, 'base.post', { text = 'self.gold = 999' })
        for _, start in ipairs{ 'call_after', 'call_after_stored' } do
            self[start](self, 3, 'post', { text = 'self.gold = self.gold + 1' })
        end
        self:call_at(xmldef.time_of_day() + 3, 'post', { text = 'self.gold = self.gold + 10' })
        self:call_daily(3600, 'stow')
        self:call_at_every(0, 7200, 'act')
        return #self:timers('post'), self:time_left(self.scratch.timer)";
    assert_eq!(game.run(start), "4 100.0");
    game.pass(2);
    game.pass(2);
    assert_eq!((game.values().base.gold, game.values().combat.cell.hp), (12, 98));
    assert_eq!(game.world.stored_timers(game.hero).unwrap().len(), 2);

    let cancel =
        "return self:cancel_timer(self.scratch.timer), self:cancel_timer(self.scratch.timer),
        self.combat:cancel_timers('hurt'), xmldef.time()";
    assert_eq!(game.run(cancel), "true false 1 4.0");
    game.pass(200);
    assert_eq!((game.values().base.gold, game.values().combat.cell.hp), (12, 98));

    game.assert_fails("self:call_after(1, 'psot')", "did you mean `post`?");
    game.assert_fails("self:call_after(1, print)", "use `xmldef.sleep`");
    game.assert_fails("self:call_after(math.huge, 'post')", "a time is at most");
}

#[test]
fn spaces_poses_and_searches() {
    let mut game = Game::new();
    let build = "local town, crypt = xmldef.create_space('town'), xmldef.create_instance('crypt')
        xmldef.set_space_data(town, 'map', 'town.bin'); xmldef.set_all_in_view(town, true)
        self:enter_space(town); self:teleport(1, 2, 3, 0.5); self:turn_to(nil, 0.25)
        for x = 1, 3 do xmldef.create(x == 2 and 'Cub' or 'Wolf', { trail = 'x' }, { position = { x * 4 - 3, 0, 3 }, space = town }) end
        return xmldef.find_space('town') == town, xmldef.space_name(crypt), xmldef.is_instance(crypt), #xmldef.spaces()";
    assert_eq!(game.run(build), "true crypt true 3");

    let look = "local town = self:space()
        return xmldef.space_data(town, 'map'), #xmldef.members(town), #xmldef.all('Beast'), #xmldef.all('Cub'),
            #self:near(5), self:near(5, 'Cub')[1], #xmldef.near(town, 9, 0, 3, 1), self:distance_to(xmldef.entity(3)),
            xmldef.entity(3):is_a('Wolf'), table.concat({ self:position() }, ','), self:direction()";
    assert_eq!(game.run(look), "town.bin 4 3 1 2 Cub #3 1 4.0 true 1.0,2.0,3.0 0.5 0.25 0.0");

    game.run("self:set_visibility('Hidden'); self:set_visibility_for(xmldef.entity(2), 'Everywhere'); self:set_view_radius(9)");
    assert_eq!(game.world.visibility(game.hero), Some(Visibility::Hidden));
    assert_eq!(game.world.visibility_for(game.hero, EntityId(2)), Some(Visibility::Everywhere));
    assert_eq!(game.world.view_radius(game.hero), Some(9.0));

    for (body, cause) in [
        ("xmldef.create('Wlof')", "did you mean `Wolf`?"),
        ("xmldef.create('Hero', { combat = { hq = 1 } })", "did you mean `combat.hp`?"),
        ("xmldef.create('Hero', { gold = 1001 })", "invalid Hero.gold"),
        ("xmldef.create('Wolf', {}, { spaec = 1 })", "has no `spaec`"),
        ("xmldef.create('Bank'):move_to(0, 0, 0)", "no cell part"),
        ("self:set_ticking(self.scratch.target)", "expected `true` or `false`, found nil"),
        ("xmldef.all('Dragon')", "no entity `Dragon`"),
        ("xmldef.create_space('town')", "town"),
        (
            "local crypt = xmldef.create_instance('c'); xmldef.destroy_space(crypt); self:enter_space(crypt)",
            "any more",
        ),
    ] {
        game.assert_fails(body, cause);
    }
}

#[test]
fn an_entity_is_given_to_a_client_and_hears_of_a_lost_link() {
    let script = "return { act = print, link_lost = function(self) self.gold = 77 end }";
    let mut game = Game::with(&[("cell/Hero.lua", script)]);
    game.world.connect(ClientId(5), SCHEMA.client_hash());
    game.world.identify(ClientId(5), Some("ann".into()));
    let give = "return self:give(5), self:owner(), xmldef.entity_of(5) == self, xmldef.identity(5), xmldef.caller()";
    assert_eq!(game.run(give), "true 5 true ann nil");
    game.world.disconnect(ClientId(5));
    assert_eq!(game.run("return self.gold, self:owner()"), "77 nil");
}

#[test]
fn an_heir_inherits_its_ancestors_scripts_and_can_call_them() {
    let cub = "local Wolf = require('cell.Wolf')
        return { growl = function(self) Wolf.growl(self); self.trail = self.trail .. 'squeak ' end }";
    for (others, expected) in
        [(&[][..], "growl howl "), (&[("cell/Cub.lua", cub)], "growl squeak howl ")]
    {
        let mut game = Game::with(others);
        let cub = game.world.create(Cub::default());
        game.world.enter_space(cub, SpaceId(1));
        game.world.cell_of(cub).call(cub::cell::Growl::default());
        game.world.cell_of(cub).call(cub::cell::Howl::default());
        game.world.tick();
        assert_eq!(game.world.get(cub).unwrap().cell.trail, expected);
    }
}

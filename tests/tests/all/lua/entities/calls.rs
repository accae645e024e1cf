//! Calls between parts, their answers, and waiting.

use super::*;

#[test]
fn a_call_runs_after_its_caller_and_before_a_later_ask_of_that_part() {
    let mut game = Game::new();
    assert_eq!(game.run("self.combat.cell:hurt{ damage = 5 }; return self.combat.hp"), "100");
    assert_eq!(game.values().combat.cell.hp, 95);

    let in_order = "local other = xmldef.create('Hero')
        other.base:post{ text = 'self.gold = 1' }
        other.base:post{ text = 'self.gold = self.gold * 10' }
        return other.base:run{ text = 'return self.gold' }.text";
    assert_eq!(game.run(in_order), "10");

    // An earlier call that ran with a part of the turn that was undone runs again.
    let again = "self.base:post{ text = 'self.gold = self.gold + 1' }
        xmldef.turn(function() self.base:run{}; return nil, 'no' end)";
    game.run(again);
    assert_eq!(game.values().base.gold, 1);
}

#[test]
fn a_failure_of_a_callee_undoes_the_turn_even_if_it_is_caught() {
    let mut game = Game::new();
    game.assert_fails("pcall(self.cell.act, self.cell, { text = 'error(\"deep\")' })", "deep");
    for (body, cause) in [
        ("self.base:run{ text = 1 }", "Hero.base.run.text: expected a string"),
        ("self.base:rnu{}", "did you mean `base.run`?"),
        ("self.base.run{}", "with a colon"),
        ("xmldef.create('Hero').cell:act{}", "was not delivered"),
        ("self.base:stow{ items = { { count = 100 } } }", "count"),
        ("self.cell:act{ text = 'return nil, \"TooPoor\"' }", "declares no `error`"),
        (
            "xmldef.state.again = 'self.base:run{ text = xmldef.state.again }'; self.base:run{ text = xmldef.state.again }",
            "over 32",
        ),
    ] {
        game.assert_fails(body, cause);
    }
}

#[test]
fn a_response_that_does_not_fit_fails_its_turn() {
    let script = "return { post = print, stow = print, run = function(self) self.gold = 5; return { txet = '' } end }";
    Game::with(&[("base/Hero.lua", script)]).assert_fails("", "the response");
}

#[test]
fn a_wait_ends_the_turn_and_the_answer_comes_with_the_last() {
    let mut game = Game::new();
    let answer = game.start("self.gold = 1; xmldef.sleep(2); self.gold = self.gold + 1; xmldef.sleep(0); return self.gold");
    assert_eq!(game.run("self.gold = self.gold * 10; return self.gold"), "10");
    game.pass(1);
    assert_eq!(game.values().base.gold, 10);
    game.pass(1);
    assert_eq!(game.values().base.gold, 11);
    assert!(answer.try_recv().is_err());
    game.pass(0);
    assert_eq!(answer.try_recv(), Ok(Ok("11".into())));
}

#[test]
fn a_failure_after_a_wait_undoes_only_the_last_turn() {
    for (ending, expected) in [
        ("return nil, 'TooPoor'", LocalAskError::Declared(Refusal::TooPoor)),
        ("error('late')", LocalAskError::Undelivered),
        ("self.base:post{ text = 'error(1)' }", LocalAskError::Undelivered),
        (
            "self.base:post{ text = 'error(1)' }; xmldef.sleep(1); self.gold = 3",
            LocalAskError::Undelivered,
        ),
    ] {
        let mut game = Game::new();
        let answer =
            game.start(&format!("self.gold = 1; xmldef.sleep(1); self.gold = 2; {ending}"));
        game.pass(1);
        game.pass(1);
        assert_eq!(Vec::from_iter(answer.try_iter()), [Err(expected)], "{ending}");
        assert_eq!(game.values().base.gold, 1, "{ending}");
    }
}

#[test]
fn a_wait_whose_turn_is_undone_never_ends() {
    let mut game = Game::new();
    game.assert_fails(
        "self.base:post{ text = 'error(\"no\")' }; xmldef.sleep(1); self.gold = 5",
        "no",
    );
    game.pass(5);
    assert_eq!(game.values().base.gold, 0);
}

#[test]
fn a_caller_waits_with_its_callee() {
    let mut game = Game::new();
    let kept =
        game.start("return self.cell:act{ text = 'xmldef.sleep(1); return 7' }.text, self:side()");
    let failed = game.start("return self.cell:act{ text = 'xmldef.sleep(1); error(1)' }");
    game.pass(1);
    assert_eq!(kept.try_recv(), Ok(Ok("7 base".into())));
    assert_eq!(failed.try_recv(), Ok(Ok("nil Undelivered".into())));
}

#[test]
fn a_method_goes_on_after_its_entity_has_ended() {
    let mut game = Game::new();
    let answer = game.start("self:destroy(); xmldef.sleep(1); return self:is_alive()");
    game.pass(1);
    assert_eq!(answer.try_recv(), Ok(Ok("false".into())));
}

#[test]
fn a_wait_where_none_can_be_raises() {
    let mut game = Game::new();
    for (body, cause) in [
        ("xmldef.turn(xmldef.sleep, 1)", "not inside a turn"),
        ("coroutine.wrap(xmldef.sleep)(1)", "coroutine of the script's own"),
        ("table.sort({ 2, 1 }, function() xmldef.sleep(1) end)", "table.sort"),
        ("coroutine.yield(self)", "xmldef.wait_for"),
        ("xmldef.sleep(0 / 0)", "a time is at most"),
    ] {
        game.assert_fails(body, cause);
    }
    assert_eq!(game.run("return coroutine.wrap(function() coroutine.yield(self.gold) end)()"), "0");
}

#[test]
fn an_error_from_a_method_that_declares_none_undoes_the_turn() {
    let mut game = Game::new();
    let body = "self.base:post{ text = [[self.gold = 5; return nil, 'TooPoor']] }";
    game.assert_fails(body, "declares no `error`");
}

#[test]
fn an_entity_that_has_destroyed_itself_is_no_longer_alive() {
    let mut game = Game::new();
    let body = "local before = self:is_alive(); self:destroy(); return before, self:is_alive()";
    assert_eq!(game.run(body), "true false");
}

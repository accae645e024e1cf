//! `perSecond`, which is 2 for `greet`.

use std::time::Duration;

use super::*;

/// How many of so many greetings of the client's run.
fn greet(market: &mut Market, client: u64, count: usize) -> usize {
    let own = market.stage.clients[&client].own::<Avatar>().unwrap();
    for _ in 0..count {
        own.call(unit::cell::Greet::default());
    }
    market.stage.deliver().iter().filter(|outcome| outcome.is_ok()).count()
}

#[test]
fn a_client_has_a_burst_and_then_its_rate() {
    let mut market = Market::new();
    assert_eq!(greet(&mut market, 1, 3), 2);
    assert_eq!(greet(&mut market, 2, 3), 2);
    market.stage.world.advance(Duration::from_millis(499));
    assert_eq!(greet(&mut market, 1, 1), 0);
    market.stage.world.advance(Duration::from_millis(1));
    assert_eq!(greet(&mut market, 1, 2), 1);
    market.stage.world.advance(Duration::from_secs(3600));
    assert_eq!(greet(&mut market, 1, 5), 2);

    for _ in 0..100 {
        market.stage.tick();
    }
    assert_eq!(market.heard.take(), ["refused TooOften"; 7]);
    assert_eq!(greet(&mut market, 1, 1), 0);
}

#[test]
fn one_rate_holds_over_all_entities_and_heirs_and_for_no_server() {
    let mut market = Market::new();
    let wolf = market.stage.spawn(Monster::default());
    market.stage.tick();
    let replicas = &market.stage.clients[&1];
    replicas.get::<Avatar>(market.ann).unwrap().call(unit::cell::Greet::default());
    replicas.get::<Avatar>(market.bob).unwrap().call(unit::cell::Greet::default());
    replicas.get::<Monster>(wolf).unwrap().call(unit::cell::Greet::default());
    market.own().call(avatar::cell::Say::default());
    assert_eq!(market.stage.deliver(), [Ok(()), Ok(()), Err(Refusal::TooOften), Ok(())]);
    for _ in 0..5 {
        market.stage.world.cell_of(wolf).call(unit::cell::Greet::default());
    }
    market.stage.tick();
    assert_eq!(market.stage.world.get(wolf).unwrap().combat.cell.hp, 95);
}

#[test]
fn a_world_that_nobody_advances_goes_by_its_ticks() {
    let mut market = Market::new();
    assert_eq!(greet(&mut market, 1, 3), 2);
    for _ in 0..10 {
        market.stage.tick();
    }
    assert_eq!(greet(&mut market, 1, 3), 1);
}

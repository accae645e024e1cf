//! Responses, declared errors and statuses, for clients and between parts.

use std::time::Duration;

use xmldef_rt::Message;
use xmldef_rt::entity::{
    DeclaredError, Gateway, Replicas, UntypedBehaviour, UntypedEntity, Uplink,
};
use xmldef_rt::tokio::{Client, Server};
use xmldef_tests::guild::{DESCRIPTOR, handlers, routes};

use super::*;
use crate::live::untyped::schema_of;

#[test]
fn a_response_comes_once_and_after_what_its_turn_did() {
    let mut market = Market::new();
    let heard = market.heard.clone();
    market.own().ask(base::Buy(order("axe", 1)), move |replicas, answer| {
        heard.push(format!("{answer:?} with {}", replicas.own::<Avatar>().unwrap().gold));
    });
    let mut blow = market
        .own()
        .component(avatar::slots::COMBAT)
        .ask_async(combat::cell::Strike { target: market.bob.into() });
    assert_eq!(blow.try_take(), None);
    market.stage.tick();
    market.stage.tick();
    assert_eq!(market.heard.take(), ["thanks", "Ok(Receipt { price: 10 }) with 90"]);
    assert_eq!(blow.try_take(), Some(Ok(Blow { damage: 10 })));
}

#[test]
fn an_error_or_a_status_leaves_nothing_changed_and_comes_with_no_refusal() {
    let mut market = Market::new();
    let invalid = AskError::Refused(RefusalReason::Invalid);
    let cases = [
        (order("relic", 1), AskError::Declared(shop::Refusal::SoldOut), 1),
        (order("curse", 1), AskError::Refused(RefusalReason::Failed), 1),
        (order("", 1), invalid, 0),
        (order("nested", 1001), invalid, 0),
    ];
    for (order, expected, runs) in cases {
        let mut answer = market.own().ask_async(base::Buy(order));
        market.stage.tick();
        assert_eq!(answer.try_take(), Some(Err(expected)));
        assert_eq!(market.ran.take().len(), runs);
    }
    let bob = market.stage.clients[&1].get::<Avatar>(market.bob).unwrap();
    let mut answer = bob.ask_async(base::Buy(order("axe", 1)));
    market.stage.tick();
    assert_eq!(answer.try_take(), Some(Err(AskError::Refused(RefusalReason::NotAllowed))));
    assert_eq!(market.gold(), [100, 100]);
    assert!(market.heard.take().is_empty());
}

#[test]
fn a_plain_call_gets_no_answer_and_hears_only_of_a_failure() {
    let mut market = Market::new();
    market.own().call(base::Buy(order("relic", 1)));
    market.own().call(avatar::cell::Say { text: "a".repeat(201) });
    let gift = unit::cell::greet::How::Gift(order("", 1001).item);
    market.own().call(unit::cell::Greet { how: Some(gift) });
    market.own().call(base::Buy(order("axe", 1)));
    market.stage.tick();
    assert_eq!(
        market.heard.take(),
        ["refused Failed", "refused Invalid", "refused Invalid", "thanks"]
    );
    assert!(!market.stage.sent[&1].contains(&0x86));
    assert_eq!(market.ran.take(), ["buy", "buy"]);
    assert_eq!(market.gold(), [90, 100]);
}

#[test]
fn an_answer_survives_a_handover_in_its_turn() {
    let mut market = Market::new();
    let heard = market.heard.clone();
    market.own().ask(base::Buy(order("body", 1)), move |replicas, answer| {
        heard.push(format!("{answer:?} as {}", replicas.own::<Avatar>().unwrap().id().0));
    });
    market.stage.tick();
    assert_eq!(market.heard.take(), ["thanks", "Ok(Receipt { price: 10 }) as 3"]);
}

#[test]
fn the_entity_that_answers_is_up_to_date_whatever_the_budget() {
    let mut market = Market::new();
    let monsters =
        [1.0, 70.0].map(|x| market.stage.spawn(Monster { pose: at(x), ..Monster::default() }));
    market.stage.tick();
    market.stage.world.set_budget(ClientId(1), 0);
    market.stage.world.cell(monsters[0]).unwrap().move_to([2.0, 0.0, 0.0]);
    let heard = market.heard.clone();
    market.stage.clients[&1].ask_untyped(
        monsters[1].id(),
        "cell.greet",
        &[],
        move |replicas, answer| {
            heard.push(format!(
                "{answer:?} at {}",
                replicas.get::<Monster>(monsters[1]).unwrap().combat.hp
            ));
        },
    );
    market.stage.tick();
    assert_eq!(market.heard.take(), ["Ok([]) at 99"]);
    assert!(!market.stage.sent[&2].contains(&0x86));
}

#[test]
fn an_ask_that_is_cut_short_is_still_answered() {
    let mut market = Market::new();
    assert_eq!(market.stage.world.receive(ClientId(1), b"\x00\x09\x01"), Err(Refusal::Malformed));
    market.stage.tick();
    assert_eq!(market.stage.sent[&1], b"\x0a\x00\x8a\x02\x01\x32\x00\x86\x02\x09\x03");
}

#[test]
fn unanswered_asks_are_bounded_and_end_with_the_connection() {
    let mut market = Market::new();
    let mut answers =
        Vec::from_iter((0..4097).map(|_| market.own().ask_async(base::Buy(order("axe", 1)))));
    let replicas = market.stage.clients.get_mut(&1).unwrap();
    replicas.take_output(|_| ());
    assert_eq!(answers.pop().unwrap().try_take(), Some(Err(AskError::NotSent)));
    replicas.clear();
    for mut answer in answers {
        assert_eq!(answer.try_take(), Some(Err(AskError::OutcomeUnknown)));
    }
}

#[test]
fn an_error_that_a_part_asked_for_undoes_only_the_callee() {
    let mut market = Market::new();
    market.own().call(base::Sell(order("ask", 30)));
    market.own().call(base::Sell(order("ask", 75)));
    market.stage.tick();
    let expected = [
        "Ok(Receipt { price: 30 }) with 70",
        "paid",
        "Err(Declared(Shortage { missing: 5 })) with 70",
    ];
    assert_eq!(market.ran.take(), expected);
    assert_eq!(market.gold(), [205, 70]);
}

#[test]
fn an_error_that_nobody_asked_for_undoes_the_turn() {
    let mut market = Market::new();
    let mut answer = market.own().ask_async(base::Sell(order("call", 101)));
    market.stage.tick();
    assert_eq!(answer.try_take(), Some(Err(AskError::Refused(RefusalReason::Failed))));
    assert_eq!(market.gold(), [100, 100]);
}

#[test]
fn the_game_s_ask_is_told_how_the_whole_turn_ended() {
    let mut market = Market::new();
    let world = &mut market.stage.world;
    let [errors, failures] = [(); 2].map(|()| market.ran.clone());
    world.base_of(market.bob).ask(base::Pay { amount: 101 }, move |_, answer| {
        errors.push(format!("{answer:?}"));
    });
    world.base_of(market.ann).ask(base::Sell(order("call", 101)), move |_, answer| {
        failures.push(format!("{answer:?}"));
    });
    world.tick();
    assert_eq!(market.ran.take(), ["Err(Declared(Shortage { missing: 1 }))", "Err(Undelivered)"]);
    assert_eq!(market.gold(), [100, 100]);
}

#[test]
fn a_world_of_a_descriptor_answers_typed_and_untyped_askers() {
    struct Script;

    impl UntypedBehaviour for Script {
        fn call(
            &mut self,
            this: &mut UntypedEntity<'_>,
            _: usize,
            arguments: &[u8],
        ) -> Result<Vec<u8>, DeclaredError> {
            this.set(this.entity_type().property("gold").unwrap(), &[8, 1]).unwrap();
            if Order::decode(arguments).unwrap().name == "relic" {
                return Err(DeclaredError(vec![8, 2]));
            }
            Ok(vec![8, 3])
        }
    }

    let schema = schema_of(DESCRIPTOR, &SCHEMA);
    let mut stage = Stage::of(&SCHEMA, Settings::default());
    stage.world = World::new(&schema);
    stage.world.untyped_behaviour("Avatar.base", || Box::new(Script)).unwrap();
    stage.connect(1, &SCHEMA);
    let id = stage.world.spawn(schema.new_values("Avatar").unwrap()).unwrap();
    stage.world.untyped(id).unwrap().give(ClientId(1));
    stage.tick();
    let log = Log::default();
    let cases = [
        (order("relic", 1), Err(AskError::Declared(shop::Refusal::SoldOut)), 0),
        (order("nested", 1001), Err(AskError::Refused(RefusalReason::Invalid)), 0),
        (order("axe", 1), Ok(Receipt { price: 3 }), 1),
    ];
    for (order, expected, gold) in cases {
        let avatar = stage.world.untyped(id).unwrap();
        let buy = avatar.entity_type().method("base.buy").unwrap();
        let told = log.clone();
        let _ = avatar
            .ask(buy, &order.encode_to_vec(), move |_, answer| told.push(format!("{answer:?}")));
        let mut answer = stage.clients[&1].own::<Avatar>().unwrap().ask_async(base::Buy(order));
        stage.tick();
        assert_eq!(answer.try_take(), Some(expected));
        assert_eq!(stage.clients[&1].own::<Avatar>().unwrap().gold, gold);
    }
    assert_eq!(log.take(), ["Err(Declared([8, 2]))", "Ok([8, 3])"]);
}

#[tokio::test(start_paused = true)]
async fn over_a_connection_an_answer_can_be_awaited_and_the_gateway_keeps_the_time() {
    let Market { stage: Stage { mut world, .. }, ann, .. } = Market::new();
    let mut gateway = Gateway::new();
    let router = gateway.router().on_send(routes::ShopReport, |_, _| async {});
    let server = Server::for_clients(handlers::contract(), router).unwrap();
    let server = server.on_connect(gateway.admitter());
    let mut uplink = Uplink::new();
    let mut replicas = Replicas::new(&SCHEMA);
    let client = Client::new(handlers::contract(), uplink.router());
    let peer = client.connect(crate::connection::pipe(&server)).await.unwrap();
    let mut frame = async |replicas: &mut Replicas, time| {
        tokio::time::sleep(time).await;
        for client in gateway.receive(&mut world) {
            world.give(ann, client);
        }
        world.tick();
        gateway.send(&mut world);
        tokio::time::sleep(Duration::from_millis(1)).await;
        uplink.exchange(replicas, &peer)
    };
    let moment = Duration::from_millis(1);
    frame(&mut replicas, moment).await.unwrap();

    let waiting =
        tokio::spawn(replicas.own::<Avatar>().unwrap().ask_async(base::Buy(order("axe", 1))));
    frame(&mut replicas, moment).await.unwrap();
    assert_eq!(waiting.await.unwrap(), Ok(Receipt { price: 10 }));

    // Thirty ticks would be time enough, if they counted.
    let log = Log::default();
    for time in [moment; 30].into_iter().chain([Duration::from_secs(1)]) {
        let answers = log.clone();
        replicas.ask_untyped(ann.id(), "cell.greet", &[], move |_, answer| {
            answers.push(format!("{answer:?}"))
        });
        frame(&mut replicas, time).await.unwrap();
    }
    let mut answers = log.take();
    answers.dedup();
    assert_eq!(answers, ["Ok([])", "Err(Refused(TooOften))", "Ok([])"]);

    let huge =
        replicas.own::<Avatar>().unwrap().ask_async(base::Buy(order(&"a".repeat(2 << 20), 1)));
    frame(&mut replicas, moment).await.unwrap_err();
    assert_eq!(huge.await, Err(AskError::NotSent));

    let forgotten = replicas.own::<Avatar>().unwrap().ask_async(base::Buy(order("axe", 1)));
    drop(replicas);
    assert_eq!(forgotten.await, Err(AskError::OutcomeUnknown));
}

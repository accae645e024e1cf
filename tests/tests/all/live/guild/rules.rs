//! The `<validate>` rules of properties.

use xmldef_rt::entity::{EntityError, Undone};
use xmldef_tests::guild::DESCRIPTOR;
use xmldef_tests::guild::entities::exhibit::Exhibit;
use xmldef_tests::guild::museum::Tree;

use super::*;
use crate::live::untyped::schema_of;

fn broken_path<T: std::fmt::Debug>(outcome: Result<T, Undone>) -> String {
    match outcome {
        Err(Undone::BrokenRule(error)) => error.path().into(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_credit_that_breaks_a_rule_undoes_the_debit() {
    let mut market = Market::new();
    market.stage.world.base(market.ann).unwrap().set_gold(MAX_GOLD - 20);
    let mut answers = [20, 1].map(|count| market.own().ask_async(base::Sell(order("call", count))));
    market.stage.tick();
    assert_eq!(answers[0].try_take(), Some(Ok(Receipt { price: 20 })));
    assert_eq!(answers[1].try_take(), Some(Err(AskError::Refused(RefusalReason::Failed))));
    assert_eq!(market.gold(), [MAX_GOLD, 80]);
}

#[test]
fn rules_hold_at_the_end_of_a_turn_also_inside_containers_and_for_final_values() {
    let Market { stage: Stage { mut world, .. }, ann, .. } = Market::new();
    let passing = world.turn(|world| {
        world.base(ann).unwrap().set_gold(u32::MAX);
        world.base(ann).unwrap().set_gold(5);
    });
    assert_eq!(passing, Ok(()));
    let stack = order("", 1001).item;
    let nested =
        world.turn(|world| world.base(ann).unwrap().edit_bag().insert("axe".into(), stack));
    assert_eq!(broken_path(nested), r#"Avatar.bag["axe"].count"#);
    let last = world.turn(|world| {
        world.base(ann).unwrap().set_gold(u32::MAX);
        world.destroy(ann);
    });
    assert_eq!(broken_path(last), "Avatar.gold");
    assert_eq!(world.get(ann).unwrap().base.gold, 5);
}

#[test]
fn a_loaded_value_need_not_pass_until_it_changes() {
    let mut world = World::new(&SCHEMA);
    let mut values = Avatar::default();
    values.base.gold = MAX_GOLD + 2;
    let rich = world.turn(|world| world.create(values)).unwrap();
    assert_eq!(world.turn(|world| world.base(rich).unwrap().set_gold(MAX_GOLD + 2)), Ok(()));
    assert!(world.turn(|world| world.base(rich).unwrap().set_gold(MAX_GOLD + 1)).is_err());
    assert_eq!(world.turn(|world| world.base(rich).unwrap().set_gold(MAX_GOLD)), Ok(()));
}

#[test]
fn a_bad_edit_outside_any_turn_reaches_no_reader() {
    type Reader = fn(&mut Market) -> u32;
    let readers: [Reader; 7] = [
        |market| market.gold()[0],
        |market| market.stage.world.base(market.ann).unwrap().gold,
        |market| market.stage.world.turn(|world| world.get(market.ann).unwrap().base.gold).unwrap(),
        |market| {
            market.stage.tick();
            market.own().gold
        },
        |market| {
            let mut gold = 0;
            market.stage.world.take_changes(|changes| {
                gold = gold.max(changes.values::<Avatar>().unwrap().base.gold)
            });
            gold
        },
        |market| {
            let (save, saved) = std::sync::mpsc::channel();
            market
                .stage
                .world
                .on_destroyed(market.ann, move |values| save.send(values.base.gold).unwrap());
            market.stage.world.destroy(market.ann);
            saved.try_recv().unwrap()
        },
        |market| {
            let frozen = market.stage.world.freeze(market.ann).unwrap();
            let id = market.stage.world.thaw(&frozen).unwrap();
            market.ann = market.stage.world.find(id).unwrap();
            market.gold()[0]
        },
    ];
    for read in readers {
        let mut market = Market::new();
        market.stage.world.base(market.ann).unwrap().set_gold(200);
        market.stage.world.base(market.ann).unwrap().set_gold(MAX_GOLD + 1);
        assert_eq!(read(&mut market), 200);
        market.stage.tick();
        assert_eq!(market.stage.world.stats().refused_edits, 1);
    }
}

#[test]
fn only_the_bad_edit_is_missing_from_what_a_saver_gets() {
    let Market { stage: Stage { mut world, .. }, ann, .. } = Market::new();
    let mut cell = world.cell(ann).unwrap();
    cell.move_to([1.0, 2.0, 3.0]);
    cell.component(avatar::slots::COMBAT).set_power(3);
    cell.set_name("ann".into());
    let expected = world.get(ann).unwrap().clone();
    world.cell(ann).unwrap().edit_name().push_str(&"n".repeat(30));
    assert_eq!(world.get(ann), Some(&expected));
}

#[test]
fn untyped_writes_obey_the_rules_in_both_kinds_of_schema() {
    let too_much = [8, 0xff, 0xff, 0x7f];
    for schema in [&schema_of(DESCRIPTOR, &SCHEMA), &SCHEMA] {
        let mut world = World::new(schema);
        let id = world.spawn(schema.new_values("Avatar").unwrap()).unwrap();
        let gold = schema.entity_type("Avatar").unwrap().property("gold").unwrap();
        world.untyped(id).unwrap().set(gold, &[8, 5]).unwrap();
        let outside = world.untyped(id).unwrap().set(gold, &too_much);
        assert!(matches!(outside, Err(EntityError::Invalid(_))), "{outside:?}");
        let inside = world.turn(|world| world.untyped(id).unwrap().set(gold, &too_much));
        assert_eq!(broken_path(inside), "Avatar.gold");
        assert_eq!(world.untyped(id).unwrap().get(gold).unwrap(), [8, 5]);
    }
}

#[test]
fn a_value_that_is_deeper_than_a_peer_may_send_is_restored() {
    let mut values = Exhibit::default();
    for _ in 0..110 {
        values.base.vault = Tree { next: Some(Box::new(values.base.vault)), ..Tree::default() };
    }
    let mut world = World::new(&SCHEMA);
    let exhibit = world.create(values.clone());
    let outcome = world.turn(|world| {
        world.base(exhibit).unwrap().set_vault(Tree::default());
        world.abort_turn();
    });
    assert!(outcome.is_err() && world.get(exhibit) == Some(&values));
}

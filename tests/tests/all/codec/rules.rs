//! `<validate>`.

use xmldef_rt::{Message, ValidationErrorKind as Kind};
use xmldef_tests::features::base::Color;
use xmldef_tests::features::rules::{Guild, Hero, Needs, guild::Banner};

fn hero() -> Hero {
    Hero { name: "勇者🗡王".into(), id: 1, speed: 0.1, age: Some(0), ..Hero::default() }
}

fn guild() -> Guild {
    Guild { leader: hero(), squads: [("a".into(), vec![hero()])].into(), ..Guild::default() }
}

#[track_caller]
fn assert_breaks(message: impl Message, kind: Kind, path: &str) {
    let error = message.validate().unwrap_err();
    assert_eq!((error.kind(), error.path()), (kind, path));
}

#[test]
fn bounds_are_inclusive_and_lengths_count_characters() {
    assert_eq!(hero().validate(), Ok(()));
    assert_eq!(
        Hero { level: 99, speed: -0.5, tags: vec![String::new(); 2], ..hero() }.validate(),
        Ok(())
    );
}

#[test]
fn each_rule_is_checked() {
    assert_breaks(Hero { name: "勇".into(), ..hero() }, Kind::MinLength, "rules.Hero.name");
    assert_breaks(Hero { name: "abcde".into(), ..hero() }, Kind::MaxLength, "rules.Hero.name");
    assert_breaks(Hero { level: 0, ..hero() }, Kind::Min, "rules.Hero.level");
    assert_breaks(Hero { level: 100, ..hero() }, Kind::Max, "rules.Hero.level");
    assert_breaks(Hero { id: 0, ..hero() }, Kind::Required, "rules.Hero.id");
    assert_breaks(Hero { speed: f32::NAN, ..hero() }, Kind::Min, "rules.Hero.speed");
    assert_breaks(
        Hero { tags: vec![String::new(); 3], ..hero() },
        Kind::MaxItems,
        "rules.Hero.tags",
    );
    assert_breaks(Hero { age: None, ..hero() }, Kind::Required, "rules.Hero.age");
    assert_breaks(Hero { age: Some(-1), ..hero() }, Kind::Min, "rules.Hero.age");
    assert_breaks(Hero { seal: Some(vec![0; 3]), ..hero() }, Kind::MaxLength, "rules.Hero.seal");
    assert_breaks(Guild { squads: [].into(), ..guild() }, Kind::MinItems, "rules.Guild.squads");
}

#[test]
fn required_means_not_empty_or_zero() {
    let needs =
        || Needs { flag: true, text: "a".into(), color: Color::Below, ratio: 0.5, ids: vec![0] };
    assert_eq!(needs().validate(), Ok(()));
    assert_breaks(Needs { flag: false, ..needs() }, Kind::Required, "rules.Needs.flag");
    assert_breaks(Needs { text: String::new(), ..needs() }, Kind::Required, "rules.Needs.text");
    assert_breaks(Needs { color: Color::Red, ..needs() }, Kind::Required, "rules.Needs.color");
    assert_breaks(Needs { ratio: 0.0, ..needs() }, Kind::Required, "rules.Needs.ratio");
    assert_breaks(Needs { ids: vec![], ..needs() }, Kind::Required, "rules.Needs.ids");
}

#[test]
fn rules_apply_wherever_a_struct_is_held() {
    let bad = || Hero { id: 0, ..hero() };
    assert_eq!(guild().validate(), Ok(()));
    let squads = [("b".into(), vec![hero(), bad()])].into();
    assert_breaks(Guild { squads, ..guild() }, Kind::Required, r#"rules.Guild.squads["b"][1].id"#);
    let ally = Some(Guild { leader: bad(), ..guild() }.into());
    assert_breaks(Guild { ally, ..guild() }, Kind::Required, "rules.Guild.ally.leader.id");
    assert_breaks(
        Guild { banner: Some(Banner::Champion(bad())), ..guild() },
        Kind::Required,
        "rules.Guild.champion.id",
    );
    assert_breaks(
        Guild { banner: Some(Banner::Motto("".into())), ..guild() },
        Kind::MinLength,
        "rules.Guild.motto",
    );
}

#[test]
fn decoding_does_not_validate() {
    assert_eq!(Hero::decode(b""), Ok(Hero::default()));
}

//! The rules for what a database holds.

use xmldef_build::descriptor::Descriptor;
use xmldef_build::{client_profile, diff};

use crate::support::hero::*;
use crate::support::{Schema, snippets, test_schema};

const COMBAT: &str = "scripts/entity_defs/components/Combat.def";

/// The findings about stored values. Those that are breaking start with `!`.
fn found(old: &Descriptor, new: &Descriptor) -> String {
    let mut lines = Vec::new();
    for finding in diff(old, new).iter().filter(|finding| finding.rule.starts_with("STORED_")) {
        let mark = if finding.is_breaking() { "!" } else { "" };
        lines.push(format!("{mark}{} {}", finding.rule, finding.place));
    }
    lines.join(", ")
}

#[test]
fn a_rename_that_is_none_is_breaking() {
    for property in FAILED_RENAMES {
        let findings = found(&hero(&[GOLD]), &hero(&[property]));
        assert_eq!(findings, "!STORED_VALUE_REMOVED Hero.gold", "{property}");
    }
}

#[test]
fn the_rules_for_names_hold_for_properties_and_for_keys() {
    let cases: [(&[&str], &[&str], &str); 13] = [
        (&[GOLD], &[COINS_FROM_GOLD], ""),
        (&[GOLD], &[COINS_FROM_GOLD, GOLD], "STORED_VALUE_RENAMED gold"),
        (&[COINS_FROM_GOLD], &[COINS], ""),
        (&[GOLD, XP], &[XP], "!STORED_VALUE_REMOVED gold"),
        (&[GOLD, XP], &[XP, RETIRED_GOLD], "STORED_VALUE_RETIRED gold"),
        (&[XP, RETIRED_GOLD], &[XP, GOLD], "!STORED_NAME_RETURNED gold"),
        (&[XP, RETIRED_GOLD], &[XP, COINS_FROM_GOLD], "!STORED_NAME_RETURNED coins"),
        (&[COINS], &[COINS_FROM_GOLD], "!STORED_RENAME_LATE coins"),
        (&[GOLD, COINS], &[COINS_FROM_GOLD], "!STORED_RENAME_LATE coins"),
        (&[GOLD, COINS], &[GOLD, COINS_FROM_GOLD], "!STORED_RENAME_LATE coins"),
        (&[COINS_FROM_GOLD], &[GOLD], "!STORED_RENAME_REVERSED gold"),
        (&[COINS_FROM_GOLD, GOLD], &[GOLD], "!STORED_RENAME_REVERSED gold"),
        (
            &[COINS_FROM_GOLD, GOLD],
            &[GOLD, "<Retired>coins</Retired>"],
            "STORED_VALUE_RETIRED coins",
        ),
    ];
    for (old, new, expected) in cases {
        assert_eq!(found(&hero(old), &hero(new)), expected.replace(' ', " Hero."), "{new:?}");
        let of_keys = found(&hero_with_bag(old), &hero_with_bag(new));
        assert_eq!(of_keys, expected.replace(' ', " Hero.bag[]."), "{new:?}");
    }
}

#[test]
fn two_renames_from_one_name_are_breaking() {
    let second = "xp UINT32 <RenamedFrom>gold</RenamedFrom>";
    let findings = found(&hero(&[GOLD]), &hero(&[COINS_FROM_GOLD, second]));
    assert_eq!(findings, "!STORED_RENAME_CONTESTED Hero.xp");

    // A tag that was applied in an earlier release claims nothing.
    assert_eq!(found(&hero(&[COINS_FROM_GOLD, GOLD]), &hero(&[COINS_FROM_GOLD, second])), "");
}

#[test]
fn a_name_that_stays_under_another_number_is_breaking() {
    let with_axe = |fields: &[&str]| native_hero(&["axe Item"], &item_struct("", fields));
    let old = with_axe(&["1 cut int32", "2 price int32"]);
    let shifted = with_axe(&["1 cut int32", "2 luck int32", "3 price int32"]);
    assert_eq!(found(&old, &shifted), "!STORED_VALUE_RENUMBERED Hero.axe.price");
    assert_eq!(found(&old, &with_axe(&["1 cut int32", "2 cost int32"])), "");
    assert_eq!(found(&old, &with_axe(&["1 cut int32", "2 Price int32"])), "");
    let respelt = with_axe(&["1 cut int32", "2 luck int32", "3 Price int32"]);
    assert_eq!(found(&old, &respelt), "!STORED_VALUE_RENUMBERED Hero.axe.price");
    let closed_up = with_axe(&["1 price int32", "<reserved id='2'/>"]);
    let findings = "!STORED_VALUE_RENUMBERED Hero.axe.cut, STORED_VALUE_RETIRED Hero.axe.price";
    assert_eq!(found(&old, &closed_up), findings);

    let with_ranks = |items: &[&str]| native_hero(&["title Rank"], &rank_enum("", items));
    let old = with_ranks(&["Page=0", "King=1"]);
    let shifted = with_ranks(&["Page=0", "Earl=1", "King=2"]);
    assert_eq!(found(&old, &shifted), "!STORED_VALUE_RENUMBERED Hero.title");
    let closed_up = with_ranks(&["King=0", "<reserved value='1'/>"]);
    assert_eq!(found(&old, &closed_up), "!STORED_VALUE_RENUMBERED Hero.title");
}

#[test]
fn a_swap_is_reported_both_ways() {
    let plain = [GOLD, COINS];
    let swapped = ["gold UINT32 <RenamedFrom>coins</RenamedFrom>", COINS_FROM_GOLD];
    let entities = |guild_tag: &str, hero_tag: &str| {
        let guild = format!("<root>{guild_tag}</root>");
        let hero = format!("<root>{hero_tag}</root>");
        let files = [
            ("entities.xml", "<root><Guild/><Hero/></root>"),
            ("entity_defs/Guild.def", &guild),
            ("entity_defs/Hero.def", &hero),
        ];
        Schema::of_entities(r#"dialect="kbengine""#, &files).descriptor()
    };
    let swapped_entities =
        entities("<RenamedFrom>Hero</RenamedFrom>", "<RenamedFrom>Guild</RenamedFrom>");
    for (old, new, [first, second]) in [
        (hero(&plain), hero(&swapped), ["Hero.coins", "Hero.gold"]),
        (hero_with_bag(&plain), hero_with_bag(&swapped), ["Hero.bag[].coins", "Hero.bag[].gold"]),
        (entities("", ""), swapped_entities, ["Guild", "Hero"]),
    ] {
        let both = |rule: &str| format!("{rule} {first}, {rule} {second}");
        assert_eq!(found(&old, &new), both("STORED_VALUE_RENAMED"));
        assert_eq!(found(&new, &old), both("!STORED_RENAME_REVERSED"));
        assert_eq!(found(&new, &new), "");
    }
}

#[test]
fn a_key_that_is_no_longer_persistent_is_removed() {
    let stored = hero_with_bag(&[XP, GOLD]);
    let transient = hero_with_bag(&[XP, "gold UINT32 <Persistent>false</Persistent>"]);
    assert_eq!(found(&stored, &transient), "!STORED_VALUE_REMOVED Hero.bag[].gold");
    assert_eq!(found(&transient, &stored), "");
}

#[test]
fn entities_slots_and_components_are_retired_too() {
    let realm = test_schema("realm");
    let avatar = "scripts/entity_defs/Avatar.def";
    let slot = "<combat> <Type>Combat</Type> </combat>";
    let persistent = "<Persistent>true</Persistent>";
    for (file, old, name, place) in [
        ("scripts/entities.xml", "<Ledger/>", "Ledger", "Ledger"),
        (avatar, slot, "combat", "Avatar.combat.power"),
        (COMBAT, persistent, "power", "Avatar.combat.power"),
    ] {
        let removed = Schema::copy_of("realm").edit(file, old, "").descriptor();
        assert!(found(&realm, &removed).contains(&format!("!STORED_VALUE_REMOVED {place}")));
        let tag = format!("<Retired>{name}</Retired>");
        let retired = Schema::copy_of("realm").edit(file, old, &tag).descriptor();
        let findings = found(&realm, &retired);
        assert!(findings.contains(place) && !findings.contains('!'), "{findings}");
        assert!(found(&retired, &realm).contains(&format!("!STORED_NAME_RETURNED {place}")));
    }
}

#[test]
fn the_fields_of_a_struct_are_matched_by_id() {
    let axe = |fields: &[&str]| {
        native_hero(&["axe Item"], &item_struct("", &[fields, &["9 parts list[Item]"]].concat()))
    };
    let plain = ["1 cut int32", "2 luck int32"];
    let reserved = ["1 cut int32", "<reserved id='2'/>"];
    let cases: [(&[&str], &[&str], &str); 6] = [
        (&plain, &["1 edge int32", "2 fortune int64"], ""),
        (&plain, &["1 cut int32"], "!STORED_VALUE_REMOVED Hero.axe.luck"),
        (&plain, &["1 cut int32", "3 luck int32"], "!STORED_VALUE_REMOVED Hero.axe.luck"),
        (&plain, &["1 cut int8", "2 luck int32"], "!STORED_TYPE_NARROWED Hero.axe.cut"),
        (&plain, &reserved, "STORED_VALUE_RETIRED Hero.axe.luck"),
        (&reserved, &plain, "!STORED_NAME_RETURNED Hero.axe.luck"),
    ];
    for (old, new, expected) in cases {
        assert_eq!(found(&axe(old), &axe(new)), expected, "{new:?}");
    }
}

#[test]
fn the_items_of_an_enum_are_matched_by_number() {
    let title =
        |closed: &str, items: &[&str]| native_hero(&["title Rank"], &rank_enum(closed, items));
    let old = title("", &["Page=0", "Earl=1"]);
    assert_eq!(found(&old, &title("", &["Squire=0", "Lord=1", "King=2"])), "");
    assert_eq!(found(&old, &title("", &["Page=0", "<reserved value='1'/>"])), "");
    assert_eq!(found(&old, &title("", &["Page=0"])), "!STORED_VALUE_REMOVED Hero.title");
    let closed = title("closed='true'", &["Page=0", "Earl=1"]);
    assert_eq!(found(&old, &closed), "!STORED_TYPE_NARROWED Hero.title");
}

#[test]
fn ignoring_case_may_join_two_keys() {
    let exact = native_hero(&["name string index='key'"], "");
    let caseless = native_hero(&["name string index='key' ignoreCase='true'"], "");
    assert_eq!(found(&exact, &caseless), "!STORED_VALUE_UNIQUE Hero.name");
    assert_eq!(found(&caseless, &exact), "");
}

#[test]
fn a_database_length_is_only_a_hint() {
    let short = hero(&["name UNICODE <DatabaseLength>8</DatabaseLength><Index>INDEX</Index>"]);
    assert_eq!(found(&hero(&["name UNICODE"]), &short), "");
}

#[test]
fn a_client_profile_shows_no_removal() {
    let realm = test_schema("realm");
    assert_eq!(found(&realm, &client_profile(&realm)), "");
}

#[test]
fn the_change_in_the_manual_is_not_breaking() {
    let [definition] = snippets("docs/migrations.md", "xml").try_into().unwrap();
    let schema = hero_schema(&[GOLD, "score INT32"], &[XP]);
    let old = schema.descriptor();
    schema.write("scripts/entity_defs/Hero.def", definition);
    assert_eq!(found(&old, &schema.descriptor()), "STORED_VALUE_RETIRED Hero.score");
}

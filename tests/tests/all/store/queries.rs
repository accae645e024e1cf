//! Queries by indexed properties.

mod ladder {
    xmldef_macros::include_xmldef!("tests/all/store/ladder/manifest.xml");
}

use std::fmt::Debug;

use xmldef_rt::store::{Cursor, Query, RowId, Store, StoreErrorKind};

use self::ladder::entities::combat;
use self::ladder::entities::player::{Player, Property};
use self::ladder::ladder::League;
use super::Database;
use super::server::{Server, schema_of};
use crate::support::delimited;
use crate::support::hero::hero;

on_each_database! {
    every_type_has_one_order,
    a_ladder_is_filtered_ordered_and_ranked,
    pages_are_stable_while_rows_change,
    a_query_sees_each_earlier_write_and_no_later_one,
    a_query_needs_no_generated_code,
}

async fn open(database: &Database) -> Store {
    Store::open(&database.url, ladder::DESCRIPTOR).await.unwrap()
}

fn player(name: &str, score: i32) -> Player {
    let mut player = Player::default();
    player.base.name = name.into();
    player.base.score = score;
    player
}

/// The ids of all the rows, read two at a time, with each cursor passed as text.
async fn ids(query: &Query<Player>) -> Vec<i64> {
    let mut ids = Vec::new();
    let mut page = query.fetch(2).await.unwrap();
    loop {
        ids.extend(page.rows.iter().map(|found| found.id().0));
        assert!(ids.len() < 100, "the pages never end");
        let Some(cursor) = page.next else { return ids };
        page = query.clone().after(cursor.to_string().parse().unwrap()).fetch(2).await.unwrap();
    }
}

/// Stores rows that have the values of `groups`, which are in order and each hold equal values, and
/// checks every kind of query by `property`. A first group that is unset is in no range.
async fn check_order<T: Clone + Default + Debug>(
    store: &Store,
    property: impl Fn(T) -> Property + Copy,
    groups: &[&[T]],
    starts_unset: bool,
) {
    let mut rows = Vec::new();
    let mut places = Vec::new();
    for place in (0..groups.len()).rev() {
        for value in groups[place] {
            let mut values = Player::default();
            values.base.set(property(value.clone()));
            let row = store.create(&values).await.unwrap();
            places.push((place, row.id().0));
            rows.push(row);
        }
    }
    places.sort();
    let where_place = |keep: &dyn Fn(usize) -> bool| {
        Vec::from_iter(places.iter().filter(|(place, _)| keep(*place)).map(|(_, id)| *id))
    };
    let mut all = where_place(&|_| true);
    let ascending = store.query::<Player>().ascending(property);
    assert_eq!(ids(&ascending).await, all, "{groups:?}");
    let first_set = usize::from(starts_unset);
    for (place, group) in groups.iter().enumerate().skip(first_set) {
        let value = &group[0];
        let from = ascending.clone().range(property, value.clone()..);
        assert_eq!(ids(&from).await, where_place(&|other| other >= place), "{value:?}");
        let below = ascending.clone().range(property, ..value.clone());
        let expected = where_place(&|other| (first_set..place).contains(&other));
        assert_eq!(ids(&below).await, expected, "{value:?}");
    }
    all.reverse();
    let descending = store.query::<Player>().descending(property);
    assert_eq!(ids(&descending).await, all, "{groups:?}");
    for (rank, id) in (1..).zip(all) {
        assert_eq!(descending.rank(RowId(id)).await.unwrap(), Some(rank), "{groups:?}");
    }
    for row in rows {
        row.delete().await.unwrap();
    }
}

fn singles<T>(values: &[T]) -> Vec<&[T]> {
    values.chunks(1).collect()
}

async fn every_type_has_one_order(database: &Database) {
    let store = &open(database).await;
    let wealths = [0, 9, 10, i64::MAX as u64, 1 << 63, 10_u64.pow(19), u64::MAX];
    check_order(store, Property::Wealth, &singles(&wealths), false).await;
    check_order(store, Property::Score, &[&[i32::MIN], &[0, 0, 0], &[7]], false).await;
    check_order(store, Property::IsOnline, &[&[false, false], &[true]], false).await;

    let long = "é".repeat(300);
    let longs = [format!("{long}a"), format!("{long}b")];
    let texts =
        ["", "\0", "\u{1}", " ", "B", "a", "a\0", "a ", &longs[0], &longs[1], "\u{ffff}", "😀"];
    check_order(store, Property::Motto, &singles(&texts.map(String::from)), false).await;
    let names = [["a", "A"], ["B", "b"], ["ß", "SS"]].map(|same| same.map(String::from));
    check_order(store, Property::Name, &names.each_ref().map(|same| &same[..]), false).await;
    check_order(store, Property::Badge, &singles(&[vec![], vec![0], vec![0, 0], vec![255]]), false)
        .await;
    let titles: [&[_]; 3] = [&[None, None, None], &[Some(String::new())], &[Some("a".into())]];
    check_order(store, Property::Title, &titles, true).await;

    let leagues = [
        League::Unrecognized(-1),
        League::Wood,
        League::Iron,
        League::Unrecognized(3),
        League::Gold,
    ];
    check_order(store, Property::League, &singles(&leagues), false).await;

    check_order(store, Property::Rating, &singles(&[-1.5, 0.0, 2.0]), false).await;
    let below = [f64::NEG_INFINITY, f64::MIN, -5e-324];
    let above = [5e-324, 1.0, f64::MAX, f64::INFINITY, f64::NAN];
    let ratings = [singles(&below), vec![&[-0.0, 0.0, -0.0]], singles(&above)].concat();
    check_order(store, Property::Rating, &ratings, false).await;
    let bests = [None, Some(-0.1), Some(-0.0), Some(0.1), Some(f32::INFINITY), Some(f32::NAN)];
    check_order(store, Property::Best, &singles(&bests), true).await;
}

async fn a_ladder_is_filtered_ordered_and_ranked(database: &Database) {
    let store = open(database).await;
    for (name, score, kills) in
        [("Ann", 9, 1), ("bob", 9, 2), ("Cid", 3, 2), ("dan", 5, 0), ("Eve", 7, 0)]
    {
        let mut values = player(name, score);
        values.combat.base.kills = kills;
        values.base.is_online = name != "Eve";
        values.base.friends.push(RowId(1).into());
        store.create(&values).await.unwrap();
    }
    // As a release that lacks the column would leave it.
    database.sql("UPDATE player SET score = NULL WHERE _id = 4").await;

    let kills = ("combat", combat::Property::Kills);
    let online = store.query::<Player>().equal(Property::IsOnline, true);
    let ladder = online.clone().descending(Property::Score).ascending(kills);
    assert_eq!(ids(&ladder).await, [1, 2, 4, 3]);
    assert_eq!(online.range(Property::Score, 4..=9).count().await.unwrap(), 3);
    assert_eq!(ladder.rank(RowId(4)).await.unwrap(), Some(3));
    assert_eq!(ladder.rank(RowId(5)).await.unwrap(), None);
    assert_eq!(ids(&store.query().equal(Property::Name, "BOB".into())).await, [2]);
    assert_eq!(store.query::<Player>().equal(Property::Title, None).count().await.unwrap(), 5);

    let best = ladder.select(Property::Friends).fetch(1).await.unwrap().rows.remove(0);
    assert_eq!(best.get(Property::Friends), Some(vec![best.row()]));
    assert_eq!([best.get(Property::Score), best.get(kills)], [Some(9), Some(1)]);
    assert_eq!(best.get(Property::Name), None);
    assert!(store.follow(best.row()).await.unwrap().unwrap().0.can_write());
}

async fn pages_are_stable_while_rows_change(database: &Database) {
    let store = open(database).await;
    let mut rows = Vec::new();
    for score in [1, 2, 2, 2, 3] {
        rows.push(store.create(&player("", score)).await.unwrap());
    }
    let query = store.query::<Player>().ascending(Property::Score);
    let cursor = query.fetch(2).await.unwrap().next.unwrap();
    rows[0].delete();
    rows[1].delete();
    store.create(&player("", 0)).await.unwrap();
    assert_eq!(ids(&query.after(cursor)).await, [3, 4, 5]);
}

async fn a_query_sees_each_earlier_write_and_no_later_one(database: &Database) {
    let store = open(database).await;
    let ann = store.create(&player("ann", 0)).await.unwrap();
    let bob = store.create(&player("bob", 0)).await.unwrap();
    let mut counts = Vec::new();
    for score in 1..20 {
        ann.save(&player("ann", score));
        bob.save(&player(&format!("bob {score}"), 0));
        counts.push(store.query::<Player>().range(Property::Score, score..=score).count());
    }
    for count in counts {
        assert_eq!(count.await.unwrap(), 1);
    }
}

async fn a_query_needs_no_generated_code(database: &Database) {
    let descriptor = hero(&["code STRING <Index>INDEX</Index>"]);
    let server = Server::open(database, &descriptor).await;
    for code in [serde_json::json!("b"), serde_json::json!({ "base64": "Yf8=" }), "a".into()] {
        server.create(serde_json::json!({ "code": code })).await.unwrap();
    }
    let values = schema_of(&descriptor).new_values("Hero").unwrap();
    let query = server.store.query_untyped(values.entity_type()).descending("code");
    let page = query.clone().range("code", ..delimited(1, b"b")).fetch(5).await.unwrap();
    let codes = Vec::from_iter(page.rows.iter().map(|found| found.get("code").unwrap()));
    assert_eq!(codes, [delimited(1, b"a\xff"), delimited(1, b"a")]);

    Server::open(database, &hero(&["key STRING <RenamedFrom>code</RenamedFrom>"])).await;
    assert_eq!(query.count().await.unwrap_err().kind(), StoreErrorKind::Fenced);
}

#[tokio::test]
async fn a_mistake_in_a_query_is_named() {
    let store = Store::open("sqlite::memory:", ladder::DESCRIPTOR).await.unwrap();
    let all = store.query::<Player>();
    let by_name = all.clone().ascending(Property::Name);
    for (query, message) in [
        (all.clone().ascending(Property::Age), "Player.age: a query cannot filter or order by it"),
        (all.clone().select(("magic", combat::Property::Kills)), "Player.magic.kills: it is no"),
        (all.clone().range(Property::Title, None..), "Player.title: a range cannot start"),
        (all.equal(Property::Motto, "a".repeat(1 << 20)), "Player.motto: a query compares with"),
        (by_name.clone().after("1".parse().unwrap()), "Player: the cursor is that of a query"),
        (by_name.after("1.CgH_".parse().unwrap()), "Player.name: "),
    ] {
        let error = query.fetch(1).await.unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
    assert!("1.!".parse::<Cursor>().is_err());
}

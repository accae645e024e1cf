use xmldef_rt::entity::Pose;
use xmldef_rt::store::StoreErrorKind;
use xmldef_tests::realm::entities::avatar::{Avatar, Property};
use xmldef_tests::realm::entities::types::Item;

use super::{Database, avatar};

on_each_database! {
    entities_are_created_found_saved_and_deleted,
    a_save_writes_only_what_changed,
    one_bad_row_fails_alone_and_keeps_its_changes,
    flush_reports_the_failures_that_nobody_awaited,
    a_stale_writer_gets_a_conflict,
}

async fn entities_are_created_found_saved_and_deleted(database: &Database) {
    let (store, mut ann) = (database.store().await, avatar("ann"));
    let row = store.create(&ann).await.unwrap();
    for other in ["Ann", "ann ", "'; DROP TABLE avatar; --"] {
        store.create(&avatar(other)).await.unwrap();
    }
    assert_eq!(store.create(&ann).await.unwrap_err().kind(), StoreErrorKind::Duplicate);

    (ann.base.gold, ann.combat.cell.power) = (7, 8);
    ann.pose = Pose { position: [0.1, -2.0, 3e9], direction: [0.5, 1.5, 2.5] };
    ann.cell.bag = vec![Item { name: "剑".into(), count: 2, cooldown: 0.0 }];
    let mut live = ann.clone();
    (live.cell.bag[0].cooldown, live.cell.diary) = (9.0, "not persistent".into());
    row.save(&live);
    let (found, values) =
        store.find::<Avatar>(Property::Name("ann".into())).await.unwrap().unwrap();
    assert_eq!((found.id(), values), (row.id(), ann));
    assert_eq!(store.find_all::<Avatar>(Property::Gold(0)).await.unwrap().len(), 3);
    assert_eq!(
        store.find::<Avatar>(Property::Diary("".into())).await.unwrap_err().path(),
        "Avatar.diary"
    );

    assert_eq!(
        database.sql("SELECT combat_power FROM avatar WHERE gold > 5 AND name = 'ann'").await,
        ["8"]
    );
    let count = if database.is("postgres") {
        "bag -> 0 ->> 'count'"
    } else {
        "json_extract(bag, '$[0].count')"
    };
    assert_eq!(database.sql(&format!("SELECT {count} FROM avatar WHERE gold = 7")).await, ["2"]);

    row.delete().await.unwrap();
    assert!(store.load::<Avatar>(row.id()).await.unwrap().is_none());
    assert_eq!(database.store().await.ids::<Avatar>().await.unwrap().len(), 3);
}

async fn a_save_writes_only_what_changed(database: &Database) {
    let (store, mut ann) = (database.store().await, avatar("ann"));
    let row = store.create(&ann).await.unwrap();
    database
        .sql("UPDATE avatar SET hp = 1, name = 'other', combat_power = 1, _yaw = 1, bag = '[{}]'")
        .await;
    row.save(&ann).await.unwrap();
    assert_eq!(database.sql("SELECT _version FROM avatar").await, ["0"]);
    ann.base.gold = 9;
    row.save(&ann).await.unwrap();
    let (_, Avatar { base, cell, combat, pose }) = store.load(row.id()).await.unwrap().unwrap();
    assert_eq!(
        (base.gold, cell.hp, &*cell.name, combat.cell.power, pose.direction[0]),
        (9, 1, "other", 1, 1.0)
    );
    assert_eq!(cell.bag, [Item::default()]);

    database.sql("UPDATE avatar SET combat_power = 70000").await;
    let error = store.load::<Avatar>(row.id()).await.unwrap_err();
    assert_eq!((error.kind(), error.path()), (StoreErrorKind::Damaged, "Avatar.combat.power"));
}

async fn one_bad_row_fails_alone_and_keeps_its_changes(database: &Database) {
    let (store, mut all) = (database.store().await, Vec::new());
    for number in 0..40 {
        let values = avatar(&number.to_string());
        all.push((store.create(&values).await.unwrap(), values));
    }
    all[3].1.cell.bag = vec![Item::default(), Item { name: "x".repeat(41), ..Item::default() }];
    all[20].1.cell.name = "21".into();
    let savings = all.iter_mut().zip(1..).map(|((row, values), gold)| {
        values.base.gold = gold;
        row.save(values)
    });
    let mut failures = Vec::new();
    for saving in Vec::from_iter(savings) {
        failures.extend(saving.await.err().map(|error| (error.kind(), error.path().to_owned())));
    }
    assert_eq!(
        failures,
        [
            (StoreErrorKind::Refused, "Avatar.bag[1].name".into()),
            (StoreErrorKind::Duplicate, "Avatar".into())
        ]
    );
    assert_eq!(
        database.sql("SELECT name FROM avatar WHERE gold = 0 ORDER BY _id").await,
        ["3", "20"]
    );

    all[3].1.cell.bag.pop();
    all[20].1.cell.name = "😀".repeat(32);
    for (row, values) in &all {
        row.save(values).await.unwrap();
        assert_eq!(store.load::<Avatar>(row.id()).await.unwrap().unwrap().1, *values);
    }
}

async fn flush_reports_the_failures_that_nobody_awaited(database: &Database) {
    let (store, too_long) = (database.store().await, avatar(&"n".repeat(33)));
    for name in ["mended", "lost", "lost too", "told"] {
        let row = store.create(&avatar(name)).await.unwrap();
        let mut saving = Some(row.save(&too_long));
        // One is dropped before it has failed, and the others after.
        saving.take_if(|_| name == "lost");
        store.ids::<Avatar>().await.unwrap();
        drop(saving);
        match name {
            "mended" => drop(row.save(&avatar(name))),
            "told" => assert!(row.save(&too_long).await.is_err()),
            _ => {}
        }
    }
    let error = store.flush().await.unwrap_err();
    assert_eq!((error.kind(), error.path()), (StoreErrorKind::Refused, "Avatar.name"));
    assert!(error.to_string().ends_with("row 2 and 1 more are not saved"), "{error}");
    assert_eq!(store.flush().await, Ok(()));
}

async fn a_stale_writer_gets_a_conflict(database: &Database) {
    let (store, other) = (database.store().await, database.store().await);
    let (first, bystander) =
        (store.create(&avatar("ann")).await.unwrap(), store.create(&avatar("x")).await.unwrap());
    let (second, _) = other.load::<Avatar>(first.id()).await.unwrap().unwrap();
    second.save(&avatar("bob")).await.unwrap();
    for name in ["y", "z"] {
        let (stale, fine) = (first.save(&avatar("cat")), bystander.save(&avatar(name)));
        assert_eq!(
            (stale.await.unwrap_err().kind(), fine.await),
            (StoreErrorKind::Conflict, Ok(()))
        );
    }
    assert_eq!(first.delete().await.unwrap_err().kind(), StoreErrorKind::Conflict);
    assert_eq!(database.sql("SELECT name FROM avatar ORDER BY _id").await, ["bob", "z"]);
}

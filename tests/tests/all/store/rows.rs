use xmldef_rt::entity::Pose;
use xmldef_rt::store::{Store, StoreErrorKind};
use xmldef_tests::realm::entities::avatar::{Avatar, Property};
use xmldef_tests::realm::entities::types::Item;

use self::bank::entities::vault::Vault;
use super::{Database, avatar, player};

#[allow(dead_code)]
mod bank {
    xmldef_macros::include_xmldef!("tests/all/store/bank/entities.xml");
}

on_each_database! {
    entities_are_created_found_saved_and_deleted,
    a_save_writes_only_what_changed,
    a_taken_value_costs_only_its_own_column,
    a_value_that_cannot_be_stored_costs_only_its_own_column,
    a_second_load_can_never_write,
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
        "concat(json_extract(bag, '$[0].count'))"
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

async fn a_taken_value_costs_only_its_own_column(database: &Database) {
    let store = database.store().await;
    let mut players = Vec::new();
    for number in 0..40 {
        players.push(player(&store, &number.to_string()).await);
    }
    players[20].1.cell.name = "39".into();
    // The second time, the store knows which row to suspect.
    for gold in [1, 2] {
        let mut savings = Vec::new();
        for (row, values) in &mut players {
            values.base.gold = gold;
            savings.push(row.save(values));
        }
        for (number, saving) in savings.into_iter().enumerate() {
            let fault = saving.await.err().map(|error| (error.kind(), error.path().to_owned()));
            let expected = (StoreErrorKind::Duplicate, "Avatar.name".into());
            assert_eq!(fault, (number == 20).then_some(expected));
        }
        assert_eq!(database.avatars("gold").await, vec![gold.to_string(); 40]);
        assert_eq!(database.avatars("name").await[20], "20");
    }

    players[39].0.delete();
    let (row, values) = &players[20];
    row.save(values).await.unwrap();
    assert_eq!(database.avatars("name").await[20], "39");
}

async fn a_value_that_cannot_be_stored_costs_only_its_own_column(database: &Database) {
    let store = Store::open(&database.url, bank::DESCRIPTOR).await.unwrap();
    let mut good = Vault::default();
    good.base.shelves = vec![1, 2, 3];
    good.base.plans = vec![4];
    let mut wrong_size = good.clone();
    wrong_size.base.shelves.pop();
    let mut too_large = good.clone();
    too_large.base.plans = vec![0; 16 << 20];

    for (mut bad, path) in [(wrong_size, "Vault.shelves"), (too_large, "Vault.plans")] {
        let row = store.create(&good).await.unwrap();
        bad.base.gold = 5;
        let errors = [
            store.create(&bad).await.unwrap_err(),
            store.transaction().save(&row, &bad).commit().await.unwrap_err().resume(),
        ];
        assert_eq!(store.load::<Vault>(row.id()).await.unwrap().unwrap().1, good);

        let lone = row.save(&bad).await.unwrap_err();
        for error in errors.iter().chain([&lone]) {
            assert_eq!((error.kind(), error.path()), (StoreErrorKind::Refused, path));
            assert!(!error.is_pending());
        }
        let mut expected = good.clone();
        expected.base.gold = 5;
        assert_eq!(store.load::<Vault>(row.id()).await.unwrap().unwrap().1, expected);
    }
    assert_eq!(store.ids::<Vault>().await.unwrap().len(), 2);
}

async fn flush_reports_the_failures_that_nobody_awaited(database: &Database) {
    let store = database.store().await;
    let taken = avatar("taken");
    for name in ["taken", "mended", "lost", "lost too", "told"] {
        let row = store.create(&avatar(name)).await.unwrap();
        let mut saving = Some(row.save(&taken));
        // One is dropped before it has failed, and the others after.
        saving.take_if(|_| name == "lost");
        store.load::<Avatar>(row.id()).await.unwrap();
        drop(saving);
        match name {
            "mended" => drop(row.save(&avatar(name))),
            "told" => assert!(row.save(&taken).await.is_err()),
            _ => {}
        }
    }
    let error = store.flush().await.unwrap_err();
    assert_eq!((error.kind(), error.path()), (StoreErrorKind::Duplicate, "Avatar.name"));
    assert!(error.to_string().ends_with("a part of row 3 and 1 more are not saved"), "{error}");
    assert_eq!(store.flush().await, Ok(()));

    drop(store.create(&taken));
    assert_eq!(store.flush().await.unwrap_err().kind(), StoreErrorKind::Duplicate);

    let (row, _) = player(&store, "edited").await;
    database.sql("UPDATE avatar SET _version = _version + 1").await;
    row.delete();
    let error = store.flush().await.unwrap_err();
    assert_eq!(error.kind(), StoreErrorKind::Conflict);
    assert!(error.to_string().contains("the deletion of row"), "{error}");
}

async fn a_second_load_can_never_write(database: &Database) {
    let store = database.store().await;
    let (live, mut ann) = player(&store, "ann").await;
    let id = live.id();
    let (copy, _) = store.load::<Avatar>(id).await.unwrap().unwrap();
    assert!(live.can_write() && !copy.can_write());
    let errors = [
        copy.save(&ann).await,
        copy.save(&avatar("copy")).await,
        copy.delete().await,
        store.transaction().save(&copy, &avatar("copy")).commit().await.map_err(Into::into),
    ];
    for error in errors.map(Result::unwrap_err) {
        assert_eq!(error.kind(), StoreErrorKind::Conflict);
        assert!(error.to_string().contains("can never write"), "{error}");
    }

    // The first is unharmed, and its success does not hide the copy's failure.
    copy.save(&avatar("copy"));
    ann.base.gold = 1;
    live.save(&ann).await.unwrap();
    assert_eq!(store.flush().await.unwrap_err().kind(), StoreErrorKind::Conflict);

    ann.base.gold = 2;
    live.save(&ann);
    drop(live);
    let (next, values) = store.load::<Avatar>(id).await.unwrap().unwrap();
    assert_eq!(values, ann);
    assert!(copy.save(&ann).await.is_err());
    next.save(&avatar("bob")).await.unwrap();
    assert!(!store.load::<Avatar>(id).await.unwrap().unwrap().0.can_write());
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

    // One that has lost its right is not in the way of the next.
    let (again, _) = store.load::<Avatar>(first.id()).await.unwrap().unwrap();
    again.save(&avatar("cat")).await.unwrap();
}

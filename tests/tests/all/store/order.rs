//! Requests take effect in the order in which they were made.

use std::pin::Pin;

use xmldef_rt::store::{Row, RowId};
use xmldef_tests::realm::entities::avatar::{Avatar, Property};

use super::{Database, avatar, player};

on_each_database! {
    a_name_can_be_taken_as_soon_as_it_is_given_up,
    requests_are_queued_before_they_are_polled,
    random_requests_act_as_if_each_were_awaited,
}

async fn a_name_can_be_taken_as_soon_as_it_is_given_up(database: &Database) {
    let store = database.store().await;
    let (first, _) = player(&store, "a").await;
    let (second, _) = player(&store, "b").await;
    let (third, _) = player(&store, "c").await;
    third.delete();
    second.save(&avatar("c"));
    first.save(&avatar("spare"));
    second.save(&avatar("a"));
    first.save(&avatar("c"));
    store.flush().await.unwrap();
    assert_eq!(database.avatars("name").await, ["c", "a"]);
}

async fn requests_are_queued_before_they_are_polled(database: &Database) {
    let store = database.store().await;
    let before = store.ids::<Avatar>();
    let create = store.create(&avatar("ann"));
    assert!(store.load::<Avatar>(RowId(1)).await.unwrap().is_some());
    let row = create.await.unwrap();
    assert_eq!(before.await.unwrap(), []);

    let load = store.load::<Avatar>(row.id());
    row.save(&avatar("later"));
    drop(row.delete());
    store.flush().await.unwrap();
    assert_eq!(load.await.unwrap().unwrap().1, avatar("ann"));
    assert_eq!(database.avatars("name").await, [""; 0]);
}

/// Nothing is awaited until all is queued. Each answer is compared with a model that acts at once.
async fn random_requests_act_as_if_each_were_awaited(database: &Database) {
    let store = database.store().await;
    let mut rng = fastrand::Rng::with_seed(3);
    let mut model: Vec<(Row<Avatar>, Avatar)> = Vec::new();
    let mut checks: Vec<Pin<Box<dyn Future<Output = ()>>>> = Vec::new();
    for step in 0..600 {
        let name = rng.u8(..12).to_string();
        let holder = model.iter().position(|(_, values)| values.cell.name == name);
        let at = rng.usize(..model.len().max(1));
        match (rng.u8(..8), holder) {
            (0, None) => {
                let mut transaction = store.transaction();
                model.push((transaction.create(&avatar(&name)).unwrap(), avatar(&name)));
                transaction.commit();
            }
            (0, Some(holder)) if model.len() > 5 => drop(model.swap_remove(holder).0.delete()),
            _ if model.is_empty() => {}
            (1 | 2, None) => {
                model[at].1.cell.name = name;
                model[at].0.save(&model[at].1);
            }
            (1 | 2, Some(holder)) => {
                model[holder].1.cell.name = model[at].1.cell.name.clone();
                model[at].1.cell.name = name;
                let mut swap = store.transaction();
                swap.save(&model[at].0, &model[at].1).save(&model[holder].0, &model[holder].1);
                swap.commit();
            }
            (3, _) => {
                let expected = holder.map(|holder| model[holder].1.clone());
                let found = store.find::<Avatar>(Property::Name(name));
                checks.push(Box::pin(async move {
                    assert_eq!(found.await.unwrap().map(|(_, values)| values), expected, "{step}");
                }));
            }
            (4, _) => {
                let gold = rng.u32(..3);
                let expected = model.iter().filter(|(_, values)| values.base.gold == gold).count();
                let found = store.find_all::<Avatar>(Property::Gold(gold));
                checks.push(Box::pin(async move {
                    assert_eq!(found.await.unwrap().len(), expected, "{step}");
                }));
            }
            _ => {
                model[at].1.base.gold = rng.u32(..3);
                model[at].1.cell.hp = step;
                model[at].0.save(&model[at].1);
            }
        }
    }
    store.flush().await.unwrap();
    for check in checks {
        check.await;
    }
    for (row, values) in &model {
        assert_eq!(store.load::<Avatar>(row.id()).await.unwrap().unwrap().1, *values);
    }
}

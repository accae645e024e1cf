//! Saving from a world's marks of change.

use xmldef_rt::entity::{SpaceId, World};
use xmldef_rt::store::StoreErrorKind;
use xmldef_tests::realm::entities::avatar::{Avatar, slots};
use xmldef_tests::realm::entities::{SCHEMA, ledger::Ledger};
use xmldef_tests::realm_next;

use super::{Database, avatar};

#[tokio::test]
async fn changes_are_saved_whenever_they_are_taken_and_none_is_missed() {
    let database = Database::sqlite();
    let store = database.store().await;
    let row = store.create(&avatar("ann")).await.unwrap();
    let mut world = World::new(&SCHEMA);
    let ann = world.create(avatar("ann"));
    world.enter_space(ann, SpaceId(1));
    let mut rng = fastrand::Rng::with_seed(5);
    for step in 1..200 {
        match rng.u8(..7) {
            0 => world.base(ann).unwrap().set_gold(step),
            1 => world.cell(ann).unwrap().component(slots::COMBAT).set_power(step as u16),
            2 => world.cell(ann).unwrap().move_to([step as f32, 1.0, 2.0]),
            3 => world.cell(ann).unwrap().set_hp(-(step as i32)),
            4 => world.tick(),
            5 => world.take_changes(|changes| _ = row.save_changes(&changes)),
            _ => {
                let mut checkpoint = store.transaction();
                world.take_changes(|changes| _ = checkpoint.save_changes(&row, &changes));
                checkpoint.commit().await.unwrap();
                let (_, stored) = store.load::<Avatar>(row.id()).await.unwrap().unwrap();
                assert_eq!(Some(&stored), world.get(ann));
            }
        }
    }
    store.flush().await.unwrap();
}

#[tokio::test]
async fn values_of_another_entity_or_another_schema_are_refused() {
    let database = Database::sqlite();
    let store = database.store().await;
    let row = store.create_untyped(&SCHEMA.new_values("Avatar").unwrap()).await.unwrap();
    let later = realm_next::entities::SCHEMA.new_values("Avatar").unwrap();
    assert_eq!(row.save_untyped(&later).await.unwrap_err().kind(), StoreErrorKind::Schema);
    assert_eq!(store.create_untyped(&later).await.unwrap_err().kind(), StoreErrorKind::Schema);

    let mut world = World::new(&SCHEMA);
    world.create(Ledger::default());
    world.take_changes(|changes| _ = row.save_changes(&changes));
    let error = store.flush().await.unwrap_err().to_string();
    assert!(error.contains("cannot hold the values of Ledger"), "{error}");
}

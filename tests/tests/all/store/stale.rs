//! A descriptor that stores less than the code expects, or more.

use xmldef_rt::descriptor::{Descriptor, Entity};
use xmldef_rt::dynamic::DescriptorRegistry;
use xmldef_rt::store::{Store, StoreErrorKind};
use xmldef_tests::realm::DESCRIPTOR;
use xmldef_tests::realm::entities::avatar::Avatar;

use super::Database;
use super::server::schema_of;
use crate::support::hero::{XP, hero, hero_with_bag};

#[tokio::test]
async fn what_is_persistent_must_be_the_same_in_both() {
    let cases = [
        (hero(&[XP]), hero(&["<xp><Type>UINT32</Type><Flags>BASE</Flags></xp>"])),
        (
            hero_with_bag(&["id UINT32", "count UINT32"]),
            hero_with_bag(&["id UINT32", "count UINT32 <Persistent>false</Persistent>"]),
        ),
        (hero_with_bag(&["id UINT32", "count UINT32"]), hero_with_bag(&["id UINT32"])),
    ];
    for (first, second) in &cases {
        for (of_store, of_code) in [(first, second), (second, first)] {
            let database = Database::sqlite();
            let store = Store::open(&database.url, &of_store.to_binary()).await.unwrap();
            let stale = schema_of(of_code).new_values("Hero").unwrap();
            let error = store.create_untyped(&stale).await.unwrap_err();
            assert_eq!((error.kind(), error.path()), (StoreErrorKind::Schema, "Hero"));

            let fitting = schema_of(of_store).new_values("Hero").unwrap();
            store.create_untyped(&fitting).await.unwrap();
        }
    }
}

#[tokio::test]
async fn generated_code_is_refused_by_a_descriptor_that_stores_less() {
    let edits: [fn(&mut Entity); 2] = [
        |avatar| {
            let gold = avatar.properties.iter_mut().find(|property| property.field.name == "gold");
            gold.unwrap().storage = None;
        },
        |avatar| {
            for slot in &mut avatar.slots {
                slot.persistent = false;
            }
        },
    ];
    for edit in edits {
        let mut descriptor = realm();
        let definitions = &mut descriptor.entities.as_mut().unwrap().definitions;
        edit(definitions.iter_mut().find(|entity| entity.name == "Avatar").unwrap());
        let database = Database::sqlite();
        let store = Store::open(&database.url, &descriptor.to_binary()).await.unwrap();
        let error = store.create(&Avatar::default()).await.unwrap_err();
        assert_eq!((error.kind(), error.path()), (StoreErrorKind::Schema, "Avatar"));
    }
}

fn realm() -> Descriptor {
    let registry = DescriptorRegistry::from_bytes(DESCRIPTOR);
    registry.unwrap().descriptor().clone()
}

//! What version 0.1 wrote, in `tests/released/0.1`. Every later version must open it. Never rewrite those files.

use std::fs;

use xmldef_build::descriptor::Descriptor;
use xmldef_rt::__private::storage::load_encoded;
use xmldef_rt::store::{RowId, Store};
use xmldef_tests::realm::entities::avatar::Avatar;
use xmldef_tests::realm::entities::ledger::Ledger;

use super::Database;
use super::migrations::ann;
use crate::support::{delimited, repository, test_schema};

fn released(file: &str) -> Vec<u8> {
    fs::read(repository().join("tests/released/0.1").join(file)).unwrap()
}

#[test]
fn its_descriptors_open_and_keep_their_hashes() {
    for name in ["features", "keep", "realm"] {
        let old = Descriptor::from_bytes(&released(&format!("{name}.bin"))).unwrap();
        let resealed = xmldef_build::client_profile(&old).package.schema_root_hash;
        assert!(
            String::from_utf8(released("client-hashes.txt"))
                .unwrap()
                .contains(&format!("{name} {resealed}"))
        );
        assert!(!xmldef_build::diff(&old, &test_schema(name)).iter().any(|it| it.is_breaking()));
    }
}

async fn released_database() -> Database {
    let database = Database::sqlite();
    database.sql(&String::from_utf8(released("realm.sqlite.sql")).unwrap()).await;
    database
}

#[tokio::test]
async fn its_database_opens_with_its_own_descriptor() {
    let database = released_database().await;
    let store = Store::open(&database.url, &released("realm.bin")).await.unwrap();
    // Not into today's types, which may have more properties.
    let columns = load_encoded(&store, "Avatar", RowId(1)).await.unwrap().unwrap();
    assert!(columns.contains(&delimited(1, b"ann")), "{columns:?}");
}

#[tokio::test]
async fn its_database_opens_with_today_s_schema() {
    let database = released_database().await;
    let store = database.store().await;
    assert_eq!(store.load::<Avatar>(RowId(1)).await.unwrap().unwrap().1, ann());
    let (_, Ledger { base }) = store.load(RowId(1)).await.unwrap().unwrap();
    assert_eq!((base.order, base.raw.0, base.blob), (u64::MAX, b"\xff".into(), vec![0, 1]));
    assert!(base.exact.is_nan() && base.ratios == [f64::INFINITY, 0.1]);
}

//! Opening a database that others use.

use std::cell::Cell;
use std::fs;

use futures_util::future::join_all;

use super::{Database, Server, assert_fails, release, run};
use crate::store::coordination::identity::DatabaseId;
use crate::store::error::Result;
use crate::store::hosting::Opening;
use crate::store::hosting::joining::Probe;
use crate::store::migrate::inspect::columns_of;
use crate::store::{Store, StoreErrorKind};

on_each_database! {
    stores_that_start_at_once_agree_on_the_database,
    an_old_store_goes_on_beside_additions,
    any_other_migration_is_refused_beside_others,
    several_stores_write_without_pause,
}

const GOLD: &str = r#"<property name="gold" type="uint32" side="base" persistent="true""#;

/// More columns, indexes and tables.
const ADDITIONS: [(&str, &str); 3] = [
    (GOLD, r#"<property name="gold" type="uint32" side="base" persistent="true" index="plain""#),
    (
        "</entity>",
        r#"<property name="luck" type="uint32" side="base" persistent="true" default="7"/>
           <property name="rank" type="uint32" side="base" persistent="true" default="3" index="plain"/>
           </entity>"#,
    ),
    (
        "</protocol>",
        r#"<entity name="Guild">
             <property name="name" type="string" side="base" persistent="true" index="key"/>
           </entity></protocol>"#,
    ),
];

async fn identify(url: &str) -> Result<Option<DatabaseId>> {
    let mut probe = Probe::new(url);
    let id = probe.id().await;
    probe.close().await;
    id
}

#[test]
fn identifying_leaves_no_file() {
    run(async {
        let database = Database::file();
        let files = || fs::read_dir(database.folder.as_ref().unwrap()).unwrap().count();
        assert_eq!(identify(&database.url).await, Ok(None));
        assert_eq!(files(), 0);

        database.connect().await.close().await;
        assert_eq!(identify(&database.url).await, Ok(None));
        assert_eq!(files(), 1);
    });
}

async fn stores_that_start_at_once_agree_on_the_database(database: &Database) {
    assert_eq!(identify(&database.url).await, Ok(None));
    let first = release(&[]);
    let lone = join_all((0..4).map(|_| Store::open(&database.url, &first))).await;
    assert!(lone.iter().all(Result::is_ok), "{lone:?}");
    let mut connection = database.connect().await;
    for table in ["_xmldef_identity", "_xmldef_keys", "_xmldef_calls"] {
        assert!(columns_of(&mut connection, table).await.unwrap().is_empty());
    }

    let second: &[u8] = release(&ADDITIONS).leak();
    let start = || async {
        let opening = Opening { is_beside_others: true, has_own_thread: true };
        let store = Store::open_for_node(&database.url, second, "", opening).await.unwrap();
        let id = store.database_id().await.unwrap();
        store.prepare_keys().await.unwrap();
        store.prepare_calls().await.unwrap();
        store.count_start().await.unwrap();
        id
    };
    let ids = join_all((0..4).map(|_| start())).await;
    assert_eq!(ids, [ids[0]; 4]);
    assert_eq!(identify(&database.url).await, Ok(Some(ids[0])));

    let other = Store::open(&Store::shared_memory_url(), &first).await.unwrap();
    assert_ne!(other.database_id().await.unwrap(), ids[0]);
}

async fn an_old_store_goes_on_beside_additions(database: &Database) {
    let old = database.server().await;
    let (ann_id, mut ann) = old.create("ann").await;
    assert_eq!(old.stored(ann_id, "gold").await, 0);
    let second = release(&ADDITIONS);

    let has_joined = Cell::new(false);
    let joining = async {
        let new = Server::join(&database.url, &second).await.unwrap();
        has_joined.set(true);
        new
    };
    let playing = async {
        let mut gold = 0;
        while !has_joined.get() {
            gold += 1;
            old.save(&mut ann, "gold", gold).await.unwrap();
        }
    };
    let (new, ()) = tokio::join!(joining, playing);

    old.save(&mut ann, "gold", 500).await.unwrap();
    let (bob_id, _) = old.create("bob").await;
    for id in [ann_id, bob_id] {
        assert_eq!(new.stored(id, "luck").await, 7);
        assert_eq!(new.stored(id, "rank").await, 3);
    }
    let mut ann = new.claim(ann_id, Some(ann.ownership())).await.unwrap();
    new.save(&mut ann, "luck", 8).await.unwrap();

    let rolled_back = database.server().await;
    new.save(&mut ann, "luck", 9).await.unwrap();
    let mut ann = rolled_back.claim(ann_id, Some(ann.ownership())).await.unwrap();
    rolled_back.save(&mut ann, "gold", 501).await.unwrap();
    assert_eq!(old.stored(ann_id, "gold").await, 501);
    assert_eq!(new.stored(ann_id, "luck").await, 9);

    let mut edits = ADDITIONS.to_vec();
    edits.push((r#"name="luck""#, r#"name="fate" renamedFrom="luck""#));
    Store::open(&database.url, &release(&edits)).await.unwrap();
    for server in [old, new, rolled_back] {
        let load = server.store.load_untyped(ann_id, server.defaults()).await;
        assert_fails(load.map(drop), StoreErrorKind::Fenced);
    }
}

async fn any_other_migration_is_refused_beside_others(database: &Database) {
    let old = database.server().await;
    let (_, mut ann) = old.create("ann").await;
    let mut connection = database.connect().await;
    let mut catalog =
        async || connection.fetch_sql("SELECT record FROM _xmldef", Vec::new()).await.unwrap();
    let before = catalog().await;

    let field = r#"<field id="2" name="wear" type="uint32"/></struct>"#;
    let cases = [
        (r#"name="gold""#, r#"name="coins" renamedFrom="gold""#, "rename hero.gold to coins"),
        (
            r#"name="Hero""#,
            r#"name="Knight" renamedFrom="Hero""#,
            "rename the table hero to knight",
        ),
        (r#""gold" type="uint32""#, r#""gold" type="int64""#, "change how Hero.gold is stored"),
        ("</struct>", field, "change how Hero.bag is stored"),
        (GOLD, r#"<reserved name="gold""#, "stop storing Hero.gold"),
        (r#"name="gold""#, r#"name="gold" index="unique""#, "make hero.gold unique"),
        (r#"index="unique""#, "", "drop the index on hero.badge"),
    ];
    for (from, to, change) in cases {
        let Err(error) = Server::join(&database.url, &release(&[(from, to)])).await else {
            panic!("it has gone ahead to {change}");
        };
        let message = error.to_string();
        assert_eq!(error.kind(), StoreErrorKind::Schema, "{message}");
        assert!(message.contains(change) && message.contains("must be stopped"), "{message}");
    }
    assert_eq!(catalog().await, before);
    old.save(&mut ann, "gold", 1).await.unwrap();

    Store::open(&database.url, &release(&[("</struct>", field)])).await.unwrap();
    let error = Server::join(&database.url, &release(&[])).await.map(drop).unwrap_err();
    assert!(error.to_string().contains("a release that lacks Hero.bag[].wear"), "{error}");
}

async fn several_stores_write_without_pause(database: &Database) {
    let play = |name| async move {
        let server = database.server().await;
        let (id, mut held) = server.create(name).await;
        for gold in 1..=30 {
            server.save(&mut held, "gold", gold).await.unwrap();
        }
        assert_eq!(server.stored(id, "gold").await, 30);
    };
    join_all(["ann", "bob", "cat", "dan"].map(play)).await;
}

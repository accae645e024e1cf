//! Stored values never stop loading, or start again, unless the schema or a consent says so.

use serde_json::{Value, json};
use xmldef_rt::descriptor::Descriptor;

use super::Database;
use super::migrations::prepared;
use super::server::{Server, consent_in};
use crate::support::hero::*;
use crate::support::snippets;

on_each_database! {
    a_rename_that_is_none_needs_consent,
    a_removal_needs_none_where_nothing_is_stored,
    an_entity_is_removed_with_a_tag,
    a_name_that_returns_needs_consent,
    a_late_tag_needs_consent,
    a_tag_that_is_dropped_and_restored_applies_once,
    a_rollback_across_a_rename_gets_the_right_values,
    a_rollback_across_a_swap_is_noticed,
    a_consent_says_what_narrowing_costs,
}

/// The rules are the same for both, so most tests here run on each.
#[derive(Clone, Copy)]
enum Members {
    Properties,
    Keys,
}

impl Members {
    /// Each kind with a database of its own, in whose row 1 the first release has stored `values`.
    async fn each(database: &Database, first: &[&str], values: Value) -> Vec<(Self, Database)> {
        let mut all = Vec::new();
        for members in [Self::Properties, Self::Keys] {
            let database = database.sibling().await;
            members.create(&database, first, &values).await;
            all.push((members, database));
        }
        all
    }

    fn schema(self, members: &[&str]) -> Descriptor {
        match self {
            Self::Properties => hero(members),
            Self::Keys => hero_with_bag(members),
        }
    }

    async fn create(self, database: &Database, members: &[&str], values: &Value) {
        let row = match self {
            Self::Properties => values.clone(),
            Self::Keys => json!({ "bag": [values] }),
        };
        Server::open(database, &self.schema(members)).await.create(row).await.unwrap();
    }

    async fn load(self, database: &Database, members: &[&str], id: i64) -> Value {
        let row = Server::open(database, &self.schema(members)).await.load(id).await;
        match self {
            Self::Properties => row,
            Self::Keys => row["bag"][0].clone(),
        }
    }

    /// Gives the consent that the release must ask for, and returns the message.
    async fn consent(self, database: &Database, members: &[&str]) -> String {
        let schema = self.schema(members);
        let message = Server::refusal(database, &schema).await;
        Server::open_with_consent(database, &schema).await.unwrap();
        message
    }
}

#[track_caller]
fn assert_says(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "{part}: {message}");
    }
}

async fn a_rename_that_is_none_needs_consent(database: &Database) {
    let server = Server::open(database, &hero(&[GOLD])).await;
    for gold in [250, 3] {
        server.create(json!({ "gold": gold })).await.unwrap();
    }
    for property in FAILED_RENAMES {
        let message = Server::refusal(database, &hero(&[property])).await;
        assert_says(&message, &["Hero.gold", "<Retired>gold</Retired>", "2 rows", "row 1 has 250"]);
    }
    assert_eq!(server.load(1).await["gold"], 250);
}

async fn a_removal_needs_none_where_nothing_is_stored(database: &Database) {
    Server::open(database, &hero_with_bag(&[GOLD])).await.create(json!({})).await.unwrap();
    Server::open(database, &hero_with_bag(&[COINS])).await;
    let sibling = database.sibling().await;
    for properties in [[GOLD], [COINS], [XP]] {
        Server::open(&sibling, &hero(&properties)).await;
    }
}

async fn an_entity_is_removed_with_a_tag(database: &Database) {
    let schema = prepared(database).await;
    schema.write("scripts/entities.xml", "<root><Ledger/></root>");
    let message = Server::refusal(database, &schema.descriptor()).await;
    assert_says(&message, &["<Retired>Avatar</Retired>", "1 row"]);
    schema.write("scripts/entities.xml", "<root><Ledger/><Retired>Avatar</Retired></root>");
    Server::open_entity(&database.url, &schema.descriptor(), "Ledger", "").await.unwrap();
    let realm = crate::support::test_schema("realm");
    assert_says(&Server::refusal(database, &realm).await, &["`Avatar` went out of use"]);
}

async fn a_name_that_returns_needs_consent(database: &Database) {
    for (members, database) in Members::each(database, &[XP, GOLD], json!({ "gold": 250 })).await {
        assert_says(&Server::refusal(&database, &members.schema(&[XP])).await, &["has 250"]);
        assert_eq!(members.load(&database, &[XP, RETIRED_GOLD], 1).await, json!({ "xp": 0 }));
        members.load(&database, &[XP], 1).await;
        let message = members.consent(&database, &[XP, COINS, GOLD]).await;
        assert_says(&message, &["`gold` went out of use", "1 row", "has 250"]);
        assert_eq!(members.load(&database, &[XP, COINS, GOLD], 1).await["gold"], 250);
    }
}

async fn a_late_tag_needs_consent(database: &Database) {
    for (members, database) in Members::each(database, &[GOLD], json!({ "gold": 250 })).await {
        members.create(&database, &[COINS, RETIRED_GOLD], &json!({ "coins": 7 })).await;
        let message = members.consent(&database, &[COINS_FROM_GOLD]).await;
        assert_says(&message, &["comes after the name was in use", "has 250"]);
        assert_eq!(members.load(&database, &[COINS_FROM_GOLD], 1).await["coins"], 250);
    }
}

async fn a_tag_that_is_dropped_and_restored_applies_once(database: &Database) {
    for (members, database) in Members::each(database, &[GOLD], json!({ "gold": 250 })).await {
        let second = json!({ "coins": 7, "gold": 8 });
        members.create(&database, &[COINS_FROM_GOLD, GOLD], &second).await;
        for release in [[COINS, GOLD], [COINS_FROM_GOLD, GOLD], [COINS, GOLD]] {
            assert_eq!(members.load(&database, &release, 2).await, second);
        }
        let restored = [COINS_FROM_GOLD, GOLD, XP];
        assert_says(&members.consent(&database, &restored).await, &["not applied again"]);
        let row = members.load(&database, &restored, 2).await;
        assert_eq!(row, json!({ "coins": 7, "gold": 8, "xp": 0 }));
    }
}

async fn a_rollback_across_a_rename_gets_the_right_values(database: &Database) {
    for (members, database) in Members::each(database, &[GOLD], json!({ "gold": 250 })).await {
        let renamed = [COINS_FROM_GOLD, GOLD];
        let second = json!({ "coins": 7, "gold": 8 });
        members.create(&database, &renamed, &second).await;
        assert_says(&members.consent(&database, &[GOLD]).await, &["renamed to `coins`"]);
        assert_eq!(members.load(&database, &[GOLD], 1).await["gold"], 250);
        members.consent(&database, &renamed).await;
        assert_eq!(members.load(&database, &renamed, 2).await, second);
    }
}

async fn a_rollback_across_a_swap_is_noticed(database: &Database) {
    let first = json!({ "gold": 1, "coins": 2 });
    for (members, database) in Members::each(database, &[GOLD, COINS], first.clone()).await {
        let swapped = ["gold UINT32 <RenamedFrom>coins</RenamedFrom>", COINS_FROM_GOLD];
        assert_eq!(members.load(&database, &swapped, 1).await, json!({ "gold": 2, "coins": 1 }));
        members.consent(&database, &[GOLD, COINS]).await;
        assert_eq!(members.load(&database, &[GOLD, COINS], 1).await, first);
    }
}

async fn a_consent_says_what_narrowing_costs(database: &Database) {
    let server = Server::open(database, &hero(&["marks ARRAY<of>INT32</of>"])).await;
    for marks in [json!([5]), json!([1, 2, 200]), json!([-200, 300, 4])] {
        server.create(json!({ "marks": marks })).await.unwrap();
    }
    let narrower = hero(&["marks ARRAY<of>INT8</of>"]);
    let message = Server::refusal(database, &narrower).await;
    assert_says(&message, &["2 rows", "row 2 has 200, so [1,2,200] becomes [1,2,0]"]);
    let [in_the_manual] = snippets("docs/migrations.md", "text").try_into().unwrap();
    assert_eq!(message.replace(consent_in(&message), "3fa9c2d10b77"), in_the_manual);
    let server = Server::open_with_consent(database, &narrower).await.unwrap();
    assert_eq!(server.load(2).await["marks"], json!([1, 2, 0]));
}

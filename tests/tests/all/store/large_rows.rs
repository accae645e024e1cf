//! SQLite keeps a copy of each row that a statement changes, so few large rows may share one.

use xmldef_rt::store::Store;
use xmldef_tests::guild::DESCRIPTOR;
use xmldef_tests::guild::entities::exhibit::Exhibit;

use super::Database;

/// SQLite's own count of changes leaves out the statement that is running, which tells them apart.
const LOG_STATEMENTS: &str = "CREATE TABLE log (statement); \
    CREATE TRIGGER logging AFTER UPDATE ON exhibit BEGIN \
    INSERT INTO log SELECT total_changes() - (SELECT count(*) FROM log); END";

/// Saves one number in each of 16 rows that have a text of this length.
async fn most_rows_of_a_statement(text_bytes: usize) -> usize {
    let database = Database::sqlite();
    let store = Store::open(&database.url, DESCRIPTOR).await.unwrap();
    let mut exhibit = Exhibit::default();
    exhibit.base.a_string = "a".repeat(text_bytes);
    let mut transaction = store.transaction();
    let rows = Vec::from_iter((0..16).map(|_| transaction.create(&exhibit).unwrap()));
    transaction.commit().await.unwrap();
    database.sql(LOG_STATEMENTS).await;

    exhibit.base.a_uint32 = 100_000;
    for row in &rows {
        transaction.save(row, &exhibit);
    }
    transaction.commit().await.unwrap();
    assert_eq!(database.sql("SELECT count(*) FROM exhibit WHERE auint32 = 100000").await, ["16"]);
    let counts = database.sql("SELECT count(*) FROM log GROUP BY statement ORDER BY 1 DESC").await;
    counts[0].parse().unwrap()
}

#[tokio::test]
async fn a_statement_rewrites_few_bytes_however_small_its_changes_are() {
    assert_eq!(most_rows_of_a_statement(100).await, 16);
    assert_eq!(most_rows_of_a_statement(400_000).await, 2);
}

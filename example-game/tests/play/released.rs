//! The databases that the game of release 0.1 has made, under today's server.

use std::fs;

use crate::database::Database;
use crate::program::{Server, printed};

#[tokio::test]
async fn its_sqlite_database_opens_whole() {
    assert_opens_whole(Database::sqlite().await, "sqlite").await;
}

#[tokio::test]
#[ignore = "needs a PostgreSQL server, named by XMLDEF_POSTGRES"]
async fn its_postgres_database_opens_whole() {
    assert_opens_whole(Database::beside("XMLDEF_POSTGRES").await, "postgres").await;
}

#[tokio::test]
#[ignore = "needs a MariaDB server, named by XMLDEF_MARIADB"]
async fn its_mariadb_database_opens_whole() {
    assert_opens_whole(Database::beside("XMLDEF_MARIADB").await, "mysql").await;
}

#[tokio::test]
#[ignore = "needs a MySQL server, named by XMLDEF_MYSQL"]
async fn its_mysql_database_opens_whole() {
    assert_opens_whole(Database::beside("XMLDEF_MYSQL").await, "mysql").await;
}

async fn assert_opens_whole(mut database: Database, dialect: &str) {
    let sample =
        format!("{}/../tests/released/0.1/example.{dialect}.sql", env!("CARGO_MANIFEST_DIR"));
    database.run(&fs::read_to_string(sample).unwrap()).await;
    let released = database.avatars().await;
    let totals = database.totals().await;
    assert_eq!(released.len(), 3);

    let server = Server::start(&database.url);
    let output = printed(&mut server.bots(3, 0));
    server.stop();
    for avatar in &released {
        let mut line =
            format!("{} arrives at level {} with {} gold", avatar.name, avatar.level, avatar.gold);
        for (item, count) in &avatar.bag {
            line += &format!(", {count} {item}");
        }
        assert!(output.lines().any(|printed| printed == line), "{line}\n{output}");
    }
    assert_eq!(database.avatars().await, released);

    printed(&mut Server::start(&database.url).bots(3, 2));
    assert_eq!(database.totals().await, totals);
    assert_eq!(Vec::from_iter(database.trades().await.into_values()), [2, 2, 2]);
}

//! One suite, for each database.

/// Runs each of these functions of the calling file on an empty database of each kind.
macro_rules! on_each_database {
    ($($test:ident,)*) => {
        on_each_database!(@ sqlite, Database::sqlite(), cfg(test), $($test)*);
        on_each_database!(@ postgres, Database::on_server("XMLDEF_POSTGRES").await,
            ignore = "needs a PostgreSQL server, named by XMLDEF_POSTGRES", $($test)*);
        on_each_database!(@ mariadb, Database::on_server("XMLDEF_MARIADB").await,
            ignore = "needs a MariaDB server, named by XMLDEF_MARIADB", $($test)*);
        on_each_database!(@ mysql, Database::on_server("XMLDEF_MYSQL").await,
            ignore = "needs a MySQL server, named by XMLDEF_MYSQL", $($test)*);
    };
    (@ $name:ident, $database:expr, $attribute:meta, $($test:ident)*) => {
        mod $name {
            use crate::store::Database;
            $(
                #[tokio::test(flavor = "multi_thread")]
                #[$attribute]
                async fn $test() {
                    let database = $database;
                    let test = tokio::time::timeout(crate::store::DEADLINE, super::$test(&database));
                    test.await.expect("the test hangs");
                }
            )*
        }
    };
}

/// Runs each of these functions of the calling file on an empty database of each server.
macro_rules! on_each_server {
    ($($test:ident,)*) => {
        on_each_database!(@ postgres_server, Database::on_server("XMLDEF_POSTGRES").await,
            ignore = "needs a PostgreSQL server, named by XMLDEF_POSTGRES", $($test)*);
        on_each_database!(@ mariadb_server, Database::on_server("XMLDEF_MARIADB").await,
            ignore = "needs a MariaDB server, named by XMLDEF_MARIADB", $($test)*);
        on_each_database!(@ mysql_server, Database::on_server("XMLDEF_MYSQL").await,
            ignore = "needs a MySQL server, named by XMLDEF_MYSQL", $($test)*);
    };
}

pub(crate) use {on_each_database, on_each_server};

pub mod cable;
mod caseless;
mod consent;
mod evolution;
mod failures;
mod fence;
mod interruptions;
mod kills;
mod large_rows;
mod live;
mod locks;
mod migrations;
mod moving;
mod native;
mod order;
mod queries;
mod released;
mod rollbacks;
mod rows;
mod server;
mod stale;
mod transactions;
mod urls;
mod values;
mod wide;

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use sqlx::{AnyConnection, AssertSqlSafe, Connection, Row as _};
use tempfile::TempDir;
use xmldef_rt::store::{Row, Store};
use xmldef_tests::realm::DESCRIPTOR;
use xmldef_tests::realm::entities::avatar::Avatar;

use crate::outside::variable;

/// Far more than any test takes on a busy machine.
pub const DEADLINE: Duration = Duration::from_secs(600);

/// The variables that name the servers.
const SERVERS: [&str; 3] = ["XMLDEF_POSTGRES", "XMLDEF_MARIADB", "XMLDEF_MYSQL"];

/// An empty database.
pub struct Database {
    pub url: String,
    /// The variable that names its server.
    server: Option<&'static str>,
    _folder: Option<TempDir>,
}

impl Database {
    pub fn sqlite() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self {
            url: format!("sqlite:{}/game.db?mode=rwc", folder.path().display()),
            server: None,
            _folder: Some(folder),
        }
    }

    /// The variable holds the URL of some database on a server where we may make more.
    pub async fn on_server(server_variable: &'static str) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let server = Self { url: variable(server_variable), server: None, _folder: None };
        let name =
            format!("test_{:x}_{}", fastrand::u32(..), COUNT.fetch_add(1, Ordering::Relaxed));
        server.sql(&format!("CREATE DATABASE {name}")).await;
        Self {
            url: format!("{}/{name}", server.url.rsplit_once('/').unwrap().0),
            server: Some(server_variable),
            _folder: None,
        }
    }

    /// MariaDB is "mysql" too.
    fn is(&self, scheme: &str) -> bool {
        self.url.starts_with(scheme)
    }

    /// Another empty one of the same kind.
    async fn sibling(&self) -> Self {
        match self.server {
            None => Self::sqlite(),
            Some(server) => Self::on_server(server).await,
        }
    }

    async fn store(&self) -> Store {
        Store::open(&self.url, DESCRIPTOR).await.unwrap()
    }

    async fn connect(&self) -> AnyConnection {
        sqlx::any::install_default_drivers();
        AnyConnection::connect(&self.url).await.unwrap()
    }

    /// The first column of what `sql` gives, as people would query it.
    pub async fn sql(&self, sql: &str) -> Vec<String> {
        let rows =
            sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all(&mut self.connect().await).await.unwrap();
        let text = |row: &sqlx::any::AnyRow| {
            (row.try_get::<i64, _>(0).map(|number| number.to_string()))
                .or_else(|_| row.try_get::<String, _>(0))
                .or_else(|_| {
                    row.try_get::<Vec<u8>, _>(0).map(|bytes| String::from_utf8(bytes).unwrap())
                })
        };
        rows.iter().map(|row| text(row).unwrap()).collect()
    }
}

fn avatar(name: &str) -> Avatar {
    let mut avatar = Avatar::default();
    avatar.cell.name = name.into();
    avatar
}

/// Creates an avatar with 100 gold.
async fn player(store: &Store, name: &str) -> (Row<Avatar>, Avatar) {
    let mut values = avatar(name);
    values.base.gold = 100;
    (store.create(&values).await.unwrap(), values)
}

impl Database {
    /// One column of each avatar, in the order of their ids.
    async fn avatars(&self, column: &str) -> Vec<String> {
        self.sql(&format!("SELECT {column} FROM avatar ORDER BY _id")).await
    }
}

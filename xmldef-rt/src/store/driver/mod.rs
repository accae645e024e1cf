//! The connection, which is made again when it has failed. Only this file knows the drivers.

pub(super) mod value;

use std::time::Duration;

use sea_query::{
    MysqlQueryBuilder, PostgresQueryBuilder, QueryStatementWriter, SqliteQueryBuilder, Value,
};
use sqlx::{AssertSqlSafe, Connection as _, Row as _, ValueRef as _};

use self::value::SqlValue;
use super::error::{Result, StoreError, StoreErrorKind};
use crate::sql::Database;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// The most bytes of one row. MariaDB drops a connection that sends 16 MiB at once.
const MAX_ROW_BYTES: usize = 15 << 20;

pub(in crate::store) struct Connection {
    pub database: Database,
    pub max_row_bytes: usize,
    /// How long a statement may take. A migration's have no limit.
    pub timeout: Duration,
    url: String,
    driver: Option<Driver>,
    is_in_transaction: bool,
}

enum Driver {
    #[cfg(feature = "sqlite")]
    Sqlite(sqlx::SqliteConnection),
    #[cfg(feature = "postgres")]
    Postgres(sqlx::PgConnection),
    #[cfg(feature = "mysql")]
    Mysql(sqlx::MySqlConnection),
}

/// The drivers share no type, so the same code is written out for each.
macro_rules! with_driver {
    ($connection:expr, $inner:ident => $body:expr) => {
        match $connection {
            #[cfg(feature = "sqlite")]
            Driver::Sqlite($inner) => $body,
            #[cfg(feature = "postgres")]
            Driver::Postgres($inner) => $body,
            #[cfg(feature = "mysql")]
            Driver::Mysql($inner) => $body,
        }
    };
}

/// Runs `$body` on the driver, within its timeout.
macro_rules! attempt {
    ($owner:expr, $inner:ident => $body:expr) => {{
        let (timeout, connection) = ($owner.timeout, $owner.driver().await?);
        let outcome = within(timeout, async { with_driver!(connection, $inner => $body) }).await;
        $owner.watch(outcome)
    }};
}

macro_rules! bound {
    ($sql:expr, $values:expr) => {
        // sea-query has quoted every name, and every value is a parameter.
        $values.into_iter().fold(sqlx::query(AssertSqlSafe($sql)), |query, value| match value {
            Value::BigInt(number) => query.bind(number),
            Value::BigUnsigned(count) => query.bind(count.map(u64::cast_signed)),
            Value::Double(number) => query.bind(number),
            Value::String(text) => query.bind(text),
            Value::Bytes(bytes) => query.bind(bytes),
            other => unreachable!("no cell is a {other:?}"),
        })
    };
}

impl Connection {
    pub async fn open(url: &str) -> Result<Self> {
        let (database, url) = parse_url(url.trim())?;
        let (timeout, max_row_bytes) = (Duration::MAX, MAX_ROW_BYTES);
        let mut connection =
            Self { database, max_row_bytes, timeout, url, driver: None, is_in_transaction: false };
        connection.driver().await?;
        if database == Database::Mysql {
            let rows = connection
                .fetch_sql("SELECT CAST(@@max_allowed_packet AS SIGNED)", Vec::new())
                .await?;
            connection.max_row_bytes = MAX_ROW_BYTES.min(rows[0][0].integer() as usize / 16 * 15);
        }
        Ok(connection)
    }

    async fn driver(&mut self) -> Result<&mut Driver> {
        let connection = match self.driver.take() {
            Some(connection) => connection,
            None => within(CONNECT_TIMEOUT, connect(self.database, &self.url)).await?,
        };
        Ok(self.driver.insert(connection))
    }

    /// Returns how many rows it matched.
    pub async fn execute(&mut self, (sql, values): Statement) -> Result<u64> {
        attempt!(self, it => bound!(sql, values).execute(it).await.map(|done| done.rows_affected()))
    }

    /// Runs statements that have no parameters.
    pub async fn run(&mut self, sql: &str) -> Result {
        let sql = AssertSqlSafe(sql.to_owned());
        attempt!(self, it => sqlx::raw_sql(sql).execute(it).await.map(drop))
    }

    pub async fn fetch(&mut self, (sql, values): Statement) -> Result<Vec<Vec<SqlValue>>> {
        self.fetch_sql(&sql, values).await
    }

    pub async fn fetch_sql(&mut self, sql: &str, values: Vec<Value>) -> Result<Vec<Vec<SqlValue>>> {
        let (database, sql) = (self.database, sql.to_owned());
        attempt!(self, it => {
            let rows = bound!(sql, values).fetch_all(it).await?;
            let cells = rows.iter().map(|row| {
                let cell = |at| match row.try_get_raw(at)?.is_null() {
                    true => Ok(SqlValue::Null),
                    false => (row.try_get(at).map(SqlValue::Integer))
                        .or_else(|_| row.try_get(at).map(|number| SqlValue::real(number, database)))
                        .or_else(|_| row.try_get(at).map(SqlValue::Text))
                        .or_else(|_| row.try_get(at).map(SqlValue::Bytes)),
                };
                (0..row.len()).map(cell).collect()
            });
            cells.collect::<sqlx::Result<_>>()
        })
    }

    pub async fn begin(&mut self) -> Result {
        // SQLite would otherwise fail, not wait, if another writer came between a read and a write.
        self.run(if self.database == Database::Sqlite { "BEGIN IMMEDIATE" } else { "BEGIN" })
            .await?;
        self.is_in_transaction = true;
        Ok(())
    }

    /// Commits if the `outcome` of the transaction is good, and else undoes it.
    pub async fn end<T>(&mut self, outcome: Result<T>) -> Result<T> {
        if std::mem::take(&mut self.is_in_transaction) && self.driver.is_some() {
            self.run(if outcome.is_ok() { "COMMIT" } else { "ROLLBACK" }).await?;
        }
        outcome
    }

    pub async fn close(self) {
        if let Some(connection) = self.driver {
            let _ = with_driver!(connection, it => it.close().await);
        }
    }

    /// After a fault that is not about the data, nothing is known of the connection's state.
    fn watch<T>(&mut self, outcome: Result<T>) -> Result<T> {
        if outcome.as_ref().is_err_and(|error| error.kind() == StoreErrorKind::Unavailable) {
            self.driver = None;
        }
        outcome
    }

    pub fn statement(&self, query: &impl QueryStatementWriter) -> Statement {
        let (sql, values) = match self.database {
            Database::Sqlite => query.build(SqliteQueryBuilder),
            Database::Postgres => query.build(PostgresQueryBuilder),
            Database::Mysql => query.build(MysqlQueryBuilder),
        };
        (sql, values.0)
    }
}

/// SQL and its parameters.
pub(in crate::store) type Statement = (String, Vec<Value>);

/// The database, and the URL as its driver takes it.
fn parse_url(url: &str) -> Result<(Database, String)> {
    let (scheme, rest) = url.split_once(':').unwrap_or_default();
    match &*scheme.to_lowercase() {
        "sqlite" => Ok((Database::Sqlite, format!("sqlite:{rest}"))),
        "postgres" | "postgresql" => Ok((Database::Postgres, url.into())),
        "mysql" | "mariadb" => Ok((Database::Mysql, url.into())),
        scheme if rest.starts_with("//") => Err(StoreError::schema(format_args!(
            "`{scheme}:` is none of `sqlite:`, `postgres:`, `mysql:` and `mariadb:`"
        ))),
        _ if url.is_empty() => Err(StoreError::schema("the database's URL is empty")),
        _ => {
            let path = url.replace('%', "%25").replace('?', "%3F");
            Ok((Database::Sqlite, format!("sqlite:{path}")))
        }
    }
}

async fn connect(database: Database, url: &str) -> sqlx::Result<Driver> {
    Ok(match database {
        #[cfg(feature = "sqlite")]
        Database::Sqlite => {
            use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
            let options = url.parse::<SqliteConnectOptions>()?.create_if_missing(true);
            let options =
                options.journal_mode(SqliteJournalMode::Wal).synchronous(SqliteSynchronous::Full);
            Driver::Sqlite(sqlx::SqliteConnection::connect_with(&options).await?)
        }
        #[cfg(feature = "postgres")]
        Database::Postgres => Driver::Postgres(sqlx::PgConnection::connect(url).await?),
        #[cfg(feature = "mysql")]
        Database::Mysql => {
            let mut connection = sqlx::MySqlConnection::connect(url).await?;
            // Otherwise a server may cut a value short, and only warn.
            let strict =
                "SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', autocommit = 1";
            sqlx::raw_sql(strict).execute(&mut connection).await?;
            Driver::Mysql(connection)
        }
        #[allow(unreachable_patterns)]
        _ => {
            let feature = format!("{database:?}").to_lowercase();
            let reason = format!("this URL needs xmldef-rt's feature `{feature}`");
            return Err(sqlx::Error::Configuration(reason.into()));
        }
    })
}

async fn within<T>(limit: Duration, work: impl Future<Output = sqlx::Result<T>>) -> Result<T> {
    let late = |_| {
        StoreError::new(
            StoreErrorKind::Unavailable,
            format_args!("the database did not answer in {limit:?}"),
        )
    };
    tokio::time::timeout(limit, work).await.map_err(late)?.map_err(StoreError::of_driver)
}

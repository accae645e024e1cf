//! The connection, which is made again when it has failed. Only this folder knows the drivers.

mod faults;
#[cfg(feature = "sqlite")]
mod sqlite;
mod url;
pub(super) mod value;

use std::time::Duration;

use sea_query::{
    MysqlQueryBuilder, PostgresQueryBuilder, QueryStatementWriter, SqliteQueryBuilder, Value,
};
use sqlx::{AssertSqlSafe, Connection as _, Row as _, ValueRef as _};

use self::value::SqlValue;
use super::error::{Result, StoreError};
use crate::descriptor::tables::sql::Database;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const STATEMENT_TIMEOUT: Duration = Duration::from_secs(30);
/// Giving up on a commit's answer loses nothing, as the server is then asked what became of it.
const COMMIT_TIMEOUT: Duration = Duration::from_secs(3);

/// The most bytes of one row. MariaDB drops a connection that sends 16 MiB at once.
const MAX_ROW_BYTES: usize = 15 << 20;

/// SQLite would otherwise fail, not wait, if another writer came between a read and a write.
const SQLITE_BEGIN: &str = "BEGIN IMMEDIATE";
const SQLITE_LOCK_POLLS: usize = 100;

/// The end of the URL of an SQLite database in memory that several connections share.
pub(super) const SHARED_MEMORY_QUERY: &str = "?vfs=memdb";

/// SQL and its parameters.
pub(super) type Statement = (String, Vec<Value>);

pub(super) struct Connection {
    pub database: Database,
    pub max_row_bytes: usize,
    /// Such a database has no log, so a read waits for the one lock as a write does.
    pub is_shared_memory: bool,
    url: String,
    driver: Option<Driver>,
    /// A migration may wait for as long as it takes. The running store may not.
    are_waits_limited: bool,
    is_in_transaction: bool,
    is_committing: bool,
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
    ($driver:expr, $inner:ident => $body:expr) => {
        match $driver {
            #[cfg(feature = "sqlite")]
            Driver::Sqlite($inner) => $body,
            #[cfg(feature = "postgres")]
            Driver::Postgres($inner) => $body,
            #[cfg(feature = "mysql")]
            Driver::Mysql($inner) => $body,
        }
    };
}

/// Runs `$body` on the connection's driver, within its timeout.
macro_rules! attempt {
    ($connection:expr, $inner:ident => $body:expr) => {{
        let database = $connection.database;
        let timeout = $connection.statement_timeout();
        let driver = $connection.driver().await?;
        let work = async { with_driver!(driver, $inner => $body) };
        let outcome = within(timeout, database, work).await;
        $connection.watch(outcome)
    }};
}

macro_rules! query {
    ($sql:expr, $values:expr) => {{
        // sea-query has quoted every name, and every value is a parameter.
        let mut query = sqlx::query(AssertSqlSafe($sql));
        for value in $values {
            query = match value {
                Value::BigInt(number) => query.bind(number),
                Value::BigUnsigned(count) => query.bind(count.map(u64::cast_signed)),
                Value::Double(number) => query.bind(number),
                Value::String(text) => query.bind(text),
                Value::Bytes(bytes) => query.bind(bytes),
                other => unreachable!("no column holds a {other:?}"),
            };
        }
        query
    }};
}

impl Connection {
    pub async fn open(url: &str) -> Result<Self> {
        let (database, url) = url::parse(url)?;
        let connecting =
            async { connect(database, &url, false).await.map_err(faults::of_handshake) };
        let driver = within(CONNECT_TIMEOUT, database, connecting).await?;
        let mut connection = Self::new(database, url, driver);
        if database == Database::Sqlite {
            // Another process may be migrating it.
            connection.run("PRAGMA busy_timeout = 86400000").await?;
        }
        if database == Database::Mysql {
            let sql = "SELECT CAST(@@max_allowed_packet AS SIGNED)";
            let max_packet = connection.fetch_sql(sql, Vec::new()).await?[0][0].integer();
            connection.max_row_bytes = MAX_ROW_BYTES.min(max_packet as usize / 16 * 15);
        }
        Ok(connection)
    }

    /// Opens a database only to look at it. It is none for an SQLite file that is missing.
    #[cfg(feature = "node")]
    pub async fn open_existing(url: &str) -> Result<Option<Self>> {
        let (database, parsed) = url::parse(url)?;
        if database != Database::Sqlite {
            return Self::open(url).await.map(Some);
        }
        let found = within(CONNECT_TIMEOUT, database, sqlite::open_existing(&parsed)).await?;
        Ok(found.map(|driver| Self::new(database, parsed, Driver::Sqlite(driver))))
    }

    fn new(database: Database, url: String, driver: Driver) -> Self {
        Self {
            database,
            max_row_bytes: MAX_ROW_BYTES,
            is_shared_memory: database == Database::Sqlite && url.ends_with(SHARED_MEMORY_QUERY),
            url,
            driver: Some(driver),
            are_waits_limited: false,
            is_in_transaction: false,
            is_committing: false,
        }
    }

    /// From now on a statement soon gives up on a lock, so that it holds up no other work.
    pub async fn limit_waits(&mut self) -> Result {
        self.are_waits_limited = true;
        self.run(wait_limits(self.database)).await
    }

    /// SQLite copies each page that a statement of many rows changes, so that it can undo that
    /// statement alone. A crash needs none of these copies, but past 64 KiB they would go to a file.
    /// It is not for a migration, which may sort a whole table.
    pub async fn keep_statement_journals_in_memory(&mut self) -> Result {
        if self.database == Database::Sqlite {
            self.run("PRAGMA temp_store = MEMORY").await?;
        }
        Ok(())
    }

    /// SQLite runs in this process, so its answer cannot be lost.
    fn statement_timeout(&self) -> Duration {
        if !self.are_waits_limited || self.database == Database::Sqlite {
            Duration::MAX
        } else if self.is_committing {
            COMMIT_TIMEOUT
        } else {
            STATEMENT_TIMEOUT
        }
    }

    async fn driver(&mut self) -> Result<&mut Driver> {
        let driver = match self.driver.take() {
            Some(driver) => driver,
            None if self.is_in_transaction => return Err(lost_transaction()),
            None => {
                let connecting = connect(self.database, &self.url, self.are_waits_limited);
                // The URL has worked before. Even a refused login is no reason to drop a queued write.
                let outcome = within(CONNECT_TIMEOUT, self.database, connecting).await;
                outcome.map_err(StoreError::unavailable)?
            }
        };
        Ok(self.driver.insert(driver))
    }

    /// Makes the connection again, if it has failed.
    pub async fn reconnect(&mut self) -> Result {
        self.driver().await.map(drop)
    }

    /// Returns how many rows the statement matched.
    pub async fn execute(&mut self, (sql, values): Statement) -> Result<u64> {
        attempt!(self, driver => Ok(query!(sql, values).execute(driver).await?.rows_affected()))
    }

    /// Runs statements that have no parameters.
    pub async fn run(&mut self, sql: &str) -> Result {
        let sql = AssertSqlSafe(sql.to_owned());
        attempt!(self, driver => sqlx::raw_sql(sql).execute(driver).await.map(drop))
    }

    pub async fn fetch(&mut self, (sql, values): Statement) -> Result<Vec<Vec<SqlValue>>> {
        self.fetch_sql(&sql, values).await
    }

    pub async fn fetch_sql(&mut self, sql: &str, values: Vec<Value>) -> Result<Vec<Vec<SqlValue>>> {
        if self.is_in_transaction || !self.is_shared_memory {
            return self.fetch_rows(sql, values).await;
        }
        self.begin().await?;
        let outcome = self.fetch_rows(sql, values).await;
        self.end(outcome).await
    }

    async fn fetch_rows(&mut self, sql: &str, values: Vec<Value>) -> Result<Vec<Vec<SqlValue>>> {
        let sql = sql.to_owned();
        attempt!(self, driver => {
            let mut rows = Vec::new();
            for row in query!(sql, values).fetch_all(driver).await? {
                let mut columns = Vec::with_capacity(row.len());
                for at in 0..row.len() {
                    columns.push(if row.try_get_raw(at)?.is_null() {
                        SqlValue::Null
                    } else if let Ok(number) = row.try_get(at) {
                        SqlValue::Integer(number)
                    } else if let Ok(number) = row.try_get(at) {
                        SqlValue::Real(number)
                    } else if let Ok(text) = row.try_get(at) {
                        SqlValue::Text(text)
                    } else {
                        SqlValue::Bytes(row.try_get(at)?)
                    });
                }
                rows.push(columns);
            }
            Ok(rows)
        })
    }

    /// Creates one of the store's own tables, unless it is there.
    pub async fn ensure_table(
        &mut self,
        table: &str,
        columns: impl IntoIterator<Item = sea_query::ColumnDef>,
    ) -> Result {
        let mut create = self.database.new_table(table);
        for column in columns {
            create.col(column);
        }
        self.ensure_created(table, create).await
    }

    /// Runs `create`, unless its `table` is there.
    pub async fn ensure_created(
        &mut self,
        table: &str,
        mut create: sea_query::TableCreateStatement,
    ) -> Result {
        // `IF NOT EXISTS` alone would need the right to create tables at each start.
        match self.run(&format!("SELECT 1 FROM {table} WHERE 1 = 0")).await {
            Err(error) if !error.is_outage() => {}
            outcome => return outcome,
        }
        let create = self.database.render(create.if_not_exists());
        if self.database == Database::Postgres {
            // Of two servers that create a table at once, one would fail.
            return self.run(&format!("SELECT pg_advisory_xact_lock(2020437093); {create}")).await;
        }
        self.run(&create).await
    }

    pub async fn begin(&mut self) -> Result {
        match self.database {
            Database::Sqlite if self.are_waits_limited => self.begin_by_polling().await?,
            Database::Sqlite => self.run(SQLITE_BEGIN).await?,
            Database::Postgres => self.run("BEGIN ISOLATION LEVEL READ COMMITTED").await?,
            Database::Mysql => self.run("BEGIN").await?,
        }
        self.is_in_transaction = true;
        Ok(())
    }

    /// Asks for SQLite's one lock every millisecond. Its own pauses grow to 50 ms, so that a
    /// writer that has waited would lose to each that comes later.
    async fn begin_by_polling(&mut self) -> Result {
        let restore = wait_limits(Database::Sqlite);
        let sql = format!("PRAGMA busy_timeout = 1; {SQLITE_BEGIN}; {restore}");
        let mut outcome = self.run(&sql).await;
        for _ in 0..SQLITE_LOCK_POLLS {
            if !outcome.as_ref().is_err_and(StoreError::is_contention) {
                break;
            }
            outcome = self.run(&sql).await;
        }
        if outcome.is_err() {
            self.run(restore).await?;
        }
        outcome
    }

    /// After an outage here, a server may or may not have committed.
    pub async fn commit(&mut self) -> Result {
        self.is_committing = true;
        let outcome = self.run("COMMIT").await;
        self.is_committing = false;
        if outcome.is_err() {
            self.roll_back().await;
        }
        self.is_in_transaction = false;
        outcome
    }

    /// This fails only if the transaction is over already: SQLite has undone it, or the connection is gone.
    pub async fn roll_back(&mut self) {
        if self.is_in_transaction {
            let _ = self.run("ROLLBACK").await;
            self.is_in_transaction = false;
        }
    }

    /// Commits if the `outcome` of the transaction is good, and else undoes it.
    pub async fn end<T>(&mut self, outcome: Result<T>) -> Result<T> {
        if outcome.is_ok() {
            self.commit().await?;
        } else {
            self.roll_back().await;
        }
        outcome
    }

    pub async fn close(self) {
        if let Some(driver) = self.driver {
            let _ = with_driver!(driver, driver => driver.close().await);
        }
    }

    /// After an outage nothing is known of a server's session. An SQLite database in memory would go with its connection.
    fn watch<T>(&mut self, outcome: Result<T>) -> Result<T> {
        let is_outage = outcome.as_ref().is_err_and(StoreError::is_outage);
        if is_outage && self.database != Database::Sqlite {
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

fn lost_transaction() -> StoreError {
    StoreError::unavailable("the connection was lost during a transaction")
}

/// The server gives up before we do, so no blocked session is left behind. It also ends
/// an idle one, which frees the locks of a connection whose loss it has not noticed, and those of a
/// process that hangs. On PostgreSQL that is before such a node's lease has run out.
fn wait_limits(database: Database) -> &'static str {
    match database {
        Database::Sqlite => "PRAGMA busy_timeout = 200",
        Database::Postgres => {
            "SET lock_timeout = '200ms'; SET statement_timeout = '25s'; \
             SET idle_in_transaction_session_timeout = '10s'"
        }
        // With the default isolation, a statement would also wait for rows that it only passes.
        Database::Mysql => {
            "SET SESSION innodb_lock_wait_timeout = 1, lock_wait_timeout = 1, wait_timeout = 60; \
             SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED"
        }
    }
}

async fn connect(database: Database, url: &str, are_waits_limited: bool) -> sqlx::Result<Driver> {
    let mut driver = match database {
        #[cfg(feature = "sqlite")]
        Database::Sqlite => Driver::Sqlite(sqlite::open(url).await?),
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
    };
    if are_waits_limited {
        let limits = sqlx::raw_sql(wait_limits(database));
        with_driver!(&mut driver, driver => limits.execute(driver).await.map(drop))?;
    }
    Ok(driver)
}

async fn within<T>(
    limit: Duration,
    database: Database,
    work: impl Future<Output = sqlx::Result<T>>,
) -> Result<T> {
    match tokio::time::timeout(limit, work).await {
        Ok(outcome) => outcome.map_err(|error| faults::translate(error, database)),
        Err(_) => {
            Err(StoreError::unavailable(format_args!("the database did not answer in {limit:?}")))
        }
    }
}

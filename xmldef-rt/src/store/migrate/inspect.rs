//! Asking a database which columns and indexes it has.

use crate::descriptor::tables::sql::Database;
use crate::store::driver::Connection;
use crate::store::driver::value::SqlValue;
use crate::store::error::Result;

/// The names of the columns of `table`, which are none if there is no such table.
pub(in crate::store) async fn columns_of(
    connection: &mut Connection,
    table: &str,
) -> Result<Vec<String>> {
    let sql = match connection.database {
        Database::Sqlite => "SELECT lower(name) FROM pragma_table_info(?)",
        Database::Postgres => {
            "SELECT column_name::text FROM information_schema.columns \
             WHERE table_schema = current_schema() AND table_name = $1"
        }
        Database::Mysql => {
            "SELECT lower(column_name) FROM information_schema.columns \
             WHERE table_schema = database() AND table_name = ?"
        }
    };
    names(connection, sql, table).await
}

/// The names of the indexes of `table`.
pub(super) async fn indexes_of(connection: &mut Connection, table: &str) -> Result<Vec<String>> {
    let sql = match connection.database {
        Database::Sqlite => "SELECT lower(name) FROM pragma_index_list(?)",
        Database::Postgres => {
            "SELECT indexname::text FROM pg_indexes \
             WHERE schemaname = current_schema() AND tablename = $1"
        }
        Database::Mysql => {
            "SELECT lower(index_name) FROM information_schema.statistics \
             WHERE table_schema = database() AND table_name = ?"
        }
    };
    names(connection, sql, table).await
}

async fn names(connection: &mut Connection, sql: &str, table: &str) -> Result<Vec<String>> {
    let rows = connection.fetch_sql(sql, vec![table.into()]).await?;
    Ok(rows.into_iter().flatten().map(SqlValue::text).collect())
}

//! The SQL that makes and changes tables (feature `sql`), with no driver.

use sea_query::{Alias, ColumnDef, Index, MysqlQueryBuilder, PostgresQueryBuilder};
use sea_query::{SchemaStatementBuilder, SqliteQueryBuilder, Table, TableCreateStatement};

use crate::descriptor::storage::{Column, ID, MAX_INDEXED_BYTES, Native, Step, VERSION, WRITER};

/// MySQL counts a `VARCHAR` towards a row's 64 KiB, so a longer text gets a type that lies outside the row.
const MYSQL_MAX_VARCHAR: u32 = 255;
const POSTGRES_MAX_VARCHAR: u32 = 10 << 20;

/// Whose SQL it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Database {
    /// SQLite 3.35 or later.
    Sqlite,
    /// PostgreSQL.
    Postgres,
    /// MySQL or MariaDB.
    Mysql,
}

/// A table, a column or an index, which sea-query then quotes.
pub(crate) fn name(name: &str) -> Alias {
    Alias::new(name)
}

impl Database {
    /// The statement of a step that moves no values.
    pub fn statement(self, step: &Step) -> Option<String> {
        let alter = |table: &str| Table::alter().table(name(table)).take();
        Some(match step {
            Step::CreateTable(table, columns) => {
                let mut create = self.new_table(table);
                create.col(
                    ColumnDef::new(ID).big_integer().not_null().primary_key().auto_increment(),
                );
                for ours in [VERSION, WRITER] {
                    create.col(ColumnDef::new(ours).big_integer().not_null().default(0));
                }
                columns.iter().for_each(|column| _ = create.col(self.column(column)));
                self.render(&create)
            }
            Step::RenameTable(from, to) => self.render(Table::rename().table(name(from), name(to))),
            Step::AddColumn(table, column) => {
                self.render(alter(table).add_column(self.column(column)))
            }
            Step::RenameColumn(table, from, to) => {
                self.render(alter(table).rename_column(name(from), name(to)))
            }
            Step::DropColumn(table, column) => self.render(alter(table).drop_column(name(column))),
            Step::CreateIndex(table, column, index) => {
                let mut create = Index::create();
                create.name(&index.name).table(name(table)).col(name(column));
                self.render(if index.is_unique { create.unique() } else { &create })
            }
            Step::DropIndex(table, index) => {
                self.render(Index::drop().name(index).table(name(table)))
            }
            Step::Fill(..) | Step::Convert(..) => return None,
        })
    }

    pub(crate) fn new_table(self, table: &str) -> TableCreateStatement {
        let mut create = Table::create().table(name(table)).take();
        if self == Self::Mysql {
            create.engine("InnoDB").character_set("utf8mb4").collate("utf8mb4_bin");
        }
        create
    }

    pub(crate) fn render(self, statement: &impl SchemaStatementBuilder) -> String {
        match self {
            Self::Sqlite => statement.to_string(SqliteQueryBuilder),
            Self::Postgres => statement.to_string(PostgresQueryBuilder),
            Self::Mysql => statement.to_string(MysqlQueryBuilder),
        }
    }

    fn column(self, column: &Column) -> ColumnDef {
        let mut definition = ColumnDef::new(name(&column.name));
        if let Some(native) = self.type_name(column.native) {
            definition.custom(name(&native));
        }
        definition
    }

    /// In SQLite a column with no type keeps each value as it is given. One with a type
    /// would round a large `UINT64`, and lose NaN and the sign of zero.
    pub(crate) fn type_name(self, native: Native) -> Option<String> {
        let name = match (self, native) {
            (
                Self::Sqlite,
                Native::Unsigned | Native::Real | Native::Bytes | Native::IndexedBytes,
            ) => return None,
            (_, Native::Integer) => "bigint",
            (Self::Postgres, Native::Unsigned) => "numeric(20)",
            (Self::Mysql, Native::Unsigned) => "bigint unsigned",
            (_, Native::Real) => "double precision",
            // MySQL's collations ignore trailing spaces, or are not MariaDB's. Bytes compare exactly.
            (Self::Mysql, Native::IndexedText(_) | Native::IndexedBytes) => {
                return Some(format!("varbinary({MAX_INDEXED_BYTES})"));
            }
            (Self::Mysql, Native::Text(Some(length @ 1..=MYSQL_MAX_VARCHAR)))
            | (
                Self::Postgres | Self::Sqlite,
                Native::Text(Some(length @ 1..=POSTGRES_MAX_VARCHAR))
                | Native::IndexedText(Some(length @ 1..=POSTGRES_MAX_VARCHAR)),
            ) => {
                return Some(format!("varchar({length})"));
            }
            // MySQL's own JSON type rewrites numbers, and `jsonb` refuses NUL.
            (Self::Mysql, Native::Text(_) | Native::Json) => "longtext",
            (Self::Postgres, Native::Json) => "json",
            (_, Native::Text(_) | Native::IndexedText(_) | Native::Json) => "text",
            (Self::Postgres, Native::Bytes | Native::IndexedBytes) => "bytea",
            (Self::Mysql, Native::Bytes) => "longblob",
        };
        Some(name.into())
    }
}

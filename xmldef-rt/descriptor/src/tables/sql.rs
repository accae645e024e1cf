//! The SQL that makes and changes tables (feature `sql`), with no driver.
//!
//! MySQL commits each statement by itself, so each step is one statement there.

use std::borrow::Cow;

use sea_query::{Alias, ColumnDef, MysqlQueryBuilder, PostgresQueryBuilder};
use sea_query::{SchemaStatementBuilder, SqliteQueryBuilder};
use sea_query::{Table, TableAlterStatement, TableCreateStatement};

use crate::tables::{Column, ColumnIndex, ColumnType, Step, TableLimits};
use crate::tables::{ID, VERSION, WRITER};

/// How much of a text or of bytes an index of PostgreSQL or MySQL holds.
pub const INDEXED_PREFIX: u32 = 255;

/// The type of the column that [`Database::flag_column`] names.
const FLAG_TYPE: &str = "tinyint NOT NULL DEFAULT 0";
const FLAG_SUFFIX: &str = "$odd";
const FOLDED_SUFFIX: &str = "$ci";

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
pub fn name(name: &str) -> Alias {
    Alias::new(name)
}

/// The column that an index of `column` is on: that one itself, or the one with its case folded.
pub fn key_column(column: &Column) -> Cow<'_, Column> {
    if !column.ignores_case() {
        return Cow::Borrowed(column);
    }
    let name = format!("{}{FOLDED_SUFFIX}", column.name);
    Cow::Owned(Column { name, column_type: ColumnType::IndexedText, ..column.clone() })
}

impl Database {
    /// What one of its tables has room for.
    pub fn table_limits(self) -> TableLimits {
        match self {
            Self::Sqlite => TableLimits::SQLITE,
            Self::Postgres => TableLimits::POSTGRES,
            Self::Mysql => TableLimits::MYSQL,
        }
    }

    /// The statement of a step that changes a table, and not the values in it.
    pub fn statement(self, step: &Step) -> Option<String> {
        Some(match step {
            Step::Fill(..) | Step::Convert(..) => return None,
            Step::AddColumn(_, column) | Step::DropColumn(_, column)
                if column.column_type == ColumnType::Packed =>
            {
                return None;
            }
            Step::CreateTable(table, columns) => self.create_table(table, columns),
            Step::DropTable(table) => self.render(Table::drop().table(name(table))),
            Step::RenameTable(from, to) => self.render(Table::rename().table(name(from), name(to))),
            Step::AddColumn(table, column) => {
                self.alter_each(table, self.column_definitions(column), |alter, definition| {
                    alter.add_column(definition);
                })
            }
            Step::RenameColumn(table, column, to) => {
                self.alter_each(table, self.suffixes(column), |alter, suffix| {
                    let from = format!("{}{suffix}", column.name);
                    alter.rename_column(name(&from), name(&format!("{to}{suffix}")));
                })
            }
            Step::DropColumn(table, column) => {
                self.alter_each(table, self.suffixes(column), |alter, suffix| {
                    alter.drop_column(name(&format!("{}{suffix}", column.name)));
                })
            }
            Step::CreateIndex(table, column) => {
                self.create_index(table, column, column.index.as_ref()?)
            }
            Step::DropIndex(table, column) => {
                self.drop_index(table, column, column.index.as_ref()?)
            }
        })
    }

    /// Makes one change for each of `parts`. Only MySQL takes them all in one statement.
    fn alter_each<T>(
        self,
        table: &str,
        parts: Vec<T>,
        change: impl Fn(&mut TableAlterStatement, T),
    ) -> String {
        let mut statements = Vec::new();
        for part in parts {
            if statements.is_empty() || self != Self::Mysql {
                statements.push(Table::alter().table(name(table)).take());
            }
            if let Some(alter) = statements.last_mut() {
                change(alter, part);
            }
        }
        Vec::from_iter(statements.iter().map(|alter| self.render(alter))).join("; ")
    }

    /// What the names of a column, and of the one that the store writes beside it, end in.
    fn suffixes(self, column: &Column) -> Vec<&'static str> {
        let mut suffixes = vec![""];
        if self.flag_column(column).is_some() {
            suffixes.push(FLAG_SUFFIX);
        }
        if column.ignores_case() {
            suffixes.push(FOLDED_SUFFIX);
        }
        suffixes
    }

    fn create_table(self, table: &str, columns: &[Column]) -> String {
        let mut create = self.new_table(table);
        create.col(ColumnDef::new(ID).big_integer().not_null().primary_key().auto_increment());
        for ours in [VERSION, WRITER] {
            create.col(ColumnDef::new(ours).big_integer().not_null().default(0));
        }
        for definition in columns.iter().flat_map(|column| self.column_definitions(column)) {
            create.col(definition);
        }
        self.render(&create)
    }

    fn create_index(self, table: &str, column: &Column, index: &ColumnIndex) -> String {
        if self == Self::Mysql {
            let mut changes = Vec::from_iter(self.add_hash_column(column));
            changes.push(self.add_index(column, index));
            return self.alter_table(table, &changes);
        }
        let unique = if index.is_unique { "UNIQUE " } else { "" };
        let index_name = self.quote(&index.name);
        let keys = self.index_keys(column).join(", ");
        format!("CREATE {unique}INDEX {index_name} ON {} ({keys})", self.quote(table))
    }

    fn drop_index(self, table: &str, column: &Column, index: &ColumnIndex) -> String {
        let drop_index = format!("DROP INDEX {}", self.quote(&index.name));
        if self != Self::Mysql {
            return drop_index;
        }
        let mut changes = vec![drop_index];
        if let Some(hash) = self.hash_column(column) {
            changes.push(format!("DROP COLUMN {}", self.quote(&hash)));
        }
        self.alter_table(table, &changes)
    }

    /// What an index holds: the value, or the start of one that may be long, and then whatever a
    /// unique index needs besides to tell all values apart.
    fn index_keys(self, column: &Column) -> Vec<String> {
        let key = key_column(column);
        let quoted = self.quote(&key.name);
        let is_variable = key.column_type.is_variable();
        let mut keys = vec![match self {
            // Texts are in the order of their bytes on every database.
            Self::Postgres if key.column_type == ColumnType::IndexedText => {
                format!("substr({quoted}, 1, {INDEXED_PREFIX}) COLLATE \"C\"")
            }
            Self::Postgres if is_variable => format!("substr({quoted}, 1, {INDEXED_PREFIX})"),
            Self::Mysql if is_variable => format!("{quoted}({INDEXED_PREFIX})"),
            _ => quoted.clone(),
        }];
        if self == Self::Postgres && column.ty.is_optional() {
            keys[0] += " NULLS FIRST";
        }
        if !column.is_unique() {
            // A query orders equal values by it. The others keep it in every index.
            if self == Self::Postgres && !is_variable {
                keys.push(self.quote(ID));
            }
            return keys;
        }
        match (self, key.column_type) {
            (Self::Postgres, ColumnType::Bytes) => keys.push(format!("sha256({quoted})")),
            // An index may not call `convert_to`, which would give the same bytes.
            (Self::Postgres, ColumnType::IndexedText) => keys.push(format!(
                "sha256(decode(replace({quoted}, chr(92), repeat(chr(92), 2)), 'escape'))"
            )),
            // As numbers, 0 and -0 are equal.
            (Self::Postgres, ColumnType::IndexedReal) => keys.push(format!("float8send({quoted})")),
            _ => {
                let helper = self.hash_column(column).or(self.flag_column(column));
                keys.extend(helper.map(|helper| self.quote(&helper)));
            }
        }
        keys
    }

    /// The clause of MySQL's `ALTER TABLE` that adds an index.
    pub fn add_index(self, column: &Column, index: &ColumnIndex) -> String {
        let unique = if index.is_unique { "UNIQUE " } else { "" };
        let keys = self.index_keys(column).join(", ");
        format!("ADD {unique}INDEX {} ({keys})", self.quote(&index.name))
    }

    /// The clause of MySQL's `ALTER TABLE` that adds the [hash column](Self::hash_column).
    pub fn add_hash_column(self, column: &Column) -> Option<String> {
        let hash = self.quote(&self.hash_column(column)?);
        let source = self.quote(&key_column(column).name);
        Some(format!("ADD COLUMN {hash} binary(32) AS (unhex(sha2({source}, 256))) STORED"))
    }

    /// The clause of MySQL's `ALTER TABLE` that adds the [flag column](Self::flag_column).
    pub fn add_flag_column(self, column: &Column) -> Option<String> {
        Some(format!("ADD COLUMN {} {FLAG_TYPE}", self.quote(&self.flag_column(column)?)))
    }

    /// The column that MySQL computes for the unique index of a value of any length.
    pub fn hash_column(self, column: &Column) -> Option<String> {
        let has_hash =
            self == Self::Mysql && column.is_unique() && column.column_type.is_variable();
        has_hash.then(|| format!("{}$sha", column.name))
    }

    /// The column that says, on MySQL, whether a number stands in for one that it cannot hold.
    pub fn flag_column(self, column: &Column) -> Option<String> {
        let is_double = matches!(column.column_type, ColumnType::Double | ColumnType::IndexedReal);
        (self == Self::Mysql && is_double).then(|| format!("{}{FLAG_SUFFIX}", column.name))
    }

    /// The statement that makes `changes`, which are clauses of `ALTER TABLE`.
    pub fn alter_table(self, table: &str, changes: &[String]) -> String {
        format!("ALTER TABLE {} {}", self.quote(table), changes.join(", "))
    }

    /// `name` as an identifier.
    pub fn quote(self, name: &str) -> String {
        match self {
            Self::Mysql => format!("`{}`", name.replace('`', "``")),
            Self::Sqlite | Self::Postgres => format!("\"{}\"", name.replace('"', "\"\"")),
        }
    }

    /// The start of a `CREATE TABLE`, with the engine and the character set that xmldef needs.
    pub fn new_table(self, table: &str) -> TableCreateStatement {
        let mut create = Table::create().table(name(table)).take();
        if self == Self::Mysql {
            create.engine("InnoDB").character_set("utf8mb4").collate("utf8mb4_bin");
        }
        create
    }

    /// The text of `statement`.
    pub fn render(self, statement: &impl SchemaStatementBuilder) -> String {
        match self {
            Self::Sqlite => statement.to_string(SqliteQueryBuilder),
            Self::Postgres => statement.to_string(PostgresQueryBuilder),
            Self::Mysql => statement.to_string(MysqlQueryBuilder),
        }
    }

    fn column_definitions(self, column: &Column) -> Vec<ColumnDef> {
        if column.column_type == ColumnType::Packed {
            return Vec::new();
        }
        let mut definitions = vec![ColumnDef::new(name(&column.name))];
        if let Some(type_name) = self.type_name(column.column_type) {
            definitions[0].custom(name(type_name));
        }
        if let Some(flag) = self.flag_column(column) {
            definitions.push(ColumnDef::new(name(&flag)).custom(name(FLAG_TYPE)).take());
        }
        if column.ignores_case() {
            definitions.extend(self.column_definitions(&key_column(column)));
        }
        definitions
    }

    /// A column's type, if it is declared with one.
    ///
    /// In SQLite a column with no type keeps each value as it is given. One with a type
    /// would round a large `UINT64`, and lose NaN and the sign of zero.
    pub fn type_name(self, column_type: ColumnType) -> Option<&'static str> {
        use ColumnType::*;
        Some(match (self, column_type) {
            (_, Packed) | (Self::Sqlite, Unsigned | Real | Double | IndexedReal | Bytes) => {
                return None;
            }
            (_, Integer) => "bigint",
            (_, Boolean) => "boolean",
            (Self::Postgres, Unsigned) => "numeric(20)",
            (Self::Mysql, Unsigned) => "bigint unsigned",
            (_, Real | Double | IndexedReal) => "double precision",
            // MySQL's collations ignore trailing spaces, or are not MariaDB's. Bytes compare exactly.
            (Self::Mysql, IndexedText | Bytes) => "longblob",
            // MySQL's own JSON type rewrites numbers, and `jsonb` refuses NUL.
            (Self::Mysql, Text | CaselessText | Varchar | Json) => "longtext",
            (Self::Postgres, Json) => "json",
            (Self::Postgres, Bytes) => "bytea",
            (_, Text | CaselessText | Varchar | IndexedText | Json) => "text",
        })
    }
}

//! The parts of statements that read, write and compare columns.
//!
//! One property is not always one column: a `DOUBLE` has two on MySQL, a text whose index ignores
//! case has two, and packed ones share one.

use sea_query::{Alias, BinOper, CaseStatement, Expr, ExprTrait, Func};
use serde_json::Value;

use super::row_list::RowList;
use super::value::{from_mysql_float, from_sql, is_mysql_stand_in, to_key, to_mysql_float};
use crate::descriptor::tables::sql::{Database, INDEXED_PREFIX, key_column, name};
use crate::descriptor::tables::{Column, ColumnType, ID, PACKED};
use crate::store::driver::value::SqlValue;

/// The most arguments of one function on PostgreSQL. SQLite allows a few more.
const MAX_ARGUMENTS: usize = 100;

/// What to select for some columns, and how to read the answer.
pub(in crate::store) struct Selection<'a> {
    columns: Vec<&'a Column>,
    database: Database,
}

impl<'a> Selection<'a> {
    pub fn new(columns: impl IntoIterator<Item = &'a Column>, database: Database) -> Self {
        Self { columns: columns.into_iter().collect(), database }
    }

    /// Each is of a type that the driver reads.
    pub fn exprs(&self) -> Vec<Expr> {
        let mut exprs = Vec::new();
        if self.has_packed() {
            exprs.push(selected(&Column::internal(PACKED, ColumnType::Json), self.database));
        }
        for column in self.columns.iter().filter(|column| !is_packed(column)) {
            exprs.push(selected(column, self.database));
            if let Some(flag) = self.database.flag_column(column) {
                exprs.push(Expr::col(name(&flag)));
            }
        }
        exprs
    }

    /// The JSON of each column in a row that starts with the [`exprs`](Self::exprs). NULL is none.
    pub fn read(&self, row: Vec<SqlValue>) -> Vec<Option<Value>> {
        let mut row = row.into_iter();
        let mut next = || row.next().unwrap_or(SqlValue::Null);
        let packed_text = if self.has_packed() { next().text() } else { String::new() };
        let packed = serde_json::from_str::<Value>(&packed_text);
        let mut values = Vec::new();
        for column in &self.columns {
            let mut value = match &packed {
                _ if !is_packed(column) => next(),
                Ok(packed) => unpacked(&packed[&column.name]),
                Err(_) if packed_text.is_empty() => SqlValue::Null,
                // No property takes this, so the row is called damaged.
                Err(error) => {
                    values.push(Some(serde_json::json!({ PACKED: error.to_string() })));
                    continue;
                }
            };
            let flag = self.database.flag_column(column).map(|_| next().integer() != 0);
            if let (Database::Mysql, SqlValue::Real(number)) = (self.database, &mut value) {
                *number = from_mysql_float(*number, flag, &column.ty);
            }
            values.push(from_sql(value, column, self.database));
        }
        values
    }

    fn has_packed(&self) -> bool {
        self.columns.iter().any(|column| is_packed(column))
    }
}

fn unpacked(json: &Value) -> SqlValue {
    match json {
        Value::Null => SqlValue::Null,
        Value::String(text) => SqlValue::Text(text.clone()),
        by_hand => SqlValue::Text(by_hand.to_string()),
    }
}

/// The values for the columns of an `INSERT` or an `UPDATE`.
pub(in crate::store) struct Assignments {
    database: Database,
    columns: Vec<(Alias, Expr)>,
    /// The keys of the packed column.
    packed: Vec<(String, Expr)>,
}

impl Assignments {
    pub fn new(database: Database) -> Self {
        Self { database, columns: Vec::new(), packed: Vec::new() }
    }

    /// Gives `column` one value in every row.
    pub fn set(&mut self, column: &Column, value: SqlValue) {
        if column.ignores_case() {
            self.set(&key_column(column), to_key(value.clone(), column));
        }
        let (value, flag) = bound(value, column, self.database);
        self.add(column, value, Expr::val(i64::from(flag)));
    }

    /// Gives `column` a value for each of the rows with these ids, which must be all that are updated.
    pub fn set_by_row(&mut self, column: &Column, mut rows: Vec<(i64, SqlValue)>) {
        if rows.len() == 1 {
            return self.set(column, rows.remove(0).1);
        }
        if column.ignores_case() {
            let keys = rows.iter().map(|(id, value)| (*id, to_key(value.clone(), column)));
            self.set_by_row(&key_column(column), keys.collect());
        }
        let mut values = CaseStatement::new();
        let mut flags = CaseStatement::new();
        let has_flags = self.database.flag_column(column).is_some();
        for (id, value) in rows {
            let (value, flag) = bound(value, column, self.database);
            values = values.case(Expr::col(ID).eq(id), value);
            if has_flags {
                flags = flags.case(Expr::col(ID).eq(id), i64::from(flag));
            }
        }
        self.add(column, values.into(), flags.into());
    }

    /// Gives `column` a value for each row of `list`. It is for SQLite, which needs no casts and no flags.
    pub fn set_from_list(&mut self, column: &Column, values: Vec<SqlValue>, list: &mut RowList) {
        if column.ignores_case() {
            let keys = values.iter().map(|value| to_key(value.clone(), column));
            self.set_from_list(&key_column(column), keys.collect(), list);
        }
        self.add(column, list.add_column(values), Expr::null());
    }

    /// Gives `column` the value of `new` in each row where that is not NULL. It is for a plain number on SQLite.
    pub fn set_or_keep(&mut self, table: &str, column: &Column, new: Expr) {
        // The list that gives `new` may have a column of the same name.
        let old = Expr::col((name(table), name(&column.name)));
        self.add(column, Func::coalesce([new, old]).into(), Expr::null());
    }

    pub fn for_insert(self) -> Vec<(Alias, Expr)> {
        self.finish(Expr::cust("'{}'"))
    }

    /// The packed column keeps its other keys.
    pub fn for_update(self) -> Vec<(Alias, Expr)> {
        self.finish(Func::coalesce([Expr::col(PACKED), Expr::cust("'{}'")]).into())
    }

    fn add(&mut self, column: &Column, value: Expr, flag: Expr) {
        if is_packed(column) {
            self.packed.push((column.name.clone(), value));
            return;
        }
        self.columns.push((name(&column.name), value));
        if let Some(flag_column) = self.database.flag_column(column) {
            self.columns.push((name(&flag_column), flag));
        }
    }

    fn finish(mut self, old_packed: Expr) -> Vec<(Alias, Expr)> {
        if self.packed.is_empty() {
            return self.columns;
        }
        let mut arguments = Vec::new();
        for (key, value) in self.packed {
            // Without `concat`, MySQL would take the text of a `CASE` for JSON, and unquote it.
            let is_mysql = self.database == Database::Mysql;
            let text = if is_mysql { Func::cust("concat").arg(value).into() } else { value };
            arguments.extend([packed_key(&key, self.database), text]);
        }
        let packed = if self.database == Database::Postgres {
            let mut merged = old_packed.cast_as("jsonb");
            for some in arguments.chunks(MAX_ARGUMENTS) {
                let object = Func::cust("jsonb_build_object").args(some.to_vec());
                merged = merged.binary(BinOper::Custom("||"), object);
            }
            merged.cast_as("json")
        } else {
            let mut merged = old_packed;
            for some in arguments.chunks(MAX_ARGUMENTS) {
                let arguments = std::iter::once(merged).chain(some.iter().cloned());
                merged = Func::cust("json_set").args(arguments).into();
            }
            merged
        };
        self.columns.push((name(PACKED), packed));
        self.columns
    }
}

/// The packed column without the key of `column`.
pub(in crate::store) fn packed_without(column: &Column, database: Database) -> Expr {
    let key = packed_key(&column.name, database);
    if database == Database::Postgres {
        Expr::col(PACKED).cast_as("jsonb").sub(key).cast_as("json")
    } else {
        Func::cust("json_remove").args([Expr::col(PACKED), key]).into()
    }
}

/// The condition that `column` holds exactly `value`, or that in any letter case if it ignores
/// that, in a form that its index serves.
pub(in crate::store) fn holds(column: &Column, value: SqlValue, database: Database) -> Expr {
    if column.ignores_case() {
        return holds(&key_column(column), to_key(value, column), database);
    }
    let stored = stored_value(column, database);
    let has_prefix_index = column.index.is_some() && column.column_type.is_variable();
    match (database, value) {
        (_, SqlValue::Null) => stored.is_null(),
        // As text, MySQL would ignore trailing spaces.
        (Database::Mysql, SqlValue::Text(text)) if column.column_type != ColumnType::Unsigned => {
            stored.eq(Expr::val(text.into_bytes()).cast_as("binary"))
        }
        (Database::Mysql, SqlValue::Real(number)) => {
            let (held, flag) = to_mysql_float(number);
            match database.flag_column(column).filter(|_| is_mysql_stand_in(held)) {
                Some(flags) => stored.eq(held).and(Expr::col(name(&flags)).eq(i64::from(flag))),
                None => stored.eq(held),
            }
        }
        (Database::Postgres, SqlValue::Real(number)) if number == 0.0 => {
            let bits = Func::cust("float8send").arg(stored.clone());
            stored.eq(number).and(bits.eq(number.to_be_bytes().to_vec()))
        }
        (Database::Postgres, value) if has_prefix_index => {
            let (value, _) = bound(value, column, database);
            let has_prefix = postgres_prefix(&stored, column).eq(postgres_prefix(&value, column));
            has_prefix.and(stored.eq(value))
        }
        (_, value) => stored.eq(bound(value, column, database).0),
    }
}

/// What an index of PostgreSQL holds of `whole`, which is a text or bytes of `column`.
pub(in crate::store) fn postgres_prefix(whole: &Expr, column: &Column) -> Expr {
    let collation = if column.column_type == ColumnType::Bytes { "" } else { " COLLATE \"C\"" };
    Expr::cust_with_expr(format!("substr($1, 1, {INDEXED_PREFIX}){collation}"), whole.clone())
}

/// The condition that `column` holds no value, and so reads as its default.
pub(in crate::store) fn is_empty(column: &Column, database: Database) -> Expr {
    stored_value(column, database).is_null()
}

/// Expressions that are all equal in two rows only if those have the same value in `column`.
pub(in crate::store) fn identity(column: &Column, database: Database) -> Vec<Expr> {
    let value = selected(column, database);
    let is_float = matches!(
        column.column_type,
        ColumnType::Real | ColumnType::Double | ColumnType::IndexedReal
    );
    match database {
        Database::Postgres if is_float => vec![Func::cust("float8send").arg(value).into()],
        // Zeros count as different, as it cannot see their sign. The index itself decides then.
        Database::Sqlite if is_float => {
            let id_if_zero = Expr::case(value.clone().eq(0_i64), Expr::col(ID));
            vec![value, id_if_zero.into()]
        }
        Database::Mysql if let Some(flag) = database.flag_column(column) => {
            vec![value, Expr::col(name(&flag))]
        }
        // MySQL groups a long value by its start.
        Database::Mysql if column.column_type.is_variable() || is_packed(column) => {
            vec![Expr::cust_with_expr("sha2(?, 256)", value)]
        }
        _ => vec![value],
    }
}

fn is_packed(column: &Column) -> bool {
    column.column_type == ColumnType::Packed
}

/// Names are identifiers, so they need no escapes in a path. It is no parameter, so that a query
/// can group by an expression that has it.
fn packed_key(key: &str, database: Database) -> Expr {
    let key = if database == Database::Postgres { key.into() } else { format!("$.\"{key}\"") };
    Expr::Constant(key.into())
}

/// What `column` holds, as its database has it.
pub(in crate::store) fn stored_value(column: &Column, database: Database) -> Expr {
    if !is_packed(column) {
        // SQLite would take an unknown name in double quotes for a text.
        if database == Database::Sqlite {
            return Expr::cust(format!("`{}`", column.name.replace('`', "``")));
        }
        return Expr::col(name(&column.name));
    }
    let arguments = [Expr::col(PACKED), packed_key(&column.name, database)];
    match database {
        Database::Sqlite => Func::cust("json_extract").args(arguments).into(),
        Database::Postgres => Func::cust("json_extract_path_text").args(arguments).into(),
        Database::Mysql => {
            let json = Func::cust("json_extract").args(arguments);
            Expr::cust_with_expr("json_unquote(nullif(concat(?), 'null'))", json)
        }
    }
}

fn selected(column: &Column, database: Database) -> Expr {
    let value = stored_value(column, database);
    match (database, column.column_type) {
        (Database::Postgres, ColumnType::Unsigned | ColumnType::Json) => value.cast_as("text"),
        (Database::Postgres, ColumnType::Boolean) => value.cast_as("integer").cast_as("bigint"),
        (Database::Mysql, ColumnType::Unsigned) => value.cast_as("char"),
        _ => value,
    }
}

/// `value` as a parameter of the column's type, and the flag that goes beside it on MySQL.
pub(in crate::store) fn bound(
    value: SqlValue,
    column: &Column,
    database: Database,
) -> (Expr, bool) {
    let is_mysql = database == Database::Mysql;
    let parameter = match value {
        // PostgreSQL would take a `CASE` of nothing but NULLs for a text.
        SqlValue::Null if database == Database::Postgres => {
            let type_name = database.type_name(column.column_type).unwrap_or("text");
            return (Expr::null().cast_as(type_name), false);
        }
        SqlValue::Null => Expr::null(),
        SqlValue::Integer(number) => Expr::val(number),
        SqlValue::Real(number) if is_mysql => {
            let (held, flag) = to_mysql_float(number);
            return (Expr::val(held), flag);
        }
        SqlValue::Real(number) => Expr::val(number),
        SqlValue::Text(text) if is_mysql && column.column_type == ColumnType::IndexedText => {
            Expr::val(text.into_bytes())
        }
        SqlValue::Text(text) => Expr::val(text),
        SqlValue::Bytes(bytes) => Expr::val(bytes),
    };
    let typed = match (database, column.column_type) {
        (Database::Postgres, ColumnType::Unsigned) => parameter.cast_as("numeric"),
        (Database::Postgres, ColumnType::Json) => parameter.cast_as("json"),
        (Database::Postgres, ColumnType::Boolean) => {
            parameter.cast_as("integer").cast_as("boolean")
        }
        // Cast to `unsigned`, a text from 2^63 is refused by MySQL.
        (Database::Mysql, ColumnType::Unsigned) => parameter.cast_as("decimal(20)"),
        _ => parameter,
    };
    (typed, false)
}

//! The order of an indexed column's values, which is the same on every database.
//!
//! Numbers are in their order, with -0 equal to 0 and NaN last. Texts are in the order of their
//! bytes, and enums in that of their numbers. What is unset comes first.
//!
//! A few stored forms are out of place: the NULL that stands for a default, and some floats.
//! Putting them right costs the use of the index, so that is done only if a table has any.

use sea_query::{CaseStatement, Expr, ExprTrait, Func, NullOrdering, Order, SelectStatement};
use serde_json::Value;

use crate::descriptor::tables::sql::{Database, key_column, name};
use crate::descriptor::tables::{Column, ColumnType, StoredEnum, StoredType};
use crate::store::table::StoredColumn;
use crate::store::table::clauses::{bound, postgres_prefix, stored_value};
use crate::store::table::scalar::float;
use crate::store::table::value::{MYSQL_NAN, MYSQL_NEGATIVE_ZERO, SQLITE_NEGATIVE_ZERO};
use crate::store::table::value::{is_mysql_stand_in, to_key, to_mysql_float, to_sql};

/// MySQL sorts by no more than `max_sort_length` bytes, which is 1,024 unless it is changed.
const MYSQL_SORTED_BYTES: i32 = 1000;

/// Whether the stored forms that are out of place are put right.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Forms {
    Regular,
    Any,
}

/// Makes the expressions that are in the order of one column's values.
pub(super) struct Ranking<'a> {
    pub stored: &'a StoredColumn,
    pub database: Database,
    pub forms: Forms,
}

/// One expression by which rows are ordered.
#[derive(Clone)]
pub(super) struct SortKey {
    pub expr: Expr,
    pub is_descending: bool,
    pub is_nullable: bool,
}

impl Ranking<'_> {
    /// The expressions for a row, the first of which counts most.
    pub fn of_row(&self) -> Vec<Expr> {
        let column = key_column(&self.stored.column);
        let mut value = stored_value(&column, self.database);
        let flag_column = self.database.flag_column(&column);
        let mut flag = flag_column.map_or(constant(0), |flag| Expr::col(name(&flag)));
        if self.forms == Forms::Any && !column.ty.is_optional() {
            let (default, default_flag) = self.parameters(&self.stored.default_json());
            flag = Expr::case(value.clone().is_null(), default_flag).finally(flag).into();
            value = Func::coalesce([value, default]).into();
        }
        self.keys(value, flag)
    }

    /// What [`of_row`](Self::of_row) gives for a row that has the value `json`.
    pub fn of_value(&self, json: &Value) -> Vec<Expr> {
        if let StoredType::Enum(items) = self.stored.column.ty.when_set() {
            return vec![Expr::val(items.number(json).map(i64::from))];
        }
        let is_zero = json.is_f64() && *json == 0.0;
        let (value, flag) =
            if is_zero { self.parameters(&0.0.into()) } else { self.parameters(json) };
        self.keys(value, flag)
    }

    /// `key` as far as the database sorts by it.
    pub fn sortable(&self, key: Expr) -> Expr {
        let column = &self.stored.column;
        let is_enum = matches!(column.ty.when_set(), StoredType::Enum(_));
        if self.database == Database::Mysql && column.column_type.is_variable() && !is_enum {
            return Func::cust("left").args([key, constant(MYSQL_SORTED_BYTES)]).into();
        }
        key
    }

    /// Whether `json` is held in a form that is out of place.
    pub fn is_irregular(&self, json: &Value) -> bool {
        let is_stand_in = |number| is_mysql_stand_in(to_mysql_float(number).0);
        self.database == Database::Mysql
            && self.stored.column.column_type == ColumnType::IndexedReal
            && float(json, self.stored.column.ty.when_set()).is_some_and(is_stand_in)
    }

    /// The conditions, each of which the index serves, that a row's form is out of place.
    pub fn irregularities(&self) -> Vec<Expr> {
        let column = key_column(&self.stored.column);
        let value = stored_value(&column, self.database);
        let mut conditions = Vec::new();
        if !column.ty.is_optional() {
            let has_prefix =
                self.database == Database::Postgres && column.column_type.is_variable();
            let indexed = if has_prefix { postgres_prefix(&value, &column) } else { value.clone() };
            conditions.push(indexed.is_null());
        }
        match (self.database, column.column_type) {
            (Database::Sqlite, ColumnType::IndexedReal) => {
                conditions.push(value.eq(SQLITE_NEGATIVE_ZERO));
            }
            (Database::Mysql, ColumnType::IndexedReal) => {
                conditions.push(value.is_in([MYSQL_NAN, MYSQL_NEGATIVE_ZERO, f64::MAX, f64::MIN]));
            }
            // Every blob comes after every text.
            (Database::Sqlite, _) if is_byte_string(&column) => {
                conditions.push(value.gte(Expr::cust("x''")));
            }
            _ => {}
        }
        conditions
    }

    fn parameters(&self, json: &Value) -> (Expr, Expr) {
        let column = &self.stored.column;
        let value = to_key(to_sql(json, column, self.database), column);
        let (mut value, flag) = bound(value, &key_column(column), self.database);
        if self.database == Database::Mysql && column.column_type.is_variable() {
            value = value.cast_as("binary");
        }
        (value, constant(flag.into()))
    }

    fn keys(&self, value: Expr, flag: Expr) -> Vec<Expr> {
        let column = key_column(&self.stored.column);
        if let StoredType::Enum(items) = column.ty.when_set() {
            return vec![item_number(value, items, self.database)];
        }
        match (self.database, column.column_type) {
            (Database::Postgres, ColumnType::Bytes) => {
                vec![postgres_prefix(&value, &column), value]
            }
            (Database::Postgres, ColumnType::IndexedText) => vec![
                postgres_prefix(&value, &column),
                Expr::cust_with_expr("$1 COLLATE \"C\"", value),
            ],
            _ if self.forms == Forms::Regular => vec![value],
            (Database::Sqlite, ColumnType::IndexedReal) => {
                let is_zero = value.clone().eq(SQLITE_NEGATIVE_ZERO);
                vec![Expr::case(is_zero, constant(0)).finally(value).into()]
            }
            (Database::Sqlite, _) if is_byte_string(&column) => vec![value.cast_as("blob")],
            (Database::Mysql, ColumnType::IndexedReal) => mysql_float_keys(value, flag),
            _ => vec![value],
        }
    }
}

/// First whether it is -∞, a number, ∞ or NaN, and then the number.
fn mysql_float_keys(value: Expr, flag: Expr) -> Vec<Expr> {
    let is_plain = flag.eq(constant(0));
    let class = CaseStatement::new()
        .case(value.clone().is_null(), Expr::null())
        .case(is_plain.clone(), constant(0))
        .case(value.clone().eq(f64::MIN), constant(-1))
        .case(value.clone().eq(f64::MAX), constant(1))
        .case(value.clone().eq(MYSQL_NAN), constant(2))
        .finally(constant(0));
    let is_zero = is_plain.and(value.clone().eq(MYSQL_NEGATIVE_ZERO));
    vec![class.into(), Expr::case(is_zero, constant(0)).finally(value).into()]
}

/// An enum is stored by name, or as the digits of a number that has none.
fn item_number(value: Expr, items: &StoredEnum, database: Database) -> Expr {
    let mut by_name = CaseStatement::new();
    for (number, item) in &items.items {
        by_name = by_name.case(value.clone().eq(Expr::Constant(item.into())), constant(*number));
    }
    let integer = if database == Database::Mysql { "signed" } else { "bigint" };
    by_name.finally(value.cast_as(integer)).into()
}

fn is_byte_string(column: &Column) -> bool {
    matches!(column.ty, StoredType::ByteString(_))
}

fn constant(number: i32) -> Expr {
    Expr::Constant(number.into())
}

impl SortKey {
    pub fn add_to(&self, select: &mut SelectStatement, database: Database) {
        let order = if self.is_descending { Order::Desc } else { Order::Asc };
        // For the others NULL is the least value already.
        if self.is_nullable && database == Database::Postgres {
            let nulls = if self.is_descending { NullOrdering::Last } else { NullOrdering::First };
            select.order_by_expr_with_nulls(self.expr.clone(), order, nulls);
        } else {
            select.order_by_expr(self.expr.clone(), order);
        }
    }

    pub fn reversed(&self) -> Self {
        Self { is_descending: !self.is_descending, ..self.clone() }
    }

    fn is_after(&self, other: &Expr) -> Expr {
        let (greater, lesser) =
            if self.is_descending { (other, &self.expr) } else { (&self.expr, other) };
        let is_greater = greater.clone().gt(lesser.clone());
        if !self.is_nullable {
            return is_greater;
        }
        is_greater.or(greater.clone().is_not_null().and(lesser.clone().is_null()))
    }

    fn is_at(&self, other: &Expr) -> Expr {
        let is_equal = self.expr.clone().eq(other.clone());
        if !self.is_nullable {
            return is_equal;
        }
        is_equal.or(self.expr.clone().is_null().and(other.clone().is_null()))
    }
}

/// The condition that a row comes after the `position`, which has a value for each of `keys`.
pub(super) fn comes_after(keys: &[SortKey], position: &[Expr], is_inclusive: bool) -> Expr {
    let mut condition: Option<Expr> = None;
    for (key, value) in keys.iter().zip(position).rev() {
        condition = Some(match condition {
            Some(by_later_keys) => key.is_after(value).or(key.is_at(value).and(by_later_keys)),
            None if is_inclusive => key.is_after(value).or(key.is_at(value)),
            None => key.is_after(value),
        });
    }
    let condition = condition.unwrap_or(Expr::Constant(is_inclusive.into()));
    let Some((first, value)) = keys.first().zip(position.first()) else { return condition };
    // It adds nothing, but tells the database where in the index to start.
    match first {
        SortKey { is_nullable: true, .. } => condition,
        SortKey { is_descending: true, expr, .. } => expr.clone().lte(value.clone()).and(condition),
        SortKey { expr, .. } => expr.clone().gte(value.clone()).and(condition),
    }
}

//! How each database holds each value, so that all come back exactly and ordinary ones stay plain.
//!
//! docs/migrations.md lists the forms for those who query by hand.

use serde_json::Value;
use unicase::UniCase;

use super::scalar::{bytes, bytes_json, float, float_json};
use super::shape::parse;
use crate::descriptor::tables::sql::Database;
use crate::descriptor::tables::{Column, ColumnType, StoredType};
use crate::store::driver::value::SqlValue;

/// A packed text that starts with this is no text itself, but goes on with the JSON of a value.
const ESCAPE: char = '\u{1}';

/// What a column of PostgreSQL holds for NUL, and for U+0001. Texts keep their order.
const POSTGRES_NUL: &str = "\u{1}\u{1}";
const POSTGRES_ESCAPE: &str = "\u{1}\u{2}";

/// An index of SQLite takes the numbers 0 and -0 for one, so there the second is this text.
pub(in crate::store) const SQLITE_NEGATIVE_ZERO: &str = "-0";

/// MySQL stores -0 as 0, so the number nearest to it stands in.
pub(in crate::store) const MYSQL_NEGATIVE_ZERO: f64 = -5e-324;

/// The number that stands in for NaN on MySQL.
pub(in crate::store) const MYSQL_NAN: f64 = 5e-324;

/// Each other float that MySQL cannot hold, with the number that stands in for it.
///
/// No `FLOAT` is such a number. A `DOUBLE` can be, so its column has a flag beside it.
const MYSQL_STAND_INS: [(f64, f64); 4] = [
    (f64::NAN, MYSQL_NAN),
    (f64::INFINITY, f64::MAX),
    (f64::NEG_INFINITY, f64::MIN),
    (MYSQL_NEGATIVE_ZERO, MYSQL_NEGATIVE_ZERO),
];

/// The value for `column` of `json`, which is of its type.
pub(in crate::store) fn to_sql(json: &Value, column: &Column, database: Database) -> SqlValue {
    let is_sqlite = database == Database::Sqlite;
    let ty = column.ty.when_set();
    match ty {
        _ if json.is_null() && column.ty.is_optional() => SqlValue::Null,
        _ if column.column_type == ColumnType::Packed => {
            SqlValue::Text(if is_textual(ty) { escape(json) } else { json.to_string() })
        }
        StoredType::Bool => SqlValue::Integer(i64::from(*json == true)),
        StoredType::Enum(_) if let Some(name) = json.as_str() => SqlValue::Text(name.into()),
        StoredType::Integer(..) | StoredType::Row(_) => match json.as_i64() {
            Some(number) if is_sqlite || column.column_type == ColumnType::Integer => {
                SqlValue::Integer(number)
            }
            // With zeros in front, SQLite sorts these too.
            _ => SqlValue::Text(format!("{:020}", json.as_u64().unwrap_or_default())),
        },
        StoredType::Float | StoredType::Double => {
            let number = float(json, ty).unwrap_or_default();
            let is_indexed = column.column_type == ColumnType::IndexedReal;
            if is_sqlite && number.is_nan() {
                SqlValue::Text("NaN".into())
            } else if is_sqlite && is_indexed && is_same(number, -0.0) {
                SqlValue::Text(SQLITE_NEGATIVE_ZERO.into())
            } else {
                SqlValue::Real(number)
            }
        }
        StoredType::Text(_) if database == Database::Postgres => {
            let text = json.as_str().unwrap_or_default();
            SqlValue::Text(text.replace(ESCAPE, POSTGRES_ESCAPE).replace('\0', POSTGRES_NUL))
        }
        StoredType::Text(_) => SqlValue::Text(json.as_str().unwrap_or_default().into()),
        // So that `WHERE name = 'ann'` finds it.
        StoredType::ByteString(_) if is_sqlite && let Some(text) = json.as_str() => {
            SqlValue::Text(text.into())
        }
        StoredType::ByteString(_) | StoredType::Bytes(_) => {
            SqlValue::Bytes(bytes(json, ty).unwrap_or_default())
        }
        _ => SqlValue::Text(json.to_string()),
    }
}

/// The JSON of what `column` holds. What is not of its type is left for the caller to refuse.
pub(super) fn from_sql(value: SqlValue, column: &Column, database: Database) -> Option<Value> {
    let is_packed = column.column_type == ColumnType::Packed;
    let ty = column.ty.when_set();
    let is_postgres_text = database == Database::Postgres && matches!(ty, StoredType::Text(_));
    let bytes = match value {
        SqlValue::Null => return None,
        SqlValue::Integer(number) if *ty == StoredType::Bool => return Some((number != 0).into()),
        SqlValue::Integer(number) => return Some(number.into()),
        SqlValue::Real(number) => return Some(float_json(number)),
        SqlValue::Text(text) if is_packed && is_textual(ty) => return Some(unescape(text)),
        SqlValue::Text(text) if is_postgres_text => {
            return Some(text.replace(POSTGRES_NUL, "\0").replace(POSTGRES_ESCAPE, "\u{1}").into());
        }
        SqlValue::Text(text) => text.into_bytes(),
        SqlValue::Bytes(bytes) => bytes,
    };
    if is_textual(ty) {
        return Some(bytes_json(bytes, ty));
    }
    let text = String::from_utf8_lossy(&bytes);
    let parsed = match ty {
        StoredType::Integer(..) if !is_packed => text.parse::<u64>().ok().map(Value::from),
        StoredType::Enum(_) if !is_packed => text.parse::<i32>().ok().map(Value::from),
        StoredType::Float | StoredType::Double if text == SQLITE_NEGATIVE_ZERO => {
            Some(float_json(-0.0))
        }
        _ => parse(&text),
    };
    Some(parsed.unwrap_or_else(|| text.into()))
}

/// `text` under Unicode's full case folding, which takes "Straße" and "STRASSE" for one.
pub(in crate::store) fn fold_case(text: &str) -> String {
    UniCase::new(text).to_folded_case()
}

/// What the index of `column` holds for `value`.
pub(in crate::store) fn to_key(value: SqlValue, column: &Column) -> SqlValue {
    match value {
        SqlValue::Text(text) if column.ignores_case() => SqlValue::Text(fold_case(&text)),
        value => value,
    }
}

/// The number that MySQL holds for `number`, and whether that is one of the stand-ins.
pub(in crate::store) fn to_mysql_float(number: f64) -> (f64, bool) {
    if is_same(number, -0.0) {
        return (MYSQL_NEGATIVE_ZERO, false);
    }
    match MYSQL_STAND_INS.iter().find(|(odd, _)| is_same(number, *odd)) {
        Some((_, stand_in)) => (*stand_in, true),
        None => (number, false),
    }
}

/// The float for which MySQL holds `held`. `flag` is that of its column, if it has one.
pub(super) fn from_mysql_float(held: f64, flag: Option<bool>, ty: &StoredType) -> f64 {
    let is_negative_zero = held == MYSQL_NEGATIVE_ZERO;
    let is_stand_in = flag.unwrap_or(*ty.when_set() == StoredType::Float && !is_negative_zero);
    match MYSQL_STAND_INS.iter().find(|(_, stand_in)| held == *stand_in) {
        Some((odd, _)) if is_stand_in => *odd,
        _ if is_negative_zero => -0.0,
        _ => held,
    }
}

/// Whether the flag changes what `held` means. Beside any other number, as one that was written
/// by hand, it is ignored.
pub(in crate::store) fn is_mysql_stand_in(held: f64) -> bool {
    MYSQL_STAND_INS.iter().any(|(_, stand_in)| held == *stand_in)
}

pub(in crate::store) fn is_same(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
}

fn is_textual(ty: &StoredType) -> bool {
    matches!(ty, StoredType::Text(_) | StoredType::ByteString(_) | StoredType::Bytes(_))
}

/// A packed text with no NUL, which PostgreSQL cannot hold.
fn escape(json: &Value) -> String {
    match json.as_str() {
        Some(text) if !text.contains('\0') && !text.starts_with(ESCAPE) => text.into(),
        _ => format!("{ESCAPE}{json}"),
    }
}

fn unescape(text: String) -> Value {
    let escaped = text.strip_prefix(ESCAPE).and_then(|json| serde_json::from_str(json).ok());
    escaped.unwrap_or_else(|| text.into())
}

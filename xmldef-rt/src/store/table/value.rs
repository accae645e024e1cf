//! One value of one column: from a property's JSON, and back.

use base64::prelude::*;
use sea_query::{Expr, ExprTrait};
use serde_json::{Value, json};

use crate::descriptor::constant::Constant;
use crate::descriptor::storage::{Column, Form, Native};
use crate::float_name;
use crate::sql::{Database, name};
use crate::store::driver::value::{MYSQL_NEGATIVE_ZERO, SqlValue};
use crate::store::error::{Result, StoreError};

impl SqlValue {
    /// It fails where the database would not give the same value back.
    pub fn new(json: &Value, column: &Column, database: Database) -> Result<Self> {
        let cell = match &column.form {
            Form::Integer(..) => match json.as_i64() {
                Some(number)
                    if column.native == Native::Integer || database == Database::Sqlite =>
                {
                    Self::Integer(number)
                }
                // With zeros in front, SQLite sorts these too.
                _ => Self::Text(format!("{:020}", json.as_u64().unwrap_or_default())),
            },
            Form::Float | Form::Double => match float(json, &column.form).unwrap_or_default() {
                number
                    if database == Database::Mysql
                        && (!number.is_finite() || number == MYSQL_NEGATIVE_ZERO) =>
                {
                    return Err(StoreError::refused(format_args!(
                        "MySQL cannot hold {number:?} in a column"
                    )));
                }
                number
                    if database == Database::Mysql
                        && number == 0.0
                        && number.is_sign_negative() =>
                {
                    Self::Real(MYSQL_NEGATIVE_ZERO)
                }
                number if database == Database::Sqlite && number.is_nan() => {
                    Self::Text("NaN".into())
                }
                number => Self::Real(number),
            },
            Form::Text(_) => match json.as_str().unwrap_or_default() {
                text if database == Database::Postgres && text.contains('\0') => {
                    return Err(StoreError::refused(
                        "PostgreSQL cannot hold NUL in a text; use STRING or BLOB",
                    ));
                }
                text => Self::Text(text.into()),
            },
            // So that `WHERE name = 'ann'` finds it.
            Form::ByteString(_)
                if let (Database::Sqlite, Some(text)) = (database, json.as_str()) =>
            {
                Self::Text(text.into())
            }
            Form::ByteString(_) | Form::Bytes(_) => {
                Self::Bytes(bytes(json, &column.form).unwrap_or_default())
            }
            Form::List(..) | Form::Dict(..) => Self::Text(json.to_string()),
        };
        match column.native.max_bytes().filter(|limit| cell.len() > *limit) {
            Some(limit) => Err(StoreError::refused(format_args!(
                "an index takes {limit} bytes, not {}",
                cell.len()
            ))),
            None => Ok(cell),
        }
    }

    /// The JSON of what was stored as `form`. What is not of that form is left for the caller to refuse.
    pub fn into_json(self, form: &Form) -> Option<Value> {
        let bytes = match self {
            Self::Null => return None,
            Self::Integer(number) => return Some(number.into()),
            Self::Real(number) => return Some(float_json(number)),
            Self::Text(text) => text.into_bytes(),
            Self::Bytes(bytes) => bytes,
        };
        let text = || Value::from(String::from_utf8_lossy(&bytes));
        Some(match form {
            Form::Integer(..) => {
                text().as_str()?.parse::<u64>().map_or_else(|_| text(), Value::from)
            }
            Form::List(..) | Form::Dict(..) => {
                serde_json::from_slice(&bytes).unwrap_or_else(|_| text())
            }
            _ => bytes_json(bytes, form),
        })
    }

    /// As a bound parameter of the column's type.
    pub fn into_expr(self, column: &Column, database: Database) -> Expr {
        let value = match self {
            Self::Null => return Expr::null(),
            Self::Integer(number) => Expr::val(number),
            Self::Real(number) => Expr::val(number),
            Self::Text(text)
                if database == Database::Mysql && column.native.max_bytes().is_some() =>
            {
                Expr::val(text.into_bytes())
            }
            Self::Text(text) => Expr::val(text),
            Self::Bytes(bytes) => Expr::val(bytes),
        };
        match (database, column.native) {
            (Database::Postgres, Native::Unsigned) => value.cast_as("numeric"),
            (Database::Postgres, Native::Json) => value.cast_as("json"),
            (Database::Mysql, Native::Unsigned) => value.cast_as("unsigned"),
            _ => value,
        }
    }
}

/// The column, as something that the driver reads into a [`SqlValue`].
pub(in crate::store) fn selected(column: &Column, database: Database) -> Expr {
    let value = Expr::col(name(&column.name));
    match (database, column.native) {
        (Database::Postgres, Native::Unsigned | Native::Json) => value.cast_as("text"),
        (Database::Mysql, Native::Unsigned) => value.cast_as("char"),
        _ => value,
    }
}

/// The number that JSON of `form` stands for. The text of a `FLOAT` is the shortest for 32 bits.
pub(in crate::store) fn float(json: &Value, form: &Form) -> Option<f64> {
    let number = json.as_f64().or_else(|| float_name::parse(json.as_str()?))?;
    Some(if *form == Form::Float { f64::from(number as f32) } else { number })
}

pub(in crate::store) fn float_json(number: f64) -> Value {
    Constant::Float(number).to_json()
}

/// The bytes that JSON of `form` stands for.
pub(in crate::store) fn bytes(json: &Value, form: &Form) -> Option<Vec<u8>> {
    match (form, json) {
        (Form::Text(_) | Form::ByteString(_), Value::String(text)) => Some(text.clone().into()),
        (Form::ByteString(_), _) => BASE64_STANDARD.decode(json["base64"].as_str()?).ok(),
        (Form::Bytes(_), _) => BASE64_STANDARD.decode(json.as_str()?).ok(),
        _ => None,
    }
}

pub(in crate::store) fn bytes_json(bytes: Vec<u8>, form: &Form) -> Value {
    match (form, String::from_utf8(bytes)) {
        (Form::Bytes(_), Ok(text)) => BASE64_STANDARD.encode(text).into(),
        (Form::Bytes(_), Err(bytes)) => BASE64_STANDARD.encode(bytes.as_bytes()).into(),
        (_, Ok(text)) => text.into(),
        (_, Err(bytes)) => json!({ "base64": BASE64_STANDARD.encode(bytes.as_bytes()) }),
    }
}

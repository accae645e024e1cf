//! What a driver binds to a parameter, or reads from a column.

use crate::sql::Database;

/// MySQL stores -0 as 0. The number nearest to it stands in for it there, and is itself refused.
pub(in crate::store) const MYSQL_NEGATIVE_ZERO: f64 = -5e-324;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::store) enum SqlValue {
    Null,
    Integer(i64),
    Real(f64),
    Text(String),
    Bytes(Vec<u8>),
}

impl SqlValue {
    /// A float as the driver read it.
    pub fn real(number: f64, database: Database) -> Self {
        Self::Real(if database == Database::Mysql && number == MYSQL_NEGATIVE_ZERO {
            -0.0
        } else {
            number
        })
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            _ => 8,
        }
    }

    pub fn integer(&self) -> i64 {
        if let Self::Integer(number) = self { *number } else { 0 }
    }

    pub fn text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Bytes(bytes) => String::from_utf8_lossy(&bytes).into(),
            _ => String::new(),
        }
    }
}

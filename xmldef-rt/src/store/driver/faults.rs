//! What each database's errors mean. Only those that it calls transient are worth another try.

use std::io::ErrorKind;

use sqlx::error::DatabaseError;

use crate::descriptor::tables::sql::Database;
use crate::store::error::{StoreError, StoreErrorKind};

enum Class {
    /// The server, its disk or the way to it has failed.
    Outage,
    /// A lock, or something else that may pass, has stopped this one statement.
    Contention,
    Permanent(StoreErrorKind),
}

/// This is no `From`, which would make sqlx's version part of the public surface.
pub(super) fn translate(error: sqlx::Error, database: Database) -> StoreError {
    let class = match &error {
        sqlx::Error::Database(fault) if fault.is_unique_violation() => {
            Class::Permanent(StoreErrorKind::Duplicate)
        }
        sqlx::Error::Database(fault) => classify(&**fault, database),
        sqlx::Error::Io(_) | sqlx::Error::Protocol(_) | sqlx::Error::WorkerCrashed => Class::Outage,
        sqlx::Error::ColumnDecode { .. } => Class::Permanent(StoreErrorKind::Damaged),
        sqlx::Error::Encode(_) => Class::Permanent(StoreErrorKind::Refused),
        sqlx::Error::Tls(_) if !cfg!(feature = "tls") => {
            return StoreError::schema(error).adding("TLS needs xmldef-rt's feature `tls`");
        }
        _ => Class::Permanent(StoreErrorKind::Schema),
    };
    match class {
        Class::Outage => StoreError::unavailable(error),
        Class::Contention => StoreError::contention(error),
        Class::Permanent(kind) => StoreError::new(kind, error),
    }
}

/// rustls reports a certificate that it rejects as invalid data, which would pass for an outage.
pub(super) fn of_handshake(error: sqlx::Error) -> sqlx::Error {
    match error {
        sqlx::Error::Io(cause)
            if cfg!(feature = "tls") && cause.kind() == ErrorKind::InvalidData =>
        {
            sqlx::Error::Tls(cause.into())
        }
        other => other,
    }
}

fn classify(fault: &dyn DatabaseError, database: Database) -> Class {
    #[cfg(feature = "mysql")]
    if let Some(fault) = fault.try_downcast_ref::<sqlx::mysql::MySqlDatabaseError>() {
        return of_mysql(fault.number(), fault.code().unwrap_or_default());
    }
    let code = fault.code().unwrap_or_default();
    if database == Database::Sqlite {
        return of_sqlite(code.parse().unwrap_or_default());
    }
    of_sql_state(&code)
}

/// See <https://sqlite.org/rescode.html>.
fn of_sqlite(extended_code: u32) -> Class {
    match extended_code & 0xff {
        // BUSY, LOCKED, PROTOCOL, SCHEMA
        5 | 6 | 15 | 17 => Class::Contention,
        // NOMEM, INTERRUPT, IOERR, FULL, CANTOPEN
        7 | 9 | 10 | 13 | 14 => Class::Outage,
        // CORRUPT, NOTADB
        11 | 26 => Class::Permanent(StoreErrorKind::Damaged),
        // TOOBIG, CONSTRAINT, MISMATCH
        18..=20 => Class::Permanent(StoreErrorKind::Refused),
        _ => Class::Permanent(StoreErrorKind::Schema),
    }
}

/// The SQL standard's classes, with PostgreSQL's additions.
fn of_sql_state(state: &str) -> Class {
    match (state.get(..2).unwrap_or_default(), state) {
        // A deadlock, a lock's timeout, an object in use, a statement's timeout.
        ("40", _) | (_, "55P03" | "55006" | "57014") => Class::Contention,
        // A file of one table cannot be read.
        ("58", _) => Class::Contention,
        // The connection, resources, a shutdown, a standby after a failover, an idle transaction.
        ("08" | "53" | "57", _) | (_, "25006" | "25P03") => Class::Outage,
        // A bad value, a constraint, a limit, a trigger's objection.
        ("22" | "23" | "54" | "45" | "P0", _) => Class::Permanent(StoreErrorKind::Refused),
        _ => Class::Permanent(StoreErrorKind::Schema),
    }
}

/// Most of MySQL's errors have the state HY000, so their numbers decide.
#[cfg(feature = "mysql")]
fn of_mysql(number: u16, state: &str) -> Class {
    match number {
        // A row that has changed, a lock's timeout, a deadlock, a table that was rebuilt meanwhile.
        1020 | 1205 | 1213 | 1412 | 1615 | 3572 => Class::Contention,
        // The statement was killed, or took too long.
        1317 | 1969 | 3024 => Class::Contention,
        // One table is full, or its engine has failed.
        1030 | 1114 => Class::Contention,
        // The disk, memory, connections or threads have run out.
        1021 | 1026 | 1037 | 1038 | 1040 | 1041 | 1135 | 1203 | 1226 | 1637 => Class::Outage,
        // A commit that broke off, or a connection that was killed or idle.
        1180 | 1181 | 1927 | 3100 | 3101 | 4031 => Class::Outage,
        // A server that is read-only or offline, as during a failover.
        1290 | 1792 | 1836 | 3032 => Class::Outage,
        // A row or a packet that is too large. The second has the state of a lost connection.
        1118 | 1153 => Class::Permanent(StoreErrorKind::Refused),
        _ => of_sql_state(state),
    }
}

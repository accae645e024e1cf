//! Opening an SQLite database, which other processes may be opening or using too.

use std::time::Duration;

use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{Connection, SqliteConnection};

/// The primary result codes of <https://sqlite.org/rescode.html>.
const BUSY: u32 = 5;
#[cfg(feature = "node")]
const CANTOPEN: u32 = 14;

const RETRY_PAUSE: Duration = Duration::from_millis(5);

/// Makes the file if it is missing. The caller limits the time.
pub(super) async fn open(url: &str) -> sqlx::Result<SqliteConnection> {
    let options = url
        .parse::<SqliteConnectOptions>()?
        .create_if_missing(true)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full);
    loop {
        match SqliteConnection::connect_with(&options).await {
            // Of two that turn a new file's log on at once, SQLite refuses one without waiting.
            Err(error) if has_code(&error, BUSY) => tokio::time::sleep(RETRY_PAUSE).await,
            outcome => return outcome,
        }
    }
}

/// Opens the file as it is, if it is there. A read-only connection would leave a log file behind.
#[cfg(feature = "node")]
pub(super) async fn open_existing(url: &str) -> sqlx::Result<Option<SqliteConnection>> {
    let options = url.parse::<SqliteConnectOptions>()?.create_if_missing(false);
    match SqliteConnection::connect_with(&options).await {
        Err(error) if has_code(&error, CANTOPEN) && !options.get_filename().exists() => Ok(None),
        outcome => outcome.map(Some),
    }
}

fn has_code(error: &sqlx::Error, primary_code: u32) -> bool {
    let code = error.as_database_error().and_then(|fault| fault.code()?.parse::<u32>().ok());
    code.is_some_and(|extended| extended & 0xff == primary_code)
}

//! Reading a database's URL.
//!
//! The drivers make a file of any text, and pass over parameters that they do not know. So what
//! would put the data where its owner does not expect it, or send it unencrypted, is refused here.
//! No message repeats the URL, which may hold a password.

use crate::descriptor::tables::sql::Database;
use crate::store::error::{Result, StoreError};

const MODE_KEYS: [&str; 2] = ["sslmode", "ssl-mode"];
const ROOT_KEYS: [&str; 4] = ["sslrootcert", "ssl-root-cert", "sslca", "ssl-ca"];

/// The parameters that sqlx reads.
const SHARED_KEYS: [&str; 8] = [
    "sslmode",
    "ssl-mode",
    "ssl-ca",
    "sslcert",
    "ssl-cert",
    "sslkey",
    "ssl-key",
    "statement-cache-capacity",
];
const POSTGRES_KEYS: [&str; 10] = [
    "sslrootcert",
    "ssl-root-cert",
    "host",
    "hostaddr",
    "port",
    "dbname",
    "user",
    "password",
    "application_name",
    "options",
];
const MYSQL_KEYS: [&str; 7] =
    ["sslca", "charset", "collation", "tls-sni-servername", "socket", "timezone", "time-zone"];

/// Returns the kind of database, and the URL as its driver takes it.
pub(super) fn parse(url: &str) -> Result<(Database, String)> {
    let url = url.trim_start_matches('\u{feff}').trim();
    let (scheme, rest) = url.split_once(':').unwrap_or_default();
    match scheme.to_lowercase().as_str() {
        "sqlite" => {
            check_sqlite(rest)?;
            Ok((Database::Sqlite, format!("sqlite:{rest}")))
        }
        "postgres" | "postgresql" => {
            check_server(rest, &POSTGRES_KEYS, "verify-full")?;
            Ok((Database::Postgres, url.into()))
        }
        "mysql" | "mariadb" => {
            check_server(rest, &MYSQL_KEYS, "verify_identity")?;
            Ok((Database::Mysql, url.into()))
        }
        _ => {
            check_path(url)?;
            let path = url.replace('%', "%25").replace('?', "%3F");
            Ok((Database::Sqlite, format!("sqlite:{path}")))
        }
    }
}

/// SQLite takes an empty name for a temporary database.
fn check_sqlite(rest: &str) -> Result {
    let (name, query) = rest.split_once('?').unwrap_or((rest, ""));
    let name = name.trim_start_matches("//").trim_start_matches("file:").trim_start_matches("//");
    let is_in_memory = query.split('&').any(|parameter| parameter == "mode=memory");
    if name.trim().is_empty() && !is_in_memory {
        return Err(StoreError::schema(
            "`sqlite:` needs a path; for a database that is thrown away, write `sqlite::memory:`",
        ));
    }
    let is_like_memory = name.trim_matches([':', '/', ' ']).eq_ignore_ascii_case("memory");
    if is_like_memory && name != ":memory:" && !is_in_memory {
        return Err(StoreError::schema(
            "the database's URL would make a file; for a database in memory, write exactly \
             `sqlite::memory:`, and for a file of such a name, `sqlite:./NAME`",
        ));
    }
    Ok(())
}

fn check_path(path: &str) -> Result {
    if path.is_empty() {
        return Err(StoreError::schema("the database's URL is empty"));
    }
    let first_part = path.split(['/', '\\']).next().unwrap_or_default();
    let is_drive = first_part.len() == 2 && first_part.ends_with(':');
    let has_scheme = first_part.contains(':') && !is_drive && path != ":memory:";
    let fault = if first_part.contains('=') {
        "is a list of `key=value`"
    } else if has_scheme || path.contains("://") || first_part.contains('@') {
        "starts with none of `sqlite:`, `postgres:`, `mysql:` and `mariadb:`"
    } else if path.starts_with(['$', '%', '"', '\'']) {
        "has a variable or quotes that no shell has replaced"
    } else {
        return Ok(());
    };
    Err(StoreError::schema(format_args!(
        "the database's URL {fault}; write a server as `postgres://user:password@host/name`, \
         or a file of such a name as `sqlite:PATH`"
    )))
}

/// `safe_mode` is the driver's name for TLS that checks the certificate and the host.
fn check_server(rest: &str, own_keys: &[&str], safe_mode: &str) -> Result {
    if !rest.starts_with("//") {
        return Err(StoreError::schema("a server's URL needs `//` after its scheme"));
    }
    if rest.contains('#') {
        return Err(StoreError::schema("write each `#` in the database's URL as `%23`"));
    }
    let (_, query) = rest.split_once('?').unwrap_or_default();
    if query.split('=').next().is_some_and(|key| key.contains('@')) {
        return Err(StoreError::schema("write each `?` in the database's password as `%3F`"));
    }
    let mut has_root = false;
    let mut is_verified = false;
    for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
        let (key, value) = parameter.split_once('=').unwrap_or((parameter, ""));
        let is_option = key.starts_with("options[") && own_keys.contains(&"options");
        if !SHARED_KEYS.contains(&key) && !own_keys.contains(&key) && !is_option {
            return Err(StoreError::schema(format_args!(
                "the database's URL has the parameter `{key}`, which would have no effect; \
                 TLS is asked for with `sslmode={safe_mode}`"
            )));
        }
        if ROOT_KEYS.contains(&key) {
            has_root = true;
        }
        if MODE_KEYS.contains(&key) {
            is_verified = value.to_lowercase().starts_with("verify");
        }
    }
    if has_root && !is_verified {
        return Err(StoreError::schema(format_args!(
            "the root certificate in the database's URL would not be used; add `sslmode={safe_mode}`"
        )));
    }
    Ok(())
}

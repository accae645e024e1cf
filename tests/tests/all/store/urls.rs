//! What a URL may say.

use xmldef_rt::store::{Store, StoreErrorKind};
use xmldef_tests::realm::DESCRIPTOR;

use super::{Database, player};
use crate::connection::loopback;
use crate::outside::variable;

on_each_server! {
    tls_checks_the_server_s_certificate,
}

#[tokio::test]
async fn what_would_lose_or_expose_data_is_refused() {
    // Nothing may get as far as this.
    let (_listener, server) = loopback().await;
    let cases = [
        ("", "empty"),
        ("host=SERVER user=game password=hunter2", "key=value"),
        ("Server=SERVER;Password=hunter2", "key=value"),
        ("DATABASE_URL=postgres://game:hunter2@SERVER/game", "key=value"),
        ("game:hunter2@tcp(SERVER)/game", "starts with none of"),
        ("SERVER/game", "starts with none of"),
        ("jdbc:postgresql://SERVER/game", "starts with none of"),
        ("\"postgres://game:hunter2@SERVER/game\"", "starts with none of"),
        ("file:", "starts with none of"),
        ("$DATABASE_URL", "no shell has replaced"),
        ("sqlite:", "needs a path"),
        ("SQLite:// ", "needs a path"),
        ("sqlite:?mode=rwc", "needs a path"),
        ("sqlite:file:", "needs a path"),
        ("sqlite::memory", "would make a file"),
        ("sqlite:memory:", "would make a file"),
        ("sqlite://:Memory:?cache=shared", "would make a file"),
        ("postgres:game", "needs `//`"),
        ("postgres://game:hunter2@SERVER/game?ssl=true", "`sslmode=verify-full`"),
        ("postgres://SERVER/game?SSLMODE=require", "`SSLMODE`"),
        ("postgres://SERVER/game#?sslmode=require", "`%23`"),
        ("postgres://game:1?hunter2@SERVER/game", "`%3F`"),
        ("postgres://SERVER/game?sslrootcert=root.pem", "would not be used"),
        ("postgres://SERVER/game?sslmode=true", "true"),
        ("mysql://game:hunter2@SERVER/game?useSSL=true", "`sslmode=verify_identity`"),
        ("mariadb://SERVER/game?charset=utf8mb4&tls", "`tls`"),
        ("mysql://SERVER/game?ssl-mode=required&ssl-ca=root.pem", "would not be used"),
    ];
    for (url, cause) in cases {
        let url = url.replace("SERVER", &server.to_string());
        let error = Store::open(&url, DESCRIPTOR).await.unwrap_err();
        let message = error.to_string();
        assert_eq!(error.kind(), StoreErrorKind::Schema, "{url}: {message}");
        assert!(message.contains(cause) && !message.contains("hunter2"), "{url}: {message}");
    }
}

#[tokio::test]
async fn a_path_names_its_file() {
    let folder = tempfile::tempdir().unwrap();
    for (before, file) in [("", "a=b @c.db"), ("\u{feff} ", "100%.db"), ("SQLITE://", "game.db")] {
        let path = folder.path().join(file);
        Store::open(&format!("{before}{}\r\n", path.display()), DESCRIPTOR).await.unwrap();
        assert!(path.exists(), "{file}");
    }
}

/// The server's certificate is for its address, and is signed by the root in `XMLDEF_TLS_ROOT`.
async fn tls_checks_the_server_s_certificate(database: &Database) {
    let mode = if database.is("postgres") { "verify-full" } else { "verify_identity" };
    let url = format!("{}?sslmode={mode}", database.url);
    let error = Store::open(&url, DESCRIPTOR).await.unwrap_err();
    assert!(error.to_string().contains("UnknownIssuer"), "{error}");
    assert_eq!(error.kind(), StoreErrorKind::Schema);

    let url = format!("{url}&ssl-ca={}", variable("XMLDEF_TLS_ROOT"));
    player(&Store::open(&url, DESCRIPTOR).await.unwrap(), "ann").await;
    assert_eq!(database.avatars("name").await, ["ann"]);
}

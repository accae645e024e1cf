//! One suite, for each database.

mod failures;
mod migrations;
mod released;
mod rows;

use std::sync::atomic::{AtomicU32, Ordering};

use sqlx::{AnyConnection, AssertSqlSafe, Connection, Row};
use tempfile::TempDir;
use xmldef_rt::store::Store;
use xmldef_tests::realm::DESCRIPTOR;
use xmldef_tests::realm::entities::avatar::Avatar;

use crate::outside::variable;

macro_rules! suite {
    ($($module:ident::$test:ident,)*) => {
        suite!(@ sqlite, super::Database::sqlite(), cfg(test), $($module::$test)*);
        suite!(@ postgres, super::Database::on_server("XMLDEF_POSTGRES").await,
            ignore = "needs a PostgreSQL server, named by XMLDEF_POSTGRES", $($module::$test)*);
        suite!(@ mysql, super::Database::on_server("XMLDEF_MYSQL").await,
            ignore = "needs a MariaDB server, named by XMLDEF_MYSQL", $($module::$test)*);
    };
    (@ $name:ident, $database:expr, $attribute:meta, $($module:ident::$test:ident)*) => {
        mod $name {$(
            #[tokio::test(flavor = "multi_thread")]
            #[$attribute]
            async fn $test() {
                super::$module::$test(&$database).await;
            }
        )*}
    };
}

suite! {
    rows::entities_are_created_found_saved_and_deleted,
    rows::every_value_comes_back_or_is_refused_by_path,
    rows::a_save_writes_only_what_changed,
    rows::one_bad_row_fails_alone_and_keeps_its_changes,
    rows::flush_reports_the_failures_that_nobody_awaited,
    rows::a_stale_writer_gets_a_conflict,
    rows::random_values_make_the_round_trip,
    rows::any_legal_name_works,
    migrations::additions_and_wider_types_need_no_consent,
    migrations::renames_carry_the_data_over,
    migrations::a_renamed_property_leaves_its_name_to_another,
    migrations::a_server_that_runs_through_a_conversion_gets_a_conflict,
    migrations::what_is_removed_is_kept,
    migrations::a_narrower_type_needs_consent,
    migrations::what_would_fail_halfway_is_refused_first,
    failures::no_acknowledged_save_is_lost_to_kill_9,
    failures::a_database_that_goes_away_and_returns_loses_nothing,
    failures::an_interrupted_migration_can_be_run_again,
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs the corpus and both servers, named by XMLDEF_CORPUS, XMLDEF_POSTGRES and XMLDEF_MYSQL"]
async fn every_entity_of_the_corpus_makes_the_round_trip() {
    for list in crate::outside::corpus::accepted_projects() {
        let descriptor = xmldef_build::load(list).unwrap().descriptor;
        rows::round_trip(&Database::sqlite(), &descriptor).await;
        for server in ["XMLDEF_POSTGRES", "XMLDEF_MYSQL"] {
            rows::round_trip(&Database::on_server(server).await, &descriptor).await;
        }
    }
}

/// An empty database.
pub struct Database {
    url: String,
    _folder: Option<TempDir>,
}

impl Database {
    fn sqlite() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self {
            url: format!("sqlite:{}/game.db?mode=rwc", folder.path().display()),
            _folder: Some(folder),
        }
    }

    /// The variable holds the URL of some database on a server where we may make more.
    async fn on_server(name: &str) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let server = Self { url: variable(name), _folder: None };
        let name =
            format!("test_{:x}_{}", fastrand::u32(..), COUNT.fetch_add(1, Ordering::Relaxed));
        server.sql(&format!("CREATE DATABASE {name}")).await;
        Self { url: format!("{}/{name}", server.url.rsplit_once('/').unwrap().0), _folder: None }
    }

    fn is(&self, scheme: &str) -> bool {
        self.url.starts_with(scheme)
    }

    /// Another empty one of the same kind.
    async fn sibling(&self) -> Self {
        match self.url.split(':').next().unwrap() {
            "sqlite" => Self::sqlite(),
            scheme => Self::on_server(&format!("XMLDEF_{}", scheme.to_uppercase())).await,
        }
    }

    async fn store(&self) -> Store {
        Store::open(&self.url, DESCRIPTOR).await.unwrap()
    }

    async fn connect(&self) -> AnyConnection {
        sqlx::any::install_default_drivers();
        AnyConnection::connect(&self.url).await.unwrap()
    }

    /// The first column of what `sql` gives, as people would query it.
    async fn sql(&self, sql: &str) -> Vec<String> {
        let rows =
            sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all(&mut self.connect().await).await.unwrap();
        let text = |row: &sqlx::any::AnyRow| {
            (row.try_get::<i64, _>(0).map(|number| number.to_string()))
                .or_else(|_| row.try_get::<String, _>(0))
                .or_else(|_| {
                    row.try_get::<Vec<u8>, _>(0).map(|bytes| String::from_utf8(bytes).unwrap())
                })
        };
        rows.iter().map(|row| text(row).unwrap()).collect()
    }
}

fn avatar(name: &str) -> Avatar {
    let mut avatar = Avatar::default();
    avatar.cell.name = name.into();
    avatar
}

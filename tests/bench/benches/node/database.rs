//! A new database for each run, with its players.

use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tempfile::TempDir;
use xmldef_rt::store::Store;

use crate::game::{self, ACCOUNTS};
use crate::{Outcome, schema};

pub struct Database {
    pub url: String,
    home: Home,
}

enum Home {
    Sqlite(TempDir),
    Postgres { server: PgConnection, name: String },
}

impl Database {
    /// Makes a database on the PostgreSQL server at `postgres`, or else an SQLite file.
    pub async fn create(postgres: Option<&str>) -> Outcome<Self> {
        let database = match postgres {
            Some(url) => Self::on_postgres(url).await?,
            None => {
                let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
                let url = format!("sqlite:{}", folder.path().join("realm.db").display());
                Self { url, home: Home::Sqlite(folder) }
            }
        };
        let store = Store::open(&database.url, schema::DESCRIPTOR).await?;
        let mut transaction = store.transaction();
        for account in 0..ACCOUNTS {
            transaction.create(&game::new_avatar(account))?;
        }
        transaction.commit().await?;
        Ok(database)
    }

    async fn on_postgres(url: &str) -> Outcome<Self> {
        let name = format!("xmldef_bench_{}", fastrand::u32(..));
        let mut server = PgConnection::connect(url).await?;
        sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}")))
            .execute(&mut server)
            .await?;
        let (path, parameters) = url.split_at(url.find('?').unwrap_or(url.len()));
        let (host, _) = path.rsplit_once('/').ok_or("the URL names no database")?;
        let url = format!("{host}/{name}{parameters}");
        Ok(Self { url, home: Home::Postgres { server, name } })
    }

    pub async fn remove(self) -> Outcome {
        match self.home {
            Home::Sqlite(folder) => folder.close()?,
            Home::Postgres { mut server, name } => {
                let statement = format!("DROP DATABASE {name} WITH (FORCE)");
                sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut server).await?;
            }
        }
        Ok(())
    }
}

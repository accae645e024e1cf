//! An empty database of each kind, and a look into it.

use std::collections::BTreeMap;

use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Row};
use tempfile::TempDir;
use xmldef_rt::Message;

use crate::protocol::entities::avatar::base::{Deliver, Settle};

pub struct Database {
    pub url: String,
    connection: AnyConnection,
    _folder: Option<TempDir>,
}

/// What a row of the table `avatar` holds, in this release and in the last.
#[derive(Debug, PartialEq)]
pub struct StoredAvatar {
    pub name: String,
    pub level: i64,
    pub power: i64,
    pub gold: i64,
    pub bag: Vec<(String, i64)>,
    pub pose: [f64; 3],
}

/// The goods that there are at one moment.
#[derive(Default)]
pub struct Stock {
    /// The gold, and each item, in the avatars' rows and in the durable calls together.
    pub totals: BTreeMap<String, i64>,
    /// The method of each durable call.
    pub calls: Vec<String>,
}

impl Stock {
    fn add(&mut self, name: &str, count: i64) {
        if count != 0 {
            *self.totals.entry(name.into()).or_default() += count;
        }
    }
}

impl Database {
    pub async fn sqlite() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let url = format!("sqlite:{}/game.db?mode=rwc", folder.path().display());
        Self { connection: connect(&url).await, url, _folder: Some(folder) }
    }

    /// Makes one beside the database whose URL is in `variable`.
    pub async fn beside(variable: &str) -> Self {
        let url = std::env::var(variable).unwrap_or_else(|_| panic!("{variable} is not set"));
        let name = format!("game_{:x}", fastrand::u64(..));
        let create = sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}")));
        create.execute(&mut connect(&url).await).await.unwrap();
        let url = format!("{}/{name}", url.rsplit_once('/').unwrap().0);
        Self { connection: connect(&url).await, url, _folder: None }
    }

    pub async fn run(&mut self, sql: &str) -> Vec<AnyRow> {
        sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all(&mut self.connection).await.unwrap()
    }

    /// All of them, as one statement sees them.
    pub async fn avatars(&mut self) -> Vec<StoredAvatar> {
        let select = "SELECT name, level, combat_power, gold, CONCAT(bag, ''), _position_x, _position_z, _yaw \
                      FROM avatar ORDER BY _id";
        let mut avatars = Vec::new();
        for row in self.run(select).await {
            avatars.push(StoredAvatar {
                name: text(&row, 0),
                level: row.get(1),
                power: row.get(2),
                gold: row.get(3),
                bag: stacks(&text(&row, 4)),
                pose: [row.get(5), row.get(6), row.get(7)],
            });
        }
        avatars
    }

    /// How much gold there is, and how many of each item, in the avatars' rows.
    pub async fn totals(&mut self) -> BTreeMap<String, i64> {
        let mut stock = Stock::default();
        for avatar in self.avatars().await {
            stock.add("gold", avatar.gold);
            for (item, count) in avatar.bag {
                stock.add(&item, count);
            }
        }
        stock.totals
    }

    /// Counts what is in escrow too. It is one statement, and so one snapshot.
    pub async fn stock(&mut self) -> Stock {
        let select = "SELECT gold, CONCAT(bag, ''), '', NULL FROM avatar \
                      UNION ALL SELECT 0, '[]', method, arguments FROM _xmldef_calls";
        let mut stock = Stock::default();
        for row in self.run(select).await {
            stock.add("gold", row.get(0));
            for (item, count) in stacks(&text(&row, 1)) {
                stock.add(&item, count);
            }
            let method = text(&row, 2);
            let arguments = || row.get::<Vec<u8>, _>(3);
            let held = match method.as_str() {
                "" => continue,
                "base.settle" => Settle::decode(&arguments()).unwrap().held,
                "base.deliver" => Deliver::decode(&arguments()).unwrap().held,
                other => panic!("{other} is no durable method"),
            };
            stock.add("gold", held.gold.into());
            stock.add(&held.item, held.count.into());
            stock.calls.push(method);
        }
        stock
    }

    /// How many offers each avatar has accepted, by its name.
    pub async fn trades(&mut self) -> BTreeMap<String, i64> {
        let rows = self.run("SELECT name, trades FROM avatar").await;
        rows.iter().map(|row| (text(row, 0), row.get(1))).collect()
    }
}

async fn connect(url: &str) -> AnyConnection {
    sqlx::any::install_default_drivers();
    AnyConnection::connect(url).await.unwrap()
}

fn stacks(bag: &str) -> Vec<(String, i64)> {
    let mut stacks = Vec::new();
    for stack in serde_json::from_str::<Vec<serde_json::Value>>(bag).unwrap() {
        stacks.push((stack["name"].as_str().unwrap().into(), stack["count"].as_i64().unwrap()));
    }
    stacks
}

/// MySQL gives some texts as bytes.
fn text(row: &AnyRow, column: usize) -> String {
    row.try_get(column).unwrap_or_else(|_| String::from_utf8(row.get(column)).unwrap())
}

//! The one row in which a database keeps its catalog, and a migration that is under way.

use sea_query::{ColumnDef, Query};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::inspect::columns_of;
use crate::descriptor::tables::sql::name;
use crate::descriptor::tables::{CATALOG_TABLE, Catalog, ColumnType, Step};
use crate::store::driver::Connection;
use crate::store::error::{Result, StoreError};

/// The version of [`CatalogRecord`].
const FORMAT: u32 = 2;
/// The version that release 0.1 wrote.
pub(super) const FORMAT_1: u32 = 1;

const RECORD: &str = "record";
const STEPS_DONE: &str = "steps_done";

/// The JSON in the row.
#[derive(Serialize, Deserialize)]
pub(super) struct CatalogRecord {
    pub format: u32,
    pub catalog: Catalog,
    /// The columns that the last migration has still to drop.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cleanup: Vec<Step>,
    /// It is there while a migration runs on MySQL. The catalog is then empty.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub journal: Option<Journal>,
}

/// What it takes to undo a migration.
#[derive(Serialize, Deserialize)]
pub(super) struct Journal {
    /// The JSON that the row held before.
    pub previous: String,
    pub steps: Vec<Step>,
}

/// The row as it is stored.
pub(super) struct CatalogRow {
    pub json: String,
    /// How far a migration that is under way has come.
    pub step_count: usize,
}

impl CatalogRecord {
    pub fn new(catalog: Catalog) -> Self {
        Self { format: FORMAT, catalog, cleanup: Vec::new(), journal: None }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("it has no map whose keys are not text")
    }
}

impl CatalogRow {
    /// Reads the row, and first makes it in a new database.
    pub async fn read(connection: &mut Connection) -> Result<Self> {
        let database = connection.database;
        if columns_of(connection, CATALOG_TABLE).await?.is_empty() {
            let text = database.type_name(ColumnType::Text).unwrap_or_default();
            let mut create = database.new_table(CATALOG_TABLE);
            create.col(ColumnDef::new(STEPS_DONE).big_integer().not_null().primary_key());
            create.col(ColumnDef::new(RECORD).custom(name(text)));
            connection.run(&database.render(&create)).await?;
        }
        let mut select = Query::select();
        select.columns([STEPS_DONE, RECORD]).from(CATALOG_TABLE);
        if let Some(mut row) = connection.fetch(connection.statement(&select)).await?.pop() {
            return Ok(Self { step_count: row[0].integer() as usize, json: row.remove(1).text() });
        }
        let json = CatalogRecord::new(Catalog::default()).to_json();
        let mut insert = Query::insert();
        insert.into_table(CATALOG_TABLE).columns([STEPS_DONE, RECORD]);
        insert.values_panic([0_i64.into(), json.clone().into()]);
        connection.execute(connection.statement(&insert)).await?;
        Ok(Self { json, step_count: 0 })
    }

    pub fn record(&self) -> Result<CatalogRecord> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        match self.parse::<Header>()?.format {
            FORMAT_1 | FORMAT => self.parse(),
            format => Err(StoreError::schema(format_args!(
                "the database has the format {format}, which needs a newer xmldef"
            ))),
        }
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.json).map_err(|error| {
            StoreError::schema(format_args!("the table {CATALOG_TABLE} is damaged: {error}"))
        })
    }
}

/// Replaces the row's JSON, and sets its count of steps to 0.
pub(super) async fn write(connection: &mut Connection, json: &str) -> Result {
    let mut update = Query::update();
    update.table(CATALOG_TABLE).value(RECORD, json).value(STEPS_DONE, 0_i64);
    connection.execute(connection.statement(&update)).await.map(drop)
}

pub(super) async fn write_step_count(connection: &mut Connection, count: usize) -> Result {
    let mut update = Query::update();
    update.table(CATALOG_TABLE).value(STEPS_DONE, count as i64);
    connection.execute(connection.statement(&update)).await.map(drop)
}

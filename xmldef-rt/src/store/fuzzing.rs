//! What `tests/fuzz` asks of stored rows, with no database. Each check panics at a fault.

use serde_json::{Value, json};

use super::driver::value::SqlValue;
use super::row_id::RowId;
use super::table::value::to_mysql_float;
use super::table::{RetiredKeys, StoredTable};
use crate::descriptor::tables::sql::Database;
use crate::descriptor::tables::{Catalog, ColumnType, DatabaseSchema, Plan};
use crate::dynamic::DescriptorRegistry;

/// A column of a table, as one kind of database holds it.
pub struct Place<'a> {
    table: &'a StoredTable,
    database: Database,
    column: usize,
}

/// A schema's tables on each kind of database, and once more with all their columns packed.
pub struct Tables(Vec<(StoredTable, Database)>);

impl Tables {
    /// The tables that a new database would get.
    pub fn new(registry: &DescriptorRegistry) -> Self {
        let mut tables = Vec::new();
        for (database, is_packed) in [
            (Database::Sqlite, false),
            (Database::Postgres, false),
            (Database::Mysql, false),
            (Database::Postgres, true),
        ] {
            let schema = DatabaseSchema::new(registry.descriptor());
            let plan = Plan::new(&Catalog::default(), &schema, database.table_limits());
            let mut held = plan.catalog.tables;
            if is_packed {
                for column in held.iter_mut().flat_map(|table| &mut table.columns) {
                    column.column_type = ColumnType::Packed;
                }
            }
            for table in StoredTable::all(registry, schema, held, database) {
                tables.push((table, database));
            }
        }
        Self(tables)
    }

    /// Every column of every table.
    pub fn places(&self) -> Vec<Place<'_>> {
        let mut places = Vec::new();
        for (table, database) in &self.0 {
            for column in 0..table.columns.len() {
                places.push(Place { table, database: *database, column });
            }
        }
        places
    }
}

impl Place<'_> {
    /// The name of its property.
    pub fn property(&self) -> &str {
        self.table.columns[self.column].property()
    }

    /// The text that is stored for a property's `bytes`, if it is stored as one.
    pub fn stored_text(&self, bytes: &[u8]) -> Option<String> {
        match self.table.sql_value(self.column, bytes, &mut RetiredKeys::default()) {
            Ok(SqlValue::Text(text)) => Some(text),
            _ => None,
        }
    }

    /// A property's value that can be saved comes back as it was.
    pub fn save(&self, bytes: &[u8]) {
        let Ok(value) = self.table.sql_value(self.column, bytes, &mut RetiredKeys::default())
        else {
            return;
        };
        let row = self.row_of(value);
        let (loaded, _) = self.table.read_columns(RowId(1), &[self.column], row).unwrap();
        assert_eq!(self.json(&loaded[0]), self.json(bytes));
    }

    /// What was written by hand, as a text, a blob or a number, is refused or loads as a value that can be saved.
    pub fn load(&self, kind: u8, bytes: &[u8]) {
        let number = bytes.first_chunk().copied().unwrap_or_default();
        let value = match kind % 4 {
            0 => SqlValue::Text(String::from_utf8_lossy(bytes).into()),
            1 => SqlValue::Bytes(bytes.into()),
            2 => SqlValue::Integer(i64::from_le_bytes(number)),
            _ => SqlValue::Real(f64::from_le_bytes(number)),
        };
        let row = self.row_of(value);
        if let Ok((loaded, mut retired)) = self.table.read_columns(RowId(1), &[self.column], row) {
            let _ = self.table.sql_value(self.column, &loaded[0], &mut retired);
            self.save(&loaded[0]);
        }
    }

    /// As a text, since a `Value` takes 0 and -0 for one.
    fn json(&self, bytes: &[u8]) -> String {
        self.table.json(self.column, bytes).as_ref().map(Value::to_string).unwrap()
    }

    /// What a `SELECT` of the column gives once `value` is written.
    fn row_of(&self, value: SqlValue) -> Vec<SqlValue> {
        let column = &self.table.columns[self.column].column;
        match value {
            SqlValue::Text(text) if column.column_type == ColumnType::Packed => {
                vec![SqlValue::Text(json!({ &column.name: text }).to_string())]
            }
            SqlValue::Real(number) if self.database == Database::Mysql => {
                let (held, is_stand_in) = to_mysql_float(number);
                vec![SqlValue::Real(held), SqlValue::Integer(is_stand_in.into())]
            }
            value => vec![value],
        }
    }
}

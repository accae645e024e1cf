//! The tables that the store would make, for people to read.

use xmldef_descriptor::Descriptor;
use xmldef_descriptor::tables::sql::Database;
use xmldef_descriptor::tables::{Catalog, DatabaseSchema, Plan};

use super::common::{Generated, Generator, notice};

const FILES: [(&str, Database); 3] = [
    ("sqlite.sql", Database::Sqlite),
    ("postgres.sql", Database::Postgres),
    ("mysql.sql", Database::Mysql),
];

/// Writes `sqlite.sql`, `postgres.sql` and `mysql.sql` (feature `sql`).
///
/// They show the tables. The store makes those itself, and refuses any that it did not make.
///
/// ```
/// use xmldef_build::{Generator, SqlGenerator};
///
/// let descriptor = xmldef_build::load("templates/init/protocol/manifest.xml")?.descriptor;
/// assert_eq!(SqlGenerator::default().generate(&descriptor).errors, ["the schema has no entities, so it has no tables"]);
/// # Ok::<(), xmldef_build::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SqlGenerator {}

impl Generator for SqlGenerator {
    fn target(&self) -> &str {
        "sql"
    }

    fn generate(&self, descriptor: &Descriptor) -> Generated {
        let mut generated = Generated::default();
        match &descriptor.entities {
            None => generated.errors.push("the schema has no entities, so it has no tables".into()),
            Some(all) if all.is_client_profile() => {
                generated.errors.push("a client profile has no tables".into())
            }
            Some(_) => {
                let schema = DatabaseSchema::new(descriptor);
                for (file, database) in FILES {
                    let header = format!(
                        "-- {}\n-- {file}: to be read. The store makes these tables itself.\n",
                        notice(descriptor)
                    );
                    let plan = Plan::new(&Catalog::default(), &schema, database.table_limits());
                    generated.add_file(file, header + &statements(&plan, database));
                }
            }
        }
        generated
    }
}

fn statements(plan: &Plan, database: Database) -> String {
    let mut text = String::new();
    for (entity, reason) in &plan.excesses {
        text += &format!("-- The store refuses {entity}: {reason}.\n");
    }
    for sql in plan.steps.iter().filter_map(|step| database.statement(step)) {
        text += &lay_out(&sql);
    }
    text
}

/// One column a line. Names are identifiers, so they hold none of these pieces.
fn lay_out(sql: &str) -> String {
    if !sql.starts_with("CREATE TABLE") {
        return format!("{sql};\n");
    }
    let lines = sql.replacen("( ", "(\n    ", 1).replace(", ", ",\n    ").replace(" )", "\n)");
    format!("\n{lines};\n")
}

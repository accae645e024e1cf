//! The tables that the store would make, for people to read.

use xmldef_rt::__private::storage::{Catalog, Database, Plan, Wanted};
use xmldef_rt::descriptor::Descriptor;

use super::{Generated, Generator, notice};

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
                let steps = Plan::new(&Catalog::default(), &Wanted::all(descriptor)).steps;
                for (file, database) in FILES {
                    let statements = steps
                        .iter()
                        .filter_map(|step| database.statement(step))
                        .map(|sql| lay_out(&sql));
                    let header = format!(
                        "-- {}\n-- {file}: to be read. The store makes these tables itself.\n",
                        notice(descriptor)
                    );
                    generated.add_file(file, header + &statements.collect::<String>());
                }
            }
        }
        generated
    }
}

/// One column a line. Names are identifiers, so they hold none of these pieces.
fn lay_out(sql: &str) -> String {
    match sql.starts_with("CREATE TABLE") {
        true => format!(
            "\n{};\n",
            sql.replacen("( ", "(\n    ", 1).replace(", ", ",\n    ").replace(" )", "\n)")
        ),
        false => format!("{sql};\n"),
    }
}

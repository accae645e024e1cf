//! `entities.ts`: a type for each replica, the tables from which the run time builds them, and
//! the `Replicas` that knows both.

mod holder;
mod tables;
mod types;

use super::code::Code;
use super::file::File;
use super::schema::Schema;
use crate::generate::common::Generated;
use holder::Holders;

const REPLICAS: &str = r#"
/** The replica of any entity, or with a name, of that entity or one of its heirs. */
export type Replica<Kind extends keyof Kinds = keyof Kinds> = Kinds[Kind];

/** The entities in a client's view. */
export class Replicas extends BaseReplicas<Kinds> {
/** Make them before `client` connects. They last through its reconnects. */
constructor(client: Client, options: ReplicaOptions = {}) {
super(schema, client, options);
}
}"#;

/// Whether clients see any entity.
pub(super) fn are_seen(schema: &Schema<'_>) -> bool {
    !schema.descriptor.definitions().is_empty()
}

pub(super) fn add_file(schema: &Schema<'_>, generated: &mut Generated) {
    let Some(all) = schema.descriptor.entities.as_ref().filter(|_| are_seen(schema)) else {
        return;
    };
    let file = File::new(schema, "entities.ts");
    file.import("type { Client }", "client.ts");
    file.import("{ BaseReplicas, type ReplicaOptions }", "runtime/entities/replicas.ts");
    let holders = Holders::new(schema, all);

    let mut code = Code::default();
    types::add(&file, &holders, &mut code);
    code.lines(REPLICAS);
    tables::add(&file, &holders, all, &mut code);
    file.finish(code, generated);
}

//! The TypeScript run time, which is written out beside the generated code.

use super::entities;
use super::schema::Schema;
use crate::generate::common::{Generated, header};

macro_rules! sources {
    ($($path:literal,)*) => { &[$(($path, include_str!(concat!("../../../runtimes/typescript/", $path))),)*] };
}

const SOURCES: &[(&str, &str)] = sources![
    "codec/errors.ts",
    "codec/message.ts",
    "codec/reader.ts",
    "codec/text.ts",
    "codec/values.ts",
    "codec/writer.ts",
    "json/containers.ts",
    "json/parser.ts",
    "json/scalars.ts",
    "messages.ts",
    "validation/rules.ts",
];

const CONNECTION_SOURCES: &[(&str, &str)] = sources![
    "connection.ts",
    "connection/bytes.ts",
    "connection/client.ts",
    "connection/deadline.ts",
    "connection/entity-port.ts",
    "connection/frame.ts",
    "connection/heartbeat.ts",
    "connection/hello.ts",
    "connection/link.ts",
    "connection/listeners.ts",
    "connection/options.ts",
    "connection/our-calls.ts",
    "connection/pacer.ts",
    "connection/platform.ts",
    "connection/protocol.ts",
    "connection/reconnect.ts",
    "connection/session.ts",
    "connection/socket.ts",
    "connection/status.ts",
    "connection/stream.ts",
    "connection/their-calls.ts",
    "connection/timers.ts",
];

const ENTITY_SOURCES: &[(&str, &str)] = sources![
    "entities.ts",
    "entities/batch.ts",
    "entities/calls.ts",
    "entities/clock.ts",
    "entities/held.ts",
    "entities/numbering.ts",
    "entities/patch.ts",
    "entities/pose.ts",
    "entities/refusal.ts",
    "entities/replica.ts",
    "entities/replicas.ts",
    "entities/schema.ts",
    "entities/track.ts",
    "entities/view.ts",
];

pub(super) fn add_files(schema: &Schema<'_>, generated: &mut Generated) {
    let for_entities = if entities::are_seen(schema) { ENTITY_SOURCES } else { &[] };
    for (path, source) in SOURCES.iter().chain(CONNECTION_SOURCES).chain(for_entities) {
        generated.add_file(format!("runtime/{path}"), header(schema.descriptor) + source);
    }
}

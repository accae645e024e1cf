//! The TypeScript run time, which is written out beside the generated code.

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
    "codec/words.ts",
    "codec/writer.ts",
    "json/containers.ts",
    "json/parser.ts",
    "json/scalars.ts",
    "messages.ts",
    "validation/rules.ts",
];

pub(super) fn add_files(schema: &Schema<'_>, generated: &mut Generated) {
    for (path, source) in SOURCES {
        generated.add_file(format!("runtime/{path}"), header(schema.descriptor) + source);
    }
}

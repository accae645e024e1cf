//! Two files for each module: its public types in `messages`, and their functions in `codecs`.
//!
//! A bundler that cannot see into `export * as` keeps all of a file in `messages`. So that file
//! holds only what users name, and the client imports from `codecs`.

pub(super) mod codecs;
mod json;
mod read;
mod slot;
mod types;
mod validate;
mod write;

use super::file::File;
use super::schema::Schema;
use crate::generate::common::Generated;

pub(super) fn add_files(schema: &Schema<'_>, generated: &mut Generated) {
    for module in &schema.modules {
        let file = File::new(schema, format!("messages/{}", module.file));
        let code = types::module(&file, module);
        file.finish(code, generated);

        let file = File::new(schema, format!("codecs/{}", module.file));
        let code = codecs::module(&file, module);
        if !code.is_empty() {
            file.finish(code, generated);
        }
    }
}

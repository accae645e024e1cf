//! Each module's public types and functions in `messages`, and the code behind them in `codecs`.
//!
//! A bundler that cannot see into `export * as` keeps all of a file in `messages`. So those files
//! hold only what users name, and the client imports from `codecs`.

pub(super) mod codecs;
mod functions;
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

        for body in module.declarations.iter().filter_map(|declaration| declaration.as_struct()) {
            let file = File::new(schema, format!("messages/{}", schema.struct_file(body.ty)));
            let code = functions::structure(&file, body);
            file.finish(code, generated);
        }

        let file = File::new(schema, format!("codecs/{}", module.file));
        let code = codecs::module(&file, module);
        if !code.is_empty() {
            file.finish(code, generated);
        }
    }
}

//! The client profile as TypeScript: ES modules with no dependency, and their run time.

mod client;
mod code;
mod entities;
mod file;
mod messages;
mod names;
mod runtime;
mod schema;
mod values;

use xmldef_descriptor::Descriptor;
use xmldef_descriptor::resolved::Model;

use super::common::{Generated, Generator, without_repeats};
use code::Code;
use file::File;
use schema::Schema;

/// Writes a TypeScript client that needs nothing but itself (feature `typescript`).
///
/// ```
/// use xmldef_build::{Generator, TypeScriptGenerator};
///
/// let descriptor = xmldef_build::load("templates/init/protocol/manifest.xml")?.descriptor;
/// let files = TypeScriptGenerator::default().generate(&descriptor).files;
/// assert!(files.iter().any(|file| file.path == "messages/avatar.ts"));
/// # Ok::<(), xmldef_build::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TypeScriptGenerator {}

impl Generator for TypeScriptGenerator {
    fn target(&self) -> &str {
        "typescript"
    }

    fn generate(&self, full: &Descriptor) -> Generated {
        let profile = crate::package::client_profile(full);
        let descriptor = without_repeats(&profile);
        let model = Model::new(&descriptor);
        let schema = Schema::new(&model);
        let mut generated = Generated::default();
        messages::add_files(&schema, &mut generated);
        client::add_file(&schema, &mut generated);
        entities::add_file(&schema, &mut generated);
        runtime::add_files(&schema, &mut generated);
        add_index(&schema, &mut generated);
        generated
    }
}

/// Each value that this exports is in `names::TOP_LEVEL`, which keeps modules off its name.
fn add_index(schema: &Schema<'_>, generated: &mut Generated) {
    let mut code = Code::default();
    for module in &schema.modules {
        code.line(format!(r#"export * as {} from "./messages/{}";"#, module.name, module.file));
    }
    code.line(r#"export { CodecError, ValidationError } from "./runtime/messages.ts";"#);
    code.line(
        r#"export type { Init, Limits, MessageCodec, MessageType } from "./runtime/messages.ts";"#,
    );
    code.line(r#"export { Client, isDeclared, routes } from "./client.ts";"#);
    code.line(r#"export * from "./runtime/connection.ts";"#);
    if entities::are_seen(schema) {
        code.line(r#"export { type Replica, Replicas } from "./entities.ts";"#);
        code.line(r#"export * from "./runtime/entities.ts";"#);
    }
    File::new(schema, "index.ts").finish(code, generated);
}

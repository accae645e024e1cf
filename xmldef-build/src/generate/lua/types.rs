//! `types.lua`: the run time's functions and the schema's types, for the language server.

use askama::Template;
use xmldef_descriptor::resolved::{self, Model};

use super::classes;
use super::lineage::Lineage;
use super::syntax::{Declaration, annotation, comment, field, literal};
use crate::generate::common::render;

#[derive(Template)]
#[template(path = "lua/types.lua", escape = "none")]
struct TypesFile<'a> {
    header: &'a str,
    has_entities: bool,
    declarations: Vec<Declaration>,
}

pub(super) fn types_file<'a>(model: &Model<'a>, lineage: &Lineage<'a>, header: &str) -> String {
    let mut declarations: Vec<_> = model.declarations().iter().map(declaration).collect();
    declarations.extend(classes::declarations(model, lineage));
    let has_entities = model.descriptor().entities.is_some();
    render(&TypesFile { header, has_entities, declarations })
}

fn declaration(declared: &resolved::Declaration<'_>) -> Declaration {
    let name = &declared.ty().full_name;
    let mut lines = Vec::new();
    match declared {
        resolved::Declaration::Struct(body) => {
            lines.push(format!("class {name}"));
            lines.extend(body.fields.iter().map(field));
        }
        resolved::Declaration::Enum(items) => {
            let mut choices: Vec<_> =
                items.definition.values.iter().map(|item| literal(&item.name)).collect();
            if !items.definition.closed {
                choices.push("integer".into());
            }
            lines.push(format!("alias {name} {}", choices.join("|")));
        }
        resolved::Declaration::Alias(alias) => {
            lines.push(format!("alias {name} {}", annotation(&alias.target)))
        }
    }
    Declaration { doc: comment(declared.ty().doc.as_deref()), lines }
}

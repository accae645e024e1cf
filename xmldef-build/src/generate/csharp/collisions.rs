//! Names of the schema that would be one name in C#.

use std::collections::HashMap;

use xmldef_descriptor::resolved::{Declaration, Model};

use super::names::{module_of, pascal, type_name};

/// The compiler finds these in XML, and with their places. A descriptor file may still have them.
pub(super) fn find(model: &Model<'_>) -> Vec<String> {
    let descriptor = model.descriptor();
    let mut errors = Vec::new();
    let modules = descriptor.modules.iter().map(|module| recased(&module.name));
    check("modules", modules.collect(), &mut errors);
    let methods = descriptor.methods.iter().map(|method| recased(&method.full_name));
    check("methods", methods.collect(), &mut errors);

    let mut types = Vec::new();
    for declaration in model.declarations() {
        let ty = declaration.ty();
        if !matches!(declaration, Declaration::Alias(_)) {
            types.push((&*ty.full_name, format!("{}.{}", module_of(ty), type_name(ty))));
        }
    }
    check("types", types, &mut errors);

    for declaration in model.declarations() {
        let mut members = Vec::new();
        match declaration {
            Declaration::Struct(body) => {
                members.extend(body.fields.iter().map(|field| recased(field.name)));
                members.extend(body.oneofs.iter().map(|oneof| recased(oneof.name)));
            }
            Declaration::Enum(items) => {
                members.extend(items.definition.values.iter().map(|item| recased(&item.name)))
            }
            Declaration::Alias(_) => {}
        }
        check(&format!("members of `{}`", declaration.ty().full_name), members, &mut errors);
    }
    errors
}

fn recased(name: &str) -> (&str, String) {
    (name, pascal(name))
}

/// `names` are those of one scope, each with what it becomes.
fn check(what: &str, names: Vec<(&str, String)>, errors: &mut Vec<String>) {
    let mut seen = HashMap::new();
    for (name, mapped) in names {
        if let Some(first) = seen.insert(mapped.clone(), name) {
            errors
                .push(format!("the {what} `{first}` and `{name}` would both be `{mapped}` in C#"));
        }
    }
}

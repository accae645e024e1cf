//! Names of the schema that would be one name in C#.

use std::collections::HashMap;

use xmldef_rt::descriptor::{Definition, Descriptor};

use super::names::{module_of, pascal, type_name};

/// The compiler finds these in XML, and with their places. A descriptor file may still have them.
pub(super) fn find(descriptor: &Descriptor) -> Vec<String> {
    let mut errors = Vec::new();
    let mut check = |what: &str, names: &mut dyn Iterator<Item = (String, &str)>| {
        let mut seen = HashMap::new();
        for (mapped, name) in names {
            if let Some(first) = seen.insert(mapped.clone(), name) {
                errors.push(format!(
                    "the {what} `{first}` and `{name}` would both be `{mapped}` in C#"
                ));
            }
        }
    };
    check(
        "modules",
        &mut descriptor.modules.iter().map(|module| (pascal(&module.name), &*module.name)),
    );
    check(
        "methods",
        &mut descriptor
            .methods
            .iter()
            .map(|method| (pascal(&method.full_name), &*method.full_name)),
    );
    let types = descriptor.types.iter().filter(|ty| !matches!(ty.definition, Definition::Alias(_)));
    check(
        "types",
        &mut types.map(|ty| (format!("{}.{}", module_of(ty), type_name(ty)), &*ty.full_name)),
    );
    for ty in &descriptor.types {
        let names: Vec<_> = match &ty.definition {
            Definition::Struct(body) => body
                .fields
                .iter()
                .map(|field| &field.name)
                .chain(body.oneofs.iter().map(|oneof| &oneof.name))
                .collect(),
            Definition::Enum(body) => body.values.iter().map(|item| &item.name).collect(),
            _ => continue,
        };
        check(
            &format!("members of `{}`", ty.full_name),
            &mut names.into_iter().map(|name| (pascal(name), &**name)),
        );
    }
    errors
}

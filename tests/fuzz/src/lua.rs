//! What the targets share that edit Lua's values.

use std::collections::BTreeSet;

use xmldef_rt::descriptor::{Definition, Descriptor};
use xmldef_rt::lua::mlua::{Lua, Result, Table};

/// The names of the fields and the items in `descriptor`.
pub fn words(descriptor: &Descriptor) -> Vec<&str> {
    let mut words = BTreeSet::from(["__xmldef_unknown"]);
    for ty in &descriptor.types {
        match &ty.definition {
            Definition::Struct(fields) => {
                words.extend(fields.fields.iter().map(|field| &*field.name))
            }
            Definition::Enum(items) => words.extend(items.values.iter().map(|item| &*item.name)),
            _ => {}
        }
    }
    words.into_iter().collect()
}

/// Sets the global `edits` to the module of that name.
pub fn add_edits(lua: &Lua, descriptor: &Descriptor) -> Result<()> {
    let edits: Table = lua.load(include_str!("edits.lua")).call(words(descriptor))?;
    lua.globals().set("edits", edits)
}

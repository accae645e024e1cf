//! The stream from which the engine's clients learn the definitions.

use xmldef_descriptor::Side;

use super::Module;
use super::rows::{MethodRow, TO_CLIENTS, alias};
use super::types::TypeTable;
use crate::frontend::entities::model::Form;
use crate::source::Order;

/// What every entity has: its name, utype, flags and type id.
const IMPLICIT_PROPERTIES: [(&str, usize, u32, usize); 3] =
    [("position", 40000, 4, 20), ("direction", 40001, 4, 20), ("spaceID", 40002, 2, 4)];

#[derive(Default)]
struct Stream(Vec<u8>);

impl Stream {
    fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    fn short(&mut self, number: usize) -> &mut Self {
        self.raw(&(number as u16).to_le_bytes())
    }

    fn text(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.raw(text.as_ref()).raw(&[0])
    }
}

/// The body of `Client_onImportClientEntityDef`.
pub(super) fn stream(modules: &[Module], types: &TypeTable) -> Vec<u8> {
    let mut stream = Stream::default();
    let rows = types.rows();
    stream.short(rows.len());
    for (id, row) in rows {
        stream.short(id).text(row.kind_name()).text(&row.alias.1);
        match row.ty().map(|ty| &ty.form) {
            Some(Form::Array { item, .. }) => {
                stream.short(item.id);
            }
            Some(Form::Dict(dict)) => {
                stream
                    .raw(&[dict.keys.len() as u8])
                    .text(dict.implemented_by.as_deref().unwrap_or_default());
                for (_, key) in &dict.keys {
                    stream.text(&key.name.bytes).short(key.ty.id);
                }
            }
            _ => {}
        }
    }
    for module in modules.iter().filter(|module| module.definition.facts.has(Side::Client)) {
        import_module(module, &mut stream);
    }
    stream.0
}

fn import_module(Module { definition, members, .. }: &Module, stream: &mut Stream) {
    let mut properties = Vec::new();
    for row in &members.properties {
        if row.flags & TO_CLIENTS != 0 {
            properties.push(row);
        }
    }
    properties.order_by_key(|row| &row.name.bytes);
    let methods = [
        listed_methods(&members.methods, Side::Client),
        listed_methods(&members.methods, Side::Base),
        listed_methods(&members.methods, Side::Cell),
    ];

    stream.text(&definition.name.bytes).short(definition.facts.engine_id.unwrap_or(0).into());
    stream.short(IMPLICIT_PROPERTIES.len() + properties.len());
    for list in &methods {
        stream.short(list.len());
    }
    for ((name, utype, flags, type_id), alias) in IMPLICIT_PROPERTIES.into_iter().zip(1_i16..) {
        let alias = if members.has_property_aliases { alias } else { -1 };
        stream
            .short(utype)
            .raw(&flags.to_le_bytes())
            .raw(&alias.to_le_bytes())
            .text(name)
            .text("")
            .short(type_id);
    }
    for row in properties {
        stream
            .short(row.ids.id.into())
            .raw(&row.flags.to_le_bytes())
            .raw(&alias(row.ids).to_le_bytes());
        stream
            .text(&row.name.bytes)
            .text(row.default.as_ref().map_or(&[][..], |default| &default.bytes))
            .short(row.type_id);
    }
    for row in methods.concat() {
        stream
            .short(row.ids.id.into())
            .raw(&alias(row.ids).to_le_bytes())
            .text(&row.name.bytes)
            .raw(&[row.type_ids.len() as u8]);
        for type_id in &row.type_ids {
            stream.short(*type_id);
        }
    }
}

/// The methods of `side` that clients know of, in the order of their names.
fn listed_methods(all: &[MethodRow], side: Side) -> Vec<&MethodRow> {
    let mut methods = Vec::new();
    for row in all {
        if row.side == side && (row.is_exposed || side == Side::Client) {
            methods.push(row);
        }
    }
    methods.order_by_key(|row| &row.name.bytes);
    methods
}

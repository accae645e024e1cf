//! A replica's properties: their first values, and the methods that decode them.

use std::collections::HashMap;

use xmldef_descriptor::resolved::{Field, InitialValue, ValueType};

use crate::generate::common::naming::UniqueNames;
use crate::generate::csharp::code::{Code, attributes};
use crate::generate::csharp::schema::Schema;
use crate::generate::csharp::{names, read};

pub(super) struct Property<'a> {
    pub spelling: &'a str,
    pub attributes: String,
    pub name: String,
    pub held: String,
    pub initial: String,
    /// The name of the method that decodes it.
    pub reader: String,
}

/// The methods that decode properties. Properties of one name and type share one.
#[derive(Default)]
pub(super) struct Readers<'a> {
    pub all: Vec<Reader>,
    /// Where each stands in `all`, by its property's name and its body.
    positions: HashMap<(&'a str, String), usize>,
    names: UniqueNames,
}

pub(super) struct Reader {
    pub held: String,
    pub name: String,
    pub body: String,
}

impl<'a> Property<'a> {
    pub fn new(
        schema: &Schema<'a>,
        class: &str,
        property: &'a xmldef_descriptor::Property,
        readers: &mut Readers<'a>,
    ) -> Self {
        let field = schema.model.property(property);
        let summary = format!("The property <c>{}</c>.", field.name);
        Self {
            spelling: field.name,
            attributes: attributes(field.doc, &summary, field.is_deprecated),
            name: names::replica_member(class, field.name),
            held: schema.spell_field(&field),
            initial: initial(schema, &field, schema.model.initial_value(&field).as_ref()),
            reader: readers.name_for(schema, &field),
        }
    }
}

impl<'a> Readers<'a> {
    fn name_for(&mut self, schema: &Schema<'_>, field: &Field<'a>) -> String {
        let held = schema.spell_field(field);
        let body = Code::body(|code| {
            code.line(format!("{held} value = {};", initial(schema, field, None)));
            read::property(schema, field, "value", code);
            code.line("return value;");
        });
        let position = *self.positions.entry((field.name, body.clone())).or_insert(self.all.len());
        if position == self.all.len() {
            let name = self.names.claim(&format!("Read{}", names::pascal(field.name)));
            self.all.push(Reader { held, name, body });
        }
        self.all[position].name.clone()
    }
}

/// A property or a dict's key, which is zero if it has no `given` value.
fn initial(schema: &Schema<'_>, field: &Field<'_>, given: Option<&InitialValue<'_>>) -> String {
    match given {
        None | Some(InitialValue::Unset) if field.is_optional() => "null".into(),
        Some(given) => value(schema, &field.value_type, given),
        None if field.value_type.is_number() || field.value_type.is_byte_string() => {
            schema.zero(&field.value_type)
        }
        None => format!("new {}()", schema.spell(&field.value_type)),
    }
}

fn value(schema: &Schema<'_>, value_type: &ValueType<'_>, given: &InitialValue<'_>) -> String {
    let assignment = |owner, key: &Field<'_>, given| {
        let member = names::member(&names::type_name(owner), key.name);
        format!("{member} = {}", initial(schema, key, Some(given)))
    };
    let mut contents = Vec::new();
    match (value_type.unwrapped(), given) {
        (ValueType::Nullable { wrapper, .. }, _) => {
            let key = &schema.model.structure(wrapper.type_id).fields[0];
            contents.push(assignment(wrapper, key, given));
        }
        (_, InitialValue::Constant(constant)) => return schema.constant(constant, value_type),
        (ValueType::List { item, .. }, InitialValue::List(items)) => {
            contents.extend(items.iter().map(|given| value(schema, item, given)));
        }
        (ValueType::Struct(ty), InitialValue::Struct(values)) => {
            for (key, given) in schema.model.structure(ty.type_id).fields.iter().zip(values) {
                if let Some(given) = given {
                    contents.push(assignment(ty, key, given));
                }
            }
        }
        (_, InitialValue::Unset | InitialValue::List(_) | InitialValue::Struct(_)) => {
            unreachable!("an initial value is read against its type")
        }
    }
    if contents.is_empty() {
        format!("new {}()", schema.spell(value_type))
    } else {
        format!("new {} {{ {} }}", schema.spell(value_type), contents.join(", "))
    }
}

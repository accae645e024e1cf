//! One file for each struct and enum.

use std::collections::HashSet;

use askama::Template;
use xmldef_descriptor::Type;
use xmldef_descriptor::resolved::{Declaration, Enum, Field, Oneof, Presence, Struct};

use super::code::{Code, attributes};
use super::names;
use super::schema::{OBJECT_BYTES, Schema, helper_name};
use super::{read, reset, validate, write};
use crate::generate::common::{Generated, Paths, render};

/// The roles of an enum's helper classes.
pub(super) const CLOSED: &str = "Items";
pub(super) const ERROR: &str = "Error";

/// The property that holds what a `keepUnknown` struct does not declare.
pub(super) const UNKNOWN: &str = "XmldefUnknownFields";

#[derive(Template)]
#[template(path = "csharp/Message.cs", escape = "none")]
struct File<'a> {
    preamble: &'a str,
    namespace: String,
    enumeration: Option<Enumeration>,
    dto: Option<Dto>,
}

struct Enumeration {
    doc: String,
    name: String,
    items: Vec<Item>,
    closed_reader: Option<String>,
}

struct Item {
    attributes: String,
    name: String,
    number: i32,
}

struct Dto {
    doc: String,
    modifiers: &'static str,
    name: String,
    full_name: String,
    members: Vec<String>,
    /// A C# struct takes none.
    heap_bytes: Option<usize>,
    /// The expression that describes it, if it is the `error` of a route or a method.
    description: Option<String>,
    write: String,
    read: String,
    reset: String,
    /// Only a struct that has rules, or holds one that has, checks any.
    validate: Option<String>,
}

/// A field, and the name of the C# property that holds it.
pub(super) struct Property<'a> {
    pub field: &'a Field<'a>,
    pub name: String,
}

/// What a class is made from: a struct, or the message in which an enum travels as an error.
struct Class<'a> {
    ty: &'a Type,
    name: String,
    fields: &'a [Field<'a>],
    oneofs: &'a [Oneof<'a>],
    keeps_unknown: bool,
    has_rules: bool,
    /// The name of the enum of each oneof.
    case_enums: Vec<String>,
}

pub(super) fn add_files(schema: &Schema<'_>, generated: &mut Generated) {
    let errors: HashSet<_> = schema.model.declared_errors().iter().map(|ty| ty.type_id).collect();
    let preamble = schema.preamble();
    let mut paths = Paths::default();
    for declaration in schema.model.declarations() {
        let ty = declaration.ty();
        let is_error = errors.contains(&ty.type_id);
        let mut file = File {
            preamble: &preamble,
            namespace: schema.namespace_of(ty),
            enumeration: None,
            dto: None,
        };
        match declaration {
            Declaration::Struct(body) => file.dto = Some(structure(schema, body, is_error)),
            Declaration::Enum(items) => {
                file.enumeration = Some(enumeration(items));
                file.dto = is_error.then(|| error_wrapper(schema, items));
            }
            // C# has no aliases that other files can see.
            Declaration::Alias(_) => continue,
        }
        let folder = paths.child("Messages", &names::module_of(ty));
        generated.add_file(paths.child(&folder, &names::type_name(ty)) + ".cs", render(&file));
    }
}

fn structure(schema: &Schema<'_>, body: &Struct<'_>, is_error: bool) -> Dto {
    let name = names::type_name(body.ty);
    let class = Class {
        ty: body.ty,
        case_enums: names::case_enums(&name, &body.fields, &body.oneofs),
        name,
        fields: &body.fields,
        oneofs: &body.oneofs,
        keeps_unknown: body.definition.keep_unknown,
        has_rules: body.has_rules,
    };
    Dto { description: is_error.then(|| class.description()), ..class.dto(schema) }
}

fn error_wrapper(schema: &Schema<'_>, items: &Enum<'_>) -> Dto {
    let class = Class {
        ty: items.ty,
        name: helper_name(items.ty, ERROR),
        fields: &[items.as_field()],
        oneofs: &[],
        keeps_unknown: false,
        has_rules: false,
        case_enums: Vec::new(),
    };
    let doc = attributes(None, "The enum as a route's error.", false);
    Dto { doc, modifiers: "internal sealed class", ..class.dto(schema) }
}

fn enumeration(declared: &Enum<'_>) -> Enumeration {
    let Enum { ty, definition, .. } = declared;
    let items = definition.values.iter().map(|item| Item {
        attributes: attributes(
            item.doc.as_deref(),
            &format!("The item <c>{}</c>.", item.name),
            item.deprecated,
        ),
        name: names::pascal(&item.name),
        number: item.value,
    });
    Enumeration {
        doc: attributes(ty.doc.as_deref(), &format!("The enum <c>{}</c>.", ty.full_name), false),
        name: names::type_name(ty),
        items: items.collect(),
        closed_reader: definition.closed.then(|| helper_name(ty, CLOSED)),
    }
}

impl Class<'_> {
    fn dto(&self, schema: &Schema<'_>) -> Dto {
        let mut properties = Vec::new();
        for field in self.fields {
            properties.push(Property { field, name: names::member(&self.name, field.name) });
        }
        let mut members: Vec<_> =
            properties.iter().map(|property| self.property(schema, property)).collect();
        for (oneof, cases) in self.oneofs.iter().zip(&self.case_enums) {
            members.push(self.oneof(oneof, cases));
        }
        if self.keeps_unknown {
            let summary =
                "What was received that this schema does not declare. It is written back.";
            let doc = attributes(None, summary, false);
            let empty = "new Rt::XmldefBuffer(Sys::Array.Empty<byte>())";
            members.push(format!("{doc}\npublic Rt::XmldefBuffer {UNKNOWN} {{ get; }} = {empty};"));
        }
        let is_value = schema.is_value(self.ty);
        Dto {
            doc: attributes(
                self.ty.doc.as_deref(),
                &format!("The struct <c>{}</c>.", self.ty.full_name),
                false,
            ),
            modifiers: if is_value {
                "public partial struct"
            } else {
                "public sealed partial class"
            },
            name: self.name.clone(),
            full_name: self.ty.full_name.clone(),
            members,
            heap_bytes: (!is_value).then(|| OBJECT_BYTES + schema.fields_size(self.fields)),
            description: None,
            write: write::body(schema, &properties, self.keeps_unknown),
            read: read::body(schema, &properties, self.keeps_unknown),
            reset: reset::body(schema, &properties, self.keeps_unknown),
            validate: self.has_rules.then(|| validate::body(schema, &properties)),
        }
    }

    fn description(&self) -> String {
        let mut arguments = format!("\"{}\"", self.ty.full_name);
        for field in self.fields {
            arguments +=
                &format!(", (\"{}\", {})", field.name, names::member(&self.name, field.name));
        }
        format!("Rt::ErrorText.Of({arguments})")
    }

    fn property(&self, schema: &Schema<'_>, property: &Property<'_>) -> String {
        let Property { field, name } = property;
        let value_type = &field.value_type;
        let doc = attributes(field.doc, &format!("Field {}.", field.id), field.is_deprecated);
        let held = schema.spell(value_type);
        let automatic = format!("{doc}\npublic {held} {name} {{ get; set; }}");
        match &field.presence {
            Presence::Oneof(position) => {
                let accessors = self.member_accessors(property, *position);
                format!("private {held}? _{name};\n\n{doc}\npublic {held}? {name}\n{accessors}")
            }
            Presence::Optional => format!("{doc}\npublic {held}? {name} {{ get; set; }}"),
            Presence::Default(default) => {
                format!("{automatic} = {};", schema.constant(default, value_type))
            }
            Presence::Implicit | Presence::Always => {
                let zero = schema.zero(value_type);
                if schema.is_object(value_type) {
                    format!("{automatic} = new();")
                } else if !value_type.is_byte_string() {
                    automatic
                } else if schema.is_value(self.ty) {
                    // A C# struct starts with null there.
                    let accessors = format!("get => _{name} ?? {zero}; set => _{name} = value;");
                    format!(
                        "private {held}? _{name};\n\n{doc}\npublic {held} {name} {{ {accessors} }}"
                    )
                } else {
                    format!("{automatic} = {zero};")
                }
            }
        }
    }

    /// The getter and the setter of a member of the oneof at `position`.
    fn member_accessors(&self, property: &Property<'_>, position: usize) -> String {
        let name = &property.name;
        let which = names::member(&self.name, self.oneofs[position].name);
        let cases = &self.case_enums[position];
        let case = format!("{cases}.{}", names::case(property.field.name));
        Code::body(|code| {
            code.line(format!("get => {which} == {case} ? _{name} : null;"));
            code.block("set", |code| {
                code.line(format!("_{name} = value;"));
                code.line(format!("if (value != null) {which} = {case};"));
                code.line(format!("else if ({which} == {case}) {which} = {cases}.None;"));
            });
        })
    }

    fn oneof(&self, oneof: &Oneof<'_>, cases: &str) -> String {
        let name = names::member(&self.name, oneof.name);
        Code::text(|code| {
            code.line(attributes(
                oneof.doc,
                "Which member is set. Setting one unsets the others.",
                false,
            ));
            code.line(format!("public {cases} {name} {{ get; private set; }}\n"));
            code.line(attributes(
                None,
                &format!("The members of the oneof <c>{}</c>.", oneof.name),
                false,
            ));
            code.block(format!("public enum {cases}"), |code| {
                code.line(attributes(None, "No member.", false));
                code.line("None = 0,");
                for &position in &oneof.members {
                    let field = &self.fields[position];
                    code.line(attributes(
                        None,
                        &format!("The member <c>{}</c>.", field.name),
                        false,
                    ));
                    code.line(format!("{} = {},", names::case(field.name), field.id));
                }
            });
        })
    }
}

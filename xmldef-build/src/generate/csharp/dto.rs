//! One file for each struct and enum.

use std::collections::HashSet;

use askama::Template;
use xmldef_rt::__private::descriptor::Shape;
use xmldef_rt::descriptor::{self, Definition, Field, Oneof, Struct, Type, TypeKind, TypeRef};

use super::code::{Code, attributes};
use super::names;
use super::schema::{Schema, helper_name};
use super::{read, reset, write};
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
    dto: Option<Dto<'a>>,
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

struct Dto<'a> {
    doc: String,
    modifiers: &'static str,
    name: String,
    full_name: &'a str,
    members: Vec<String>,
    /// A C# struct takes none.
    heap_bytes: Option<usize>,
    /// The expression that describes it, if it is a route's `error`.
    description: Option<String>,
    write: String,
    read: String,
    reset: String,
}

/// A field, and the property that holds it.
pub(super) struct Member<'a> {
    pub field: &'a Field,
    pub shape: Shape<'a>,
    pub name: String,
}

pub(super) fn add_files(schema: &Schema<'_>, generated: &mut Generated) {
    let errors = schema.descriptor.methods.iter().filter_map(|method| {
        match schema.index.named_shape(method.error_type_id?) {
            Shape::Struct(ty, _) | Shape::Enum(ty, _) => Some(ty.type_id),
            _ => None,
        }
    });
    let (errors, preamble, mut paths) =
        (errors.collect::<HashSet<_>>(), schema.preamble(), Paths::default());
    for ty in &schema.descriptor.types {
        let is_error = errors.contains(&ty.type_id);
        let wrapper = (is_error && ty.kind == TypeKind::Enum).then(|| error_wrapper(ty));
        let (enumeration, dto) = match &ty.definition {
            Definition::Struct(_) => {
                let description = is_error.then(|| description(ty));
                (None, Some(Dto { description, ..dto(schema, ty, names::type_name(ty)) }))
            }
            Definition::Enum(items) => {
                let wrapper =
                    wrapper.as_ref().map(|wrapper| dto(schema, wrapper, helper_name(ty, ERROR)));
                (
                    Some(enumeration(ty, items)),
                    wrapper.map(|dto| Dto { modifiers: "internal sealed class", ..dto }),
                )
            }
            _ => continue,
        };
        let folder = paths.child("Messages", &names::module_of(ty));
        let file =
            File { preamble: &preamble, namespace: schema.namespace_of(ty), enumeration, dto };
        generated.add_file(paths.child(&folder, &names::type_name(ty)) + ".cs", render(&file));
    }
}

/// An enum that is a route's `error` goes as field 1 of a message.
fn error_wrapper(ty: &Type) -> Type {
    let mut field = Field::default();
    (field.field_id, field.name, field.type_ref) =
        (1, "value".into(), TypeRef::Named { named_type_id: ty.type_id });
    let mut body = Struct::default();
    body.fields.push(field);
    let mut wrapper = ty.clone();
    (wrapper.definition, wrapper.doc) =
        (Definition::Struct(body), Some("The enum as a route's error.".into()));
    wrapper
}

fn description(ty: &Type) -> String {
    let class = names::type_name(ty);
    let pair =
        |field: &Field| format!(", (\"{}\", {})", field.name, names::member(&class, &field.name));
    let fields: String = ty.fields().iter().map(pair).collect();
    format!("Rt::ErrorText.Of(\"{}\"{fields})", ty.full_name)
}

fn enumeration(ty: &Type, definition: &descriptor::Enum) -> Enumeration {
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

fn dto<'a>(schema: &Schema<'a>, ty: &'a Type, name: String) -> Dto<'a> {
    let Definition::Struct(body) = &ty.definition else { unreachable!("only a struct has fields") };
    let member = |field: &'a Field| Member {
        field,
        shape: schema.shape(&field.type_ref),
        name: names::member(&name, &field.name),
    };
    let members: Vec<_> = body.fields.iter().map(member).collect();
    let is_value = schema.is_value(ty);

    let mut declarations: Vec<_> =
        members.iter().map(|member| property(schema, ty, &name, member)).collect();
    declarations.extend(body.oneofs.iter().map(|declared| oneof(ty, &name, declared)));
    if body.keep_unknown {
        let doc = attributes(
            None,
            "What was received that this schema does not declare. It is written back.",
            false,
        );
        declarations.push(format!("{doc}\npublic Rt::XmldefBuffer {UNKNOWN} {{ get; }} = new Rt::XmldefBuffer(Sys::Array.Empty<byte>());"));
    }
    Dto {
        doc: attributes(ty.doc.as_deref(), &format!("The struct <c>{}</c>.", ty.full_name), false),
        modifiers: if is_value { "public partial struct" } else { "public sealed partial class" },
        full_name: &ty.full_name,
        members: declarations,
        heap_bytes: (!is_value).then(|| 24 + schema.fields_size(ty)),
        description: None,
        write: write::body(schema, &members, body.keep_unknown),
        read: read::body(schema, &members, body.keep_unknown),
        reset: reset::body(schema, &members, body.keep_unknown),
        name,
    }
}

fn property<'a>(schema: &Schema<'a>, owner: &Type, class: &str, member: &Member<'a>) -> String {
    let Member { field, shape, name } = member;
    let doc =
        attributes(field.doc.as_deref(), &format!("Field {}.", field.field_id), field.deprecated);
    let (held, backing) = (schema.spell(*shape), format!("_{name}"));
    if let Some(oneof) = &field.oneof {
        let (which, cases) = (names::member(class, oneof), names::case_enum(owner, class, oneof));
        let case = format!("{cases}.{}", names::case(&field.name));
        let accessors = Code::body(|code| {
            code.line(format!("get => {which} == {case} ? {backing} : null;"));
            code.block("set", |code| {
                code.line(format!("{backing} = value;"));
                code.line(format!("if (value != null) {which} = {case};"));
                code.line(format!("else if ({which} == {case}) {which} = {cases}.None;"));
            });
        });
        return format!("private {held}? {backing};\n\n{doc}\npublic {held}? {name}\n{accessors}");
    }
    let initial = match schema.default(field) {
        _ if field.can_be_unset() => {
            return format!("{doc}\npublic {held}? {name} {{ get; set; }}");
        }
        Some(default) => format!(" = {default};"),
        None if schema.is_object(*shape) => " = new();".into(),
        None if !shape.is_byte_string() => String::new(),
        None if !schema.is_value(owner) => format!(" = {};", schema.zero(*shape)),
        None => {
            let accessors =
                format!("get => {backing} ?? {}; set => {backing} = value;", schema.zero(*shape));
            return format!(
                "private {held}? {backing};\n\n{doc}\npublic {held} {name} {{ {accessors} }}"
            );
        }
    };
    format!("{doc}\npublic {held} {name} {{ get; set; }}{initial}")
}

fn oneof(owner: &Type, class: &str, oneof: &Oneof) -> String {
    let (name, cases) =
        (names::member(class, &oneof.name), names::case_enum(owner, class, &oneof.name));
    Code::text(|code| {
        code.line(attributes(
            oneof.doc.as_deref(),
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
            for field in
                owner.fields().iter().filter(|field| field.oneof.as_ref() == Some(&oneof.name))
            {
                code.line(attributes(None, &format!("The member <c>{}</c>.", field.name), false));
                code.line(format!("{} = {},", names::case(&field.name), field.field_id));
            }
        });
    })
}

//! The statements that encode a struct.

use xmldef_descriptor::resolved::{Packing, Presence, ValueType, WireType};
use xmldef_descriptor::{Reference, ScalarKind};

use super::code::Code;
use super::dto::{Property, UNKNOWN};
use super::schema::{Schema, scalar_of};

pub(super) fn body(schema: &Schema<'_>, properties: &[Property<'_>], keep_unknown: bool) -> String {
    let can_fail = |property: &Property<'_>| !property.field.value_type.is_number();
    let fields = |code: &mut Code| {
        for property in properties {
            if can_fail(property) {
                code.line(format!("step = \".{}\";", property.field.name));
            }
            Writer { schema, code }.property(property);
        }
        if keep_unknown {
            code.line(format!("buffer.Raw({UNKNOWN}.Written);"));
        }
    };
    Code::body(|code| {
        if !properties.iter().any(can_fail) {
            return fields(code);
        }
        code.line("string step = \"\";");
        code.block("try", fields);
        code.line("catch when (buffer.Within(step)) { throw; }");
    })
}

struct Writer<'a> {
    schema: &'a Schema<'a>,
    code: &'a mut Code,
}

impl Writer<'_> {
    fn block(&mut self, head: String, body: impl FnOnce(&mut Writer<'_>)) {
        let schema = self.schema;
        self.code.block(head, |code| body(&mut Writer { schema, code }));
    }

    fn property(&mut self, Property { field, name }: &Property<'_>) {
        let value_type = &field.value_type;
        match field.presence {
            Presence::Optional | Presence::Oneof(_) => {
                let value = self.code.local("value");
                self.block(format!("if ({name} is {{ }} {value})"), |writer| {
                    writer.field(field.id, value_type, &value)
                });
            }
            Presence::Implicit if !value_type.is_container() => {
                let statement = scalar_field(field.id, value_type, name);
                self.code.line(format!("if ({}) {statement}", is_not_zero(value_type, name)));
            }
            Presence::Implicit | Presence::Always | Presence::Default(_) => {
                self.field(field.id, value_type, name)
            }
        }
    }

    /// Writes `value` as the field `id`.
    fn field(&mut self, id: u32, value_type: &ValueType<'_>, value: &str) {
        match value_type {
            ValueType::Scalar(_) | ValueType::Reference(_) | ValueType::Enum(..) => {
                self.code.line(scalar_field(id, value_type, value))
            }
            ValueType::Struct(_) | ValueType::Nullable { .. } => {
                self.message(id, |writer| {
                    writer.code.line(format!("{value}.XmldefWrite(buffer);"))
                });
            }
            ValueType::List { item, packing } => self.list(id, item, *packing, value),
            ValueType::Map { key, value: held } => self.map(id, key, held, value),
            ValueType::Wrapped(container) => {
                self.message(id, |writer| writer.field(1, container, value))
            }
        }
    }

    fn message(&mut self, id: u32, fields: impl FnOnce(&mut Self)) {
        let start =
            self.code.declare("start", format!("{}.BeginMessage()", tag(id, WireType::Delimited)));
        fields(self);
        self.code.line(format!("buffer.EndMessage({start});"));
    }

    fn list(&mut self, id: u32, item_type: &ValueType<'_>, packing: Packing, list: &str) {
        let item = self.code.local("item");
        let each_item = format!("foreach (var {item} in {list})");
        match packing {
            Packing::Packed => self.block(format!("if ({list}.Count != 0)"), |writer| {
                let start = writer
                    .code
                    .declare("start", format!("{}.BeginRun()", tag(id, WireType::Delimited)));
                writer.code.line(format!("{each_item} buffer{};", scalar_call(item_type, &item)));
                writer.code.line(format!("buffer.EndRun({start});"));
            }),
            Packing::Unpacked | Packing::Repeated => {
                self.block(each_item, |writer| writer.field(id, item_type, &item))
            }
        }
    }

    /// Entries go in the order of their keys, so that equal maps give equal bytes.
    fn map(&mut self, id: u32, key: &ValueType<'_>, value: &ValueType<'_>, map: &str) {
        let entry = self.code.local("item");
        let sorted = self.code.local("sorted");
        let entries = sorted_entries(self.schema, key, value, map);
        self.block(format!("if ({map}.Count != 0)"), |writer| {
            writer.code.line(format!("using var {sorted} = {entries};"));
            writer.block(format!("foreach (var {entry} in {sorted})"), |writer| {
                writer.message(id, |writer| {
                    writer.field(1, key, &format!("{entry}.Key"));
                    writer.field(2, value, &format!("{entry}.Value"));
                });
            });
        });
    }
}

/// The entries of `map` in the order of Rust's keys, to be disposed after use.
pub(super) fn sorted_entries(
    schema: &Schema<'_>,
    key: &ValueType<'_>,
    value: &ValueType<'_>,
    map: &str,
) -> String {
    let order = match key {
        ValueType::Scalar(ScalarKind::String) => "Rt::MapOrder.Compare(a.Key, b.Key)",
        ValueType::Enum(..) => "((int)a.Key).CompareTo((int)b.Key)",
        ValueType::Reference(Reference::Entity(_)) => {
            "unchecked(((uint)a.Key).CompareTo((uint)b.Key))"
        }
        _ => "a.Key.CompareTo(b.Key)",
    };
    let types = format!("{}, {}", schema.spell(key), schema.spell(value));
    format!("new Rt::SortedEntries<{types}>({map}, (a, b) => {order})")
}

fn is_not_zero(value_type: &ValueType<'_>, value: &str) -> String {
    match value_type {
        ValueType::Scalar(ScalarKind::Bool) => value.into(),
        ValueType::Scalar(kind) if kind.is_float() => format!("Rt::XmldefBuffer.IsSet({value})"),
        _ if value_type.is_byte_string() => format!("{value}.Length != 0"),
        _ => format!("{value} != 0"),
    }
}

fn tag(id: u32, wire_type: WireType) -> String {
    format!("buffer.Tag({})", id << 3 | wire_type as u32)
}

fn scalar_field(id: u32, value_type: &ValueType<'_>, value: &str) -> String {
    format!("{}{};", tag(id, value_type.wire_type()), scalar_call(value_type, value))
}

/// The call that writes a scalar or an enum.
fn scalar_call(value_type: &ValueType<'_>, value: &str) -> String {
    match scalar_of(value_type) {
        Some(scalar) => format!(".{}({value})", scalar.writer),
        None => format!(".Enum((int){value})"),
    }
}

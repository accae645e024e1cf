//! The statements that encode a struct.

use xmldef_rt::__private::descriptor::Shape;
use xmldef_rt::descriptor::ScalarKind;

use super::code::Code;
use super::dto::{Member, UNKNOWN};
use super::schema::{DELIMITED, Schema, scalar, wire_type};

pub(super) fn body<'a>(schema: &Schema<'a>, members: &[Member<'a>], keep_unknown: bool) -> String {
    let can_fail = |member: &Member<'a>| !member.shape.is_packable();
    let fields = |code: &mut Code| {
        for member in members {
            if can_fail(member) {
                code.line(format!("step = \".{}\";", member.field.name));
            }
            Writer { schema, code }.member(member);
        }
        if keep_unknown {
            code.line(format!("buffer.Raw({UNKNOWN}.Written);"));
        }
    };
    Code::body(|code| {
        if !members.iter().any(can_fail) {
            return fields(code);
        }
        code.line("string step = \"\";");
        code.block("try", fields);
        code.line("catch when (buffer.Within(step)) { throw; }");
    })
}

struct Writer<'s, 'a> {
    schema: &'s Schema<'a>,
    code: &'s mut Code,
}

impl<'a> Writer<'_, 'a> {
    fn block(&mut self, head: String, body: impl FnOnce(&mut Writer<'_, 'a>)) {
        let schema = self.schema;
        self.code.block(head, |code| body(&mut Writer { schema, code }));
    }

    fn member(&mut self, member: &Member<'a>) {
        let Member { field, shape, name } = member;
        let (id, shape) = (field.field_id, *shape);
        let is_set = match shape {
            _ if field.can_be_unset() => {
                let value = self.code.local("value");
                return self.block(format!("if ({name} is {{ }} {value})"), |writer| {
                    writer.single(id, shape, &value)
                });
            }
            Shape::List(_) | Shape::Map(..) => {
                return self.container(id, shape, name, field.unpacked);
            }
            Shape::Struct(..) => return self.single(id, shape, name),
            _ if self.schema.default(field).is_some() => return self.single(id, shape, name),
            Shape::Scalar(ScalarKind::Bool) => name.clone(),
            Shape::Scalar(kind) if kind.is_float() => format!("Rt::XmldefBuffer.IsSet({name})"),
            _ if shape.is_byte_string() => format!("{name}.Length != 0"),
            _ => format!("{name} != 0"),
        };
        self.code.line(format!(
            "if ({is_set}) {}{};",
            tag(id, wire_type(shape)),
            scalar_call(shape, name)
        ));
    }

    fn single(&mut self, id: u32, shape: Shape<'a>, value: &str) {
        match shape {
            Shape::Struct(..) => {
                self.message(id, |writer| writer.code.line(format!("{value}.XmldefWrite(buffer);")))
            }
            Shape::List(_) | Shape::Map(..) => {
                self.message(id, |writer| writer.container(1, shape, value, false))
            }
            _ => self.code.line(format!(
                "{}{};",
                tag(id, wire_type(shape)),
                scalar_call(shape, value)
            )),
        }
    }

    fn message(&mut self, id: u32, fields: impl FnOnce(&mut Self)) {
        let start = self.code.declare("start", format!("{}.BeginMessage()", tag(id, DELIMITED)));
        fields(self);
        self.code.line(format!("buffer.EndMessage({start});"));
    }

    fn container(&mut self, id: u32, shape: Shape<'a>, all: &str, is_unpacked: bool) {
        let item = self.code.local("item");
        match shape {
            Shape::Map(key, value) => self.block(format!("if ({all}.Count != 0)"), |writer| {
                let (key, value) = (writer.schema.shape(key), writer.schema.shape(value));
                let order = match key {
                    Shape::Scalar(ScalarKind::String) => "Rt::MapOrder.Compare(a.Key, b.Key)",
                    Shape::Enum(..) => "((int)a.Key).CompareTo((int)b.Key)",
                    _ => "a.Key.CompareTo(b.Key)",
                };
                let (keys, values, sorted) = (writer.schema.spell(key), writer.schema.spell(value), writer.code.local("sorted"));
                writer.code.line(format!("using var {sorted} = new Rt::SortedEntries<{keys}, {values}>({all}, (a, b) => {order});"));
                writer.block(format!("foreach (var {item} in {sorted})"), |writer| {
                    writer.message(id, |writer| {
                        writer.single(1, key, &format!("{item}.Key"));
                        writer.single(2, value, &format!("{item}.Value"));
                    });
                });
            }),
            Shape::List(held) => match self.schema.shape(held) {
                held if held.is_packable() && !is_unpacked => self.block(format!("if ({all}.Count != 0)"), |writer| {
                    let start = writer.code.declare("start", format!("{}.BeginRun()", tag(id, DELIMITED)));
                    writer.code.line(format!("foreach (var {item} in {all}) buffer{};", scalar_call(held, &item)));
                    writer.code.line(format!("buffer.EndRun({start});"));
                }),
                held => self.block(format!("foreach (var {item} in {all})"), |writer| writer.single(id, held, &item)),
            },
            _ => unreachable!("only a list or a map is a container"),
        }
    }
}

fn tag(id: u32, wire_type: u32) -> String {
    format!("buffer.Tag({})", id << 3 | wire_type)
}

fn scalar_call(shape: Shape<'_>, value: &str) -> String {
    match shape {
        Shape::Scalar(kind) => format!(".{}({value})", scalar(kind).writer),
        _ => format!(".Enum((int){value})"),
    }
}

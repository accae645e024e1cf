//! The statements that decode a struct.

use xmldef_rt::__private::descriptor::Shape;
use xmldef_rt::descriptor::{Field, ScalarKind};

use super::code::Code;
use super::dto::{CLOSED, Member, UNKNOWN};
use super::schema::{Schema, scalar, wire_type};

/// Roughly what an empty list or dictionary takes, and a dictionary's entry besides its contents.
const CONTAINER_BYTES: usize = 64;
const ENTRY_BYTES: usize = 12;

pub(super) fn body<'a>(schema: &Schema<'a>, members: &[Member<'a>], keep_unknown: bool) -> String {
    let unknown = if keep_unknown {
        format!("reader.Keep(tag, {UNKNOWN});")
    } else {
        "reader.Skip(tag);".into()
    };
    let cases = |code: &mut Code| {
        for member in members {
            code.block(format!("case {}:", member.field.field_id), |code| {
                Reader { schema, code }.member("tag", member);
                code.line("break;");
            });
        }
        code.line(format!("default: {unknown} break;"));
    };
    let steps = |code: &mut Code| {
        for Member { field, shape, name } in members {
            let index = matches!(shape, Shape::List(_) if !field.can_be_unset())
                .then(|| format!("[\" + {name}.Count + \"]"));
            code.line(format!(
                "{} => \".{}{}\",",
                field.field_id,
                field.name,
                index.unwrap_or_default()
            ));
        }
        code.line("_ => \"\",");
    };
    Code::body(|code| {
        code.line("uint tag = 0;");
        code.block("try", |code| {
            code.block("for (; reader.HasMore; tag = 0)", |code| {
                code.block("switch ((tag = reader.Tag()) >> 3)", cases)
            });
        });
        code.block("catch when (reader.Within((tag >> 3) switch", steps);
        code.append(")) { throw; }");
    })
}

/// The loop that reads a property, which is field 1 of its message, into the local `name`.
pub(super) fn property<'a>(schema: &Schema<'a>, field: &'a Field, name: &str, code: &mut Code) {
    let member = Member { field, shape: schema.shape(&field.type_ref), name: name.into() };
    Reader { schema, code }.fields(1, |reader, _, tag| reader.member(tag, &member));
}

struct Reader<'s, 'a> {
    schema: &'s Schema<'a>,
    code: &'s mut Code,
}

impl<'a> Reader<'_, 'a> {
    fn block(&mut self, head: String, body: impl FnOnce(&mut Reader<'_, 'a>)) {
        let schema = self.schema;
        self.code.block(head, |code| body(&mut Reader { schema, code }));
    }

    fn member(&mut self, tag: &str, Member { field, shape, name }: &Member<'a>) {
        let shape = *shape;
        match shape {
            _ if field.can_be_unset() => {
                let value = self.single(tag, shape, &format!("{name} ?? {}", self.empty(shape)));
                self.code.line(format!("{name} = {value};"));
            }
            Shape::List(_) | Shape::Map(..) => self.container(tag, shape, name),
            _ if self.schema.is_object(shape) => self.merge(tag, shape, name),
            _ => {
                if matches!(shape, Shape::Scalar(ScalarKind::Bytes))
                    && field.default_value.is_some()
                {
                    self.code.line(format!("reader.Spares?.PutBytes({name});"));
                    // If the read fails, the array must not be given up a second time.
                    self.code.line(format!("{name} = {};", self.empty(shape)));
                }
                let value = self.single(tag, shape, name);
                self.code.line(format!("{name} = {value};"));
            }
        }
    }

    fn empty(&self, shape: Shape<'a>) -> String {
        let held = self.schema.spell(shape);
        match shape {
            Shape::List(_) | Shape::Map(..) => {
                format!("reader.Take<{held}>({CONTAINER_BYTES}) ?? new {held}()")
            }
            _ if self.schema.is_object(shape) => format!("{held}.XmldefNew(ref reader)"),
            _ => self.schema.zero(shape),
        }
    }

    /// Returns the expression for the next value. A message is merged into `old`.
    fn single(&mut self, tag: &str, shape: Shape<'a>, old: &str) -> String {
        if let Shape::Scalar(_) | Shape::Enum(..) = shape {
            self.code.line(format!("reader.Expect({tag}, {});", wire_type_name(shape)));
            return self.scalar_call(shape);
        }
        let value = self.code.declare("value", old);
        self.merge(tag, shape, &value);
        value
    }

    fn merge(&mut self, tag: &str, shape: Shape<'a>, value: &str) {
        self.message(tag, |reader| match shape {
            Shape::Struct(..) => reader.code.line(format!("{value}.XmldefRead(ref reader);")),
            _ => reader.fields(1, |reader, _, tag| reader.container(tag, shape, value)),
        });
    }

    fn message(&mut self, tag: &str, contents: impl FnOnce(&mut Self)) {
        let outer = self.code.declare("outer", format!("reader.BeginMessage({tag})"));
        contents(self);
        self.code.line(format!("reader.EndMessage({outer});"));
    }

    /// The loop over a wrapper or a map's entry, whose ids run up to `last_id`.
    fn fields(&mut self, last_id: u32, field: impl Fn(&mut Reader<'_, 'a>, u32, &str)) {
        self.block("while (reader.HasMore)".into(), |reader| {
            let tag = reader.code.declare("tag", "reader.Tag()");
            for id in 1..=last_id {
                let otherwise = if id == 1 { "" } else { "else " };
                reader.block(format!("{otherwise}if ({tag} >> 3 == {id})"), |reader| {
                    field(reader, id, &tag)
                });
            }
            reader.code.line(format!("else reader.Skip({tag});"));
        });
    }

    fn container(&mut self, tag: &str, shape: Shape<'a>, all: &str) {
        match shape {
            Shape::Map(key, value) => {
                self.entry(tag, [self.schema.shape(key), self.schema.shape(value)], all)
            }
            Shape::List(item) => match self.schema.shape(item) {
                item if item.is_packable() => {
                    let (wire_type, size) = (wire_type_name(item), self.schema.size(item));
                    let outer = self.code.declare(
                        "outer",
                        format!("reader.BeginRun({tag}, {wire_type}, {size}, {all})"),
                    );
                    self.code.line(format!(
                        "while (reader.HasMore) {all}.Add({});",
                        self.scalar_call(item)
                    ));
                    self.code.line(format!("reader.EndRun({outer});"));
                }
                item => {
                    self.code.line(format!("reader.Spend({});", self.schema.size(item)));
                    let value = self.single(tag, item, &self.empty(item));
                    self.code.line(format!("{all}.Add({value});"));
                }
            },
            _ => unreachable!("only a list or a map is a container"),
        }
    }

    fn entry(&mut self, tag: &str, shapes: [Shape<'a>; 2], map: &str) {
        self.code.line(format!(
            "reader.Spend({});",
            ENTRY_BYTES + self.schema.size(shapes[0]) + self.schema.size(shapes[1])
        ));
        let parts = [
            self.code.declare("key", self.empty(shapes[0])),
            self.code.declare("value", self.empty(shapes[1])),
        ];
        self.message(tag, |reader| {
            reader.fields(2, |reader, id, tag| {
                match (shapes[id as usize - 1], &parts[id as usize - 1]) {
                    (shape @ (Shape::Scalar(_) | Shape::Enum(..)), part) => {
                        let value = reader.single(tag, shape, part);
                        reader.code.line(format!("{part} = {value};"));
                    }
                    (shape, part) => reader.merge(tag, shape, part),
                }
            });
        });
        self.code.line(format!("{map}[{}] = {};", parts[0], parts[1]));
    }

    fn scalar_call(&self, shape: Shape<'a>) -> String {
        match shape {
            Shape::Scalar(kind) => format!("reader.{}()", scalar(kind).reader),
            Shape::Enum(ty, items) if items.closed => {
                format!("{}.Read(ref reader)", self.schema.helper(ty, CLOSED))
            }
            _ => format!("({})reader.Enum()", self.schema.spell(shape)),
        }
    }
}

fn wire_type_name(shape: Shape<'_>) -> String {
    let names = ["Varint", "Fixed64", "Delimited", "StartGroup", "EndGroup", "Fixed32"];
    format!("Rt::WireType.{}", names[wire_type(shape) as usize])
}

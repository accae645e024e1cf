//! The statements that decode a struct.

use xmldef_descriptor::resolved::{Field, Packing, ValueType, WireType};

use super::code::Code;
use super::dto::{CLOSED, Property, UNKNOWN};
use super::schema::{CONTAINER_BYTES, Schema, is_bytes, scalar_of};

/// Roughly what a dictionary's entry takes besides its contents.
const ENTRY_BYTES: usize = 12;

pub(super) fn body(schema: &Schema<'_>, properties: &[Property<'_>], keep_unknown: bool) -> String {
    let unknown = if keep_unknown {
        format!("reader.Keep(tag, {UNKNOWN});")
    } else {
        "reader.Skip(tag);".into()
    };
    let cases = |code: &mut Code| {
        for Property { field, name } in properties {
            code.block(format!("case {}:", field.id), |code| {
                Reader { schema, code }.field("tag", field, name);
                code.line("break;");
            });
        }
        code.line(format!("default: {unknown} break;"));
    };
    // What each field adds to the path in an error.
    let steps = |code: &mut Code| {
        for Property { field, name } in properties {
            let mut step = format!(".{}", field.name);
            if let ValueType::List { .. } = field.value_type {
                step += &format!("[\" + {name}.Count + \"]");
            }
            code.line(format!("{} => \"{step}\",", field.id));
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

/// The loop that reads an entity's property, which is field 1 of its message, into the local `name`.
pub(super) fn property(schema: &Schema<'_>, field: &Field<'_>, name: &str, code: &mut Code) {
    Reader { schema, code }.fields(1, |reader, _, tag| reader.field(tag, field, name));
}

struct Reader<'a> {
    schema: &'a Schema<'a>,
    code: &'a mut Code,
}

impl Reader<'_> {
    fn block(&mut self, head: String, body: impl FnOnce(&mut Reader<'_>)) {
        let schema = self.schema;
        self.code.block(head, |code| body(&mut Reader { schema, code }));
    }

    /// Reads one occurrence of `field` into the property or local `name`.
    fn field(&mut self, tag: &str, field: &Field<'_>, name: &str) {
        let value_type = &field.value_type;
        if self.schema.is_object(value_type) && !field.can_be_unset() {
            return self.merge(tag, value_type, name);
        }
        let empty = self.empty(value_type);
        if is_bytes(value_type) && field.default().is_some() {
            self.code.line(format!("reader.Spares?.PutBytes({name});"));
            // If the read fails, the array must not be given up a second time.
            self.code.line(format!("{name} = {empty};"));
        }
        let old = if field.can_be_unset() { format!("{name} ?? {empty}") } else { name.into() };
        let value = self.value(tag, value_type, &old);
        self.code.line(format!("{name} = {value};"));
    }

    fn empty(&self, value_type: &ValueType<'_>) -> String {
        let held = self.schema.spell(value_type);
        if value_type.is_container() {
            format!("reader.Take<{held}>({CONTAINER_BYTES}) ?? new {held}()")
        } else if self.schema.is_object(value_type) {
            format!("{held}.XmldefNew(ref reader)")
        } else {
            self.schema.zero(value_type)
        }
    }

    /// Returns the expression for the next value. A message is merged into `old`.
    fn value(&mut self, tag: &str, value_type: &ValueType<'_>, old: &str) -> String {
        if let ValueType::Scalar(_) | ValueType::Reference(_) | ValueType::Enum(..) = value_type {
            self.code.line(format!("reader.Expect({tag}, {});", wire_type(value_type)));
            return self.scalar_call(value_type);
        }
        let value = self.code.declare("value", old);
        self.merge(tag, value_type, &value);
        value
    }

    /// Merges what follows `tag` into `place`, which holds a value already.
    fn merge(&mut self, tag: &str, value_type: &ValueType<'_>, place: &str) {
        match value_type {
            ValueType::Scalar(_) | ValueType::Reference(_) | ValueType::Enum(..) => {
                let value = self.value(tag, value_type, place);
                self.code.line(format!("{place} = {value};"));
            }
            ValueType::Struct(_) | ValueType::Nullable { .. } => {
                self.message(tag, |reader| {
                    reader.code.line(format!("{place}.XmldefRead(ref reader);"))
                });
            }
            ValueType::List { item, packing } => self.items(tag, item, *packing, place),
            ValueType::Map { key, value } => self.entry(tag, key, value, place),
            ValueType::Wrapped(container) => self.message(tag, |reader| {
                reader.fields(1, |reader, _, tag| reader.merge(tag, container, place));
            }),
        }
    }

    fn message(&mut self, tag: &str, contents: impl FnOnce(&mut Self)) {
        let outer = self.code.declare("outer", format!("reader.BeginMessage({tag})"));
        contents(self);
        self.code.line(format!("reader.EndMessage({outer});"));
    }

    /// The loop over a wrapper or a map's entry, whose ids run up to `last_id`.
    fn fields(&mut self, last_id: u32, field: impl Fn(&mut Reader<'_>, u32, &str)) {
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

    fn items(&mut self, tag: &str, item: &ValueType<'_>, packing: Packing, list: &str) {
        let size = self.schema.size(item);
        match packing {
            Packing::Packed | Packing::Unpacked => {
                let run = format!("reader.BeginRun({tag}, {}, {size}, {list})", wire_type(item));
                let outer = self.code.declare("outer", run);
                self.code.line(format!(
                    "while (reader.HasMore) {list}.Add({});",
                    self.scalar_call(item)
                ));
                self.code.line(format!("reader.EndRun({outer});"));
            }
            Packing::Repeated => {
                self.code.line(format!("reader.Spend({size});"));
                let value = self.value(tag, item, &self.empty(item));
                self.code.line(format!("{list}.Add({value});"));
            }
        }
    }

    fn entry(
        &mut self,
        tag: &str,
        key_type: &ValueType<'_>,
        value_type: &ValueType<'_>,
        map: &str,
    ) {
        let size = ENTRY_BYTES + self.schema.size(key_type) + self.schema.size(value_type);
        self.code.line(format!("reader.Spend({size});"));
        let key = self.code.declare("key", self.empty(key_type));
        let value = self.code.declare("value", self.empty(value_type));
        self.message(tag, |reader| {
            reader.fields(2, |reader, id, tag| {
                if id == 1 {
                    reader.merge(tag, key_type, &key)
                } else {
                    reader.merge(tag, value_type, &value)
                }
            });
        });
        self.code.line(format!("{map}[{key}] = {value};"));
    }

    /// The call that reads a scalar or an enum.
    fn scalar_call(&self, value_type: &ValueType<'_>) -> String {
        if let Some(scalar) = scalar_of(value_type) {
            return format!("reader.{}()", scalar.reader);
        }
        match value_type {
            ValueType::Enum(ty, items) if items.closed => {
                format!("{}.Read(ref reader)", self.schema.helper(ty, CLOSED))
            }
            _ => format!("({})reader.Enum()", self.schema.spell(value_type)),
        }
    }
}

fn wire_type(value_type: &ValueType<'_>) -> &'static str {
    match value_type.wire_type() {
        WireType::Varint => "Rt::WireType.Varint",
        WireType::Fixed64 => "Rt::WireType.Fixed64",
        WireType::Delimited => "Rt::WireType.Delimited",
        WireType::Fixed32 => "Rt::WireType.Fixed32",
    }
}

//! Values to and from an engine's bytes, by plan.

use super::number::Number;
use super::plan::{FieldPlan, Layout, Plans, Single, StructPlan};
use super::value::{Value, mismatch};
use super::{DynamicMessage, MessageType};
use crate::base::error::Located;
use crate::base::{DecodeError, DecodeErrorKind, Limits};
use crate::codec::Decoded;
use crate::descriptor::{Dialect, EngineType, ScalarKind};
use crate::engine::EncodeError;
use crate::engine::stream::{Format, Reader, Writer, Written};

impl MessageType {
    /// Whether the type has an engine's encoding: `.def` files declare it, and no module.
    pub fn has_engine_encoding(&self) -> bool {
        self.format().is_some()
    }

    /// Decodes all of `bytes` from the engine's encoding. Encoding the value gives them back.
    ///
    /// ```
    /// # mod game { xmldef_macros::include_xmldef!("doc-schema/scripts/entities.xml"); }
    /// use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};
    ///
    /// let codec = XmldefBodyCodec::for_engine(&DescriptorRegistry::from_bytes(game::DESCRIPTOR)?);
    /// let hp = codec.member_type("Avatar.hp").unwrap().decode_engine(&[80, 0, 0, 0])?;
    /// assert_eq!(hp.to_json(), 80);
    /// assert_eq!(hp.encode_engine()?, [80, 0, 0, 0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn decode_engine(&self, bytes: &[u8]) -> Result<DynamicMessage, DecodeError> {
        let codec =
            Engine { plans: &self.plans, root: self.plan(), depth: Limits::DEFAULT.max_depth };
        let slots = match self.format() {
            Some(format) => Reader::whole(format, bytes, |reader| codec.read(self.plan(), reader)),
            None => Err(DecodeErrorKind::UnknownMember.into()),
        };
        slots.map(|slots| self.with(slots)).map_err(|error| error.within(self.full_name()))
    }

    fn format(&self) -> Option<Format> {
        if !self.plan().is_of_engine {
            return None;
        }
        Some(match self.plans.engine? {
            (Dialect::KbEngine, _) => Format::KbEngine,
            (Dialect::BigWorld, false) => Format::BigWorld,
            (Dialect::BigWorld, true) => Format::BigWorldWideCounts,
            _ => return None,
        })
    }
}

impl DynamicMessage {
    /// The engine's encoding. It fails where the engine would cut a value short or misread it.
    pub fn encode_engine(&self) -> Result<Vec<u8>, EncodeError> {
        let ty = &self.ty;
        let codec = Engine { plans: &self.ty.plans, root: self.ty.plan(), depth: 0 };
        let bytes = match ty.format() {
            Some(format) => {
                Writer::run(format, |writer| codec.write(ty.plan(), &self.slots, writer))
            }
            None => Err(EncodeError::new("no `.def` file declares it, so no engine encodes it")),
        };
        bytes.map_err(|error| error.within(ty.full_name()))
    }
}

#[derive(Clone, Copy)]
struct Engine<'a> {
    plans: &'a Plans,
    root: &'a StructPlan,
    /// How many structs a reader may still enter.
    depth: u32,
}

/// A checked descriptor has an engine's type for every field that an entity's type reaches.
fn engine_type(field: &FieldPlan) -> &EngineType {
    field.entity.as_ref().map_or_else(|| mismatch(), |more| &more.engine_type)
}

fn item_and_size(array: &EngineType) -> (&EngineType, Option<usize>) {
    (array.item.as_deref().unwrap_or_else(|| mismatch()), array.size.map(|size| size as usize))
}

/// How many bytes a number takes, and whether it has a sign.
fn width(kind: ScalarKind) -> (usize, bool) {
    match kind.integer_range() {
        Some(range) => ((range.end() - range.start() + 1).ilog2() as usize / 8, *range.start() < 0),
        None => (if kind == ScalarKind::Float { 4 } else { 8 }, false),
    }
}

fn write_number(number: &Number, bits: u64, engine: &EngineType, writer: &mut Writer) -> Written {
    let mut word = (number.integer(bits) as u64).to_le_bytes();
    let bytes = &mut word[..width(number.kind).0];
    if engine.big_endian {
        bytes.reverse();
    }
    writer.raw(bytes)
}

fn read_number(number: &Number, engine: &EngineType, reader: &mut Reader<'_>) -> Decoded<u64> {
    let (count, is_signed) = width(number.kind);
    let mut word = [0; 8];
    word[8 - count..].copy_from_slice(reader.raw(count)?);
    if engine.big_endian {
        word[8 - count..].reverse();
    }
    let high = u64::from_le_bytes(word);
    let spare = 64 - 8 * count;
    let value = if is_signed { (high as i64 >> spare).into() } else { (high >> spare).into() };
    Ok(number.integer_bits(value))
}

impl Engine<'_> {
    /// The field of a wrapper inside a list has no name that the user knows.
    fn within<E: Located>(self, error: E, plan: &StructPlan, field: &FieldPlan) -> E {
        if plan.is_wrapper && !std::ptr::eq(plan, self.root) {
            error
        } else {
            error.within(&field.name)
        }
    }

    fn write(self, plan: &StructPlan, slots: &[Value], writer: &mut Writer) -> Written {
        for (field, value) in plan.values(slots) {
            if field.can_be_unset() {
                writer.raw(&[(!matches!(value, Value::Absent)).into()])?;
            }
            self.write_field(&field.layout, engine_type(field), value, writer)
                .map_err(|error| self.within(error, plan, field))?;
        }
        Ok(())
    }

    fn write_field(
        self,
        layout: &Layout,
        engine: &EngineType,
        value: &Value,
        writer: &mut Writer,
    ) -> Written {
        match (layout, value) {
            (Layout::One { single, .. }, _) => self.write_one(single, engine, value, writer),
            (Layout::Numbers { number, .. }, Value::Numbers(all)) => {
                let (item, size) = item_and_size(engine);
                writer.array(all, size, |bits, writer| write_number(number, *bits, item, writer))
            }
            (Layout::List(single), Value::List(all)) => {
                let (item, size) = item_and_size(engine);
                writer.array(all, size, |value, writer| self.write_one(single, item, value, writer))
            }
            _ => mismatch(),
        }
    }

    fn write_one(
        self,
        single: &Single,
        engine: &EngineType,
        value: &Value,
        writer: &mut Writer,
    ) -> Written {
        match (single, value) {
            (_, Value::Absent) => Ok(()),
            (Single::Number(number), Value::Number(bits)) => {
                write_number(number, *bits, engine, writer)
            }
            (Single::Text, Value::Text(text)) => writer.blob(text.as_bytes()),
            (Single::Bytes(None), Value::Bytes(bytes)) => writer.blob(bytes),
            (Single::Bytes(Some(_)), Value::Bytes(bytes)) => writer.string(bytes),
            (Single::Struct(at), Value::Struct(slots)) => {
                self.write(&self.plans.structs[*at], slots, writer)
            }
            (Single::Wrapped(layout), _) => self.write_field(layout, engine, value, writer),
            _ => mismatch(),
        }
    }

    fn read(self, plan: &StructPlan, reader: &mut Reader<'_>) -> Decoded<Box<[Value]>> {
        reader.budget.spend(plan.fields.len() * size_of::<Value>())?;
        let mut slots = Vec::with_capacity(plan.fields.len());
        for field in &plan.fields {
            let value = self.read_slot(field, reader);
            slots.push(value.map_err(|error| self.within(error, plan, field))?);
        }
        Ok(slots.into())
    }

    fn read_slot(self, field: &FieldPlan, reader: &mut Reader<'_>) -> Decoded<Value> {
        if field.can_be_unset() && !reader.is_present()? {
            return Ok(Value::Absent);
        }
        self.read_field(&field.layout, engine_type(field), reader)
    }

    fn read_field(
        self,
        layout: &Layout,
        engine: &EngineType,
        reader: &mut Reader<'_>,
    ) -> Decoded<Value> {
        match layout {
            Layout::One { single, .. } => self.read_one(single, engine, reader),
            Layout::Numbers { number, .. } => {
                let (item, size) = item_and_size(engine);
                reader.array(size, |reader| read_number(number, item, reader)).map(Value::Numbers)
            }
            Layout::List(single) => {
                let (item, size) = item_and_size(engine);
                reader.array(size, |reader| self.read_one(single, item, reader)).map(Value::List)
            }
            Layout::Map(..) => mismatch(),
        }
    }

    fn read_one(
        self,
        single: &Single,
        engine: &EngineType,
        reader: &mut Reader<'_>,
    ) -> Decoded<Value> {
        Ok(match single {
            Single::Number(number) => Value::Number(read_number(number, engine, reader)?),
            Single::Text => Value::Text(reader.text()?),
            Single::Bytes(None) => Value::Bytes(reader.blob()?),
            Single::Bytes(Some(_)) => Value::Bytes(reader.string()?),
            Single::Struct(at) => {
                let depth = self.depth.checked_sub(1).ok_or(DecodeErrorKind::TooDeep)?;
                Value::Struct(Self { depth, ..self }.read(&self.plans.structs[*at], reader)?)
            }
            Single::Wrapped(layout) => self.read_field(layout, engine, reader)?,
        })
    }
}

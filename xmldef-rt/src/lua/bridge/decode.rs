//! Bytes in id order to tables.
//!
//! Lua may jump out of any push, so nothing here owns anything that needs dropping.

use std::cell::Cell;

use mlua::Lua;

use super::UNKNOWN_KEY;
use super::stack::{self, Scalar, Stack};
use crate::base::{DecodeErrorKind, Limits};
use crate::descriptor::ScalarKind;
use crate::dynamic::MessageType;
use crate::dynamic::number::Number;
use crate::dynamic::plan::{FIRST, FieldPlan, Layout, Plans, SECOND, Single, StructPlan};
use crate::dynamic::rules::{self, Measure};
use crate::dynamic::value::Value;
use crate::wire::{Input, Piece, WireType, packed, text};

/// Roughly what Lua's heap takes for each of these.
const TABLE_BYTES: usize = 56;
const ITEM_BYTES: usize = 16;
const ENTRY_BYTES: usize = 40;
const STRING_BYTES: usize = 24;

/// In a shorter message, too few names repeat to pay for keeping them.
const MIN_BYTES_TO_KEEP_NAMES: usize = 96;

#[derive(Clone, Copy)]
pub(super) enum Stop {
    /// The bytes are out of order, malformed, or break a rule.
    Irregular,
    TooLarge,
}

impl From<DecodeErrorKind> for Stop {
    fn from(_: DecodeErrorKind) -> Self {
        Self::Irregular
    }
}

type Pushed<T = Measure> = Result<T, Stop>;

/// The table, and roughly how much of the heap it takes.
pub(super) fn message(
    lua: &Lua,
    ty: &MessageType,
    bytes: &[u8],
    limits: Limits,
    validate: bool,
) -> mlua::Result<Pushed<(mlua::Value, usize)>> {
    let memory = Cell::new(0);
    let push = |stack: &mut Stack<'_>| {
        let mut decoder =
            Decoder { stack, plans: &ty.plans, memory_left: limits.max_memory, validate };
        let plan = ty.plan();
        let mut input = Input::new(bytes);
        match plan.wrapped() {
            Some(field) if field.can_be_unset() && input.is_empty() => decoder.stack.nil(),
            Some(field) => {
                decoder.whole(field.tag, &field.layout, &mut input, limits.max_depth)?;
            }
            None => decoder.structure(plan, input, limits.max_depth)?,
        }
        memory.set(limits.max_memory - decoder.memory_left);
        Ok(())
    };
    #[allow(unsafe_code)]
    // SAFETY: `push` and the methods of `Decoder` hold only references, numbers and `Input`s while they
    // use the stack. The error that `check` may make is dropped before the next push. Each method pushes
    // one value or fails, so the table that a method has made lies beneath what it sets.
    let built = unsafe { stack::build(lua, bytes.len() >= MIN_BYTES_TO_KEEP_NAMES, push) }?;
    Ok(built.map(|table| (table, memory.get())))
}

/// Each method pushes one value.
struct Decoder<'a, 'stack> {
    stack: &'a mut Stack<'stack>,
    plans: &'a Plans,
    memory_left: usize,
    validate: bool,
}

impl Decoder<'_, '_> {
    fn spend(&mut self, bytes: usize) -> Pushed<()> {
        self.memory_left = self.memory_left.checked_sub(bytes).ok_or(Stop::TooLarge)?;
        Ok(())
    }

    fn table(&mut self, items: usize, entries: usize) -> Pushed<()> {
        self.spend(TABLE_BYTES + items * ITEM_BYTES + entries * ENTRY_BYTES)?;
        self.stack.table(items, entries);
        Ok(())
    }

    fn structure(&mut self, plan: &StructPlan, mut input: Input<'_>, depth: u32) -> Pushed<()> {
        self.table(0, plan.always_set)?;
        for (at, field) in plan.fields.iter().enumerate() {
            let is_next = input.starts_with(field.tag);
            if !is_next && field.can_be_unset() {
                self.check(field, Measure::Unset)?;
                continue;
            }
            if field.can_be_unset() {
                self.make_way(plan, at)?;
            }
            self.stack.begin_field(&field.c_name);
            let measure = if is_next {
                self.field(field.tag, &field.layout, &mut input, depth)?
            } else {
                self.default(&field.layout, &field.default)?
            };
            self.stack.end_field(&field.c_name);
            self.check(field, measure)?;
        }
        if input.is_empty() { Ok(()) } else { self.unknown_fields(plan, input, depth) }
    }

    /// Pays for an entry that the table was not made for, and ousts the rest of its oneof.
    fn make_way(&mut self, plan: &StructPlan, at: usize) -> Pushed<()> {
        let members = plan.fields[at].oneof.iter().flat_map(|oneof| &oneof.members);
        for earlier in members.take_while(|member| **member < at) {
            self.stack.name(&plan.fields[*earlier].c_name);
            self.stack.nil();
            self.stack.set_entry();
        }
        self.spend(ENTRY_BYTES)
    }

    #[inline(always)]
    fn check(&self, field: &FieldPlan, measure: Measure) -> Pushed<()> {
        if !self.validate || field.rules.is_empty() {
            return Ok(());
        }
        // A key may have come twice, so a map's size is not known here.
        let is_map = matches!(
            &field.layout,
            Layout::Map(..) | Layout::One { single: Single::Wrapped(_), .. }
        );
        if is_map || rules::check(field, measure).is_err() { Err(Stop::Irregular) } else { Ok(()) }
    }

    #[cold]
    fn unknown_fields(
        &mut self,
        plan: &StructPlan,
        mut input: Input<'_>,
        depth: u32,
    ) -> Pushed<()> {
        let all = input.rest();
        while !input.is_empty() {
            let mut before = input;
            let tag = input.tag()?;
            if !before.eat(tag) || plan.declares(tag.id) {
                return Err(Stop::Irregular);
            }
            input.skip(tag, depth)?;
        }
        if plan.keep_unknown {
            self.stack.string(UNKNOWN_KEY.as_bytes());
            self.string(all)?;
            self.stack.set_entry();
        }
        Ok(())
    }

    fn default(&mut self, layout: &Layout, value: &Value) -> Pushed {
        match layout {
            Layout::One { single, .. } => self.default_single(single, value),
            _ => self.table(0, 0).map(|()| Measure::Size(0)),
        }
    }

    fn default_single(&mut self, single: &Single, value: &Value) -> Pushed {
        match (single, value) {
            (Single::Number(number), Value::Number(bits)) => Ok(self.number(number, *bits)),
            (Single::Number(number), _) => Ok(self.number(number, number.default_bits())),
            (_, Value::Text(text)) => self.string(text.as_bytes()).map(|_| Measure::of(value)),
            (_, Value::Bytes(bytes)) => self.string(bytes),
            (Single::Text | Single::Bytes(_), _) => self.string(b""),
            (Single::Struct(position), _) => self
                .structure(&self.plans.structs[*position], Input::new(&[]), 0)
                .map(|()| Measure::Struct),
            (Single::Wrapped(layout), _) => self.default(layout, &Value::Absent),
        }
    }

    /// The only field of a message, which may be absent.
    fn whole(&mut self, tag: Piece, layout: &Layout, input: &mut Input<'_>, depth: u32) -> Pushed {
        let measure = if input.starts_with(tag) {
            self.field(tag, layout, input, depth)?
        } else {
            self.default(layout, &Value::Absent)?
        };
        if input.is_empty() { Ok(measure) } else { Err(Stop::Irregular) }
    }

    /// A field whose `tag` comes next.
    #[inline(always)]
    fn field(&mut self, tag: Piece, layout: &Layout, input: &mut Input<'_>, depth: u32) -> Pushed {
        input.advance(tag.len())?;
        match layout {
            Layout::One { single, .. } => self.single(single, input, depth),
            _ => self.container(tag, layout, input, depth).map(Measure::Size),
        }
    }

    /// Returns the number of items. The first `tag` has been read.
    fn container(
        &mut self,
        tag: Piece,
        layout: &Layout,
        input: &mut Input<'_>,
        depth: u32,
    ) -> Pushed<usize> {
        let count = match layout {
            Layout::Numbers { number, is_packed: true } => {
                return self.packed(number, input.delimited()?);
            }
            Layout::Numbers { number, .. } => {
                occurrences(tag, *input, |input| number.read(input).map(drop))?
            }
            _ => occurrences(tag, *input, |input| input.delimited().map(drop))?,
        };
        if let Layout::Map(..) = layout {
            self.table(0, count)?;
        } else {
            self.table(count, 0)?;
        }
        for index in 0..count {
            if index > 0 {
                input.advance(tag.len())?;
            }
            match layout {
                Layout::Map(keys, values) => {
                    self.entry(keys, values, input, depth)?;
                    continue;
                }
                Layout::Numbers { number, .. } => self.number(number, number.read(input)?),
                Layout::List(single) | Layout::One { single, .. } => {
                    self.single(single, input, depth)?
                }
            };
            self.stack.set_item(index);
        }
        Ok(count)
    }

    fn packed(&mut self, number: &Number, mut run: Input<'_>) -> Pushed<usize> {
        let count = match number.wire_type {
            WireType::Fixed32 => run.len() / 4,
            WireType::Fixed64 => run.len() / 8,
            _ => packed::count(run.rest()),
        };
        self.spend(TABLE_BYTES + count * ITEM_BYTES)?;
        if number.items.is_some() || number.kind == ScalarKind::Bool {
            self.stack.table(count, 0);
            for index in 0..count {
                self.number(number, number.read(&mut run)?);
                self.stack.set_item(index);
            }
        } else if number.kind.is_float() {
            let next = || number.read(&mut run).map(|bits| Scalar::Float(number.float(bits)));
            self.stack.numbers(count, next)?;
        } else {
            let as_integer = |bits| Scalar::Integer(number.integer(bits) as i64);
            self.stack.numbers(count, || number.read(&mut run).map(as_integer))?;
        }
        if run.is_empty() { Ok(count) } else { Err(Stop::Irregular) }
    }

    /// Sets one entry in the table on top.
    fn entry(
        &mut self,
        keys: &Single,
        values: &Single,
        input: &mut Input<'_>,
        depth: u32,
    ) -> Pushed<()> {
        let (mut body, depth) = input.nested(depth)?;
        for (id, single) in [(FIRST, keys), (SECOND, values)] {
            if body.starts_with(single.tag(id)) {
                body.advance(1)?;
                self.single(single, &mut body, depth)?;
            } else {
                self.default_single(single, &Value::Absent)?;
            }
        }
        self.stack.set_entry();
        if body.is_empty() { Ok(()) } else { Err(Stop::Irregular) }
    }

    #[inline(always)]
    fn single(&mut self, single: &Single, input: &mut Input<'_>, depth: u32) -> Pushed {
        match single {
            Single::Number(number) => Ok(self.number(number, number.read(input)?)),
            Single::Bytes(_) => self.string(input.delimited()?.rest()),
            Single::Text => {
                let text = text::check(input.delimited()?)?;
                self.string(text.as_bytes())?;
                Ok(Measure::Size(if self.validate { text.chars().count() } else { 0 }))
            }
            Single::Struct(position) => {
                let (body, depth) = input.nested(depth)?;
                self.structure(&self.plans.structs[*position], body, depth)
                    .map(|()| Measure::Struct)
            }
            Single::Wrapped(layout) => {
                let (mut body, depth) = input.nested(depth)?;
                self.whole(layout.tag(FIRST), layout, &mut body, depth)
            }
        }
    }

    fn string(&mut self, bytes: &[u8]) -> Pushed {
        self.spend(STRING_BYTES + bytes.len())?;
        self.stack.string(bytes);
        Ok(Measure::Size(bytes.len()))
    }

    #[inline(always)]
    fn number(&mut self, number: &Number, bits: u64) -> Measure {
        let name =
            number.items.as_ref().and_then(|items| Some(&items.c_names[items.position(bits)?]));
        match (name, number.kind) {
            (Some(name), _) => self.stack.name(name),
            (_, ScalarKind::Bool) => self.stack.boolean(bits != 0),
            (_, ScalarKind::Float | ScalarKind::Double) => self.stack.float(number.float(bits)),
            // A uint64 keeps its bit pattern.
            _ => self.stack.integer(number.integer(bits) as i64),
        }
        Measure::Bits(bits)
    }
}

/// How many values follow one another under `tag`, the first of which comes next.
fn occurrences(
    tag: Piece,
    mut input: Input<'_>,
    skip: impl Fn(&mut Input<'_>) -> Result<(), DecodeErrorKind>,
) -> Pushed<usize> {
    for count in 1.. {
        skip(&mut input)?;
        if !input.starts_with(tag) {
            return Ok(count);
        }
        input.advance(tag.len())?;
    }
    Err(Stop::TooLarge)
}

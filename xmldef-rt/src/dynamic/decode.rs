//! Bytes to values, by plan.

use std::collections::BTreeMap;

use super::number::Number;
use super::plan::{FIRST, Layout, Plans, SECOND, Single, StructPlan};
use super::value::{Key, Value, mismatch};
use crate::base::error::Located;
use crate::base::{DecodeError, DecodeErrorKind as Kind, Limits};
use crate::codec::{Budget, Decoded, expect_wire_type, map_entry_cost};
use crate::wire::{Input, Tag, WireType, packed, text};

pub(super) fn message(
    plans: &Plans,
    plan: &StructPlan,
    bytes: &[u8],
    limits: Limits,
) -> Decoded<Box<[Value]>> {
    let decoder = Decoder { plans, budget: Budget::new(limits.max_memory) };
    let mut slots = Box::default();
    let outcome = decoder.fields(plan, &mut slots, Input::new(bytes), limits.max_depth);
    outcome.map(|()| slots).map_err(|error| error.within(&plan.full_name))
}

/// Each method merges into what is there. `depth` is how many levels may still be entered.
struct Decoder<'a> {
    plans: &'a Plans,
    budget: Budget,
}

impl Decoder<'_> {
    fn fields(
        &self,
        plan: &StructPlan,
        slots: &mut Box<[Value]>,
        mut input: Input<'_>,
        depth: u32,
    ) -> Decoded {
        if slots.is_empty() && !input.is_empty() {
            self.budget.spend(plan.slot_count() * size_of::<Value>())?;
            *slots = Value::absent(plan.slot_count());
        }
        let mut next = 0;
        while !input.is_empty() {
            let tag = input.tag()?;
            // Fields mostly come in order.
            let found = match plan.fields.get(next) {
                Some(field) if field.id == tag.id => Ok(next),
                _ => plan.fields.binary_search_by_key(&tag.id, |field| field.id),
            };
            let Ok(at) = found else {
                self.unknown(tag, slots.get_mut(plan.fields.len()), &mut input, depth)?;
                continue;
            };
            let field = &plan.fields[at];
            if let (Some(oneof), Value::Absent) = (&field.oneof, &slots[at]) {
                for member in &oneof.members {
                    slots[*member] = Value::Absent;
                }
            }
            self.field(&field.layout, tag.wire_type, &mut slots[at], &mut input, depth)
                .map_err(|error| error.within(&field.name))?;
            let repeats = matches!(field.layout, Layout::List(_) | Layout::Map(..));
            next = if repeats { at } else { at + 1 };
        }
        Ok(())
    }

    #[cold]
    fn unknown(
        &self,
        tag: Tag,
        kept: Option<&mut Value>,
        input: &mut Input<'_>,
        depth: u32,
    ) -> Decoded {
        let Some(kept) = kept else { return Ok(input.skip(tag, depth)?) };
        if let Value::Absent = kept {
            *kept = Value::Bytes(Vec::new());
        }
        let Value::Bytes(kept) = kept else { mismatch() };
        crate::codec::keep_field(tag, input, depth, &self.budget, kept)
    }

    #[inline(always)]
    fn field(
        &self,
        layout: &Layout,
        wire_type: WireType,
        value: &mut Value,
        input: &mut Input<'_>,
        depth: u32,
    ) -> Decoded {
        if let Layout::One { single, .. } = layout {
            return self.single(single, wire_type, value, input, depth);
        }
        if let Value::Absent = value {
            *value = layout.empty();
        }
        match (layout, value) {
            (Layout::Numbers { number, .. }, Value::Numbers(all)) => {
                self.numbers(number, wire_type, all, input)
            }
            (Layout::List(single), Value::List(items)) => {
                self.item(single, wire_type, items, input, depth)
            }
            (Layout::Map(key, value), Value::Map(map)) => {
                expect_wire_type(WireType::Delimited, wire_type)?;
                self.entry(key, value, map, input, depth)
            }
            _ => mismatch(),
        }
    }

    #[inline(always)]
    fn single(
        &self,
        single: &Single,
        wire_type: WireType,
        value: &mut Value,
        input: &mut Input<'_>,
        depth: u32,
    ) -> Decoded {
        expect_wire_type(single.wire_type(), wire_type)?;
        match single {
            Single::Number(number) => replace(value, Value::Number(number.read(input)?)),
            _ => return self.delimited(single, value, input, depth),
        }
        Ok(())
    }

    fn delimited(
        &self,
        single: &Single,
        value: &mut Value,
        input: &mut Input<'_>,
        depth: u32,
    ) -> Decoded {
        match single {
            Single::Text => {
                let contents = input.delimited()?;
                self.budget.spend(contents.len())?;
                let mut string = String::with_capacity(contents.len());
                text::read(contents, &mut string)?;
                replace(value, Value::Text(string));
            }
            Single::Bytes(_) => {
                let contents = input.delimited()?.rest();
                self.budget.spend(contents.len())?;
                replace(value, Value::Bytes(contents.into()));
            }
            Single::Struct(position) => {
                let (body, depth) = input.nested(depth)?;
                if let Value::Absent = value {
                    replace(value, Value::Struct(Box::default()));
                }
                let Value::Struct(slots) = value else { mismatch() };
                self.fields(&self.plans.structs[*position], slots, body, depth)?;
            }
            Single::Wrapped(layout) => self.wrapped(layout, value, input, depth)?,
            Single::Number(_) => mismatch(),
        }
        Ok(())
    }

    #[inline(never)]
    fn wrapped(
        &self,
        layout: &Layout,
        value: &mut Value,
        input: &mut Input<'_>,
        depth: u32,
    ) -> Decoded {
        let (mut body, depth) = input.nested(depth)?;
        if let Value::Absent = value {
            *value = layout.empty();
        }
        while !body.is_empty() {
            match body.tag()? {
                Tag { id: FIRST, wire_type } => {
                    self.field(layout, wire_type, value, &mut body, depth)?
                }
                tag => body.skip(tag, depth)?,
            }
        }
        Ok(())
    }

    fn item(
        &self,
        single: &Single,
        wire_type: WireType,
        items: &mut Vec<Value>,
        input: &mut Input<'_>,
        depth: u32,
    ) -> Decoded {
        let index = items.len();
        if index == items.capacity() {
            self.budget.grow(items, 1, 4)?;
        }
        items.push(Value::Absent);
        self.single(single, wire_type, &mut items[index], input, depth)
            .map_err(|error| error.at(&index))
    }

    fn numbers(
        &self,
        number: &Number,
        wire_type: WireType,
        all: &mut Vec<u64>,
        input: &mut Input<'_>,
    ) -> Decoded {
        let at = |index: usize| move |kind: Kind| DecodeError::from(kind).at(&index);
        if wire_type != WireType::Delimited {
            self.budget.reserve(all, 1)?;
            let bits =
                expect_wire_type(number.wire_type, wire_type).and_then(|()| number.read(input));
            all.push(bits.map_err(at(all.len()))?);
            return Ok(());
        }
        let run = input.delimited()?;
        match number.wire_type {
            WireType::Fixed32 => self.fixed_run(run, all, |bytes| u32::from_le_bytes(bytes).into()),
            WireType::Fixed64 => self.fixed_run(run, all, u64::from_le_bytes),
            _ => {
                self.budget.reserve(all, packed::count(run.rest()))?;
                let start = all.len();
                let outcome = packed::read(run, all, Ok);
                for (index, bits) in all.iter_mut().enumerate().skip(start) {
                    *bits = number.canonical(*bits).map_err(at(index))?;
                }
                outcome.map_err(at(all.len()))
            }
        }
    }

    fn fixed_run<const N: usize>(
        &self,
        run: Input<'_>,
        all: &mut Vec<u64>,
        bits: impl Fn([u8; N]) -> u64,
    ) -> Decoded {
        let (whole, []) = run.rest().as_chunks() else { return Err(Kind::Truncated.into()) };
        self.budget.reserve(all, whole.len())?;
        all.extend(whole.iter().copied().map(bits));
        Ok(())
    }

    fn entry(
        &self,
        keys: &Single,
        values: &Single,
        map: &mut BTreeMap<Key, Value>,
        input: &mut Input<'_>,
        depth: u32,
    ) -> Decoded {
        let (mut body, depth) = input.nested(depth)?;
        let mut key = keys.empty();
        let mut value = values.empty();
        while !body.is_empty() {
            match body.tag()? {
                Tag { id: FIRST, wire_type } => {
                    self.single(keys, wire_type, &mut key, &mut body, depth)?
                }
                Tag { id: SECOND, wire_type } => self
                    .single(values, wire_type, &mut value, &mut body, depth)
                    .map_err(|error| error.at(&keys.key(key.clone())))?,
                tag => body.skip(tag, depth)?,
            }
        }
        self.budget.spend(map_entry_cost(map))?;
        map.insert(keys.key(key), value);
        Ok(())
    }
}

/// Assigns, and spares the usual absent value the call that would drop it.
#[inline(always)]
fn replace(slot: &mut Value, value: Value) {
    if let old @ Value::Absent = std::mem::replace(slot, value) {
        std::mem::forget(old);
    }
}

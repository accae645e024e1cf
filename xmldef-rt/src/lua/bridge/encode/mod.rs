//! Tables to bytes.

mod reader;
mod scalar;

use std::cell::Cell;
use std::ops::Range;

use super::UNKNOWN_KEY;
use crate::base::error::Located;
use crate::base::{DecodeErrorKind, Limits};
use crate::codec::Budget;
use crate::dynamic::number::Number;
use crate::dynamic::plan::{FIRST, Layout, Oneof, Plans, SECOND, Single, StructPlan};
use crate::dynamic::{MessageType, ValueError, encode};
use crate::wire::{Input, Output, Piece};
use reader::{Fields, Slot, Source, Table, Value};
use scalar::{Checked, bits, fault, string, wrong};

/// What each value costs. A few tables that share their parts can stand for billions.
const VALUE_BYTES: usize = 16;
/// Most messages fit in this, and so need one allocation.
const FIRST_CAPACITY: usize = 256;
/// How many keys an encoder remembers, as a power of two.
const KNOWN_KEY_BITS: u32 = 5;

pub(super) fn message(
    ty: &MessageType,
    value: &mlua::Value,
    limits: Limits,
) -> Result<Vec<u8>, ValueError> {
    let mut bytes = Vec::with_capacity(FIRST_CAPACITY);
    let write = |value: Value<'_>| {
        let encoder = Encoder {
            plans: &ty.plans,
            budget: Budget::new(limits.max_memory),
            known_keys: Default::default(),
        };
        let depth = limits.max_depth;
        let mut output = Output::new(&mut bytes);
        match ty.plan().wrapped() {
            Some(field) if field.can_be_unset() && matches!(value, Value::Nil) => {}
            Some(field) => encoder.field(field.tag, &field.layout, value, depth, &mut output)?,
            None => encoder.structure(ty.position, value, depth, &mut output)?,
        }
        output.finish();
        Checked::Ok(())
    };
    #[allow(unsafe_code)]
    // SAFETY: `write` has no handle to the Lua state but its argument.
    let written = unsafe { reader::read(value, write) };
    match written {
        Ok(Ok(())) => Ok(bytes),
        Ok(Err(error)) => Err(*error),
        Err(error) => Err(ValueError::new(error)),
    }
}

struct Encoder<'a> {
    plans: &'a Plans,
    budget: Budget,
    /// Lua has one copy of each short string, and none moves while we read. So the structs of a
    /// list find their fields by their keys' addresses, and only the first by their names.
    known_keys: [Cell<KnownKey>; 1 << KNOWN_KEY_BITS],
}

#[derive(Clone, Copy, Default)]
struct KnownKey {
    address: usize,
    /// The struct's position in [`Plans::structs`] plus 1, so that an unused entry matches nothing.
    owner: u32,
    place: u32,
}

/// An entry of a map, as ranges of the buffer into which the map is first encoded.
struct Entry {
    /// The key, if it is a number.
    integer: i128,
    /// The key, if it is text.
    text: Range<usize>,
    body: Range<usize>,
}

impl Encoder<'_> {
    #[inline(always)]
    fn spend(&self, bytes: usize) -> Checked {
        self.budget.spend(bytes).map_err(fault)
    }

    /// Writes the struct at `position` in [`Plans::structs`].
    fn structure<'v>(
        &self,
        position: usize,
        value: impl Source<'v>,
        depth: u32,
        output: &mut Output<'_>,
    ) -> Checked {
        let plan = &self.plans.structs[position];
        self.spend(plan.fields.len() * VALUE_BYTES)?;
        let Some(table) = value.table() else {
            return Err(wrong(format_args!("a table of type {}", plan.full_name), value));
        };
        table.with_fields(
            plan.slot_count(),
            |key| self.place_of_key(position, key),
            |given| self.fields(plan, given, depth, output),
        )
    }

    #[inline(always)]
    fn place_of_key(&self, position: usize, key: Slot<'_>) -> Checked<usize> {
        let address = key.address();
        let owner = position as u32 + 1;
        let hash = (address as u32 ^ owner).wrapping_mul(0x9e37_79b9);
        let entry = &self.known_keys[(hash >> (u32::BITS - KNOWN_KEY_BITS)) as usize];
        let known = entry.get();
        if known.address == address && known.owner == owner {
            return Ok(known.place as usize);
        }
        let place = place_of_name(&self.plans.structs[position], key)?;
        entry.set(KnownKey { address, owner, place: place as u32 });
        Ok(place)
    }

    #[inline(always)]
    fn fields(
        &self,
        plan: &StructPlan,
        given: &Fields<'_>,
        depth: u32,
        output: &mut Output<'_>,
    ) -> Checked {
        for (place, field) in plan.fields.iter().enumerate() {
            let Some(slot) = given.get(place) else {
                encode::field(self.plans, field.tag, &field.layout, &field.default, output);
                continue;
            };
            if let Some(oneof) = &field.oneof {
                check_oneof(plan, oneof, place, given)?;
            }
            self.field(field.tag, &field.layout, slot, depth, output)
                .map_err(|error| error.within(&field.name))?;
        }
        match given.get(plan.fields.len()) {
            Some(unknown) => self.unknown_fields(plan, unknown, depth, output),
            None => Ok(()),
        }
    }

    /// They are checked, or they would be a way for raw bytes to get past the schema.
    #[cold]
    fn unknown_fields(
        &self,
        plan: &StructPlan,
        value: Slot<'_>,
        depth: u32,
        output: &mut Output<'_>,
    ) -> Checked {
        let refusal = || {
            fault("it does not hold the unknown fields of a received message").within(UNKNOWN_KEY)
        };
        let bytes = value.string().ok_or_else(refusal)?;
        let mut input = Input::new(bytes);
        while !input.is_empty() {
            let tag = input.tag().map_err(|_| refusal())?;
            if plan.declares(tag.id) || input.skip(tag, depth).is_err() {
                return Err(refusal());
            }
        }
        self.spend(bytes.len())?;
        output.bytes(bytes);
        Ok(())
    }

    #[inline(always)]
    fn field<'v>(
        &self,
        tag: Piece,
        layout: &Layout,
        value: impl Source<'v>,
        depth: u32,
        output: &mut Output<'_>,
    ) -> Checked {
        match layout {
            Layout::One { single, keep_zero } => {
                self.single(tag, single, value, *keep_zero, depth, output)
            }
            Layout::List(single) => self.list(tag, single, value, depth, output),
            Layout::Numbers { number, is_packed } => {
                self.numbers(tag, number, *is_packed, value, output)
            }
            Layout::Map(keys, values) => self.map(tag, keys, values, value, depth, output),
        }
    }

    #[inline(always)]
    fn single<'v>(
        &self,
        tag: Piece,
        single: &Single,
        value: impl Source<'v>,
        keep_zero: bool,
        depth: u32,
        output: &mut Output<'_>,
    ) -> Checked {
        match single {
            Single::Number(number) => {
                number.write(Some(tag), bits(number, value)?, keep_zero, output);
                Ok(())
            }
            Single::Text | Single::Bytes(_) => {
                let bytes = string(single, value)?;
                self.spend(bytes.len())?;
                output.byte_string(tag, bytes, keep_zero);
                Ok(())
            }
            Single::Struct(position) => {
                let depth = deeper(depth)?;
                output
                    .delimited_after(tag, |output| self.structure(*position, value, depth, output))
            }
            Single::Wrapped(layout) => self.wrapped(tag, layout, value, deeper(depth)?, output),
        }
    }

    #[inline(never)]
    fn wrapped<'v>(
        &self,
        tag: Piece,
        layout: &Layout,
        value: impl Source<'v>,
        depth: u32,
        output: &mut Output<'_>,
    ) -> Checked {
        output.delimited_after(tag, |output| {
            self.field(layout.tag(FIRST), layout, value, depth, output)
        })
    }

    #[inline(never)]
    fn list<'v>(
        &self,
        tag: Piece,
        single: &Single,
        value: impl Source<'v>,
        depth: u32,
        output: &mut Output<'_>,
    ) -> Checked {
        let (list, count) = self.measure_list(value)?;
        each_item(list, count, |item| self.single(tag, single, item, true, depth, output))
    }

    #[inline(never)]
    fn numbers<'v>(
        &self,
        tag: Piece,
        number: &Number,
        is_packed: bool,
        value: impl Source<'v>,
        output: &mut Output<'_>,
    ) -> Checked {
        let (list, count) = self.measure_list(value)?;
        if count == 0 {
            return Ok(());
        }
        if !is_packed {
            return each_item(list, count, |item| {
                number.write(Some(tag), bits(number, item)?, true, output);
                Ok(())
            });
        }
        output.delimited_after(tag, |output| {
            each_item(list, count, |item| {
                number.write(None, bits(number, item)?, true, output);
                Ok(())
            })
        })
    }

    /// A list and the number of its keys, which are paid for.
    #[inline(always)]
    fn measure_list<'v>(&self, value: impl Source<'v>) -> Checked<(Table<'v>, usize)> {
        let Some(list) = value.table() else { return Err(wrong("a list", value)) };
        let count = list.count()?;
        self.spend(count * VALUE_BYTES)?;
        Ok((list, count))
    }

    /// The entries are encoded as Lua gives them, and then put in order.
    #[inline(never)]
    fn map<'v>(
        &self,
        tag: Piece,
        keys: &Single,
        values: &Single,
        value: impl Source<'v>,
        depth: u32,
        output: &mut Output<'_>,
    ) -> Checked {
        let Some(map) = value.table() else { return Err(wrong("a table", value)) };
        let mut buffer = Vec::new();
        let mut entries = Vec::new();
        map.for_each_pair(|key, value| {
            entries.push(self.entry(keys, values, key, value, depth, &mut buffer)?);
            Checked::Ok(())
        })?;
        if let Single::Number(_) = keys {
            entries.sort_unstable_by_key(|entry| entry.integer);
            if let Some(pair) = entries.windows(2).find(|pair| pair[0].integer == pair[1].integer) {
                let error = fault("the key is given both by name and by number");
                return Err(error.at(&pair[0].integer));
            }
        } else {
            entries.sort_unstable_by_key(|entry| &buffer[entry.text.clone()]);
        }
        for entry in entries {
            output.byte_string(tag, &buffer[entry.body], true);
        }
        Ok(())
    }

    /// Appends the body of a map's entry to `buffer`.
    fn entry(
        &self,
        keys: &Single,
        values: &Single,
        key: Slot<'_>,
        value: Slot<'_>,
        depth: u32,
        buffer: &mut Vec<u8>,
    ) -> Checked<Entry> {
        let start = buffer.len();
        let mut integer = 0;
        let mut text: &[u8] = &[];
        let mut output = Output::new(buffer);
        if let Single::Number(number) = keys {
            let bits = bits(number, key)?;
            integer = number.integer(bits);
            number.write(Some(keys.tag(FIRST)), bits, true, &mut output);
        } else {
            text = string(keys, key)?;
            output.byte_string(keys.tag(FIRST), text, true);
        }
        output.finish();
        let key_end = buffer.len();

        let mut output = Output::new(buffer);
        let written = deeper(depth).and_then(|depth| {
            self.single(values.tag(SECOND), values, value, true, depth, &mut output)
        });
        written.map_err(|error| match keys {
            Single::Number(_) => error.at(&integer),
            _ => error.at(&String::from_utf8_lossy(text)),
        })?;
        output.finish();
        self.spend(2 * VALUE_BYTES + text.len())?;
        Ok(Entry { integer, text: key_end - text.len()..key_end, body: start..buffer.len() })
    }
}

/// The position of the field that `key` names. Kept unknown fields come after the last.
fn place_of_name(plan: &StructPlan, key: Slot<'_>) -> Checked<usize> {
    let Some(name) = key.string() else { return Err(wrong("a field's name as the key", key)) };
    match plan.find(name) {
        Some(place) => Ok(place),
        None if plan.keep_unknown && name == UNKNOWN_KEY.as_bytes() => Ok(plan.fields.len()),
        None => plan.position(&String::from_utf8_lossy(name)).map_err(fault),
    }
}

/// Refuses a later member of `oneof` beside the one at `place`.
fn check_oneof(plan: &StructPlan, oneof: &Oneof, place: usize, given: &Fields<'_>) -> Checked {
    for &member in &oneof.members {
        if member > place && given.get(member).is_some() {
            return Err(fault(oneof.conflict(&plan.fields[place], &plan.fields[member])));
        }
    }
    Ok(())
}

/// Writes the items of a list with `count` keys. If those from 1 to `count` are there, no other is.
#[inline(always)]
fn each_item(list: Table<'_>, count: usize, mut write: impl FnMut(Slot<'_>) -> Checked) -> Checked {
    list.for_each_item(count, |index, item| {
        let Some(item) = item else { return Err(missing_item(list, index)) };
        // The path counts as Lua does.
        write(item).map_err(|error| error.at(&index))
    })
}

/// Says why a list lacks the item at `index`: a key of another kind was counted, or it has a hole.
#[cold]
fn missing_item(list: Table<'_>, index: usize) -> Box<ValueError> {
    let keys = list.for_each_pair(|key, _| match key.value() {
        Value::Integer(1..) => Ok(()),
        key => Err(wrong("a list, whose keys count from 1", key)),
    });
    match keys {
        Ok(()) => fault("the list has a hole here").at(&index),
        Err(error) => error,
    }
}

#[inline(always)]
fn deeper(depth: u32) -> Checked<u32> {
    depth.checked_sub(1).ok_or_else(|| fault(DecodeErrorKind::TooDeep))
}

//! Values to bytes, by plan.

use super::number::Number;
use super::plan::{FIRST, Layout, Plans, SECOND, Single, StructPlan};
use super::value::{Key, Value, mismatch};
use crate::wire::{Output, Piece};

pub(super) fn fields(plans: &Plans, plan: &StructPlan, slots: &[Value], output: &mut Output<'_>) {
    for (planned, value) in plan.values(slots) {
        field(plans, planned.tag, &planned.layout, value, output);
    }
    if let Some(Value::Bytes(unknown)) = slots.get(plan.fields.len()) {
        output.bytes(unknown);
    }
}

#[inline(always)]
pub(crate) fn field(
    plans: &Plans,
    tag: Piece,
    layout: &Layout,
    value: &Value,
    output: &mut Output<'_>,
) {
    match (layout, value) {
        (Layout::One { single: Single::Number(number), keep_zero }, Value::Number(bits)) => {
            number.write(Some(tag), *bits, *keep_zero, output);
        }
        (Layout::One { single, keep_zero }, _) => {
            one(plans, tag, single, value, *keep_zero, output)
        }
        _ => container(plans, tag, layout, value, output),
    }
}

fn container(plans: &Plans, tag: Piece, layout: &Layout, value: &Value, output: &mut Output<'_>) {
    match (layout, value) {
        (Layout::Numbers { number, is_packed }, Value::Numbers(all)) => {
            numbers(tag, number, *is_packed, all, output)
        }
        (Layout::List(single), Value::List(items)) => {
            for item in items {
                one(plans, tag, single, item, true, output);
            }
        }
        (Layout::Map(keys, values), Value::Map(map)) => {
            for (entry_key, value) in map {
                output.delimited_after(tag, |output| {
                    key(keys, entry_key, output);
                    one(plans, values.tag(SECOND), values, value, true, output);
                });
            }
        }
        _ => mismatch(),
    }
}

fn one(
    plans: &Plans,
    tag: Piece,
    single: &Single,
    value: &Value,
    keep_zero: bool,
    output: &mut Output<'_>,
) {
    match (single, value) {
        (_, Value::Absent) => {}
        (Single::Number(number), Value::Number(bits)) => {
            number.write(Some(tag), *bits, keep_zero, output)
        }
        (Single::Text, Value::Text(text)) => output.byte_string(tag, text.as_bytes(), keep_zero),
        (Single::Bytes(_), Value::Bytes(bytes)) => output.byte_string(tag, bytes, keep_zero),
        (Single::Struct(position), Value::Struct(slots)) => {
            output.delimited_after(tag, |output| {
                fields(plans, &plans.structs[*position], slots, output)
            });
        }
        (Single::Wrapped(layout), _) => {
            output.delimited_after(tag, |output| {
                field(plans, layout.tag(FIRST), layout, value, output)
            });
        }
        _ => mismatch(),
    }
}

fn numbers(tag: Piece, number: &Number, is_packed: bool, all: &[u64], output: &mut Output<'_>) {
    if !is_packed {
        for bits in all {
            number.write(Some(tag), *bits, true, output);
        }
    } else if !all.is_empty() {
        output.delimited_after(tag, |output| {
            for bits in all {
                number.write(None, *bits, true, output);
            }
        });
    }
}

/// The first field of a map's entry.
fn key(keys: &Single, key: &Key, output: &mut Output<'_>) {
    let tag = keys.tag(FIRST);
    match (keys, key) {
        (Single::Number(number), Key::Integer(key)) => {
            number.write(Some(tag), number.integer_bits(*key), true, output)
        }
        (_, Key::Text(key)) => output.byte_string(tag, key.as_bytes(), true),
        _ => mismatch(),
    }
}

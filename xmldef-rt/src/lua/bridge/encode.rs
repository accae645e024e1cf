//! Tables to bytes. Metatables play no part.

use std::fmt::Display;

use mlua::{Table, Value};

use super::UNKNOWN_KEY;
use crate::base::error::Located;
use crate::base::{DecodeErrorKind, Limits};
use crate::codec::Budget;
use crate::descriptor::ScalarKind;
use crate::dynamic::number::Number;
use crate::dynamic::plan::{FIRST, Layout, Plans, SECOND, Single, StructPlan};
use crate::dynamic::value::Key;
use crate::dynamic::{MessageType, ValueError, encode};
use crate::serde::Token;
use crate::wire::{Input, Output, Piece};

/// What each value costs. A few tables that share their parts can stand for billions.
const VALUE_BYTES: usize = 16;

type Written<T = ()> = Result<T, ValueError>;

pub(super) fn message(ty: &MessageType, value: &Value, limits: Limits) -> Written<Vec<u8>> {
    let encoder = Encoder { plans: &ty.plans, budget: Budget::new(limits.max_memory) };
    let plan = ty.plan();
    let mut bytes = Vec::new();
    let mut output = Output::new(&mut bytes);
    match plan.wrapped() {
        Some(field) if field.can_be_unset() && value.is_nil() => Ok(()),
        Some(field) => {
            encoder.field(field.tag, &field.layout, value, limits.max_depth, &mut output)
        }
        None => encoder.structure(plan, value, limits.max_depth, &mut output),
    }?;
    output.finish();
    Ok(bytes)
}

struct Encoder<'a> {
    plans: &'a Plans,
    budget: Budget,
}

impl Encoder<'_> {
    fn spend(&self, bytes: usize) -> Written {
        self.budget.spend(bytes).map_err(ValueError::new)
    }

    fn structure(
        &self,
        plan: &StructPlan,
        value: &Value,
        depth: u32,
        output: &mut Output<'_>,
    ) -> Written {
        self.spend(plan.fields.len() * VALUE_BYTES)?;
        let mut given = vec![Value::Nil; plan.fields.len()];
        let mut unknown = Value::Nil;
        each_pair(
            table(value, format_args!("a table of type {}", plan.full_name))?,
            |key, value| {
                let name = key
                    .as_string()
                    .ok_or_else(|| wrong("a field's name as the key", &key))?
                    .to_string_lossy();
                match plan.position(&name) {
                    Ok(at) => given[at] = value,
                    Err(_) if plan.keep_unknown && name == UNKNOWN_KEY => unknown = value,
                    Err(fault) => return Err(ValueError::new(fault)),
                }
                Ok(())
            },
        )?;
        for (at, (field, value)) in plan.fields.iter().zip(&given).enumerate() {
            if value.is_nil() {
                encode::field(self.plans, field.tag, &field.layout, &field.default, output);
                continue;
            }
            if let Some(oneof) = &field.oneof
                && let Some(rival) =
                    oneof.members.iter().find(|member| **member > at && !given[**member].is_nil())
            {
                return Err(ValueError::new(oneof.conflict(field, &plan.fields[*rival])));
            }
            self.field(field.tag, &field.layout, value, depth, output)
                .map_err(|error| error.within(&field.name))?;
        }
        if unknown.is_nil() { Ok(()) } else { self.unknown_fields(plan, &unknown, depth, output) }
    }

    /// They are checked, or they would be a way for raw bytes to get past the schema.
    fn unknown_fields(
        &self,
        plan: &StructPlan,
        value: &Value,
        depth: u32,
        output: &mut Output<'_>,
    ) -> Written {
        let refuse = || {
            ValueError::new("it does not hold the unknown fields of a received message")
                .within(UNKNOWN_KEY)
        };
        let bytes = value.as_string().ok_or_else(refuse)?.as_bytes();
        let mut input = Input::new(&bytes);
        while !input.is_empty() {
            let tag = input.tag().ok().filter(|tag| !plan.declares(tag.id));
            tag.and_then(|tag| input.skip(tag, depth).ok()).ok_or_else(refuse)?;
        }
        self.spend(bytes.len()).map(|()| output.bytes(&bytes))
    }

    fn field(
        &self,
        tag: Piece,
        layout: &Layout,
        value: &Value,
        depth: u32,
        output: &mut Output<'_>,
    ) -> Written {
        match layout {
            Layout::One { single, keep_zero } => {
                self.single(tag, single, value, *keep_zero, depth, output)
            }
            Layout::List(single) => {
                self.each_item(value, |item| self.single(tag, single, item, true, depth, output))
            }
            Layout::Numbers { number, is_packed } => {
                let mut all = Vec::new();
                self.each_item(value, |item| bits(number, item).map(|bits| all.push(bits)))?;
                encode::numbers(tag, number, *is_packed, &all, output);
                Ok(())
            }
            Layout::Map(keys, values) => {
                self.map(tag, keys, values, table(value, "a table")?, depth, output)
            }
        }
    }

    fn single(
        &self,
        tag: Piece,
        single: &Single,
        value: &Value,
        keep_zero: bool,
        depth: u32,
        output: &mut Output<'_>,
    ) -> Written {
        match single {
            Single::Number(number) => {
                number.write(Some(tag), bits(number, value)?, keep_zero, output)
            }
            Single::Text | Single::Bytes(_) => {
                let bytes = string(single, value)?;
                self.spend(bytes.len())?;
                output.byte_string(tag, &bytes, keep_zero);
            }
            Single::Struct(position) => {
                let plan = &self.plans.structs[*position];
                let depth = deeper(depth)?;
                output.delimited_after(tag, |output| self.structure(plan, value, depth, output))?;
            }
            Single::Wrapped(layout) => {
                let depth = deeper(depth)?;
                output.delimited_after(tag, |output| {
                    self.field(layout.tag(FIRST), layout, value, depth, output)
                })?;
            }
        }
        Ok(())
    }

    fn each_item(&self, value: &Value, mut write: impl FnMut(&Value) -> Written) -> Written {
        let list = table(value, "a list")?;
        let mut count = 0_usize;
        each_pair(list, |key, _| match key {
            Value::Integer(1..) => {
                count += 1;
                Ok(())
            }
            _ => Err(wrong("a list, whose keys count from 1", &key)),
        })?;
        self.spend(count * VALUE_BYTES)?;
        // The path counts as Lua does.
        for index in 1..=count {
            let written = match list.raw_get(index).map_err(ValueError::new)? {
                Value::Nil => Err(ValueError::new("the list has a hole here")),
                item => write(&item),
            };
            written.map_err(|error| error.at(&index))?;
        }
        Ok(())
    }

    /// The entries are encoded as Lua gives them, and then put in order.
    fn map(
        &self,
        tag: Piece,
        keys: &Single,
        values: &Single,
        map: &Table,
        depth: u32,
        output: &mut Output<'_>,
    ) -> Written {
        let mut entries = Vec::new();
        each_pair(map, |key, value| {
            let key = match keys {
                Single::Number(number) => Key::Integer(number.integer(bits(number, &key)?)),
                _ => Key::Text(String::from_utf8_lossy(&string(keys, &key)?).into()),
            };
            let mut bytes = Vec::new();
            let mut entry = Output::new(&mut bytes);
            encode::key(keys, &key, &mut entry);
            let written = deeper(depth).and_then(|depth| {
                self.single(values.tag(SECOND), values, &value, true, depth, &mut entry)
            });
            written.map_err(|error| error.at(&key))?;
            entry.finish();
            self.spend(2 * VALUE_BYTES + if let Key::Text(text) = &key { text.len() } else { 0 })?;
            entries.push((key, bytes));
            Ok(())
        })?;
        entries.sort_unstable();
        if let Some(pair) = entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(
                ValueError::new("the key is given both by name and by number").at(&pair[0].0)
            );
        }
        for (_, bytes) in &entries {
            output.byte_string(tag, bytes, true);
        }
        Ok(())
    }
}

fn deeper(depth: u32) -> Written<u32> {
    depth.checked_sub(1).ok_or_else(|| ValueError::new(DecodeErrorKind::TooDeep))
}

fn each_pair(table: &Table, mut visit: impl FnMut(Value, Value) -> Written) -> Written {
    for pair in table.pairs() {
        let (key, value) = pair.map_err(ValueError::new)?;
        visit(key, value)?;
    }
    Ok(())
}

fn wrong(expected: impl Display, found: &Value) -> ValueError {
    let found = match found {
        Value::Nil => "nil".into(),
        Value::Integer(number) => format!("the integer {number}"),
        Value::Number(number) => format!("the float {number:?}"),
        Value::String(text) if text.as_bytes().len() <= 40 => format!("the string {text:?}"),
        other => format!("a {}", other.type_name()),
    };
    ValueError::new(format_args!("expected {expected}, found {found}"))
}

fn table(value: &Value, expected: impl Display) -> Written<&Table> {
    value.as_table().ok_or_else(|| wrong(expected, value))
}

fn string(single: &Single, value: &Value) -> Written<mlua::BorrowedBytes> {
    let bytes = value.as_string().ok_or_else(|| wrong("a string", value))?.as_bytes();
    if matches!(single, Single::Text) && simdutf8::basic::from_utf8(&bytes).is_err() {
        return Err(ValueError::new(DecodeErrorKind::InvalidUtf8));
    }
    Ok(bytes)
}

fn bits(number: &Number, value: &Value) -> Written<u64> {
    let float = |float: f64| {
        number.float_bits(float).ok_or_else(|| format!("{float:e} is out of range for float"))
    };
    let checked = match (number.kind, &number.items, value) {
        (ScalarKind::Bool, _, Value::Boolean(value)) => Ok((*value).into()),
        (ScalarKind::Bool, ..) => return Err(wrong("a boolean", value)),
        (kind, _, Value::Integer(value)) if kind.is_float() => float(*value as f64),
        (kind, _, Value::Number(value)) if kind.is_float() => float(*value),
        (kind, ..) if kind.is_float() => return Err(wrong("a number", value)),
        (ScalarKind::UInt64 | ScalarKind::Fixed64, _, Value::Integer(value)) => Ok(*value as u64),
        (.., Value::Integer(value)) => number.checked_bits((*value).into()),
        (.., Value::Number(value)) if let Some(whole) = Token::Float(*value).integer() => {
            number.checked_bits(whole)
        }
        (.., Value::Number(_)) => return Err(wrong("an exact integer", value)),
        (_, Some(items), Value::String(name)) => items.named(&name.to_string_lossy()),
        (_, Some(items), _) => {
            return Err(wrong(format_args!("the name of an item of {}", items.full_name), value));
        }
        _ => return Err(wrong("an integer", value)),
    };
    checked.map_err(ValueError::new)
}

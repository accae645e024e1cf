//! Between Lua's values and the JSON of shared data.

use mlua::{Error, ExternalResult, Lua, Result, Table, Value};
use serde_json::{Map, Number, Value as JsonValue};

use crate::node::mirror::{self, Json, MAX_DEPTH, MAX_VALUE_BYTES};

/// The JSON of a value made of plain tables. `nil` has none.
pub(in crate::node) fn encode(value: &Value) -> Result<Option<Json>> {
    if value.is_nil() {
        return Ok(None);
    }
    let value = Encoder { room: MAX_VALUE_BYTES }.value(value, 0)?;
    mirror::to_json(&value).map(Some).into_lua_err()
}

pub(in crate::node) fn decode(lua: &Lua, json: &str) -> Result<Value> {
    to_lua(lua, &serde_json::from_str(json).into_lua_err()?)
}

struct Encoder {
    /// At most how many more bytes fit. A table that holds another many times must not take long to refuse.
    room: usize,
}

impl Encoder {
    fn value(&mut self, value: &Value, depth: usize) -> Result<JsonValue> {
        self.take_room(1)?;
        match value {
            Value::Boolean(flag) => Ok((*flag).into()),
            Value::Integer(number) => Ok((*number).into()),
            Value::Number(number) => match Number::from_f64(*number) {
                Some(number) => Ok(number.into()),
                None => Err(refusal(format_args!("cannot hold {number}"))),
            },
            Value::String(text) => Ok(self.text(text)?.into()),
            Value::Table(_) if depth >= MAX_DEPTH => {
                Err(refusal(format_args!("nests at most {MAX_DEPTH} deep, and cannot hold itself")))
            }
            Value::Table(table) => self.table(table, depth + 1),
            null if null.is_null() => Ok(JsonValue::Null),
            other => Err(refusal(format_args!("cannot hold a {}", other.type_name()))),
        }
    }

    fn table(&mut self, table: &Table, depth: usize) -> Result<JsonValue> {
        let mut items = Vec::new();
        let mut members = Map::new();
        for pair in table.pairs::<Value, Value>() {
            let (key, value) = pair?;
            let value = self.value(&value, depth)?;
            match key {
                Value::Integer(index) => items.push((index, value)),
                Value::String(name) => _ = members.insert(self.text(&name)?, value),
                other => {
                    return Err(refusal(format_args!(
                        "cannot have a {} as a key",
                        other.type_name()
                    )));
                }
            }
        }
        if items.is_empty() && !members.is_empty() {
            return Ok(members.into());
        }
        items.sort_unstable_by_key(|(index, _)| *index);
        let is_list = items.iter().zip(1..).all(|((index, _), place)| *index == place);
        if !is_list || !members.is_empty() {
            return Err(refusal(
                "holds only lists with no gap, and tables whose keys are all strings",
            ));
        }
        Ok(items.into_iter().map(|(_, item)| item).collect())
    }

    fn text(&mut self, text: &mlua::LuaString) -> Result<String> {
        self.take_room(text.as_bytes().len())?;
        let text = text.to_str().map_err(|_| refusal("holds only text that is UTF-8"))?;
        Ok(text.to_owned())
    }

    fn take_room(&mut self, bytes: usize) -> Result<()> {
        let too_large = || refusal(format_args!("takes at most {MAX_VALUE_BYTES} bytes of JSON"));
        self.room = self.room.checked_sub(bytes).ok_or_else(too_large)?;
        Ok(())
    }
}

fn refusal(fault: impl std::fmt::Display) -> Error {
    Error::runtime(format!("a shared value {fault}"))
}

fn to_lua(lua: &Lua, value: &JsonValue) -> Result<Value> {
    Ok(match value {
        JsonValue::Null => Value::Nil,
        JsonValue::Bool(flag) => Value::Boolean(*flag),
        JsonValue::Number(number) => match (number.as_i64(), number.as_f64()) {
            (Some(integer), _) => Value::Integer(integer),
            (None, Some(float)) if number.is_f64() => Value::Number(float),
            // No number of Lua's holds it exactly.
            _ => Value::String(lua.create_string(number.to_string())?),
        },
        JsonValue::String(text) => Value::String(lua.create_string(text)?),
        JsonValue::Array(items) => {
            let list = lua.create_table()?;
            for item in items {
                // A `nil` would end the list.
                list.raw_push(if item.is_null() { Value::NULL } else { to_lua(lua, item)? })?;
            }
            Value::Table(list)
        }
        JsonValue::Object(members) => {
            let table = lua.create_table()?;
            for (name, member) in members {
                table.raw_set(name.as_str(), to_lua(lua, member)?)?;
            }
            Value::Table(table)
        }
    })
}

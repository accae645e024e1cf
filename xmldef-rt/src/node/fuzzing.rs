//! What `tests/fuzz` asks of the JSON that a node reads. Each check panics at a fault.

use mlua::{Lua, Value};

use super::lua::json;
use super::note::Note;

/// A row's note that can be read is written back with the same meaning.
pub fn note(text: &str) {
    if let Ok(note) = Note::parse(text) {
        assert_eq!(Note::parse(&note.to_text()).unwrap(), note);
    }
}

/// A script's value that shared data takes can be read, and is written again as the same JSON.
pub fn shared_value(lua: &Lua, value: &Value) {
    if let Ok(Some(written)) = json::encode(value) {
        let read = json::decode(lua, &written).unwrap();
        assert_eq!(json::encode(&read).unwrap(), Some(written));
    }
}

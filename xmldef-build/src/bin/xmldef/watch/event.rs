//! Printing an event as one line, for people or as JSON.

use serde_json::Value;
use tokio::sync::mpsc;
use xmldef_rt::dynamic::MessageType;

use crate::failure::Failure;
use crate::print;
use crate::terminal::printable;

/// The fields that hold a name from the schema, and so need no quotes.
const NAMES: [&str; 4] = ["type", "property", "method", "route"];

#[derive(Clone)]
pub struct Printer {
    is_json: bool,
    /// The first of these ends the command.
    failures: mpsc::Sender<Failure>,
}

impl Printer {
    pub fn new(is_json: bool, failures: mpsc::Sender<Failure>) -> Self {
        Self { is_json, failures }
    }

    /// It waits for the output's reader, so a slow one holds back the server and nothing piles up.
    pub fn print(&self, event: &str, fields: impl IntoIterator<Item = (&'static str, Value)>) {
        let line = if self.is_json { json_line(event, fields) } else { text_line(event, fields) };
        if let Err(failure) = print(printable(&line) + "\n") {
            self.fail(failure);
        }
    }

    /// Bytes that do not decode end the command, and until then stand as `null`.
    pub fn decode(&self, message_type: &MessageType, bytes: &[u8]) -> Value {
        match message_type.decode(bytes) {
            Ok(message) => message.to_json(),
            Err(error) => {
                self.fail(Failure::input(error));
                Value::Null
            }
        }
    }

    pub fn fail(&self, failure: Failure) {
        _ = self.failures.try_send(failure);
    }
}

/// Written by hand, since a JSON object would put the keys in the order of their names.
fn json_line(event: &str, fields: impl IntoIterator<Item = (&'static str, Value)>) -> String {
    let mut line = format!(r#"{{"event":"{event}""#);
    for (name, value) in fields {
        line += &format!(r#","{name}":{value}"#);
    }
    line + "}"
}

fn text_line(event: &str, fields: impl IntoIterator<Item = (&'static str, Value)>) -> String {
    let mut line = format!("{event:7}");
    for (name, value) in fields {
        match (name, value) {
            (_, Value::String(text)) if NAMES.contains(&name) => line += &format!(" {text}"),
            ("id", id) => line += &format!(" #{id}"),
            ("own", Value::Bool(true)) => line += " (own)",
            ("own", _) => {}
            ("position", position) => line += &format!(" at {position}"),
            ("direction", direction) => line += &format!(" facing {direction}"),
            (_, value) => line += &format!(" {value}"),
        }
    }
    line
}

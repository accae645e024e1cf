//! Names that protoc takes. It makes up some of its own, and compares others more loosely than the schema does.

use std::collections::{HashMap, HashSet};

use heck::{ToShoutySnakeCase, ToUpperCamelCase};
use xmldef_descriptor::resolved::{Field, Presence, Struct, ValueType};

use crate::generate::common::naming::UniqueNames;

/// The names inside one message.
#[derive(Default)]
pub(super) struct MessageNames<'a> {
    /// Those of its fields, oneofs and nested messages, with the ones that protoc makes up.
    symbols: HashSet<String>,
    /// Each field's name in lower case and without `_`, by which protoc finds two alike in JSON.
    json_names: HashSet<String>,
    reserved: HashSet<&'a str>,
    /// The fields that cannot have their own name, by id.
    renamed: HashMap<u32, String>,
    numbered: UniqueNames,
}

impl<'a> MessageNames<'a> {
    pub fn of(body: &Struct<'a>) -> Self {
        let mut names = Self::default();
        for oneof in &body.oneofs {
            names.symbols.insert(oneof.name.into());
        }
        for name in &body.definition.reserved_field_names {
            names.reserved.insert(name);
        }
        let mut displaced = Vec::new();
        for field in &body.fields {
            if !names.try_claim(field, field.name) {
                displaced.push(field);
            }
        }
        for field in displaced {
            let mut name = names.numbered.claim(field.name);
            while !names.try_claim(field, &name) {
                name = names.numbered.claim(field.name);
            }
            names.renamed.insert(field.id, name);
        }
        names
    }

    /// The name of `field`, unless it keeps its own.
    pub fn renamed(&self, field: &Field<'_>) -> Option<&str> {
        self.renamed.get(&field.id).map(String::as_str)
    }

    /// A name for a message that wraps a container of this field.
    pub fn wrapper(&mut self, field_name: &str) -> String {
        let wanted = format!("{}Value", field_name.to_upper_camel_case());
        loop {
            let name = self.numbered.claim(&wanted);
            if self.symbols.insert(name.clone()) {
                return name;
            }
        }
    }

    fn try_claim(&mut self, field: &Field<'_>, name: &str) -> bool {
        let mut symbols = vec![name.to_owned()];
        if matches!(field.value_type, ValueType::Map { .. }) {
            symbols.push(format!("{}Entry", capitalized(name)));
        }
        if matches!(field.presence, Presence::Optional | Presence::Default(_)) {
            // The oneof that stands for `optional`.
            symbols.push(format!("{}{name}", if name.starts_with('_') { "X" } else { "_" }));
        }
        let json_name = name.replace('_', "").to_lowercase();
        let is_free = !self.reserved.contains(name)
            && !self.json_names.contains(&json_name)
            && symbols.iter().all(|symbol| !self.symbols.contains(symbol));
        if is_free {
            for symbol in symbols {
                self.symbols.insert(symbol);
            }
            self.json_names.insert(json_name);
        }
        is_free
    }
}

/// The names of one enum's values.
pub(super) struct ValueNames<'a> {
    prefix: String,
    /// Values stand beside their enum, so they share the scope of its file.
    file: &'a mut UniqueNames,
    /// Each without its prefix and in Pascal case, in which protoc wants them to differ too.
    stems: HashSet<String>,
}

impl<'a> ValueNames<'a> {
    pub fn new(enum_name: &str, file: &'a mut UniqueNames) -> Self {
        Self { prefix: enum_name.to_shouty_snake_case(), file, stems: HashSet::new() }
    }

    pub fn claim(&mut self, item: &str) -> String {
        let wanted = format!("{}_{}", self.prefix, item.to_shouty_snake_case());
        loop {
            let name = self.file.claim(&wanted);
            if self.stems.insert(capitalized(&name[self.prefix.len()..].to_lowercase())) {
                return name;
            }
        }
    }
}

/// A package id as the start of a protobuf package, none of whose parts can start with a digit.
pub(super) fn package(id: &str) -> String {
    let mut parts = Vec::new();
    for part in id.replace('-', "_").split('.') {
        let guard = if part.starts_with(char::is_numeric) { "_" } else { "" };
        parts.push(format!("{guard}{part}"));
    }
    parts.join(".")
}

/// protoc's own recasing: no `_`, a capital first and after each `_`, and the other letters as they are.
fn capitalized(name: &str) -> String {
    let mut text = String::new();
    for word in name.split('_') {
        let mut letters = word.chars();
        text.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        text.extend(letters);
    }
    text
}

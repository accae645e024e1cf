//! A damaged schema or descriptor is refused, or every generator copes with it.

use std::fs;

use serde_json::Value;
use xmldef_build::descriptor::Descriptor;
use xmldef_build::{client_profile, diff};

use super::generators;
use crate::support::{Schema, copy_folder, repository};

/// Each golden schema with the files to damage, and the characters around their values.
const VICTIMS: [(&str, &[&str], &[char]); 4] = [
    ("native", &["world.xml"], &['"']),
    ("language", &["common.xml", "game.xml"], &['"']),
    ("kbengine", &["entity_defs/Avatar.def", "entity_defs/types.xml"], &['<', '>']),
    ("bigworld", &["entity_defs/Guard.def", "entity_defs/alias.xml"], &['<', '>']),
];

/// How many damaged copies of each schema go through the generators, which are slow in a debug build.
const SURVIVORS: usize = 12;

fn copy_of(name: &str) -> Schema {
    let schema = Schema(tempfile::tempdir().unwrap());
    copy_folder(&repository().join("tests/golden/schemas").join(name), schema.0.path());
    schema
}

/// None may panic. Only SQL may refuse, for a schema that stores nothing.
fn generate_all(original: &Descriptor, damaged: &Descriptor) {
    diff(original, damaged);
    for (name, generator) in generators() {
        let errors = generator.generate(damaged).errors;
        let is_excused = name == "sql" && damaged.entities.is_none();
        assert!(errors.is_empty() || is_excused, "{name}: {errors:?}");
    }
}

/// Copies one value of `text` over another. That reaches the checks, where changed bytes stop at the parser.
fn swap_values(text: &str, marks: &[char], rng: &mut fastrand::Rng) -> String {
    let mut parts: Vec<_> = text.split_inclusive(marks).collect();
    // A value is an attribute's or an element's text, and ends in the first mark.
    let is_value = |part: &str| {
        part.ends_with(marks[0]) && part.len() > 1 && !part.starts_with([' ', '\n', '<', '>', '/'])
    };
    let values: Vec<_> = (0..parts.len()).filter(|at| is_value(parts[*at])).collect();
    let to = *rng.choice(&values).unwrap();
    parts[to] = parts[*rng.choice(&values).unwrap()];
    parts.concat()
}

#[test]
fn a_damaged_schema_is_refused_or_generates_cleanly() {
    let mut rng = fastrand::Rng::with_seed(6);
    for (name, files, marks) in VICTIMS {
        let schema = copy_of(name);
        let original = schema.descriptor();
        let mut refused = 0;
        let mut survivors = 0;
        for _ in 0..2000 {
            let file = rng.choice(files).unwrap();
            let text = fs::read_to_string(schema.path(file)).unwrap();
            schema.write(file, swap_values(&text, marks, &mut rng));
            let outcome = schema.load();
            schema.write(file, text);
            match outcome {
                Err(_) => refused += 1,
                Ok(compiled) if compiled.descriptor == original => {}
                Ok(compiled) => {
                    for descriptor in [&compiled.descriptor, &client_profile(&compiled.descriptor)]
                    {
                        assert_eq!(
                            Descriptor::from_bytes(&descriptor.to_binary()).as_ref(),
                            Ok(descriptor)
                        );
                    }
                    generate_all(&original, &compiled.descriptor);
                    survivors += 1;
                }
            }
            if survivors == SURVIVORS {
                break;
            }
        }
        assert!(
            refused > 0 && survivors == SURVIVORS,
            "{name}: {refused} refused, {survivors} not"
        );
    }
}

/// Adds the JSON pointer of each number, string, bool and null in `value` to `found`.
fn leaves(value: &Value, pointer: String, found: &mut Vec<String>) {
    match value {
        Value::Object(object) => {
            for (key, inner) in
                object.iter().filter(|(key, _)| !["engine_tables", "hash"].contains(&key.as_str()))
            {
                leaves(inner, format!("{pointer}/{key}"), found);
            }
        }
        Value::Array(items) => {
            for (at, inner) in items.iter().enumerate() {
                leaves(inner, format!("{pointer}/{at}"), found);
            }
        }
        _ => found.push(pointer),
    }
}

#[test]
fn a_damaged_descriptor_is_refused_or_generates_cleanly() {
    let mut rng = fastrand::Rng::with_seed(7);
    for (name, ..) in VICTIMS {
        let original = copy_of(name).descriptor();
        let json = serde_json::to_value(&original).unwrap();
        let mut pointers = Vec::new();
        leaves(&json, String::new(), &mut pointers);
        let mut refused = 0;
        let mut survivors = 0;
        for _ in 0..2000 {
            let target = rng.choice(&pointers).unwrap();
            let key = target.rsplit('/').next().unwrap();
            let alike: Vec<_> = pointers.iter().filter(|pointer| pointer.ends_with(key)).collect();
            let mut edited = json.clone();
            *edited.pointer_mut(target).unwrap() =
                json.pointer(rng.choice(alike).unwrap()).unwrap().clone();
            match Descriptor::from_bytes(edited.to_string().as_bytes()) {
                Err(_) => refused += 1,
                Ok(descriptor) if descriptor == original => {}
                Ok(descriptor) => {
                    generate_all(&original, &descriptor);
                    survivors += 1;
                }
            }
            if survivors == SURVIVORS {
                break;
            }
        }
        assert!(
            refused > 0 && survivors == SURVIVORS,
            "{name}: {refused} refused, {survivors} not"
        );
    }
}

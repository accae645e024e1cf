//! The specification's own example.

use std::fs;

use serde_json::Value;
use xmldef_build::{Generator, PackageGenerator};

use crate::support::repository;

/// In `expected`, `"*"` stands for any string.
fn assert_matches(found: &Value, expected: &Value, path: &str) {
    match (found, expected) {
        (Value::String(_), Value::String(any)) if any == "*" => {}
        (Value::Object(found), Value::Object(expected)) => {
            assert_eq!(Vec::from_iter(found.keys()), Vec::from_iter(expected.keys()), "{path}");
            for (key, value) in found {
                assert_matches(value, &expected[key], &format!("{path}/{key}"));
            }
        }
        (Value::Array(found), Value::Array(expected)) => {
            assert_eq!(found.len(), expected.len(), "{path}");
            for (found, expected) in found.iter().zip(expected) {
                assert_matches(found, expected, path);
            }
        }
        _ => assert_eq!(found, expected, "{path}"),
    }
}

#[test]
#[ignore = "needs the examples folder beside XMLDEF_CORPUS"]
fn the_phase_1_example_compiles_to_its_expected_files() {
    let example = repository().join(super::variable("XMLDEF_CORPUS")).join("../examples/phase1");
    let compile = || {
        let descriptor =
            xmldef_build::load(example.join("protocol/manifest.xml")).unwrap().descriptor;
        PackageGenerator::default().generate(&descriptor).files
    };
    let files = compile();
    assert_eq!(files, compile());
    for name in ["descriptor.debug.json", "route_constants.json"] {
        let found = &files.iter().find(|file| file.path == name).unwrap().contents;
        let expected = fs::read(example.join("expected").join(name)).unwrap();
        assert_matches(
            &serde_json::from_slice(found).unwrap(),
            &serde_json::from_slice(&expected).unwrap(),
            name,
        );
    }
}

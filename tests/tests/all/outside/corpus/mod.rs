//! Other people's KBEngine and BigWorld projects, against what their engines made of them.

mod kbengine_wire;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::new_project::Project;
use super::{run, variable};
use crate::support::{Schema, repository};

/// The edge cases in which xmldef differs on purpose, as `docs/engines.md` says.
const ACCEPTED_ONLY_BY_US: [&str; 2] = ["ARRAY without keyword", "FIXED_DICT without keyword"];
const REFUSED_ONLY_BY_US: [&str; 2] = ["no entities.xml", "entities.xml with empty root"];

pub fn corpus() -> PathBuf {
    repository().join(variable("XMLDEF_CORPUS")).canonicalize().unwrap()
}

fn json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Each project's `entities.xml`, and what is expected of it.
fn projects() -> Vec<(PathBuf, Value)> {
    let folders =
        ["kbengine", "bigworld"].map(|engine| fs::read_dir(corpus().join(engine)).unwrap());
    let mut folders =
        Vec::from_iter(folders.into_iter().flatten().map(|entry| entry.unwrap().path()));
    folders.retain(|folder| folder.join("expected.json").exists());
    folders.sort();
    assert!(folders.len() > 10);
    let project = |folder: PathBuf| {
        (folder.join("scripts/entities.xml"), json(&folder.join("expected.json")))
    };
    folders.into_iter().map(project).collect()
}

pub fn accepted_projects() -> Vec<PathBuf> {
    projects()
        .into_iter()
        .filter(|(_, expected)| expected["accepted"] != false)
        .map(|(list, _)| list)
        .collect()
}

/// `ours` may have more keys.
#[track_caller]
fn assert_covers(ours: &Value, theirs: &Value, path: &str) {
    match theirs {
        Value::Object(keys) => {
            for (key, value) in keys {
                if key != "confirmed" {
                    assert_covers(&ours[key], value, &format!("{path}.{key}"));
                }
            }
        }
        Value::Array(items) => {
            assert_eq!(ours.as_array().map(Vec::len), Some(items.len()), "{path}");
            for (at, item) in items.iter().enumerate() {
                assert_covers(&ours[at], item, &format!("{path}[{at}]"));
            }
        }
        Value::Number(number) => assert_eq!(ours.as_f64(), number.as_f64(), "{path}"),
        _ => assert_eq!(ours, theirs, "{path}"),
    }
}

fn assert_same_tables(ours: &Value, expected: &Value, name: &str) {
    for key in ["md5", "types", "modules", "importStream", "entities"] {
        if let Some(theirs) = expected.get(key) {
            assert_covers(&ours[key], theirs, &format!("{name}: {key}"));
        }
    }
}

#[test]
#[ignore = "needs the corpus, named by XMLDEF_CORPUS"]
fn every_project_gets_its_engine_s_numbers() {
    for (list, expected) in projects() {
        let name = list.display().to_string();
        let compiled = xmldef_build::load(&list);
        assert_eq!(compiled.is_ok(), expected["accepted"] != false, "{name}: {:?}", compiled.err());
        if let Ok(compiled) = compiled {
            let tables = compiled.descriptor.entities.unwrap().engine_tables.unwrap();
            assert!(expected.get("md5").or(expected.get("entities")).is_some());
            assert_same_tables(&tables, &expected, &name);
        }
    }
}

#[test]
#[ignore = "needs the corpus, named by XMLDEF_CORPUS"]
fn every_edge_case_agrees_or_gets_a_located_error() {
    for case in json(&corpus().join("kbengine/edge-cases.json"))["cases"].as_array().unwrap() {
        let name = case["name"].as_str().unwrap();
        let files = case["files"].as_object().unwrap();
        let files =
            Vec::from_iter(files.iter().map(|(path, text)| (&**path, text.as_str().unwrap())));
        let differs = ACCEPTED_ONLY_BY_US.contains(&name) || REFUSED_ONLY_BY_US.contains(&name);
        let settings =
            format!(r#"dialect="kbengine" aliasIds="{}""#, case["entitydefAliasID"] != false);
        match Schema::of_entities(&settings, &files).load() {
            Ok(compiled) if differs => {
                assert!(ACCEPTED_ONLY_BY_US.contains(&name) && !compiled.warnings.is_empty())
            }
            Ok(compiled) => {
                assert_eq!(case["result"], "accepted", "{name}");
                let mut tables = compiled.descriptor.entities.unwrap().engine_tables.unwrap();
                // The cases leave out the built-in types that are as ever.
                tables["types"].as_array_mut().unwrap().retain(|ty| ty["name"] != ty["alias"]);
                assert_same_tables(&tables, case, name);
            }
            Err(error) => {
                assert_eq!(case["result"] == "accepted", differs, "{name}: {error}");
                assert!(error.to_string().contains("--> "), "{name}: {error}");
            }
        }
    }
}

#[test]
#[ignore = "needs the corpus, named by XMLDEF_CORPUS, and runs cargo and clippy"]
fn every_project_compiles_to_clean_rust_and_the_demo_runs() {
    let project = Project::on_this_checkout("corpus");
    project.enable(&["engine", "entity", "serde"]);
    let mut library = String::from("//! The corpus.\n#![deny(warnings, missing_docs)]\n");
    for (number, list) in accepted_projects().iter().enumerate() {
        let name = match list.to_str().unwrap() {
            path if path.contains("kbengine_demos_assets") => "demo".into(),
            path if path.contains("wire-probe") => "probe".into(),
            _ => format!("project{number}"),
        };
        library += &format!(
            "/// One.\npub mod {name} {{ xmldef_macros::include_xmldef!({list:?}, serde); }}\n"
        );
    }
    project.edit("src/lib.rs", |_| library);
    project.edit("src/main.rs", |_| include_str!("demo.rs.in").into());
    assert!(!run(&mut project.cargo("clippy --lib")).contains("warning"));
    assert!(run(&mut project.cargo("run")).contains("both clients see both"));
}

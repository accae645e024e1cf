//! What the compiler writes, against the files in `tests/golden`.
//!
//! After a change that is meant, run these with `XMLDEF_GOLDEN=overwrite` and read the diff.

use std::{env, fs};

use xmldef_build::descriptor::Descriptor;
use xmldef_build::{Generated, GeneratedFile, client_profile};

use super::generators;
use crate::support::{repository, test_schema, write};

/// Between them they use each construct.
const SCHEMAS: [&str; 4] = ["language", "native", "kbengine", "bigworld"];

fn load(name: &str) -> Descriptor {
    let manifest = repository().join(format!("tests/golden/schemas/{name}/manifest.xml"));
    let mut descriptor = xmldef_build::load(manifest).unwrap().descriptor;
    descriptor.package.compiler_version = "golden".into();
    descriptor
}

/// Says where `actual` first departs from the golden file, if it does.
fn difference(file: &str, actual: &str) -> Option<String> {
    let path = repository().join("tests/golden").join(file);
    if env::var_os("XMLDEF_GOLDEN").is_some_and(|value| value == "overwrite") {
        write(&path, actual);
    }
    let expected = fs::read_to_string(path).unwrap_or_default();
    if expected == actual {
        return None;
    }
    let same = expected.lines().zip(actual.lines()).take_while(|(old, new)| old == new).count();
    let [old, new] = [&*expected, actual].map(|text| text.lines().nth(same).unwrap_or_default());
    Some(format!("tests/golden/{file}:{}\n- {old}\n+ {new}", same + 1))
}

#[track_caller]
fn assert_none(differences: &[String]) {
    let advice = "if that is meant, run this test with XMLDEF_GOLDEN=overwrite";
    assert!(differences.is_empty(), "{}\n{advice}", differences.join("\n"));
}

/// The run time is copied as it is, and `manifest.json` has the checksum of `descriptor.bin`.
fn is_pinned(file: &GeneratedFile) -> bool {
    // `generated::csharp` pins these.
    if file.path.ends_with(".meta") {
        return false;
    }
    let is_runtime = file.path.contains("/Runtime/") || file.path.starts_with("runtime/");
    !is_runtime && file.path != "descriptor.bin"
}

/// All the files and messages as one text.
fn listing(generated: &Generated) -> String {
    let mut text = String::new();
    for message in generated.errors.iter().chain(&generated.warnings) {
        text += &format!("!!! {message}\n");
    }
    for file in generated.files.iter().filter(|file| is_pinned(file)) {
        text += &format!("==> {} <==\n", file.path);
        let contents = str::from_utf8(&file.contents).unwrap();
        if file.path == "descriptor.debug.json" {
            text += &folded(contents);
            continue;
        }
        for line in contents.lines() {
            match line.split_once("b\"XMLDEF") {
                Some((before, _)) => text += &format!("{before}(a descriptor.bin)\n"),
                None => text += &format!("{line}\n"),
            }
        }
    }
    text
}

/// Pretty JSON with one line for each field and member. `manifest.json` pins the exact bytes.
fn folded(json: &str) -> String {
    let mut text = String::new();
    for line in json.lines() {
        let content = line.trim_start();
        let depth = (line.len() - content.len()) / 2;
        if depth > 5 || content.starts_with(['}', ']']) {
            text += &format!(" {content}");
        } else {
            text += &format!("\n{line}");
        }
    }
    text.trim_start().to_owned() + "\n"
}

#[test]
fn every_generator_writes_what_it_did() {
    let mut differences = Vec::new();
    for schema in SCHEMAS {
        let descriptor = load(schema);
        let mut classes = Vec::new();
        for (name, generator) in generators() {
            // The entities' dicts become C# structs as a module's structs do.
            if name == "csharp-structs" && descriptor.entities.is_some() {
                continue;
            }
            let mut generated = generator.generate(&descriptor);
            match name {
                "csharp" => classes.clone_from(&generated.files),
                "csharp-structs" => generated.files.retain(|file| !classes.contains(file)),
                _ => {}
            }
            differences.extend(difference(&format!("{schema}/{name}.txt"), &listing(&generated)));
        }
    }
    assert_none(&differences);
}

/// Deployed clients and servers hold these. A line may change only with its schema.
#[test]
fn every_test_schema_keeps_its_hashes() {
    let mut text = String::new();
    for name in ["awkward", "conformance", "features", "keep", "net", "realm", "shop_old"] {
        let full = test_schema(name);
        text += &format!("{name} full {}\n", full.package.schema_root_hash);
        text += &format!("{name} client {}\n", client_profile(&full).package.schema_root_hash);
    }
    assert_none(difference("hashes.txt", &text).as_slice());
}

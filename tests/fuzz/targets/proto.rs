//! The import of `.proto` files. What it writes without an error is a schema.
#![no_main]

use xmldef_build::__private::with_files;
use xmldef_fuzz::{compiler, seeds};

const HEADS: [&str; 3] = ["syntax = \"proto3\";", "syntax = \"proto2\";", "edition = \"2023\";"];

fn check(input: &[u8]) {
    let files = compiler::files("", &["main.proto", "other.proto"], input);
    let descriptor = with_files(files, || {
        xmldef_build::import_proto(&["/schema/main.proto"], &["/schema"], "/out").ok()?;
        if !compiler::is_for_generators(input) {
            return None;
        }
        Some(xmldef_build::load("/out/manifest.xml").unwrap().descriptor)
    });
    if let Some(descriptor) = descriptor {
        assert_eq!(compiler::use_everywhere(&descriptor), [""; 0], "the Rust generator failed");
    }
}

/// The exported schemas, and the files that the importer's tests hold as string literals.
fn seeds() -> Vec<String> {
    let mut texts = seeds::texts(&["tests/golden"], "proto.txt");
    for source in seeds::texts(&["tests/tests/all/import"], ".rs") {
        let raw = source.split("r#\"").skip(1).filter_map(|rest| rest.split("\"#").next());
        texts.extend(raw.chain(source.split('"')).map(String::from));
    }
    let mut seeds = vec![format!(
        "import \"other.proto\";\nmessage A {{\noptional b.B b = 1;\n}}\n\0package b;\nmessage B {{}}\n"
    )];
    for text in texts.iter().filter(|text| text.contains(';') && !text.contains("assert")) {
        for excerpt in seeds::excerpts(text, compiler::MAX_SEED_LEN / 2) {
            if excerpt.contains('{') && !excerpt.contains("let ") {
                seeds.extend(HEADS.map(|head| format!("{head}\n{excerpt}")));
            }
        }
    }
    seeds
}

xmldef_fuzz::text_target! {
    seeds: seeds(),
    sources: ["xmldef-build/src/import"],
    check: check,
}

//! Runs the compiler on files in memory, and checks what it makes.

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;
use std::sync::LazyLock;

use xmldef_build::__private::with_files;
use xmldef_build::descriptor::Descriptor;
use xmldef_build::{Generator, LuaStubGenerator, ProtoGenerator, RustGenerator};
use xmldef_build::{SqlGenerator, TypeScriptGenerator, UnityGenerator};

use crate::seeds;

pub const MANIFEST: &str = "/schema/manifest.xml";
pub const MODULE: &str = "<module name='world' path='world.xml'/>";

/// Where the tests keep schemas.
pub const SCHEMAS: [&str; 3] = ["tests/schemas", "tests/golden/schemas", "tests/ui/schema"];

/// The most bytes in a seed. It leaves the mutator room below the limit in `run.sh`.
pub const MAX_SEED_LEN: usize = 320;

/// The generators take a hundred times as long as a front end, so only one input in so many gets to them.
const GENERATED_SHARE: u64 = 256;

/// `run.sh` sets it for its last pass over the corpus.
static GENERATES_ALL: LazyLock<bool> = LazyLock::new(|| env::var_os("XMLDEF_FUZZ_ALL").is_some());

pub type Files = BTreeMap<PathBuf, Vec<u8>>;

/// A manifest with these `entries`, and `input` as the files with these `names`, with a NUL between each two.
pub fn files(entries: &str, names: &[&str], input: &[u8]) -> Files {
    let manifest = format!(
        "<protocol-manifest name='a' version='1' packageId='a' codeNamespace='A'>{entries}</protocol-manifest>"
    );
    let mut files = Files::from([(MANIFEST.into(), manifest.into())]);
    for (name, bytes) in names.iter().zip(input.splitn(names.len(), |byte| *byte == 0)) {
        files.insert(format!("/schema/{name}").into(), bytes.into());
    }
    files
}

pub fn compile(files: Files) -> Option<Descriptor> {
    with_files(files, || xmldef_build::load(MANIFEST)).ok().map(|compiled| compiled.descriptor)
}

/// What compiles is a descriptor that loads, and that the Rust generator takes.
pub fn check(files: Files, input: &[u8]) {
    let Some(descriptor) = compile(files) else { return };
    let descriptor = descriptor.checked().unwrap();
    if is_for_generators(input) {
        assert_eq!(use_everywhere(&descriptor), [""; 0], "the Rust generator failed");
    }
}

pub fn is_for_generators(input: &[u8]) -> bool {
    *GENERATES_ALL || seeds::checksum(input).is_multiple_of(GENERATED_SHARE)
}

/// Returns the Rust generator's errors.
pub fn use_everywhere(descriptor: &Descriptor) -> Vec<String> {
    let binary = descriptor.to_binary();
    assert_eq!(Descriptor::from_bytes(&binary).unwrap().to_binary(), binary);
    assert_eq!(xmldef_build::diff(descriptor, descriptor), []);
    xmldef_build::diff(descriptor, &xmldef_build::client_profile(descriptor));
    ProtoGenerator::default().generate(descriptor);
    LuaStubGenerator::default().generate(descriptor);
    SqlGenerator::default().generate(descriptor);
    TypeScriptGenerator::default().generate(descriptor);
    UnityGenerator::default().generate(descriptor);
    RustGenerator::with_options("serde, views").unwrap().generate(descriptor).errors
}

/// Small modules, out of those that the tests have. Each has entities and components, or has none.
pub fn modules(has_entities: bool) -> Vec<String> {
    let mut modules = Vec::new();
    for text in seeds::texts(&SCHEMAS, ".xml") {
        if !text.contains("</protocol>") && !text.contains("</types>") {
            continue;
        }
        for excerpt in seeds::excerpts(&text, MAX_SEED_LEN) {
            let is_of_entities = excerpt.contains("<entity ") || excerpt.contains("<component ");
            let lines = Vec::from_iter(excerpt.lines());
            if let [_, inner @ .., _] = &lines[..]
                && is_of_entities == has_entities
            {
                modules.push(format!("<protocol>\n{}\n</protocol>\n", inner.join("\n")));
            }
        }
    }
    modules
}

/// Small `.def` files, out of those that the tests have. Some have a NUL, and then a file of types.
pub fn definitions() -> Vec<String> {
    let mut definitions = Vec::new();
    for text in seeds::texts(&SCHEMAS, ".def") {
        definitions.extend(seeds::excerpts(&text, MAX_SEED_LEN));
    }
    for text in [seeds::texts(&SCHEMAS, "types.xml"), seeds::texts(&SCHEMAS, "alias.xml")].concat()
    {
        for types in seeds::excerpts(&text, MAX_SEED_LEN) {
            let name = types.split(['<', '>']).nth(3).unwrap_or_default();
            let property = format!("<p> <Type>{name}</Type> <Flags>BASE</Flags> </p>");
            definitions
                .push(format!("<root><Properties>\n{property}\n</Properties></root>\n\0{types}"));
        }
    }
    definitions
}

//! A descriptor, as JSON and as a binary file. One that loads must be safe for all that reads descriptors.
#![no_main]

use xmldef_build::descriptor::Descriptor;
use xmldef_fuzz::compiler;

/// The magic, the version and the checksum.
const HEADER_LEN: usize = 44;
const PACKED_START: &[u8] = b"XMLDEF\0\x1a\x02\0\0\0";

const HEIRS: &str = r#"<protocol>
    <entity name="A"><property name="p" type="bool" side="base"/><method name="m" side="base"/></entity>
    <entity name="B" extends="A"/>
</protocol>"#;

fn check(input: &[u8]) {
    // No mutation would keep the checksum of a packed descriptor right.
    let loaded = match input.strip_prefix(b"!") {
        Some(json) => {
            Descriptor::from_bytes(&[PACKED_START, &hmac_sha256::Hash::hash(json), json].concat())
        }
        None => Descriptor::from_bytes(input),
    };
    if let Ok(descriptor) = loaded
        && compiler::is_for_generators(input)
    {
        compiler::use_everywhere(&descriptor);
    }
}

fn seeds() -> Vec<String> {
    let mut seeds = Vec::new();
    for module in [compiler::modules(false), compiler::modules(true), vec![HEIRS.into()]].concat() {
        let files = compiler::files(compiler::MODULE, &["world.xml"], module.as_bytes());
        let Some(descriptor) = compiler::compile(files) else { continue };
        let binary = descriptor.to_binary();
        let mark = if binary.starts_with(PACKED_START) { "!" } else { "" };
        seeds.push(format!("{mark}{}", str::from_utf8(&binary[HEADER_LEN..]).unwrap()));
    }
    for definition in compiler::definitions() {
        let names = ["entity_defs/Avatar.def", "entity_defs/types.xml"];
        let mut files = compiler::files("<entities path='.'/>", &names, definition.as_bytes());
        files.insert("/schema/entities.xml".into(), "<root><Avatar/></root>".into());
        seeds
            .extend(compiler::compile(files).map(|loaded| serde_json::to_string(&loaded).unwrap()));
    }
    seeds
}

xmldef_fuzz::text_target! {
    seeds: seeds(),
    sources: ["xmldef-rt/descriptor/src/model"],
    check: check,
}

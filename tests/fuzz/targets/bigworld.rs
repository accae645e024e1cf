//! BigWorld's definitions.
#![no_main]

const FILES: [&str; 5] = [
    "entities.xml",
    "entity_defs/alias.xml",
    "entity_defs/Guard.def",
    "entity_defs/Vault.def",
    "entity_defs/interfaces/Talker.def",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    xmldef_fuzz::compile("<entities path='.' dialect='bigworld'/>", &FILES, input);
});

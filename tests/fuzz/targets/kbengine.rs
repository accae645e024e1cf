//! KBEngine's definitions.
#![no_main]

const FILES: [&str; 6] = [
    "entities.xml",
    "entity_defs/types.xml",
    "entity_defs/Avatar.def",
    "entity_defs/components/Combat.def",
    "entity_defs/interfaces/Talker.def",
    "entity_defs/Monster.def",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    xmldef_fuzz::compile("<entities path='.' dialect='kbengine'/>", &FILES, input);
});

//! KBEngine's definitions.
#![no_main]

use xmldef_fuzz::compiler;

const FILES: [&str; 5] = [
    "entity_defs/Avatar.def",
    "entity_defs/types.xml",
    "entity_defs/components/Combat.def",
    "entity_defs/interfaces/Talker.def",
    "entities.xml",
];

const LIST: &str = "<root>\n<Avatar hasClient=\"true\"/>\n</root>\n";

fn check(input: &[u8]) {
    let mut files = compiler::files("<entities path='.' dialect='kbengine'/>", &FILES, input);
    files.entry("/schema/entities.xml".into()).or_insert(LIST.into());
    files.entry("/schema/entity_defs/types.xml".into()).or_insert("<root/>".into());
    compiler::check(files, input);
}

fn seeds() -> Vec<String> {
    let mut seeds = compiler::definitions();
    let avatar = "<root>\n<Components>\n<combat> <Type>Combat</Type> </combat>\n</Components>\n<Interfaces> <Interface>Talker</Interface> </Interfaces>\n</root>\n";
    let part = "<root><Properties>\n<hp> <Type>INT32</Type> <Flags>ALL_CLIENTS</Flags> </hp>\n</Properties></root>\n";
    seeds.push([avatar, "<root/>", part, "<root>\n</root>\n", LIST].join("\0"));
    seeds
}

xmldef_fuzz::text_target! {
    seeds: seeds(),
    sources: ["xmldef-build/src/frontend/entities", "xmldef-build/src/frontend/kbengine"],
    check: check,
}

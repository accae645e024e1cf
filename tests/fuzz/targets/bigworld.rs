//! BigWorld's definitions.
#![no_main]

use xmldef_fuzz::compiler;

const FILES: [&str; 5] = [
    "entity_defs/Avatar.def",
    "entity_defs/alias.xml",
    "entity_defs/Unit.def",
    "entity_defs/interfaces/Talker.def",
    "entities.xml",
];

const LIST: &str = "<root>\n<Avatar/>\n</root>\n";

fn check(input: &[u8]) {
    let mut files = compiler::files("<entities path='.' dialect='bigworld'/>", &FILES, input);
    files.entry("/schema/entities.xml".into()).or_insert(LIST.into());
    files.entry("/schema/entity_defs/alias.xml".into()).or_insert("<root/>".into());
    compiler::check(files, input);
}

fn seeds() -> Vec<String> {
    let mut seeds = compiler::definitions();
    let avatar = "<root>\n<Parent>Unit</Parent>\n<Implements> <Interface>Talker</Interface> </Implements>\n</root>\n";
    let part = "<root><Properties>\n<hp> <Type>INT32</Type> <Flags>ALL_CLIENTS</Flags> </hp>\n</Properties></root>\n";
    seeds.push([avatar, "<root/>", part, "<root>\n</root>\n", LIST].join("\0"));
    seeds
}

xmldef_fuzz::text_target! {
    seeds: seeds(),
    sources: ["xmldef-build/src/frontend/entities", "xmldef-build/src/frontend/bigworld"],
    check: check,
}

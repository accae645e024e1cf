//! The schema language's entities and components.
#![no_main]

use xmldef_fuzz::compiler;

/// What the seeds name most often.
const NEIGHBOURS: [(&str, &str); 6] = [
    ("\"Combat\"", "<component name=\"Combat\"/>"),
    ("Unit", "<entity name=\"Unit\" abstract=\"true\"/>"),
    (
        "[Avatar]",
        "<entity name=\"Avatar\">\n<property name=\"n\" type=\"bool\" side=\"base\" persistent=\"true\"/>\n</entity>",
    ),
    ("Item", "<struct name=\"Item\"/>"),
    ("Text", "<struct name=\"Text\"/>"),
    ("Refusal", "<enum name=\"Refusal\"><item name=\"No\" value=\"1\"/></enum>"),
];

fn check(input: &[u8]) {
    compiler::check(compiler::files(compiler::MODULE, &["world.xml"], input), input);
}

fn seeds() -> Vec<String> {
    let mut seeds = Vec::new();
    for module in compiler::modules(true) {
        let mut module = module.replace("shop.", "");
        for (mention, declaration) in NEIGHBOURS {
            let is_declared =
                module.contains(&format!("name=\"{}\"", mention.trim_matches(['"', '[', ']'])));
            if module.contains(mention) && !is_declared {
                module = module.replace("</protocol>", &format!("{declaration}\n</protocol>"));
            }
        }
        seeds.push(module);
    }
    seeds
}

xmldef_fuzz::text_target! {
    seeds: seeds(),
    sources: ["xmldef-build/src/frontend/protocol"],
    check: check,
}

//! The schema language's types and routes, and its manifest.
#![no_main]

use xmldef_fuzz::{compiler, seeds};

fn check(input: &[u8]) {
    // An input with a second file brings its own manifest.
    let names = ["world.xml", "manifest.xml", "common/types.xml"];
    compiler::check(compiler::files(compiler::MODULE, &names, input), input);
}

fn seeds() -> Vec<String> {
    let mut seeds = compiler::modules(false);
    let world = "<protocol>\n<alias name=\"B\" type=\"common.A\"/>\n</protocol>\n";
    let common = "<types>\n<struct name=\"A\"/>\n</types>\n";
    let modules =
        "<module name=\"world\" path=\"world.xml\"/>\n<module name=\"common\" path=\"common\"/>";
    for manifest in seeds::texts(&["tests/golden/schemas"], "manifest.xml") {
        let root = manifest.lines().next().unwrap();
        seeds.push(format!("{world}\0{root}\n{modules}\n</protocol-manifest>\n\0{common}"));
    }
    seeds
}

xmldef_fuzz::text_target! {
    seeds: seeds(),
    sources: ["xmldef-build/src/frontend/protocol"],
    check: check,
}

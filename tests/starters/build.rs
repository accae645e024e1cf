//! Joins the tutorial's code into one program, and lets that and the template find their schemas.

#[path = "src/snippets.rs"]
mod snippets;

use std::error::Error;
use std::path::{Path, absolute};
use std::{env, fs};

const TUTORIAL: &str = "../../docs/tutorial.md";

fn main() -> Result<(), Box<dyn Error>> {
    // `include_xmldef!` takes its path from here.
    let template = absolute("../../xmldef-build/templates/server")?;
    println!("cargo::rustc-env=CARGO_MANIFEST_DIR={}", template.display());

    println!("cargo::rerun-if-changed={TUTORIAL}");
    let page = fs::read_to_string(TUTORIAL)?;
    // The first block is a build script. `tests/programs.rs` compares it and the XML with files that are built.
    let program = snippets::snippets(&page, "rust")[1..].join("\n");
    let program = program.replace("\"protocol/", "\"../../../xmldef-rt/doc-schema/farm/");
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("tutorial.rs"), program)?)
}

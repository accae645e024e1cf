//! Lets the template find its schema and its scripts.

fn main() -> std::io::Result<()> {
    let template = std::path::absolute("../../../xmldef-build/templates/lua-game")?;
    println!("cargo::rustc-env=CARGO_MANIFEST_DIR={}", template.display());
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}

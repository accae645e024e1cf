//! Compiles the exported `.proto` of `schema` with prost, which is the oracle of `messages`.

#[cfg(feature = "codec")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use xmldef_build::{Generator, ProtoGenerator};

    println!("cargo::rerun-if-changed=schema");
    println!("cargo::rerun-if-changed=../schemas/features");
    let folder = std::path::PathBuf::from(std::env::var("OUT_DIR")?).join("proto");
    let descriptor = xmldef_build::load("schema/manifest.xml")?.descriptor;
    ProtoGenerator::default().write_to(&descriptor, &folder)?;
    let files = protox::compile(["shapes.proto", "runs.proto"], [&folder])?;
    Ok(prost_build::Config::new().btree_map(["."]).include_file("prost.rs").compile_fds(files)?)
}

#[cfg(not(feature = "codec"))]
fn main() {
    println!("cargo::rerun-if-changed=build.rs");
}

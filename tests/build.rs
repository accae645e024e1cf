//! Compiles the test schemas, and the exported `.proto` of one of them with prost.

use std::env;
use std::error::Error;
use std::path::PathBuf;

use xmldef_build::{Config, ProtoGenerator, RustGenerator};

fn main() -> Result<(), Box<dyn Error>> {
    let proto = PathBuf::from(env::var("OUT_DIR")?).join("proto");
    Config::new()
        .generator(ProtoGenerator::default(), &proto)
        .compile("schemas/features/manifest.xml")?;
    Config::new()
        .rust(RustGenerator::with_options("serde")?)
        .compile("schemas/awkward/manifest.xml")?;
    xmldef_build::compile("schemas/conformance/manifest.xml")?;

    let descriptors = protox::compile(["shapes.proto"], [&proto])?;
    Ok(prost_build::Config::new()
        .btree_map(["."])
        .include_file("prost.rs")
        .compile_fds(descriptors)?)
}

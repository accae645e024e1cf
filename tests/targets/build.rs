//! Compiles the exported `.proto` of the schema `features` with prost.

use std::env;
use std::error::Error;
use std::path::PathBuf;

use xmldef_build::{Config, ProtoGenerator};

fn main() -> Result<(), Box<dyn Error>> {
    let proto = PathBuf::from(env::var("OUT_DIR")?).join("proto");
    Config::new()
        .generator(ProtoGenerator::default(), &proto)
        .compile("../schemas/features/manifest.xml")?;
    let descriptors = protox::compile(["shapes.proto"], [&proto])?;
    prost_build::Config::new()
        .btree_map(["."])
        .include_file("prost.rs")
        .compile_fds(descriptors)?;
    Ok(())
}

//! Compiles the workloads for xmldef, and their exported `.proto` for each peer.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use prost::Message;
use xmldef_build::{Config, ProtoGenerator, UnityGenerator};

const PROTO_FILES: [&str; 2] = ["workloads.proto", "shapes.proto"];

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let proto_folder = out.join("proto");
    let csharp = UnityGenerator::default().option("namespace_override", "Ours")?;
    Config::new()
        .generator(ProtoGenerator::default(), &proto_folder)
        .generator(csharp, out.join("csharp"))
        .compile("schema/manifest.xml")?;
    let descriptors = protox::compile(PROTO_FILES, [&proto_folder])?;
    let descriptor_file = out.join("workloads.binpb");
    fs::write(&descriptor_file, descriptors.encode_to_vec())?;
    let folder = |name: &str| fs::create_dir_all(out.join(name)).map(|()| out.join(name));

    // prost and buffa let the user choose the map type, so both choices run.
    prost_build::Config::new().out_dir(folder("prost_hash")?).compile_fds(descriptors.clone())?;
    prost_build::Config::new()
        .btree_map(["."])
        .out_dir(folder("prost_tree")?)
        .compile_fds(descriptors)?;
    for (name, map) in [
        ("buffa_hash", buffa_build::MapRepr::HashMap),
        ("buffa_tree", buffa_build::MapRepr::BTreeMap),
    ] {
        buffa_build::Config::new()
            .descriptor_set(&descriptor_file)
            .files(&PROTO_FILES)
            .preserve_unknown_fields(false)
            .generate_views(name == "buffa_hash")
            .lazy_views(name == "buffa_hash")
            .map_type(map)
            .include_file("all.rs")
            .out_dir(folder(name)?)
            .compile()?;
    }
    fs::write(
        out.join("protocrap.rs"),
        protocrap::codegen::generate(&fs::read(&descriptor_file)?)?,
    )?;
    tonic_service();
    for module in ["workloads", "shapes"] {
        quick_protobuf(&proto_folder, module, &folder("quick")?, true)?;
        quick_protobuf(&proto_folder, module, &folder("quick_borrowed")?, false)?;
    }
    Ok(())
}

fn tonic_service() {
    use tonic_build::manual::{Builder, Method, Service};

    let echo =
        Method::builder().name("echo").route_name("Echo").codec_path("tonic_prost::ProstCodec");
    let echo = echo.input_type("super::MoveRequest").output_type("super::MoveRequest").build();
    Builder::new().compile(&[Service::builder()
        .name("Bench")
        .package("bench")
        .method(echo)
        .build()]);
}

fn quick_protobuf(
    proto_folder: &Path,
    module: &str,
    out: &Path,
    owns: bool,
) -> Result<(), Box<dyn Error>> {
    // pb-rs knows no absolute type names.
    let file = format!("{module}.proto");
    let text = fs::read_to_string(proto_folder.join(&file))?;
    let text = text.replace(&format!("package bench.{module};"), "");
    let proto = out.join(file);
    fs::write(&proto, text.replace(&format!(".bench.{module}."), ""))?;

    let config = pb_rs::ConfigBuilder::new(&[&*proto], None, Some(&out), &[out])?;
    pb_rs::types::FileDescriptor::run(
        &config.single_module(true).headers(false).dont_use_cow(owns).build(),
    )?;
    Ok(())
}

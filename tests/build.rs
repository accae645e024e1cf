//! Compiles the test schemas, and the exported `.proto` of one of them with prost.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use xmldef_build::{Config, Generator, ProtoGenerator, RustGenerator};

type Outcome = Result<(), Box<dyn Error>>;

/// What a later version of `realm` adds. Each name sorts first, and so shifts every number.
const ADDITIONS: [(&str, &str, &str); 5] = [
    ("entities.xml", "<root>", r#"<Abbey hasClient="true"/>"#),
    ("Avatar.def", "<Properties>", "<aura><Type>UNICODE</Type><Flags>ALL_CLIENTS</Flags></aura>"),
    ("Avatar.def", "<BaseMethods>", "<abdicate><Exposed/></abdicate>"),
    ("Avatar.def", "<ClientMethods>", "<announce><Arg>UNICODE</Arg></announce>"),
    ("types.xml", "</cooldown>", "<rarity><Type>UINT8</Type></rarity>"),
];

fn main() -> Outcome {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let proto = out.join("proto");
    Config::new()
        .generator(ProtoGenerator::default(), &proto)
        .compile("schemas/features/manifest.xml")?;
    Config::new()
        .rust(RustGenerator::with_options("serde, views")?)
        .compile("schemas/awkward/manifest.xml")?;
    xmldef_build::compile("schemas/conformance/manifest.xml")?;
    entity_schemas(&out)?;
    pages_about_a_users_crate(&out)?;
    Config::new().released("schemas/shop_new/released").compile("schemas/shop_new/manifest.xml")?;

    let descriptors = protox::compile(["shapes.proto"], [&proto])?;
    Ok(prost_build::Config::new()
        .btree_map(["."])
        .include_file("prost.rs")
        .compile_fds(descriptors)?)
}

/// These name the schema as a user's crate would. Their doctests get the example game's.
fn pages_about_a_users_crate(out: &Path) -> Outcome {
    for (page, copy) in [("../README.md", "README.md"), ("../docs/rust.md", "rust.md")] {
        println!("cargo::rerun-if-changed={page}");
        let text = fs::read_to_string(page)?;
        fs::write(out.join(copy), text.replace("!(\"protocol/", "!(\"../example-game/protocol/"))?;
    }
    Ok(())
}

/// Not through `Config`, which would print the warnings that these schemas earn on purpose.
fn entity_schemas(out: &Path) -> Outcome {
    println!("cargo::rerun-if-changed=schemas");
    let next = out.join("realm_next");
    copy_with_additions(Path::new("schemas/realm"), &next)?;
    let wide: String = (0..257)
        .map(|n| format!("<p{n:03}><Type>UINT8</Type><Flags>ALL_CLIENTS</Flags></p{n:03}>"))
        .collect();
    let abbey = format!("<root><Properties>{wide}</Properties></root>");
    fs::write(next.join("scripts/entity_defs/Abbey.def"), abbey)?;

    let load = |path: &Path| xmldef_build::load(path).map(|compiled| compiled.descriptor);
    let client = xmldef_build::client_profile(&load(Path::new("schemas/realm/manifest.xml"))?);
    let guild = load(Path::new("schemas/guild/manifest.xml"))?;
    for (folder, descriptor) in [
        ("next", load(&next.join("manifest.xml"))?),
        ("client", client),
        ("guild_client", xmldef_build::client_profile(&guild)),
        ("doors", load(Path::new("schemas/doors/entities.xml"))?),
        ("keep", load(Path::new("schemas/keep/entities.xml"))?),
    ] {
        RustGenerator::default().write_to(&descriptor, &out.join(folder))?;
    }
    Ok(())
}

fn copy_with_additions(from: &Path, to: &Path) -> Outcome {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        let from = from.join(&name);
        let to = to.join(&name);
        if from.is_dir() {
            copy_with_additions(&from, &to)?;
            continue;
        }
        let additions = ADDITIONS.iter().filter(|(file, ..)| name == *file);
        let text = additions.fold(fs::read_to_string(from)?, |text, (_, after, added)| {
            text.replacen(after, &format!("{after}{added}"), 1)
        });
        fs::write(to, text)?;
    }
    Ok(())
}

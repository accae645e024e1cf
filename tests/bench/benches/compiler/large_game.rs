//! How long the compiler and rustc take over entity definitions as large as a shipped game's.

use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{fs, io};

/// The largest that shipped games are known to reach.
const ENTITIES: usize = 41;
const ALIASES: usize = 276;
const PROPERTIES: usize = 763;
const METHODS: usize = 1320;

const SCALARS: [&str; 6] = ["UINT8", "INT32", "UINT64", "FLOAT", "UNICODE", "VECTOR3"];

pub fn run() -> io::Result<()> {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("large-game");
    // The last one stays, for rustc.
    for scale in [10, 1] {
        write_definitions(&root.join("scripts"), scale)?;
        let load = || drop(xmldef_build::load(root.join("scripts/entities.xml")).unwrap());
        let best = (0..5).map(|_| seconds(load)).fold(f64::INFINITY, f64::min);
        println!("{} entities to a descriptor: {best:.3} s", ENTITIES * scale);
    }
    for features in ["", "engine", "engine,entity"] {
        let build = || build(&root, features);
        write_crate(&root, "")?;
        build();
        write_crate(&root, r#"xmldef_macros::include_xmldef!("scripts/entities.xml");"#)?;
        println!(
            "its Rust in a debug build, with the features [{features}]: {:.1} s",
            seconds(build)
        );
    }
    Ok(())
}

fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

fn write_definitions(scripts: &Path, scale: usize) -> io::Result<()> {
    let entities = ENTITIES * scale;
    let aliases = ALIASES * scale;
    let mut rng = fastrand::Rng::with_seed(5);
    let _ = fs::remove_dir_all(scripts);
    fs::create_dir_all(scripts.join("entity_defs"))?;
    let list = String::from_iter((0..entities).map(|n| format!("<E{n} hasClient=\"true\"/>")));
    fs::write(scripts.join("entities.xml"), format!("<root>{list}</root>"))?;

    let types = (0..aliases).map(|n| {
        let mut scalar = || SCALARS[rng.usize(..SCALARS.len())];
        let body = match n % 3 {
            0 => scalar().into(),
            1 => {
                let keys = (0..5).map(|key| format!("<k{key}><Type>{}</Type></k{key}>", scalar()));
                format!("FIXED_DICT<Properties>{}</Properties>", String::from_iter(keys))
            }
            _ => format!("ARRAY<of>T{}</of>", n - 1),
        };
        format!("<T{n}>{body}</T{n}>")
    });
    fs::write(
        scripts.join("entity_defs/types.xml"),
        format!("<root>{}</root>", String::from_iter(types)),
    )?;

    for entity in 0..entities {
        let mut ty = || {
            if rng.bool() {
                SCALARS[rng.usize(..SCALARS.len())].into()
            } else {
                format!("T{}", rng.usize(..aliases))
            }
        };
        let share = |total: usize| (entity..total * scale).step_by(entities);
        let properties = String::from_iter(share(PROPERTIES).map(|n| {
            let flags =
                ["ALL_CLIENTS", "BASE", "CELL_PRIVATE", "BASE_AND_CLIENT"][n / entities % 4];
            format!("<p{n}><Type>{}</Type><Flags>{flags}</Flags></p{n}>", ty())
        }));
        let methods = ["Base", "Cell", "Client"].map(|side| {
            let all = share(METHODS / 3).map(|n| {
                format!("<on{side}{n}><Arg>{}</Arg><Arg>{}</Arg></on{side}{n}>", ty(), ty())
            });
            format!("<{side}Methods>{}</{side}Methods>", String::from_iter(all))
        });
        let definition =
            format!("<root><Properties>{properties}</Properties>{}</root>", methods.concat());
        fs::write(scripts.join(format!("entity_defs/E{entity}.def")), definition)?;
    }
    Ok(())
}

fn write_crate(root: &Path, source: &str) -> io::Result<()> {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let [rt, macros] = ["xmldef-rt", "xmldef-macros"]
        .map(|name| format!("{name} = {{ path = {:?} }}", repository.join(name)));
    let package =
        "[workspace]\n[package]\nname = \"game\"\nedition = \"2024\"\n[lib]\npath = \"lib.rs\"";
    let features = "[features]\nengine = [\"xmldef-rt/engine\"]\nentity = [\"xmldef-rt/entity\"]";
    fs::write(
        root.join("Cargo.toml"),
        format!("{package}\n{features}\n[dependencies]\n{rt}\n{macros}\n"),
    )?;
    fs::write(root.join("lib.rs"), source)
}

fn build(root: &Path, features: &str) {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root).args([
        "build",
        "--quiet",
        "--target-dir",
        "target",
        "--features",
        features,
    ]);
    assert!(cargo.env("CARGO_INCREMENTAL", "0").status().unwrap().success());
}

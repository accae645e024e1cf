//! What a schema of 500 messages costs a build, beside prost-build. It needs `protoc`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{fs, io};

use xmldef_build::{Generator, ProtoGenerator};

const NAMES: [&str; 2] = ["xmldef", "prost"];
const ROUNDS: usize = 9;
const MESSAGES: usize = 500;
const TYPES: [&str; 8] =
    ["uint64", "string", "int32", "float", "bool", "list[uint32]", "bytes", "sint64"];

/// A program that decodes and encodes every message.
struct Project {
    root: PathBuf,
    is_ours: bool,
}

fn main() -> io::Result<()> {
    println!(
        "| | Clean debug build | After one edit | With ten times the schema | Added to a release binary |\n|---|--:|--:|--:|--:|"
    );
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("build-time");
    let _ = fs::remove_dir_all(&folder);
    let projects = NAMES.map(|name| Project { root: folder.join(name), is_ours: name == "xmldef" });
    let mut rounds = [[[0.0; ROUNDS]; 2]; 2];
    for round in 0..ROUNDS {
        for (project, [clean, edited]) in projects.iter().zip(&mut rounds) {
            project.write(MESSAGES, 8)?;
            project.cargo(&["fetch"]);
            project.cargo(&["clean"]);
            clean[round] = project.cargo(&["build"]);
            project.write(MESSAGES, 9)?;
            edited[round] = project.cargo(&["build"]);
        }
    }
    for ((name, project), rounds) in NAMES.into_iter().zip(&projects).zip(rounds) {
        let [clean, edited] =
            rounds.map(|mut times| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1);
        let mut scaled = [0.0; 2];
        for (seconds, count) in scaled.iter_mut().zip([MESSAGES, 10 * MESSAGES]) {
            project.cargo(&["clean", "--package", "game"]);
            project.write(count, 8)?;
            *seconds = project.cargo(&["build"]);
        }
        let none = project.release_size(0)?;
        let all = project.release_size(MESSAGES)?;
        println!(
            "| {name} | {clean:.1} s | {edited:.1} s | {:.1}× | {} KiB |",
            scaled[1] / scaled[0],
            (all - none) >> 10
        );
    }
    Ok(())
}

impl Project {
    /// `last_id` is the id of the first message's last field, which is the edit.
    fn write(&self, count: usize, last_id: usize) -> io::Result<()> {
        let structs = (0..count.max(1)).map(|n| {
            let fields = (1..=TYPES.len()).map(|at| {
                let id = if (n, at) == (0, TYPES.len()) { last_id } else { at };
                format!("<field id='{id}' name='f{at}' type='{}'/>", TYPES[(n + at) % TYPES.len()])
            });
            format!("<struct name='M{n}'>{}</struct>\n", String::from_iter(fields))
        });
        let manifest = "<protocol-manifest name='game' version='1' packageId='game' codeNamespace='Game'><module name='all' path='all.xml'/></protocol-manifest>";
        self.put("schema/manifest.xml", manifest)?;
        self.put("schema/all.xml", &format!("<types>{}</types>", String::from_iter(structs)))?;

        let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let [rt, macros, build] = ["xmldef-rt", "xmldef-macros", "xmldef-build"]
            .map(|name| format!("{name} = {{ path = {:?} }}", repository.join(name)));
        let (dependencies, script, head) = if self.is_ours {
            let head = "mod game { xmldef_macros::include_xmldef!(\"schema/manifest.xml\"); }\nuse {game::all, xmldef_rt::Message};";
            (
                format!("{rt}\n{macros}\n[build-dependencies]\n{build}"),
                "xmldef_build::compile(\"schema/manifest.xml\")",
                head,
            )
        } else {
            let descriptor =
                xmldef_build::load(self.root.join("schema/manifest.xml")).unwrap().descriptor;
            ProtoGenerator::default().write_to(&descriptor, &self.root.join("proto")).unwrap();
            let head = "mod all { include!(concat!(env!(\"OUT_DIR\"), \"/game.all.rs\")); }\nuse prost::Message;";
            let dependencies = "prost = \"0.14\"\n[build-dependencies]\nprost-build = \"0.14\"";
            (
                dependencies.into(),
                "prost_build::compile_protos(&[\"proto/all.proto\"], &[\"proto\"])",
                head,
            )
        };
        let package = "[workspace]\n[package]\nname = \"game\"\nedition = \"2024\"\n[profile.release]\nstrip = true";
        // A path dependency would build incrementally, as one from git or a registry does not.
        let profile = "[profile.dev.package.'*']\nincremental = false";
        self.put("Cargo.toml", &format!("{package}\n{profile}\n[dependencies]\n{dependencies}\n"))?;
        self.put("build.rs", &format!("fn main() {{ {script}.unwrap(); }}"))?;
        let uses = String::from_iter((0..count).map(|n| format!("    echo::<all::M{n}>,\n")));
        let echo = "fn echo<M: Message + Default>(bytes: &[u8]) -> usize { M::decode(bytes).map_or(0, |message| message.encode_to_vec().len()) }";
        let main = "fn main() { for (echo, text) in ALL.iter().zip(std::env::args()) { println!(\"{}\", echo(text.as_bytes())); } }";
        self.put("src/main.rs", &format!("#![allow(unused)]\n{head}\n{echo}\nconst ALL: &[fn(&[u8]) -> usize] = &[\n{uses}];\n{main}"))
    }

    /// An unchanged file keeps its time, so that cargo leaves it alone.
    fn put(&self, file: &str, text: &str) -> io::Result<()> {
        let path = self.root.join(file);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        if fs::read_to_string(&path).is_ok_and(|old| old == text) {
            Ok(())
        } else {
            fs::write(path, text)
        }
    }

    fn release_size(&self, count: usize) -> io::Result<u64> {
        self.write(count, 8)?;
        self.cargo(&["build", "--release"]);
        Ok(fs::metadata(self.root.join("target/release/game"))?.len())
    }

    /// Returns how many seconds it took.
    fn cargo(&self, arguments: &[&str]) -> f64 {
        let mut cargo = Command::new(env!("CARGO"));
        let start = Instant::now();
        cargo
            .current_dir(&self.root)
            .env("CARGO_TARGET_DIR", "target")
            .env_remove("CARGO_INCREMENTAL");
        assert!(cargo.args(arguments).arg("--quiet").status().unwrap().success());
        start.elapsed().as_secs_f64()
    }
}

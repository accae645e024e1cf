//! A program that decodes and encodes every message of a schema, with xmldef or with prost.

use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{fs, io};

use tempfile::TempDir;

/// The types of a message's fields, as a schema and as a `.proto` file write them.
const TYPES: [(&str, &str); 8] = [
    ("uint64", "uint64"),
    ("string", "string"),
    ("int32", "int32"),
    ("float", "float"),
    ("bool", "bool"),
    ("list[uint32]", "repeated uint32"),
    ("bytes", "bytes"),
    ("sint64", "sint64"),
];

const PACKAGE: &str = r#"[workspace]
[package]
name = "game"
edition = "2024"
[profile.release]
strip = true
# A path dependency would build incrementally, as one from git or a registry does not.
[profile.dev.package."*"]
incremental = false
"#;

const MANIFEST: &str =
    "<protocol-manifest name='game' version='1' packageId='game' codeNamespace='Game'>
  <module name='all' path='all.xml'/>
</protocol-manifest>";

const XMLDEF_IMPORTS: &str = r#"mod game { xmldef_macros::include_xmldef!("schema/manifest.xml"); }
use {game::all, xmldef_rt::Message};"#;

const PROST_IMPORTS: &str = r#"mod all { include!(concat!(env!("OUT_DIR"), "/game.all.rs")); }
use prost::Message;"#;

const PROGRAM: &str = r#"
fn echo<M: Message + Default>(bytes: &[u8]) -> usize {
    M::decode(bytes).map_or(0, |message| message.encode_to_vec().len())
}

fn main() {
    for (echo, text) in ALL.iter().zip(std::env::args()) {
        println!("{}", echo(text.as_bytes()));
    }
}
"#;

#[derive(Clone, Copy)]
pub enum Library {
    Xmldef,
    Prost,
}

pub struct Project {
    library: Library,
    /// Outside the repository, so that no setting of cargo's there applies.
    root: TempDir,
}

/// What a run of cargo took, in seconds.
pub struct Cost {
    pub elapsed: f64,
    /// That of all its processes.
    pub cpu: f64,
}

impl Project {
    /// A project with no messages, whose dependencies are downloaded.
    pub fn new(library: Library) -> io::Result<Self> {
        let project = Self { library, root: tempfile::tempdir()? };
        let (dependencies, script) = match library {
            Library::Xmldef => {
                project.put("schema/manifest.xml", MANIFEST)?;
                let rt = path_dependency("xmldef-rt");
                let macros = path_dependency("xmldef-macros");
                let build = path_dependency("xmldef-build");
                (
                    format!("{rt}\n{macros}\n[build-dependencies]\n{build}"),
                    r#"xmldef_build::compile("schema/manifest.xml")"#,
                )
            }
            Library::Prost => (
                "prost = '0.14'\n[build-dependencies]\nprost-build = '0.14'".into(),
                r#"prost_build::compile_protos(&["proto/all.proto"], &["proto"])"#,
            ),
        };
        project.put("Cargo.toml", &format!("{PACKAGE}[dependencies]\n{dependencies}\n"))?;
        project.put("build.rs", &format!("fn main() {{ {script}.unwrap(); }}"))?;
        project.write(0)?;
        project.cargo(&["fetch"]);
        Ok(project)
    }

    pub fn name(&self) -> &'static str {
        match self.library {
            Library::Xmldef => "xmldef",
            Library::Prost => "prost",
        }
    }

    /// Gives it so many messages.
    pub fn write(&self, count: usize) -> io::Result<()> {
        self.write_schema(count, TYPES.len())?;
        let imports = match self.library {
            Library::Xmldef => XMLDEF_IMPORTS,
            Library::Prost => PROST_IMPORTS,
        };
        let echoes =
            String::from_iter((0..count).map(|number| format!("echo::<all::M{number}>,\n")));
        let all = format!("const ALL: &[fn(&[u8]) -> usize] = &[\n{echoes}];");
        self.put("src/main.rs", &format!("#![allow(unused)]\n{imports}\n{all}\n{PROGRAM}"))
    }

    /// Gives one field of its `count` messages another id.
    pub fn write_edited(&self, count: usize) -> io::Result<()> {
        self.write_schema(count, TYPES.len() + 1)
    }

    /// `last_id` is the id of the first message's last field. A schema cannot be empty.
    fn write_schema(&self, count: usize, last_id: usize) -> io::Result<()> {
        let mut xml = String::new();
        let mut proto = String::new();
        for number in 0..count.max(1) {
            xml += &format!("<struct name='M{number}'>");
            proto += &format!("message M{number} {{");
            for at in 1..=TYPES.len() {
                let id = if number == 0 && at == TYPES.len() { last_id } else { at };
                let (xml_type, proto_type) = TYPES[(number + at) % TYPES.len()];
                xml += &format!("<field id='{id}' name='f{at}' type='{xml_type}'/>");
                proto += &format!("{proto_type} f{at} = {id};");
            }
            xml += "</struct>\n";
            proto += "}\n";
        }
        match self.library {
            Library::Xmldef => self.put("schema/all.xml", &format!("<types>{xml}</types>")),
            Library::Prost => self
                .put("proto/all.proto", &format!("syntax = 'proto3';\npackage game.all;\n{proto}")),
        }
    }

    fn put(&self, file: &str, text: &str) -> io::Result<()> {
        let path = self.root.path().join(file);
        fs::create_dir_all(path.parent().expect("the root is a folder"))?;
        fs::write(path, text)
    }

    /// What a debug build with so many messages costs, once the dependencies are built.
    pub fn rebuild(&self, count: usize) -> io::Result<Cost> {
        self.cargo(&["clean", "--package", "game"]);
        self.write(count)?;
        Ok(self.cargo(&["build"]))
    }

    /// The bytes of its stripped release binary with so many messages.
    pub fn release_size(&self, count: usize) -> io::Result<u64> {
        self.write(count)?;
        self.cargo(&["build", "--release"]);
        Ok(fs::metadata(self.root.path().join("target/release/game"))?.len())
    }

    pub fn cargo(&self, arguments: &[&str]) -> Cost {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(arguments).arg("--quiet").current_dir(&self.root);
        cargo.env("CARGO_TARGET_DIR", "target").env_remove("CARGO_INCREMENTAL");
        let cpu_before = children_cpu_seconds();
        let start = Instant::now();
        assert!(cargo.status().expect("cargo starts").success());
        Cost { elapsed: start.elapsed().as_secs_f64(), cpu: children_cpu_seconds() - cpu_before }
    }
}

fn path_dependency(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..").join(name);
    format!("{name} = {{ path = {folder:?} }}")
}

/// Linux counts it in hundredths, as `cutime` and `cstime`: the 14th and 15th fields after the name.
fn children_cpu_seconds() -> f64 {
    let status = fs::read_to_string("/proc/self/stat").expect("this is Linux");
    let (_, fields) = status.rsplit_once(") ").expect("the name is in brackets");
    let times = fields.split(' ').skip(13).take(2);
    times.map(|ticks| ticks.parse::<f64>().expect("a number")).sum::<f64>() / 100.0
}

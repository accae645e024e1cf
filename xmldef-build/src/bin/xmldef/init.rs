//! `xmldef init`: a new project that builds and runs.

use std::fs;
use std::path::Path;

use heck::ToKebabCase;
use xmldef_build::{Generator, LuaStubGenerator};

use crate::args::Template;
use crate::failure::Failure;

/// A file's path in the project, and its text.
type File = (&'static str, &'static str);

/// The files at these paths in a folder of `templates`.
macro_rules! files {
    ($folder:literal: $($path:literal),*) => {
        &[$(($path, include_str!(concat!("../../../templates/", $folder, "/", $path)))),*]
    };
}

/// What a template is made of.
struct Project {
    /// Those that it shares with the default template.
    common_files: &'static [File],
    files: &'static [File],
    /// With `{name}`, and `{rt}`, `{macros}` and `{build}` for where each crate comes from.
    cargo_toml: &'static str,
    gitignore: &'static str,
    /// What to try first.
    advice: &'static str,
}

const MESSAGES: Project = Project {
    common_files: files!("init": "build.rs", "xmldef.xsd"),
    files: files!("init": "src/main.rs", "protocol/manifest.xml", "protocol/avatar/messages.xml"),
    cargo_toml: include_str!("../../../templates/init/Cargo.toml.in"),
    gitignore: "/target\n",
    advice: "try `cargo run` there",
};

const SERVER: Project = Project {
    common_files: files!("init": "build.rs", "xmldef.xsd"),
    files: files!("server":
        "README.md",
        "protocol/login.xml",
        "protocol/manifest.xml",
        "protocol/world.xml",
        "src/bot.rs",
        "src/main.rs",
        "src/rules.rs",
        "src/server.rs",
        "src/tests.rs"
    ),
    cargo_toml: include_str!("../../../templates/server/Cargo.toml.in"),
    gitignore: "/target\n/game.sqlite*\n",
    advice: "try `cargo test` and `cargo run` there, and then `cargo run -- bot NAME PASSWORD`",
};

const LUA: Project = Project {
    common_files: files!("init": "xmldef.xsd"),
    files: files!("lua-game":
        "README.md",
        "protocol/login.xml",
        "protocol/manifest.xml",
        "protocol/world.xml",
        "scripts/base/Avatar.lua",
        "scripts/cell/Avatar.lua",
        "scripts/handlers.lua",
        "scripts/main.lua",
        "src/main.rs",
        "tests/play.rs"
    ),
    cargo_toml: include_str!("../../../templates/lua-game/Cargo.toml.in"),
    gitignore: "/target\n/game.sqlite*\n",
    advice: "its rules are in `scripts/`; try `cargo test` and `cargo run` there",
};

/// Names that cargo refuses for a program, or that our own crates have.
const TAKEN_NAMES: &[&str] = &[
    "build",
    "deps",
    "examples",
    "incremental",
    "xmldef-build",
    "xmldef-descriptor",
    "xmldef-macros",
    "xmldef-rt",
];

pub fn run(
    dir: &Path,
    template: Template,
    git: Option<&str>,
    checkout: Option<&Path>,
) -> Result<(), Failure> {
    let project = match template {
        Template::Messages => MESSAGES,
        Template::Server => SERVER,
        Template::Lua => LUA,
    };
    let cargo_toml =
        fill_in(project.cargo_toml, &package_name(dir), &Source::choose(git, checkout)?);
    let mut files = vec![(dir.join("Cargo.toml"), &*cargo_toml)];
    for (path, text) in project.common_files.iter().chain(project.files) {
        files.push((dir.join(path), text));
    }
    files.push((dir.join(".gitignore"), project.gitignore));
    // What a new repository starts with stays, and is no reason to refuse.
    files.retain(|(path, _)| {
        !((path.ends_with(".gitignore") || path.ends_with("README.md")) && path.exists())
    });
    if let Some((path, _)) = files.iter().find(|(path, _)| path.exists()) {
        return Err(Failure::Input(format!(
            "`{}` exists already, so nothing was written",
            path.display()
        )));
    }
    for (path, text) in files {
        let written =
            path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, text));
        written.map_err(|error| {
            Failure::Input(format!("cannot write `{}`: {error}", path.display()))
        })?;
    }
    if matches!(template, Template::Lua) {
        let descriptor = xmldef_build::load(dir.join("protocol/manifest.xml"))?.descriptor;
        LuaStubGenerator::default().without_stubs().write_to(&descriptor, &dir.join("scripts"))?;
    }
    let advice = project.advice;
    crate::print(format!("Created `{}`. Its schema is in `protocol/`; {advice}.\n", dir.display()))
}

/// Each line has at most one gap, and what fills it is not searched for more.
fn fill_in(cargo_toml: &str, name: &str, source: &Source) -> String {
    let gaps = [
        ("{name}", name.to_owned()),
        ("{rt}", source.location("xmldef-rt")),
        ("{macros}", source.location("xmldef-macros")),
        ("{build}", source.location("xmldef-build")),
    ];
    let mut filled = String::new();
    for line in cargo_toml.split_inclusive('\n') {
        match gaps.iter().find(|(gap, _)| line.contains(gap)) {
            Some((gap, text)) => filled += &line.replace(gap, text),
            None => filled += line,
        }
    }
    filled
}

/// Where the new project gets xmldef.
enum Source {
    Git(String),
    Checkout(String),
    Registry,
}

impl Source {
    fn choose(git: Option<&str>, checkout: Option<&Path>) -> Result<Self, Failure> {
        let find = |root: &Path| {
            let root = fs::canonicalize(root)
                .ok()
                .filter(|root| root.join("xmldef-macros/Cargo.toml").is_file())?;
            // Cargo cannot join a path that has Windows' verbatim prefix.
            Some(Self::Checkout(root.to_str()?.trim_start_matches(r"\\?\").into()))
        };
        match (git, checkout) {
            (Some(url), _) => Ok(Self::Git(url.into())),
            (None, Some(root)) => find(root).ok_or_else(|| {
                Failure::Input(format!(
                    "`{}` is not the root of an xmldef checkout",
                    root.display()
                ))
            }),
            // A program that was built from a checkout may be ahead of every published version.
            (None, None) => {
                Ok(find(&Path::new(env!("CARGO_MANIFEST_DIR")).join(".."))
                    .unwrap_or(Self::Registry))
            }
        }
    }

    /// The key of a dependency that says where the crate `name` is.
    fn location(&self, name: &str) -> String {
        // A JSON string is a TOML string too.
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        match self {
            Self::Git(url) => format!("git = {}", quoted(url)),
            Self::Checkout(root) => format!("path = {}", quoted(&format!("{root}/{name}"))),
            Self::Registry => format!("version = {}", quoted(env!("CARGO_PKG_VERSION"))),
        }
    }
}

/// The folder's name, made into one that cargo accepts.
fn package_name(dir: &Path) -> String {
    let dir = std::path::absolute(dir).unwrap_or_default();
    let folder = dir.file_name().unwrap_or_default().to_string_lossy();
    let name =
        folder.replace(|character: char| !character.is_ascii_alphanumeric(), " ").to_kebab_case();
    if name.is_empty() {
        "game".into()
    } else if name.starts_with(|first: char| first.is_ascii_digit())
        || TAKEN_NAMES.contains(&&*name)
    {
        format!("game-{name}")
    } else {
        name
    }
}

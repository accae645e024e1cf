//! `xmldef init`: a new project that builds and runs.

use std::fs;
use std::path::Path;

use heck::ToKebabCase;

use crate::failure::Failure;

macro_rules! template {
    ($path:literal) => {
        include_str!(concat!("../../../templates/init/", $path))
    };
}

const FILES: &[(&str, &str)] = &[
    (".gitignore", "/target\n"),
    ("build.rs", template!("build.rs")),
    ("src/main.rs", template!("src/main.rs")),
    ("protocol/manifest.xml", template!("protocol/manifest.xml")),
    ("protocol/avatar/messages.xml", template!("protocol/avatar/messages.xml")),
    ("xmldef.xsd", template!("xmldef.xsd")),
];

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

pub fn run(dir: &Path, git: Option<&str>, checkout: Option<&Path>) -> Result<(), Failure> {
    let source = Source::choose(git, checkout)?;
    let cargo_toml = format!(
        template!("Cargo.toml.in"),
        name = package_name(dir),
        rt = source.dependency("xmldef-rt"),
        macros = source.dependency("xmldef-macros"),
        build = source.dependency("xmldef-build"),
    );
    let files = FILES
        .iter()
        .copied()
        .chain([("Cargo.toml", &*cargo_toml)])
        .map(|(path, text)| (dir.join(path), text));
    // A repository's own .gitignore stays, and is no reason to refuse.
    let files: Vec<_> =
        files.filter(|(path, _)| !(path.ends_with(".gitignore") && path.exists())).collect();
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
    crate::print(format!(
        "Created `{}`. Its schema is in `protocol/`; try `cargo run` there.\n",
        dir.display()
    ))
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

    fn dependency(&self, name: &str) -> String {
        // A JSON string is a TOML string too.
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        match self {
            Self::Git(url) => format!("{{ git = {} }}", quoted(url)),
            Self::Checkout(root) => format!("{{ path = {} }}", quoted(&format!("{root}/{name}"))),
            Self::Registry => quoted(env!("CARGO_PKG_VERSION")),
        }
    }
}

/// The folder's name, made into one that cargo accepts.
fn package_name(dir: &Path) -> String {
    let dir = std::path::absolute(dir).unwrap_or_default();
    let folder = dir.file_name().unwrap_or_default().to_string_lossy();
    match folder.replace(|c: char| !c.is_ascii_alphanumeric(), " ").to_kebab_case() {
        name if name.is_empty() => "game".into(),
        name if name.starts_with(|c: char| c.is_ascii_digit()) || TAKEN_NAMES.contains(&&*name) => {
            format!("game-{name}")
        }
        name => name,
    }
}

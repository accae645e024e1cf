//! Projects made by `xmldef init`, outside the checkout, built by cargo itself.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::{cargo_in, run, workspace_program};
use crate::support::{repository, write};

const GREETING: &str = "received MoveRequest { entity_id: 7";

pub struct Project {
    parent: TempDir,
    root: PathBuf,
}

impl Project {
    /// `source` gives `init` its option and value, and may use the parent folder.
    fn new(name: &str, source: impl FnOnce(&Path) -> [String; 2]) -> Self {
        let parent = tempfile::tempdir().unwrap();
        let root = parent.path().join(name);
        run(workspace_program("xmldef").arg("init").arg(&root).args(source(parent.path())));
        // The same versions as the workspace, so that the libraries are built once.
        fs::copy(repository().join("Cargo.lock"), root.join("Cargo.lock")).unwrap();
        Self { parent, root }
    }

    pub fn on_this_checkout(name: &str) -> Self {
        Self::new(name, |_| ["--path".into(), repository().display().to_string()])
    }

    pub fn cargo(&self, arguments: &str) -> Command {
        let mut command = cargo_in(&self.root);
        command
            .args(arguments.split(' '))
            .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("projects"));
        command
    }

    pub fn edit(&self, file: &str, change: impl FnOnce(String) -> String) {
        let path = self.root.join(file);
        write(&path, change(fs::read_to_string(&path).unwrap_or_default()));
    }

    /// Turns on features of xmldef-rt.
    pub fn enable(&self, features: &[&str]) {
        self.edit("Cargo.toml", |text| {
            text.replace("xmldef-rt = {", &format!("xmldef-rt = {{ features = {features:?},"))
        });
    }

    fn is_rebuilt(&self) -> bool {
        run(&mut self.cargo("build")).contains("Compiling")
    }
}

#[test]
#[ignore = "slow: builds a project with cargo, and needs git"]
fn a_project_runs_against_a_git_url() {
    let project = Project::new("from git", |parent| {
        let copy = parent.join("xmldef");
        let git = |arguments: &[&str]| {
            let mut command = Command::new("git");
            command
                .args(["-c", "user.name=test", "-c", "user.email=test@example.com", "--git-dir"])
                .arg(copy.join(".git"));
            run(command.current_dir(repository()).args(["--work-tree", "."]).args(arguments))
        };
        run(Command::new("git").arg("init").arg(&copy));
        git(&["add", "--all"]);
        git(&["commit", "--message", "The work tree"]);
        ["--git".into(), format!("file://{}", copy.display())]
    });
    assert!(run(&mut project.cargo("run")).contains(GREETING));
}

#[test]
#[ignore = "slow: builds a project with cargo, and needs tar"]
fn a_project_runs_against_the_packaged_crates() {
    let project = Project::on_this_checkout("from-packages");
    let (folder, version) = (project.parent.path(), env!("CARGO_PKG_VERSION"));
    let crates = ["xmldef-descriptor", "xmldef-rt", "xmldef-build", "xmldef-macros"];
    let packages = crates.iter().flat_map(|name| ["--package", name]);
    run(cargo_in(repository())
        .args(["package", "--allow-dirty", "--no-verify", "--target-dir"])
        .arg(folder)
        .args(packages));

    let mut patches = String::from("\n[patch.crates-io]\n");
    for name in crates {
        run(Command::new("tar")
            .current_dir(folder)
            .arg("-xmzf")
            .arg(format!("package/{name}-{version}.crate")));
        patches += &format!("{name} = {{ path = \"../{name}-{version}\" }}\n");
    }
    project.edit("Cargo.toml", |text| {
        let by_version = |line: &str| match line.split_once(" = { path") {
            Some((name, _)) => format!("{name} = \"{version}\"\n"),
            None => format!("{line}\n"),
        };
        text.lines().map(by_version).collect::<String>() + &patches
    });
    assert!(run(&mut project.cargo("run")).contains(GREETING));
    let cli = format!(
        "run --manifest-path ../xmldef-build-{version}/Cargo.toml --features cli --config {} -- --version",
        "../patch.toml"
    );
    let mut patches = String::from("[patch.crates-io]\n");
    for name in ["xmldef-descriptor", "xmldef-rt"] {
        patches += &format!("{name} = {{ path = '{}/{name}-{version}' }}\n", folder.display());
    }
    write(&folder.join("patch.toml"), patches);
    assert!(run(&mut project.cargo(&cli)).contains(&format!("xmldef {version}")));
}

#[test]
#[ignore = "slow: builds a project with cargo"]
fn a_project_is_rebuilt_exactly_when_its_schema_changes() {
    let project = Project::on_this_checkout("rebuilds");
    assert!(project.is_rebuilt());
    assert!(!project.is_rebuilt());
    project.edit("README.md", |_| "# A game".into());
    assert!(!project.is_rebuilt());

    let messages = "protocol/avatar/messages.xml";
    project.edit(messages, |text| text.replace("0x1001", "0x1002"));
    assert!(run(&mut project.cargo("run")).contains("on route 0x1002"));

    let added = r#"<protocol><struct name="Added"><field id="1" name="at" type="Vector3"><validate required="true"/></field></struct></protocol>"#;
    project.edit("protocol/avatar/more.xml", |_| added.into());
    let output = run(&mut project.cargo("build"));
    assert!(
        output.contains("Compiling") && output.contains("`required` has no effect"),
        "{output}"
    );
    project.edit("src/main.rs", |text| {
        text + "const _: usize = size_of::<protocol::avatar::Added>();\n"
    });
    assert!(project.is_rebuilt());
    assert!(!project.is_rebuilt());

    project.edit(messages, |text| text.replace("uint64", "uint46"));
    let failure = String::from_utf8(project.cargo("build").output().unwrap().stderr).unwrap();
    assert_eq!(failure.matches("cannot find the type `uint46`").count(), 1, "{failure}");
    assert!(failure.contains("--> protocol/avatar/messages.xml:16:42"), "{failure}");

    // Without a build script, the macro alone tracks the files that it read.
    fs::remove_file(project.root.join("build.rs")).unwrap();
    project.edit(messages, |text| text.replace("uint46", "uint64"));
    assert!(project.is_rebuilt());
    project.edit(messages, |text| text.replace("0x1002", "0x1003"));
    assert!(run(&mut project.cargo("run")).contains("on route 0x1003"));
}

#[test]
#[ignore = "slow: builds a project with cargo"]
fn a_renamed_package_leaves_no_code_to_include() {
    let project = Project::on_this_checkout("renames");
    let manifest = "protocol/manifest.xml";
    let id = xmldef_build::load(project.root.join(manifest)).unwrap().descriptor.package.id;
    project.edit("build.rs", |_| {
        format!("fn main() {{ for at in [{manifest:?}, \"./{manifest}\"] {{ xmldef_build::compile(at).unwrap(); }} }}")
    });
    project.edit("src/main.rs", |_| {
        format!("include!(concat!(env!(\"OUT_DIR\"), \"/xmldef/{id}/{id}.rs\")); fn main() {{}}")
    });
    assert!(project.is_rebuilt());

    project.edit(manifest, |text| text.replace("packageId=\"", "packageId=\"new_"));
    let failure = String::from_utf8(project.cargo("build").output().unwrap().stderr).unwrap();
    assert!(
        failure.contains("couldn't read") && failure.contains(&format!("{id}.rs")),
        "{failure}"
    );
}

#[test]
#[ignore = "slow: builds a project with cargo"]
fn a_change_that_breaks_a_release_fails_the_build() {
    let project = Project::on_this_checkout("releases");
    let released =
        xmldef_build::load(project.root.join("protocol/manifest.xml")).unwrap().descriptor;
    write(&project.root.join("released/1.0/descriptor.bin"), released.to_binary());
    project.edit("build.rs", |text| {
        text.replace("::compile(", "::Config::new().released(\"released\").compile(")
    });
    assert!(project.is_rebuilt());
    assert!(!project.is_rebuilt());

    project.edit("protocol/avatar/messages.xml", |text| text.replace("0x1001", "0x1002"));
    let failure = String::from_utf8(project.cargo("build").output().unwrap().stderr).unwrap();
    assert!(
        failure.contains(
            "breaks the release `released/1.0/descriptor.bin`: Avatar.move: its id was 0x1001"
        ),
        "{failure}"
    );
}

/// The tests' own library shows the same for edition 2024.
#[test]
#[ignore = "slow: builds a project with cargo, and needs clippy"]
fn generated_code_is_clean_in_edition_2021() {
    let project = Project::on_this_checkout("edition-2021");
    let schemas = repository().join("tests/schemas");
    let manifests =
        ["awkward", "features"].map(|name| (name, schemas.join(name).join("manifest.xml")));
    let mut library = String::from(
        "//! Lints.\n#![deny(warnings, missing_docs, clippy::pedantic)]\n#![forbid(unsafe_code)]\n",
    );
    let mut script = String::from("fn main() {\n");
    for (name, manifest) in manifests {
        script += &format!("xmldef_build::compile({manifest:?}).unwrap();\n");
        library += &format!(
            "/// Macro.\npub mod {name} {{ xmldef_macros::include_xmldef!({manifest:?}, serde); }}\n"
        );
        library += &format!(
            "mod {name}_file {{ include!(concat!(env!(\"OUT_DIR\"), \"/xmldef/{name}/{name}.rs\")); }}\n"
        );
    }
    project.edit("build.rs", |_| script + "}\n");
    project.edit("src/lib.rs", |_| library);
    project.edit("Cargo.toml", |text| text.replace("\"2024\"", "\"2021\""));
    for command in ["clippy --lib", "doc --lib --no-deps --document-private-items"] {
        assert!(!run(&mut project.cargo(command)).contains("warning"));
    }
    assert!(run(&mut project.cargo("test --doc")).contains("running 0 tests"));
}

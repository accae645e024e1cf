//! The generated TypeScript, bundled by esbuild and run under Node.

mod agreement;
mod bundles;
mod client;
mod messages;
mod names;
mod play;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;
use xmldef_build::descriptor::Descriptor;
use xmldef_build::{Generator, TypeScriptGenerator};

use super::{run, variable};
use crate::support::{copy_folder, repository, test_schema, write};

/// A program of `tests/typescript/package.json`.
pub fn tool(name: &str) -> Command {
    Command::new(Path::new(&variable("XMLDEF_NODE_MODULES")).join(".bin").join(name))
}

/// A copy of `tests/typescript`, with code for some schemas in `generated/NAME`.
pub struct Project(TempDir);

impl Project {
    /// `schemas` are among `tests/schemas`.
    pub fn new(schemas: &[&str]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        copy_folder(&repository().join("tests/typescript"), project.0.path());
        for name in schemas {
            project.generate(name, &test_schema(name));
        }
        project
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn generate(&self, name: &str, descriptor: &Descriptor) {
        let folder = self.path("generated").join(name);
        TypeScriptGenerator::default().write_to(descriptor, &folder).unwrap();
    }

    /// Bundles the file `program` with further `flags` of esbuild, and returns the bundle's path.
    pub fn bundle(&self, program: &str, flags: &[&str]) -> PathBuf {
        let bundle = self.path("out").join(program).with_extension("mjs");
        let mut esbuild = tool("esbuild");
        esbuild.current_dir(self.0.path()).args([program, "--bundle", "--format=esm"]).args(flags);
        run(esbuild.arg(format!("--outfile={}", bundle.display())));
        bundle
    }

    /// Lets programs import the tools' packages.
    pub fn link_packages(&self) {
        #[cfg(unix)]
        if !self.path("node_modules").exists() {
            std::os::unix::fs::symlink(variable("XMLDEF_NODE_MODULES"), self.path("node_modules"))
                .unwrap();
        }
    }

    /// The command that runs the file `program` under Node.
    pub fn node(&self, program: &str) -> Command {
        self.link_packages();
        let mut node = Command::new("node");
        node.current_dir(self.0.path());
        node.arg(self.bundle(program, &["--platform=node", "--packages=external"]));
        node
    }

    /// Checks `files` and all that they import, as strictly as the run time, against the libraries `libs`.
    pub fn check_types(&self, files: &[&str], libs: &[&str]) {
        let config = json!({
            "extends": repository().join("xmldef-build/runtimes/typescript/tsconfig.json"),
            "compilerOptions": { "lib": libs },
            "include": files,
        });
        write(&self.path("tsconfig.json"), config.to_string());
        run(tool("tsc").arg("--project").arg(self.0.path()));
    }
}

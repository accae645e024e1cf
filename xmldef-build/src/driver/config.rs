//! What a build script calls.

use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::{env, fmt, thread};

use xmldef_descriptor::Descriptor;

use super::handover::Handover;
use super::{folders, released};
use crate::frontend::{Compiled, load};
use crate::generate::{
    Generated, Generator, PackageGenerator, Profile, RustGenerator, write_if_changed,
};
use crate::source::{Error, Result};

/// Compiles the schema at `manifest`, from a build script. It is [`Config::compile`]
/// with nothing configured.
pub fn compile(manifest: impl AsRef<Path>) -> Result {
    Config::new().compile(manifest)
}

/// A build script's settings.
///
/// ```no_run
/// use xmldef_build::{Config, ProtoGenerator};
///
/// fn main() -> xmldef_build::Result<()> {
///     Config::new()
///         .generator(ProtoGenerator::default(), "generated/proto")
///         .compile("protocol/manifest.xml")
/// }
/// ```
#[derive(Default)]
#[must_use]
pub struct Config {
    rust: RustGenerator,
    released: Option<PathBuf>,
    generators: Vec<(Box<dyn Generator>, PathBuf)>,
}

impl Config {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the options of the readable Rust file. The macro has its own.
    pub fn rust(self, rust: RustGenerator) -> Self {
        Self { rust, ..self }
    }

    /// Names a folder of earlier releases: descriptor files, or folders that `xmldef compile` wrote.
    ///
    /// A change that [breaks](crate::diff()) one of them then fails the build, and a server
    /// admits their clients.
    pub fn released(self, folder: impl Into<PathBuf>) -> Self {
        Self { released: Some(folder.into()), ..self }
    }

    /// Runs `generator` too, into `folder`. A relative one starts at the crate's root.
    pub fn generator(
        mut self,
        generator: impl Generator + 'static,
        folder: impl Into<PathBuf>,
    ) -> Self {
        self.generators.push((Box::new(generator), folder.into()));
        self
    }

    /// Compiles the schema, shows its warnings, and has cargo watch its files and folders.
    ///
    /// Under `OUT_DIR/xmldef/<packageId>/` it writes the descriptor package,
    /// the client's in `client/`, and the Rust as `<packageId>.rs`.
    pub fn compile(&self, manifest: impl AsRef<Path>) -> Result {
        let manifest = manifest.as_ref();
        let out_dir = env::var_os("OUT_DIR").map(PathBuf::from).ok_or_else(|| {
            Error::new([
                "OUT_DIR is not set: `compile` is for build scripts, and `load` for other programs"
                    .into(),
            ])
        })?;
        let Compiled { descriptor, mut warnings, inputs } = load(manifest)?;
        let mut watched = inputs.watched();
        if let Some(folder) = &self.released {
            watched.push(folder);
        }
        for path in watched {
            // A line break would end the instruction early. The file's folder is watched anyway.
            if let Some(path) = path.to_str().filter(|path| !path.contains('\n')) {
                println!("cargo::rerun-if-changed={path}");
            }
        }

        let released = match &self.released {
            Some(folder) => released::check(folder, &descriptor)?,
            None => Vec::new(),
        };
        let folder = folders::claim(&out_dir, &descriptor.package.id, manifest)?;
        // A build script is not optimised, and the crate waits for it, so it uses cargo's cores.
        let jobs = env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok()).unwrap_or(1);
        let generator = self.rust.clone().admitting(&released).on_threads(jobs);
        let (packages, rust) = thread::scope(|scope| {
            let packages = scope.spawn(|| write_packages(&descriptor, &folder));
            let rust = generator.generate(&descriptor);
            (packages.join().unwrap_or_else(|panic| resume_unwind(panic)), rust)
        });
        packages?;
        write_own(rust, &folder)?;
        let package_id = descriptor.package.id.clone();
        let is_rust_plain = !self.rust.has_options();
        Handover::new(inputs, folder, package_id, released, is_rust_plain)
            .save(&out_dir, manifest)?;
        for (generator, folder) in &self.generators {
            warnings.extend(generator.write_to(&descriptor, folder)?);
        }

        for warning in warnings {
            let text = warning.to_string();
            for line in text.trim_start_matches("warning: ").lines() {
                println!("cargo::warning={line}");
            }
        }
        Ok(())
    }
}

fn write_packages(descriptor: &Descriptor, folder: &Path) -> Result {
    write_own(PackageGenerator::new(Profile::Full).generate(descriptor), folder)?;
    write_own(PackageGenerator::new(Profile::Client).generate(descriptor), &folder.join("client"))
}

/// Under `OUT_DIR` there is no file of the user's to spare, so none needs a checksum in a ledger.
fn write_own(generated: Generated, folder: &Path) -> Result {
    if !generated.errors.is_empty() {
        return Err(Error::new(generated.errors));
    }
    for file in &generated.files {
        write_if_changed(&folder.join(&file.path), &file.contents)?;
    }
    Ok(())
}

impl fmt::Debug for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut generators = Vec::new();
        for (generator, folder) in &self.generators {
            generators.push((generator.target(), folder));
        }
        f.debug_struct("Config")
            .field("rust", &self.rust)
            .field("released", &self.released)
            .field("generators", &generators)
            .finish()
    }
}

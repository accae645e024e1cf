//! .NET's command and compiler.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::outside::{run, variable};
use crate::support::write;

const RUNTIME_CONFIG: &str = r#"{ "runtimeOptions": { "framework": { "name": "Microsoft.NETCore.App", "version": "8.0.0" } } }"#;

pub fn dotnet() -> Command {
    let mut command = Command::new(Path::new(&variable("DOTNET_ROOT")).join("dotnet"));
    command.env("DOTNET_NOLOGO", "1").env("DOTNET_GENERATE_ASPNET_CERTIFICATE", "false");
    command
        .env("DOTNET_CLI_TELEMETRY_OPTOUT", "1")
        .env("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "1");
    command
}

/// An empty folder of this name.
pub fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// The folder of some version of a part of .NET.
fn installed(part: &str) -> PathBuf {
    let versions = fs::read_dir(Path::new(&variable("DOTNET_ROOT")).join(part)).unwrap();
    versions.map(|entry| entry.unwrap().path()).max().unwrap()
}

/// Compiles all the C# in `sources` in Unity's profile. It skips MSBuild, which takes seconds to start.
pub fn compile(sources: &Path, assembly: &Path, flags: &[&str]) {
    let profile = installed("packs/NETStandard.Library.Ref");
    write(&assembly.with_extension("runtimeconfig.json"), RUNTIME_CONFIG);
    run(dotnet()
        // So short a run gains nothing from compiling the compiler's hot code again.
        .env("DOTNET_TieredPGO", "0")
        .env("DOTNET_gcServer", "0")
        .current_dir(sources)
        .arg(installed("sdk").join("Roslyn/bincore/csc.dll"))
        .args(["-nologo", "-noconfig", "-langversion:9", "-optimize", "-recurse:*.cs"])
        .arg(format!("-reference:{}", profile.join("ref/netstandard2.1/netstandard.dll").display()))
        .arg(format!("-out:{}", assembly.display()))
        .args(flags));
}

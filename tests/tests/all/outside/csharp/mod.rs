//! The generated C#, under .NET and under Mono's full AOT, which stands in for IL2CPP.

mod codec;
mod guild;
mod manual;
mod play;
mod replicas;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use xmldef_build::{Generator, UnityGenerator};

use super::{run, variable};
use crate::support::{copy_folder, repository, test_schema, write};

fn dotnet() -> Command {
    let mut command = Command::new(Path::new(&variable("DOTNET_ROOT")).join("dotnet"));
    command.env("DOTNET_NOLOGO", "1").env("DOTNET_GENERATE_ASPNET_CERTIFICATE", "false");
    command
        .env("DOTNET_CLI_TELEMETRY_OPTOUT", "1")
        .env("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "1");
    command
}

/// Copies the files of `folder` and of its subfolders to a fresh place, and returns that.
fn scratch_copy(folder: &str) -> PathBuf {
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join(folder);
    let _ = fs::remove_dir_all(&scratch);
    copy_folder(&repository().join(folder), &scratch);
    scratch
}

fn build(project: &Path, out: &Path) {
    run(dotnet()
        .arg("build")
        .arg(project)
        .args(["-c", "Release", "--disable-build-servers", "-o"])
        .arg(out));
}

fn build_testee() -> PathBuf {
    let root = scratch_copy("tests/csharp");
    let example = repository().join("example-game/csharp");
    fs::copy(example.join("nuget.config"), root.join("nuget.config")).unwrap();
    fs::copy(example.join("TcpTransport.cs"), root.join("Testee/TcpTransport.cs")).unwrap();
    for (folder, schema, options) in [
        ("Realm", "realm", ""),
        ("Shared/Net", "net", ""),
        ("Shared/Inn", "inn", ""),
        ("Shared/Guild", "guild", ""),
        ("Shared/GuildValues", "guild", "dto_style=struct namespace_override=Tests.GuildValues"),
        ("Shared/Mixed", "mixed", ""),
        ("Shared/MixedValues", "mixed", "dto_style=struct namespace_override=Tests.MixedValues"),
        (
            "Keep",
            "keep",
            "namespace_override=Tests.Keep runtime_namespace=Tests.Keep.Runtime dto_style=struct emit_handler_interface=false",
        ),
        ("Plaza", "plaza", "runtime_namespace=Tests.Plaza.Runtime"),
        ("Shared/Classes", "features", ""),
        ("Shared/Values", "features", "dto_style=struct namespace_override=Tests.Values"),
        ("Shared/Conformance", "conformance", ""),
        ("Awkward", "awkward", "runtime_namespace=Tests.Awkward.internal"),
        (
            "Bare",
            "awkward",
            "namespace_override=Tests.class runtime_namespace=Bare dto_style=struct emit_handler_interface=false emit_route_constants=false",
        ),
    ] {
        let options = options.split_whitespace().map(|option| option.split_once('=').unwrap());
        let generator = options.fold(UnityGenerator::default(), |generator, (key, value)| {
            generator.option(key, value).unwrap()
        });
        generator.write_to(&test_schema(schema), &root.join("Generated").join(folder)).unwrap();
    }
    build(&root.join("Testee"), &root.join("out"));
    root
}

fn compile_ahead_of_time(root: &Path, mono: &Path) {
    let folder = root.join("aot");
    let theirs = [
        "mscorlib",
        "System",
        "System.Core",
        "System.Xml",
        "System.Configuration",
        "System.Security",
        "System.Numerics",
        "Mono.Security",
        "Facades/netstandard",
    ];
    let theirs = theirs.map(|name| mono.join(format!("lib/mono/4.5/{name}.dll")));
    let assemblies = Vec::from_iter(
        theirs
            .into_iter()
            .chain(["Generated.dll", "Testee.dll"].map(|name| root.join("out").join(name))),
    );
    for assembly in &assemblies {
        write(&folder.join(assembly.file_name().unwrap()), fs::read(assembly).unwrap());
    }
    for assembly in &assemblies {
        let mut compiler = Command::new(mono.join("bin/mono"));
        run(compiler
            .env("MONO_PATH", &folder)
            .arg("--aot=full")
            .arg(folder.join(assembly.file_name().unwrap())));
    }
}

/// The testee under each run time.
fn testees(arguments: &[&str]) -> [Command; 2] {
    static ROOT: OnceLock<PathBuf> = OnceLock::new();
    let mono = PathBuf::from(variable("XMLDEF_MONO"));
    let root = ROOT.get_or_init(|| {
        let root = build_testee();
        compile_ahead_of_time(&root, &mono);
        root
    });
    let mut commands = [dotnet(), Command::new(mono.join("bin/mono"))];
    commands[0].arg(root.join("out/Testee.dll")).args(arguments);
    commands[1]
        .env("MONO_PATH", root.join("aot"))
        .arg("--full-aot")
        .arg(root.join("aot/Testee.dll"))
        .args(arguments);
    commands
}

fn assert_checks_pass(arguments: &[&str]) {
    for mut testee in testees(arguments) {
        assert!(run(&mut testee).contains("all checks passed"));
    }
}

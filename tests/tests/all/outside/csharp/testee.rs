//! Builds the program that holds the checks, once for all the tests.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::thread;

use xmldef_build::{Generator, UnityGenerator};

use super::tools::{compile, dotnet, scratch};
use crate::outside::{run, variable};
use crate::support::{copy_folder, repository, test_schema, write};

/// The folder of the sources and of what is built from them. A build that fails is not tried again.
pub static ROOT: LazyLock<PathBuf> = LazyLock::new(build);

/// One copy of the run time, as one platform compiles it, and the clients that share it.
struct Runtime {
    namespace: &'static str,
    symbols: &'static [&'static str],
    /// Schemas and their options. The first has entities, if any has.
    clients: &'static [(&'static str, &'static str)],
}

const UNITY: &str = "UNITY_5_3_OR_NEWER";

const RUNTIMES: [Runtime; 5] = [
    Runtime {
        namespace: "Xmldef.Runtime",
        // The editor, with the Web as its build target.
        symbols: &[UNITY, "UNITY_EDITOR", "UNITY_WEBGL"],
        clients: &[
            ("realm", ""),
            ("net", ""),
            ("inn", ""),
            ("bazaar", ""),
            ("guild", ""),
            ("guild", "dto_style=struct namespace_override=Tests.GuildValues"),
            ("mixed", ""),
            ("mixed", "dto_style=struct namespace_override=Tests.MixedValues"),
            ("features", ""),
            ("features", "dto_style=struct namespace_override=Tests.Values"),
            ("ruled", ""),
            ("ruled", "dto_style=struct namespace_override=Tests.RuledValues"),
            ("conformance", ""),
        ],
    },
    Runtime {
        namespace: "Tests.Plaza.Runtime",
        symbols: &[],
        clients: &[
            ("plaza", ""),
            ("bazaar", "namespace_override=Tests.Plain"),
            ("keep", "namespace_override=Tests.Keep dto_style=struct emit_handler_interface=false"),
        ],
    },
    Runtime {
        namespace: "Tests.Web.Runtime",
        symbols: &[UNITY, "UNITY_WEBGL"],
        clients: &[("bazaar", "namespace_override=Tests.Web")],
    },
    Runtime {
        namespace: "Tests.Awkward.internal",
        symbols: &[UNITY, "UNITY_WEBGL"],
        clients: &[("awkward", "")],
    },
    Runtime {
        namespace: "Bare",
        symbols: &[UNITY, "UNITY_IOS"],
        clients: &[(
            "awkward",
            "namespace_override=Tests.class dto_style=struct emit_handler_interface=false emit_route_constants=false",
        )],
    },
];

const MONO_LIBRARIES: [&str; 9] = [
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

fn generate(runtime: &Runtime, folder: &Path) {
    let defines: String =
        runtime.symbols.iter().map(|symbol| format!("#define {symbol}\n")).collect();
    for (position, (schema, options)) in runtime.clients.iter().enumerate() {
        let mut generator =
            UnityGenerator::default().option("runtime_namespace", runtime.namespace).unwrap();
        for option in options.split_whitespace() {
            let (key, value) = option.split_once('=').unwrap();
            generator = generator.option(key, value).unwrap();
        }
        let generated = generator.generate(&test_schema(schema));
        assert_eq!(generated.errors, [""; 0]);
        for file in generated.files {
            let path = folder.join(&file.path);
            if !file.path.contains("/Runtime/") || file.path.ends_with(".jslib") {
                write(&path, file.contents);
            } else if position == 0 {
                write(&path, [defines.as_bytes(), &file.contents].concat());
            }
        }
    }
}

fn compile_sources(root: &Path) {
    copy_folder(&repository().join("tests/csharp"), root);
    let generated = root.join("Generated");
    for runtime in &RUNTIMES {
        generate(runtime, &generated);
    }
    let imports = generated.join("Tests.Web/Runtime/Transports/BrowserSockets.cs");
    fs::copy(root.join("Browser/BrowserSockets.cs"), imports).unwrap();
    let checks = fs::read_to_string(root.join("Testee/SessionChecks.cs")).unwrap();
    write(&root.join("Testee/WebSessionChecks.cs"), format!("#define WEB\n{checks}"));

    let strict = ["-warnaserror", "-warn:9999", "-checked"];
    let library = ["-target:library", "-doc:../out/Generated.xml"];
    compile(&generated, &root.join("out/Generated.dll"), &[&strict[..], &library].concat());
    let program = [&strict[..], &["-reference:../out/Generated.dll"]].concat();
    compile(&root.join("Testee"), &root.join("out/Testee.dll"), &program);
}

pub fn mono() -> Command {
    Command::new(Path::new(&variable("XMLDEF_MONO")).join("bin/mono"))
}

fn compile_ahead_of_time(assembly: &Path) {
    run(mono().env("MONO_PATH", mono_libraries()).arg("--aot=full").arg(assembly));
}

/// Where Mono's own libraries are compiled ahead of time. They are kept from run to run.
fn mono_libraries() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("mono-libraries")
}

fn compile_mono_libraries() {
    let version = run(mono().arg("--version"));
    let stamp = mono_libraries().join("version.txt");
    if fs::read_to_string(&stamp).is_ok_and(|built| built == version) {
        return;
    }
    let mut copies = Vec::new();
    for name in MONO_LIBRARIES {
        let library = Path::new(&variable("XMLDEF_MONO")).join(format!("lib/mono/4.5/{name}.dll"));
        let copy = mono_libraries().join(library.file_name().unwrap());
        write(&copy, fs::read(library).unwrap());
        copies.push(copy);
    }
    for copy in copies {
        compile_ahead_of_time(&copy);
    }
    write(&stamp, version);
}

fn build() -> PathBuf {
    let root = scratch("csharp");
    thread::scope(|scope| {
        scope.spawn(compile_mono_libraries);
        compile_sources(&root);
    });
    thread::scope(|scope| {
        scope.spawn(|| compile_ahead_of_time(&root.join("out/Generated.dll")));
        compile_ahead_of_time(&root.join("out/Testee.dll"));
    });
    root
}

/// The testee under each run time.
pub fn testees(arguments: &[&str]) -> [Command; 2] {
    let program = ROOT.join("out/Testee.dll");
    let mut under_dotnet = dotnet();
    under_dotnet.arg(&program).args(arguments);
    let mut under_mono = mono();
    under_mono.env("MONO_PATH", mono_libraries()).arg("--full-aot").arg(&program).args(arguments);
    [under_dotnet, under_mono]
}

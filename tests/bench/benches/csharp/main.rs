//! The generated C# beside Google.Protobuf. This writes the workloads, and `Program.cs` times them.

#[allow(dead_code)]
#[path = "../shared/mod.rs"]
mod shared;

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use shared::data::Encoded;

fn main() {
    let (Ok(dotnet), Ok(peer)) = (env::var("DOTNET_ROOT"), env::var("XMLDEF_GOOGLE_PROTOBUF"))
    else {
        eprintln!("error: this needs .NET and its peer; run `source .ci/csharp-peer.sh` first");
        std::process::exit(1);
    };
    let dotnet = Path::new(&dotnet).join("dotnet");
    let generated = Path::new(env!("OUT_DIR"));
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join("csharp-bench");
    let _ = fs::remove_dir_all(&scratch);
    fs::create_dir_all(&scratch).unwrap();

    macro_rules! save {
        ($name:literal, $module:ident::$message:ident, $encoded:ident) => {
            fs::write(scratch.join($name).with_extension("bin"), framed(&$encoded)).unwrap()
        };
    }
    shared::for_each_workload!(save);
    fs::write(scratch.join("Program.cs"), include_str!("Program.cs")).unwrap();
    fs::write(scratch.join("Bench.csproj"), include_str!("Bench.csproj")).unwrap();
    fs::write(scratch.join("nuget.config"), include_str!("nuget.config")).unwrap();

    let run = |command: &mut Command| {
        assert!(command.current_dir(&scratch).status().unwrap().success(), "{command:?} failed");
    };
    run(Command::new("protoc")
        .args(["--csharp_out=.", "workloads.proto", "-I"])
        .arg(generated.join("proto")));
    run(Command::new(&dotnet)
        .args(["build", "-c", "Release", "-o", "out", "-v", "quiet", "--disable-build-servers"])
        .env("Ours", generated.join("csharp"))
        .env("Theirs", peer));
    run(Command::new(&dotnet).arg("out/Bench.dll"));
}

/// Each message after its length, which is four bytes, little-endian.
fn framed(encoded: &Encoded) -> Vec<u8> {
    let frame = |bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), bytes].concat();
    encoded.iter().flat_map(frame).collect()
}

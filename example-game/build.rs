//! Compiles the game's protocol, and generates its C# client.

use xmldef_build::{Config, UnityGenerator};

fn main() -> xmldef_build::Result<()> {
    Config::new()
        .generator(UnityGenerator::default(), "csharp/generated")
        .compile("protocol/manifest.xml")
}

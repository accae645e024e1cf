//! Compiles the game's protocol, and generates its clients in TypeScript and C#.

use xmldef_build::{Config, TypeScriptGenerator, UnityGenerator};

fn main() -> xmldef_build::Result<()> {
    Config::new()
        // A change that would break a released client fails the build, and the server admits each.
        .released("released")
        .generator(TypeScriptGenerator::default(), "web/protocol")
        .generator(UnityGenerator::default(), "csharp/generated")
        .compile("protocol/manifest.xml")
}

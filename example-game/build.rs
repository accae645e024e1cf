//! Compiles the game's protocol, and generates its C# client.

use xmldef_build::{Config, UnityGenerator};

fn main() -> xmldef_build::Result<()> {
    Config::new()
        // A change that would break a released client fails the build, and the server admits each.
        .released("released")
        .generator(UnityGenerator::default(), "csharp/generated")
        .compile("protocol/manifest.xml")
}

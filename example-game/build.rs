//! Compiles the game's protocol.

fn main() -> xmldef_build::Result<()> {
    xmldef_build::compile("protocol/manifest.xml")
}

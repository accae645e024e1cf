//! The compiler as a library. The text of its errors is in `ui/`.

mod damaged;
mod descriptor_files;
mod golden;
mod hashes;
mod hints;
mod limits;
mod manual;
mod output;
mod resolved;
mod saved_files;

use xmldef_build::{Generator, LuaStubGenerator, PackageGenerator, Profile, ProtoGenerator};
use xmldef_build::{RustGenerator, SqlGenerator, TypeScriptGenerator, UnityGenerator};

/// Every generator, with the options that add code, and a name for what it writes.
fn generators() -> Vec<(&'static str, Box<dyn Generator>)> {
    let with_structs = UnityGenerator::default().option("dto_style", "struct").unwrap();
    vec![
        ("full", Box::new(PackageGenerator::new(Profile::Full))),
        ("client", Box::new(PackageGenerator::new(Profile::Client))),
        ("rust", Box::new(RustGenerator::with_options("serde, views").unwrap())),
        ("proto", Box::new(ProtoGenerator::default())),
        ("lua", Box::new(LuaStubGenerator::default())),
        ("csharp", Box::new(UnityGenerator::default())),
        ("csharp-structs", Box::new(with_structs)),
        ("typescript", Box::new(TypeScriptGenerator::default())),
        ("sql", Box::new(SqlGenerator::default())),
    ]
}

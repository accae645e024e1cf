//! `xmldef generate`: from a target and its `-O` options to a generator.

use xmldef_build::{
    Generator, LuaStubGenerator, ProtoGenerator, RustGenerator, SqlGenerator, TypeScriptGenerator,
    UnityGenerator,
};

use crate::args::Target;
use crate::failure::Failure;

pub fn generator(
    target: Target,
    options: &[(String, String)],
) -> Result<Box<dyn Generator>, Failure> {
    match (target, options) {
        (Target::Proto, []) => Ok(Box::new(ProtoGenerator::default())),
        (Target::LuaStub, _) => Ok(Box::new(lua_generator(options)?)),
        (Target::Sql, []) => Ok(Box::new(SqlGenerator::default())),
        (Target::Typescript, []) => Ok(Box::new(TypeScriptGenerator::default())),
        (Target::Proto | Target::Sql | Target::Typescript, [(key, _), ..]) => {
            Err(Failure::Usage(format!("unknown option `{key}`: this target has none")))
        }
        (Target::UnityCsharp, _) => {
            let mut generator = UnityGenerator::default();
            for (key, value) in options {
                generator = generator.option(key, value).map_err(usage)?;
            }
            Ok(Box::new(generator))
        }
        (Target::Rust, _) => {
            let options: Vec<_> =
                options.iter().map(|(key, value)| macro_option(key, value)).collect();
            Ok(Box::new(RustGenerator::with_options(&options.join(", ")).map_err(usage)?))
        }
    }
}

fn lua_generator(options: &[(String, String)]) -> Result<LuaStubGenerator, Failure> {
    let mut has_stubs = true;
    for (key, value) in options {
        if key != "stubs" {
            return Err(Failure::Usage(format!("unknown option `{key}`: this target has `stubs`")));
        }
        has_stubs = value.to_lowercase().parse().map_err(|_| {
            Failure::Usage(format!("`stubs` is `true` or `false`, and not `{value}`"))
        })?;
    }
    let generator = LuaStubGenerator::default();
    Ok(if has_stubs { generator } else { generator.without_stubs() })
}

fn usage(error: xmldef_build::Error) -> Failure {
    Failure::Usage(error.diagnostics()[0].message().into())
}

/// One `-O key=value` as the macro would take it.
fn macro_option(key: &str, value: &str) -> String {
    match key.split_once('.') {
        Some(("map", name)) => format!("map({name:?} => {value})"),
        Some((option, scope)) => format!("{option}({value}) for {scope:?}"),
        None if matches!(key, "derive" | "attribute") => format!("{key}({value})"),
        None if matches!(key, "serde" | "views") => format!("{key} = {}", value.to_lowercase()),
        None => format!("{key} = {value}"),
    }
}

//! What each stage costs for one schema, in a new process as when a user runs it.
//!
//! In one process a small schema would reuse the memory of the last run, and only a large one
//! would pay the system for new pages.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, io};

use cpu_time::ThreadTime;
use xmldef_build::descriptor::Descriptor;
use xmldef_build::{
    Diagnostic, Generator, LuaStubGenerator, PackageGenerator, ProtoGenerator, RustGenerator,
    SqlGenerator, UnityGenerator, diff,
};

/// Followed by a folder, this makes the benchmark's program do [`run`].
pub const FLAG: &str = "--stages-of=";

/// CPU time in nanoseconds, the most bytes that were allocated at once, and the bytes of output.
pub type Cost = [u64; 3];

/// By the name of the stage.
pub type Costs = BTreeMap<String, Cost>;

/// `folder` holds two versions of a schema, in `old` and `new`.
pub fn measure(folder: &Path) -> io::Result<Costs> {
    let output = Command::new(env::current_exe()?)
        .arg(format!("{FLAG}{}", folder.display()))
        .stderr(Stdio::inherit())
        .output()?;
    assert!(output.status.success());
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// Prints the [`Costs`] as JSON. A schema that has errors has only the first stage.
pub fn run(folder: &Path) {
    let mut costs = Costs::new();
    let compiled = stage(
        &mut costs,
        "compile",
        || xmldef_build::load(folder.join("new/manifest.xml")),
        |compiled| match compiled {
            Ok(compiled) => text_len(&compiled.warnings),
            Err(error) => text_len(error.diagnostics()),
        },
    );
    match compiled {
        Ok(compiled) => later_stages(&mut costs, folder, &compiled.descriptor),
        Err(error) => assert!(folder.join(crate::shapes::FAULTY).exists(), "{error}"),
    }
    println!("{}", serde_json::json!(costs));
}

fn later_stages(costs: &mut Costs, folder: &Path, new: &Descriptor) {
    let generators: [&dyn Generator; 6] = [
        &PackageGenerator::default(),
        &ProtoGenerator::default(),
        &LuaStubGenerator::default(),
        &SqlGenerator::default(),
        &UnityGenerator::default(),
        &RustGenerator::with_options("serde, views").unwrap(),
    ];
    for generator in generators {
        let generated = stage(
            costs,
            generator.target(),
            || generator.generate(new),
            |generated| generated.files.iter().map(|file| file.contents.len()).sum(),
        );
        let has_no_tables = generator.target() == "sql" && new.entities.is_none();
        assert!(generated.errors.is_empty() || has_no_tables, "{:?}", generated.errors);
    }
    let binary = new.to_binary();
    stage(costs, "load", || Descriptor::from_bytes(&binary).unwrap(), |_| 0);
    let old = xmldef_build::load(folder.join("old/manifest.xml")).unwrap().descriptor;
    stage(
        costs,
        "diff",
        || diff(&old, new),
        |findings| findings.iter().map(|finding| finding.to_string().len()).sum(),
    );
}

fn stage<T>(
    costs: &mut Costs,
    name: &str,
    work: impl FnOnce() -> T,
    output_len: impl FnOnce(&T) -> usize,
) -> T {
    let mut result = None;
    let start = ThreadTime::now();
    let memory = allocation_counter::measure(|| result = Some(work()));
    let time = start.elapsed().as_nanos() as u64;
    let result = result.expect("the work has run");
    costs.insert(name.into(), [time, memory.bytes_max, output_len(&result) as u64]);
    result
}

fn text_len(diagnostics: &[Diagnostic]) -> usize {
    diagnostics.iter().map(|diagnostic| diagnostic.to_string().len()).sum()
}

//! The `xmldef` program. Exit status: 0 fine, 1 the input is at fault, 2 usage.

mod args;
mod call;
mod convert;
mod diff;
mod failure;
mod generate;
mod ids;
mod init;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use xmldef_build::descriptor::Descriptor;
use xmldef_build::{Generated, Generator, PackageGenerator};

use args::{Args, Command, Target};
use failure::{Failure, show};

fn main() -> ExitCode {
    run(Args::parse().command).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn run(command: Command) -> Result<(), Failure> {
    match command {
        Command::Init { dir, git, path } => init::run(&dir, git.as_deref(), path.as_deref()),
        Command::Check { input, deny_warnings } => check(&input, deny_warnings),
        Command::Compile { input, out, profile } => {
            write(&PackageGenerator::new(profile.into()), &input, &out)
        }
        Command::Generate { target, input, out, options } => {
            let generator = generate::generator(target, &options)?;
            match (out, target) {
                (Some(out), _) => write(&*generator, &input, &out),
                (None, Target::Sql) => print_files(generator.generate(&load(&input)?)),
                (None, _) => Err(Failure::Usage("this target needs `--out DIR`".into())),
            }
        }
        Command::Diff { old, new, json } => diff::run(&load_quietly(&old)?, &load(&new)?, json),
        Command::Encode(options) => convert::encode(load_quietly(&options.input)?, &options),
        Command::Decode(options) => convert::decode(load_quietly(&options.input)?, &options),
        Command::Call { address, requests } => call::run(&address, &requests),
        Command::Ids { input, json: true } => print(ids::json(&load(&input)?)),
        Command::Ids { input, json: false } => print(ids::table(&load(&input)?)),
    }
}

fn check(input: &Path, deny_warnings: bool) -> Result<(), Failure> {
    let compiled = xmldef_build::load(input)?;
    show(&compiled.warnings);
    if deny_warnings && !compiled.warnings.is_empty() {
        return Err(Failure::input("there are warnings, and `--deny-warnings` was given"));
    }
    let Descriptor { package, modules, types, routes, entities, .. } = compiled.descriptor;
    let mut counts =
        format!("modules: {}, types: {}, routes: {}", modules.len(), types.len(), routes.len());
    if let Some(entities) = entities {
        counts += &format!(", entities: {}", entities.definitions.len());
    }
    print(format!("{} {} is fine ({counts})\n", package.id, package.version))
}

fn load(input: &Path) -> Result<Descriptor, Failure> {
    let compiled = xmldef_build::load(input)?;
    show(&compiled.warnings);
    Ok(compiled.descriptor)
}

/// For an old version, whose warnings cannot be acted on, and for commands that run in pipes.
fn load_quietly(input: &Path) -> Result<Descriptor, Failure> {
    Ok(xmldef_build::load(input)?.descriptor)
}

fn print_files(generated: Generated) -> Result<(), Failure> {
    if !generated.errors.is_empty() {
        return Err(Failure::Input(generated.errors.join("\n")));
    }
    print(Vec::from_iter(generated.files.into_iter().map(|file| file.contents)).join(&b'\n'))
}

fn write(generator: &dyn Generator, input: &Path, out: &Path) -> Result<(), Failure> {
    show(&generator.write_to(&load(input)?, out)?);
    Ok(())
}

/// Unlike `print!`, this does not panic when the reader has gone.
fn print(output: impl AsRef<[u8]>) -> Result<(), Failure> {
    match io::stdout().write_all(output.as_ref()).and_then(|()| io::stdout().flush()) {
        Ok(()) => Ok(()),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(Failure::ReaderGone),
        Err(error) => Err(Failure::Input(format!("cannot write the output: {error}"))),
    }
}

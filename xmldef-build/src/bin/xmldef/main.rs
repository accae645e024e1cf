//! The `xmldef` program. Exit status: 0 fine, 1 the input is at fault, 2 usage.

mod args;
mod call;
mod cluster;
mod convert;
mod diff;
mod failure;
mod generate;
mod ids;
mod import;
mod init;
mod input;
mod lookup;
mod request;
mod server;
mod stdin;
mod terminal;
mod watch;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use xmldef_build::descriptor::Descriptor;
use xmldef_build::{Generated, Generator, PackageGenerator};

use args::{Args, Command, Profile, Target};
use failure::{Failure, show};
use input::{load, load_quietly};

fn main() -> ExitCode {
    run(Args::parse()).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn run(args: Args) -> Result<(), Failure> {
    if let Some(root) = &args.root {
        server::trust(root)?;
    }
    match args.command {
        Command::Init { dir, template, git, path } => {
            init::run(&dir, template, git.as_deref(), path.as_deref())
        }
        Command::Import(import) => import::run(import),
        Command::Check { input, deny_warnings } => check(&input, deny_warnings),
        Command::Compile { input, out, profile } => compile(&input, &out, profile),
        Command::Generate { target, input, out, options } => {
            generate(target, &input, out.as_deref(), &options)
        }
        Command::Diff { old, new, json } => diff::run(&load_quietly(&old)?, &load(&new)?, json),
        Command::Encode(options) => {
            convert::encode(load_quietly(&options.input)?.descriptor, &options)
        }
        Command::Decode(options) => {
            convert::decode(load_quietly(&options.input)?.descriptor, &options)
        }
        Command::Call(options) => call::run(&options),
        Command::Watch(options) => watch::run(&options),
        Command::Cluster(options) => print(cluster::report(&options, args.root.as_deref())?),
        Command::Ids { input, json: true } => print(ids::json(&load(&input)?.descriptor)),
        Command::Ids { input, json: false } => print(ids::table(&load(&input)?.descriptor)),
    }
}

fn check(input: &Path, deny_warnings: bool) -> Result<(), Failure> {
    let schema = load(input)?;
    if deny_warnings && !schema.warnings.is_empty() {
        return Err(Failure::input("there are warnings, and `--deny-warnings` was given"));
    }
    let Descriptor { package, modules, types, routes, entities, .. } = schema.descriptor;
    let mut counts =
        format!("modules: {}, types: {}, routes: {}", modules.len(), types.len(), routes.len());
    if let Some(entities) = entities {
        counts += &format!(", entities: {}", entities.definitions.len());
    }
    print(format!("{} {} is fine ({counts})\n", package.id, package.version))
}

fn compile(input: &Path, out: &Path, asked: Option<Profile>) -> Result<(), Failure> {
    let schema = load(input)?;
    let profile = match asked {
        Some(Profile::Full) if schema.is_client_profile => {
            return Err(only_for_clients(input, "the whole schema"));
        }
        Some(profile) => profile,
        None if schema.is_client_profile => Profile::Client,
        None => Profile::Full,
    };
    write(&PackageGenerator::new(profile.into()), &schema.descriptor, out)
}

fn generate(
    target: Target,
    input: &Path,
    out: Option<&Path>,
    options: &[(String, String)],
) -> Result<(), Failure> {
    let generator = generate::generator(target, options)?;
    let is_sql = matches!(target, Target::Sql);
    if out.is_none() && !is_sql {
        return Err(Failure::Usage("this target needs `--out DIR`".into()));
    }
    let schema = load(input)?;
    if is_sql && schema.is_client_profile {
        return Err(only_for_clients(input, "stored data"));
    }
    match out {
        Some(out) => write(&*generator, &schema.descriptor, out),
        None => print_files(generator.generate(&schema.descriptor)),
    }
}

fn only_for_clients(input: &Path, wanted: &str) -> Failure {
    Failure::Input(format!(
        "`{}` gives a client profile, which cannot show {wanted}; give the XML or a full descriptor",
        input.display()
    ))
}

fn print_files(generated: Generated) -> Result<(), Failure> {
    if !generated.errors.is_empty() {
        return Err(Failure::Input(generated.errors.join("\n")));
    }
    print(Vec::from_iter(generated.files.into_iter().map(|file| file.contents)).join(&b'\n'))
}

fn write(generator: &dyn Generator, descriptor: &Descriptor, out: &Path) -> Result<(), Failure> {
    show(&generator.write_to(descriptor, out)?);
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

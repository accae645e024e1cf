//! The template and the tutorial as programs, run as their instructions say.

#[path = "../src/snippets.rs"]
mod snippets;

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use snippets::snippets;

const TEMPLATE: &str = env!("CARGO_BIN_EXE_server-template");
const TUTORIAL: &str = env!("CARGO_BIN_EXE_tutorial");

const PAGE: &str = include_str!("../../../docs/tutorial.md");

/// Dropping it kills the process, which gets no last checkpoint.
struct Server {
    process: Child,
    address: String,
}

impl Server {
    fn start(program: &str, arguments: &[&str], folder: &Path) -> Self {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(folder).stdout(Stdio::piped());
        let mut server = Self { process: command.spawn().unwrap(), address: String::new() };
        let lines = BufReader::new(server.process.stdout.as_mut().unwrap()).lines();
        let mut addresses =
            lines.filter_map(|line| Some(line.unwrap().strip_prefix("listening on ")?.to_owned()));
        server.address = addresses.next().unwrap();
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

/// What the program prints, or else its error.
fn run(program: &str, arguments: &[&str]) -> Result<String, String> {
    let output = Command::new(program).args(arguments).output().unwrap();
    if !output.status.success() {
        return Err(String::from_utf8(output.stderr).unwrap());
    }
    Ok(String::from_utf8(output.stdout).unwrap())
}

#[test]
fn the_templates_bot_finds_its_gold_again_after_a_kill() {
    let folder = tempfile::tempdir().unwrap();
    let serve = || Server::start(TEMPLATE, &["--address", "127.0.0.1:0"], folder.path());
    let bot = |server: &Server, password| {
        run(TEMPLATE, &["bot", "ann", password, "--address", &server.address])
    };
    let first = bot(&serve(), "open sesame").unwrap();
    assert!(
        first.starts_with("arrives at [0.0, 0.0, 0.0] with 0 gold\nfinds 10 gold\n"),
        "{first}"
    );
    assert!(first.ends_with("leaves at [4.0, 0.0, 0.0] with 30 gold\n"), "{first}");

    let server = serve();
    assert!(bot(&server, "just a guess").unwrap_err().contains("WrongPassword"));
    let second = bot(&server, "open sesame").unwrap();
    assert!(second.lines().next().unwrap().ends_with("with 30 gold"), "{second}");
}

#[test]
fn the_tutorials_client_prints_what_the_page_shows() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::start(TUTORIAL, &["127.0.0.1:0"], folder.path());
    let printed = run(TUTORIAL, &[&server.address, "Ann", "open sesame"]).unwrap();
    assert_eq!(snippets(PAGE, "text"), [printed]);
}

#[test]
fn the_tutorial_shows_the_files_that_are_built() {
    let manifest = include_str!("../../../xmldef-rt/doc-schema/farm/manifest.xml");
    let module = include_str!("../../../xmldef-rt/doc-schema/farm/farm.xml");
    assert_eq!(snippets(PAGE, "xml"), [manifest, module]);
    let build_script = include_str!("../../../xmldef-build/templates/init/build.rs");
    assert_eq!(snippets(PAGE, "rust")[0], build_script);
}

#[test]
fn a_user_gets_the_dependencies_that_are_built_here() {
    let template = include_str!("../../../xmldef-build/templates/server/Cargo.toml.in");
    let template = template.replace("{rt}", "path = \"../../xmldef-rt\"");
    let tutorial = snippets(PAGE, "toml")[0].replace("../xmldef/", "../../");
    for line in include_str!("../Cargo.toml").lines().filter(|line| line.contains("features = ")) {
        assert!(template.contains(line), "{line}");
        assert!(tutorial.contains(line) || line.starts_with("clap"), "{line}");
    }
}

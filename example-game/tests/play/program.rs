//! The game's program.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

pub fn game() -> Command {
    Command::new(env!("CARGO_BIN_EXE_example-game"))
}

/// Runs `command` to success, and returns its output.
#[track_caller]
pub fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{printed}{}", String::from_utf8_lossy(&output.stderr));
    printed
}

/// A process that is killed when this is dropped, so that a test that fails leaves none behind.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Server {
    pub process: Process,
    pub address: String,
}

impl Server {
    pub fn start(database: &str) -> Self {
        Self::start_at("127.0.0.1:0", database)
    }

    pub fn start_at(address: &str, database: &str) -> Self {
        let serve = ["serve", "--address", address, "--database", database];
        let mut process = Process(game().args(serve).stdout(Stdio::piped()).spawn().unwrap());
        let mut line = String::new();
        BufReader::new(process.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let address = line.strip_prefix("serving on ").expect("the server starts").trim().into();
        Self { process, address }
    }

    pub fn bots(&self, count: usize, trades: u64) -> Command {
        let mut bots = game();
        bots.args(["bots", "--address", &self.address]);
        bots.args(["--count", &count.to_string(), "--trades", &trades.to_string()]);
        bots
    }

    /// Stops it as a service manager would.
    pub fn stop(mut self) {
        if cfg!(unix) {
            printed(Command::new("sh").arg("-c").arg(format!("kill {}", self.process.0.id())));
            assert!(self.process.0.wait().unwrap().success());
        }
    }
}

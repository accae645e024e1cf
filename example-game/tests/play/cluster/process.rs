//! A node or a group of bots, which a test watches without ever blocking on it.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use crate::program::{Process, game, printed};

/// Far more than any step takes on a busy machine.
pub const DEADLINE: Duration = Duration::from_secs(120);

pub struct Watched {
    process: Process,
    pub output: Receiver<String>,
    log: Receiver<String>,
    logged: Vec<String>,
}

impl Watched {
    /// Its log is shown under `name` if the test fails.
    pub fn start(name: &str, command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let output = lines_of(child.stdout.take().unwrap(), None);
        let log = lines_of(child.stderr.take().unwrap(), Some(name.into()));
        Self { process: Process(child), output, log, logged: Vec::new() }
    }

    pub fn node(address: &str, nats: &str, database: &str, lease: u64) -> Self {
        let mut serve = game();
        serve.args(["serve", "--address", address, "--nats", nats, "--database", database]);
        Self::start(address, serve.args(["--lease", &lease.to_string()]))
    }

    /// Waits until the node is ready, and returns its address.
    pub fn address(&self) -> String {
        let line = self.output.recv_timeout(DEADLINE).expect("the node starts");
        line.strip_prefix("serving on ").expect(&line).into()
    }

    pub fn signal(&self, name: &str) {
        printed(Command::new("sh").arg("-c").arg(format!("kill -{name} {}", self.process.0.id())));
    }

    pub fn exit(&mut self) -> Option<ExitStatus> {
        self.process.0.try_wait().unwrap()
    }

    /// Whether a line of its log so far has all of these.
    pub fn has_logged(&mut self, words: &[&str]) -> bool {
        self.logged.extend(self.log.try_iter());
        self.logged.iter().any(|line| words.iter().all(|word| line.contains(word)))
    }

    /// Waits for its end, and returns its exit code and its log.
    pub fn finish(&mut self) -> (Option<i32>, Vec<String>) {
        loop {
            match self.log.recv_timeout(DEADLINE) {
                Ok(line) => self.logged.push(line),
                Err(mpsc::RecvTimeoutError::Disconnected) => break,
                Err(mpsc::RecvTimeoutError::Timeout) => panic!("the process does not end"),
            }
        }
        (self.process.0.wait().unwrap().code(), self.logged.clone())
    }
}

fn lines_of(pipe: impl Read + Send + 'static, shown_as: Option<String>) -> Receiver<String> {
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || {
        for line in BufReader::new(pipe).lines().map_while(Result::ok) {
            if let Some(name) = &shown_as {
                eprintln!("{name}: {line}");
            }
            let _ = sender.send(line);
        }
    });
    lines
}

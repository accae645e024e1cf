//! Colyseus, in a Node process that runs colyseus.ts. Each request and each answer is a line of JSON.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::contender::{CHECKED_CLIENT, Cost, Peer, Tick};
use crate::crowd::{Actor, Bounds, Crowd};

pub struct Colyseus {
    node: Child,
    answers: BufReader<ChildStdout>,
}

impl Colyseus {
    /// With `bounds`, places are quantized.
    pub fn start(script: &Path, crowd: &Crowd, bounds: Option<Bounds>) -> Self {
        let mut node = Command::new("node")
            // With no other thread at work, the process's CPU time is the tick's own.
            .args(["--single-threaded-gc", "--no-concurrent-recompilation"])
            .arg(script)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("Node should be on the PATH");
        let answers = BufReader::new(node.stdout.take().unwrap());
        let mut colyseus = Self { node, answers };
        colyseus.ask::<()>(json!({
            "actors": crowd.actors,
            "clientCount": crowd.client_count(),
            "checkedClient": CHECKED_CLIENT,
            "bounds": bounds,
        }));
        colyseus
    }

    fn ask<T: DeserializeOwned>(&mut self, request: Value) -> T {
        let requests = self.node.stdin.as_mut().unwrap();
        requests.write_all(format!("{request}\n").as_bytes()).unwrap();
        let mut answer = String::new();
        self.answers.read_line(&mut answer).unwrap();
        serde_json::from_str(&answer).expect("colyseus.ts should answer")
    }
}

impl Peer for Colyseus {
    fn tick(&mut self, tick: &Tick) -> Cost {
        self.ask(json!(tick))
    }

    fn decoded(&mut self) -> Vec<Actor> {
        self.ask(json!("decoded"))
    }
}

impl Drop for Colyseus {
    fn drop(&mut self) {
        // That closes its input, which ends it.
        let _ = self.node.wait();
    }
}

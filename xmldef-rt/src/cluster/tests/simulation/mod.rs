//! A seeded simulation of each guarantee of a cluster, on a broker that loses, delays and repeats.
//!
//! A test tries one seed, and names it if it fails. `XMLDEF_CLUSTER_SEEDS=n` tries `n`, from
//! `XMLDEF_CLUSTER_FIRST_SEED` on. A seed fixes each choice of the simulation, but SQLite's threads
//! decide which of two nodes goes first, so a rare fault may need some runs to show again.

mod bots;
mod checks;
mod game;
mod ledger;
mod log;
mod run;

mod calls;
mod deaths;
mod drains;
mod fence;
mod growth;
mod logins;
mod shared_data;

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use log::Log;

const LONGEST_RUN: Duration = Duration::from_secs(600);

/// What has gone wrong in a run.
type Verdict = Result<(), String>;

fn number_from(variable: &str) -> Option<u64> {
    let text = std::env::var(variable).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{variable} must be a number, not {text:?}")))
}

/// Runs `scenario` on a runtime of its own, so that none of its tasks outlives it, and on a thread
/// of its own, so that a node that spins fails the test. It gives the run's log too.
fn run_alone<T: Send + 'static>(
    scenario: impl AsyncFnOnce() -> Result<T, String> + Send + 'static,
) -> (Result<T, String>, Log) {
    let log = Log::default();
    let subscriber = log.clone();
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        let _ = sender
            .send(tracing::subscriber::with_default(subscriber, || runtime.block_on(scenario())));
    });
    let outcome = receiver.recv_timeout(LONGEST_RUN);
    (outcome.unwrap_or_else(|error| Err(format!("the run has hung or panicked: {error}"))), log)
}

fn for_each_seed(scenario: impl AsyncFn(u64) -> Verdict + Copy + Send + 'static) {
    let first = number_from("XMLDEF_CLUSTER_FIRST_SEED").unwrap_or(0);
    for seed in first..first + number_from("XMLDEF_CLUSTER_SEEDS").unwrap_or(1) {
        println!("seed {seed}");
        if let (Err(fault), log) = run_alone(async move || scenario(seed).await) {
            log.print();
            panic!("seed {seed}: {fault}");
        }
    }
}

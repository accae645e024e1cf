//! A seeded simulation of each guarantee of a cluster, on a broker that loses, delays and repeats.
//!
//! A test tries a few seeds, and names the one that fails. `XMLDEF_CLUSTER_SEEDS=n` tries `n`, from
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

use std::ops::Range;

/// What has gone wrong in a run.
type Verdict = Result<(), String>;

fn number_from(variable: &str) -> Option<u64> {
    let text = std::env::var(variable).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{variable} must be a number, not {text:?}")))
}

fn seeds(usual_count: u64) -> Range<u64> {
    let first = number_from("XMLDEF_CLUSTER_FIRST_SEED").unwrap_or(0);
    first..first + number_from("XMLDEF_CLUSTER_SEEDS").unwrap_or(usual_count)
}

/// Runs `scenario` on a runtime of its own, so that none of its tasks outlives it.
fn run_alone<T>(scenario: impl Future<Output = T>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    runtime.block_on(scenario)
}

fn for_each_seed(usual_count: u64, scenario: impl AsyncFn(u64) -> Verdict) {
    let mut failures = Vec::new();
    for seed in seeds(usual_count) {
        println!("seed {seed}");
        let log = log::Log::default();
        let verdict = tracing::subscriber::with_default(log.clone(), || run_alone(scenario(seed)));
        if let Err(fault) = verdict {
            log.print();
            failures.push(format!("seed {seed}: {fault}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

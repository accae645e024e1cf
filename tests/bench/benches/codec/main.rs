//! xmldef's generated codec beside four other protobuf libraries.
//!
//! `cargo bench --bench codec` runs every workload, and with `-- path` those whose name contains
//! the word. `-- --chart` also draws `docs/benchmark.svg`. `docs/performance.md` describes the method.

mod chart;
mod contenders;
mod measure;
mod report;
#[path = "../shared/mod.rs"]
mod shared;
mod views;

use contenders::entries;
// protocrap's generated code expects its package at the crate's root.
use contenders::generated::protocrap::bench;

/// The workload of another shape, which counts in no mean.
const SIXTH: &str = "delta";

fn main() {
    let mut random = Vec::new();
    let mut repeated = Vec::new();
    let mut references = Vec::new();
    macro_rules! measure {
        ($name:literal, $message:ident, $encoded:ident) => {
            for (rows, encoded) in [(&mut random, &$encoded), (&mut repeated, &$encoded.repeated())]
            {
                rows.extend(measure::workload($name, encoded, |case| {
                    entries!($message, case, encoded)
                }));
            }
            references.push((
                $name,
                measure::references::<shared::schema::workloads::$message>(&$encoded),
            ));
        };
    }
    shared::for_each_workload!(measure, "delta" Delta deltas);
    println!(
        "Each peer's time as a multiple of xmldef's, on random messages:\n\n{}",
        report::table(&random)
    );
    println!("The same on one message that is repeated:\n\n{}", report::table(&repeated));
    print!("For reference, in ns:\n\n{}", report::references(&references));
    if std::env::args().any(|argument| argument == "--chart") {
        std::fs::write(
            concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/benchmark.svg"),
            chart::svg(&random),
        )
        .unwrap();
    }
}

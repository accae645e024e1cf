//! xmldef's generated codec beside four other protobuf libraries, and beside bitcode.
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
use measure::Workload;

fn main() {
    let mut workloads = Vec::new();
    macro_rules! measure {
        ($name:literal, $module:ident::$message:ident, $encoded:ident) => {
            let repeated = $encoded.repeated();
            let [random, repeated] = [&$encoded, &repeated].map(|encoded| {
                measure::cases(encoded, |case| entries!($module::$message, case, encoded))
            });
            workloads.push(Workload {
                name: $name,
                is_large: stringify!($module) == "shapes",
                mean_len: $encoded.mean_len(),
                random,
                repeated,
                bitcode: measure::beside_bitcode::<shared::schema::$module::$message>(&$encoded),
            });
        };
    }
    shared::for_each_workload!(measure,
        "delta" workloads::Delta = data::deltas,
        "audit" shapes::Audit = shapes::audits,
        "mesh" shapes::Mesh = shapes::meshes,
        "saves" shapes::Saves = shapes::saves,
        "radar" shapes::Radar = shapes::radars,
    );
    println!("{}\n{}", report::each_peer(&workloads), report::summary(&workloads));
    if std::env::args().any(|argument| argument == "--chart") {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/benchmark.svg");
        std::fs::write(path, chart::svg(&workloads)).unwrap();
    }
}

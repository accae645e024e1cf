//! xmldef's generated codec beside four other protobuf libraries.
//!
//! `cargo bench --bench codec` runs every workload, and with `-- path` those whose
//! name contains the word. `docs/performance.md` describes the method.

mod contenders;
mod measure;
mod report;
#[path = "../shared/mod.rs"]
mod shared;

use contenders::entries;
// protocrap's generated code expects its package at the crate's root.
use contenders::generated::protocrap::bench;

fn main() {
    let mut rows = Vec::new();
    macro_rules! measure {
        ($name:literal, $message:ident, $encoded:ident) => {
            rows.extend(measure::workload($name, &$encoded, |case| {
                entries!($message, case, &$encoded)
            }))
        };
    }
    shared::for_each_workload!(measure);
    print!("{}", report::table(&rows));
}

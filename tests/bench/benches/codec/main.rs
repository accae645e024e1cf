//! xmldef's generated codec beside four other protobuf libraries.
//!
//! `cargo bench` runs every workload, and `cargo bench -- path` those whose
//! name contains the word. `docs/performance.md` describes the method.

mod contenders;
mod data;
mod measure;
mod report;

use contenders::entries;
// protocrap's generated code expects its package at the crate's root.
use contenders::generated::protocrap::bench;

#[allow(missing_docs)]
mod schema {
    xmldef_macros::include_xmldef!("schema/manifest.xml");
}

fn main() {
    let filters: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let mut rows = Vec::new();
    macro_rules! workload {
        ($name:literal, $message:ident, $data:expr) => {
            if filters.is_empty() || filters.iter().any(|filter| $name.contains(filter)) {
                let encoded = data::Encoded::new(&$data);
                let size = encoded.mean_len();
                eprintln!(
                    "{}: {} messages of {size} bytes on average",
                    $name,
                    encoded.iter().len()
                );
                rows.extend(measure::workload($name, &encoded, |case| {
                    entries!($message, case, &encoded)
                }));
            }
        };
    }
    workload!("move", MoveRequest, data::moves());
    workload!("login_reply", LoginReply, data::login_replies());
    workload!("snapshot", Snapshot, data::snapshots());
    workload!("inventory", Inventory, data::inventories());
    workload!("path", Path, data::paths());
    print!("{}", report::table(&rows));
}

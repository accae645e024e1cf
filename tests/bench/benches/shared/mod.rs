//! What the benchmarks of codecs share.

#[allow(dead_code)]
pub mod data;
#[allow(dead_code)]
mod random;
#[allow(dead_code)]
pub mod shapes;
pub mod timing;

#[allow(missing_docs)]
pub mod schema {
    xmldef_macros::include_xmldef!(
        "schema/manifest.xml",
        views,
        derive(bitcode::Encode, bitcode::Decode)
    );
}

/// Calls `$run!(name, module::Message, encoded)` for each of the five main workloads, and any
/// others that are given, whose name contains a word of the command line, or for all.
macro_rules! for_each_workload {
    ($run:ident $(, $($others:tt)*)?) => {
        $crate::shared::for_each_workload!($run:
            "move" workloads::MoveRequest = data::moves,
            "login_reply" workloads::LoginReply = data::login_replies,
            "snapshot" workloads::Snapshot = data::snapshots,
            "inventory" workloads::Inventory = data::inventories,
            "path" workloads::Path = data::paths,
            $($($others)*)?
        );
    };
    ($run:ident: $($name:literal $module:ident::$message:ident = $file:ident::$data:ident,)*) => {
        let words: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
        $(if words.is_empty() || words.iter().any(|word| $name.contains(word)) {
            let encoded = $crate::shared::data::Encoded::new(&$crate::shared::$file::$data());
            eprintln!("{}: {} messages of {} bytes on average", $name, encoded.iter().len(), encoded.mean_len());
            $run!($name, $module::$message, encoded);
        })*
    };
}
pub(crate) use for_each_workload;

//! The C# replicas, on recordings of the runs that test the Rust ones.

use std::fmt::Write;

use super::assert_checks_pass;
use crate::live::random::{self, Recording};
use crate::live::{Log, versions};

#[test]
#[ignore = "needs .NET and Mono, named by DOTNET_ROOT and XMLDEF_MONO"]
fn they_reach_rust_s_state_through_rust_s_callbacks() {
    let (stage, bytes) = versions::older_client(&Log::default());
    let state = format!("1 entered; 1 Bag; 1 said hi => {}", random::describe(&stage.clients[&1]));
    let recordings = (0..60).flat_map(|seed| random::run(seed, 100));

    // An empty line starts a connection, and each other has a tick's bytes and what must come of them.
    let mut text = String::new();
    for Recording(ticks) in recordings.chain([Recording(vec![(bytes, state)])]) {
        text.push('\n');
        ticks
            .iter()
            .for_each(|(bytes, state)| writeln!(text, "{}\t{state}", hex::encode(bytes)).unwrap());
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    assert_checks_pass(&["replicas", file.path().to_str().unwrap()]);
}

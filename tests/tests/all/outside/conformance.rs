//! Google's conformance runner.

use std::process::Command;

use super::{run, variable};

#[test]
#[ignore = "needs Google's conformance runner, named by XMLDEF_CONFORMANCE_RUNNER"]
fn the_static_codec_passes_every_proto3_binary_test() {
    let folder = tempfile::tempdir().unwrap();
    let report = run(Command::new(variable("XMLDEF_CONFORMANCE_RUNNER"))
        .args(["--enforce_recommended", "--output_dir"])
        .arg(folder.path())
        .arg(env!("CARGO_BIN_EXE_conformance-testee")));
    // A skipped test passes, so only the count proves anything.
    let summary = report.lines().find(|line| line.contains("CONFORMANCE SUITE")).unwrap();
    assert!(
        summary.contains("PASSED: 707 successes")
            && summary.contains("0 expected failures, 0 unexpected failures"),
        "{report}"
    );
}

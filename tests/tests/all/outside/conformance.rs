//! Google's conformance runner.

use std::process::Command;

use super::{run, variable};

/// Runs it on the program that `testee` completes the command with.
pub fn assert_conforms(testee: impl FnOnce(&mut Command) -> &mut Command) {
    let folder = tempfile::tempdir().unwrap();
    let mut runner = Command::new(variable("XMLDEF_CONFORMANCE_RUNNER"));
    let report =
        run(testee(runner.args(["--enforce_recommended", "--output_dir"]).arg(folder.path())));
    // A skipped test passes, so only the count proves anything.
    let summary = report.lines().find(|line| line.contains("CONFORMANCE SUITE")).unwrap();
    assert!(
        summary.contains("PASSED: 707 successes")
            && summary.contains("0 expected failures, 0 unexpected failures"),
        "{report}"
    );
}

#[test]
#[ignore = "needs Google's conformance runner, named by XMLDEF_CONFORMANCE_RUNNER"]
fn each_rust_codec_passes_every_proto3_binary_test() {
    for codec in ["static", "dynamic", "lua"] {
        assert_conforms(|runner| {
            runner.env("XMLDEF_CODEC", codec).arg(env!("CARGO_BIN_EXE_conformance-testee"))
        });
    }
}

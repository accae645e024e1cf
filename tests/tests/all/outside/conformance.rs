//! Google's conformance runner.

use std::path::PathBuf;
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

#[test]
#[ignore = "needs Google's conformance runner, and its schemas in XMLDEF_CONFORMANCE_PROTOS"]
fn an_import_of_googles_own_schema_passes_them_too() {
    let include = PathBuf::from(variable("XMLDEF_CONFORMANCE_PROTOS"));
    // The second is the same messages in edition 2023.
    for name in ["test_messages_proto3.proto", "test_messages_proto3_editions.proto"] {
        let folder = tempfile::tempdir().unwrap();
        let proto = include.join("google/protobuf").join(name);
        xmldef_build::import_proto(&[proto], &[&include], folder.path()).unwrap();
        let compiled = xmldef_build::load(folder.path().join("manifest.xml")).unwrap();
        let descriptor = folder.path().join("descriptor.bin");
        std::fs::write(&descriptor, compiled.descriptor.to_binary()).unwrap();
        assert_conforms(|runner| {
            runner.env("XMLDEF_CODEC", "dynamic").env("XMLDEF_IMPORTED", &descriptor);
            runner.arg(env!("CARGO_BIN_EXE_conformance-testee"))
        });
    }
}

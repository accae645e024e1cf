//! The C# codec.

use std::fs::File;

use xmldef_rt::Message;
use xmldef_tests::features::{base, shapes};

use super::{assert_checks_pass, testees};
use crate::outside::conformance::assert_conforms;
use crate::outside::run;
use crate::support::random::Messages;
use crate::support::{delimited, test_schema};

#[test]
#[ignore = "needs .NET and Mono, named by DOTNET_ROOT and XMLDEF_MONO, and the conformance runner"]
fn it_passes_every_proto3_binary_test() {
    for testee in testees(&["conformance"]) {
        let variables = testee.get_envs().map(|(key, value)| (key, value.unwrap()));
        assert_conforms(|runner| {
            runner.envs(variables).arg(testee.get_program()).args(testee.get_args())
        });
    }
}

#[test]
#[ignore = "needs .NET and Mono, named by DOTNET_ROOT and XMLDEF_MONO"]
fn it_holds_the_right_values_and_reuses_them() {
    assert_checks_pass(&["codec"]);
}

/// The line for the testee, and what Rust makes of it.
fn case<M: Message>(bytes: &[u8]) -> (String, String) {
    let outcome = M::decode(bytes)
        .map_or_else(|error| error.to_string(), |message| hex::encode(message.encode_to_vec()));
    (format!("{} {}\n", M::FULL_NAME, hex::encode(bytes)), outcome)
}

fn cases<M: Message>(count: usize) -> Vec<(String, String)> {
    let descriptor = test_schema("features");
    let mut messages = Messages::new(&descriptor, M::FULL_NAME, 6);
    (0..count)
        .flat_map(|_| [messages.valid(), messages.mutated()])
        .map(|bytes| case::<M>(&bytes))
        .collect()
}

/// C# names no key of a map and nothing inside a wrapper, but it does name the field of a malformed tag.
fn comparable(outcome: &str) -> (&str, &str) {
    match outcome.rsplit_once(": ").unwrap_or((outcome, "")) {
        (_, cause @ "a field tag is malformed") => ("", cause),
        (path, cause) => {
            let end = ["[", ".by_", ".named"].iter().filter_map(|it| path.find(it)).min();
            (&path[..end.unwrap_or(path.len())], cause)
        }
    }
}

#[test]
#[ignore = "needs .NET and Mono, named by DOTNET_ROOT and XMLDEF_MONO"]
fn it_gives_rusts_bytes_and_errors() {
    let nested = [100, 101, 5000].map(|depth| {
        case::<shapes::Tree>(&(0..depth).fold(Vec::new(), |inner, _| delimited(1, &inner)))
    });
    let cases = [
        cases::<shapes::Everything>(500),
        cases::<base::Scalars>(1000),
        cases::<base::Defaults>(500),
        cases::<shapes::Containers>(500),
        cases::<shapes::Event>(500),
        cases::<shapes::Relay>(200),
        nested.into(),
    ]
    .concat();
    let input = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&input, cases.iter().map(|(line, _)| &**line).collect::<String>()).unwrap();
    for mut testee in testees(&["round-trips"]) {
        let output = run(testee.stdin(File::open(&input).unwrap()));
        assert_eq!(output.lines().count(), cases.len());
        let pairs = output.lines().zip(cases.iter().map(|(_, expected)| expected)).enumerate();
        let differing = pairs.filter(|(_, (ours, rusts))| comparable(ours) != comparable(rusts));
        let differing = Vec::from_iter(differing.take(20));
        assert!(differing.is_empty(), "{testee:?}: {differing:#?}");
    }
}

//! C#'s `Validate`, against Rust's on random messages.

use std::collections::BTreeSet;
use std::fs::{self, File};

use xmldef_rt::Message;
use xmldef_tests::features::rules;

use super::testees;
use crate::outside::run;
use crate::support::random::Messages;
use crate::support::{delimited, test_schema};

#[allow(dead_code)]
mod ruled {
    xmldef_macros::include_xmldef!("schemas/ruled/manifest.xml");
}

/// The line for the testee, and Rust's verdict.
fn case<M: Message>(bytes: &[u8]) -> (String, String) {
    let verdict = match M::decode(bytes).unwrap().validate() {
        Ok(()) => "valid".into(),
        Err(error) => format!("{:?} {error}", error.kind()),
    };
    (format!("{} {}\n", M::FULL_NAME, hex::encode(bytes)), verdict)
}

fn cases<M: Message>(schema: &str, count: usize) -> Vec<(String, String)> {
    let descriptor = test_schema(schema);
    let mut messages = Messages::new(&descriptor, M::FULL_NAME, 9);
    (0..count).map(|_| case::<M>(&messages.valid())).collect()
}

/// Each language spells floats in its own way, and has its own Unicode tables for what to escape.
fn comparable(verdict: &str) -> String {
    let is_of_float = [".speed: ", ".e: ", ".f: "].iter().any(|field| verdict.contains(field));
    let verdict = if is_of_float { verdict.rsplit_once(": ").unwrap().0 } else { verdict };
    if let Some((before, rest)) = verdict.split_once("[\"")
        && (!rest.is_ascii() || rest.contains("\\u{"))
        && !rest.starts_with("key")
    {
        return format!("{before}[{}", rest.rsplit_once(']').unwrap().1);
    }
    verdict.into()
}

#[test]
#[ignore = "needs .NET and Mono, named by DOTNET_ROOT and XMLDEF_MONO"]
fn it_gives_rusts_verdicts_and_paths() {
    let mut all = [
        cases::<rules::Hero>("features", 500),
        cases::<ruled::keys::Needs>("ruled", 1000),
        cases::<ruled::keys::Numbers>("ruled", 1000),
        cases::<ruled::keys::Keys>("ruled", 1000),
    ]
    .concat();
    for key in
        ["key \"'\\\0\t\n\r\u{1}\u{7f}", "key é勇😀\u{301}\u{a0}\u{200b}", &"key😀".repeat(20)]
    {
        let leaf = delimited(2, &[b'x'; 13]);
        let entry = [delimited(1, key.as_bytes()), delimited(2, &leaf)].concat();
        all.push(case::<ruled::keys::Keys>(&delimited(1, &entry)));
    }
    let kinds = BTreeSet::from_iter(all.iter().map(|(_, verdict)| verdict.split(' ').next()));
    assert_eq!(kinds.len(), 8, "{kinds:?}");
    for step in ["[true]", "[OldSpades]", "[Unrecognized(", "[entity[", "[row[", ".grid[", ".next."]
    {
        assert!(all.iter().any(|(_, verdict)| verdict.contains(step)), "{step}");
    }

    let input = tempfile::NamedTempFile::new().unwrap();
    fs::write(&input, all.iter().map(|(line, _)| &**line).collect::<String>()).unwrap();
    for mut testee in testees(&["verdicts"]) {
        let output = run(testee.stdin(File::open(&input).unwrap()));
        assert_eq!(output.lines().count(), all.len());
        for (line, (_, rusts)) in output.lines().zip(&all) {
            let ours = String::from_utf8(hex::decode(line).unwrap()).unwrap();
            assert_eq!(comparable(&ours), comparable(rusts), "{testee:?}");
        }
    }
}

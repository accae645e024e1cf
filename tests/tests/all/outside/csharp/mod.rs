//! The generated C#, under .NET and under Mono's full AOT, which stands in for IL2CPP.
//!
//! One program, `tests/csharp/Testee`, holds the checks. It blocks the thread pool, and runs the
//! frames of a mock of Unity.

mod codec;
mod guild;
mod manual;
mod play;
mod replicas;
mod sessions;
mod testee;
mod tools;
mod validation;

use super::run;
use testee::testees;

fn assert_checks_pass(arguments: &[&str]) {
    for mut testee in testees(arguments) {
        assert!(run(&mut testee).contains("all checks passed"));
    }
}

//! Each kind of mistake, with the very text that its user sees.
//!
//! After changing a message, run with `TRYBUILD=overwrite` and read the diff.

#[test]
fn mistakes_do_not_compile() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("schema/*.rs");
    cases.compile_fail("usage/*.rs");
}

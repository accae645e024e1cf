//! What the borrowed tests need of `tests/tests/all/support`, with no files and no compiler.

#[allow(dead_code, reason = "some of it is for tests that are not borrowed")]
#[path = "../../tests/all/support/random.rs"]
pub mod random;

use xmldef_rt::descriptor::Descriptor;

pub fn test_schema(name: &str) -> Descriptor {
    assert_eq!(name, "features");
    Descriptor::from_bytes(crate::features::DESCRIPTOR).unwrap()
}

/// A length-prefixed field.
pub fn delimited(id: u32, body: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    prost::encoding::bytes::encode(id, &body.to_vec(), &mut bytes);
    bytes
}

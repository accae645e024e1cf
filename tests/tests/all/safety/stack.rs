//! A few bytes must not exhaust a thread's stack, however large the struct that they nest.

use xmldef_rt::{DecodeErrorKind, Message};
use xmldef_tests::conformance::proto3::AllTypes;

use crate::support::delimited;

mod protocol {
    xmldef_macros::include_xmldef!("schemas/heavy/manifest.xml");
}

fn on_a_default_stack(test: fn()) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_large_struct_inside_itself_decodes_or_is_too_deep() {
    on_a_default_stack(|| {
        let unknown_field = b"\xc0\x3e\x01";
        // Through the first pass, and through the general loop.
        for lead_in in [&[][..], unknown_field] {
            for path in [&[1][..], &[2], &[2, 3], &[4]] {
                let mut bytes = Vec::new();
                for level in 1..=100 / path.len() {
                    for id in path {
                        bytes = delimited(*id, &bytes);
                    }
                    bytes = [lead_in, &bytes].concat();
                    if let Err(error) = protocol::heavy::Heavy::decode(&bytes) {
                        assert_eq!(error.kind(), DecodeErrorKind::TooDeep);
                        assert!(level > 2, "{path:?}");
                    }
                }
            }
        }
    });
}

#[test]
fn a_struct_of_every_type_still_nests_a_hundred_deep() {
    on_a_default_stack(|| {
        let mut bytes = Vec::new();
        for _ in 0..100 {
            bytes = delimited(27, &bytes);
        }
        assert!(AllTypes::decode(&bytes).is_ok());
    });
}

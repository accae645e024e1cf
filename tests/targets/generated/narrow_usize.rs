//! Lengths and budgets that a `usize` of 32 bits cannot hold.

use prost::encoding::{WireType, encode_key, encode_varint};
use xmldef_rt::connection::{Code, Event, Role, Session, Settings, start_time};
use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};
use xmldef_rt::view::View;
use xmldef_rt::{DecodeErrorKind as Kind, Limits, Message};

use crate::features::base::Lists;
use crate::features::shapes::Tree;
use crate::features::{DESCRIPTOR, views};

/// Each would read as 1 if it were cut to 32 bits, or would wrap a pointer or a sum.
const LENGTHS: [u64; 6] =
    [(1 << 32) + 1, (1 << 63) + 1, 1 << 31, u32::MAX as u64, u32::MAX as u64 - 5, u64::MAX];

fn header(id: u32, len: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    encode_key(id, WireType::LengthDelimited, &mut bytes);
    encode_varint(len, &mut bytes);
    bytes
}

#[test]
fn a_length_of_a_field_is_not_cut_to_32_bits() {
    let codec = XmldefBodyCodec::new(&DescriptorRegistry::from_bytes(DESCRIPTOR).unwrap());
    let dynamic = codec.message_type(Tree::FULL_NAME).unwrap();
    for len in LENGTHS {
        // A struct, a list, a string and an unknown field.
        for id in [1, 2, 3, 1000] {
            let bytes = [header(id, len), b"a".to_vec()].concat();
            assert_eq!(Tree::decode(&bytes).unwrap_err().kind(), Kind::Truncated);
            assert_eq!(views::shapes::Tree::view(&bytes).unwrap_err().kind(), Kind::Truncated);
            assert_eq!(dynamic.decode(&bytes).unwrap_err().kind(), Kind::Truncated);
        }
        let packed = [header(1, len), vec![1]].concat();
        assert_eq!(Lists::decode(&packed).unwrap_err().kind(), Kind::Truncated);
    }
}

#[test]
fn a_length_of_a_frame_is_not_cut_to_32_bits() {
    let contract = crate::net::handlers::contract();
    let now = start_time();
    for len in LENGTHS {
        let mut session = Session::connect(&contract, Role::Server, Settings::default(), &[], now);
        let mut frame = Vec::new();
        encode_varint(len, &mut frame);
        frame.push(5);
        session.receive(&frame, now);
        let Some(Event::Closed(status)) = session.poll(now) else { panic!("{len} was taken") };
        assert_eq!(status.code(), Code::TOO_LARGE);
    }
}

#[test]
fn a_list_that_no_allocation_can_hold_is_refused_under_any_limit() {
    // As `uint64`s these take 2 GiB, which is one byte more than `isize::MAX`.
    const COUNT: usize = 1 << 28;
    let header = header(4, COUNT as u64);
    let mut bytes = vec![0; header.len() + COUNT];
    bytes[..header.len()].copy_from_slice(&header);
    let unlimited = Limits::DEFAULT.with_max_memory(usize::MAX);
    assert_eq!(Lists::decode_with(&bytes, unlimited).unwrap_err().kind(), Kind::TooLarge);
}

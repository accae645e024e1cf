//! What decoding and encoding may cost.

use allocation_counter::measure;
use xmldef_rt::{DecodeErrorKind as Kind, Limits, Message};
use xmldef_tests::conformance::proto3::AllTypes;
use xmldef_tests::features::base::{Lists, Point};
use xmldef_tests::features::shapes::{Containers, Everything, Layouts, Relay, Tree};

use crate::support::random::Messages;
use crate::support::{delimited, test_schema};

/// The field `id` inside itself, `depth` times.
pub fn nested(id: u32, depth: usize) -> Vec<u8> {
    let mut reversed = Vec::new();
    for _ in 0..depth {
        let mut head = Vec::new();
        prost::encoding::encode_key(id, prost::encoding::WireType::LengthDelimited, &mut head);
        prost::encoding::encode_varint(reversed.len() as u64, &mut head);
        reversed.extend(head.iter().rev());
    }
    reversed.into_iter().rev().collect()
}

#[test]
fn nesting_stops_at_depth_100() {
    for id in [1, 2] {
        assert_eq!(Tree::decode(&nested(id, 100)).unwrap().encode_to_vec(), nested(id, 100));
        for depth in [101, 100_000] {
            assert_eq!(Tree::decode(&nested(id, depth)).unwrap_err().kind(), Kind::TooDeep);
        }
    }
    assert!(Tree::decode_with(&nested(1, 101), Limits::DEFAULT.with_max_depth(101)).is_ok());
    // A wide struct has the largest stack frames.
    assert_eq!(AllTypes::decode(&nested(27, 100_000)).unwrap_err().kind(), Kind::TooDeep);
}

#[test]
fn unknown_groups_count_as_nesting() {
    assert_eq!(Point::decode(&[0x1b; 100_000]).unwrap_err().kind(), Kind::TooDeep);
    assert_eq!(Relay::decode(&[0x1b; 100_000]).unwrap_err().kind(), Kind::TooDeep);
}

#[track_caller]
fn assert_stopped_within_limit<M: Message>(bytes: &[u8]) {
    const LIMIT: usize = 1 << 20;
    let used = measure(|| {
        let error = M::decode_with(bytes, Limits::DEFAULT.with_max_memory(LIMIT)).err();
        assert_eq!(error.map(|error| error.kind()), Some(Kind::TooLarge));
    });
    // While a list grows, the counter sees its old and its new buffer.
    assert!(used.bytes_max <= 2 * LIMIT as u64, "{used:?}");
}

#[test]
fn small_bytes_cannot_become_a_huge_value() {
    assert_stopped_within_limit::<Tree>(&b"\x12\0".repeat(100_000));
    assert_stopped_within_limit::<Tree>(&b"\x12\x02\x0a\0".repeat(100_000));
    assert_stopped_within_limit::<Tree>(&b"\x12\x04\x22\x02\x08\x01".repeat(100_000));
    assert_stopped_within_limit::<Lists>(&delimited(4, &[1; 200_000]));
    assert_stopped_within_limit::<Lists>(&b"\x20\x01".repeat(200_000));
    assert_stopped_within_limit::<Containers>(&b"\x2a\x03\x0a\x01\x01".repeat(100_000));
    assert_stopped_within_limit::<Relay>(&b"\x08\x01".repeat(600_000));
}

#[test]
fn the_default_limit_is_64_mib() {
    let label = |len| delimited(3, &vec![b'a'; len]);
    assert_eq!(Tree::decode(&label(64 << 20)).unwrap().label.len(), 64 << 20);
    assert_eq!(Tree::decode(&label((64 << 20) + 1)).unwrap_err().kind(), Kind::TooLarge);
}

#[test]
fn a_reused_value_does_not_hoard_memory() {
    let limits = Limits::DEFAULT.with_max_memory(100_000);
    let mut tree = Tree::default();
    for large in 0..20 {
        let label = |index| if index == large { "a".repeat(60_000) } else { String::new() };
        let children = (0..20).map(|index| Tree { label: label(index), ..Tree::default() });
        let sent = Tree { children: children.collect(), ..Tree::default() };
        tree.decode_into_with(&sent.encode_to_vec(), limits).unwrap();
        assert_eq!(tree, sent);
        assert!(tree.children.iter().map(|child| child.label.capacity()).sum::<usize>() <= 100_000);
    }
}

#[test]
fn encoding_into_a_reused_buffer_allocates_nothing() {
    fn run<M: Message>() {
        let descriptor = test_schema("features");
        let mut messages = Messages::new(&descriptor, M::FULL_NAME, 3);
        for _ in 0..200 {
            let value = M::decode(&messages.valid()).unwrap();
            let expected = value.encode_to_vec();
            let mut buffer = Vec::with_capacity(expected.len() + 32);
            assert_eq!(measure(|| value.encode(&mut buffer)).count_total, 0);
            assert_eq!(buffer, expected);
        }
    }
    run::<Everything>();
    run::<Layouts>();
}

#[test]
fn decoding_into_a_value_reuses_its_nested_allocations() {
    let leaf = Tree { label: "leaf".into(), ..Tree::default() };
    let sent = Tree { next: Some(leaf.clone().into()), children: vec![leaf; 9], ..Tree::default() };
    let bytes = sent.encode_to_vec();
    let mut reused = Tree::decode(&bytes).unwrap();
    assert_eq!(measure(|| reused.decode_into(&bytes).unwrap()).count_total, 0);
    assert_eq!(reused, sent);
}

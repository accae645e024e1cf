//! prost, generated from our exported `.proto`, must read and write as we do.

use prost::Message as _;
use xmldef_rt::{DecodeErrorKind, Enum, Limits, Message};
use xmldef_tests::features::{base, shapes};

use crate::support::random::Messages;
use crate::support::test_schema;

#[allow(warnings, clippy::all)]
mod theirs {
    include!(concat!(env!("OUT_DIR"), "/prost.rs"));
}
use theirs::features as prost_types;

/// Returns whether both sides took the bytes.
fn assert_agreement<Ours: Message, Theirs: prost::Message + Default>(
    bytes: &[u8],
    reused: &mut Ours,
) -> bool {
    let ours = Ours::decode(bytes);
    assert_eq!(reused.decode_into(bytes).err(), ours.as_ref().err().cloned(), "{bytes:02x?}");
    match (ours, Theirs::decode(bytes)) {
        (Ok(ours), Ok(theirs)) => {
            // Bytes are compared, not values, because NaN differs from itself.
            let encoded = ours.encode_to_vec();
            assert_eq!(reused.encode_to_vec(), encoded, "reuse: {bytes:02x?}");
            let via =
                |message: &Theirs| Ours::decode(&message.encode_to_vec()).unwrap().encode_to_vec();
            assert_eq!(via(&Theirs::decode(&*encoded).unwrap()), via(&theirs), "{bytes:02x?}");
            assert!(via(&theirs) == encoded || has_negative_zero(&encoded), "{bytes:02x?}");
            true
        }
        (Err(_), Err(_)) => false,
        (Ok(_), Err(error)) => panic!("only prost refuses {bytes:02x?}: {error}"),
        (Err(error), Ok(_)) => {
            // A `.proto` cannot state the first two. prost takes a tag of over
            // five bytes, and ignores the wire type of a map.
            let is_stricter = match error.kind() {
                DecodeErrorKind::OutOfRange(_)
                | DecodeErrorKind::UnknownEnumValue(_)
                | DecodeErrorKind::InvalidTag => true,
                DecodeErrorKind::WrongWireType => {
                    ["by_", "deep", "named"].iter().any(|map| error.path().contains(map))
                }
                _ => false,
            };
            assert!(is_stricter, "only we refuse {bytes:02x?}: {error}");
            false
        }
    }
}

/// prost leaves -0.0 out, as if it were 0.0.
fn has_negative_zero(bytes: &[u8]) -> bool {
    bytes.windows(4).any(|window| window == [0, 0, 0, 0x80])
}

fn run<Ours: Message, Theirs: prost::Message + Default>(count: usize) {
    let descriptor = test_schema("features");
    let mut messages = Messages::new(&descriptor, Ours::FULL_NAME, 1);
    let mut reused = Ours::default();
    let mut survivors = 0;
    for _ in 0..count {
        assert!(assert_agreement::<Ours, Theirs>(&messages.valid(), &mut reused));
        for _ in 0..3 {
            survivors +=
                usize::from(assert_agreement::<Ours, Theirs>(&messages.mutated(), &mut reused));
        }
    }
    assert!(
        survivors > count / 5 && survivors < count * 3,
        "mutations must land on both sides: {survivors}"
    );
}

#[test]
fn valid_and_mutated_bytes_of_everything() {
    run::<shapes::Everything, prost_types::shapes::Everything>(500);
}

#[test]
fn valid_and_mutated_bytes_of_small_messages() {
    run::<base::Scalars, prost_types::base::Scalars>(2000);
    run::<base::Defaults, prost_types::base::Defaults>(2000);
    run::<shapes::Containers, prost_types::shapes::Containers>(1000);
    run::<shapes::Event, prost_types::shapes::Event>(2000);
}

#[test]
fn valid_and_mutated_bytes_of_each_layout_that_has_code_of_its_own() {
    run::<shapes::Layouts, prost_types::shapes::Layouts>(400);
    run::<shapes::Sheet, prost_types::shapes::Sheet>(1000);
    run::<shapes::Segment, prost_types::shapes::Segment>(2000);
}

/// A struct with no zero is written and read in one piece, which random bytes seldom lead to.
#[test]
fn a_struct_of_fixed_width_numbers_with_any_zero_or_any_bit_flipped() {
    let layouts = |zeros: u32| {
        let number = |bit: u32| if zeros >> bit & 1 == 1 { 0 } else { bit + 1 };
        let point = |bit| base::Point { x: number(bit) as f32, y: number(bit + 1) as f32 };
        let stamp = shapes::Stamp {
            time: number(5).into(),
            serial: u64::from(number(6)) << 40,
            offset: -(number(7) as i32),
        };
        let segment =
            shapes::Segment { from: point(0), to: point(2), width: number(4) as f32, stamp };
        shapes::Layouts {
            segment,
            segments: vec![segment; 2],
            stamps: vec![stamp; 2],
            ..Default::default()
        }
    };
    for zeros in 0..256 {
        let sent = layouts(zeros);
        let mut bytes = Vec::with_capacity(1000);
        sent.encode(&mut bytes);
        assert_eq!(prost_types::shapes::Layouts::decode(&*bytes).unwrap().encode_to_vec(), bytes);
        assert_eq!(shapes::Layouts::decode(&bytes), Ok(sent));
    }
    let mut bytes = layouts(0).encode_to_vec();
    let mut reused = shapes::Layouts::default();
    for bit in 0..8 * bytes.len() {
        bytes[bit / 8] ^= 1 << (bit % 8);
        assert_agreement::<_, prost_types::shapes::Layouts>(&bytes, &mut reused);
        bytes[bit / 8] ^= 1 << (bit % 8);
    }
    let at_depth =
        |depth| shapes::Layouts::decode_with(&bytes, Limits::DEFAULT.with_max_depth(depth));
    assert_eq!(at_depth(1).unwrap_err().kind(), DecodeErrorKind::TooDeep);
    assert!(at_depth(2).is_ok());
}

/// A round trip would hide a fault that the encoder and decoder share, such as a flipped sign.
#[test]
fn each_scalar_has_prosts_value_and_prosts_bytes() {
    let descriptor = test_schema("features");
    let mut messages = Messages::new(&descriptor, "base.Scalars", 2);
    for _ in 0..2000 {
        let bytes = messages.valid();
        let ours = base::Scalars::decode(&bytes).unwrap();
        let theirs = prost_types::base::Scalars::decode(&*bytes).unwrap();
        macro_rules! assert_same {
            ($($field:ident)*) => {$( assert_eq!(format!("{:?}", ours.$field), format!("{:?}", theirs.$field)); )*};
        }
        assert_same!(one_int32 one_int64 one_uint32 one_uint64 one_sint32 one_sint64 one_fixed32 one_fixed64);
        assert_same!(one_sfixed32 one_sfixed64 one_float one_double one_bool one_string one_bytes);
        assert_same!(one_int8 one_int16 one_uint8 one_uint16 last);
        assert_eq!(ours.color.number(), theirs.color);
        assert_eq!(ours.encode_to_vec(), theirs.encode_to_vec());
    }
}

//! The static decoders, the views, the dynamic codec and prost, which must all agree.
#![no_main]

#[macro_use]
#[path = "../../src/owned.rs"]
mod owned;

use std::sync::LazyLock;

use features::{DESCRIPTOR, base, runs, shapes, views};
use owned::Own;
use xmldef_fuzz::samples::Sampler;
use xmldef_fuzz::{pick, seeds};
use xmldef_rt::dynamic::XmldefBodyCodec;
use xmldef_rt::view::View;
use xmldef_rt::{DecodeError, DecodeErrorKind, Limits, Message};

#[allow(dead_code)]
mod features {
    xmldef_macros::include_xmldef!("schema/manifest.xml", views);
}

#[allow(warnings, clippy::all)]
mod theirs {
    include!(concat!(env!("OUT_DIR"), "/prost.rs"));
}

type Decoded<T> = Result<T, DecodeError>;

copied!(runs::Vector runs::Stamp runs::Far runs::Biased runs::Lone runs::Face runs::Solid runs::Hull);
copied!(runs::Flags runs::Small);

structs! {
    runs::Plain { face flags small hull far name }
    runs::Talents { speed a b c name d e f level }
    runs::Vessel { id name spot loaded aims tilts talents home seal small }
    runs::Mesh { vectors stamps faces hulls lones biased far named rows }
    runs::Fleet { vessels flags small talents names later flagship reserve }
}

static CODEC: LazyLock<XmldefBodyCodec> = LazyLock::new(|| xmldef_fuzz::codec(DESCRIPTOR));

/// A type of message, and its check.
type Root = (&'static str, fn(u8, &[u8]));

macro_rules! roots {
    ($($module:ident::$name:ident)*) => {
        &[$((<$module::$name>::FULL_NAME, |variety, bytes| {
            let viewed = views::$module::$name::view(bytes).and_then(Own::own);
            check::<$module::$name, theirs::features::$module::$name>(variety, bytes, viewed);
        })),*]
    };
}

const ROOTS: &[Root] = roots! {
    shapes::Everything base::Scalars base::Lists shapes::Containers
    shapes::Sheet shapes::Layouts runs::Talents runs::Vessel runs::Mesh runs::Fleet runs::Plain
};

/// `variety` chooses a limit, the size of a buffer, and what a reused message holds.
fn check<Ours: Message, Theirs: prost::Message + Default>(
    variety: u8,
    bytes: &[u8],
    viewed: Decoded<Ours>,
) {
    // Bytes are compared, not values, because NaN differs from itself.
    let decoded = Ours::decode(bytes);
    let expected = decoded.as_ref().map(Message::encode_to_vec).map_err(Clone::clone);

    let dynamic = CODEC.message_type(Ours::FULL_NAME).unwrap().decode(bytes);
    assert_eq!(dynamic.ok().map(|message| message.encode_to_vec()), expected.clone().ok());
    check_against_prost::<Ours, Theirs>(bytes, &expected);
    check_reuse::<Ours>(variety, bytes, &expected);
    check_limits::<Ours>(variety, bytes, &expected);
    if let (Ok(message), Ok(expected)) = (&decoded, &expected) {
        check_encoding(variety, message, expected);
    }
    owned::assert_same(decoded, viewed);
}

fn check_against_prost<Ours: Message, Theirs: prost::Message + Default>(
    bytes: &[u8],
    expected: &Decoded<Vec<u8>>,
) {
    match (expected, Theirs::decode(bytes)) {
        (Ok(ours), Ok(theirs)) => {
            let through_prost = Ours::decode(&theirs.encode_to_vec()).unwrap().encode_to_vec();
            // prost leaves -0.0 out, as if it were 0.0.
            let has_negative_zero = ours.windows(4).any(|window| window == [0, 0, 0, 0x80]);
            assert!(through_prost == *ours || has_negative_zero, "prost reads another value");
        }
        (Ok(_), Err(error)) => panic!("only prost refuses: {error}"),
        // A `.proto` cannot state the first two. prost takes a tag of over five bytes, and ignores
        // the wire type of a map.
        (Err(error), Ok(_)) => match error.kind() {
            DecodeErrorKind::OutOfRange(_)
            | DecodeErrorKind::UnknownEnumValue(_)
            | DecodeErrorKind::InvalidTag => {}
            DecodeErrorKind::WrongWireType
                if ["by_", "deep", "named"].iter().any(|map| error.path().contains(map)) => {}
            _ => panic!("only we refuse: {error}"),
        },
        (Err(_), Err(_)) => {}
    }
}

/// Nothing shows of what a message held before, be that another message or what an error left.
fn check_reuse<Ours: Message>(variety: u8, bytes: &[u8], expected: &Decoded<Vec<u8>>) {
    let mut reused = Ours::default();
    let earlier = match variety % 4 {
        0 => bytes.repeat(2),
        1 => bytes[..bytes.len() * usize::from(variety) / 256].to_vec(),
        2 => bytes[bytes.len() * usize::from(variety) / 256..].to_vec(),
        _ => sample(Ours::FULL_NAME, variety.into(), 64),
    };
    let _ = reused.decode_into(&earlier);
    assert_eq!(reused.decode_into(bytes).map(|()| reused.encode_to_vec()), *expected);
}

/// A limit stops a decoder anywhere, but changes no result.
fn check_limits<Ours: Message>(variety: u8, bytes: &[u8], expected: &Decoded<Vec<u8>>) {
    let limits = Limits::DEFAULT.with_max_memory(usize::from(variety) * 8);
    let limits = limits.with_max_depth(u32::from(variety % 7));
    match Ours::decode_with(bytes, limits) {
        Ok(message) => assert_eq!(Ok(message.encode_to_vec()), *expected),
        Err(error)
            if matches!(error.kind(), DecodeErrorKind::TooLarge | DecodeErrorKind::TooDeep) => {}
        Err(error) => assert_eq!(Err(error), *expected),
    }
}

/// The buffer has little room, so that the sanitizer sees a write past it.
fn check_encoding<Ours: Message>(variety: u8, message: &Ours, expected: &[u8]) {
    let mut buffer = Vec::with_capacity(1 + usize::from(variety));
    buffer.push(0xaa);
    message.encode(&mut buffer);
    assert_eq!(buffer.split_first(), Some((&0xaa, expected)));
    // A box has no spare bytes, so the sanitizer sees a read past them too.
    let exact = Box::<[u8]>::from(expected);
    assert_eq!(Ours::decode(&exact).unwrap().encode_to_vec(), expected);
}

fn sample(full_name: &str, seed: u64, room: usize) -> Vec<u8> {
    Sampler::new(CODEC.registry().descriptor(), seed, room).message(full_name)
}

fn input(seed: u32) -> Vec<u8> {
    let [root, variety, room, _] = seed.to_le_bytes();
    let (full_name, _) = pick(ROOTS, root);
    [vec![root, variety], sample(full_name, seed.into(), room.into())].concat()
}

fn add_seeds() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        seeds::add(&input(rng.u32(..)));
    }
}

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    // The next mutations of a new sample damage it.
    if seed >> 24 < 32 {
        let input = input(seed);
        if input.len() <= max_size {
            data[..input.len()].copy_from_slice(&input);
            return input.len();
        }
    }
    libfuzzer_sys::fuzzer_mutate(data, size, max_size)
});

libfuzzer_sys::fuzz_target!(init: add_seeds(), |input: &[u8]| {
    if let [root, variety, bytes @ ..] = input {
        let (_, check) = pick(ROOTS, *root);
        check(*variety, bytes);
    }
});

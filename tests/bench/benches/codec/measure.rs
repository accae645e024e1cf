//! The four cases of a workload.

use std::hint::black_box;

use crate::contenders::{Codec, Xmldef};
use crate::shared::data::Encoded;
use crate::shared::timing::{Pass, interleaved};

const ROUNDS_IN_A_RUN: usize = 9;

#[derive(Clone, Copy)]
pub enum Case {
    /// Into a reused buffer.
    Encode,
    /// Into a new value, which is then dropped.
    Fresh,
    /// Into the value that the last message left.
    Reuse,
    /// Into a borrowing value, all of which is then read. An owning decoder reuses, and need read nothing.
    View,
}

/// One library's way through a whole workload.
pub struct Entry<'a> {
    library: &'static str,
    pass: Pass<'a>,
}

/// Nanoseconds for one message, for each library.
pub struct Row {
    pub case: Case,
    pub times: Vec<(&'static str, f64)>,
}

/// All that is measured of one workload.
pub struct Workload {
    pub name: &'static str,
    /// Whether it is one of the four with large messages.
    pub is_large: bool,
    pub mean_len: usize,
    pub random: [Row; 4],
    pub repeated: [Row; 4],
    /// bitcode's time as a multiple of xmldef's, to encode and to decode a fresh value.
    pub bitcode: [f64; 2],
}

impl<'a> Entry<'a> {
    /// Checks that `codec` writes what it read, as xmldef's `M` judges, and readies it for `case`.
    pub fn new<M, C>(library: &'static str, mut codec: C, case: Case, encoded: &'a Encoded) -> Self
    where
        M: xmldef_rt::Message + PartialEq,
        C: Codec + 'a,
    {
        let values: Vec<_> = encoded.iter().map(|bytes| codec.load(bytes)).collect();
        for (value, bytes) in values.iter().zip(encoded.iter()) {
            let written = codec.encode(value);
            let again = M::decode(written);
            let is_same = written.len() == bytes.len() && again == M::decode(bytes);
            let is_shorter = written.len() < bytes.len() && again.is_ok();
            assert!(is_same || (C::DROPS_OPTIONAL_ZEROS && is_shorter), "{library} differs");
        }
        let pass: Pass<'a> = match case {
            Case::Encode => Box::new(move || {
                for value in &values {
                    // Not the slice as a whole, whose copy would stall on the length just stored.
                    let written = codec.encode(black_box(value));
                    black_box(written.as_ptr());
                    black_box(written.len());
                }
            }),
            Case::Fresh => Box::new(move || {
                for bytes in encoded.iter() {
                    codec.fresh(black_box(bytes));
                }
            }),
            Case::Reuse | Case::View => Box::new(move || {
                for bytes in encoded.iter() {
                    codec.reuse(black_box(bytes));
                }
            }),
        };
        Self { library, pass }
    }

    /// `read` views a message, and gives a sum of all its values.
    pub fn view(
        library: &'static str,
        encoded: &'a Encoded,
        read: impl Fn(&[u8]) -> u64 + 'a,
    ) -> Self {
        let pass = move || {
            for bytes in encoded.iter() {
                black_box(read(black_box(bytes)));
            }
        };
        Self { library, pass: Box::new(pass) }
    }
}

/// Each case gets entries of its own. The values held for encoding riddle the
/// heap with holes, which would decide how fast a decoder's allocations are.
pub fn cases<'a>(encoded: &Encoded, entries: impl Fn(Case) -> Vec<Entry<'a>>) -> [Row; 4] {
    [Case::Encode, Case::Fresh, Case::Reuse, Case::View].map(|case| {
        let entries = entries(case).into_iter().map(|entry| (entry.library, entry.pass));
        let (libraries, mut passes): (Vec<_>, Vec<_>) = entries.unzip();
        let times = interleaved(&mut passes, encoded.iter().len(), ROUNDS_IN_A_RUN);
        Row { case, times: libraries.into_iter().zip(times).collect() }
    })
}

/// bitcode's time as a multiple of xmldef's, to encode and to decode a fresh value.
/// It works on the same Rust types, and keeps its buffers from one message to the next.
pub fn beside_bitcode<M>(encoded: &Encoded) -> [f64; 2]
where
    M: xmldef_rt::Message + PartialEq + bitcode::Encode + bitcode::DecodeOwned,
{
    let count = encoded.iter().len();
    let ratio = |case: Case, theirs: Pass<'_>| {
        let ours = Entry::new::<M, _>("xmldef", Xmldef::<M>::default(), case, encoded).pass;
        let times = interleaved(&mut [ours, theirs], count, ROUNDS_IN_A_RUN);
        times[1] / times[0]
    };
    let values = Vec::from_iter(encoded.iter().map(|bytes| M::decode(bytes).unwrap()));
    let packed = Vec::from_iter(values.iter().map(bitcode::encode));
    let mut writer = bitcode::Buffer::new();
    let encode = move || {
        for value in &values {
            black_box(writer.encode(black_box(value)).len());
        }
    };
    let mut reader = bitcode::Buffer::new();
    let decode = move || {
        for bytes in &packed {
            black_box(&reader.decode::<M>(black_box(bytes)).unwrap());
        }
    };
    [ratio(Case::Encode, Box::new(encode)), ratio(Case::Fresh, Box::new(decode))]
}

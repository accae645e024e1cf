//! The four cases of a workload.

use std::hint::black_box;

use crate::contenders::Codec;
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
    pub workload: &'static str,
    pub case: Case,
    pub times: Vec<(&'static str, f64)>,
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
            assert!(
                written.len() == bytes.len() && M::decode(written) == M::decode(bytes),
                "{library} differs"
            );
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
pub fn workload<'a>(
    workload: &'static str,
    encoded: &Encoded,
    entries: impl Fn(Case) -> Vec<Entry<'a>>,
) -> [Row; 4] {
    [Case::Encode, Case::Fresh, Case::Reuse, Case::View].map(|case| {
        let entries = entries(case).into_iter().map(|entry| (entry.library, entry.pass));
        let (libraries, mut passes): (Vec<_>, Vec<_>) = entries.unzip();
        let times = interleaved(&mut passes, encoded.iter().len(), ROUNDS_IN_A_RUN);
        Row { workload, case, times: libraries.into_iter().zip(times).collect() }
    })
}

/// Nanoseconds for what is not Protocol Buffers: copying the bytes, and bitcode's encoding and decoding.
pub fn references<M>(encoded: &Encoded) -> Vec<f64>
where
    M: xmldef_rt::Message + bitcode::Encode + bitcode::DecodeOwned,
{
    let values = Vec::from_iter(encoded.iter().map(|bytes| M::decode(bytes).unwrap()));
    let packed = Vec::from_iter(values.iter().map(bitcode::encode));
    let mut copy = Vec::new();
    let mut writer = bitcode::Buffer::new();
    let mut reader = bitcode::Buffer::new();
    let mut passes: [Pass<'_>; 3] = [
        Box::new(|| {
            for bytes in encoded.iter() {
                copy.clear();
                copy.extend_from_slice(black_box(bytes));
                black_box(copy.as_ptr());
            }
        }),
        Box::new(|| {
            for value in &values {
                black_box(writer.encode(black_box(value)).len());
            }
        }),
        Box::new(|| {
            for bytes in &packed {
                black_box(&reader.decode::<M>(black_box(bytes)).unwrap());
            }
        }),
    ];
    interleaved(&mut passes, values.len(), 3)
}

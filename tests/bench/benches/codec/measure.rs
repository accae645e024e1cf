//! Timing: every library in turn, round after round, in one process.

use std::hint::black_box;

use cpu_time::ThreadTime;

use crate::contenders::Codec;
use crate::data::Encoded;

const RUNS: usize = 5;
const ROUNDS_IN_A_RUN: usize = 9;

#[derive(Clone, Copy)]
pub enum Case {
    /// Into a reused buffer.
    Encode,
    /// Into a new value, which is then dropped.
    Fresh,
    /// Into the value that the last message left.
    Reuse,
}

/// One library's way through a whole workload.
pub struct Entry<'a> {
    library: &'static str,
    pass: Box<dyn FnMut() + 'a>,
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
        let pass: Box<dyn FnMut()> = match case {
            Case::Encode => Box::new(move || {
                for value in &values {
                    // Not the slice as a whole, whose copy would stall on the length just stored.
                    let written = codec.encode(black_box(value));
                    black_box(written.as_ptr());
                    black_box(written.len());
                }
            }),
            Case::Fresh => {
                Box::new(move || encoded.iter().for_each(|bytes| codec.fresh(black_box(bytes))))
            }
            Case::Reuse => {
                Box::new(move || encoded.iter().for_each(|bytes| codec.reuse(black_box(bytes))))
            }
        };
        Self { library, pass }
    }
}

/// For each case and library: the median over the runs of the best round.
///
/// Each case gets entries of its own. The values held for encoding riddle the
/// heap with holes, which would decide how fast a decoder's allocations are.
pub fn workload<'a>(
    workload: &'static str,
    encoded: &Encoded,
    entries: impl Fn(Case) -> Vec<Entry<'a>>,
) -> [Row; 3] {
    [Case::Encode, Case::Fresh, Case::Reuse].map(|case| {
        let mut entries = entries(case);
        let mut best = vec![[f64::INFINITY; RUNS]; entries.len()];
        for round in 0..RUNS * ROUNDS_IN_A_RUN {
            for (entry, best) in entries.iter_mut().zip(&mut best) {
                let start = ThreadTime::now();
                (entry.pass)();
                let nanoseconds = start.elapsed().as_secs_f64() * 1e9 / encoded.iter().len() as f64;
                best[round / ROUNDS_IN_A_RUN] = nanoseconds.min(best[round / ROUNDS_IN_A_RUN]);
            }
        }
        let median =
            |mut runs: [f64; RUNS]| *runs.select_nth_unstable_by(RUNS / 2, f64::total_cmp).1;
        let times = entries.iter().zip(best).map(|(entry, runs)| (entry.library, median(runs)));
        Row { workload, case, times: times.collect() }
    })
}

//! Mutates a text by its words and lines. Changed bytes seldom get past the syntax of XML or JSON.

use std::collections::BTreeSet;

use fastrand::Rng;

const ODD_WORDS: &str = "0 1 -1 -0 127 128 255 256 65535 65536 19000 536870911 536870912 2147483647 \
    2147483648 -2147483648 -2147483649 4294967295 4294967296 9007199254740993 9223372036854775807 \
    -9223372036854775808 18446744073709551615 18446744073709551616 0xffffffff 0.5 1e39 1e-46 1e999 \
    NaN inf Infinity true false null self Self type class new end _ __ _1 a_b aB A.B é ß 金";

/// The dictionary of a language.
pub struct Mutator {
    words: Vec<Vec<u8>>,
    lines: Vec<Vec<u8>>,
}

impl Mutator {
    /// It takes the words and lines of `seeds`, and the short string literals of the Rust `sources`.
    pub fn new(seeds: &[String], sources: &[String]) -> Self {
        let mut words = BTreeSet::from_iter(ODD_WORDS.split(' ').map(Vec::from));
        let mut lines = BTreeSet::new();
        for seed in seeds {
            words.extend(words_of(seed.as_bytes()).into_iter().map(Vec::from));
            lines.extend(lines_of(seed.as_bytes()).into_iter().map(Vec::from));
        }
        for source in sources {
            let is_word = |text: &&str| text.len() < 24 && text.bytes().all(is_in_word);
            words.extend(source.split('"').filter(is_word).map(Vec::from));
        }
        Self { words: words.into_iter().collect(), lines: lines.into_iter().collect() }
    }

    /// Does the work of `fuzz_mutator!`.
    pub fn mutate(&self, data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
        let mut rng = Rng::with_seed(seed.into());
        match self.changed(&data[..size], &mut rng) {
            Some(text) if text.len() <= max_size => {
                data[..text.len()].copy_from_slice(&text);
                text.len()
            }
            _ => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
        }
    }

    /// Gives `None` to leave it to libFuzzer.
    fn changed(&self, text: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
        let choice = rng.u8(..12);
        if choice < 5 {
            let words = words_of(text);
            let old = *rng.choice(&words)?;
            let new: &[u8] = match rng.u8(..4) {
                0 => rng.choice(&words)?,
                1 => rng.choice(Vec::from_iter(ODD_WORDS.split(' ')))?.as_bytes(),
                _ => rng.choice(&self.words)?,
            };
            // Everywhere, so that an element's two tags, or a name and its uses, still match.
            let is_everywhere = choice < 2;
            let mut changed = Vec::new();
            for piece in pieces_of(text) {
                let is_old = if is_everywhere { piece == old } else { std::ptr::eq(piece, old) };
                changed.extend(if is_old { new } else { piece });
            }
            return Some(changed);
        }
        let mut lines = lines_of(text);
        let at = rng.choice(0..lines.len())?;
        match choice {
            5 | 6 => lines.insert(at, rng.choice(&self.lines)?),
            7 => lines.insert(at, lines[rng.usize(..lines.len())]),
            8 => _ = lines.remove(at),
            9 => {
                // Such as an attribute, or an element in a line of several.
                let donor = rng.choice(&self.lines)?.split_inclusive(|byte| *byte == b' ');
                let mut phrases = Vec::from_iter(lines[at].split_inclusive(|byte| *byte == b' '));
                phrases.insert(rng.usize(..phrases.len()), rng.choice(Vec::from_iter(donor))?);
                let line = phrases.concat();
                return Some([lines[..at].concat(), line, lines[at + 1..].concat()].concat());
            }
            _ => return None,
        }
        Some(lines.concat())
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_.-".contains(&byte) || !byte.is_ascii()
}

/// The words, and what is between them.
fn pieces_of(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.chunk_by(|first, second| is_in_word(*first) == is_in_word(*second))
}

fn words_of(text: &[u8]) -> Vec<&[u8]> {
    pieces_of(text).filter(|piece| is_in_word(piece[0])).collect()
}

/// Compact JSON has one line, so there a member counts as one.
fn lines_of(text: &[u8]) -> Vec<&[u8]> {
    let end = if text.contains(&b'\n') { b'\n' } else { b',' };
    text.split_inclusive(|byte| *byte == end).collect()
}

/// Defines a target that starts from the `seeds`, and has the words of the Rust below `sources` too.
#[macro_export]
macro_rules! text_target {
    (seeds: $seeds:expr, sources: $sources:expr, check: $check:expr $(,)?) => {
        static MUTATOR: std::sync::LazyLock<$crate::text::Mutator> =
            std::sync::LazyLock::new(|| {
                let seeds: Vec<String> = $seeds;
                for seed in &seeds {
                    $crate::seeds::add(seed.as_bytes());
                }
                $crate::text::Mutator::new(&seeds, &$crate::seeds::texts(&$sources, ".rs"))
            });

        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
            MUTATOR.mutate(data, size, max_size, seed)
        });
        libfuzzer_sys::fuzz_target!(init: std::sync::LazyLock::force(&MUTATOR), |input: &[u8]| {
            $check(input);
        });
    };
}

//! What the fuzz targets share.

#[cfg(feature = "compiler")]
pub mod compiler;
#[cfg(feature = "server")]
pub mod lua;
#[cfg(feature = "run-time")]
pub mod samples;
#[cfg(feature = "run-time")]
mod schemas;
pub mod seeds;
pub mod text;
#[cfg(feature = "server")]
pub mod worlds;

#[cfg(feature = "run-time")]
pub use schemas::*;

/// Cuts `input` into parts, each of which has its length in the byte before it.
pub fn parts(mut input: &[u8]) -> Vec<&[u8]> {
    let mut parts = Vec::new();
    while let Some(len) = input.split_off_first() {
        let (part, rest) = input.split_at(input.len().min(usize::from(*len)));
        parts.push(part);
        input = rest;
    }
    parts
}

/// The item that `choice` stands for.
pub fn pick<T>(items: &[T], choice: u8) -> &T {
    &items[usize::from(choice) % items.len()]
}

//! The few operations for which a processor may have something better than plain Rust.
//!
//! `portable` defines each, and serves every processor. `x86` replaces them, as far as it finds the
//! instructions at run time. `neon` replaces some on 64-bit ARM. Miri runs no assembly, so it gets
//! the portable forms.

#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little", not(miri)))]
mod neon;
pub(super) mod portable;
#[cfg(feature = "entity")]
pub(super) mod prefetch;
mod run_bits;
#[cfg(test)]
mod tests;
#[cfg(all(target_arch = "x86_64", not(miri)))]
mod x86;

// A name that is imported by itself hides the one from `portable::*`.
#[cfg(all(
    target_arch = "aarch64",
    target_feature = "neon",
    target_endian = "little",
    not(miri)
))]
pub(super) use neon::{HAS_VECTORS, long_run, short_run, top_bits};
#[cfg(not(all(target_arch = "x86_64", not(miri))))]
pub(super) use portable::*;
#[cfg(all(target_arch = "x86_64", not(miri)))]
pub(super) use x86::*;

/// The top bit of each byte, which says that another byte follows.
pub(super) const CONTINUATION_BITS: u64 = 0x8080_8080_8080_8080;

/// How many bytes of a packed run are looked at together.
pub(super) const BLOCK: usize = 64;

/// The most varints that [`short_run`] reads.
pub(super) const SHORT_RUN: usize = 8;

/// The most bytes that [`short_run`] reads.
pub(super) const SHORT_RUN_BYTES: usize = 16;

//! How much a decoder will do for one message.

/// Bounds on decoding, so that a few hostile bytes cannot exhaust the stack or the heap.
///
/// ```
/// # mod protocol { xmldef_macros::include_xmldef!("doc-schema/manifest.xml"); }
/// use protocol::chat::Say;
/// use xmldef_rt::{DecodeErrorKind, Limits, Message};
///
/// let bytes = Say { text: "a".repeat(2000), ..Say::default() }.encode_to_vec();
/// let error = Say::decode_with(&bytes, Limits::DEFAULT.with_max_memory(1024)).unwrap_err();
/// assert_eq!(error.kind(), DecodeErrorKind::TooLarge);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// How many levels may nest inside the outermost message. A struct, a map
    /// entry, a wrapped container and an unknown group are one level each.
    ///
    /// Generated code also stops once the levels have taken 1.5 MiB of stack, as a large struct that
    /// holds itself may, and sooner in a debug build. It allows that much for each hundred levels,
    /// so if you raise this, give the thread a stack to match.
    pub max_depth: u32,
    /// How many bytes of heap one message may take.
    pub max_memory: usize,
}

impl Limits {
    /// The limits that apply unless you give others: a depth of 100, and 64 MiB.
    pub const DEFAULT: Self = Self { max_depth: 100, max_memory: 64 << 20 };

    /// These limits with another [`max_depth`](Self::max_depth).
    #[must_use]
    pub const fn with_max_depth(self, max_depth: u32) -> Self {
        Self { max_depth, ..self }
    }

    /// These limits with another [`max_memory`](Self::max_memory).
    #[must_use]
    pub const fn with_max_memory(self, max_memory: usize) -> Self {
        Self { max_memory, ..self }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

//! The batch: a record that holds many entities' updates, and names them by their seats.

pub const CODES_A_BYTE: usize = 4;

/// What a seat's two bits say. With 1 or 2, its update has the first or the second of the usual flags.
pub mod code {
    pub const NO_UPDATE: u8 = 0;
    pub const FLAGS_FOLLOW: u8 = 3;
}

/// In place of the flags, it says that an id comes before them. That entity has the seat from now on.
pub const NEW_OCCUPANT: u8 = 0;

/// A flag for properties that are each one varint, and go with no key and no length.
pub const NUMBERS: u8 = 1 << 7;

/// Of field 1, as a varint.
pub const NUMBER_KEY: u8 = 0x08;

/// The flags that an update's `code` stands for, unless they follow.
#[inline]
pub fn implied_flags(usual_flags: [u8; 2], code: u8) -> Option<u8> {
    usual_flags.get(usize::from(code) - 1).copied()
}

/// The varint, if that and its key are all of a property's bytes.
pub fn as_number(bytes: &[u8]) -> Option<&[u8]> {
    let varint = bytes.strip_prefix(&[NUMBER_KEY])?;
    let last = varint.iter().position(|byte| *byte < 0x80)?;
    (last + 1 == varint.len()).then_some(varint)
}

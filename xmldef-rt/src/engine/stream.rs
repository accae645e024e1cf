//! Lengths, strings and arrays, which is where the engines differ.

use super::EncodeError;
use crate::base::error::Located;
use crate::base::{DecodeErrorKind as Kind, Limits};
use crate::codec::{Budget, Decoded};

/// BigWorld's one-byte length that says that three more follow.
const ESCAPE: u8 = 0xff;
const MAX_PACKED: usize = (1 << 24) - 1;

/// The outcome of one step of encoding.
pub type Written = Result<(), EncodeError>;

/// How an engine writes lengths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Lengths take four bytes. A `STRING` has none, and ends in NUL.
    KbEngine,
    /// Lengths take one byte or four.
    BigWorld,
    /// Lengths take one byte or four, but an array's count always four.
    BigWorldWideCounts,
}

/// The bytes that have been encoded for an engine so far.
pub struct Writer {
    format: Format,
    bytes: Vec<u8>,
}

impl Writer {
    pub(crate) fn run(
        format: Format,
        write: impl FnOnce(&mut Self) -> Written,
    ) -> Result<Vec<u8>, EncodeError> {
        let mut writer = Self { format, bytes: Vec::new() };
        write(&mut writer)?;
        Ok(writer.bytes)
    }

    #[inline]
    pub(crate) fn raw(&mut self, bytes: &[u8]) -> Written {
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    fn length(&mut self, length: usize, is_wide: bool) -> Written {
        let max = if is_wide { i32::MAX as usize } else { MAX_PACKED };
        if length > max {
            return Err(EncodeError::new(format_args!("its length of {length} is over {max}")));
        }
        match (length as u32).to_le_bytes() {
            word if is_wide => self.raw(&word),
            [short, 0, 0, 0] if short != ESCAPE => self.raw(&[short]),
            [low, middle, high, _] => self.raw(&[ESCAPE, low, middle, high]),
        }
    }

    pub(crate) fn blob(&mut self, bytes: &[u8]) -> Written {
        self.length(bytes.len(), self.format == Format::KbEngine)?;
        self.raw(bytes)
    }

    pub(crate) fn string(&mut self, bytes: &[u8]) -> Written {
        if self.format != Format::KbEngine {
            return self.blob(bytes);
        }
        if bytes.contains(&0) {
            return Err(EncodeError::new("a STRING would end at its NUL; use UNICODE or BLOB"));
        }
        self.raw(bytes)?;
        self.raw(&[0])
    }

    /// Writes an array. One with a `size` has no count.
    pub(crate) fn array<T>(
        &mut self,
        items: &[T],
        size: Option<usize>,
        write: impl Fn(&T, &mut Self) -> Written,
    ) -> Written {
        let count = items.len();
        match size {
            None => self.length(count, self.format != Format::BigWorld)?,
            Some(size) if size == count => {}
            Some(size) => {
                return Err(EncodeError::new(format_args!("it needs {size} items, not {count}")));
            }
        }
        for (index, item) in items.iter().enumerate() {
            write(item, self).map_err(|error| error.at(&index))?;
        }
        Ok(())
    }
}

/// The unread bytes, and the memory left to them.
pub struct Reader<'a> {
    format: Format,
    bytes: &'a [u8],
    pub(crate) budget: Budget,
}

impl<'a> Reader<'a> {
    pub(crate) fn part<T>(
        format: Format,
        bytes: &mut &'a [u8],
        read: impl FnOnce(&mut Self) -> Decoded<T>,
    ) -> Decoded<T> {
        let mut reader = Self { format, bytes, budget: Budget::new(Limits::DEFAULT.max_memory) };
        let value = read(&mut reader)?;
        *bytes = reader.bytes;
        Ok(value)
    }

    pub(crate) fn whole<T>(
        format: Format,
        mut bytes: &'a [u8],
        read: impl FnOnce(&mut Self) -> Decoded<T>,
    ) -> Decoded<T> {
        let value = Self::part(format, &mut bytes, read)?;
        if bytes.is_empty() { Ok(value) } else { Err(Kind::TrailingBytes.into()) }
    }

    #[inline]
    pub(crate) fn raw(&mut self, count: usize) -> Result<&'a [u8], Kind> {
        self.bytes.split_off(..count).ok_or(Kind::Truncated)
    }

    #[inline]
    pub(crate) fn chunk<const N: usize>(&mut self) -> Result<[u8; N], Kind> {
        self.raw(N)?.try_into().or(Err(Kind::Truncated))
    }

    fn length(&mut self, is_wide: bool) -> Result<usize, Kind> {
        if is_wide {
            return Ok(u32::from_le_bytes(self.chunk()?) as usize);
        }
        let [first] = self.chunk()?;
        if first != ESCAPE {
            return Ok(first.into());
        }
        let [low, middle, high] = self.chunk()?;
        let length = u32::from_le_bytes([low, middle, high, 0]) as usize;
        // The long form of a short length could not be written back.
        if length < ESCAPE.into() { Err(Kind::InvalidPrefix) } else { Ok(length) }
    }

    pub(crate) fn blob(&mut self) -> Result<Vec<u8>, Kind> {
        let length = self.length(self.format == Format::KbEngine)?;
        self.owned(length)
    }

    pub(crate) fn text(&mut self) -> Result<String, Kind> {
        String::from_utf8(self.blob()?).or(Err(Kind::InvalidUtf8))
    }

    pub(crate) fn string(&mut self) -> Result<Vec<u8>, Kind> {
        if self.format != Format::KbEngine {
            return self.blob();
        }
        let length = self.bytes.iter().position(|byte| *byte == 0).ok_or(Kind::Truncated)?;
        let string = self.owned(length)?;
        self.raw(1)?;
        Ok(string)
    }

    fn owned(&mut self, length: usize) -> Result<Vec<u8>, Kind> {
        let bytes = self.raw(length)?;
        self.budget.spend(length)?;
        Ok(bytes.into())
    }

    /// Reads the flag before an `AllowNone` dict.
    pub(crate) fn is_present(&mut self) -> Result<bool, Kind> {
        match self.chunk()? {
            [flag @ (0 | 1)] => Ok(flag == 1),
            _ => Err(Kind::InvalidPrefix),
        }
    }

    pub(crate) fn array<T>(
        &mut self,
        size: Option<usize>,
        read: impl Fn(&mut Self) -> Decoded<T>,
    ) -> Decoded<Vec<T>> {
        let count = match size {
            Some(size) => size,
            None => self.length(self.format != Format::BigWorld)?,
        };
        // Every item takes a byte.
        if count > self.bytes.len() {
            return Err(Kind::Truncated.into());
        }
        let mut items = Vec::new();
        self.budget.reserve(&mut items, count)?;
        for index in 0..count {
            items.push(read(self).map_err(|error| error.at(&index))?);
        }
        Ok(items)
    }
}

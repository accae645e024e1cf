//! Frames: a length, a kind, up to two numbers, and a body.

use bytes::{Buf, Bytes, BytesMut};

use super::{Code, Status};
use crate::base::DecodeErrorKind;
use crate::wire::{Input, Output, Piece, VarintKind};

/// In the kind's byte: a block follows that this version skips.
const HAS_EXTENSIONS: u8 = 0x80;

macro_rules! kinds {
    ($($name:ident = $byte:literal (id: $id:literal, number: $number:literal),)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Kind {
            $($name = $byte,)*
        }

        impl Kind {
            fn from_byte(byte: u8) -> Option<Self> {
                match byte {
                    $($byte => Some(Self::$name),)*
                    _ => None,
                }
            }

            /// Whether it has a call's id, and whether it has a number.
            fn layout(self) -> [bool; 2] {
                match self {
                    $(Self::$name => [$id, $number],)*
                }
            }
        }
    };
}

kinds! {
    Hello = 1 (id: false, number: false),
    Welcome = 2 (id: false, number: false),
    Descriptor = 3 (id: false, number: false),
    Close = 4 (id: false, number: true),
    Ping = 5 (id: false, number: false),
    Pong = 6 (id: false, number: false),
    Send = 7 (id: false, number: true),
    Call = 8 (id: true, number: true),
    Open = 9 (id: true, number: true),
    Cancel = 10 (id: true, number: false),
    Credit = 11 (id: true, number: true),
    Opened = 12 (id: true, number: false),
    Item = 13 (id: true, number: false),
    Done = 14 (id: true, number: false),
    Failed = 15 (id: true, number: false),
    Status = 16 (id: true, number: true),
    Refused = 17 (id: true, number: true),
    Token = 18 (id: false, number: false),
    Challenge = 19 (id: false, number: false),
    Proof = 20 (id: false, number: false),
}

#[derive(Debug, PartialEq)]
pub(crate) struct Frame<Body> {
    pub kind: Kind,
    /// The id of a call, or of the route of a send that is refused.
    pub id: u64,
    /// A route id, a status code or a count of items.
    pub number: u32,
    pub body: Body,
}

impl<'a> Frame<&'a [u8]> {
    pub fn new(kind: Kind, id: u64, number: u32, body: &'a [u8]) -> Self {
        Self { kind, id, number, body }
    }

    pub fn status(kind: Kind, id: u64, status: &'a Status) -> Self {
        Self::new(kind, id, status.code().0, status.message().as_bytes())
    }

    fn numbers(&self) -> impl Iterator<Item = u64> {
        [self.id, self.number.into()]
            .into_iter()
            .zip(self.kind.layout())
            .filter_map(|(value, has)| has.then_some(value))
    }

    /// What the length at its front says, and what limits apply to.
    pub fn len(&self) -> usize {
        let varint_len = |value: u64| (value | 1).ilog2() as usize / 7 + 1;
        1 + self.numbers().map(varint_len).sum::<usize>() + self.body.len()
    }

    pub fn write(&self, buffer: &mut Vec<u8>) {
        self.write_header(buffer);
        buffer.extend_from_slice(self.body);
    }

    /// Writes all that comes before the body.
    pub fn write_header(&self, buffer: &mut Vec<u8>) {
        let mut output = Output::new(buffer);
        for value in [self.len() as u64, self.kind as u64].into_iter().chain(self.numbers()) {
            output.put_varint(Piece::EMPTY, value, VarintKind::ANY, true);
        }
        output.finish();
    }
}

impl Frame<Bytes> {
    /// Takes the next frame off `buffer`, if all of it is there. Frames of unknown kinds are dropped.
    pub fn read(buffer: &mut BytesMut, max_len: usize) -> Result<Option<Self>, Status> {
        let malformed =
            |cause| Status::new(Code::PROTOCOL_ERROR, format!("a frame is malformed: {cause}"));
        loop {
            let mut input = Input::new(buffer);
            let len = match input.small_varint() {
                Err(DecodeErrorKind::Truncated) => return Ok(None),
                len => len.map_err(malformed)?,
            };
            // Judged by its length alone, before any of it is buffered.
            let len = usize::try_from(len).ok().filter(|len| *len <= max_len).ok_or_else(|| {
                Status::new(
                    Code::TOO_LARGE,
                    format!("a frame of {len} bytes is over the limit of {max_len}"),
                )
            })?;
            if input.len() < len {
                return Ok(None);
            }
            let prefix = buffer.len() - input.len();
            buffer.advance(prefix);
            if let Some(frame) = Self::parse(buffer.split_to(len).freeze()).map_err(malformed)? {
                return Ok(Some(frame));
            }
        }
    }

    fn parse(mut bytes: Bytes) -> Result<Option<Self>, DecodeErrorKind> {
        let mut input = Input::new(&bytes);
        let [byte] = input.array()?;
        let Some(kind) = Kind::from_byte(byte & !HAS_EXTENSIONS) else { return Ok(None) };
        if byte & HAS_EXTENSIONS != 0 {
            input.delimited()?;
        }
        let [has_id, has_number] = kind.layout();
        let id = if has_id { input.varint()? } else { 0 };
        let number = if has_number { input.varint()? } else { 0 };
        let number =
            number.try_into().map_err(|_| DecodeErrorKind::OutOfRange(number.cast_signed()))?;
        let header = bytes.len() - input.len();
        bytes.advance(header);
        Ok(Some(Self { kind, id, number, body: bytes }))
    }

    pub fn to_status(&self) -> Status {
        Status::new(Code(self.number), String::from_utf8_lossy(&self.body))
    }
}

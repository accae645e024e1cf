//! The bare envelope: route id, length, body.

use super::{Code, Status};
use crate::message::Packet;

/// The size of a number in an [`Envelope`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Width {
    /// One byte.
    U8 = 1,
    /// Two bytes.
    U16 = 2,
    /// Four bytes.
    U32 = 4,
}

/// The order of a number's bytes in an [`Envelope`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    /// Most significant first.
    Big,
    /// Least significant first.
    Little,
}

/// The framing of hosts that know only one-way messages: a route id, the
/// body's length, and the body. It has no handshake, calls or guards.
///
/// ```
/// use xmldef_rt::Packet;
/// use xmldef_rt::connection::{ByteOrder, Envelope, Width};
///
/// let envelope = Envelope::new(Width::U16, Width::U16, ByteOrder::Big);
/// let packet = Packet::from_parts(0x1001, b"hi".to_vec());
/// let mut bytes = Vec::new();
/// envelope.encode(&packet, &mut bytes)?;
/// assert_eq!(bytes, b"\x10\x01\x00\x02hi");
///
/// assert_eq!(envelope.decode(&bytes[..5])?, None);
/// assert_eq!(envelope.decode(&bytes)?, Some((packet, 6)));
/// # Ok::<(), xmldef_rt::connection::Status>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Envelope {
    route_id: Width,
    length: Width,
    order: ByteOrder,
    max_body_bytes: usize,
}

impl Envelope {
    /// An envelope for bodies of up to 1 MiB, or what `length` can count.
    pub const fn new(route_id: Width, length: Width, order: ByteOrder) -> Self {
        Self { route_id, length, order, max_body_bytes: 1 << 20 }
    }

    /// This envelope with another limit on the length of a body.
    #[must_use]
    pub const fn with_max_body_bytes(self, max_body_bytes: usize) -> Self {
        Self { max_body_bytes, ..self }
    }

    /// Appends `packet` to `buffer`, unless its route id or length does not fit.
    pub fn encode(&self, packet: &Packet, buffer: &mut Vec<u8>) -> Result<(), Status> {
        let len = self.check_len(packet.body.len() as u64)?;
        let numbers = [
            ("route id", packet.route_id.into(), self.route_id as usize),
            ("length", len as u64, self.length as usize),
        ];
        for (what, value, width) in numbers {
            let bits = width * 8;
            if value >> bits != 0 {
                let reason = format!("the {what} {value} does not fit the envelope's {bits} bits");
                return Err(Status::new(Code::TOO_LARGE, reason));
            }
        }
        for (_, value, width) in numbers {
            match self.order {
                ByteOrder::Big => buffer.extend_from_slice(&value.to_be_bytes()[8 - width..]),
                ByteOrder::Little => buffer.extend_from_slice(&value.to_le_bytes()[..width]),
            }
        }
        buffer.extend_from_slice(&packet.body);
        Ok(())
    }

    /// The packet at the start of `bytes` and how many it took, or `None` until all of it is there.
    pub fn decode(&self, bytes: &[u8]) -> Result<Option<(Packet, usize)>, Status> {
        let Some((header, rest)) =
            bytes.split_at_checked(self.route_id as usize + self.length as usize)
        else {
            return Ok(None);
        };
        let (route_id, len) = header.split_at(self.route_id as usize);
        let len = self.check_len(self.number(len).into())?;
        Ok(rest.get(..len).map(|body| {
            (Packet::from_parts(self.number(route_id), body.into()), header.len() + len)
        }))
    }

    fn number(&self, bytes: &[u8]) -> u32 {
        let push = |value: u32, byte: &u8| value << 8 | u32::from(*byte);
        match self.order {
            ByteOrder::Big => bytes.iter().fold(0, push),
            ByteOrder::Little => bytes.iter().rev().fold(0, push),
        }
    }

    fn check_len(&self, len: u64) -> Result<usize, Status> {
        usize::try_from(len).ok().filter(|len| *len <= self.max_body_bytes).ok_or_else(|| {
            Status::new(
                Code::TOO_LARGE,
                format!("a body of {len} bytes is over the limit of {}", self.max_body_bytes),
            )
        })
    }
}

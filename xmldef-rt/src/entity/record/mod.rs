//! The bytes between a world and its clients. `docs/replication.md` specifies them.

pub(super) mod batch;
pub(super) mod patch;
#[cfg(feature = "cluster")]
pub(crate) mod scan;

use std::fmt;

use super::ids::EntityId;
use crate::base::DecodeErrorKind as Kind;
use crate::wire::Input;

/// What follows in an update, in this order.
pub(super) mod flag {
    pub const STEP_XZ: u8 = 1 << 0;
    pub const STEP_Y: u8 = 1 << 1;
    pub const POSITION: u8 = 1 << 2;
    pub const ANGLES: [u8; 3] = [1 << 3, 1 << 4, 1 << 5];
    pub const PROPERTIES: u8 = 1 << 6;
}

/// Records that are no updates. Each has a length, so a client can skip one that it does not know.
pub(super) mod control {
    pub const ENTER: u8 = 0x80;
    pub const LEAVE: u8 = 0x81;
    pub const CALL: u8 = 0x82;
    pub const RESET: u8 = 0x83;
    pub const NAMES: u8 = 0x84;
    pub const REFUSED: u8 = 0x85;
    pub const ANSWER: u8 = 0x86;
    pub const SPACE: u8 = 0x87;
    pub const SPACE_DATA: u8 = 0x88;
    pub const ELSEWHERE: u8 = 0x89;
    pub const TIME: u8 = 0x8a;
    pub const TELEPORTED: u8 = 0x8b;
    pub const BATCH: u8 = 0x8c;
}

/// What an answer holds. Any other byte is a [`RefusalReason`].
pub(super) mod outcome {
    pub const RESPONSE: u8 = 0;
    pub const DECLARED_ERROR: u8 = 255;
}

/// What a client is told of why its call was not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RefusalReason {
    /// The client has no such entity in view, whether or not one exists.
    NotInView = 1,
    /// This client may not call that method.
    NotAllowed = 2,
    /// The arguments do not fit their types, their rules or the server's limits.
    Invalid = 3,
    /// The client's earlier calls took more than its share of the server.
    Busy = 4,
    /// The part that was called does not live, or has no behaviour.
    Unhandled = 5,
    /// The method ran and failed, and what it did to the world was undone. A reason from a newer
    /// server reads as this.
    Failed = 6,
    /// This client has called the method more often than its `perSecond` allows.
    TooOften = 7,
}

impl RefusalReason {
    pub(crate) fn from_byte(byte: u8) -> Self {
        match byte {
            1 => Self::NotInView,
            2 => Self::NotAllowed,
            3 => Self::Invalid,
            4 => Self::Busy,
            5 => Self::Unhandled,
            7 => Self::TooOften,
            _ => Self::Failed,
        }
    }
}

impl fmt::Display for RefusalReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotInView => "the entity is not in view",
            Self::NotAllowed => "this client may not call the method",
            Self::Invalid => {
                "the arguments do not fit their types, their rules or the server's limits"
            }
            Self::Busy => "earlier calls took more than this client's share of the server",
            Self::Unhandled => "the part does not live, or has no behaviour",
            Self::Failed => "the method failed",
            Self::TooOften => "this client calls the method too often",
        })
    }
}

/// The start of a client's call: whom it calls, and the number of the exposed method.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CallHeader {
    pub entity: EntityId,
    pub method: usize,
    /// What the client will know the answer by, if it asks for one.
    pub token: Option<u32>,
}

impl CallHeader {
    /// The header, and the arguments that follow it.
    ///
    /// An ask is owed an answer even if no call follows its token. Its entity is then [`NOBODY`].
    pub fn read(call: &[u8]) -> Option<(Self, &[u8])> {
        let mut input = Input::new(call);
        let entity = input.entity().ok()?;
        let number = input.number().ok()?;
        if entity != NOBODY {
            return Some((Self { entity, method: number, token: None }, input.rest()));
        }
        let token = Some(number as u32);
        if let Ok(entity) = input.entity()
            && let Ok(method) = input.number()
        {
            return Some((Self { entity, method, token }, input.rest()));
        }
        Some((Self { entity: NOBODY, method: 0, token }, &[]))
    }

    pub fn write(self, call: &mut Vec<u8>) {
        if let Some(token) = self.token {
            call.put_number(NOBODY.0 as usize);
            call.put_number(token as usize);
        }
        call.put_number(self.entity.0 as usize);
        call.put_number(self.method);
    }

    /// Appends the record that tells the client of this call's refusal.
    pub fn put_refusal(self, reason: RefusalReason, bytes: &mut Vec<u8>) {
        match self.token {
            Some(token) => put_answer(token, reason as u8, &[], bytes),
            None => {
                bytes.put_control(self.entity, control::REFUSED, Some(self.method), &[reason as u8])
            }
        }
    }
}

/// Appends the record that answers an ask.
pub(super) fn put_answer(token: u32, outcome: u8, message: &[u8], bytes: &mut Vec<u8>) {
    let contents = [&[outcome], message].concat();
    bytes.put_control(NOBODY, control::ANSWER, Some(token as usize), &contents);
}

/// Appends the record of a packet that is so many ticks and milliseconds after the one before.
#[inline]
pub(super) fn put_time(ticks: u64, millis: u64, bytes: &mut Vec<u8>) {
    bytes.extend_from_slice(&[NOBODY.0 as u8, control::TIME, 0]);
    let start = bytes.len();
    for mut number in [ticks, millis] {
        while number >= 0x80 {
            bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        bytes.push(number as u8);
    }
    bytes[start - 1] = (bytes.len() - start) as u8;
}

/// The id of a record that concerns no one entity.
pub(super) const NOBODY: EntityId = EntityId(0);

/// The most that a client buffers for one packet, or holds of one property.
pub(super) const MAX_BYTES: usize = 64 << 20;

/// Appending the format's pieces to bytes.
pub(crate) trait Put {
    fn put_number(&mut self, value: usize);
    fn put_signed(&mut self, value: i32);
    fn put_delimited(&mut self, bytes: &[u8]);

    /// A control record whose contents are a number, if it has one, and then `rest`.
    fn put_control(&mut self, id: EntityId, kind: u8, number: Option<usize>, rest: &[u8]);
}

impl Put for Vec<u8> {
    #[inline]
    fn put_number(&mut self, mut value: usize) {
        while value >= 0x80 {
            self.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.push(value as u8);
    }

    #[inline]
    fn put_signed(&mut self, value: i32) {
        self.put_number(((value << 1) ^ (value >> 31)) as u32 as usize);
    }

    fn put_delimited(&mut self, bytes: &[u8]) {
        self.put_number(bytes.len());
        self.extend_from_slice(bytes);
    }

    fn put_control(&mut self, id: EntityId, kind: u8, number: Option<usize>, rest: &[u8]) {
        self.put_number(id.0 as usize);
        self.push(kind);
        self.put_number(number.map_or(0, number_len) + rest.len());
        if let Some(number) = number {
            self.put_number(number);
        }
        self.extend_from_slice(rest);
    }
}

pub(super) fn number_len(value: usize) -> usize {
    (value | 1).ilog2() as usize / 7 + 1
}

/// Reading the format's pieces.
pub(super) trait Take<'a> {
    fn number(&mut self) -> Result<usize, Kind>;
    fn signed(&mut self) -> Result<i32, Kind>;
    fn entity(&mut self) -> Result<EntityId, Kind>;
    fn text(&mut self) -> Result<&'a str, Kind>;
}

impl<'a> Take<'a> for Input<'a> {
    fn number(&mut self) -> Result<usize, Kind> {
        Ok(u32::try_from(self.small_varint()?).or(Err(Kind::InvalidVarint))? as usize)
    }

    fn signed(&mut self) -> Result<i32, Kind> {
        self.number().map(|zigzag| (zigzag >> 1) as i32 ^ -(zigzag as i32 & 1))
    }

    fn entity(&mut self) -> Result<EntityId, Kind> {
        self.number().map(|id| EntityId(id as u32))
    }

    fn text(&mut self) -> Result<&'a str, Kind> {
        str::from_utf8(self.delimited()?.rest()).or(Err(Kind::InvalidUtf8))
    }
}

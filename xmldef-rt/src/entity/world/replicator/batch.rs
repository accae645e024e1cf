//! Writing many entities' updates as one record, which names each by two bits.

use std::cmp::Reverse;
use std::ops::Range;

use crate::entity::ids::EntityId;
use crate::entity::record::batch::{CODES_A_BYTE, NEW_OCCUPANT, code, implied_flags};
use crate::entity::record::{Put, control, flag, number_len};

/// Its id, kind and length, the usual flags, and the count of its codes.
const HEADER_BYTES: usize = 7;

/// The two flags that came up most often in the last tick that had updates. A batch need not repeat those.
pub(super) struct UsualFlags {
    pub flags: [u8; 2],
    /// By flags, for this tick.
    counts: Box<[u32; 256]>,
    has_counted: bool,
}

impl Default for UsualFlags {
    fn default() -> Self {
        let flags = [flag::STEP_XZ | flag::ANGLES[0], flag::STEP_XZ];
        Self { flags, counts: Box::new([0; 256]), has_counted: false }
    }
}

impl UsualFlags {
    /// Counts an update with these flags, and returns its code.
    #[inline]
    pub fn count(&mut self, flags: u8) -> u8 {
        let count = &mut self.counts[usize::from(flags)];
        *count = count.saturating_add(1);
        self.has_counted = true;
        self.code_of(flags)
    }

    #[inline]
    pub fn code_of(&self, flags: u8) -> u8 {
        if flags == self.flags[0] {
            1
        } else if flags == self.flags[1] {
            2
        } else {
            code::FLAGS_FOLLOW
        }
    }

    pub fn end_tick(&mut self) {
        if !self.has_counted {
            return;
        }
        for usual in &mut self.flags {
            let rank = |flags: &u8| Reverse(self.counts[usize::from(*flags)]);
            *usual = (1..=u8::MAX).min_by_key(rank).unwrap_or(*usual);
            self.counts[usize::from(*usual)] = 0;
        }
        self.counts.fill(0);
        self.has_counted = false;
    }
}

/// Its memory serves one viewer after the other.
#[derive(Default)]
pub(super) struct Batch {
    first_seat: u32,
    usual_flags: [u8; 2],
    codes: Range<usize>,
    /// Empty while there is no batch.
    contents: Vec<u8>,
}

impl Batch {
    /// The bytes that are of no one update, in a batch whose last update is in this place.
    pub fn overhead(last_place: u32) -> usize {
        HEADER_BYTES + codes_len(last_place)
    }

    /// How much shorter than a plain update one in a batch is at least, once the client knows its seat.
    #[inline]
    pub fn saving(id: EntityId, code: u8) -> usize {
        number_len(id.0 as usize) + usize::from(code != code::FLAGS_FOLLOW)
    }

    pub fn clear(&mut self) {
        self.contents.clear();
        self.codes = 0..0;
    }

    /// Places count from the batch's first seat.
    pub fn begin(&mut self, first_seat: u32, last_place: u32, usual: &UsualFlags) {
        self.first_seat = first_seat;
        self.usual_flags = usual.flags;
        self.contents.extend(usual.flags);
        self.contents.put_number(codes_len(last_place));
        self.codes = self.contents.len()..self.contents.len() + codes_len(last_place);
        self.contents.resize(self.codes.end, code::NO_UPDATE);
    }

    /// Starts the update of a later place than the last, and returns where its bytes go. Those start
    /// with the flags if `code` says so. A `newcomer` is an entity that the client does not know in that place.
    #[inline]
    pub fn add(&mut self, place: u32, mut code: u8, newcomer: Option<EntityId>) -> &mut Vec<u8> {
        if let Some(id) = newcomer {
            self.introduce(id, code);
            code = code::FLAGS_FOLLOW;
        }
        let place = place as usize;
        self.contents[self.codes.start + place / CODES_A_BYTE] |=
            code << (2 * (place % CODES_A_BYTE));
        &mut self.contents
    }

    #[cold]
    fn introduce(&mut self, id: EntityId, code: u8) {
        self.contents.push(NEW_OCCUPANT);
        self.contents.put_number(id.0 as usize);
        self.contents.extend(implied_flags(self.usual_flags, code));
    }

    pub fn is_empty(&self) -> bool {
        self.contents.is_empty()
    }

    /// The size of the whole record.
    pub fn len(&self) -> usize {
        if self.is_empty() {
            return 0;
        }
        let len = self.contents.len();
        number_len(self.first_seat as usize) + 1 + number_len(len) + len
    }

    /// The size of all that follows the codes.
    pub fn updates_len(&self) -> usize {
        self.contents.len() - self.codes.end
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        if !self.is_empty() {
            out.put_control(EntityId(self.first_seat), control::BATCH, None, &self.contents);
        }
    }
}

fn codes_len(last_place: u32) -> usize {
    last_place as usize / CODES_A_BYTE + 1
}

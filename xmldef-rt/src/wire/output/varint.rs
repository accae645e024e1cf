//! Writing a varint with no branch on its length: its groups of seven bits are spread over
//! bytes, and tables give the rest by the number of leading zeros.

use super::{Output, SLACK, store};
use crate::wire::cpu::{CONTINUATION_BITS, VarintKernel, portable};
use crate::wire::{Piece, VarintKind};

/// The least value that takes eight bytes.
const LONG: u64 = 1 << 49;

/// What the number of leading zeros says of a varint.
struct Tables {
    /// The continuation bits of its first eight bytes.
    marks: [u64; 65],
    /// For each length of a tag, the length of the whole field. A zero is left out.
    lens: [[u8; 65]; 9],
}

static TABLES: Tables = {
    let mut tables = Tables { marks: [0; 65], lens: [[0; 65]; 9] };
    let mut zeros = 0;
    while zeros < 64 {
        let len = usize::div_ceil(64 - zeros, 7);
        tables.marks[zeros] = CONTINUATION_BITS & !u64::MAX.unbounded_shl(8 * (len as u32 - 1));
        let mut tag_len = 0;
        while tag_len <= 8 {
            tables.lens[tag_len][zeros] = (tag_len + len) as u8;
            tag_len += 1;
        }
        zeros += 1;
    }
    tables
};

impl Output<'_> {
    /// Writes `tag` and the varint of `value`, unless that is zero and not to be kept.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn put_varint(&mut self, tag: Piece, value: u64, kind: VarintKind, keep_zero: bool) {
        match kind {
            VarintKind::Flag => {
                let is_true = value != 0;
                // Unless it is kept, a `false` is not written, so all that is stored is a constant.
                let byte = if keep_zero { u8::from(is_true) } else { 1 };
                self.put([tag.then(Piece::byte(byte))], keep_zero | is_true);
            }
            VarintKind::Small => self.put_small(tag, value, keep_zero),
            VarintKind::Unsigned { bits } => {
                let value = value & u64::MAX >> (u64::BITS - bits);
                self.put_spread(tag, value, bits.div_ceil(7) as usize, false, keep_zero);
            }
            VarintKind::Signed32 => self.put_spread(tag, value as i32 as u64, 10, true, keep_zero),
            VarintKind::Signed64 => self.put_spread(tag, value, 10, false, keep_zero),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put_small(&mut self, tag: Piece, value: u64, keep_zero: bool) {
        let field = tag.then(Piece::byte(value as u8));
        let is_secured = self.secured >= 8;
        if value < 0x80 && (is_secured || self.fits(SLACK)) {
            // SAFETY: the piece's 8 bytes are secured, or `SLACK` fit, which is more.
            let written = unsafe { store(self.next(), [field]) };
            self.len += std::hint::select_unpredictable(keep_zero | (value != 0), written, 0);
        } else {
            self.put_slowly(tag, value, keep_zero);
        }
        let secured = if is_secured { self.secured } else { SLACK };
        self.secured = secured - field.len();
    }

    /// Writes a `value` whose varint takes at most `longest` bytes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put_spread(
        &mut self,
        tag: Piece,
        value: u64,
        longest: usize,
        is_int32: bool,
        keep_zero: bool,
    ) {
        let needed = tag.len() + if longest <= 8 { 8 } else { 13 };
        let is_secured = self.secured >= needed;
        if let Some(kernel) = self.kernel
            && (is_secured || self.fits(SLACK))
        {
            let zeros = kernel.leading_zeros(value | u64::from(keep_zero));
            let first_eight = Piece::fixed64(kernel.spread(value) | TABLES.marks[zeros]);
            // SAFETY: `needed` bytes are secured, or `SLACK` fit, which is more. The stores of each
            // arm end within them, and initialise the tag and the `longest` bytes after it.
            unsafe {
                let varint = self.next().add(tag.len());
                if longest < 8 && tag.len() + longest <= 8 {
                    store(self.next(), [tag.then(first_eight)]);
                } else if is_int32 && tag.len() <= 3 {
                    // Only a negative number has the last five bytes, and they are always the same.
                    store(self.next(), [tag.then(first_eight)]);
                    store(varint.add(5), [Piece::fixed64(0x01_ffff_ffff)]);
                } else {
                    store(self.next(), [tag, first_eight]);
                    if longest > 8 {
                        // The top bit is both the ninth byte's mark and all that the tenth holds.
                        varint.add(8).cast::<[u8; 2]>().write([(value >> 56) as u8, 1]);
                    }
                }
            }
            self.len += usize::from(TABLES.lens[tag.len()][zeros]);
        } else {
            self.put_slowly(tag, value, keep_zero);
        }
        let secured = if is_secured { self.secured } else { SLACK };
        self.secured = secured - tag.len() - longest;
    }

    /// Writes any varint on any processor, and leaves [`SLACK`] bytes of room after it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put_slowly(&mut self, tag: Piece, value: u64, keep_zero: bool) {
        std::hint::cold_path();
        let secured = self.secured;
        self.apart(tag, (value, keep_zero), |output, tag, (value, keep_zero)| {
            VarintKernel::detect();
            let [low, high] = varint_pieces(value);
            if keep_zero || value != 0 {
                output.put([tag, low], true);
                output.put([high], true);
            }
            output.reserve(SLACK);
        });
        self.secured = secured;
    }
}

/// The varint of any value with no kernel, in two pieces. Below 2^49 the second is empty.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn varint_pieces(value: u64) -> [Piece; 2] {
    if value < LONG {
        return [portable::varint(value), Piece::EMPTY];
    }
    let top = value >> 56;
    let ninth = u64::from(top != 0);
    let tenth = value >> 63;
    let low = portable::spread(value) | CONTINUATION_BITS >> 8 | ninth << 63;
    [Piece::fixed64(low), Piece::new(top | tenth << 8, (ninth + tenth) as usize)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::varint::tests::{edge_values, plain_varint};
    use crate::wire::{Tag, WireType};

    #[test]
    fn every_kind_gives_the_shortest_form_after_every_tag_and_with_any_room() {
        VarintKernel::detect();
        type Narrow = fn(u64) -> u64;
        let kinds: [(VarintKind, Narrow); 8] = [
            (VarintKind::Flag, |value| value & 1),
            (VarintKind::Small, |value| value),
            (VarintKind::Unsigned { bits: 8 }, |value| value & 0xff),
            (VarintKind::Unsigned { bits: 32 }, |value| value & 0xffff_ffff),
            (VarintKind::LENGTH, |value| value % LONG),
            (VarintKind::ANY, |value| value),
            (VarintKind::Signed32, |value| value as i32 as u64),
            (VarintKind::Signed64, |value| value),
        ];
        for id in [1, 16, 1 << 11, 1 << 18, 1 << 25] {
            let tag = Tag::new(id, WireType::Varint);
            for (kind, narrow) in kinds {
                for value in edge_values().map(narrow) {
                    let field = [plain_varint(tag.number().into()), plain_varint(value)].concat();
                    let expected = field.repeat(if value == 0 { 2 } else { 4 });
                    for capacity in [0, SLACK, 200] {
                        let mut bytes = Vec::with_capacity(capacity);
                        let mut output = Output::new(&mut bytes);
                        for keep_zero in [true, false, false, true] {
                            output.put_varint(tag.piece(), value, kind, keep_zero);
                        }
                        output.finish();
                        assert_eq!(bytes, expected, "{kind:?} {value:#x}");
                    }
                }
            }
        }
    }
}

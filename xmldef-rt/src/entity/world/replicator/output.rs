//! What waits to be taken for one client. A large record is shared with its other readers.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::entity::record::Put;
use crate::wire::prefetch_at;

/// A packet of this size ends before its next call, since a client must buffer each whole.
const FULL_PACKET_BYTES: usize = 1 << 20;

/// A larger buffer is given back once it is empty.
pub(super) const KEPT_BYTES: usize = 16 << 10;
const MIN_KEPT_BYTES: usize = 512;

/// Records, and where the packets that they make up may or must end.
#[derive(Default)]
pub(crate) struct Output {
    pub(super) bytes: Vec<u8>,
    /// Each with its place in `bytes`. Most ticks make just the end of one packet.
    breaks: SmallVec<[(usize, Break); 1]>,
    /// The size of the packet that is being written, less what is in `bytes`.
    shared_len: usize,
    packet_start: usize,
}

enum Break {
    Shared(Arc<[u8]>),
    /// A call follows, which was made at this count of the tally.
    Call(u64),
    PacketEnd,
}

/// Takes the bytes for one client.
pub(crate) trait Sink {
    fn write(&mut self, bytes: &[u8]);

    fn write_shared(&mut self, record: &Arc<[u8]>) {
        self.write(record);
    }

    /// Whether it has frames of its own to put between the calls.
    fn interleaves(&self) -> bool {
        false
    }

    /// A packet follows that starts with the call made at this `count` of the tally.
    fn before_call(&mut self, _count: u64) {}
}

impl Sink for Vec<u8> {
    fn write(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }
}

impl Output {
    pub(super) fn is_empty(&self) -> bool {
        self.breaks.is_empty() && self.bytes.is_empty()
    }

    pub(super) fn packet_len(&self) -> usize {
        self.bytes.len() - self.packet_start + self.shared_len
    }

    /// Fetches the memory that the next records go to.
    pub(super) fn prefetch_room(&self) {
        prefetch_at(self.bytes.as_ptr_range().end, self.bytes.capacity() - self.bytes.len());
    }

    pub(super) fn put_shared(&mut self, record: Arc<[u8]>) {
        self.shared_len += record.len();
        self.breaks.push((self.bytes.len(), Break::Shared(record)));
    }

    pub(super) fn begin_call(&mut self, count: u64) {
        self.breaks.push((self.bytes.len(), Break::Call(count)));
    }

    pub(super) fn end_packet(&mut self) {
        if self.packet_len() > 0 {
            self.breaks.push((self.bytes.len(), Break::PacketEnd));
            self.packet_start = self.bytes.len();
            self.shared_len = 0;
        }
    }

    /// Writes each packet with its length in front, and forgets them.
    pub fn write_to(&mut self, sink: &mut impl Sink, prefix: &mut Vec<u8>) {
        let mut first_break = 0;
        let mut start = 0;
        let mut shared_len = 0;
        for (number, (end, kind)) in self.breaks.iter().enumerate() {
            let len = end - start + shared_len;
            match kind {
                Break::Shared(record) => {
                    shared_len += record.len();
                    continue;
                }
                Break::Call(_) if !sink.interleaves() && len < FULL_PACKET_BYTES => continue,
                Break::Call(_) | Break::PacketEnd => {}
            }
            if len > 0 {
                prefix.clear();
                prefix.put_number(len);
                sink.write(prefix);
                self.write_records(sink, start, *end, &self.breaks[first_break..number]);
            }
            if let Break::Call(count) = kind {
                sink.before_call(*count);
            }
            first_break = number;
            start = *end;
            shared_len = 0;
        }
        self.clear();
    }

    fn clear(&mut self) {
        // A client's first packet is far larger than the later ones, which would then lie a page apart.
        let needed = self.bytes.len().clamp(MIN_KEPT_BYTES, KEPT_BYTES).next_power_of_two();
        if self.bytes.capacity() > KEPT_BYTES.min(4 * needed) {
            self.bytes = Vec::with_capacity(needed);
        }
        self.bytes.clear();
        self.breaks.clear();
        if self.breaks.capacity() * size_of::<(usize, Break)>() > KEPT_BYTES {
            self.breaks.shrink_to_fit();
        }
        self.packet_start = 0;
    }

    fn write_records(
        &self,
        sink: &mut impl Sink,
        mut start: usize,
        end: usize,
        breaks: &[(usize, Break)],
    ) {
        for (place, kind) in breaks {
            if let Break::Shared(record) = kind {
                sink.write(&self.bytes[start..*place]);
                sink.write_shared(record);
                start = *place;
            }
        }
        sink.write(&self.bytes[start..end]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Writes a call's count, plus 100, where a frame could go.
    struct Interleaving(Vec<u8>);

    impl Sink for Interleaving {
        fn write(&mut self, bytes: &[u8]) {
            self.0.write(bytes);
        }

        fn interleaves(&self) -> bool {
            true
        }

        fn before_call(&mut self, count: u64) {
            self.0.push(100 + count as u8);
        }
    }

    fn state_and_two_calls() -> Output {
        let mut output = Output::default();
        output.bytes.push(10);
        output.begin_call(1);
        output.put_shared([11, 12].into());
        output.begin_call(2);
        output.bytes.push(13);
        output.end_packet();
        output
    }

    #[test]
    fn a_packet_is_split_only_for_a_sink_that_interleaves() {
        let mut whole = Vec::new();
        state_and_two_calls().write_to(&mut whole, &mut Vec::new());
        assert_eq!(whole, [4, 10, 11, 12, 13]);

        let mut split = Interleaving(Vec::new());
        state_and_two_calls().write_to(&mut split, &mut Vec::new());
        assert_eq!(split.0, [1, 10, 101, 2, 11, 12, 102, 1, 13]);
    }
}

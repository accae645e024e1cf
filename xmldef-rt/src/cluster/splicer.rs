//! Joining the packets of the worlds that a client passes through into one stream.

use super::records::NodeId;
use crate::entity::record::scan::{PacketTime, Records, put_reset_packet};

/// What one client has been told.
#[derive(Default)]
pub(super) struct Splicer {
    /// The node whose packets count. Of any other, the client gets only answers and refusals.
    source: Option<NodeId>,
    last_source: Option<NodeId>,
    /// Whether it still has the entities of an earlier source.
    needs_reset: bool,
    has_new_source: bool,
    has_name_table: bool,
    millis: Option<u64>,
}

/// What one node has written for the client.
#[derive(Default)]
pub(super) struct Packets {
    /// The start of a packet that is not whole yet.
    unfinished: Vec<u8>,
    /// The world's time in the last packet.
    millis: u64,
}

impl Splicer {
    pub fn begin_source(&mut self, node: NodeId) {
        if self.source != Some(node) {
            self.needs_reset |= self.last_source.is_some();
            self.has_new_source = true;
        }
        self.source = Some(node);
        self.last_source = Some(node);
    }

    /// The client keeps its entities until the next source has others for it.
    pub fn end_source(&mut self) {
        self.source = None;
    }

    /// Takes `bytes` of the node's stream, and appends what the client is to get. `answered` is told
    /// the token of each ask that is answered, if it is given.
    pub fn splice(
        &mut self,
        node: NodeId,
        packets: &mut Packets,
        bytes: &[u8],
        mut answered: Option<&mut dyn FnMut(u32)>,
        stream: &mut Vec<u8>,
    ) {
        packets.unfinished.extend_from_slice(bytes);
        let mut start = 0;
        while let Some((records, len)) = Records::first_of(&packets.unfinished[start..]) {
            start += len;
            let millis = records.time.map_or(0, |time| time.millis);
            packets.millis = packets.millis.saturating_add(millis);
            if let Some(answered) = &mut answered {
                for token in records.verdicts().into_iter().filter_map(|verdict| verdict.token) {
                    answered(token);
                }
            }
            self.pass(node, records, packets.millis, stream);
        }
        packets.unfinished.drain(..start);
        packets.unfinished.shrink_to(2 * packets.unfinished.len().max(1024));
    }

    fn pass(&mut self, node: NodeId, records: Records<'_>, millis: u64, stream: &mut Vec<u8>) {
        if records.is_name_table() {
            // Each source has the same, as a client whose numbers would change is made to reconnect.
            if !std::mem::replace(&mut self.has_name_table, true) {
                records.write(stream);
            }
            return;
        }
        if self.source != Some(node) {
            let verdicts = records.verdicts();
            let bytes = Vec::from_iter(verdicts.iter().flat_map(|verdict| verdict.record).copied());
            if !bytes.is_empty() {
                Records { time: None, bytes: &bytes }.write(stream);
            }
            return;
        }
        if std::mem::take(&mut self.needs_reset) {
            put_reset_packet(stream);
        }
        let time = records.time.map(|time| self.go_on_to(millis, time.ticks));
        Records { time, ..records }.write(stream);
    }

    /// The worlds share their time, but not their count of ticks. A clock that is a little behind
    /// the last one stands still for the client until it has caught up.
    fn go_on_to(&mut self, millis: u64, ticks: u64) -> PacketTime {
        let is_switch = std::mem::take(&mut self.has_new_source) && self.millis.is_some();
        let told = self.millis.unwrap_or(0);
        self.millis = Some(told.max(millis));
        PacketTime { ticks: if is_switch { 1 } else { ticks }, millis: millis.saturating_sub(told) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_that_add_up_past_the_greatest_number_leave_the_clock_there() {
        let mut written = Vec::new();
        for millis in [u64::MAX - 5, 50, u64::MAX] {
            Records { time: Some(PacketTime { ticks: 1, millis }), bytes: &[] }.write(&mut written);
        }
        let node = NodeId(1);
        let mut splicer = Splicer::default();
        splicer.begin_source(node);
        let mut stream = Vec::new();
        splicer.splice(node, &mut Packets::default(), &written, None, &mut stream);

        let mut steps = Vec::new();
        let mut rest = stream.as_slice();
        while let Some((records, len)) = Records::first_of(rest) {
            steps.push(records.time.unwrap().millis);
            rest = &rest[len..];
        }
        assert_eq!(steps, [u64::MAX - 5, 5, 0]);
    }
}

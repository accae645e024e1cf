//! One reliable, ordered stream of messages to one other node, over a bus that may lose, delay,
//! repeat and reorder. It does no I/O and has no clock.
//!
//! ```text
//! datagram = version:u8 sender:u64 expected:u64 held:u128 number:u64 length:u32 piece
//! stream   = the pieces, in the order of their numbers = (length:u32 message)*
//! ```
//!
//! Numbers are little-endian. The sender has all pieces before `expected`, and piece `expected + n`
//! if bit `n` of `held` is set. A datagram with an empty piece only acknowledges. A message may
//! span pieces, but its length never does.
//!
//! A piece is sent again as soon as one that was sent after it is acknowledged. After a time-out
//! only the oldest is sent again, so an outage costs little, and the answer shows what else is missing.

use std::collections::{BTreeMap, VecDeque};
use std::mem;
use std::time::Duration;

use bytes::{Buf, BufMut, Bytes};

/// The most bytes in one message.
pub(crate) const MAX_MESSAGE: usize = 64 * 1024 * 1024;

const VERSION: u8 = 1;
const HEADER: usize = 45;
const LENGTH_PREFIX: usize = 4;
const MAX_DATAGRAM: usize = 255 * 1024;
/// The pieces in flight: one for each bit of `held`.
const WINDOW_PIECES: usize = 128;
/// The bytes in flight. NATS drops a connection that is 64 MB behind.
const WINDOW_BYTES: usize = 4 * 1024 * 1024;
/// Acknowledgements may wait for the other node's next tick.
const FIRST_TIMEOUT: Duration = Duration::from_millis(200);
const LONGEST_TIMEOUT: Duration = Duration::from_secs(1);

/// A message of more than [`MAX_MESSAGE`] bytes was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MessageTooLong;

/// One end of a link.
pub(crate) struct Link {
    me: u64,
    outgoing: Outgoing,
    incoming: Incoming,
}

#[derive(Default)]
struct Outgoing {
    /// Datagrams that were never sent, each with room for its header.
    unsent: VecDeque<Vec<u8>>,
    in_flight: VecDeque<Piece>,
    /// The number of the first piece in flight.
    first_number: u64,
    bytes_in_flight: usize,
    backlog: usize,
    /// How many times any piece has been sent.
    sendings: u64,
    /// The latest of those sendings whose piece is known to have arrived.
    latest_arrived: u64,
    timeout: Duration,
    /// When the oldest piece in flight is sent again.
    deadline: Duration,
}

struct Piece {
    datagram: Bytes,
    sending: u64,
    has_arrived: bool,
}

#[derive(Default)]
struct Incoming {
    expected: u64,
    /// Pieces that came before their turn.
    early: BTreeMap<u64, Bytes>,
    ready: VecDeque<Bytes>,
    /// The start of a message that spans pieces, and the bytes that it still lacks.
    partial: Vec<u8>,
    lacking: usize,
    owes_acknowledgement: bool,
    is_broken: bool,
}

struct Header {
    sender: u64,
    expected: u64,
    held: u128,
    number: u64,
}

impl Link {
    /// The end that belongs to the node with this number.
    pub fn new(me: u64) -> Self {
        Self { me, outgoing: Outgoing::default(), incoming: Incoming::default() }
    }

    /// The node that sent a datagram, or `None` if it is not a link's.
    pub fn sender_of(datagram: &[u8]) -> Option<u64> {
        Header::read(datagram).map(|header| header.sender)
    }

    /// Queues a message for the next flush.
    pub fn push(&mut self, message: &[u8]) -> Result<(), MessageTooLong> {
        if message.len() > MAX_MESSAGE {
            return Err(MessageTooLong);
        }
        self.outgoing.push(message);
        Ok(())
    }

    /// Sends what seems lost, what the window has room for, and an acknowledgement if one is owed.
    pub fn flush(&mut self, now: Duration, mut send: impl FnMut(Bytes)) {
        self.outgoing.resend(now, &mut send);
        let mut header = Header {
            sender: self.me,
            expected: self.incoming.expected,
            held: self.incoming.held(),
            number: 0,
        };
        while let Some(datagram) = self.outgoing.launch(&mut header, now) {
            self.incoming.owes_acknowledgement = false;
            send(datagram);
        }
        if mem::take(&mut self.incoming.owes_acknowledgement) {
            let mut datagram = vec![0; HEADER];
            header.write(&mut datagram);
            send(datagram.into());
        }
    }

    /// Takes in a datagram from the other node. One that is malformed is ignored.
    pub fn receive(&mut self, mut datagram: Bytes, now: Duration) {
        let Some(header) = Header::read(&datagram) else { return };
        self.outgoing.acknowledge(&header, now);
        datagram.advance(HEADER);
        if !datagram.is_empty() {
            self.incoming.accept(header.number, datagram);
        }
    }

    /// The next message from the other node. It shares the memory of its datagram.
    pub fn next_message(&mut self) -> Option<Bytes> {
        self.incoming.next_message()
    }

    /// The bytes that were pushed and are not yet acknowledged, with four more for each message.
    #[cfg(test)]
    pub fn backlog(&self) -> usize {
        self.outgoing.backlog
    }

    /// Whether all that was pushed is acknowledged, and no acknowledgement is owed.
    pub fn is_settled(&self) -> bool {
        self.outgoing.backlog == 0 && !self.incoming.owes_acknowledgement
    }

    /// Whether the other node sent a stream that makes no sense. No more messages will come.
    pub fn is_broken(&self) -> bool {
        self.incoming.is_broken
    }

    /// Whether a flush would send anything.
    pub fn needs_flush(&self, now: Duration) -> bool {
        let outgoing = &self.outgoing;
        self.incoming.owes_acknowledgement
            || outgoing.can_launch()
            || outgoing.has_timed_out(now)
            || outgoing.in_flight.iter().any(|piece| piece.is_overtaken(outgoing.latest_arrived))
    }
}

impl Outgoing {
    fn push(&mut self, mut message: &[u8]) {
        self.backlog += LENGTH_PREFIX + message.len();
        self.with_room(LENGTH_PREFIX).put_u32_le(message.len() as u32);
        while !message.is_empty() {
            let datagram = self.with_room(1);
            let (part, rest) = message.split_at(message.len().min(MAX_DATAGRAM - datagram.len()));
            datagram.extend_from_slice(part);
            message = rest;
        }
    }

    /// The last unsent datagram, or a new one if that has less room than this.
    fn with_room(&mut self, room: usize) -> &mut Vec<u8> {
        if self.unsent.back().is_none_or(|last| last.len() + room > MAX_DATAGRAM) {
            self.unsent.push_back(vec![0; HEADER]);
        }
        let last = self.unsent.len() - 1;
        &mut self.unsent[last]
    }

    fn can_launch(&self) -> bool {
        !self.unsent.is_empty()
            && self.in_flight.len() < WINDOW_PIECES
            && self.bytes_in_flight < WINDOW_BYTES
    }

    /// Numbers the next unsent piece and puts it in flight, if the window has room.
    fn launch(&mut self, header: &mut Header, now: Duration) -> Option<Bytes> {
        if !self.can_launch() {
            return None;
        }
        if self.in_flight.is_empty() {
            self.restart_timer(now);
        }
        let mut datagram = self.unsent.pop_front()?;
        header.number = self.first_number + self.in_flight.len() as u64;
        header.write(&mut datagram);
        let datagram = Bytes::from(datagram);
        self.bytes_in_flight += datagram.len() - HEADER;
        self.sendings += 1;
        let piece =
            Piece { datagram: datagram.clone(), sending: self.sendings, has_arrived: false };
        self.in_flight.push_back(piece);
        Some(datagram)
    }

    fn restart_timer(&mut self, now: Duration) {
        self.timeout = FIRST_TIMEOUT;
        self.deadline = now + FIRST_TIMEOUT;
    }

    fn has_timed_out(&self, now: Duration) -> bool {
        !self.in_flight.is_empty() && now >= self.deadline
    }

    /// Pieces go again as they first went: an outdated acknowledgement in a header does no harm.
    fn resend(&mut self, now: Duration, send: &mut impl FnMut(Bytes)) {
        let has_timed_out = self.has_timed_out(now);
        if has_timed_out {
            self.timeout = LONGEST_TIMEOUT.min(self.timeout * 2);
            self.deadline = now + self.timeout;
        }
        for (index, piece) in self.in_flight.iter_mut().enumerate() {
            if piece.is_overtaken(self.latest_arrived) || (has_timed_out && index == 0) {
                self.sendings += 1;
                piece.sending = self.sendings;
                send(piece.datagram.clone());
            }
        }
    }

    fn acknowledge(&mut self, header: &Header, now: Duration) {
        if header.expected > self.first_number + self.in_flight.len() as u64 {
            return;
        }
        for (number, piece) in (self.first_number..).zip(&mut self.in_flight) {
            if !piece.has_arrived && header.acknowledges(number) {
                piece.has_arrived = true;
                self.latest_arrived = self.latest_arrived.max(piece.sending);
            }
        }
        while let Some(piece) = self.in_flight.pop_front_if(|piece| piece.has_arrived) {
            let length = piece.datagram.len() - HEADER;
            self.first_number += 1;
            self.bytes_in_flight -= length;
            self.backlog -= length;
            self.restart_timer(now);
        }
    }
}

impl Piece {
    fn is_overtaken(&self, latest_arrived: u64) -> bool {
        !self.has_arrived && self.sending < latest_arrived
    }
}

impl Incoming {
    fn held(&self) -> u128 {
        let mut held = 0;
        for number in self.early.keys() {
            held |= 1 << (number - self.expected);
        }
        held
    }

    fn accept(&mut self, number: u64, piece: Bytes) {
        if self.is_broken {
            return;
        }
        // A repeat is acknowledged too, since the first acknowledgement may have been lost.
        self.owes_acknowledgement = true;
        if number < self.expected || number - self.expected >= WINDOW_PIECES as u64 {
            return;
        }
        self.early.insert(number, piece);
        while let Some(piece) = self.early.remove(&self.expected) {
            self.ready.push_back(piece);
            self.expected += 1;
        }
    }

    fn next_message(&mut self) -> Option<Bytes> {
        loop {
            let piece = self.ready.front_mut()?;
            if piece.is_empty() {
                self.ready.pop_front();
                continue;
            }
            if self.lacking == 0 {
                let length = piece.try_get_u32_le().map_or(usize::MAX, |length| length as usize);
                if length <= piece.len() {
                    return Some(piece.split_to(length));
                }
                if length > MAX_MESSAGE {
                    *self = Self { expected: self.expected, is_broken: true, ..Self::default() };
                    return None;
                }
                self.lacking = length;
            }
            let part = piece.split_to(self.lacking.min(piece.len()));
            self.partial.extend_from_slice(&part);
            self.lacking -= part.len();
            if self.lacking == 0 {
                return Some(mem::take(&mut self.partial).into());
            }
        }
    }
}

impl Header {
    fn read(mut datagram: &[u8]) -> Option<Self> {
        if !(HEADER..=MAX_DATAGRAM).contains(&datagram.len()) || datagram.get_u8() != VERSION {
            return None;
        }
        let header = Self {
            sender: datagram.get_u64_le(),
            expected: datagram.get_u64_le(),
            held: datagram.get_u128_le(),
            number: datagram.get_u64_le(),
        };
        if datagram.get_u32_le() as usize != datagram.len() {
            return None;
        }
        Some(header)
    }

    /// Fills the room at the start of a datagram.
    fn write(&self, mut datagram: &mut [u8]) {
        let length = datagram.len() - HEADER;
        datagram.put_u8(VERSION);
        datagram.put_u64_le(self.sender);
        datagram.put_u64_le(self.expected);
        datagram.put_u128_le(self.held);
        datagram.put_u64_le(self.number);
        datagram.put_u32_le(length as u32);
    }

    fn acknowledges(&self, number: u64) -> bool {
        match number.checked_sub(self.expected) {
            None => true,
            Some(bit) => bit < WINDOW_PIECES as u64 && (self.held >> bit) & 1 == 1,
        }
    }
}

#[cfg(test)]
mod tests;

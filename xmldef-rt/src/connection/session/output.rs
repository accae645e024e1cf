//! What waits to be written: frames that are ready, and frames that are held so as not to overtake.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use super::Session;
use crate::connection::frame::{Frame, Kind};
use crate::connection::queue::Queue;
use crate::connection::{Code, Instant, Status};

/// Something that makes bytes for the peer now and writes them later, as a world does.
pub(crate) trait Barrier: fmt::Debug + Send + Sync {
    /// If it has made something that it has not written, how much it has made in all.
    ///
    /// It then owes the session a release through that count.
    fn unwritten(&self) -> Option<u64>;
}

#[derive(Debug, Default)]
pub(super) struct Output {
    pub ready: Queue,
    /// How many bytes of `ready` have ever been taken.
    pub taken: u64,
    /// Whether the last bytes that were taken may have ended inside a frame.
    is_cut: bool,
    /// Each group waits for a release through its count.
    held: VecDeque<(u64, Queue)>,
    held_bytes: usize,
    held_memory: usize,
    /// When the frames that are held last had a reason to wait.
    pub held_since: Option<Instant>,
    pub barrier: Option<Arc<dyn Barrier>>,
}

impl Output {
    pub fn len(&self) -> usize {
        self.ready.len() + self.held_bytes
    }

    pub fn memory(&self) -> usize {
        self.ready.memory() + self.held_memory
    }

    pub fn is_holding(&self) -> bool {
        !self.held.is_empty()
    }

    /// Starts a group of its own for the frames that follow.
    pub fn hold_next(&mut self) {
        let last = self.held.back().map_or(0, |(count, _)| *count);
        self.held.push_back((last + 1, Queue::default()));
    }

    pub fn release_first(&mut self) {
        if let Some((_, group)) = self.held.pop_front() {
            self.held_bytes -= group.len();
            self.held_memory -= group.memory();
            self.ready.append(group);
        }
        self.held_since = None;
    }

    pub fn release_through(&mut self, count: u64) {
        while self.held.front().is_some_and(|(first, _)| *first <= count) {
            self.release_first();
        }
    }

    fn enqueue(&mut self, write: impl FnOnce(&mut Queue)) {
        if let Some(count) = self.barrier.as_ref().and_then(|barrier| barrier.unwritten())
            && self.held.back().is_none_or(|(last, _)| *last < count)
        {
            self.held.push_back((count, Queue::default()));
        }
        let Some((_, group)) = self.held.back_mut() else { return write(&mut self.ready) };
        self.held_bytes -= group.len();
        self.held_memory -= group.memory();
        write(group);
        self.held_bytes += group.len();
        self.held_memory += group.memory();
    }
}

impl Session {
    /// Moves the bytes that are to be written to the end of `buffer`.
    ///
    /// Call it when the transport has taken the last ones: that is how a peer is seen to be reading.
    pub fn take_output(&mut self, buffer: &mut Vec<u8>) {
        self.take_some_output(buffer, usize::MAX);
    }

    /// Moves bytes that are to be written to the end of `buffer`, until that holds about `enough`.
    pub(crate) fn take_some_output(&mut self, buffer: &mut Vec<u8>, enough: usize) {
        let before = self.output.ready.len();
        if before > 0 {
            self.output.ready.take(buffer, enough);
            self.output.taken += (before - self.output.ready.len()) as u64;
            self.output.is_cut = self.has_output();
            self.report_memory();
        }
    }

    /// Whether [`take_output`](Self::take_output) has anything.
    pub fn has_output(&self) -> bool {
        self.output.ready.len() > 0
    }

    /// Whether those who can wait for the output to be taken should.
    pub(super) fn is_congested(&self) -> bool {
        self.output.len() > self.settings.max_queued_bytes / 2
    }

    /// Whether the peer has so much to read that a world should write it no more state for now.
    pub(crate) fn is_backed_up(&self) -> bool {
        self.output.ready.len() > self.settings.max_queued_bytes / 8
    }

    /// Queues a frame behind all that was made before it.
    pub(super) fn push(&mut self, kind: Kind, id: u64, number: u32, body: &[u8]) {
        self.enqueue(|queue| queue.push(Frame::new(kind, id, number, body)));
    }

    /// Queues a frame that belongs to no request, and so need not wait for those that are held.
    pub(super) fn push_ahead(&mut self, kind: Kind, body: &[u8]) {
        self.output.ready.push(Frame::new(kind, 0, 0, body));
    }

    pub(super) fn enqueue(&mut self, write: impl FnOnce(&mut Queue)) {
        if self.closed().is_none() {
            self.output.enqueue(write);
            self.report_memory();
        }
    }

    /// Refuses a frame that would cost us the connection.
    pub(super) fn check_fits(
        &self,
        kind: Kind,
        id: u64,
        number: u32,
        body: &[u8],
    ) -> Result<(), Status> {
        let len = Frame::new(kind, id, number, body).len() as u64;
        let limit = self.their_hello.max_frame_bytes;
        if limit != 0 && len > limit {
            let reason = format!("a frame of {len} bytes is over the receiver's limit of {limit}");
            return Err(Status::new(Code::TOO_LARGE, reason));
        }
        Ok(())
    }

    /// Ends the connection, and frees all that the peer has not read.
    pub(super) fn drop_reader(&mut self, reason: String) {
        let reason = Status::new(Code::SLOW_READER, reason);
        let is_cut = self.output.is_cut;
        self.discard_output();
        // After half a frame, the peer would take a `Close` for the rest of it.
        if is_cut { self.end(reason) } else { self.close(reason) }
    }

    pub(crate) fn discard_output(&mut self) {
        let barrier = self.output.barrier.take();
        self.output = Output { barrier, taken: self.output.taken, ..Output::default() };
        self.report_memory();
    }
}

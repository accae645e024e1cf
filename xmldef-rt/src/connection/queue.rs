//! Frames on their way out. A large body is shared with its other readers, and never copied whole.

use std::collections::VecDeque;
use std::mem;

use bytes::{Buf, Bytes};

use super::frame::{Frame, Kind};

/// Small frames are gathered into segments of this size, each of which is freed once it is taken.
const SEGMENT_BYTES: usize = 32 << 10;

/// Bytes to be written, in order.
#[derive(Debug, Default)]
pub(super) struct Queue {
    segments: VecDeque<Segment>,
    tail: Vec<u8>,
    /// The bytes of the segments, and this queue's share of their memory.
    segment_bytes: usize,
    segment_memory: usize,
}

#[derive(Debug)]
struct Segment {
    bytes: Bytes,
    memory: usize,
    /// Set for bytes that are still to be cut into `Send` frames.
    pieces: Option<Pieces>,
}

/// How to cut bytes into frames. That is left to whoever takes them, so it costs their maker nothing.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pieces {
    pub route_id: u32,
    pub len: usize,
}

impl Queue {
    pub fn len(&self) -> usize {
        self.segment_bytes + self.tail.len()
    }

    pub fn memory(&self) -> usize {
        self.segment_memory + self.tail.len()
    }

    pub fn push(&mut self, frame: Frame<&[u8]>) {
        frame.write(&mut self.tail);
        if self.tail.len() >= SEGMENT_BYTES {
            self.seal();
        }
    }

    /// Adds a frame whose `body` is kept for `readers` queues in all.
    pub fn push_shared(&mut self, kind: Kind, number: u32, body: &Bytes, readers: usize) {
        Frame::new(kind, 0, number, body).write_header(&mut self.tail);
        self.add(Segment { bytes: body.clone(), memory: body.len() / readers, pieces: None });
    }

    #[cfg(all(feature = "entity", feature = "tokio"))]
    pub fn push_pieces(&mut self, bytes: Bytes, pieces: Pieces, readers: usize) {
        self.add(Segment { memory: bytes.len() / readers, bytes, pieces: Some(pieces) });
    }

    pub fn append(&mut self, other: Self) {
        for segment in other.segments {
            self.add(segment);
        }
        self.tail.extend_from_slice(&other.tail);
        if self.tail.len() >= SEGMENT_BYTES {
            self.seal();
        }
    }

    fn add(&mut self, segment: Segment) {
        self.seal();
        self.segment_bytes += segment.bytes.len();
        self.segment_memory += segment.memory;
        self.segments.push_back(segment);
    }

    fn seal(&mut self) {
        if !self.tail.is_empty() {
            let bytes = Bytes::from(mem::take(&mut self.tail).into_boxed_slice());
            self.add(Segment { memory: bytes.len(), bytes, pieces: None });
        }
    }

    /// Moves bytes to the end of `buffer`, until that holds about `enough`.
    pub fn take(&mut self, buffer: &mut Vec<u8>, enough: usize) {
        while buffer.len() < enough {
            let Some(segment) = self.segments.front_mut() else { return self.take_tail(buffer) };
            let most = segment.pieces.map_or(enough - buffer.len(), |pieces| pieces.len);
            let part = &segment.bytes[..most.min(segment.bytes.len())];
            match segment.pieces {
                Some(pieces) => Frame::new(Kind::Send, 0, pieces.route_id, part).write(buffer),
                None => buffer.extend_from_slice(part),
            }
            let count = part.len();
            segment.bytes.advance(count);
            self.segment_bytes -= count;
            if segment.bytes.is_empty() {
                self.segment_memory -= segment.memory;
                self.segments.pop_front();
            }
        }
    }

    fn take_tail(&mut self, buffer: &mut Vec<u8>) {
        if buffer.is_empty() {
            mem::swap(buffer, &mut self.tail);
        } else {
            buffer.append(&mut self.tail);
        }
        // So that an idle connection stays small.
        if self.tail.capacity() > SEGMENT_BYTES / 4 {
            self.tail = Vec::new();
        }
        if self.segments.capacity() > 0 {
            self.segments = VecDeque::new();
        }
    }
}

//! The stream of a world's packets, which goes ahead of the frames that are held for it.

use std::sync::Arc;

use bytes::Bytes;

use super::Session;
use super::output::Barrier;
use crate::connection::ENTITY_ROUTE;
use crate::connection::frame::{Frame, Kind};
use crate::connection::queue::Pieces;

/// The stream is cut into frames of at most this size, so no packet is too large for one.
const PIECE_BYTES: u64 = 16 << 10;
/// The kind and the route.
const HEADER_BYTES: u64 = 2;

impl Session {
    pub(crate) fn set_barrier(&mut self, barrier: Arc<dyn Barrier>) {
        self.output.barrier = Some(barrier);
    }

    pub(crate) fn has_barrier(&self) -> bool {
        self.output.barrier.is_some()
    }

    pub(crate) fn is_holding(&self) -> bool {
        self.output.is_holding()
    }

    /// Lets out the frames that were held until the barrier had written `count`.
    pub(crate) fn release_through(&mut self, count: u64) {
        self.output.release_through(count);
    }

    pub(crate) fn write_entities(&mut self, bytes: &[u8]) {
        if bytes.len() > self.pieces().len {
            self.write_shared_entities(Bytes::copy_from_slice(bytes), 1);
        } else if !bytes.is_empty() && self.closed().is_none() {
            self.output.ready.push(Frame::new(Kind::Send, 0, ENTITY_ROUTE, bytes));
            self.check_backlog();
        }
    }

    /// Writes `bytes` that are kept once for about so many `readers`.
    pub(crate) fn write_shared_entities(&mut self, bytes: Bytes, readers: usize) {
        if self.closed().is_none() {
            let pieces = self.pieces();
            self.output.ready.push_pieces(bytes, pieces, readers);
            self.check_backlog();
        }
    }

    fn pieces(&self) -> Pieces {
        let len = match self.their_hello.max_frame_bytes {
            0 => PIECE_BYTES,
            limit => limit.saturating_sub(HEADER_BYTES).clamp(1, PIECE_BYTES),
        };
        Pieces { route_id: ENTITY_ROUTE, len: len as usize }
    }

    /// The stream can have no gap, so here a peer that is out of memory must go.
    fn check_backlog(&mut self) {
        self.report_memory();
        let limit = self.memory_limit();
        if self.output.len() > limit {
            self.drop_reader(format!("over {limit} bytes were waiting to be read"));
        } else if self.is_lagging() && self.is_backed_up() && self.is_server_full() {
            self.drop_reader("the server has no memory left for what waits to be read".into());
        }
    }

    fn is_server_full(&self) -> bool {
        let held = self.held(self.output.memory());
        self.memory.room_in_pool(held, self.is_logged_in, &self.settings) == 0
    }
}

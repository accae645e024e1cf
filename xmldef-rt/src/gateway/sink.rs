//! Writing a client's packets to its session, with the frames that were held for them in between.

use std::sync::Arc;

use bytes::Bytes;

use crate::connection::Session;
use crate::entity::world::{Output, Sink};

/// Memory that serves one client after the other.
#[derive(Default)]
pub(super) struct Buffers {
    gathered: Vec<u8>,
    prefix: Vec<u8>,
}

struct SessionSink<'a> {
    session: &'a mut Session,
    /// Small pieces, so that they make one frame.
    gathered: &'a mut Vec<u8>,
}

impl Buffers {
    pub fn write(&mut self, output: &mut Output, session: &mut Session) {
        let mut sink = SessionSink { session, gathered: &mut self.gathered };
        output.write_to(&mut sink, &mut self.prefix);
        sink.flush();
    }
}

impl SessionSink<'_> {
    fn flush(&mut self) {
        self.session.write_entities(self.gathered);
        self.gathered.clear();
    }
}

impl Sink for SessionSink<'_> {
    fn write(&mut self, bytes: &[u8]) {
        self.gathered.extend_from_slice(bytes);
    }

    fn write_shared(&mut self, record: &Arc<[u8]>) {
        self.flush();
        // Each reader has one reference, in its output or by now in its session.
        let readers = Arc::strong_count(record);
        self.session.write_shared_entities(Bytes::from_owner(record.clone()), readers);
    }

    fn interleaves(&self) -> bool {
        self.session.is_holding()
    }

    fn before_call(&mut self, count: u64) {
        self.flush();
        self.session.release_through(count - 1);
    }
}

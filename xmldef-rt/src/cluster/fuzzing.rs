//! What `tests/fuzz` asks of all that a node reads from other nodes. Each check panics at a fault.

use std::time::Duration;

use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::link::Link;
use super::message::Message;
use super::records::{self, FounderRecord, Key, MemberRecord, NodeId, SpaceRecord};
use super::splicer::{Packets, Splicer};
use crate::entity::record::scan::Records;

/// A message that can be read is passed on as it is.
pub fn message(bytes: &[u8]) {
    let Ok(message) = postcard::from_bytes::<Message>(bytes) else { return };
    let written = postcard::to_extend(&message, Vec::new()).unwrap();
    let again: Message = postcard::from_bytes(&written).unwrap();
    assert_eq!(postcard::to_extend(&again, Vec::new()).unwrap(), written);
}

/// Whatever arrives, a link makes up no bytes, and sends only datagrams of its own.
pub fn datagrams(datagrams: &[Vec<u8>]) {
    let mut link = Link::new(1);
    let mut unread = 0;
    for (second, datagram) in (0..).zip(datagrams) {
        let now = Duration::from_secs(second);
        link.push(b"ping").unwrap();
        link.flush(now, |sent| assert_eq!(Link::sender_of(&sent), Some(1)));
        link.receive(Bytes::copy_from_slice(datagram), now);
        unread += datagram.len();
        while let Some(message) = link.next_message() {
            unread = unread.checked_sub(message.len()).unwrap();
        }
    }
}

/// A key of the broker, or its value, is written back with the meaning that it was read with.
pub fn record(bytes: &[u8]) {
    if let Some(key) = str::from_utf8(bytes).ok().and_then(Key::parse) {
        assert_eq!(Key::parse(&key.to_string()), Some(key));
    }
    record_as::<MemberRecord>(bytes);
    record_as::<FounderRecord>(bytes);
    record_as::<SpaceRecord>(bytes);
}

fn record_as<T: Serialize + DeserializeOwned>(bytes: &[u8]) {
    let Some(record) = records::read::<T>(&Key::Founder, bytes) else { return };
    let written = records::write(&record);
    assert_eq!(records::write(&records::read::<T>(&Key::Founder, &written).unwrap()), written);
}

/// A client gets whole packets from the `streams` of two nodes that take turns, and the same ones
/// wherever those are cut.
pub fn packets(streams: &[&[u8]]) {
    let spliced = |piece_len: usize| {
        let mut splicer = Splicer::default();
        let mut packets = [Packets::default(), Packets::default()];
        let mut spliced = Vec::new();
        for (turn, stream) in streams.iter().enumerate() {
            let node = NodeId(turn as u64 % 2);
            splicer.begin_source(NodeId(turn as u64 / 2 % 2));
            for piece in stream.chunks(piece_len) {
                splicer.splice(node, &mut packets[turn % 2], piece, Some(&mut drop), &mut spliced);
            }
        }
        spliced
    };
    let whole = spliced(usize::MAX);
    assert_eq!(spliced(3), whole);
    let mut rest = &whole[..];
    while !rest.is_empty() {
        let (_, len) = Records::first_of(rest).unwrap();
        rest = &rest[len..];
    }
}

//! What nodes send each other: datagrams, messages, the broker's records, and packets for clients.
#![no_main]

use xmldef_fuzz::guild::entities::SCHEMA;
use xmldef_fuzz::{parts, seeds, worlds};
use xmldef_rt::__private::fuzzing;

const RECORDS: [&str; 6] = [
    "data/1/global/a",
    "schema/ab/1",
    "node/00000000000000ff",
    r#"{"protocol":1,"lease":{"secs":1,"nanos":0},"stage":"ready","targets":["a"],"blocks":[1]}"#,
    r#"{"node":1,"run":1,"is_ready":true,"era":1,"era_began":{"secs":1,"nanos":0},"singletons":[{"name":"A","row":1}]}"#,
    r#"{"id":1,"node":1,"is_declared":true,"is_new":true,"run":1}"#,
];

/// A datagram with the right version and length, and small numbers.
fn datagram(part: &[u8]) -> Vec<u8> {
    let [expected, held, number, piece @ ..] = part else { return part.into() };
    let mut datagram = vec![1];
    datagram.extend(2_u64.to_le_bytes());
    datagram.extend(u64::from(*expected).to_le_bytes());
    datagram.extend(u128::from(*held).to_le_bytes());
    datagram.extend(u64::from(*number).to_le_bytes());
    datagram.extend((piece.len() as u32).to_le_bytes());
    datagram.extend(piece);
    datagram
}

fn add_seeds() {
    for variant in 0..16 {
        for filler in 0..8 {
            seeds::add(&[&[0, variant][..], &[filler; 4], &[0; 60]].concat());
        }
    }
    let piece = b"\x01\x00\x00\x02\x00\x00\x00hi";
    seeds::add(&[&[1, 9], &piece[..]].concat());
    seeds::add(&[&[2, 51], &*datagram(piece)].concat());
    for record in RECORDS {
        seeds::add(&[&[3], record.as_bytes()].concat());
    }
    let (mut world, _) = worlds::world_with(&SCHEMA, "Avatar");
    let _ = world.receive(worlds::CLIENT, b"\x00\x07\x01\x01");
    let packet = worlds::tick(&mut world);
    seeds::add(&[&[4, packet.len() as u8], &*packet, &[packet.len() as u8], &*packet].concat());
}

libfuzzer_sys::fuzz_target!(init: add_seeds(), |input: &[u8]| {
    let [choice, bytes @ ..] = input else { return };
    match choice {
        1 => fuzzing::datagrams(&Vec::from_iter(parts(bytes).into_iter().map(datagram))),
        2 => fuzzing::datagrams(&Vec::from_iter(parts(bytes).into_iter().map(Vec::from))),
        3 => fuzzing::record(bytes),
        4 => fuzzing::packets(&parts(bytes)),
        _ => fuzzing::message(bytes),
    }
});

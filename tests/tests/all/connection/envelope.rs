//! The bare envelope.

use xmldef_rt::Packet;
use xmldef_rt::connection::{ByteOrder, Code, Envelope, Width};

#[test]
fn widths_and_byte_order_are_as_configured() {
    let packet = Packet::from_parts(0x0102, b"abc".to_vec());
    for (envelope, expected) in [
        (Envelope::new(Width::U32, Width::U16, ByteOrder::Big), &b"\0\0\x01\x02\0\x03abc"[..]),
        (Envelope::new(Width::U16, Width::U32, ByteOrder::Little), b"\x02\x01\x03\0\0\0abc"),
        (Envelope::new(Width::U16, Width::U8, ByteOrder::Big), b"\x01\x02\x03abc"),
    ] {
        let mut bytes = Vec::new();
        envelope.encode(&packet, &mut bytes).unwrap();
        assert_eq!(bytes, expected);
        assert!((0..bytes.len()).all(|cut| envelope.decode(&bytes[..cut]) == Ok(None)));
        assert_eq!(envelope.decode(&bytes.repeat(2)), Ok(Some((packet.clone(), bytes.len()))));
    }
}

#[test]
fn what_does_not_fit_is_refused_and_never_cut() {
    let narrow = Envelope::new(Width::U8, Width::U8, ByteOrder::Big);
    let mut bytes = Vec::new();
    for packet in [Packet::from_parts(256, Vec::new()), Packet::from_parts(1, vec![0; 256])] {
        assert_eq!(narrow.encode(&packet, &mut bytes).unwrap_err().code(), Code::TOO_LARGE);
    }
    assert!(bytes.is_empty());
    assert_eq!(narrow.with_max_body_bytes(9).decode(&[1, 10]).unwrap_err().code(), Code::TOO_LARGE);
}

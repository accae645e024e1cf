//! The exact bytes of each kind of field, and what is made of unusual ones.

use xmldef_rt::{DecodeErrorKind as Kind, Enum, Message};
use xmldef_tests::features::base::{Color, Defaults, Lists, Point, Rank, Scalars};
use xmldef_tests::features::shapes::{
    Containers, Event, Everything, Optionals, Relay, Tree, event,
};

use crate::support::delimited;

#[track_caller]
fn assert_bytes<M: Message + PartialEq + std::fmt::Debug>(value: M, bytes: &[u8]) {
    assert_eq!(value.encode_to_vec(), bytes);
    assert_eq!(M::decode(bytes), Ok(value));
}

#[track_caller]
fn assert_refused<M: Message + std::fmt::Debug>(bytes: &[u8], kind: Kind, path: &str) {
    let error = M::decode(bytes).unwrap_err();
    assert_eq!((error.kind(), error.path()), (kind, path));
}

#[test]
fn zero_is_left_out_but_negative_zero_is_not() {
    assert_bytes(Scalars::default(), b"");
    assert_bytes(Point { x: 0.0, y: -0.0 }, b"\x15\0\0\0\x80");
}

#[test]
fn encode_appends() {
    let mut buffer = b"head".to_vec();
    Scalars { last: 1, ..Scalars::default() }.encode(&mut buffer);
    assert_eq!(buffer, b"head\xf8\xff\xff\xff\x0f\x01");
}

#[test]
fn absent_reads_as_the_default() {
    let expected = Defaults {
        hp: 100,
        least: i64::MIN,
        most: u64::MAX,
        speed: "3.14159".parse().unwrap(),
        far: f64::NEG_INFINITY,
        alive: true,
        title: r#" a "b" \n 勇者"#.into(),
        key: vec![0, 0xff],
        color: Color::Green,
        zero: 0,
        rank: Rank::Bronze,
    };
    assert_eq!(Defaults::default(), expected);
    let mut reused = Defaults { hp: 1, title: "x".into(), rank: Rank::Silver, ..expected.clone() };
    reused.decode_into(b"").unwrap();
    assert_eq!(reused, expected);
}

#[test]
fn a_field_with_a_default_is_always_written() {
    let zeroed = Defaults {
        hp: 0,
        alive: false,
        title: String::new(),
        color: Color::Red,
        ..Defaults::default()
    };
    assert_eq!(Defaults::decode(&zeroed.encode_to_vec()), Ok(zeroed));
    let bytes = Defaults::default().encode_to_vec();
    assert!(bytes.starts_with(b"\x08\x64") && bytes.ends_with(b"\x48\x01\x58\x0a"));
}

#[test]
fn a_plain_struct_is_always_written_and_merges() {
    assert!(Everything::default().encode_to_vec().starts_with(b"\x0a\0\x12\0"));
    let twice = [delimited(1, b"\x08\x01\x10\x01"), delimited(1, b"\x10\x02")].concat();
    let Scalars { one_int32, one_int64, .. } = Everything::decode(&twice).unwrap().scalars;
    assert_eq!((one_int32, one_int64), (1, 2));
}

#[test]
fn an_optional_is_written_if_set_even_to_nothing() {
    assert_bytes(Optionals::default(), b"");
    let set = Optionals {
        number: Some(0),
        text: Some(String::new()),
        ids: Some(vec![]),
        ..Optionals::default()
    };
    assert_bytes(set, b"\x08\0\x12\0\x2a\0");
}

#[test]
fn lists_are_packed_unless_told_otherwise() {
    let lists = Lists { many_int32: vec![1, 300], unpacked: vec![-1, 1], ..Lists::default() };
    assert_bytes(lists, b"\x0a\x03\x01\xac\x02\xa8\x01\x01\xa8\x01\x02");
}

#[test]
fn a_nested_container_is_field_one_of_a_message() {
    assert_bytes(
        Containers { grid: vec![vec![1], vec![]], ..Containers::default() },
        b"\x2a\x03\x0a\x01\x02\x2a\0",
    );
    assert_bytes(
        Event { kind: Some(event::Kind::Party(vec![7])), ..Event::default() },
        b"\x2a\x03\x0a\x01\x07",
    );
}

#[test]
fn a_map_filled_in_any_order_is_written_in_key_order() {
    let mut entries = [("b".to_owned(), 0), ("\u{10000}".into(), 1), ("\u{ffff}".into(), 2)];
    let expected = b"\x0a\x05\x0a\x01b\x10\0\x0a\x07\x0a\x03\xef\xbf\xbf\x10\x02\x0a\x08\x0a\x04\xf0\x90\x80\x80\x10\x01";
    for _ in 0..2 {
        assert_bytes(
            Containers { by_name: entries.clone().into(), ..Containers::default() },
            expected,
        );
        entries.reverse();
    }
    let mut colors = [7, 0, -9, -1].map(Color::from);
    colors.sort();
    assert_eq!(colors.map(Color::number), [-9, -1, 0, 7]);
}

#[test]
fn an_unknown_enum_number_survives_unless_the_enum_is_closed() {
    assert_bytes(Scalars { color: Color::Unrecognized(7), ..Scalars::default() }, b"\xf8\x7f\x07");
    assert_eq!(Color::Unrecognized(1), Color::Green);
    assert_refused::<Optionals>(b"\x20\x07", Kind::UnknownEnumValue(7), "shapes.Optionals.rank");
}

#[test]
fn a_oneof_keeps_its_last_member_and_merges_the_same_struct() {
    let x = delimited(2, b"\x0d\0\0\x80\x3f");
    let y = delimited(2, b"\x15\0\0\0\x40");
    let kind = |parts: &[&[u8]]| Event::decode(&parts.concat()).unwrap().kind.unwrap();
    assert_eq!(kind(&[&x, &y]), event::Kind::Moved(Point { x: 1.0, y: 2.0 }));
    assert_eq!(kind(&[&x, b"\x20\x05", &y]), event::Kind::Moved(Point { x: 0.0, y: 2.0 }));
    assert_eq!(kind(&[&x, b"\x20\0"]), event::Kind::Score(0));
}

#[test]
fn members_of_a_oneof_are_written_in_id_order_among_the_fields() {
    assert_bytes(
        Event { time: 1, kind: Some(event::Kind::Joined("a".into())), mark: None },
        b"\x0a\x01a\x18\x01",
    );
    assert_bytes(
        Event { time: 1, kind: Some(event::Kind::Score(2)), mark: None },
        b"\x18\x01\x20\x02",
    );
}

#[test]
fn a_struct_that_holds_itself_is_boxed_only_where_it_must_be() {
    let tree = Tree {
        next: Some(Box::new(Tree::default())),
        children: vec![Tree::default()],
        ..Tree::default()
    };
    assert_bytes(tree, b"\x0a\0\x12\0");
}

#[test]
fn unknown_fields_are_skipped_or_kept() {
    let bytes = b"\x0a\x01a\x10\x05\x1b\x08\x01\x1c\x25abcd";
    let mut relay = Relay::decode(bytes).unwrap();
    assert_eq!(relay.encode_to_vec(), b"\x10\x05\x0a\x01a\x1b\x08\x01\x1c\x25abcd");
    relay.decode_into(b"").unwrap();
    assert_eq!(relay, Relay::default());
    assert_eq!(Point::decode(&bytes[5..]), Ok(Point::default()));
}

#[test]
fn errors_name_the_field_path() {
    let bad_item = delimited(2, &[delimited(14, b"ok"), delimited(14, b"\xff")].concat());
    assert_refused::<Everything>(
        &bad_item,
        Kind::InvalidUtf8,
        "shapes.Everything.lists.many_string[1]",
    );
    let bad_value = delimited(1, b"\x0a\x01k\x10\x80");
    assert_refused::<Containers>(&bad_value, Kind::Truncated, r#"shapes.Containers.by_name["k"]"#);
    assert_refused::<Lists>(
        &delimited(18, b"\x01\x80\x02"),
        Kind::OutOfRange(256),
        "base.Lists.many_uint8[1]",
    );
    assert_refused::<Scalars>(b"\x80\x01\x81\x02", Kind::OutOfRange(-129), "base.Scalars.one_int8");
    assert_refused::<Point>(b"\x08\x01", Kind::WrongWireType, "base.Point.x");
    assert_refused::<Point>(b"\0", Kind::InvalidTag, "base.Point");
}

#[test]
fn a_failed_decode_into_leaves_the_default_value() {
    let mut point = Point { x: 1.0, y: 2.0 };
    assert!(point.decode_into(b"\x0d\0\0\x80\x3f\x15").is_err());
    assert_eq!(point, Point::default());
}

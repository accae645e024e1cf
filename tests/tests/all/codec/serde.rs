//! The JSON form.

use serde_json::{from_str, from_value, json, to_string, to_value};
use xmldef_rt::Message;
use xmldef_tests::features::base::{Color, Defaults, Point, Scalars};
use xmldef_tests::features::shapes::{Containers, Event, Everything, Optionals, Tree, event};

use crate::support::random::Messages;
use crate::support::test_schema;

#[test]
fn random_messages_survive_text_and_binary_formats() {
    let descriptor = test_schema("features");
    let mut messages = Messages::new(&descriptor, Everything::FULL_NAME, 4);
    for _ in 0..300 {
        let value = Everything::decode(&messages.valid()).unwrap();
        let via_text: Everything = from_str(&to_string(&value).unwrap()).unwrap();
        let via_tree: Everything = from_value(to_value(&value).unwrap()).unwrap();
        let via_binary: Everything =
            postcard::from_bytes(&postcard::to_allocvec(&value).unwrap()).unwrap();
        for copy in [via_text, via_tree, via_binary] {
            assert_eq!(copy.encode_to_vec(), value.encode_to_vec());
        }
    }
}

#[test]
fn every_field_is_written_but_unset_ones() {
    assert_eq!(
        to_string(&Defaults::default()).unwrap(),
        concat!(
            r#"{"hp":100,"least":-9223372036854775808,"most":18446744073709551615,"speed":3.14159,"far":"-Infinity","#,
            r#""alive":true,"title":" a \"b\" \\n 勇者","key":"AP8=","color":"Green","zero":0,"rank":"Bronze"}"#,
        )
    );
    assert_eq!(
        to_value(Optionals { number: Some(0), ..Optionals::default() }).unwrap(),
        json!({ "number": 0 })
    );
    let event = Event { time: 1, kind: Some(event::Kind::Score(2)), mark: None };
    assert_eq!(to_value(event).unwrap(), json!({ "time": 1, "score": 2 }));
    let by_color = [(Color::Green, "a".into()), (Color::Unrecognized(7), "b".into())].into();
    let containers = to_value(Containers { by_color, ..Containers::default() }).unwrap();
    assert_eq!(containers["by_color"], json!({ "Green": "a", "7": "b" }));
}

#[test]
fn missing_keys_are_defaults_and_numbers_may_be_strings() {
    let read: Defaults =
        from_value(json!({ "most": "9007199254740993", "hp": 5.0, "color": -1, "speed": "2.5" }))
            .unwrap();
    assert_eq!(
        read,
        Defaults {
            most: (1 << 53) + 1,
            hp: 5,
            color: Color::Below,
            speed: 2.5,
            ..Defaults::default()
        }
    );
    assert_eq!(from_value::<Optionals>(json!({ "text": null })).unwrap(), Optionals::default());
}

#[test]
fn faults_are_refused_with_their_place() {
    let fault = |json: &str| from_str::<Everything>(json).unwrap_err().to_string();
    assert!(fault(r#"{"tre":{}}"#).starts_with("unknown field `tre`"));
    assert!(
        fault(r#"{"tree":{"label":"a","label":"b"}}"#).starts_with("tree: duplicate field `label`")
    );
    assert!(
        fault(r#"{"lists":{"many_uint8":[1,256]}}"#)
            .starts_with("lists: many_uint8: [1]: invalid value: 256")
    );
    assert!(
        fault(r#"{"events":[{"joined":"a","score":1}]}"#)
            .contains("more than one member of the oneof `kind`")
    );
    assert!(fault(r#"{"defaults":{"rank":7}}"#).starts_with("defaults: rank: invalid value: 7"));
    assert!(
        fault(r#"{"containers":{"by_color":{"1":"a","Green":"b"}}}"#)
            .contains("duplicate key Green")
    );
    assert!(from_str::<Scalars>(r#"{"one_uint64":1e19}"#).is_err());
    assert!(from_str::<Point>(r#"{"x":1e39}"#).is_err());
}

#[test]
fn nesting_has_the_codecs_limit() {
    let nested = |depth| (0..depth).fold(json!({}), |inner, _| json!({ "next": inner }));
    assert!(from_value::<Tree>(nested(100)).is_ok());
    assert!(
        from_value::<Tree>(nested(101))
            .unwrap_err()
            .to_string()
            .ends_with("deeper than the depth limit")
    );
}

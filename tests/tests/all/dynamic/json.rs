//! The JSON form, and bodies by route.

use serde_json::json;
use xmldef_rt::Message;
use xmldef_rt::dynamic::CodecError;
use xmldef_tests::features::{routes, shapes};

use super::{features, ty};
use crate::support::random::Messages;

#[test]
fn it_is_that_of_the_generated_code_both_ways() {
    let codec = features();
    let ty = codec.message_type("shapes.Everything").unwrap();
    let mut messages = Messages::new(codec.registry().descriptor(), "shapes.Everything", 4);
    for _ in 0..100 {
        let bytes = messages.valid();
        let theirs = serde_json::to_string(&shapes::Everything::decode(&bytes).unwrap()).unwrap();
        let ours = ty.decode(&bytes).unwrap();
        assert_eq!(ours.to_json(), serde_json::from_str::<serde_json::Value>(&theirs).unwrap());
        let read: shapes::Everything = serde_json::from_str(&ours.to_string()).unwrap();
        assert_eq!(ty.parse_json(&theirs).unwrap().encode_to_vec(), read.encode_to_vec());
        assert_eq!(ty.read_json(&ours.to_json()).unwrap().encode_to_vec(), read.encode_to_vec());
    }
}

#[test]
fn an_error_names_the_place_and_the_cause() {
    let ty = ty("shapes.Everything");
    for (json, place, cause) in [
        (r#"{"scalrs":{}}"#, "", "there is no field \"scalrs\"; did you mean `scalars`?"),
        (r#"{"scalars":{"one_uint8":256}}"#, ".scalars.one_uint8", "256 is out of range for uint8"),
        (r#"{"scalars":{"one_int32":1.5}}"#, ".scalars.one_int32", "expected an integer"),
        (r#"{"scalars":{"color":"green"}}"#, ".scalars.color", "did you mean `Green`?"),
        (r#"{"defaults":{"rank":11}}"#, ".defaults.rank", "11 is no item of the closed enum"),
        (r#"{"lists":{"points":[{},{"x":true}]}}"#, ".lists.points[1].x", "expected a number"),
        (
            r#"{"containers":{"by_name":{"a":null}}}"#,
            ".containers.by_name[\"a\"]",
            "expected an integer",
        ),
        (
            r#"{"containers":{"by_id":{"1":{},"01":{}}}}"#,
            ".containers.by_id",
            "the key 1 is given twice",
        ),
        (r#"{"events":[{"score":1,"joined":""}]}"#, ".events[0]", "are in the oneof `kind`"),
        (r#"{"events":[{"kind":{}}]}"#, ".events[0]", "such as `joined`"),
        (r#"{"tree":{},"tree":{}}"#, "", "given twice"),
        (r#""CgA=""#, "", "expected an object of type shapes.Everything"),
        ("{} {}", "", "trailing characters"),
    ] {
        let error = ty.parse_json(json).unwrap_err();
        assert_eq!(error.path(), format!("shapes.Everything{place}"));
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn fields_are_read_and_set_by_name() {
    let mut event = ty("shapes.Event").default_message();
    assert_eq!(
        (event.get("time"), event.get("score"), event.get("nope")),
        (Some(json!(0)), None, None)
    );
    event.set("score", &json!(7)).unwrap();
    event.set("moved", &json!({ "x": 0.1 })).unwrap();
    event.set("joined", &json!(null)).unwrap();
    assert!(event.set("time", &json!(-1)).is_err());
    assert_eq!(event.to_json(), json!({ "moved": { "x": 0.1, "y": 0.0 }, "time": 0 }));
}

#[test]
fn a_body_keeps_its_method_and_takes_only_its_own_type() {
    let codec = features();
    let bytes = codec.encode_json(routes::TEST_NOTIFY, &json!({ "x": 1 })).unwrap();
    let body = codec.decode(routes::TEST_NOTIFY, &bytes).unwrap();
    assert_eq!((&*body.method().full_name, body.schema_name()), ("Test.notify", "Test.notify"));
    assert_eq!(
        body.to_string(),
        r#"{"__xmldef_method":"Test.notify","__xmldef_route_id":2,"__xmldef_schema_name":"Test.notify","x":1.0,"y":0.0}"#
    );
    assert_eq!(codec.encode_json(routes::TEST_NOTIFY, &body.to_json()).unwrap(), bytes);
    assert_eq!(features().encode(routes::TEST_NOTIFY, &body.message).unwrap(), bytes);

    let wrong = codec.encode(routes::TEST_ECHO, &body.message).unwrap_err();
    assert_eq!(wrong.to_string(), "the route carries `shapes.Everything`, not `base.Point`");
    assert_eq!(codec.decode(4, &[]).unwrap_err(), CodecError::UnknownRoute(4));
    assert_eq!(
        codec.decode_reply(routes::TEST_NOTIFY, &[]).unwrap_err(),
        CodecError::NoReply("Test.notify".into())
    );
    assert_eq!(
        codec.decode_reply(routes::TEST_WATCH, &[]).unwrap().message.message_type().full_name(),
        "shapes.Event"
    );
}

#[test]
fn an_enum_error_is_its_name() {
    let codec = features();
    let rank = codec.error_type(routes::TEST_ECHO).unwrap();
    let bytes = rank.read_json(&json!("Silver")).unwrap().encode_to_vec();
    assert_eq!(bytes, xmldef_tests::features::base::Rank::Silver.encode_to_vec());
    assert_eq!(rank.decode(&[]).unwrap().to_json(), "Bronze");
}

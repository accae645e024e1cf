//! The documented renames.

use xmldef_rt::{Enum, Message};
use xmldef_tests::awkward::{core, routes, routes_, self_, r#type};

#[test]
#[allow(deprecated)]
fn keywords_and_generated_names_are_usable() {
    let keywords = r#type::Keywords {
        r#type: core::Result::Self_,
        self_: 2,
        r#gen: 3,
        end: 4,
        class: 5,
        crate_: 6,
        r#async: 7,
        unknown_fields_: 8,
        room_id: 9,
        private: 10,
        ..Default::default()
    };
    let json = serde_json::to_value(&keywords).unwrap();
    assert_eq!(
        (&json["type"], &json["self"], &json["roomId"]),
        (&"Self".into(), &2.into(), &9.into())
    );
    let held = routes_::Routes { keywords };
    assert_eq!(routes_::Routes::decode(&held.encode_to_vec()), Ok(held));

    assert_eq!(core::Result::Unrecognized_.name(), Some("Unrecognized"));
    assert_eq!(core::Result::LoudName.name(), Some("LOUD_NAME"));
    assert_eq!(core::Rt { rt: Some(core::rt_::Rt::Only(true)) }.encode_to_vec(), [8, 1]);
    assert!(core::Self_::default().nan.is_nan());
    assert_eq!((routes::AVATAR_MOVE, routes::A_B, routes::AB), (1, 2, 3));
    assert_eq!(<routes::AB_ as xmldef_rt::route::Route>::FULL_NAME, "A.b");
}

#[test]
fn a_default_stays_text() {
    assert_eq!(self_::Documented::default().d, "\u{202e}\"}{\n");
}

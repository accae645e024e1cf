//! The dynamic codec and the engines' encodings. The static codec's own tests cover serde.

use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};
use xmldef_rt::engine::{EngineMember, MemberId};
use xmldef_rt::{DecodeErrorKind, Message};

use crate::features::DESCRIPTOR;
use crate::features::shapes::Everything;
use crate::realm::entities::avatar;
use crate::support::random::Messages;

#[test]
fn the_dynamic_codec_agrees_with_the_static_one() {
    let codec = XmldefBodyCodec::new(&DescriptorRegistry::from_bytes(DESCRIPTOR).unwrap());
    let everything = codec.message_type(Everything::FULL_NAME).unwrap();
    let mut messages = Messages::new(codec.registry().descriptor(), Everything::FULL_NAME, 3);
    for _ in 0..50 {
        for bytes in [messages.valid(), messages.mutated()] {
            let typed = Everything::decode(&bytes).map(|message| message.encode_to_vec());
            let dynamic = everything.decode(&bytes).map(|message| message.encode_to_vec());
            assert_eq!(dynamic.map_err(|error| error.kind()), typed.map_err(|error| error.kind()));
        }
        let json = everything.decode(&messages.valid()).unwrap().to_string();
        assert_eq!(everything.parse_json(&json).unwrap().to_string(), json);
    }
}

#[test]
fn an_engines_bytes_are_written_and_read() {
    let id = MemberId::Server(avatar::ids::cell::SAY.id);
    let call = avatar::CellCall::Say(avatar::cell::Say { arg0: "hi".into() });
    assert_eq!(call.encode_engine().unwrap(), b"\x02\0\0\0hi");
    assert_eq!(avatar::CellCall::decode_engine(id, b"\x02\0\0\0hi").unwrap(), call);
    let too_long = avatar::CellCall::decode_engine(id, b"\xff\xff\xff\xffhi");
    assert_eq!(too_long.unwrap_err().kind(), DecodeErrorKind::Truncated);
}

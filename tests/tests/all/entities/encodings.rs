use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};
use xmldef_rt::engine::{EngineMember, EngineValue, MemberId};
use xmldef_rt::{DecodeErrorKind, Member};
use xmldef_tests::keep::entities::types::{Mailbox, Weapon};
use xmldef_tests::keep::entities::{guard, vault};
use xmldef_tests::realm::entities::{avatar, ledger};

use crate::support::random::Messages;
use crate::support::test_schema;

/// The static and the dynamic codec agree in both encodings, on values and on damaged bytes.
fn agree<P: EngineMember + std::fmt::Debug>(schema: &str, entity: &str) {
    let descriptor = test_schema(schema);
    let codec = XmldefBodyCodec::for_engine(&DescriptorRegistry::new(descriptor.clone()).unwrap());
    let mut values = Messages::of_properties(&descriptor, 5);
    let mut rng = fastrand::Rng::with_seed(5);
    for property in &descriptor.entities.as_ref().unwrap().find(entity).unwrap().properties {
        let name = &property.field.name;
        let id = MemberId::Server(property.engine_ids.unwrap().id);
        let ty = codec.member_type(&format!("{entity}.{name}")).unwrap();
        for _ in 0..100 {
            let bytes = values.property(&property.field);
            let typed = P::decode(name, &bytes).unwrap();
            let dynamic = ty.decode(&bytes).unwrap();
            assert_eq!(typed.encode_to_vec(), dynamic.encode_to_vec(), "{typed:?}");
            assert_eq!(typed.encode_engine(), dynamic.encode_engine(), "{typed:?}");
            let Ok(mut engine) = typed.encode_engine() else { continue };
            assert_eq!(
                P::decode_engine(id, &engine).unwrap().encode_to_vec(),
                typed.encode_to_vec()
            );

            let at = rng.usize(..engine.len());
            engine[at] = rng.u8(..);
            let typed = P::decode_engine(id, &engine);
            let dynamic = ty.decode_engine(&engine);
            assert_eq!(typed.is_ok(), dynamic.is_ok(), "{name} {engine:x?}");
            if let (Ok(typed), Ok(dynamic)) = (typed, dynamic) {
                assert_eq!(typed.encode_engine().unwrap(), engine);
                assert_eq!(dynamic.encode_engine().unwrap(), engine);
            }
        }
    }
}

#[test]
fn static_and_dynamic_agree() {
    agree::<avatar::Property>("realm", "Avatar");
    agree::<ledger::Property>("realm", "Ledger");
    agree::<guard::Property>("keep", "Guard");
}

#[test]
fn kbengine_s_bytes() {
    let title = avatar::Property::Title(b"\xbd\xa3".into());
    assert_eq!(title.encode_engine().unwrap(), b"\xbd\xa3\0");
    let alias = MemberId::Client(avatar::ids::property::TITLE.client_id.unwrap());
    assert_eq!(avatar::Property::decode_engine(alias, b"\xbd\xa3\0").unwrap(), title);

    let mut stream = &b"\x01\0\0\0ahi"[..];
    let call =
        avatar::CellCall::take_engine(MemberId::Server(avatar::ids::cell::SAY.id), &mut stream);
    assert_eq!((call.unwrap().name(), stream), ("say", &b"hi"[..]));

    let cut = avatar::Property::Title("a\0b".into()).encode_engine().unwrap_err();
    assert_eq!(cut.path(), "Avatar.title");
    let unknown = avatar::Property::decode_engine(MemberId::Server(999), &[]).unwrap_err();
    assert_eq!(unknown.kind(), DecodeErrorKind::UnknownMember);
    assert_eq!(unknown.path(), "Avatar[Server(999)]");
}

#[test]
fn bigworld_s_bytes() {
    let axe = Weapon { kind: "axe".into(), edges: vec![1, -1] };
    let rack = guard::Property::Rack(vec![None, Some(axe.clone())]);
    assert_eq!(rack.encode_engine().unwrap(), b"\x02\0\x01\x03axe\x01\0\xff\xff");
    assert_eq!(guard::Property::decode("rack", &rack.encode_to_vec()).unwrap(), rack);

    let address = Mailbox { entity_id: 1, ip: 0x7f00_0001, port: 0x1234, kind_and_type: 2 };
    assert_eq!(address.encode_engine().unwrap(), b"\x01\0\0\0\x7f\0\0\x01\x12\x34\x02\0");
    assert_eq!(vault::base::returns::Deposit { balance: 1 }.encode_engine().unwrap().len(), 8);

    let (id, sub_id) = guard::ids::cell::ARM.message_id.unwrap();
    let call = guard::CellCall::decode_engine(MemberId::Message(id, sub_id), &[0]).unwrap();
    assert_eq!(call, guard::CellCall::Arm(guard::cell::Arm { weapon: None }));

    let short = guard::Property::Hand(Some(Weapon { edges: vec![1], ..axe }));
    assert_eq!(short.encode_engine().unwrap_err().path(), "Guard.hand.edges");
    assert_eq!(short.validate().unwrap_err().path(), "hand.edges");
}

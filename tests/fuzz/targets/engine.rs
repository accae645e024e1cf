//! The engines' decoders, static and dynamic. What decodes must encode to the same bytes.
#![no_main]

use std::sync::LazyLock;

use xmldef_fuzz::keep::{self, entities::guard};
use xmldef_fuzz::realm::{
    self,
    entities::{avatar, ledger},
};
use xmldef_rt::dynamic::XmldefBodyCodec;
use xmldef_rt::engine::{EngineMember, MemberId};

static CODECS: LazyLock<[XmldefBodyCodec; 2]> =
    LazyLock::new(|| [realm::DESCRIPTOR, keep::DESCRIPTOR].map(xmldef_fuzz::codec));

fn check<P: EngineMember>(codec: &XmldefBodyCodec, choice: u8, bytes: &[u8]) {
    let (name, ids) = P::MEMBERS[usize::from(choice) % P::MEMBERS.len()];
    let typed = P::decode_engine(MemberId::Server(ids.unwrap().id), bytes)
        .map(|member| member.encode_engine().unwrap());
    let dynamic = codec.member_type(&format!("{}.{name}", P::OWNER)).unwrap().decode_engine(bytes);
    assert_eq!(
        typed.as_ref().ok(),
        dynamic.map(|member| member.encode_engine().unwrap()).ok().as_ref()
    );
    assert!(typed.is_err() || typed.unwrap() == bytes);
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let [choice, bytes @ ..] = input {
        check::<avatar::Property>(&CODECS[0], *choice, bytes);
        check::<ledger::Property>(&CODECS[0], *choice, bytes);
        check::<guard::Property>(&CODECS[1], *choice, bytes);
        check::<guard::CellCall>(&CODECS[1], *choice, bytes);
    }
});

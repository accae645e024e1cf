//! The program that Google's conformance runner drives, over standard input and output.
//!
//! `XMLDEF_CODEC` picks the codec on trial: `dynamic`, `lua`, or else the static one.
//! `XMLDEF_IMPORTED` names the `descriptor.bin` of an import of Google's schema, for the first two to use.

use std::io::{self, Read, Write};

use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};
use xmldef_rt::lua::{decode_table, encode_table, mlua::Lua};
use xmldef_rt::{Limits, Message};
use xmldef_tests::conformance::DESCRIPTOR;
use xmldef_tests::conformance::proto3::AllTypes;
use xmldef_tests::conformance::runner::response::Outcome;
use xmldef_tests::conformance::runner::{Format, Request, Response};

const MESSAGE_TYPE: &str = "protobuf_test_messages.proto3.TestAllTypesProto3";

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result {
    let ty = match std::env::var("XMLDEF_IMPORTED") {
        Ok(path) => {
            let registry = DescriptorRegistry::load(path)?;
            let mut types = registry.descriptor().types.iter();
            let imported = types.find(|ty| ty.name() == "TestAllTypesProto3");
            imported.and_then(|ty| XmldefBodyCodec::new(&registry).message_type(&ty.full_name))
        }
        Err(_) => {
            let registry = DescriptorRegistry::from_bytes(DESCRIPTOR)?;
            XmldefBodyCodec::new(&registry).message_type(AllTypes::FULL_NAME)
        }
    };
    let ty = ty.ok_or("the schema lacks the type")?;
    let lua = Lua::new();
    // One value serves every test, so `decode_into` is on trial as well.
    let mut message = AllTypes::default();
    match std::env::var("XMLDEF_CODEC").as_deref() {
        Ok("dynamic") => serve(|bytes| Ok(ty.decode(bytes)?.encode_to_vec())),
        Ok("lua") => {
            serve(|bytes| Ok(encode_table(&ty, &decode_table(&lua, &ty, bytes, Limits::DEFAULT)?)?))
        }
        _ => serve(|bytes| Ok(message.decode_into(bytes).map(|()| message.encode_to_vec())?)),
    }
}

fn serve(mut round_trip: impl FnMut(&[u8]) -> Result<Vec<u8>>) -> Result {
    let mut input = io::stdin().lock();
    let mut output = io::stdout().lock();
    let mut length = [0; 4];
    while input.read_exact(&mut length).is_ok() {
        let mut frame = vec![0; u32::from_le_bytes(length).try_into()?];
        input.read_exact(&mut frame)?;
        let request = Request::decode(&frame)?;
        let is_ours =
            request.message_type == MESSAGE_TYPE && request.output_format == Format::Protobuf;
        let outcome = match request.binary.filter(|_| is_ours).map(|bytes| round_trip(&bytes)) {
            None => Outcome::Skipped("only proto3 in binary".into()),
            Some(Ok(bytes)) => Outcome::Binary(bytes),
            Some(Err(error)) => Outcome::ParseError(error.to_string()),
        };
        let frame = Response { outcome: Some(outcome) }.encode_to_vec();
        output.write_all(&u32::try_from(frame.len())?.to_le_bytes())?;
        output.write_all(&frame)?;
        output.flush()?;
    }
    Ok(())
}

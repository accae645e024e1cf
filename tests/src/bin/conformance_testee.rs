//! The program that Google's conformance runner drives, over standard input and output.

use std::error::Error;
use std::io::{self, Read, Write};

use xmldef_rt::Message;
use xmldef_tests::conformance::proto3::AllTypes;
use xmldef_tests::conformance::runner::response::Outcome;
use xmldef_tests::conformance::runner::{Format, Request, Response};

const MESSAGE_TYPE: &str = "protobuf_test_messages.proto3.TestAllTypesProto3";

fn main() -> Result<(), Box<dyn Error>> {
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    // One value serves every test, so `decode_into` is on trial as well.
    let mut message = AllTypes::default();
    let mut length = [0; 4];
    while input.read_exact(&mut length).is_ok() {
        let mut frame = vec![0; u32::from_le_bytes(length).try_into()?];
        input.read_exact(&mut frame)?;
        let outcome = run(Request::decode(&frame)?, &mut message);
        let frame = Response { outcome: Some(outcome) }.encode_to_vec();
        output.write_all(&u32::try_from(frame.len())?.to_le_bytes())?;
        output.write_all(&frame)?;
        output.flush()?;
    }
    Ok(())
}

fn run(request: Request, message: &mut AllTypes) -> Outcome {
    let is_ours = request.message_type == MESSAGE_TYPE && request.output_format == Format::Protobuf;
    let Some(bytes) = request.binary.filter(|_| is_ours) else {
        return Outcome::Skipped("only proto3 in binary".into());
    };
    match message.decode_into(&bytes) {
        Ok(()) => Outcome::Binary(message.encode_to_vec()),
        Err(error) => Outcome::ParseError(error.to_string()),
    }
}

//! Reading standard input.

use std::io::{self, Read};

use crate::failure::Failure;
use crate::print;

/// Prints what `convert` makes of each line. An error says which line it is about.
pub fn each_line(convert: impl Fn(&str) -> Result<String, Failure>) -> Result<(), Failure> {
    for (line, number) in text()?.lines().zip(1..) {
        match convert(line.trim()) {
            Err(Failure::Input(fault)) => {
                return Err(Failure::Input(format!("line {number} of the input: {fault}")));
            }
            converted => print(converted?)?,
        }
    }
    Ok(())
}

pub fn bytes() -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let read = io::stdin().read_to_end(&mut bytes);
    read.map(|_| bytes).map_err(|error| Failure::Input(format!("cannot read the input: {error}")))
}

/// The input as UTF-8 or, after a BOM, as UTF-16.
pub fn text() -> Result<String, Failure> {
    let bytes = bytes()?;
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        return Err(Failure::Input(format!("the input is not valid {}", encoding.name())));
    }
    Ok(text.into_owned())
}

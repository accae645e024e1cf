//! The two stored forms: `descriptor.debug.json` and `descriptor.bin`.

use std::fmt;
use std::path::Path;

use hmac_sha256::Hash as Sha256;
use serde::Deserialize;

use crate::model::Descriptor;
use crate::packed::Packed;
use crate::verify;

const MAGIC: &[u8; 8] = b"XMLDEF\0\x1a";
/// The binary format whose contents are the descriptor's JSON.
const PLAIN_VERSION: u32 = 1;
/// The binary format whose contents are a [`Packed`] descriptor's JSON.
const PACKED_VERSION: u32 = 2;
const CHECKSUM_LEN: usize = 32;

/// Why a descriptor was refused. The text names the key or declaration at fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadError(String);

impl Descriptor {
    /// Reads either stored form, and checks that its contents hold together.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        let descriptor = match bytes.strip_prefix(MAGIC) {
            Some(binary) => parse_binary(binary),
            None => parse(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)),
        };
        descriptor.map_err(LoadError)?.checked()
    }

    /// Reads a `descriptor.debug.json` or a `descriptor.bin`, and checks it. An error names the path.
    pub fn from_file(path: &Path) -> Result<Self, LoadError> {
        let bytes = std::fs::read(path).map_err(|error| LoadError(error.to_string()));
        let loaded = bytes.and_then(|bytes| Self::from_bytes(&bytes));
        loaded.map_err(|LoadError(fault)| LoadError(format!("{}: {fault}", path.display())))
    }

    /// Sorts and checks a descriptor that was made in memory, as if it came from a file.
    pub fn checked(mut self) -> Result<Self, LoadError> {
        self.sort();
        verify::descriptor(&self).map_err(LoadError)?;
        Ok(self)
    }

    /// The contents of `descriptor.debug.json`.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string") + "\n"
    }

    /// The contents of `descriptor.bin`: magic, format version, checksum, compact JSON.
    ///
    /// A member that several entities have is written once.
    pub fn to_binary(&self) -> Vec<u8> {
        let (version, json) = match Packed::new(self) {
            Some(packed) => (PACKED_VERSION, serde_json::to_vec(&packed)),
            None => (PLAIN_VERSION, serde_json::to_vec(self)),
        };
        let json = json.expect("every key is a string");
        [MAGIC.as_slice(), &version.to_le_bytes(), &Sha256::hash(&json), &json].concat()
    }
}

fn parse_binary(binary: &[u8]) -> Result<Descriptor, String> {
    let cut_short = || String::from("the file is cut short");
    let (version, rest) = binary.split_first_chunk().ok_or_else(cut_short)?;
    let version = u32::from_le_bytes(*version);
    if version != PLAIN_VERSION && version != PACKED_VERSION {
        return Err(format!(
            "its binary format version is {version}; this xmldef reads {PLAIN_VERSION} and {PACKED_VERSION}"
        ));
    }
    let (checksum, json) = rest.split_at_checked(CHECKSUM_LEN).ok_or_else(cut_short)?;
    if Sha256::hash(json) != *checksum {
        return Err("the checksum does not match: the file is damaged or cut short".into());
    }
    if version == PLAIN_VERSION {
        return parse(json);
    }
    let packed: Packed = serde_json::from_slice(json).map_err(|error| error.to_string())?;
    let descriptor = packed.unpack()?;
    check_format(&descriptor.format)?;
    Ok(descriptor)
}

fn parse(json: &[u8]) -> Result<Descriptor, String> {
    #[derive(Deserialize)]
    struct Header {
        format: String,
    }

    // The format comes first, as another one may have any keys.
    let Header { format } = serde_json::from_slice(json).map_err(|error| {
        if error.is_data() {
            error.to_string()
        } else {
            format!("it is neither a descriptor.bin nor JSON in UTF-8: {error}")
        }
    })?;
    check_format(&format)?;
    serde_json::from_slice(json).map_err(|error| error.to_string())
}

fn check_format(format: &str) -> Result<(), String> {
    if format != Descriptor::FORMAT {
        return Err(format!("its `format` is {format:?}, not {:?}", Descriptor::FORMAT));
    }
    Ok(())
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "invalid descriptor: {}", self.0)
    }
}

impl std::error::Error for LoadError {}

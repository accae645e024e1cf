//! Bytes to text: by the BOM, else by the declared encoding, else as UTF-8.

use encoding_rs::{Encoding, UTF_8};
use quick_xml::Reader;
use quick_xml::events::Event;

/// A declaration is plain ASCII, and far shorter than this.
const DECLARATION_BYTES: usize = 512;

pub(super) struct Decoded {
    /// With every line break as `\n`.
    pub text: String,
    /// The encoding, if some bytes did not fit it and became U+FFFD.
    pub misfit: Option<&'static str>,
    /// The declared encoding, if there is none of that name.
    pub unknown_label: Option<String>,
}

pub(super) fn decode(bytes: &[u8]) -> Decoded {
    let label = declared_label(bytes);
    let declared =
        label.as_ref().and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    // A file whose declaration can be read as ASCII is not UTF-16, whatever it says.
    let (text, used, had_errors) = declared.map_or(UTF_8, Encoding::output_encoding).decode(bytes);
    Decoded {
        text: text.replace("\r\n", "\n").replace('\r', "\n"),
        misfit: had_errors.then(|| used.name()),
        unknown_label: label.filter(|_| declared.is_none()),
    }
}

fn declared_label(bytes: &[u8]) -> Option<String> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(DECLARATION_BYTES)]);
    match Reader::from_str(head.trim_ascii_start()).read_event().ok()? {
        Event::Decl(declaration) => Some(declaration.encoding()?.ok()?.into_owned()),
        _ => None,
    }
}

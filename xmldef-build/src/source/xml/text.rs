//! Bytes to text: by the BOM, else by the declared encoding, else as UTF-8.

use encoding_rs::{Encoding, UTF_8};
use quick_xml::Reader;
use quick_xml::events::Event;

use crate::source::Span;
use crate::source::diagnostic::Report;

/// A declaration is plain ASCII, and far shorter than this.
const DECLARATION_BYTES: usize = 512;

/// How the binary XML of BigWorld's clients starts.
const PACKED_MAGIC: &[u8] = b"\x45\x4E\xA1\x62";

pub(crate) struct Decoded {
    /// With every line break as `\n`.
    pub text: String,
    /// The file's, or UTF-8 if that is UTF-16.
    pub encoding: &'static Encoding,
    /// The encoding, if some bytes did not fit it and became U+FFFD.
    pub misfit: Option<&'static str>,
    /// The declared encoding, if there is none of that name.
    pub unknown_label: Option<String>,
    /// Whether the file is BigWorld's packed XML, and so has no text.
    pub is_packed: bool,
}

pub(crate) fn decode(bytes: &[u8]) -> Decoded {
    let is_packed = bytes.starts_with(PACKED_MAGIC);
    let bytes = if is_packed { &[] } else { bytes };
    let label = declared_label(bytes);
    let declared =
        label.as_ref().and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    // A file whose declaration can be read as ASCII is not UTF-16, whatever it says.
    let (text, used, had_errors) = declared.map_or(UTF_8, Encoding::output_encoding).decode(bytes);
    Decoded {
        text: text.replace("\r\n", "\n").replace('\r', "\n"),
        encoding: used.output_encoding(),
        misfit: had_errors.then(|| used.name()),
        unknown_label: label.filter(|_| declared.is_none()),
        is_packed,
    }
}

/// Whether the text is worth parsing. If it is not, that is reported.
pub(crate) fn check_encoding(decoded: &Decoded, file: Span, report: &mut Report) -> bool {
    if decoded.is_packed {
        let path = report.sources.file(file).path.display();
        let fault = format!("`{path}` is BigWorld's packed XML, a binary format");
        report
            .error(file, fault)
            .help("unpack the project's `.def` and `.xml` files to text XML, or take them from its sources");
    } else if let Some(label) = &decoded.unknown_label {
        report
            .error(report.sources.narrow(file, label), format!("unknown encoding `{label}`"))
            .help("use a name such as `GBK`, `Big5` or `Shift_JIS`, or save the file as UTF-8 and declare that");
    } else if let Some(at) = decoded.text.find('\0') {
        report
            .error(file.visible(&decoded.text, at..at), "the file holds a NUL character")
            .help("it may be UTF-16 without a byte order mark; save it as UTF-8");
    } else {
        return true;
    }
    false
}

pub(crate) fn report_misfit(span: Span, encoding: &str, report: &mut Report) {
    report
        .error(span, format!("these bytes are not valid {encoding}"))
        .help("save the file as UTF-8, or declare its encoding, as in <?xml version=\"1.0\" encoding=\"GBK\"?>");
}

fn declared_label(bytes: &[u8]) -> Option<String> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(DECLARATION_BYTES)]);
    match Reader::from_str(head.trim_ascii_start()).read_event().ok()? {
        Event::Decl(declaration) => Some(declaration.encoding()?.ok()?.into_owned()),
        _ => None,
    }
}

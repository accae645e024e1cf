//! Users' text in subjects and bucket names.
//!
//! Every byte but `a-z`, `0-9` and `-` becomes `_` and two hex digits. Capitals are among them,
//! since a bucket is a folder, and some file systems do not tell them from small letters.

use std::fmt::Write;

/// Makes text into part of one token of a subject.
pub(super) fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for byte in text.bytes() {
        if matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-') {
            escaped.push(char::from(byte));
        } else {
            let _ = write!(escaped, "_{byte:02x}");
        }
    }
    escaped
}

/// Undoes [`escape`], or gives `None` for what it cannot have made.
pub(super) fn unescape(escaped: &str) -> Option<String> {
    let mut parts = escaped.split('_');
    let mut bytes = Vec::from(parts.next()?);
    for part in parts {
        let (digits, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend_from_slice(rest.as_bytes());
    }
    String::from_utf8(bytes).ok().filter(|text| escape(text) == escaped)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_comes_back_and_foreign_names_do_not() {
        assert_eq!(escape("node/7 A.*>_é"), "node_2f7_20_41_2e_2a_3e_5f_c3_a9");
        for text in ["", "plain-1", "_5f", "a.b *>\r\n\0", "金币"] {
            assert_eq!(unescape(&escape(text)).as_deref(), Some(text));
        }
        for foreign in ["A", "_", "_6", "_61", "_2E", "_ff", "_é", "a.b"] {
            assert_eq!(unescape(foreign), None, "{foreign}");
        }
    }
}

//! Numbers as C reads them: as far as the text looks like one.

/// The integer that `text` starts with, and whether that is all of it. A huge one saturates.
pub(crate) fn leading_integer(text: &str) -> Option<(i128, bool)> {
    let sign = usize::from(text.starts_with(['+', '-']));
    let end = sign + digits(&text[sign..]);
    let overflow = if text.starts_with('-') { i128::MIN + 1 } else { i128::MAX };
    (end > sign).then(|| (text[..end].parse().unwrap_or(overflow), end == text.len()))
}

/// The decimal number that `text` starts with, and whether that is all of it.
pub(crate) fn leading_float(text: &str) -> Option<(f64, bool)> {
    let mut end = usize::from(text.starts_with(['+', '-']));
    end += digits(&text[end..]);
    if text[end..].starts_with('.') {
        end += 1 + digits(&text[end + 1..]);
    }
    if let Some(exponent) = text[end..].strip_prefix(['e', 'E']) {
        let sign = usize::from(exponent.starts_with(['+', '-']));
        end += 1 + sign + digits(&exponent[sign..]);
    }
    text[..end].parse().ok().map(|value| (value, end == text.len()))
}

fn digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

//! Keeping what a server or a player wrote from acting on the terminal.

/// Writes as `\u001b` each character that could move the cursor, start a line or reorder the text.
///
/// In a line of JSON these stand only inside strings, so that still has the same value.
pub fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() || is_layout(character) {
            printable += &format!("\\u{:04x}", u32::from(character));
        } else {
            printable.push(character);
        }
    }
    printable
}

/// Unicode's separators of lines and paragraphs, and its controls of direction.
fn is_layout(character: char) -> bool {
    matches!(
        character,
        '\u{061c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
    )
}

//! The place of a fault, such as `login.AuthReply.characters[2].nickname`.

use std::fmt::{Debug, Write};

/// A key can be as long as a message, and errors end up in logs.
const MAX_KEY_CHARS: usize = 48;

/// An error that learns its path on the way out, so success pays nothing for it.
pub trait Located: Sized {
    /// The path so far.
    fn path_mut(&mut self) -> &mut String;

    /// The fault is in the field, or the outermost type, called `name`.
    #[cold]
    #[inline(never)]
    fn within(mut self, name: &str) -> Self {
        prepend(self.path_mut(), name);
        self
    }

    /// The fault is in the list item or map entry at `key`.
    #[cold]
    #[inline(never)]
    fn at(mut self, key: &dyn Debug) -> Self {
        let mut step = String::from("[");
        let _ = write!(step, "{key:?}");
        if let Some((cut, _)) = step.char_indices().nth(MAX_KEY_CHARS) {
            step.replace_range(cut.., "…");
        }
        prepend(self.path_mut(), &(step + "]"));
        self
    }
}

fn prepend(path: &mut String, step: &str) {
    if !path.is_empty() && !path.starts_with('[') {
        path.insert(0, '.');
    }
    path.insert_str(0, step);
}

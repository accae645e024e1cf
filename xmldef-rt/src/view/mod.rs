//! Messages that borrow their bytes, for the macro's option `views`.
//!
//! ```
//! mod protocol {
//!     xmldef_macros::include_xmldef!("doc-schema/manifest.xml", views);
//! }
//! use protocol::views::chat::Say;
//! use xmldef_rt::view::View;
//!
//! let bytes = b"\x0a\x02hi";
//! let say = Say::view(bytes)?;
//! assert_eq!(say.text, "hi");
//! assert_eq!(say.text.as_ptr(), bytes[2..].as_ptr());
//! # Ok::<(), xmldef_rt::DecodeError>(())
//! ```

pub(crate) mod cursor;
pub(crate) mod item;
mod items;
mod lazy;
mod list;

pub use items::Items;
pub use lazy::Lazy;
pub use list::List;

use crate::base::error::Located;
use crate::base::{DecodeError, Limits};
use crate::wire::Input;
use cursor::{Cursor, Fields};

/// A struct of the generated `views` module. It never allocates.
pub trait View<'a>: Fields<'a> {
    /// Reads the fields of all of `bytes`. The items of lists are read, and checked, as they are visited.
    #[inline]
    fn view(bytes: &'a [u8]) -> Result<Self, DecodeError> {
        let cursor = Cursor { input: Input::new(bytes), left: Limits::DEFAULT.max_depth };
        cursor.view().map_err(|error| error.within(Self::NAME))
    }
}

impl<'a, V: Fields<'a>> View<'a> for V {}

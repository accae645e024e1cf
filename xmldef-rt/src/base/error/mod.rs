//! What can be wrong with a message, and where in it.

mod decode;
mod path;
mod validation;

pub use decode::{DecodeError, DecodeErrorKind};
pub use path::Located;
pub use validation::{ValidationError, ValidationErrorKind};

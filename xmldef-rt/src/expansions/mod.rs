//! Macros that turn a generated list of an entity's members into its enums, structs and traits.
//!
//! An inherited member is in every heir's lists. So the generator writes a line or two for it there,
//! and what is the same for all members stands here, once.
//!
//! The lists look like Rust items, so that they can be formatted. The macros expand in an entity's
//! module, and name what that has in scope: `rt`, which is `__private`, `Property` and `ids`.

mod methods;
mod parts;
mod properties;
mod request;

/// `Some` of its input, or `None` if there is none.
#[doc(hidden)]
#[macro_export]
macro_rules! __maybe {
    () => {
        None
    };
    ($value:expr) => {
        Some($value)
    };
}

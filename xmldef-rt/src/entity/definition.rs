//! What the generated code says of each entity and method. Only it implements these traits.

use super::side;
use super::values::Values;
use crate::message::{Member, Message};

/// The struct of an entity or a component, such as `entities::avatar::Avatar`.
pub trait Definition: Values + Default {
    /// Its name in the definitions.
    const NAME: &'static str;
    /// Its enum `Property`.
    type Property: Member;
    /// Its position among the schema's entities and components.
    #[doc(hidden)]
    const KIND: usize;
    /// Stands for its whole types, so that a store can tell whether its descriptor has the same.
    #[doc(hidden)]
    const TYPE_FINGERPRINT: u64;
}

/// A [`Definition`] that is no component, and so can be created.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an entity")]
pub trait Entity: Definition {}

/// The arguments of a method, such as `avatar::cell::Say`.
pub trait Method: Message {
    /// The entity or component that declares the method.
    type Of: Definition;
    /// The [`side`] on which the method runs.
    type Side: side::sealed::Position;
    /// That side's enum of calls.
    type Call: Member;
    #[doc(hidden)]
    const POSITION: usize;

    /// The call with these arguments.
    fn into_call(self) -> Self::Call;
}

/// A [`Method`] that clients may call.
#[diagnostic::on_unimplemented(message = "`{Self}` is not `<Exposed/>`, so no client can call it")]
pub trait Exposed: Method {}

/// A [`Method`] that has `<ReturnValues>`.
#[diagnostic::on_unimplemented(message = "`{Self}` has no `<ReturnValues>`")]
pub trait TwoWay: Method {
    /// The struct of the return values.
    type Returns: Message;
}

//! What the generated code says of each entity and method. Only it implements these traits.

use super::side;
use super::values::Values;
use crate::base::Referent;
use crate::message::route::Body;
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

/// An [`Entity`] that is `T` or extends it, and so fits an `entity[T]`.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a `{T}`, and does not extend it")]
pub trait IsA<T: Referent>: Entity {}

/// The arguments of a method of the entity or component `E`, such as `avatar::cell::Say`.
///
/// An inherited method has one struct, which is a `Method` of each heir.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a method of `{E}`")]
pub trait Method<E>: Message {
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
#[diagnostic::on_unimplemented(
    message = "no client can call `{Self}`",
    note = "give the method `callers`, or in a `.def` file `<Exposed/>`"
)]
pub trait Exposed: Message {}

/// A [`Method`] that has a `response`, or in a `.def` file `<ReturnValues>`.
#[diagnostic::on_unimplemented(message = "`{Self}` has no `response` and no `<ReturnValues>`")]
pub trait TwoWay: Message {
    /// The struct of the response or the return values.
    type Returns: Message;
    /// The declared `error`, a [`Message`]; else [`Infallible`](std::convert::Infallible).
    type Error: Body;
}

/// A [`Method`] that has a `response`, and so answers clients too.
#[diagnostic::on_unimplemented(message = "`{Self}` has no `response`")]
pub trait Answers: TwoWay {}

//! What the generated code says of each entity and method. Only it implements these traits.

use std::any::Any;

pub use super::ids::slot;
pub use super::world::edit;
use super::{Part, Pose, Replica};
use crate::codec::Decoded;
use crate::wire::Output;
use crate::{EngineIds, Member};

/// Where a part of an entity lives, as a type.
pub mod side {
    /// On the server, outside any space.
    #[derive(Debug)]
    pub enum Base {}

    /// On the server, in a space.
    #[derive(Debug)]
    pub enum Cell {}

    /// On clients.
    #[derive(Debug)]
    pub enum Client {}

    /// [`Base`] or [`Cell`].
    pub trait Server: sealed::Position + 'static {}

    impl Server for Base {}
    impl Server for Cell {}

    pub(crate) mod sealed {
        /// Its place in each table that has an entry for each side.
        pub trait Position {
            const POSITION: usize;
        }

        impl Position for super::Base {
            const POSITION: usize = 0;
        }

        impl Position for super::Cell {
            const POSITION: usize = 1;
        }

        impl Position for super::Client {
            const POSITION: usize = 2;
        }
    }
}

pub(crate) const BASE: usize = <side::Base as side::sealed::Position>::POSITION;
pub(crate) const CELL: usize = <side::Cell as side::sealed::Position>::POSITION;
pub(crate) const CLIENT: usize = <side::Client as side::sealed::Position>::POSITION;
pub(crate) const SERVER_SIDES: [(usize, &str); 2] = [(BASE, "base"), (CELL, "cell")];

/// The struct of an entity or a component, such as `entities::avatar::Avatar`.
pub trait Definition: Values + Default {
    /// Its name in the definitions.
    const NAME: &'static str;
    /// Its enum `Property`.
    type Property: Member;
    #[doc(hidden)]
    const KIND: usize;
    /// Stands for its whole types, so that a store can tell whether its descriptor has the same.
    #[doc(hidden)]
    const TYPE_FINGERPRINT: u64;
}

/// A [`Definition`] that is no component, and so can be created.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an entity")]
pub trait Entity: Definition {}

/// It has a part on the side `S`.
#[diagnostic::on_unimplemented(message = "`{Self}` has no `{S}` part")]
pub trait HasPart<S: side::Server>: Definition {
    /// `BaseProperties` or `CellProperties`.
    type Properties;
    /// `Base` or `Cell`: a [`Part`] with a setter for each property.
    type Part<'w>;
    /// `dyn BaseBehaviour` or `dyn CellBehaviour`.
    type Behaviour: ?Sized + Send;
    /// `BaseCall` or `CellCall`.
    type Call: Member;

    #[doc(hidden)]
    fn properties(&self) -> &Self::Properties;
    #[doc(hidden)]
    fn properties_mut(&mut self) -> &mut Self::Properties;
    #[doc(hidden)]
    fn wrap(part: Part<'_, Self, S>) -> Self::Part<'_>;
    #[doc(hidden)]
    fn hook(behaviour: &mut Self::Behaviour, this: &mut Self::Part<'_>, hook: Hook);
    #[doc(hidden)]
    fn call(
        behaviour: &mut Self::Behaviour,
        this: &mut Self::Part<'_>,
        call: Self::Call,
    ) -> Returned;
}

/// Clients have copies of it.
#[diagnostic::on_unimplemented(message = "`{Self}` has no client part")]
pub trait Replicated: Definition {
    /// `ClientProperties`.
    type Properties: Values;
    /// `dyn ClientBehaviour`.
    type Behaviour: ?Sized + Send;
    /// `ClientCall`.
    type Call: Member;

    #[doc(hidden)]
    fn notify(behaviour: &mut Self::Behaviour, this: &Replica<'_, Self>, news: News);
    #[doc(hidden)]
    fn call(behaviour: &mut Self::Behaviour, this: &Replica<'_, Self>, call: Self::Call);
}

/// The arguments of a method, such as `avatar::cell::Say`.
pub trait Method: crate::Message {
    /// The entity or component that declares it.
    type Of: Definition;
    /// The [`side`] on which it runs.
    type Side: side::sealed::Position;
    /// That side's enum of calls.
    type Call: Member;
    #[doc(hidden)]
    const POSITION: usize;

    /// The call with these arguments.
    fn into_call(self) -> Self::Call;
}

/// Clients may call it.
#[diagnostic::on_unimplemented(message = "`{Self}` is not `<Exposed/>`, so no client can call it")]
pub trait Exposed: Method {}

/// It has `<ReturnValues>`.
#[diagnostic::on_unimplemented(message = "`{Self}` has no `<ReturnValues>`")]
pub trait TwoWay: Method {
    /// Their struct.
    type Returns: Send + 'static;
}

/// Properties by their position in the definition, for code that knows no types.
pub trait Values: Any + Send {
    /// Writes one as field 1 of a message.
    fn write(&self, _position: usize, _output: &mut Output<'_>) {}

    /// Replaces one.
    fn read(&mut self, position: usize, bytes: &[u8]) -> Decoded;

    /// The name and ids of each, on a server.
    fn members(&self) -> &'static [(&'static str, Option<EngineIds>)] {
        &[]
    }

    /// That of an entity with a cell part.
    fn pose(&self) -> Option<&Pose> {
        None
    }

    /// The same, to be changed.
    fn pose_mut(&mut self) -> Option<&mut Pose> {
        None
    }

    /// The component in a slot.
    fn component(&self, _slot: usize) -> Option<&dyn Values> {
        None
    }

    /// The same, to be changed.
    fn component_mut(&mut self, _slot: usize) -> Option<&mut dyn Values> {
        None
    }
}

/// An entity itself is node 0, and the component in its slot `n` is node `n + 1`.
pub(crate) type Node = usize;

impl dyn Values {
    pub(crate) fn node(&self, node: Node) -> Option<&dyn Values> {
        node.checked_sub(1).map_or(Some(self), |slot| self.component(slot))
    }

    pub(crate) fn node_mut(&mut self, node: Node) -> Option<&mut dyn Values> {
        match node.checked_sub(1) {
            Some(slot) => self.component_mut(slot),
            None => Some(self),
        }
    }

    pub(crate) fn typed<T: Values>(&self, node: Node) -> Option<&T> {
        (self.node(node)? as &dyn Any).downcast_ref()
    }

    pub(crate) fn typed_mut<T: Values>(&mut self, node: Node) -> Option<&mut T> {
        (self.node_mut(node)? as &mut dyn Any).downcast_mut()
    }

    /// Replaces `bytes` with the encoding of one property.
    pub(crate) fn encode(&self, node: Node, position: usize, bytes: &mut Vec<u8>) {
        bytes.clear();
        let mut output = Output::new(bytes);
        self.node(node).into_iter().for_each(|values| values.write(position, &mut output));
        output.finish();
    }
}

/// What a server's behaviour is told.
#[derive(Clone, Copy)]
pub enum Hook {
    /// `created`.
    Created,
    /// `destroying`.
    Destroying,
    /// `link_lost`.
    LinkLost,
}

/// What a client's behaviour is told.
#[derive(Clone, Copy)]
pub enum News {
    /// `entered`.
    Entered,
    /// `left`.
    Left,
    /// `moved`.
    Moved,
    /// `changed`, for the property at this position.
    Changed(usize),
}

/// The return values of a two-way method.
pub type Returned = Option<Box<dyn Any + Send>>;

//! What the other end is, as a type, so that the compiler checks directions.

use crate::connection::Role;
use crate::message::route::{ClientToServer, Route, ServerToClient, ServerToServer};

/// A client, as its server sees it.
#[derive(Debug)]
pub enum Client {}

/// A server, as its client sees it.
#[derive(Debug)]
pub enum Server {}

/// A server, as another server sees it.
#[derive(Debug)]
pub enum Link {}

/// [`Client`], [`Server`] or [`Link`].
pub trait Remote: sealed::Sealed + Send + Sync + 'static {
    /// Which of the three it is, as a value.
    const ROLE: Role;
}

/// This end may be sent the route `R`.
#[diagnostic::on_unimplemented(
    message = "the direction of `{R}` does not let it be sent to a `{Self}`"
)]
pub trait Receives<R: Route>: Remote {}

/// This end may send the route `R`.
#[diagnostic::on_unimplemented(
    message = "the direction of `{R}` does not let it come from a `{Self}`"
)]
pub trait Sends<R: Route>: Remote {}

macro_rules! remotes {
    ($($name:ident receives $received:ident, sends $sent:ident;)*) => {$(
        impl sealed::Sealed for $name {}

        impl Remote for $name {
            const ROLE: Role = Role::$name;
        }

        #[diagnostic::do_not_recommend]
        impl<R: $received> Receives<R> for $name {}

        #[diagnostic::do_not_recommend]
        impl<R: $sent> Sends<R> for $name {}
    )*};
}

remotes! {
    Client receives ServerToClient, sends ClientToServer;
    Server receives ClientToServer, sends ServerToClient;
    Link receives ServerToServer, sends ServerToServer;
}

mod sealed {
    pub trait Sealed {}
}

//! What a node that is one of several cannot do alone, and leaves to its cluster.

use super::Core;
use super::checkout::Waiting;
use crate::entity::EntityId;
use crate::entity::world::ForeignNews;
use crate::node::job::{Reply, RowKey};
use crate::store::hosting::Ownership;
use crate::tokio::{Peer, Server};

/// It gets the node from which the value may now be taken, if there is one.
pub(crate) type RetryKey = Box<dyn FnOnce(&mut Core, Option<i64>) + Send>;

pub(crate) type RowFound = Box<dyn FnOnce(&mut Core, Option<RowKey>) + Send>;

pub(crate) enum Errand {
    World(ForeignNews),
    /// Another node has written this row last. The cluster goes on with [`Core::load`] or
    /// [`Core::found_elsewhere`].
    FindHolder(RowKey, Ownership),
    Borrow(Borrowing),
    /// The node with this number has reserved a unique value that is wanted here.
    KeyReserved(i64, RetryKey),
    /// The database has durable calls for this row, which its holder is to collect.
    AnnounceCalls(RowKey),
    FindRow(EntityId, RowFound),
    Attach(Peer, EntityId, Reply),
    /// The peer has a session here now, or another entity in it.
    SessionChanged(Peer),
    EndSession(EntityId, String),
    /// The handlers for the clients that gateways relay to this node.
    Serve(Box<Server>),
    /// It is answered once each space that the game has declared is on some node.
    OpenSpaces(Reply),
}

/// Closures that wait for an entity on another node. They cannot go there, so it is lent to them.
pub(crate) struct Borrowing {
    pub entity: EntityId,
    /// The row by which they have asked for it.
    pub(super) row: Option<RowKey>,
    pub(super) waiting: Vec<Waiting>,
}

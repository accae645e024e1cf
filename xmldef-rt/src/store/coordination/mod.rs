//! The tables through which nodes work together. Each is made only when a node asks for it.
#![cfg_attr(not(feature = "node"), allow(dead_code))]

pub(super) mod calls;
pub(super) mod identity;
pub(super) mod keys;

use super::driver::Connection;
use super::error::Result;
use super::task::Subject;

/// The most ids or names in one statement.
const MAX_LIST_LEN: usize = 1024;

/// A change to one of these tables, as a part of a transaction.
pub(super) enum Entry {
    AddCall(Box<calls::NewCall>),
    RemoveCall(i64),
    ReleaseKey(String),
}

impl Entry {
    pub fn subject(&self) -> Subject {
        match self {
            Self::AddCall(_) | Self::RemoveCall(_) => Subject::Calls,
            Self::ReleaseKey(name) => Subject::Key(name.clone()),
        }
    }
}

/// Makes the changes in the open transaction. `writer` names this store.
pub(super) async fn execute(connection: &mut Connection, entries: &[Entry], writer: i64) -> Result {
    let mut added = Vec::new();
    let mut removed = Vec::new();
    let mut released = Vec::new();
    for entry in entries {
        match entry {
            Entry::AddCall(call) => added.push(&**call),
            Entry::RemoveCall(id) => removed.push(*id),
            Entry::ReleaseKey(name) => released.push(name.as_str()),
        }
    }
    keys::release(connection, released, writer).await?;
    calls::remove(connection, &removed).await?;
    calls::add(connection, &added).await
}

//! Each live entity's type, so that a client's call can be decoded on another thread than the world's.

use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use crate::base::Limits;
use crate::entity::ids::EntityId;
use crate::entity::record::CallHeader;
use crate::entity::schema::{Model, ReadCall};

#[derive(Clone)]
pub(crate) struct Directory {
    model: Arc<Model>,
    kinds: Arc<RwLock<FxHashMap<EntityId, u32>>>,
}

/// A client's call, decoded as far as it could be. Whether the client may make it is not known yet.
pub(crate) struct ClientCall {
    /// `None` if the bytes are no call.
    pub header: Option<CallHeader>,
    /// `None` if they do not fit the method, or there is no such method.
    pub arguments: Option<ReadCall>,
    /// Its size on the wire.
    pub len: usize,
}

impl ClientCall {
    /// A call whose arguments are not looked at, as it will be refused in any case.
    pub fn undecoded(bytes: &[u8]) -> Self {
        let header = CallHeader::read(bytes).map(|(header, _)| header);
        Self { header, arguments: None, len: bytes.len() }
    }
}

impl Directory {
    pub(super) fn new(model: Arc<Model>) -> Self {
        Self { model, kinds: Arc::default() }
    }

    pub(super) fn insert(&self, id: EntityId, kind: usize) {
        if !self.model.types[kind].exposed_methods.is_empty() {
            self.kinds.write().unwrap_or_else(PoisonError::into_inner).insert(id, kind as u32);
        }
    }

    pub(super) fn remove(&self, id: EntityId) {
        self.kinds.write().unwrap_or_else(PoisonError::into_inner).remove(&id);
    }

    #[cfg(feature = "tokio")]
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.kinds, &other.kinds)
    }

    pub fn decode(&self, bytes: &[u8], limits: Limits) -> ClientCall {
        ClientCall { arguments: self.arguments(bytes, limits), ..ClientCall::undecoded(bytes) }
    }

    fn arguments(&self, bytes: &[u8], limits: Limits) -> Option<ReadCall> {
        let (header, arguments) = CallHeader::read(bytes)?;
        let kinds = self.kinds.read().unwrap_or_else(PoisonError::into_inner);
        let kind = *kinds.get(&header.entity)? as usize;
        drop(kinds);
        let method = self.model.types[kind].exposed_methods.get(header.method)?.address;
        self.model.read_call(kind, method, arguments, limits).ok()
    }
}

//! The names under which methods and rows go between nodes, whose releases may number them differently.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::message::{Row, RowHandover};
use crate::entity::schema::{Address, Model};
use crate::entity::world::ForeignMethod;
use crate::node::{Handover, RowKey};
use crate::store::RowId;

pub(super) struct Names {
    model: Arc<Model>,
    /// The method of each type's own, by the hash of its name.
    methods: FxHashMap<u64, ForeignMethod>,
    hashes: FxHashMap<(usize, Address), u64>,
}

impl Names {
    pub fn new(model: Arc<Model>) -> Self {
        let mut methods = FxHashMap::default();
        let mut hashes = FxHashMap::default();
        for (kind, entity_type) in model.types.iter().enumerate() {
            for method in entity_type.methods.iter().filter(|method| method.address.holder == 0) {
                let name = format!("{}.{}", entity_type.name(), method.name);
                let digest = hmac_sha256::Hash::hash(name.as_bytes());
                let hash = u64::from_le_bytes(*digest.first_chunk().expect("it has 32 bytes"));
                methods.insert(hash, ForeignMethod { kind, address: method.address });
                hashes.insert((kind, method.address), hash);
            }
        }
        Self { model, methods, hashes }
    }

    pub fn hash_of(&self, method: ForeignMethod) -> u64 {
        self.hashes[&(method.kind, Address { holder: 0, ..method.address })]
    }

    pub fn method(&self, hash: u64, holder: usize) -> Option<ForeignMethod> {
        let own = self.methods.get(&hash)?;
        Some(ForeignMethod { address: Address { holder, ..own.address }, ..*own })
    }

    /// Such as `Avatar.base.stow`.
    pub fn describe(&self, hash: u64) -> String {
        let Some(method) = self.methods.get(&hash) else {
            return "a method of another release".into();
        };
        let entity_type = &self.model.types[method.kind];
        format!("{}.{}", entity_type.name(), entity_type.method_at(method.address).name)
    }

    pub fn type_name(&self, kind: usize) -> &str {
        self.model.types[kind].name()
    }

    pub fn kind(&self, name: &str) -> Option<usize> {
        self.model.position_of(name).filter(|kind| !self.model.types[*kind].is_component)
    }

    pub fn name_row(&self, row: RowKey) -> Row {
        Row { table: self.type_name(row.kind).into(), id: row.id.0 }
    }

    pub fn row(&self, row: &Row) -> Option<RowKey> {
        Some(RowKey { kind: self.kind(&row.table)?, id: RowId(row.id) })
    }

    pub fn name_handover(&self, handover: Handover) -> RowHandover {
        let Handover { row, ownership, is_kept_live } = handover;
        RowHandover { row: self.name_row(row), ownership, is_kept_live }
    }

    pub fn handover(&self, handover: &RowHandover) -> Option<Handover> {
        let RowHandover { ref row, ownership, is_kept_live } = *handover;
        Some(Handover { row: self.row(row)?, ownership, is_kept_live })
    }
}

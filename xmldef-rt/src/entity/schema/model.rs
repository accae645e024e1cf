//! A schema as worlds and replicas share it.

use super::codec::{ReadCall, TypeCodec};
use super::entity_type::{Address, EntityType};
use super::tables::Kind;
use crate::base::Limits;
use crate::entity::error::EntityError;
use crate::entity::side::{BASE, CELL, CLIENT};
use crate::entity::values::{Holder, Values};

pub(crate) struct Model {
    pub client_hash: String,
    /// Entities and components, in name order.
    pub types: Vec<EntityType>,
    pub has_durable_methods: bool,
    /// One for each type.
    codecs: Vec<Box<dyn TypeCodec>>,
}

impl Model {
    pub(super) fn new(
        client_hash: &str,
        kinds: &[Kind<'_>],
        codecs: Vec<Box<dyn TypeCodec>>,
    ) -> Self {
        let mut types = Vec::new();
        let mut shown = 0;
        for (position, kind) in kinds.iter().enumerate() {
            let is_shown = kind.parts[CLIENT] && !kind.is_component;
            let fingerprint = codecs[position].fingerprint();
            types.push(EntityType::new(kinds, position, is_shown.then_some(shown), fingerprint));
            shown += usize::from(is_shown);
        }
        let mut methods = types.iter().flat_map(|entity_type| &entity_type.methods);
        let has_durable_methods = methods.any(|method| method.is_durable);
        Self { client_hash: client_hash.into(), types, has_durable_methods, codecs }
    }

    pub fn position_of(&self, name: &str) -> Option<usize> {
        self.types.binary_search_by_key(&name, EntityType::name).ok()
    }

    /// The holder and the side of a part of the entity `kind`, such as `base` or `combat.cell`.
    pub fn part_named(&self, kind: usize, name: &str) -> Result<(Holder, usize), EntityError> {
        let entity_type = &self.types[kind];
        for (holder, entry) in entity_type.holders.iter().enumerate() {
            for side in [BASE, CELL] {
                if self.types[entry.kind].parts[side] && entity_type.part_name(holder, side) == name
                {
                    return Ok((holder, side));
                }
            }
        }
        Err(EntityError::Unknown(format!("part `{name}` in {}", entity_type.name())))
    }

    pub fn new_values(&self, kind: usize) -> Box<dyn Values> {
        self.codecs[kind].new_values()
    }

    pub fn new_replica(&self, kind: usize) -> Option<Box<dyn Values>> {
        self.codecs[kind].new_replica()
    }

    /// Decodes and validates the arguments of a method of the entity `kind`, or of one of its components.
    pub fn read_call(
        &self,
        kind: usize,
        method: Address,
        bytes: &[u8],
        limits: Limits,
    ) -> Result<ReadCall, EntityError> {
        let declarer = self.types[kind].holders[method.holder].kind;
        self.codecs[declarer].read_call(method.side, method.position, bytes, limits)
    }

    /// One line for each entity that clients see: `Avatar|hp,name|onSaid|cell.say`.
    pub fn name_table(&self) -> String {
        let mut table = String::new();
        for entity_type in self.types.iter().filter(|entity_type| entity_type.number.is_some()) {
            table.push_str(entity_type.name());
            for list in entity_type.numbered() {
                let names = Vec::from_iter(list.iter().map(|member| &*member.name));
                table.push('|');
                table.push_str(&names.join(","));
            }
            table.push('\n');
        }
        table
    }
}

//! What the engine's tables say of each member, and the aliases that clients know it by.

use std::ops::RangeInclusive;

use xmldef_descriptor::{DetailLevel, EngineIds, Side};

use crate::frontend::entities::markup::{Node, Word};
use crate::frontend::entities::model::{Definition, Property};
use crate::source::Order;

pub(super) const ON_BASE: u32 = 0x60;
const ON_CELL: u32 = 0x9f;
pub(super) const TO_OWNER: u32 = 0x3c;
pub(super) const TO_OTHERS: u32 = 0x84;
pub(super) const TO_CLIENTS: u32 = TO_OWNER | TO_OTHERS;

/// Position, direction and space come before the first alias of a property.
const PROPERTY_ALIASES: RangeInclusive<u16> = 4..=254;
const METHOD_ALIASES: RangeInclusive<u16> = 1..=254;

/// A module's members, in the order of loading.
#[derive(Default)]
pub(super) struct Members {
    pub properties: Vec<PropertyRow>,
    pub methods: Vec<MethodRow>,
    pub has_property_aliases: bool,
    pub has_method_aliases: bool,
}

pub(super) struct PropertyRow {
    pub name: Word,
    pub ids: EngineIds,
    pub flags: u32,
    pub type_id: usize,
    pub is_persistent: bool,
    pub is_identifier: bool,
    pub level: u8,
    pub default: Option<Word>,
    pub database_length: u32,
    pub index: String,
    pub is_slot: bool,
}

pub(super) struct MethodRow {
    pub name: Word,
    pub side: Side,
    pub ids: EngineIds,
    pub is_exposed: bool,
    pub type_ids: Vec<usize>,
}

impl PropertyRow {
    pub fn new(node: &Node, ids: EngineIds, flags: u32, type_id: usize) -> Self {
        Self {
            name: node.name.clone(),
            ids,
            flags,
            type_id,
            is_persistent: false,
            is_identifier: false,
            level: 2,
            default: None,
            database_length: 0,
            index: String::new(),
            is_slot: false,
        }
    }

    /// A slot whose component has no side is nowhere.
    pub fn is_anywhere(&self) -> bool {
        self.flags & (ON_BASE | ON_CELL) != 0
    }
}

impl Members {
    pub fn assign_aliases(&mut self, is_enabled: bool) {
        let assign = |mut members: Vec<(&Word, &mut EngineIds)>, aliases: RangeInclusive<u16>| {
            if !is_enabled || members.len() > aliases.len() {
                return false;
            }
            members.order_by_key(|(name, _)| &name.bytes);
            for ((_, ids), alias) in members.into_iter().zip(aliases) {
                ids.client_id = Some(alias);
            }
            true
        };
        let properties = self.properties.iter_mut().filter(|row| row.flags & TO_CLIENTS != 0);
        self.has_property_aliases =
            assign(properties.map(|row| (&row.name, &mut row.ids)).collect(), PROPERTY_ALIASES);
        let methods = self.methods.iter_mut().filter(|row| row.side == Side::Client);
        self.has_method_aliases =
            assign(methods.map(|row| (&row.name, &mut row.ids)).collect(), METHOD_ALIASES);
    }

    pub fn copy_ids(&self, levels: Option<[DetailLevel; 3]>, definition: &mut Definition) {
        let (slots, properties): (Vec<_>, Vec<_>) =
            self.properties.iter().partition(|row| row.is_slot);
        for (row, Property { facts, .. }) in properties.into_iter().zip(&mut definition.properties)
        {
            facts.engine_ids = Some(row.ids);
            facts.detail_level =
                levels.filter(|_| facts.other_clients).map(|levels| levels[usize::from(row.level)]);
        }
        for (row, slot) in slots.into_iter().zip(&mut definition.slots) {
            slot.facts.engine_ids = Some(row.ids);
        }
        for (row, method) in self.methods.iter().zip(&mut definition.methods) {
            method.facts.engine_ids = Some(row.ids);
        }
    }
}

/// As the engine writes an alias: -1 for none.
pub(super) fn alias(ids: EngineIds) -> i16 {
    ids.client_id.map_or(-1, u16::cast_signed)
}

//! What the engine's tables say of each member, and the aliases that clients know it by.

use std::ops::RangeInclusive;

use xmldef_descriptor::{DetailLevel, EngineIds, Side};

use crate::frontend::entities::markup::{Node, Word};
use crate::frontend::entities::model::Definition;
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
    fn is_anywhere(&self) -> bool {
        self.flags & (ON_BASE | ON_CELL) != 0
    }
}

impl Members {
    pub fn assign_aliases(&mut self, is_enabled: bool) {
        if !is_enabled {
            return;
        }
        let mut properties = Vec::new();
        for row in &mut self.properties {
            if row.flags & TO_CLIENTS != 0 {
                properties.push((&row.name, &mut row.ids));
            }
        }
        self.has_property_aliases = assign(properties, PROPERTY_ALIASES);
        let mut methods = Vec::new();
        for row in &mut self.methods {
            if row.side == Side::Client {
                methods.push((&row.name, &mut row.ids));
            }
        }
        self.has_method_aliases = assign(methods, METHOD_ALIASES);
    }

    /// The properties and slots that are on some side, in the order of their utypes.
    pub fn properties_by_utype(&self) -> Vec<&PropertyRow> {
        let mut rows = Vec::new();
        for row in &self.properties {
            if row.is_anywhere() {
                rows.push(row);
            }
        }
        rows.order_by_key(|row| row.ids.id);
        rows
    }

    pub fn copy_ids(&self, levels: Option<[DetailLevel; 3]>, definition: &mut Definition) {
        let mut properties = definition.properties.iter_mut();
        let mut slots = definition.slots.iter_mut();
        for row in &self.properties {
            if row.is_slot {
                if let Some(slot) = slots.next() {
                    slot.facts.engine_ids = Some(row.ids);
                }
            } else if let Some(property) = properties.next() {
                let facts = &mut property.facts;
                facts.engine_ids = Some(row.ids);
                if facts.other_clients
                    && let Some(levels) = levels
                {
                    facts.detail_level = Some(levels[usize::from(row.level)]);
                }
            }
        }
        for (row, method) in self.methods.iter().zip(&mut definition.methods) {
            method.facts.engine_ids = Some(row.ids);
        }
    }
}

/// Gives `members` the `aliases` in the order of their names, and says whether there are enough.
fn assign(mut members: Vec<(&Word, &mut EngineIds)>, aliases: RangeInclusive<u16>) -> bool {
    if members.len() > aliases.len() {
        return false;
    }
    members.order_by_key(|(name, _)| &name.bytes);
    for ((_, ids), alias) in members.iter_mut().zip(aliases) {
        ids.client_id = Some(alias);
    }
    true
}

/// As the engine writes an alias: -1 for none.
pub(super) fn alias(ids: EngineIds) -> i16 {
    ids.client_id.map_or(-1, u16::cast_signed)
}

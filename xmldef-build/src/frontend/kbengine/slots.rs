//! `<Components>`: an entity's slots. To the engine each is a property, with a type of its own.

use xmldef_descriptor::{self as descriptor, Entity, Side};

use super::claims::Role;
use super::rows::PropertyRow;
use super::types::{Row, RowKind};
use super::{Loader, option};
use crate::frontend::entities::markup::Node;
use crate::frontend::entities::model::Slot;

impl Loader<'_, '_> {
    pub(super) fn components(&mut self, at: usize, root: &Node) {
        let Some(slots) = root.child("Components") else { return };
        self.modules[at].definition.retired.append(&mut slots.retired_members());
        for node in slots.members() {
            if self.slot(at, node) == Some(false) {
                return;
            }
        }
    }

    /// Whether the list goes on.
    fn slot(&mut self, at: usize, node: &Node) -> Option<bool> {
        if node.first.is_none() {
            self.files.report.warning(node.span(), "KBEngine skips a component slot that is empty");
            return None;
        }
        self.check_not_reserved(&node.name);
        let name = option(node, "Type");
        let Some(name) = name.filter(|_| !self.modules[at].definition.facts.is_component) else {
            let fault = if name.is_some() {
                "xmldef allows no component inside a component"
            } else {
                "a component slot needs a `<Type>`"
            };
            self.files.report.error(node.span(), fault);
            return None;
        };
        let ids = self.utype(at, node, false)?;
        let is_persistent = self.flag(node, "Persistent", true);
        let (component, is_new) = self.module(name, true)?;
        if is_new && !self.component_file(component, name) {
            return Some(false);
        }

        let flags = slot_flags(&self.modules[component].definition.facts, is_new);
        let type_id = self.next_type_id(node)?;
        self.types.set_row(
            type_id,
            Row { alias: Default::default(), kind: RowKind::Slot(name.text.clone()) },
        );
        self.digest.id(type_id);
        let mut rivals = Vec::new();
        for side in Side::ALL {
            rivals.extend_from_slice(&[Role::Property(side), Role::Method(side)]);
        }
        rivals.push(Role::Slot);
        if !self.claim_name(at, &node.name, &rivals, &[Role::Slot]) {
            return None;
        }
        self.add_row(
            at,
            PropertyRow {
                is_persistent,
                is_slot: true,
                ..PropertyRow::new(node, ids, flags, type_id)
            },
            b"EntityComponent",
        );

        let mut facts = descriptor::Slot::default();
        facts.persistent = is_persistent;
        facts.renamed_from = node.former_names();
        self.modules[at].definition.slots.push(Slot { name: node.name.clone(), component, facts });
        Some(true)
    }
}

/// The property flags of a slot that holds `component`. `is_new` is whether this is its first slot.
fn slot_flags(component: &Entity, is_new: bool) -> u32 {
    const BASE: u32 = 0x40;
    const CELL_PUBLIC: u32 = 0x01;
    const BASE_AND_CLIENT: u32 = 0x20;
    /// `ALL_CLIENTS`, `CELL_PUBLIC_AND_OWN`, `OWN_CLIENT` and `OTHER_CLIENTS`.
    const CELL_AND_CLIENTS: u32 = 0x9c;

    let has_base = component.has(Side::Base);
    let has_cell = component.has(Side::Cell);
    let has_client = component.has(Side::Client);
    let is_seen_on_cell = if is_new { has_cell } else { !has_base };
    let mut flags = 0;
    if has_base {
        flags |= BASE;
    }
    if has_cell {
        flags |= CELL_PUBLIC;
    }
    if has_client && has_base {
        flags |= BASE_AND_CLIENT;
    }
    if has_client && is_seen_on_cell {
        flags |= CELL_AND_CLIENTS;
    }
    flags
}

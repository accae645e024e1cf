//! Rules for what a database holds. The store's own planner says what a migration would do.

use std::collections::HashSet;

use xmldef_descriptor::by_name::ByName;
use xmldef_descriptor::tables::{Catalog, DatabaseSchema, Origin, Plan, RiskKind, TableLimits};
use xmldef_descriptor::{Descriptor, Entities};

use super::{Diff, Hurt};

impl Diff<'_> {
    pub(super) fn storage(&mut self, old: &Descriptor, new: &Descriptor) {
        // A client profile cannot show what is stored.
        if old.entities.iter().chain(&new.entities).any(Entities::is_client_profile) {
            return;
        }
        let old = DatabaseSchema::new(old);
        let held = Plan::new(&Catalog::default(), &old, TableLimits::NONE).catalog;
        let new = DatabaseSchema::new(new);
        let plan = Plan::new(&held, &new, TableLimits::NONE);
        self.swaps(&old, &new);

        let without_properties = tables_without_properties(&old, &held);
        let mut reported = HashSet::new();
        let mut breaking_places = HashSet::new();
        for risk in &plan.risks {
            let Some(rule) = rule_of(risk.kind) else { continue };
            let table = risk.values.as_ref().map(|values| values.table.as_str());
            if table.is_some_and(|table| without_properties.contains(table)) {
                continue;
            }
            if reported.insert(format!("{rule} {}", risk.place)) {
                breaking_places.insert(risk.place.as_str());
                self.report(rule, &risk.place, &risk.reason, Hurt::StoredRows);
            }
        }

        for place in
            plan.out_of_use.iter().filter(|place| !breaking_places.contains(place.as_str()))
        {
            let message = "its stored values are kept, but no longer loaded";
            self.report("STORED_VALUE_RETIRED", place, message, Hurt::SourceCode);
        }
        let tables = ByName::new(&held.tables, |table| &table.name);
        for (table_name, column) in plan.newly_unique.iter().chain(&plan.newly_caseless) {
            let table = tables.get(table_name);
            let entity = table.map_or(table_name, |table| &table.label.spelling);
            let place = format!("{entity}.{}", column.label.spelling);
            let message = "it is now unique, and rows may share a value";
            self.report("STORED_VALUE_UNIQUE", &place, message, Hurt::StoredRows);
        }
    }
}

/// Some risks come only of a database's history, which two descriptors do not show.
fn rule_of(kind: RiskKind) -> Option<&'static str> {
    match kind {
        RiskKind::Narrowed | RiskKind::Recast => Some("STORED_TYPE_NARROWED"),
        RiskKind::Removed => Some("STORED_VALUE_REMOVED"),
        RiskKind::Returned => Some("STORED_NAME_RETURNED"),
        RiskKind::LateRename => Some("STORED_RENAME_LATE"),
        RiskKind::ReversedRename => Some("STORED_RENAME_REVERSED"),
        RiskKind::ContestedRename => Some("STORED_RENAME_CONTESTED"),
        RiskKind::Renumbered => Some("STORED_VALUE_RENUMBERED"),
        RiskKind::Revived
        | RiskKind::RestoredRename
        | RiskKind::UniqueDropped
        | RiskKind::UnknownKey => None,
    }
}

/// The tables of the entities that have nothing `Persistent`, and so are not meant to be stored.
fn tables_without_properties<'a>(schema: &DatabaseSchema, held: &'a Catalog) -> HashSet<&'a str> {
    let mut names = HashSet::new();
    for (schema, table) in schema.tables.iter().zip(&held.tables) {
        if schema.columns.iter().all(|column| !matches!(column.origin, Origin::Property { .. })) {
            names.insert(table.name.as_str());
        }
    }
    names
}

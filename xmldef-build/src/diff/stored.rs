//! Rules for what a database holds. The store pairs by name or by `<RenamedFrom>`.

use xmldef_rt::__private::storage::{Catalog, Plan, Wanted};
use xmldef_rt::descriptor::Descriptor;

use super::{Diff, Hurt};

impl Diff<'_> {
    /// The store's own planner says what a migration would do.
    pub(super) fn storage(&mut self, old: &Descriptor, new: &Descriptor) {
        let held = Plan::new(&Catalog::default(), &Wanted::all(old)).catalog;
        let plan = Plan::new(&held, &Wanted::all(new));
        for (place, risk) in &plan.risks {
            self.report("STORED_TYPE_NARROWED", place, risk, Hurt::StoredRows);
        }
        for (table, column) in &plan.newly_unique {
            let table = held
                .tables
                .iter()
                .find(|it| it.name == *table)
                .map_or(table, |it| &it.label.spelling);
            let place = format!("{table}.{}", column.label.spelling);
            self.report(
                "STORED_VALUE_UNIQUE",
                &place,
                "it is now unique, and rows may share a value",
                Hurt::StoredRows,
            );
        }
        // A client profile stores nothing.
        let has_rows = old.entities.as_ref().is_some_and(|all| !all.is_client_profile());
        for place in plan.retired.iter().filter(|_| has_rows) {
            let message =
                "its stored values are kept, but no longer loaded; for a rename, use <RenamedFrom>";
            self.report("STORED_VALUE_RETIRED", place, message, Hurt::SourceCode);
        }
    }
}

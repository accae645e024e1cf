//! Why a plan is refused before its first step.

use hmac_sha256::Hash as Sha256;
use sea_query::{Expr, ExprTrait, Func, Query};

use super::steps::has_taken_effect;
use super::to_json;
use crate::descriptor::storage::{Column, ID, Native, Plan, Step};
use crate::sql::{Database, name};
use crate::store::driver::Connection;
use crate::store::error::{Result, StoreError, StoreErrorKind};
use crate::store::table::value::selected;

/// Refuses, before anything is changed, what would fail halfway.
pub(super) async fn check_room(connection: &mut Connection, plan: &Plan) -> Result {
    let mut vacated = Vec::new();
    for step in &plan.steps {
        let needs_room = match step {
            Step::AddColumn(table, Column { name, .. }) | Step::RenameColumn(table, _, name) => {
                !vacated.contains(&(table, name))
            }
            _ => matches!(step, Step::CreateTable(..) | Step::RenameTable(..)),
        };
        if let Step::RenameColumn(table, name, _) | Step::DropColumn(table, name) = step {
            vacated.push((table, name));
        }
        if needs_room && has_taken_effect(connection, step).await? {
            return Err(StoreError::schema(format_args!(
                "cannot {step}: the name is taken by something that xmldef did not make"
            )));
        }
    }
    for (table, column) in &plan.newly_unique {
        let twice = connection.statement(
            (Query::select()
                .expr(Func::min(Expr::col(ID)))
                .expr(Func::max(Expr::col(ID)))
                .from(name(table)))
            .and_where(Expr::col(name(&column.name)).is_not_null())
            .add_group_by([exactly(column, connection.database)])
            .and_having(Func::count(Expr::col(ID)).gt(1_i64))
            .limit(1),
        );
        if let Some([a, b]) =
            connection.fetch(twice).await?.pop().map(|ids| [0, 1].map(|at| ids[at].integer()))
        {
            let reason = format!(
                "{table}.{} cannot become unique: the rows {a} and {b} have one value",
                column.name
            );
            return Err(StoreError::new(StoreErrorKind::Duplicate, reason));
        }
    }
    Ok(())
}

/// The column, in a form that compares by its bytes.
fn exactly(column: &Column, database: Database) -> Expr {
    match (database, column.native) {
        (Database::Mysql, Native::Text(_) | Native::Json) => {
            selected(column, database).cast_as("binary")
        }
        _ => selected(column, database),
    }
}

/// The consent is a hash of the plan, so one that is left in a program allows no later plan.
pub(super) fn check_consent(plan: &Plan, consent: &str) -> Result {
    let hash = Sha256::hash(to_json(&(&plan.risks, &plan.steps)).as_bytes());
    let needed: String = hash[..6].iter().map(|byte| format!("{byte:02x}")).collect();
    if plan.risks.is_empty() || consent.eq_ignore_ascii_case(&needed) {
        return Ok(());
    }
    let risks: String =
        plan.risks.iter().map(|(place, risk)| format!("  {place}: {risk}\n")).collect();
    let steps: String = plan.steps.iter().map(|step| format!("  {step}\n")).collect();
    let reason = format!(
        "this migration could lose data:\n{risks}its plan is to:\n{steps}\
         A value that does not fit would read as its default, and stay in the old column.\n\
         To allow that, open the store with the consent \"{needed}\"."
    );
    Err(StoreError::new(StoreErrorKind::NeedsConsent, reason))
}

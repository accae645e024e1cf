//! Refusing, before anything is changed, a plan that would fail halfway.

use std::collections::{HashMap, HashSet};

use hmac_sha256::Hash as Sha256;
use sea_query::{Expr, ExprTrait, Func, Query};

use super::scan::Scan;
use super::steps::has_taken_effect;
use crate::base::error::Located;
use crate::descriptor::tables::sql::name;
use crate::descriptor::tables::{Column, ID, Plan, Step};
use crate::store::driver::Connection;
use crate::store::error::{Result, StoreError, StoreErrorKind};
use crate::store::table::clauses::{identity, is_empty};
use crate::store::table::value::fold_case;

pub(super) async fn check(connection: &mut Connection, plan: &Plan) -> Result {
    if let Some((entity, reason)) = plan.excesses.first() {
        return Err(StoreError::schema(reason).within(entity));
    }
    check_names(connection, &plan.steps).await?;
    for (table, column) in &plan.newly_caseless {
        check_caseless(connection, table, column).await?;
    }
    for (table, column) in &plan.newly_unique {
        check_unique(connection, table, column).await?;
    }
    for (table, place) in &plan.added_unique {
        check_added_unique(connection, table, place).await?;
    }
    Ok(())
}

async fn check_added_unique(connection: &mut Connection, table: &str, place: &str) -> Result {
    let mut select = Query::select();
    select.column(ID).from(name(table)).limit(2);
    if connection.fetch(connection.statement(&select)).await?.len() < 2 {
        return Ok(());
    }
    let reason = format!(
        "{place} cannot be added as unique: every row of {table} would have its default; add it \
         as a plain property, give each row its own value, and then make it unique"
    );
    Err(StoreError::new(StoreErrorKind::Duplicate, reason))
}

/// An undoing would take someone else's table, column or index for one that its step made.
async fn check_names(connection: &mut Connection, steps: &[Step]) -> Result {
    let mut vacated = HashSet::new();
    // By the new name of a table, the one that it has now.
    let mut renamed = None;
    for step in steps {
        let mut step_now = step.clone();
        let needs_free_name = match &mut step_now {
            Step::RenameTable(from, to) => {
                renamed = Some((to.clone(), from.clone()));
                true
            }
            Step::CreateTable(..) => true,
            Step::AddColumn(table, Column { name, .. }) | Step::RenameColumn(table, _, name) => {
                let is_vacated = vacated.contains(&(table.clone(), name.clone()));
                use_present_name(table, renamed.as_ref());
                !is_vacated
            }
            Step::CreateIndex(table, _) => {
                use_present_name(table, renamed.as_ref());
                true
            }
            _ => false,
        };
        if let Step::RenameColumn(table, column, _) = step {
            vacated.insert((table.clone(), column.name.clone()));
        }
        if needs_free_name && has_taken_effect(connection, &step_now).await? == Some(true) {
            return Err(StoreError::schema(format_args!(
                "cannot {step}: the name is taken by something that xmldef did not make"
            )));
        }
    }
    Ok(())
}

fn use_present_name(table: &mut String, renamed: Option<&(String, String)>) {
    if let Some((new_name, present_name)) = renamed
        && table == new_name
    {
        table.clone_from(present_name);
    }
}

/// No two databases fold case alike, so the texts are compared here.
async fn check_caseless(connection: &mut Connection, table: &str, column: &Column) -> Result {
    let mut holders = HashMap::new();
    let mut scan = Scan::new(table, column);
    while let Some(page) = scan.next_page(connection).await? {
        for (id, json) in page {
            let Some(text) = json.as_str() else { continue };
            let Some(other) = holders.insert(Sha256::hash(fold_case(text).as_bytes()), id) else {
                continue;
            };
            let reason = format!(
                "{table}.{} cannot become unique with `ignoreCase`: the rows {other} and {id} \
                 both have {text:.100}, in some letter case; change one of them first",
                column.name
            );
            return Err(StoreError::new(StoreErrorKind::Duplicate, reason));
        }
    }
    Ok(())
}

async fn check_unique(connection: &mut Connection, table: &str, column: &Column) -> Result {
    let database = connection.database;
    let mut select = Query::select();
    select.expr(Func::min(Expr::col(ID))).expr(Func::max(Expr::col(ID))).from(name(table));
    select.and_where(is_empty(column, database).not()).add_group_by(identity(column, database));
    select.and_having(Func::count(Expr::col(ID)).gt(1_i64)).limit(1);
    let Some(ids) = connection.fetch(connection.statement(&select)).await?.pop() else {
        return Ok(());
    };
    let reason = format!(
        "{table}.{} cannot become unique: the rows {} and {} have one value",
        column.name,
        ids[0].integer(),
        ids[1].integer()
    );
    Err(StoreError::new(StoreErrorKind::Duplicate, reason))
}

//! What a plan would cost this database, and the consent that allows it.

use hmac_sha256::Hash as Sha256;
use sea_query::{Expr, Func, Query};
use serde_json::Value;

use super::scan::Scan;
use crate::descriptor::tables::sql::name;
use crate::descriptor::tables::{Column, ID, PathStep, Plan, RiskKind};
use crate::descriptor::tables::{StoredStruct, StoredType, StoredValues};
use crate::store::driver::Connection;
use crate::store::error::{Result, StoreError, StoreErrorKind};
use crate::store::table::convert::Converter;
use crate::store::table::shape::map_key;

const MAX_EXAMPLE_CHARACTERS: usize = 200;

/// The rows that one risk touches.
#[derive(Default)]
struct Cost {
    rows: i64,
    /// What one of them holds.
    example: String,
}

/// Refuses `plan` if it costs something, unless `consent` is the one for it.
///
/// A consent is a hash of the plan, so one that is left in a program allows no other. It leaves
/// the counts out, as they change while the old servers run.
pub(super) async fn check(connection: &mut Connection, plan: &Plan, consent: &str) -> Result {
    let mut risks = String::new();
    let mut hash = Sha256::new();
    for risk in &plan.risks {
        let cost = match &risk.values {
            Some(values) => cost_of(connection, values).await?,
            None => Cost::default(),
        };
        if cost.rows == 0 && risk.kind.is_harmless_without_values() {
            continue;
        }
        let line = format!("  {}: {}\n", risk.place, risk.reason);
        hash.update(&line);
        hash.update([u8::from(cost.rows > 0)]);
        risks += &line;
        risks += &match cost.rows {
            0 => "    It touches 0 rows.\n".into(),
            1 => format!("    It touches 1 row: {}.\n", cost.example),
            rows => format!("    It touches {rows} rows. For example, {}.\n", cost.example),
        };
    }
    let mut steps = String::new();
    for step in plan.steps.iter().chain(&plan.cleanup) {
        steps += &format!("  {step}\n");
    }
    hash.update(&steps);
    let needed: String = hash.finalize()[..6].iter().map(|byte| format!("{byte:02x}")).collect();
    if risks.is_empty() || consent.eq_ignore_ascii_case(&needed) {
        return Ok(());
    }
    if steps.is_empty() {
        steps = "  change no table\n".into();
    }
    let is_reopening = plan.risks.iter().any(|risk| risk.kind == RiskKind::UnknownKey);
    let what_stays = if is_reopening {
        "No copy is kept, so back the database up first."
    } else {
        "Values that are no longer loaded stay in their old columns."
    };
    let reason = format!(
        "this migration could lose data:\n{risks}its plan is to:\n{steps}\
         {what_stays}\n\
         To allow that, open the store with the consent \"{needed}\"."
    );
    Err(StoreError::new(StoreErrorKind::NeedsConsent, reason))
}

async fn cost_of(connection: &mut Connection, values: &StoredValues) -> Result<Cost> {
    let Some(column) = &values.column else { return count_rows(connection, &values.table).await };
    let mut cost = Cost::default();
    let mut scan = Scan::new(&values.table, column);
    while let Some(page) = scan.next_page(connection).await? {
        for (id, json) in page {
            let Some(found) = first_at_stake(&json, column, values) else { continue };
            if cost.rows == 0 {
                cost.example = example(id, &json, &found, column, values);
            }
            cost.rows += 1;
        }
    }
    Ok(cost)
}

async fn count_rows(connection: &mut Connection, table: &str) -> Result<Cost> {
    let mut select = Query::select();
    select.expr(Func::count(Expr::col(ID))).expr(Func::min(Expr::col(ID))).from(name(table));
    let row = connection.fetch(connection.statement(&select)).await?.remove(0);
    Ok(Cost { rows: row[0].integer(), example: format!("row {} of {table}", row[1].integer()) })
}

/// The first value in the `whole` JSON of a column that is at stake.
fn first_at_stake(whole: &Value, column: &Column, values: &StoredValues) -> Option<Value> {
    let Some((PathStep::Struct(wanted), path)) = values.path.split_first() else {
        return find_at_stake(whole, &values.path, column, values);
    };
    let mut instances = Vec::new();
    collect_instances(whole, &column.ty, &column.structs, *wanted, &mut instances);
    instances.into_iter().find_map(|instance| find_at_stake(instance, path, column, values))
}

/// Adds each value in `json` that is of the struct at the position `wanted`.
fn collect_instances<'a>(
    json: &'a Value,
    ty: &StoredType,
    structs: &[StoredStruct],
    wanted: usize,
    instances: &mut Vec<&'a Value>,
) {
    if *ty.when_set() == StoredType::Struct(wanted) && json.is_object() {
        instances.push(json);
    }
    if let StoredType::List(item_type, _) | StoredType::Map(_, item_type) = ty.when_set() {
        for item in items(json) {
            collect_instances(item, item_type, structs, wanted, instances);
        }
    }
    for key in ty.keys(structs).unwrap_or_default() {
        if let Some(value) = json.get(&key.name) {
            collect_instances(value, &key.ty, structs, wanted, instances);
        }
    }
}

/// The items of a list, or the values of a map.
fn items(json: &Value) -> impl Iterator<Item = &Value> {
    let values = json.as_object().into_iter().flat_map(|entries| entries.values());
    json.as_array().into_iter().flatten().chain(values)
}

/// The first value at `path` in `json` that is at stake.
fn find_at_stake(
    json: &Value,
    path: &[PathStep],
    column: &Column,
    values: &StoredValues,
) -> Option<Value> {
    let Some((step, rest)) = path.split_first() else {
        return is_at_stake(json, column, values).then(|| json.clone());
    };
    let find_in = |inner: &Value| find_at_stake(inner, rest, column, values);
    match step {
        PathStep::Struct(_) => find_in(json),
        PathStep::Items => items(json).find_map(find_in),
        PathStep::MapKeys(ty) => {
            json.as_object()?.keys().find_map(|key| find_in(&map_key(key, ty)))
        }
        PathStep::Key(key) => {
            let is_optional =
                values.narrowing.as_ref().is_some_and(|change| change.from.is_optional());
            match json.get(key) {
                Some(value) => find_in(value),
                None if is_optional && rest.is_empty() && json.is_object() => find_in(&Value::Null),
                None => None,
            }
        }
    }
}

fn is_at_stake(json: &Value, column: &Column, values: &StoredValues) -> bool {
    if let Some((number, name)) = &values.item {
        let digits = number.to_string();
        return *json == **name || *json == *number || *json == digits;
    }
    let Some(narrowing) = &values.narrowing else {
        return !(json.is_null() && values.path.is_empty() && column.ty.is_optional());
    };
    let converter = Converter::new(&column.structs, &narrowing.structs_to);
    !converter.fits(json, &narrowing.from, &narrowing.to)
}

fn example(
    id: i64,
    whole: &Value,
    found: &Value,
    column: &Column,
    values: &StoredValues,
) -> String {
    let holds = format!("row {id} has {}", abridged(found));
    let Some(narrowing) = &values.narrowing else { return holds };
    if found.is_null() && narrowing.from.is_optional() {
        return format!("row {id} has it unset, which becomes the default");
    }
    let converter = Converter::new(&column.structs, &narrowing.structs_to);
    match converter.convert(whole, &column.ty, &narrowing.column_to) {
        None => format!("{holds}, which becomes the default"),
        Some(new) if values.path.is_empty() => format!("{holds}, which becomes {}", abridged(&new)),
        Some(new) => format!("{holds}, so {} becomes {}", abridged(whole), abridged(&new)),
    }
}

fn abridged(json: &Value) -> String {
    let text = json.to_string();
    match text.char_indices().nth(MAX_EXAMPLE_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

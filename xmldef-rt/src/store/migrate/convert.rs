//! Filling a column from one of another form.

use sea_query::{Expr, ExprTrait, Order, Query};
use serde_json::{Map, Value};

use crate::descriptor::storage::{Column, Form, ID, Key, VERSION};
use crate::sql::{Database, name};
use crate::store::driver::Connection;
use crate::store::driver::value::SqlValue;
use crate::store::error::Result;
use crate::store::table::json::prepare;
use crate::store::table::value::{bytes, bytes_json, float, float_json, selected};

/// How many rows are converted at a time.
const PAGE: u64 = 500;

pub(super) async fn column(
    connection: &mut Connection,
    table: &str,
    old: &Column,
    new: &Column,
) -> Result {
    let (database, mut last) = (connection.database, i64::MIN);
    loop {
        let select = connection.statement(
            (Query::select().column(ID).expr(selected(old, database)).from(name(table)))
                .and_where(Expr::col(ID).gt(last))
                .order_by(ID, Order::Asc)
                .limit(PAGE),
        );
        let page = connection.fetch(select).await?;
        if page.is_empty() {
            return Ok(());
        }
        // Elsewhere the whole migration is one transaction already.
        if database == Database::Mysql {
            connection.run("BEGIN").await?;
        }
        for [id, cell] in page.into_iter().flat_map(<[SqlValue; 2]>::try_from) {
            last = id.integer();
            let Some(json) = cell.into_json(&old.form) else { continue };
            let Some(cell) = convert(&json, &old.form, &new.form)
                .and_then(|it| SqlValue::new(&it, new, database).ok())
            else {
                tracing::warn!(
                    "row {last} of {table} has a value in {} that does not fit {}",
                    old.name,
                    new.name
                );
                continue;
            };
            let update = connection.statement(
                (Query::update()
                    .table(name(table))
                    .value(name(&new.name), cell.into_expr(new, database)))
                // So a server that still runs gets a conflict, and cannot write the old form.
                .value(VERSION, Expr::col(VERSION).add(1_i64))
                .and_where(Expr::col(ID).eq(last)),
            );
            connection.execute(update).await?;
        }
        if database == Database::Mysql {
            connection.run("COMMIT").await?;
        }
    }
}

/// A value of the form `old` as one of the form `new`, if it is one. A key that does not fit is left out.
fn convert(json: &Value, old: &Form, new: &Form) -> Option<Value> {
    match (old, new) {
        (Form::Integer(..) | Form::Float | Form::Double, Form::Integer(min, max)) => {
            let whole = || float(json, old).filter(|it| it.fract() == 0.0).map(|it| it as i128);
            let number = json.as_number().and_then(|it| it.as_i128()).or_else(whole)?;
            let is_within = (i128::from(*min)..=i128::from(*max)).contains(&number);
            serde_json::Number::from_i128(number).filter(|_| is_within).map(Value::from)
        }
        (Form::Integer(..) | Form::Float | Form::Double, Form::Float | Form::Double) => {
            let number = float(json, old)?;
            let fits = *new == Form::Double || (number as f32).is_finite() || !number.is_finite();
            fits.then(|| float_json(number))
        }
        (_, Form::Text(_) | Form::ByteString(_) | Form::Bytes(_)) => {
            let mut json = bytes_json(bytes(json, old)?, new);
            let fits = (json.is_string() || !matches!(new, Form::Text(_)))
                && prepare(&mut json, new).is_ok();
            fits.then_some(json)
        }
        (Form::List(old, _), Form::List(new, size)) => {
            let items =
                json.as_array().filter(|it| size.is_none_or(|size| size as usize == it.len()))?;
            items.iter().map(|item| convert(item, old, new)).collect()
        }
        (Form::Dict(..), Form::Dict(_, is_nullable)) if json.is_null() => {
            is_nullable.then_some(Value::Null)
        }
        (Form::Dict(old, _), Form::Dict(new, _)) => {
            Some(convert_keys(json.as_object()?, old, new).into())
        }
        _ => None,
    }
}

fn convert_keys(values: &Map<String, Value>, old: &[Key], new: &[Key]) -> Map<String, Value> {
    let pairs = new.iter().zip(Form::pair_keys(old, new));
    let converted = pairs.filter_map(|(new, old)| {
        Some((new.name.clone(), convert(values.get(&old?.name)?, &old?.form, &new.form)?))
    });
    converted.collect()
}

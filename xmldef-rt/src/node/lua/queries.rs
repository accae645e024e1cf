//! Queries on stored entities.

use std::ops::Bound;

use mlua::{ExternalResult, IntoLuaMulti, Lua, MultiValue, Result, Table, Value};

use super::link::{AsyncNatives, Call, Link};
use crate::entity::World;
use crate::lua::entities::{Natives, Runtime, Wait};
use crate::node::error;
use crate::node::handle::Node;
use crate::node::job::{self, Request, StartQuery};
use crate::store::{Cursor, Page, RowId, UntypedFound, UntypedQuery};

/// The name of the script's function, the entity's kind, and the table that `node.lua` has tidied.
type Arguments = (String, usize, Table);

enum Question {
    /// At most so many, each with these properties.
    Rows {
        limit: u32,
        kind: usize,
        selected: Vec<String>,
    },
    Count,
    Rank(RowId),
}

enum Answer {
    Rows { page: Page<UntypedFound>, kind: usize, selected: Vec<String> },
    Number(Option<u64>),
}

pub(super) fn add(natives: &Natives<'_>, async_natives: &AsyncNatives<'_>) -> Result<()> {
    let link = async_natives.link.clone();
    natives.for_glue("query_in_method", move |_, runtime, arguments| {
        in_method(&link, runtime, arguments)
    })?;
    async_natives.add("query_in_handler", in_handler)
}

fn in_method(link: &Link, runtime: &Runtime, arguments: Arguments) -> Result<Wait> {
    let node = link.running_node()?;
    let (query, question) = read_query(&node, runtime, arguments)?;
    let start: StartQuery =
        Box::new(|_| Box::pin(async { Ok(Box::new(ask(query, question).await?) as job::Value) }));
    Ok(Wait::new(|world, task| {
        let go_on = |world: &mut World, found: error::Result<job::Value>| {
            task.resume(world, |lua, runtime| {
                let answer = found.into_lua_err()?.downcast().expect("it is what the query gave");
                to_lua(lua, runtime, *answer)
            });
        };
        world.ask_node(Request::Query(start, Box::new(go_on)));
    }))
}

async fn in_handler(call: Call, arguments: Arguments) -> Result<MultiValue> {
    let (query, question) = read_query(&call.node, &call.runtime, arguments)?;
    let answer = ask(query, question).await.into_lua_err()?;
    to_lua(&call.lua, &call.runtime, answer)
}

async fn ask(query: UntypedQuery, question: Question) -> error::Result<Answer> {
    Ok(match question {
        Question::Rows { limit, kind, selected } => {
            Answer::Rows { page: query.fetch(limit).await?, kind, selected }
        }
        Question::Count => Answer::Number(Some(query.count().await?)),
        Question::Rank(row) => Answer::Number(query.rank(row).await?),
    })
}

/// A number, or the rows and the next cursor.
fn to_lua(lua: &Lua, runtime: &Runtime, answer: Answer) -> Result<MultiValue> {
    let (page, kind, selected) = match answer {
        Answer::Number(number) => return number.into_lua_multi(lua),
        Answer::Rows { page, kind, selected } => (page, kind, selected),
    };
    let rows = lua.create_table()?;
    for found in &page.rows {
        let values = lua.create_table()?;
        for name in &selected {
            let place = runtime.types.property(kind, runtime.types.position(kind, name)?);
            values.set(&**name, place.decode(lua, found.get(name).unwrap_or_default())?)?;
        }
        let row = lua.create_table()?;
        row.set("row", found.id().0)?;
        row.set("values", values)?;
        rows.push(row)?;
    }
    (rows, page.next.map(|cursor| cursor.to_string())).into_lua_multi(lua)
}

fn read_query(
    node: &Node,
    runtime: &Runtime,
    (function, kind, table): Arguments,
) -> Result<(UntypedQuery, Question)> {
    let types = &runtime.types;
    let encode =
        |name: &str, value: &Value| types.encode_property(kind, types.position(kind, name)?, value);
    let mut query = node.shared.store.query_untyped(&types.model.types[kind]);

    for pair in table.get::<Table>("equal")?.pairs::<String, Value>() {
        let (name, value) = pair?;
        query = query.equal(&name, &encode(&name, &value)?);
    }
    for pair in table.get::<Table>("range")?.pairs::<String, Table>() {
        let (name, range) = pair?;
        let bound = |end: &str| match range.get(end)? {
            Value::Nil => Result::Ok(Bound::Unbounded),
            value => Ok(Bound::Included(encode(&name, &value)?)),
        };
        query = query.range(&name, (bound("min")?, bound("max")?));
    }

    let mut selected: Vec<String> = table.get("select")?;
    for name in &selected {
        query = query.select(name);
    }
    for key in table.get::<Vec<String>>("order")? {
        query = match key.strip_prefix('-') {
            Some(name) => query.descending(name),
            None => query.ascending(&key),
        };
        selected.push(key.trim_start_matches('-').into());
    }
    if let Some(cursor) = table.get::<Option<String>>("after")? {
        query = query.after(cursor.parse::<Cursor>().into_lua_err()?);
    }

    let question = match &*function {
        "count" => Question::Count,
        "rank" => Question::Rank(RowId(table.get("row")?)),
        _ => Question::Rows { limit: table.get("limit")?, kind, selected },
    };
    Ok((query, question))
}

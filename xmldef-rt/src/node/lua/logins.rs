//! Logging a handler's peer in.

use mlua::{ExternalResult, MultiValue, Result, Table};

use super::link::{AsyncNatives, Call, answer};
use super::requests::key_of;
use crate::entity::EntityValues;
use crate::node::job::Target;
use crate::tokio::Peer;

pub(super) fn add(natives: &AsyncNatives<'_>) -> Result<()> {
    natives.add("attach", attach)?;
    #[cfg(feature = "password")]
    {
        natives.add("attach_with_password", attach_with_password)?;
        natives.add("hash_password", hash_password)?;
    }
    Ok(())
}

/// The entity that has `key`, and with `new` the values to create it from.
fn account(
    call: &Call,
    kind: usize,
    key: &Table,
    new: Option<Table>,
) -> Result<(Target, Option<EntityValues>)> {
    call.caller()?;
    let key = key_of(&call.runtime, kind, key)?;
    let mut values = new.map(|new| call.runtime.types.new_values(kind, &new)).transpose()?;
    if let Some(values) = &mut values {
        values.set(key.position, &key.bytes).into_lua_err()?;
    }
    Ok((Target::Key { kind, key }, values))
}

async fn attach(
    call: Call,
    (peer, kind, key, new): (Peer, usize, Table, Option<Table>),
) -> Result<MultiValue> {
    let attached = match account(&call, kind, &key, new)? {
        (target, Some(values)) => call.node.attach_or_create_target(&peer, target, values).await,
        (target, None) => call.node.attach_target(&peer, target).await,
    };
    answer(&call.lua, attached.map(|entity| entity.0))
}

#[cfg(feature = "password")]
async fn attach_with_password(
    call: Call,
    arguments: (Peer, usize, Table, usize, String, Option<Table>),
) -> Result<MultiValue> {
    let (peer, kind, key, hash_position, password, new) = arguments;
    let (account, new) = account(&call, kind, &key, new)?;
    let login = crate::node::passwords::PasswordLogin {
        kind,
        account,
        hash_position,
        password: &password,
        new,
    };
    let attached = call.node.log_in(&peer, login).await;
    answer(&call.lua, attached.map(|entity| entity.0))
}

#[cfg(feature = "password")]
async fn hash_password(call: Call, (peer, password): (Peer, String)) -> Result<MultiValue> {
    call.caller()?;
    let hash = call.node.hash_password(&peer, &password).await;
    answer(&call.lua, hash)
}

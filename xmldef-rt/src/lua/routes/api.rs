//! What scripts can call: peers, a stream's items, and the table `xmldef`.

use std::sync::Arc;
use std::time::Duration;

use mlua::{
    AnyUserData, AppDataRef, Error, ExternalResult, FromLua, IntoLuaMulti, Lua, MetaMethod,
    MultiValue, Result, Table,
};
use mlua::{UserData, UserDataMethods, UserDataRef, Value};

use crate::connection::{Answer, Bytes, Code, Status};
use crate::descriptor::Method;
use crate::dynamic::body::RoutePlan;
use crate::dynamic::{MessageType, XmldefBodyCodec};
use crate::lua::bridge::{encode_table, receive};
use crate::message::route::Kind;
use crate::tokio::remote::{self, Remote};
use crate::tokio::{Peer, RawItems};

pub(super) fn install(lua: &Lua, codec: &XmldefBodyCodec) -> Result<()> {
    lua.set_app_data(codec.clone());
    let xmldef: Table = lua.globals().get("xmldef")?;
    xmldef.set("broadcast", lua.create_function(broadcast)?)?;
    let sleep = |_, seconds: f64| async move {
        let time = Duration::try_from_secs_f64(seconds).into_lua_err()?;
        // A time that is over already must end the turn too.
        tokio::join!(tokio::time::sleep(time), tokio::task::yield_now());
        Ok(())
    };
    xmldef.set("sleep", lua.create_async_function(sleep)?)
}

fn codec(lua: &Lua) -> Result<AppDataRef<'_, XmldefBodyCodec>> {
    let codec = lua.app_data_ref();
    codec.ok_or_else(|| Error::runtime("this Lua state is not a LuaHost's"))
}

/// Gives a value that has plain tables in place of the containers of entities. A state that reaches
/// entities has it as app data.
#[cfg_attr(not(feature = "entity"), allow(dead_code))]
pub(in crate::lua) struct Detach(pub mlua::Function);

/// Few messages hold a container, so one is looked for only if the message does not encode as it is.
fn encode_message(lua: &Lua, ty: &MessageType, message: &Value) -> Result<Vec<u8>> {
    let error = match encode_table(ty, message) {
        Ok(bytes) => return Ok(bytes),
        Err(error) => error,
    };
    let detach = lua.app_data_ref::<Detach>().map(|detach| detach.0.clone());
    let detached = detach.ok_or_else(|| Error::external(error))?.call(message)?;
    encode_table(ty, &detached).into_lua_err()
}

/// `route` is a full name or an id.
fn find_method<'a>(codec: &'a XmldefBodyCodec, route: &Value) -> Result<&'a Method> {
    let registry = codec.registry();
    let method = match route {
        Value::String(name) => registry.find_method_by_name(&name.to_str()?),
        _ => route.as_u32().and_then(|id| registry.find_method_by_route(id)),
    };
    let Some(method) = method else {
        let name = route.to_string()?;
        let hint = registry.suggest_method(&name);
        return Err(Error::runtime(format!("the schema has no route `{name}`{hint}")));
    };
    Ok(method)
}

/// The `target` of a route that a script names.
#[cfg(feature = "node")]
pub(crate) fn target_of(lua: &Lua, route: &Value) -> Result<Option<String>> {
    Ok(find_method(&*codec(lua)?, route)?.target_hint.clone())
}

/// Checks a script's push to clients, and gives its route's id and its body.
#[cfg(feature = "node")]
pub(crate) fn encode_push(lua: &Lua, route: &Value, message: &Value) -> Result<(u32, Bytes)> {
    let outgoing = Outgoing::new(lua, Kind::Send, route, message)?;
    outgoing.check_direction::<remote::Client>()?;
    Ok((outgoing.route.method.route_id, outgoing.body))
}

/// A request that a script sends, checked and encoded.
struct Outgoing {
    route: Arc<RoutePlan>,
    body: Bytes,
}

impl Outgoing {
    /// `route` is a full name or an id.
    fn new(lua: &Lua, kind: Kind, route: &Value, message: &Value) -> Result<Self> {
        let codec = codec(lua)?;
        let method = find_method(&codec, route)?;
        if method.kind != kind {
            let name = &method.full_name;
            let found = method.kind.as_str();
            let wanted = kind.as_str();
            return Err(Error::runtime(format!("`{name}` is a {found}, not a {wanted}")));
        }
        let route = codec.route(method.route_id).into_lua_err()?.clone();
        let body = encode_message(lua, &route.request, message)?;
        Ok(Self { body: body.into(), route })
    }

    fn check_direction<End: Remote>(&self) -> Result<()> {
        let method = &self.route.method;
        if End::ROLE.counterpart().may_send(method.direction) {
            return Ok(());
        }
        let name = &method.full_name;
        let direction = method.direction.as_str();
        Err(Error::runtime(format!("`{name}` is {direction}, so it cannot go to this peer")))
    }

    /// Whether it was queued for this one of so many `readers`.
    fn send<End: Remote>(
        &self,
        peer: &Peer<End>,
        readers: usize,
    ) -> Result<std::result::Result<(), Status>> {
        self.check_direction::<End>()?;
        Ok(peer.send_shared(self.route.method.route_id, &self.body, readers))
    }

    /// The reply; or `nil`, the declared error and `nil`; or `nil`, a text and a status code.
    async fn call<End: Remote>(self, lua: &Lua, peer: Peer<End>) -> Result<MultiValue> {
        self.check_direction::<End>()?;
        let RoutePlan { method, reply, error, .. } = &*self.route;
        let timeout =
            method.timeout_ms.map(|milliseconds| Duration::from_millis(milliseconds.into()));
        let answer = peer.call_raw(method.route_id, &self.body, timeout).await;
        let has_failed = matches!(answer, Answer::Failed(_));
        let ty = if has_failed { error } else { reply };
        let body = match answer {
            Answer::Done(body) | Answer::Failed(body) => body,
            Answer::Status(status) => return failure(lua, &status),
        };
        let invalid = |reason: String| failure(lua, &Status::new(Code::INVALID_RESPONSE, reason));
        let Some(ty) = ty else { return invalid("the route declares no `error`".into()) };
        match receive(lua, ty, &body, peer.limits(), End::ROLE.is_validated()) {
            Ok((error, _)) if has_failed => (Value::Nil, error).into_lua_multi(lua),
            Ok((reply, _)) => reply.into_lua_multi(lua),
            Err(refusal) => invalid(refusal.to_string()),
        }
    }
}

pub(crate) fn failure(lua: &Lua, status: &Status) -> Result<MultiValue> {
    (Value::Nil, status.to_string(), status.code().0).into_lua_multi(lua)
}

/// Takes the values of `peers`, so a list and a table by id both serve.
fn broadcast(lua: &Lua, (peers, route, message): (Table, Value, Value)) -> Result<usize> {
    let outgoing = Outgoing::new(lua, Kind::Send, &route, &message)?;
    let mut readers = Vec::new();
    for entry in peers.pairs::<Value, AnyUserData>() {
        readers.push(entry?.1);
    }
    let mut queued = 0;
    for peer in &readers {
        let sent = if let Ok(link) = peer.borrow::<Peer<remote::Link>>() {
            outgoing.send(&link, readers.len())?
        } else if let Ok(server) = peer.borrow::<Peer<remote::Server>>() {
            outgoing.send(&server, readers.len())?
        } else {
            outgoing.send(&*peer.borrow::<Peer>()?, readers.len())?
        };
        queued += usize::from(sent.is_ok());
    }
    Ok(queued)
}

impl<End: Remote> UserData for Peer<End> {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("id", |_, peer, ()| Ok(peer.id()));
        methods.add_method("address", |_, peer, ()| {
            Ok(peer.address().map(|address| address.to_string()))
        });
        methods.add_method("version", |_, peer, ()| Ok(peer.version().to_owned()));
        methods.add_method("identity", |_, peer, ()| Ok(peer.identity()));
        methods.add_method("is_connected", |_, peer, ()| Ok(peer.is_connected()));
        methods.add_method("authenticate", |_, peer, identity: String| {
            peer.authenticate(identity);
            Ok(())
        });
        methods.add_method("disconnect", |_, peer, reason: Option<String>| {
            peer.disconnect(&reason.unwrap_or_default());
            Ok(())
        });
        methods.add_method("send", |lua, peer, (route, message): (Value, Value)| {
            match Outgoing::new(lua, Kind::Send, &route, &message)?.send(peer, 1)? {
                Ok(()) => true.into_lua_multi(lua),
                Err(status) => failure(lua, &status),
            }
        });
        methods.add_async_function(
            "call",
            |lua, (peer, route, message): (Self, Value, Value)| async move {
                Outgoing::new(&lua, Kind::Call, &route, &message)?.call(&lua, peer).await
            },
        );
        methods.add_meta_method(MetaMethod::Eq, |_, peer, other: AnyUserData| {
            Ok(other.borrow::<Self>().is_ok_and(|other| other.id() == peer.id()))
        });
        methods.add_meta_method(MetaMethod::ToString, |_, peer, ()| Ok(format!("{peer:?}")));
    }
}

impl<End: Remote> FromLua for Peer<End> {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        UserDataRef::<Self>::from_lua(value, lua).map(|peer| peer.clone())
    }
}

/// The third argument of a stream's handler.
pub(super) struct LuaItems {
    pub raw: RawItems,
    pub ty: MessageType,
}

impl UserData for LuaItems {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_async_method("send", |_, items, item: Value| async move {
            let body = encode_table(&items.ty, &item).into_lua_err()?;
            items.raw.send(&body).await.into_lua_err()?;
            // For a reader that keeps up, the whole stream would otherwise be one turn.
            tokio::task::yield_now().await;
            Ok(())
        });
    }
}

//! A request, from its bytes through a coroutine to its answer, and the news of a disconnect.

use std::sync::Arc;
use std::time::Duration;

use mlua::{Function, Value};

use super::api::LuaItems;
use super::caller::Caller;
use super::coroutine::{Coroutine, paid_turn};
use super::host::LuaHost;
use crate::connection::{Code, Status};
use crate::dynamic::body::RoutePlan;
use crate::lua::bridge::{self, Refusal};
use crate::message::route::Kind;
use crate::tokio::claims::UnstartedRoute;
use crate::tokio::remote::Remote;
use crate::tokio::{Outcome, Peer, Request, refusal_of};

pub(super) async fn serve<End: Remote>(
    host: Arc<LuaHost>,
    route: Arc<RoutePlan>,
    handler: Option<Function>,
    request: Request<End>,
    unstarted: UnstartedRoute,
) -> Outcome {
    let name = &route.method.full_name;
    let Some(handler) = handler else {
        let reason = format!("`{name}` has no handler here");
        return Outcome::Status(Status::new(Code::UNIMPLEMENTED, reason));
    };
    let peer = request.peer.clone();
    let limits = request.limits;
    let outcome =
        match paid_turn(&host.vm, &peer.endpoint, || start(&host, &route, handler, request)) {
            Err(Refusal::Lua(error)) => Err(error.to_string()),
            Err(Refusal::Malformed(error)) => {
                return Outcome::Status(refusal_of(&error, limits, peer.limits()));
            }
            Err(Refusal::Invalid(error)) => {
                return Outcome::Status(Status::new(Code::INVALID_REQUEST, error.to_string()));
            }
            Ok(mut coroutine) => {
                coroutine.unstarted = Some(unstarted);
                let is_stream = route.method.kind == Kind::Stream;
                let limit = if is_stream { Duration::MAX } else { host.vm.limits.max_handler_time };
                let running = coroutine.run(limit, |reply, error| answer(&route, reply, error));
                Caller::scope(&host, &peer.endpoint, running).await
            }
        };
    outcome.unwrap_or_else(|fault| {
        tracing::error!(peer = peer.id(), "the Lua handler of {name} failed: {fault}");
        // The script's own words may hold secrets.
        Outcome::Status(Status::new(Code::INTERNAL, "the handler failed"))
    })
}

pub(super) async fn tell_disconnect<End: Remote>(
    host: Arc<LuaHost>,
    hook: Function,
    peer: Peer<End>,
    reason: Status,
) {
    let arguments = (hook, peer.clone(), reason.to_string(), reason.code().0);
    let outcome = match host.vm.turn(|| Coroutine::new(&host.vm, &peer.endpoint, arguments)) {
        Ok(mut coroutine) => {
            // It runs once, and may be what saves the player.
            coroutine.is_throttled = false;
            let running = coroutine.run(host.vm.limits.max_handler_time, |_, _| Ok(()));
            Caller::scope(&host, &peer.endpoint, running).await
        }
        Err(error) => Err(error.to_string()),
    };
    if let Err(fault) = outcome {
        tracing::error!(peer = peer.id(), "the script's on_disconnect failed: {fault}");
    }
}

fn start<'a, End: Remote>(
    host: &'a LuaHost,
    route: &RoutePlan,
    handler: Function,
    request: Request<End>,
) -> Result<Coroutine<'a>, Refusal> {
    let Request { peer, body, items, limits } = request;
    let (message, memory) =
        bridge::receive(host.lua(), &route.request, &body, limits, End::ROLE.is_validated())?;
    let items = items.zip(route.reply.clone()).map(|(raw, ty)| LuaItems { raw, ty });
    let endpoint = peer.endpoint.clone();
    let mut coroutine = Coroutine::new(&host.vm, &endpoint, (handler, peer, message, items))?;
    coroutine.memory.add(memory);
    Ok(coroutine)
}

fn answer(route: &RoutePlan, reply: Value, error: Value) -> Result<Outcome, String> {
    let encode = |ty, value| bridge::encode_table(ty, value).map_err(|error| error.to_string());
    let has_failed = reply.is_nil() && !error.is_nil();
    match (route.method.kind, &route.reply, &route.error) {
        (_, _, Some(declared)) if has_failed => encode(declared, &error).map(Outcome::Failed),
        _ if has_failed => {
            let error = error.to_string().unwrap_or_default();
            Err(format!("it returned the error {error:?}, but the route declares no `error`"))
        }
        (Kind::Call, Some(response), _) => encode(response, &reply).map(Outcome::Done),
        _ => Ok(Outcome::Done(Vec::new())),
    }
}

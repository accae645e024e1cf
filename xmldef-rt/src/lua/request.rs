//! One request, from its bytes through a coroutine to its answer.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use mlua::{Function, Thread, Value};

use super::LuaHost;
use super::api::LuaItems;
use super::bridge::{self, Refusal};
use crate::connection::{Code, Status};
use crate::dynamic::body::RoutePlan;
use crate::route::Kind;
use crate::tokio::remote::Remote;
use crate::tokio::{Outcome, Request};

/// A reply, or `nil` and an error.
type Returned = mlua::Result<(Value, Value)>;

pub(super) async fn serve<End: Remote>(
    host: Arc<LuaHost>,
    route: Arc<RoutePlan>,
    handler: Option<Function>,
    request: Request<End>,
) -> Outcome {
    let name = &route.method.full_name;
    let Some(handler) = handler else {
        return Outcome::Status(Status::new(
            Code::UNIMPLEMENTED,
            format!("`{name}` has no handler here"),
        ));
    };
    let (peer, limit) = (request.peer.id(), host.limits.max_handler_time);
    let outcome = match host.turn(|| Coroutine::start(&host, &route, handler, request)) {
        Err(Refusal::Lua(error)) => Err(error.to_string()),
        Err(invalid) => {
            return Outcome::Status(Status::new(Code::INVALID_REQUEST, invalid.to_string()));
        }
        Ok(mut coroutine) => {
            let running = poll_fn(|context| host.turn(|| coroutine.resume(&route, context)));
            let outcome = match route.method.kind {
                Kind::Stream => Ok(running.await),
                _ => tokio::time::timeout(limit, running).await,
            };
            let overdue = || Err(format!("it took more than {limit:?}"));
            outcome.unwrap_or_else(|_| overdue()).map_err(|fault| coroutine.with_traceback(fault))
        }
    };
    outcome.unwrap_or_else(|fault| {
        tracing::error!(peer, "the Lua handler of {name} failed: {fault}");
        // The script's own words may hold secrets.
        Outcome::Status(Status::new(Code::INTERNAL, "the handler failed"))
    })
}

struct Coroutine<'a> {
    host: &'a LuaHost,
    /// `None` only while it is dropped.
    running: Option<Pin<Box<dyn Future<Output = Returned> + Send>>>,
    /// Known after the first turn.
    thread: Option<Thread>,
    ran_out_of_memory: bool,
}

impl<'a> Coroutine<'a> {
    fn start<End: Remote>(
        host: &'a LuaHost,
        route: &RoutePlan,
        handler: Function,
        request: Request<End>,
    ) -> Result<Self, Refusal> {
        let Request { peer, body, items } = request;
        let message = bridge::receive(
            host.lua(),
            &route.request,
            &body,
            peer.limits(),
            End::ROLE.is_validated(),
        )?;
        let items = items.zip(route.reply.clone()).map(|(raw, ty)| LuaItems { raw, ty });
        let enter: Function = host.prelude.raw_get("enter")?;
        let running = enter.call_async((handler, peer, message, items));
        Ok(Self { host, running: Some(Box::pin(running)), thread: None, ran_out_of_memory: false })
    }

    fn resume(
        &mut self,
        route: &RoutePlan,
        context: &mut Context<'_>,
    ) -> Poll<Result<Outcome, String>> {
        let polled =
            self.running.as_mut().map_or(Poll::Pending, |running| running.as_mut().poll(context));
        if self.thread.is_none() {
            self.thread = self.host.prelude.raw_get("entered").ok();
            let _ = self.host.prelude.raw_set("entered", false);
        }
        let returned = ready!(polled);
        self.ran_out_of_memory = matches!(returned, Err(mlua::Error::MemoryError(_)));
        Poll::Ready(
            returned
                .map_err(|error| error.to_string())
                .and_then(|(reply, error)| answer(route, reply, error)),
        )
    }

    /// mlua adds one itself, but not to the errors of our limits.
    fn with_traceback(&self, fault: String) -> String {
        let stopped = self
            .thread
            .as_ref()
            .filter(|thread| !thread.is_finished() && !fault.contains("stack traceback"));
        match stopped
            .map(|thread| self.host.unmetered(|| bridge::traceback(self.host.lua(), thread)))
        {
            Some(Ok(traceback)) => format!("{fault}\n{traceback}"),
            _ => fault,
        }
    }
}

/// Dropping it runs the handler's `<close>` variables, which is Lua like any other.
impl Drop for Coroutine<'_> {
    fn drop(&mut self) {
        self.host.turn(|| {
            (self.running, self.thread) = (None, None);
            if self.ran_out_of_memory {
                let _ = self.host.lua().gc_collect();
            }
        });
    }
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

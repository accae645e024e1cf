//! `xmldef watch`: a client that prints all that it is sent.

mod entities;
mod event;

use std::future::pending;
use std::time::Duration;

use serde_json::json;
use tokio::sync::mpsc;
use xmldef_rt::connection::{Code, Contract, Status};
use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};
use xmldef_rt::route::{Direction, Kind};
use xmldef_rt::tokio::{Client, Peer, Router, remote};

use crate::args::Watch;
use crate::failure::Failure;
use crate::request::{self, Request, failure_of};
use crate::server::{self, block_on, dial};
use event::Printer;

pub fn run(options: &Watch) -> Result<(), Failure> {
    block_on(watch(options))
}

async fn watch(options: &Watch) -> Result<(), Failure> {
    let descriptor = server::descriptor(&options.address).await?;
    let contract = Contract::from_descriptors(&descriptor, &descriptor);
    let registry = DescriptorRegistry::new(descriptor).map_err(Failure::input)?;
    let codec = XmldefBodyCodec::new(&registry);
    let requests = request::prepare(&codec, request::pairs(&options.calls)?)?;

    let (failures, mut failed) = mpsc::channel(1);
    let printer = Printer::new(options.json, failures);
    let router = pushes(&codec, &printer)?.merge(entities::router(&codec, &printer)?);
    let refusals = printer.clone();
    let client = Client::new(contract, router).on_refused(move |route_id, status| {
        let route = registry.find_method_by_route(route_id).map(|method| &method.full_name);
        refusals.print("refused", [("route", json!(route)), ("status", json!(status.to_string()))]);
    });
    let server = client.connect(dial(&options.address).await?).await.map_err(failure_of)?;

    let outcome = tokio::select! {
        outcome = stay(&server, &requests, options.seconds, &printer) => outcome,
        Some(failure) = failed.recv() => Err(failure),
    };
    server.disconnect("done");
    server.closed().await;
    outcome?;
    failed.try_recv().map_or(Ok(()), Err)
}

/// Makes the requests, and then waits until the time is up or the server ends the connection.
async fn stay(
    server: &Peer<remote::Server>,
    requests: &[Request<'_>],
    seconds: Option<u32>,
    printer: &Printer,
) -> Result<(), Failure> {
    for request in requests {
        let route = json!(request.method.full_name);
        let performed = request.perform(server, |reply| {
            printer.print("reply", [("route", route.clone()), ("value", reply.to_json())]);
            Ok(())
        });
        performed.await?;
    }
    let time_is_up = async {
        match seconds {
            Some(seconds) => tokio::time::sleep(Duration::from_secs(seconds.into())).await,
            None => pending().await,
        }
    };
    let reason = tokio::select! {
        reason = server.closed() => reason,
        () = time_is_up => return Ok(()),
    };
    printer.print("closed", [("status", json!(reason.to_string()))]);
    match reason.code() {
        Code::CLOSED | Code::SHUTTING_DOWN => Ok(()),
        _ => Err(failure_of(reason)),
    }
}

/// Prints each request of the server. Its calls and streams get no answer but a status.
fn pushes(codec: &XmldefBodyCodec, printer: &Printer) -> Result<Router<remote::Server>, Failure> {
    let mut router = Router::new();
    for method in &codec.registry().descriptor().methods {
        if !matches!(method.direction, Direction::ServerToClient | Direction::Bidirectional) {
            continue;
        }
        let request_type = codec.request_type(method.route_id).map_err(Failure::input)?.clone();
        let route = json!(method.full_name);
        let is_send = method.kind == Kind::Send;
        let printer = printer.clone();
        router = router.on_raw(method.route_id, move |body| {
            let value = printer.decode(&request_type, body);
            printer.print("push", [("route", route.clone()), ("value", value)]);
            if is_send {
                return Ok(());
            }
            Err(Status::new(Code::UNIMPLEMENTED, "this client only watches"))
        });
    }
    Ok(router)
}

//! The Rust client, which obeys a transcript's `do` lines and makes its `report` lines.

use std::collections::HashMap;
use std::fmt::Debug;
use std::sync::{Arc, OnceLock};

use tokio::io::DuplexStream;
use tokio::task::JoinHandle;
use xmldef_rt::connection::Failure;
use xmldef_rt::entity::{Replicas, Uplink};
use xmldef_rt::tokio::{Client, Peer, Router, remote};
use xmldef_tests::net::arena::{Denied, Number, Text};
use xmldef_tests::net::routes;
use xmldef_tests::{inn, net, realm};

use super::reports::{Reports, describe};
use super::wire::{Wire, settle};
use super::{asks, first_word, replicas};
use crate::connection::text;

pub struct Player {
    pub wire: Wire,
    /// Until it is told to connect.
    unconnected: Option<(Client, DuplexStream)>,
    server: Arc<OnceLock<Peer<remote::Server>>>,
    reports: Reports,
    /// The calls and streams, by their labels.
    requests: HashMap<String, JoinHandle<()>>,
    replicas: Replicas,
    uplink: Uplink,
}

impl Player {
    pub fn new(schema: &str) -> Self {
        let reports = Reports::default();
        let uplink = Uplink::new();
        let client = match schema {
            "net" => Client::new(net::handlers::contract(), net_router(&reports)),
            "realm" => {
                let router = realm_router(&reports).merge(uplink.router());
                Client::new(realm::handlers::contract(), router)
            }
            "inn" => Client::new(inn::handlers::contract(), uplink.router()),
            _ => panic!("there is no schema {schema}"),
        };
        let refusals = reports.clone();
        let client = client.on_refused(move |route, status| {
            refusals.push(format!("send refused {route} {}", describe(&status)));
        });
        let (wire, transport) = Wire::new();
        Self {
            wire,
            unconnected: Some((client, transport)),
            server: Arc::default(),
            requests: HashMap::new(),
            replicas: if schema == "inn" {
                asks::reporting_to(&reports)
            } else {
                replicas::reporting_to(&reports)
            },
            reports,
            uplink,
        }
    }

    pub fn obey(&mut self, order: &str) {
        match first_word(order) {
            ("connect", "") => self.connect(),
            ("resume", token) => {
                let (client, transport) = self.unconnected.take().unwrap();
                self.unconnected = Some((client.resume(token), transport));
                self.connect();
            }
            ("close", reason) => self.server().disconnect(reason),
            ("send", request) => {
                let note = request.strip_prefix("Arena.note ").unwrap();
                self.server().send::<routes::ArenaNote>(&text(note)).unwrap();
            }
            ("call", request) => self.call(request),
            ("open", request) => self.open(request),
            ("cancel", label) => self.requests[label].abort(),
            ("entity", call) => replicas::call(&self.replicas, call),
            ("ask", ask) => asks::ask(&self.replicas, &self.reports, ask),
            _ => panic!("there is no order {order}"),
        }
    }

    /// Runs a frame of the game, and returns all that was reported since the last one.
    pub async fn take_reports(&mut self) -> Vec<String> {
        settle().await;
        if let Some(server) = self.server.get() {
            self.uplink.exchange(&mut self.replicas, server).unwrap();
        }
        self.reports.take()
    }

    fn server(&self) -> &Peer<remote::Server> {
        self.server.get().unwrap()
    }

    fn connect(&mut self) {
        let (client, transport) = self.unconnected.take().unwrap();
        let server = self.server.clone();
        let reports = self.reports.clone();
        tokio::spawn(async move {
            match client.connect(transport).await {
                Ok(peer) => {
                    reports.push(format!("connection open {}", peer.version()));
                    let reason = server.get_or_init(|| peer).closed().await;
                    reports.push(format!("connection closed {}", describe(&reason)));
                }
                Err(status) => reports.push(format!("connection refused {}", describe(&status))),
            }
        });
    }

    fn call(&mut self, request: &str) {
        let (label, request) = first_word(request);
        let (route, value) = first_word(request);
        let request = text(value);
        let server = self.server().clone();
        match route {
            "Arena.login" => self.report_answer(label, server.call::<routes::ArenaLogin>(&request)),
            "Arena.whoami" => {
                self.report_answer(label, server.call::<routes::ArenaWhoami>(&request));
            }
            "Arena.echo" => self.report_answer(label, server.call::<routes::ArenaEcho>(&request)),
            _ => panic!("there is no call {route}"),
        }
    }

    fn report_answer<Error: Debug + 'static>(
        &mut self,
        label: &str,
        answer: impl Future<Output = Result<Text, Failure<Error>>> + Send + 'static,
    ) {
        let reports = self.reports.clone();
        let subject = label.to_owned();
        let task = tokio::spawn(async move {
            let ending = match answer.await {
                Ok(response) => format!("done {}", response.text),
                Err(failure) => describe_failure(&failure),
            };
            reports.push(format!("{subject} {ending}"));
        });
        self.requests.insert(label.into(), task);
    }

    fn open(&mut self, request: &str) {
        let (label, request) = first_word(request);
        let value = request.strip_prefix("Arena.count ").unwrap().parse().unwrap();
        let mut items = self.server().stream::<routes::ArenaCount>(&Number { value });
        let reports = self.reports.clone();
        let subject = label.to_owned();
        let task = tokio::spawn(async move {
            let ending = loop {
                match items.next().await {
                    Ok(Some(item)) => reports.push(format!("{subject} item {}", item.value)),
                    Ok(None) => break "done".to_owned(),
                    Err(failure) => break describe_failure(&failure),
                }
            };
            reports.push(format!("{subject} {ending}"));
        });
        self.requests.insert(label.into(), task);
    }
}

fn net_router(reports: &Reports) -> Router<remote::Server> {
    let notes = reports.clone();
    let echoes = reports.clone();
    let tallies = reports.clone();
    Router::new()
        .on_send(routes::ArenaNote, move |_, note| {
            notes.push(format!("handler Arena.note {}", note.text));
            async {}
        })
        .on_call(routes::ArenaEcho, move |_, request| {
            echoes.push(format!("handler Arena.echo {}", request.text));
            async move { Ok(text(&request.text.to_uppercase())) }
        })
        .on_stream(routes::ArenaTally, move |_, last, items| {
            tallies.push(format!("handler Arena.tally {}", last.value));
            async move {
                // A handler that has to wait sends Opened.
                tokio::task::yield_now().await;
                if last.value == 0 {
                    return Err(Failure::Declared(Denied::Banned));
                }
                for value in 1..=last.value {
                    items.send(&Number { value }).await?;
                }
                Ok(())
            }
        })
}

fn realm_router(reports: &Reports) -> Router<remote::Server> {
    let offers = reports.clone();
    Router::new().on_send(realm::routes::MarketOffer, move |_, offer| {
        offers.push(format!("handler Market.offer {}", offer.price));
        async {}
    })
}

fn describe_failure(failure: &Failure<impl Debug>) -> String {
    match failure {
        Failure::Declared(error) => format!("failed {error:?}"),
        Failure::Status(status) => format!("status {}", describe(status)),
    }
}

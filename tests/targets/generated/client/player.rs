//! A `Session` and its `Replicas`, which obey a transcript's `do` lines and make its `report` lines.

use std::collections::BTreeMap;
use std::time::Duration;

use xmldef_rt::Message;
use xmldef_rt::connection::{
    Answer, Bytes, Code, ENTITY_ROUTE, Event, Instant, Role, Session, Settings, Status, start_time,
};
use xmldef_rt::entity::Replicas;

use super::reports::{Reports, describe};
use super::{first_word, replicas};
use crate::net::arena::{Denied, Text};
use crate::net::routes;
use crate::{net, realm};

pub struct Player {
    pub session: Session,
    pub replicas: Replicas,
    pub elapsed: Duration,
    start: Instant,
    reports: Reports,
    /// The label of each call, by its id.
    labels: BTreeMap<u64, String>,
}

impl Player {
    pub fn connect(schema: &str) -> Self {
        let contract = match schema {
            "net" => net::handlers::contract(),
            "realm" => realm::handlers::contract(),
            _ => panic!("there is no schema {schema}"),
        };
        let start = start_time();
        let reports = Reports::default();
        Self {
            session: Session::connect(&contract, Role::Server, Settings::default(), &[], start),
            replicas: replicas::reporting_to(&reports),
            elapsed: Duration::ZERO,
            start,
            reports,
            labels: BTreeMap::new(),
        }
    }

    pub fn now(&self) -> Instant {
        self.start + self.elapsed
    }

    pub fn obey(&mut self, order: &str) {
        match first_word(order) {
            ("connect", "") => {}
            ("close", reason) => self.session.close(Status::new(Code::CLOSED, reason)),
            ("send", request) => {
                let note = Text { text: request.strip_prefix("Arena.note ").unwrap().into() };
                self.session.send(routes::ARENA_NOTE, &note.encode_to_vec()).unwrap();
            }
            ("call", call) => self.call(call),
            ("cancel", label) => {
                let (id, _) = self.labels.iter().find(|(_, known)| *known == label).unwrap();
                self.session.cancel(*id);
            }
            ("entity", call) => replicas::call(&self.replicas, call),
            _ => panic!("there is no order {order}"),
        }
    }

    fn call(&mut self, call: &str) {
        let (label, call) = first_word(call);
        let (route, text) = first_word(call);
        let route_id = match route {
            "Arena.login" => routes::ARENA_LOGIN,
            "Arena.whoami" => routes::ARENA_WHOAMI,
            "Arena.echo" => routes::ARENA_ECHO,
            _ => panic!("there is no call {route}"),
        };
        let request = Text { text: text.into() }.encode_to_vec();
        let id = self.session.call(route_id, &request, None, self.now()).unwrap();
        self.labels.insert(id, label.into());
    }

    /// Runs a frame of the game, and returns all that was reported since the last one.
    pub fn run_frame(&mut self) -> Vec<String> {
        self.replicas.set_local_time(self.elapsed);
        loop {
            let event = self.session.poll(self.now());
            let mut is_idle = event.is_none();
            while let Some(request) = self.session.next_request() {
                is_idle = false;
                if request.route_id == ENTITY_ROUTE {
                    self.replicas.receive(&request.body).unwrap();
                } else {
                    let offer = realm::market::Offer::decode(&request.body).unwrap();
                    self.reports.push(format!("handler Market.offer {}", offer.price));
                }
            }
            if let Some(event) = event {
                self.report(event);
            }
            if is_idle {
                break;
            }
        }
        self.replicas.take_output(|call| self.session.send(ENTITY_ROUTE, call).unwrap());
        self.reports.take()
    }

    fn report(&mut self, event: Event) {
        let report = match event {
            Event::Ready => format!("connection open {}", self.session.hello().version),
            Event::Answered { id, answer } => {
                format!("{} {}", self.labels[&id], describe_answer(&answer))
            }
            Event::Closed(status) => {
                self.replicas.clear();
                format!("connection closed {}", describe(&status))
            }
            other => panic!("{other:?} was not expected"),
        };
        self.reports.push(report);
    }
}

fn describe_answer(answer: &Answer<Bytes>) -> String {
    match answer {
        Answer::Done(response) => format!("done {}", Text::decode(response).unwrap().text),
        Answer::Failed(error) => format!("failed {:?}", Denied::decode(error).unwrap()),
        Answer::Status(status) => format!("status {}", describe(status)),
    }
}

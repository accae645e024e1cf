//! Asks and their answers: the Rust client's side, and the recording of their transcript.

use std::time::Duration;

use xmldef_rt::Message;
use xmldef_rt::entity::{AskError, EntityId, Gateway, Replicas, World};
use xmldef_rt::tokio::Server;
use xmldef_tests::inn::entities::SCHEMA;
use xmldef_tests::inn::entities::guest::{self, Guest};
use xmldef_tests::inn::handlers;
use xmldef_tests::inn::inn::{Receipt, Refusal};

use super::first_word;
use super::recorder::Recorder;
use super::reports::Reports;

pub fn reporting_to(reports: &Reports) -> Replicas {
    let mut replicas = Replicas::new(&SCHEMA);
    let guests = reports.clone();
    replicas.behaviour::<Guest>(move || Box::new(guests.clone()));
    replicas
}

/// `ask` is a label, an entity's id, a method and its argument.
pub fn ask(replicas: &Replicas, reports: &Reports, ask: &str) {
    let (label, ask) = first_word(ask);
    let (id, ask) = first_word(ask);
    let (method, dish) = first_word(ask);
    let id = EntityId(id.parse().unwrap());
    let label = label.to_owned();
    let reports = reports.clone();
    let arguments = guest::base::Buy { dish: dish.into() }.encode_to_vec();
    replicas.ask_untyped(id, method, &arguments, move |_, answer| {
        let ending = match answer {
            Ok([]) => "done".to_owned(),
            Ok(receipt) => format!("done {}", Receipt::decode(receipt).unwrap().price),
            Err(AskError::Declared(error)) => {
                format!("failed {:?}", Refusal::decode(error).unwrap())
            }
            Err(AskError::Refused(reason)) => format!("refused {}", reason as u8),
            Err(AskError::OutcomeUnknown) => "unknown".to_owned(),
            Err(other) => panic!("{other}"),
        };
        reports.push(format!("{label} {ending}"));
    });
}

impl guest::ClientBehaviour for Reports {
    fn changed(&mut self, this: &guest::Client<'_>, _: guest::Changed) {
        self.push(format!("entity {} changed gold={}", this.id().0, this.gold));
    }
}

struct Innkeeper;

impl guest::BaseBehaviour for Innkeeper {
    fn buy(&mut self, this: &mut guest::Base<'_>, _: guest::base::Buy) -> Result<Receipt, Refusal> {
        this.set_gold(this.gold.checked_sub(5).ok_or(Refusal::TooPoor)?);
        Ok(Receipt { price: 5 })
    }

    fn rest(&mut self, _: &mut guest::Base<'_>, _: guest::base::Rest) {}
}

#[tokio::test(start_paused = true)]
async fn entity_asks() {
    let mut gateway = Gateway::new();
    let server = Server::for_clients(handlers::contract(), gateway.router()).unwrap();
    let server = server.on_connect(gateway.admitter());
    let mut recorder = Recorder::connect("Asks, and each kind of answer.", "inn", &server).await;
    let mut world = World::new(&SCHEMA);
    world.base_behaviour::<Guest>(|| Box::new(Innkeeper));
    let client = gateway.receive(&mut world)[0];
    let guest = world.create(Guest::default());
    world.give(guest, client);

    let scenes: [(&str, &[&str]); 6] = [
        ("The client's own guest enters, with 7 gold.", &[]),
        ("A response, after the update that its call caused.", &["a 1 base.buy stew"]),
        ("The declared error, an enum.", &["b 1 base.buy stew"]),
        ("An argument that breaks its rule.", &["c 1 base.buy porcupine"]),
        ("A method with no response.", &["d 1 base.rest"]),
        ("The third and fourth call in one second.", &["e 1 base.buy ale", "f 1 base.buy ale"]),
    ];
    for (comment, asks) in scenes {
        recorder.comment(comment);
        for ask in asks {
            recorder.order(&format!("ask {ask}")).await;
        }
        world.advance(Duration::from_millis(50));
        gateway.receive(&mut world);
        world.tick();
        gateway.send(&mut world);
        recorder.hear_server().await;
    }
    recorder.comment("An answer to no ask is skipped.");
    recorder.forge("08 07 00 05 00 86 02 63 00").await;
    recorder
        .comment("A server that knows no asks refuses entity 0, with the token for the method.");
    recorder.order("ask g 1 base.rest").await;
    recorder.forge("08 07 00 05 00 85 02 07 01").await;
    recorder.comment("The connection breaks before the answer.");
    recorder.order("ask h 1 base.rest").await;
    recorder.hang_up().await;
    recorder.finish("entity-asks").await;
}

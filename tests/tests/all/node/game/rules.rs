//! The bazaar's rules and routes. Some traders misbehave, as their names say.

use std::sync::{Arc, Mutex};

use xmldef_rt::RowRef;
use xmldef_rt::entity::{Ref, SessionEvent, World};
use xmldef_rt::node::{self, Node, NodeBuilder};
use xmldef_rt::tokio::Router;
use xmldef_tests::bazaar::entities::SCHEMA;
use xmldef_tests::bazaar::entities::trader::base::Receive;
use xmldef_tests::bazaar::entities::trader::{Base, BaseBehaviour, Property, Trader};
use xmldef_tests::bazaar::market::{Mishap, Payment, Purse, Refusal, Text};
use xmldef_tests::bazaar::{DESCRIPTOR, routes};

/// Where the `place` hook puts a trader.
pub const GATE: [f32; 3] = [1.0, 0.0, 1.0];

/// What the hooks have seen, such as `Ann created`.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    pub fn add(&self, line: impl Into<String>) {
        self.0.lock().unwrap().push(line.into());
    }

    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

struct Trading(Log);

impl Trading {
    fn log(&self, this: &Base<'_>, event: &str) {
        self.0.add(format!("{} {event}", name_of(this)));
    }
}

fn name_of(this: &Base<'_>) -> String {
    this.world().get(this.to_ref()).unwrap().cell.name.clone()
}

impl BaseBehaviour for Trading {
    fn created(&mut self, this: &mut Base<'_>) {
        self.log(this, "created");
        assert!(this.diary != "unreadable", "a test's own panic");
    }

    fn destroying(&mut self, this: &mut Base<'_>) {
        self.log(this, "destroying");
        if this.notes.iter().any(|note| note == "post my gold to me") {
            let payment = Payment { gold: this.gold, ..Payment::default() };
            this.set_gold(0);
            let row = this.world().row_of(this.to_ref()).unwrap();
            this.world().base_of_row(row).call(Receive(payment));
        }
    }

    fn link_lost(&mut self, this: &mut Base<'_>) {
        self.log(this, &format!("link lost {:?}", this.notes));
    }

    fn session_changed(&mut self, this: &mut Base<'_>, event: SessionEvent) {
        self.log(this, &format!("{event:?}"));
        match (name_of(this).as_str(), event) {
            ("Lucky", SessionEvent::Attached) => this.set_gold(this.gold + 7),
            ("Jealous", SessionEvent::TakenOver) => panic!("a test's own panic"),
            _ => {}
        }
    }

    fn pay(&mut self, this: &mut Base<'_>, payment: Payment) -> Result<Purse, Refusal> {
        this.edit_paid().push(payment.receipt);
        this.set_gold(this.gold.checked_sub(payment.gold).ok_or(Refusal::TooPoor)?);
        for item in &payment.items {
            let place = this.items.iter().position(|own| own == item).ok_or(Refusal::TooPoor)?;
            this.edit_items().remove(place);
        }
        assert!(payment.mishap != Mishap::SenderPanics, "a test's own panic");

        let sender = this.world().row_of(this.to_ref()).unwrap();
        let receiver = RowRef::<Trader>::from_number(payment.to);
        if payment.trusting {
            this.world().base_of_row(receiver).call(Receive(payment));
            return Ok(Purse { gold: this.gold });
        }
        let refund = Payment { mishap: Mishap::Nothing, ..payment.clone() };
        this.world().base_of_row(receiver).ask(Receive(payment), move |world, answer| {
            if answer.is_err() {
                world.base_of_row(sender).call(Receive(refund));
            }
        });
        Ok(Purse { gold: this.gold })
    }

    fn receive(&mut self, this: &mut Base<'_>, payment: Payment) -> Purse {
        this.set_gold(this.gold + payment.gold);
        this.edit_items().extend(&payment.items);
        this.edit_received().push(payment.receipt);
        assert!(payment.mishap != Mishap::ReceiverPanics, "a test's own panic");
        if name_of(this) == "Shy" {
            this.destroy();
        }
        Purse { gold: this.gold }
    }

    fn earn(&mut self, this: &mut Base<'_>, wage: Purse) {
        this.set_gold(this.gold + wage.gold);
    }

    fn jot(&mut self, this: &mut Base<'_>, note: Text) -> Purse {
        this.edit_notes().push(note.text);
        Purse { gold: this.gold }
    }

    fn retire(&mut self, this: &mut Base<'_>, _: Text) -> Purse {
        let id = this.id();
        this.world_mut().delete(id);
        Purse { gold: this.gold }
    }
}

pub fn world(log: &Log) -> World {
    let mut world = World::new(&SCHEMA);
    let log = log.clone();
    world.base_behaviour::<Trader>(move || Box::new(Trading(log.clone())));
    world
}

pub fn builder(log: &Log) -> NodeBuilder {
    let place_log = log.clone();
    let place = move |world: &mut World, trader: Ref<Trader>| {
        place_log.add(format!("{} placed", world.get(trader).unwrap().cell.name));
        world.cell(trader).unwrap().move_to(GATE);
        world.enter_space(trader, world.find_space("town").unwrap());
    };
    Node::builder(world(log), DESCRIPTOR)
        .place(place)
        .on_start(|world| _ = world.create_space("town").unwrap())
}

pub fn router(node: &Node) -> Router {
    let for_login = node.clone();
    let for_jot = node.clone();
    let for_mutter = node.clone();
    Router::new()
        .on_call(routes::MarketLogin, move |peer, login: Text| {
            let node = for_login.clone();
            async move {
                node.attach::<Trader>(&peer, Property::Name(login.text.clone())).await?;
                Ok(login)
            }
        })
        .on_call(routes::MarketWhoami, |peer, _| async move {
            Ok(Text { text: peer.identity().unwrap() })
        })
        .on_call(routes::MarketJot, move |peer, note: Text| {
            let node = for_jot.clone();
            async move {
                let jot = |world: &mut World, trader: Ref<Trader>| {
                    world.base(trader).unwrap().edit_notes().push(note.text);
                    node::Result::Ok(Text::default())
                };
                Ok(node.with_entity(&peer, jot).await?)
            }
        })
        .on_send(routes::MarketMutter, move |peer, note: Text| {
            let node = for_mutter.clone();
            async move {
                let jot = |world: &mut World, trader: Ref<Trader>| {
                    world.base(trader).unwrap().edit_notes().push(note.text);
                };
                node.post(&peer, jot).await;
            }
        })
}

//! Worlds of entities that are declared in modules.

mod answers;
mod random;
mod rates;
mod rules;

use xmldef_rt::entity::{AskError, RefusalReason, Replica};
use xmldef_tests::guild::entities::avatar::{self, Avatar, base};
use xmldef_tests::guild::entities::combat::{self, Combat};
use xmldef_tests::guild::entities::monster::{self, Monster};
use xmldef_tests::guild::entities::{SCHEMA, unit};
use xmldef_tests::guild::shop::{self, Order, Receipt, Shortage};
use xmldef_tests::guild::world::Blow;

use super::{ClientId, Log, Ref, Refusal, Settings, Stage, World, at};

/// The most gold that the schema allows.
const MAX_GOLD: u32 = 1_000_000;

struct Rules(Log);

impl avatar::BaseBehaviour for Rules {
    /// It takes the gold before it looks at the order, so that there is something to undo.
    fn buy(&mut self, this: &mut avatar::Base<'_>, order: Order) -> Result<Receipt, shop::Refusal> {
        self.0.push("buy");
        this.set_gold(this.gold - 10);
        this.own_client().call(avatar::client::OnSaid { text: "thanks".into() });
        match &*order.name {
            "relic" => return Err(shop::Refusal::SoldOut),
            "curse" => panic!("on purpose"),
            "body" => {
                let client = this.caller().unwrap();
                let body = this.world_mut().create(Avatar::default());
                this.world_mut().give(body, client);
            }
            _ => drop(this.edit_bag().insert(order.name, order.item)),
        }
        Ok(Receipt { price: 10 })
    }

    /// Takes the item's count in gold, which the target pays: by an ask or by a plain call.
    fn sell(&mut self, this: &mut avatar::Base<'_>, order: Order) -> Receipt {
        let amount = order.item.count;
        this.set_gold(this.gold + amount);
        let seller = this.to_ref();
        let world = this.world();
        let buyer = world.find::<Avatar>(world.get(seller).unwrap().cell.target).unwrap();
        if order.name == "call" {
            world.base_of(buyer).call(base::Pay { amount });
        } else {
            let log = self.0.clone();
            world.base_of(buyer).ask(base::Pay { amount }, move |world, answer| {
                log.push(format!("{answer:?} with {}", world.get(buyer).unwrap().base.gold));
            });
        }
        Receipt { price: amount }
    }

    fn pay(&mut self, this: &mut avatar::Base<'_>, pay: base::Pay) -> Result<Receipt, Shortage> {
        let gold = this.gold;
        this.set_gold(gold.saturating_sub(pay.amount));
        this.cell().call(avatar::cell::Say { text: "paid".into() });
        if gold < pay.amount {
            return Err(Shortage { missing: pay.amount - gold });
        }
        Ok(Receipt { price: pay.amount })
    }
}

impl avatar::CellBehaviour for Rules {
    fn greet(&mut self, _: &mut avatar::Cell<'_>, _: unit::cell::Greet) {}

    fn say(&mut self, _: &mut avatar::Cell<'_>, say: avatar::cell::Say) {
        self.0.push(say.text);
    }
}

impl monster::CellBehaviour for Rules {
    fn greet(&mut self, this: &mut monster::Cell<'_>, _: unit::cell::Greet) {
        let mut combat = this.component(monster::slots::COMBAT);
        combat.set_hp(combat.hp - 1);
    }
}

impl combat::CellBehaviour for Rules {
    fn strike(&mut self, this: &mut combat::Cell<'_>, _: combat::cell::Strike) -> Blow {
        Blow { damage: this.power.into() }
    }
}

impl avatar::ClientBehaviour for Rules {
    fn on_greeted(&mut self, _: &avatar::Client<'_>, _: shop::Item) {}

    fn on_said(&mut self, _: &avatar::Client<'_>, said: avatar::client::OnSaid) {
        self.0.push(said.text);
    }
}

/// Two players with 100 gold, who are clients 1 and 2. The second is the first one's target.
struct Market {
    stage: Stage,
    ann: Ref<Avatar>,
    bob: Ref<Avatar>,
    /// What the server's behaviours have done, and what the clients have heard.
    ran: Log,
    heard: Log,
}

impl Market {
    fn new() -> Self {
        let mut stage = Stage::of(&SCHEMA, Settings::default());
        let ran = Log::default();
        let heard = Log::default();
        let [a, b, c, d] = [(); 4].map(|()| ran.clone());
        stage.world.base_behaviour::<Avatar>(move || Box::new(Rules(a.clone())));
        stage.world.cell_behaviour::<Avatar>(move || Box::new(Rules(b.clone())));
        stage.world.cell_behaviour::<Monster>(move || Box::new(Rules(c.clone())));
        stage.world.cell_behaviour::<Combat>(move || Box::new(Rules(d.clone())));
        let [ann, bob] = [1, 2].map(|client| {
            let [calls, refusals] = [(); 2].map(|()| heard.clone());
            let replicas = stage.connect(client, &SCHEMA);
            replicas.behaviour::<Avatar>(move || Box::new(Rules(calls.clone())));
            replicas.on_refused(move |call| refusals.push(format!("refused {:?}", call.reason)));
            let mut values = Avatar::default();
            values.base.gold = 100;
            stage.play(client, values)
        });
        stage.world.cell(ann).unwrap().set_target(bob.into());
        stage.tick();
        Self { stage, ann, bob, ran, heard }
    }

    fn own(&self) -> Replica<'_, Avatar> {
        self.stage.clients[&1].own().unwrap()
    }

    fn gold(&self) -> [u32; 2] {
        [self.ann, self.bob].map(|avatar| self.stage.world.get(avatar).unwrap().base.gold)
    }
}

fn order(name: &str, count: u32) -> Order {
    Order { name: name.into(), item: shop::Item { count, ..shop::Item::default() } }
}

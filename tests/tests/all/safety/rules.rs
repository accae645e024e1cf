//! How the plaza's entities behave, on the server and on clients.

use xmldef_rt::entity::{EntityId, Replicas, Settings, World};
use xmldef_tests::plaza::entities::SCHEMA;
use xmldef_tests::plaza::entities::chest::{self, Chest};
use xmldef_tests::plaza::entities::player::{self, Player, base, cell, client};

use super::Log;

pub(super) fn world(settings: Settings, log: &Log) -> World {
    let mut world = World::with_settings(&SCHEMA, settings);
    let [base, cell, chest] = [(); 3].map(|()| log.clone());
    world.base_behaviour::<Player>(move || Box::new(base.clone()));
    world.cell_behaviour::<Player>(move || Box::new(cell.clone()));
    world.cell_behaviour::<Chest>(move || Box::new(chest.clone()));
    world
}

pub(super) fn replicas(log: &Log) -> Replicas {
    let mut replicas = Replicas::new(&SCHEMA);
    let [behaviour, refusals] = [(); 2].map(|()| log.clone());
    replicas.behaviour::<Player>(move || Box::new(behaviour.clone()));
    replicas.on_refused(move |refused| {
        refusals.push(format!("{} {:?}", refused.method.unwrap_or_default(), refused.reason));
    });
    replicas
}

impl player::BaseBehaviour for Log {
    fn link_lost(&mut self, this: &mut player::Base<'_>) {
        self.push(format!("link lost with {}", this.gold));
        this.destroy();
    }

    fn destroying(&mut self, this: &mut player::Base<'_>) {
        this.set_gold(this.gold + 1000);
    }

    fn earn(&mut self, this: &mut player::Base<'_>, earn: base::Earn) {
        this.set_gold(this.gold + earn.arg0);
    }
}

impl player::CellBehaviour for Log {
    fn destroying(&mut self, this: &mut player::Cell<'_>) {
        this.base().call(base::Earn { arg0: 100 });
    }

    fn step(&mut self, this: &mut player::Cell<'_>, step: cell::Step) {
        self.push(format!("step {}", step.arg0));
        this.set_steps(step.arg0);
    }

    fn sell(&mut self, this: &mut player::Cell<'_>, sell: cell::Sell) {
        this.base().call(base::Earn { arg0: sell.arg0 });
    }

    fn say(&mut self, this: &mut player::Cell<'_>, say: cell::Say) {
        this.all_clients().call(client::OnSaid { arg0: say.arg0 });
    }

    fn paint(&mut self, this: &mut player::Cell<'_>, paint: cell::Paint) {
        self.push("painted");
        this.set_banner(paint.arg0);
    }

    fn sort(&mut self, _: &mut player::Cell<'_>, sort: cell::Sort) {
        self.push(format!("sorted {}", sort.arg0.len()));
    }

    fn split(&mut self, this: &mut player::Cell<'_>, _: cell::Split) {
        this.set_steps(this.steps + 1);
        this.cell().call(cell::Split {});
        this.cell().call(cell::Split {});
    }

    fn fail(&mut self, _: &mut player::Cell<'_>, _: cell::Fail) {
        panic!("on purpose");
    }

    fn quit(&mut self, this: &mut player::Cell<'_>, _: cell::Quit) {
        this.destroy();
    }
}

impl chest::CellBehaviour for Log {
    fn loot(&mut self, this: &mut chest::Cell<'_>, loot: chest::cell::Loot) {
        let looter = this.world().find::<Player>(EntityId(loot.arg0)).unwrap();
        this.world().base_of(looter).call(base::Earn { arg0: this.gold });
        this.destroy();
    }
}

impl player::ClientBehaviour for Log {
    fn left(&mut self, this: &player::Client<'_>) {
        self.push(format!("{} left", this.id().0));
    }

    fn on_said(&mut self, _: &player::Client<'_>, said: client::OnSaid) {
        assert!(said.arg0 != b"panic", "on purpose");
        self.push(format!("said {}", said.arg0.len()));
    }
}

//! The Rust client's entities, as a transcript reports and calls them.

use std::f32::consts::TAU;

use xmldef_rt::entity::{EntityId, Pose, Replica, Replicas, Replicated, SpaceEvent};
use xmldef_tests::realm::entities::account::{self, Account};
use xmldef_tests::realm::entities::avatar::{self, Avatar};
use xmldef_tests::realm::entities::combat::{self, Combat};
use xmldef_tests::realm::entities::monster::{self, Monster};
use xmldef_tests::realm::entities::{SCHEMA, types};

use super::first_word;
use super::reports::Reports;

pub fn reporting_to(reports: &Reports) -> Replicas {
    let mut replicas = Replicas::new(&SCHEMA);
    let accounts = reports.clone();
    replicas.behaviour::<Account>(move || Box::new(accounts.clone()));
    let avatars = reports.clone();
    replicas.behaviour::<Avatar>(move || Box::new(avatars.clone()));
    let combats = reports.clone();
    replicas.behaviour::<Combat>(move || Box::new(combats.clone()));
    let monsters = reports.clone();
    replicas.behaviour::<Monster>(move || Box::new(monsters.clone()));
    let spaces = reports.clone();
    replicas.on_space(move |replicas, event| {
        spaces.push(match (event, replicas.space()) {
            (SpaceEvent::Changed(key), Some(space)) => match space.get(key) {
                Some(text) => format!("space changed {key}={text}"),
                None => format!("space removed {key}"),
            },
            (_, Some(space)) => {
                let data = space.data().map(|(key, text)| format!(" {key}={text}"));
                format!(
                    "space entered {} {}{}",
                    space.id().0,
                    space.name(),
                    String::from_iter(data)
                )
            }
            (_, None) => "space left".into(),
        });
    });
    let refusals = reports.clone();
    replicas.on_refused(move |call| {
        let method = call.method.as_deref().unwrap_or("?");
        refusals.push(format!("entity {} refused {method} {}", call.entity.0, call.reason as u8));
    });
    replicas
}

/// `call` is an entity's id, a method and its argument.
pub fn call(replicas: &Replicas, call: &str) {
    let (id, call) = first_word(call);
    let (method, argument) = first_word(call);
    let id = EntityId(id.parse().unwrap());
    let avatar = || replicas.get::<Avatar>(id).unwrap();
    let is_known = match method {
        "base.play" => {
            replicas.get::<Account>(id).unwrap().call(account::base::Play { arg0: argument.into() })
        }
        "base.spend" => avatar().call(avatar::base::Spend { arg0: argument.parse().unwrap() }),
        "cell.say" => avatar().call(avatar::cell::Say { arg0: argument.into() }),
        "combat.cell.strike" => {
            avatar().component(avatar::slots::COMBAT).call(combat::cell::Strike {})
        }
        _ => panic!("there is no method {method}"),
    };
    assert!(is_known);
}

impl Reports {
    fn tell<E: Replicated>(&self, replica: &Replica<'_, E>, event: &str) {
        self.push(format!("entity {} {event}", replica.id().0));
    }

    fn tell_entry<E: Replicated>(&self, replica: &Replica<'_, E>, name: &str, properties: &str) {
        let whose = if replica.is_own() { "own" } else { "other" };
        let entry = format!("entered {name} {whose} {} {properties}", in_steps(replica.pose()));
        self.tell(replica, entry.trim_end());
    }
}

fn in_steps(pose: Pose) -> String {
    let [x, y, z] = pose.position.map(|axis| (axis * 64.0).round() as i32);
    let [yaw, pitch, roll] = pose.direction.map(|angle| (angle * 256.0 / TAU).round() as i32);
    format!("{x},{y},{z} {yaw},{pitch},{roll}")
}

fn describe_bag(bag: &[types::Item]) -> String {
    Vec::from_iter(bag.iter().map(|item| format!("{}*{}", item.name, item.count))).join(",")
}

impl account::ClientBehaviour for Reports {
    fn entered(&mut self, this: &account::Client<'_>) {
        self.tell_entry(this, "Account", "");
    }

    fn left(&mut self, this: &account::Client<'_>) {
        self.tell(this, "left");
    }

    fn on_playing(&mut self, this: &account::Client<'_>, playing: account::client::OnPlaying) {
        self.tell(this, &format!("called onPlaying {}", playing.arg0));
    }
}

impl avatar::ClientBehaviour for Reports {
    fn entered(&mut self, this: &avatar::Client<'_>) {
        let properties = format!(
            "bag={} combat.power={} gold={} hp={} name={}",
            describe_bag(&this.bag),
            this.combat.power,
            this.gold,
            this.hp,
            this.name
        );
        self.tell_entry(this, "Avatar", &properties);
    }

    fn left(&mut self, this: &avatar::Client<'_>) {
        self.tell(this, "left");
    }

    fn moved(&mut self, this: &avatar::Client<'_>) {
        let place = if this.is_elsewhere() { " elsewhere" } else { "" };
        self.tell(this, &format!("moved {}{place}", in_steps(this.pose())));
    }

    fn changed(&mut self, this: &avatar::Client<'_>, property: avatar::Changed) {
        let value = match property {
            avatar::Changed::Bag => format!("bag={}", describe_bag(&this.bag)),
            avatar::Changed::Gold => format!("gold={}", this.gold),
            avatar::Changed::Hp => format!("hp={}", this.hp),
            avatar::Changed::Name => format!("name={}", this.name),
            other => format!("{other:?}"),
        };
        self.tell(this, &format!("changed {value}"));
    }

    fn on_said(&mut self, this: &avatar::Client<'_>, said: avatar::client::OnSaid) {
        self.tell(this, &format!("called onSaid {}", said.arg0));
    }
}

impl combat::ClientBehaviour for Reports {
    fn changed(&mut self, this: &combat::Client<'_>, property: combat::Changed) {
        let value = match property {
            combat::Changed::Power => format!("power={}", this.power),
            other => format!("{other:?}"),
        };
        self.tell(this, &format!("changed combat.{value}"));
    }

    fn on_struck(&mut self, this: &combat::Client<'_>, struck: combat::client::OnStruck) {
        self.tell(this, &format!("called combat.onStruck {}", struck.arg0));
    }
}

impl monster::ClientBehaviour for Reports {
    fn entered(&mut self, this: &monster::Client<'_>) {
        self.tell_entry(this, "Monster", &format!("hp={}", this.hp));
    }

    fn left(&mut self, this: &monster::Client<'_>) {
        self.tell(this, "left");
    }

    fn moved(&mut self, this: &monster::Client<'_>) {
        self.tell(this, &format!("moved {}", in_steps(this.pose())));
    }

    fn changed(&mut self, this: &monster::Client<'_>, property: monster::Changed) {
        let value = match property {
            monster::Changed::Hp => format!("hp={}", this.hp),
            other => format!("{other:?}"),
        };
        self.tell(this, &format!("changed {value}"));
    }
}

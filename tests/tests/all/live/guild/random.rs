//! Random edits of properties of every type, among moves, handovers, budgets and turns that fail.

use std::collections::BTreeMap;

use fastrand::Rng;
use xmldef_rt::entity::{EntityId, SpaceId};
use xmldef_rt::{EntityRef, Member, Message, RowRef};
use xmldef_tests::guild::entities::exhibit::{ClientProperties, Exhibit, Property};
use xmldef_tests::guild::museum::{Tree, Wing, tree};

use super::*;

const CLIENTS: u64 = 4;

/// Who sees what, written out so that a fault in the generated tables shows. All see the rest.
const HIDDEN: [&str; 2] = ["secret", "vault"];
const FOR_OWNER: [&str; 14] = [
    "aInt16",
    "aInt32",
    "aUint32",
    "aUint64",
    "aFixed64",
    "aSfixed32",
    "aString",
    "aBytes",
    "wing",
    "maybe",
    "trees",
    "tags",
    "byNumber",
    "byFlag",
];
const FOR_OTHERS: [&str; 7] =
    ["aInt8", "aUint16", "aFixed32", "aDouble", "rarity", "tree", "wings"];
const CLOSE: [&str; 7] =
    ["aInt64", "aSint32", "aSfixed64", "isOpen", "maybeTags", "numbers", "byRarity"];

/// Random values, whose texts start with `prefix`.
struct Maker<'a> {
    rng: &'a mut Rng,
    prefix: String,
}

impl Maker<'_> {
    /// Often zero, which has no bytes, or an extreme.
    fn bits(&mut self) -> u64 {
        let any = self.rng.u64(..);
        self.rng.choice([0, 1, u64::MAX, 1 << 63, any, any]).unwrap()
    }

    fn float(&mut self) -> f64 {
        let any = self.rng.f64();
        self.rng.choice([0.0, -0.0, f64::NAN, f64::NEG_INFINITY, any]).unwrap()
    }

    fn text(&mut self) -> String {
        if self.rng.u8(..5) == 0 {
            return String::new();
        }
        format!("{}{}", self.prefix, "剑\0".repeat(self.rng.usize(..6)))
    }

    fn list<T, All: FromIterator<T>>(&mut self, mut make: impl FnMut(&mut Self) -> T) -> All {
        (0..self.rng.usize(..4)).map(|_| make(self)).collect()
    }

    fn maybe<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.rng.bool() { Some(make(self)) } else { None }
    }

    fn tags(&mut self) -> Vec<String> {
        self.list(Self::text)
    }

    fn wing(&mut self) -> Wing {
        self.rng.choice([Wing::East, Wing::West]).unwrap()
    }

    fn rarity(&mut self) -> shop::Rarity {
        self.rng
            .choice([shop::Rarity::Common, shop::Rarity::Epic, shop::Rarity::Unrecognized(9)])
            .unwrap()
    }

    fn item(&mut self) -> shop::Item {
        let maker = RowRef::from_number(self.rng.i64(0..3));
        shop::Item { count: self.rng.u32(..3), rarity: self.rarity(), maker }
    }

    fn tree(&mut self, depth: u32) -> Tree {
        // Field 99, which the schema lacks.
        let mut made =
            if self.rng.bool() { Tree::decode(b"\x98\x06\x01").unwrap() } else { Tree::default() };
        made.label = self.text();
        made.is_ripe = self.rng.bool();
        made.wing = self.wing();
        made.fruit = match self.rng.u8(..4) {
            0 => Some(tree::Fruit::Seeds(self.bits() as i32)),
            1 => Some(tree::Fruit::Item(self.item())),
            2 => Some(tree::Fruit::Tags(self.tags())),
            _ => None,
        };
        if depth > 0 {
            made.children = self.list(|maker| maker.tree(depth - 1));
            made.next = self.maybe(|maker| Box::new(maker.tree(depth - 1)));
        }
        made
    }

    fn property(&mut self, old: Property) -> Property {
        let bits = self.bits();
        match old {
            Property::ABool(_) => Property::ABool(self.rng.bool()),
            Property::AInt8(_) => Property::AInt8(bits as i8),
            Property::AInt16(_) => Property::AInt16(bits as i16),
            Property::AInt32(_) => Property::AInt32(bits as i32),
            Property::AInt64(_) => Property::AInt64(bits as i64),
            Property::AUint8(_) => Property::AUint8(bits as u8),
            Property::AUint16(_) => Property::AUint16(bits as u16),
            Property::AUint32(_) => Property::AUint32(bits as u32),
            Property::AUint64(_) => Property::AUint64(bits),
            Property::ASint32(_) => Property::ASint32(bits as i32),
            Property::ASint64(_) => Property::ASint64(bits as i64),
            Property::AFixed32(_) => Property::AFixed32(bits as u32),
            Property::AFixed64(_) => Property::AFixed64(bits),
            Property::ASfixed32(_) => Property::ASfixed32(bits as i32),
            Property::ASfixed64(_) => Property::ASfixed64(bits as i64),
            Property::AFloat(_) => Property::AFloat(self.float() as f32),
            Property::ADouble(_) => Property::ADouble(self.float()),
            Property::AString(_) => Property::AString(self.text()),
            Property::ABytes(_) => Property::ABytes(self.text().into()),
            Property::IsOpen(_) => Property::IsOpen(self.rng.bool()),
            Property::Title(_) => Property::Title(self.text()),
            Property::Rarity(_) => Property::Rarity(self.rarity()),
            Property::Wing(_) => Property::Wing(self.wing()),
            Property::Maybe(_) => Property::Maybe(self.maybe(|_| bits as i32)),
            Property::MaybeTags(_) => Property::MaybeTags(self.maybe(Self::tags)),
            Property::MaybeItem(_) => Property::MaybeItem(self.maybe(Self::item)),
            Property::Tree(_) => Property::Tree(self.tree(2)),
            Property::Tags(_) => Property::Tags(self.tags()),
            Property::Numbers(_) => Property::Numbers(self.list(|maker| maker.bits() as i64)),
            Property::Grid(_) => Property::Grid(self.list(|maker| maker.list(Self::float))),
            Property::Wings(_) => Property::Wings(self.list(Self::wing)),
            Property::ByFlag(_) => {
                Property::ByFlag(self.list(|maker| (maker.rng.bool(), maker.tags())))
            }
            Property::Donor(_) => Property::Donor(RowRef::from_number(bits as i64)),
            Property::Keeper(_) => Property::Keeper(EntityRef::from_number(bits as u32)),
            Property::Secret(_) => Property::Secret(self.text()),
            Property::Vault(_) => Property::Vault(self.tree(1)),
            // These keep most of their value, so that they are sent as patches.
            Property::Trees(mut trees) => {
                trees.truncate(4);
                trees.insert(self.rng.usize(..=trees.len()), self.tree(0));
                Property::Trees(trees)
            }
            Property::ByNumber(mut map) => {
                map.insert(self.rng.i64(-3..3), self.text().into());
                Property::ByNumber(map)
            }
            Property::ByRarity(mut map) => {
                map.insert(self.rarity(), self.tree(1));
                Property::ByRarity(map)
            }
        }
    }
}

fn properties(exhibit: &Exhibit) -> Vec<Property> {
    [exhibit.base.to_vec(), exhibit.cell.to_vec()].concat()
}

fn edit(world: &mut World, exhibit: Ref<Exhibit>, rng: &mut Rng) {
    let old = rng.choice(properties(world.get(exhibit).unwrap())).unwrap();
    let name = old.name();
    let prefix = if HIDDEN.contains(&name) {
        "secret of the server".into()
    } else if FOR_OWNER.contains(&name) {
        format!("secret of {}.", exhibit.id().0)
    } else {
        "open".into()
    };
    let new = Maker { rng, prefix }.property(old);
    let mut untyped = world.untyped(exhibit).unwrap();
    untyped.set(untyped.entity_type().property(name).unwrap(), &new.encode_to_vec()).unwrap();
    // As text, in which NaN equals itself and -0 is not 0.
    let held = properties(world.get(exhibit).unwrap()).into_iter().find(|held| held.name() == name);
    assert_eq!(format!("{:?}", held.unwrap()), format!("{new:?}"));
}

struct Run {
    stage: Stage,
    rng: Rng,
    exhibits: Vec<Ref<Exhibit>>,
    /// Whose secrets each client may be told in this tick.
    trusted: BTreeMap<u64, Vec<EntityId>>,
    secrets_told: usize,
}

impl Run {
    fn act(&mut self) {
        let client = self.rng.u64(..CLIENTS);
        let place = self.rng.usize(..self.exhibits.len());
        let exhibit = self.exhibits[place];
        let pose = at(self.rng.choice([30.0, 120.0]).unwrap() * self.rng.f32());
        let world = &mut self.stage.world;
        let rng = &mut self.rng;
        match rng.u8(..100) {
            0 => drop(self.stage.connect(client, &SCHEMA)),
            1..=4 => {
                world.give(exhibit, ClientId(client));
                self.trusted.entry(client).or_default().push(exhibit.id());
            }
            5 => {
                world.destroy(exhibit);
                self.exhibits[place] = self.stage.spawn(Exhibit { pose, ..Exhibit::default() });
            }
            6..=8 => world.enter_space(exhibit, SpaceId(1 + rng.u32(..5) / 4)),
            9 | 10 => world.set_budget(ClientId(client), rng.choice([0, 150, 9999]).unwrap()),
            11..=25 => world.cell(exhibit).unwrap().move_to(pose.position),
            26..=30 => {
                let before = format!("{:?}", world.get(exhibit));
                let outcome = world.turn(|world| {
                    for _ in 0..5 {
                        edit(world, exhibit, rng);
                    }
                    world.cell(exhibit).unwrap().set_title("secret of an undone turn".into());
                    world.abort_turn();
                });
                assert_eq!(outcome, Err(xmldef_rt::entity::Undone::Aborted));
                assert_eq!(format!("{:?}", world.get(exhibit)), before);
            }
            31..=60 => world.turn(|world| edit(world, exhibit, rng)).unwrap(),
            _ => edit(world, exhibit, rng),
        }
    }

    fn tick(&mut self) {
        self.stage.tick();
        for (client, bytes) in &self.stage.sent {
            let trusted = self.trusted.entry(*client).or_default();
            for told in String::from_utf8_lossy(bytes).split("secret of ").skip(1) {
                // A patch may end inside the id.
                let id = String::from_iter(told.chars().take_while(char::is_ascii_digit));
                assert!(
                    !told.starts_with("the server") && !told.starts_with("an undone"),
                    "{told}"
                );
                assert!(trusted.iter().any(|own| own.0.to_string().starts_with(&id)), "{told}");
                self.secrets_told += 1;
            }
        }
        for (client, trusted) in &mut self.trusted {
            *trusted = Vec::from_iter(self.stage.world.owned_by(ClientId(*client)));
        }
    }

    fn check(&self, client: u64, seed: u64) {
        let world = &self.stage.world;
        let replicas = &self.stage.clients[&client];
        let Some(own) = world.owned_by(ClientId(client)) else {
            return assert_eq!(replicas.ids().count(), 0, "seed {seed}");
        };
        let eye = world.get(world.find::<Exhibit>(own).unwrap()).unwrap().pose;
        let mut count = 0;
        for &exhibit in &self.exhibits {
            let truth = world.get(exhibit).unwrap();
            let is_in_space = world.space_of(exhibit) == world.space_of(own);
            let distance = if is_in_space { eye.distance_to(&truth.pose) } else { f32::INFINITY };
            let Some(seen) = replicas.get::<Exhibit>(exhibit) else {
                assert!(distance > 79.99, "seed {seed}");
                continue;
            };
            count += 1;
            assert!(distance < 85.01 && seen.pose().distance_to(&truth.pose) < 0.02, "seed {seed}");
            assert_eq!(seen.is_own(), exhibit.id() == own, "seed {seed}");
            let unseen: &[&str] = if seen.is_own() { &FOR_OTHERS } else { &FOR_OWNER };
            let mut expected = ClientProperties::default();
            let mut actual = ClientProperties::clone(&seen);
            for property in properties(truth) {
                let name = property.name();
                // Outside its level a value may be an old one.
                if distance > 19.99 && CLOSE.contains(&name) {
                    actual.set(property.clone());
                }
                if !unseen.contains(&name) {
                    assert_eq!(expected.set(property), !HIDDEN.contains(&name));
                }
            }
            assert_eq!(format!("{actual:?}"), format!("{expected:?}"), "seed {seed}");
        }
        assert_eq!(replicas.ids().count(), count, "seed {seed}");
    }
}

#[test]
fn each_replica_equals_what_its_client_may_see() {
    for seed in 0..12 {
        let mut stage = Stage::of(&SCHEMA, Settings::default());
        let mut trusted = BTreeMap::new();
        let mut exhibits = vec![stage.spawn(Exhibit::default())];
        for client in 0..CLIENTS {
            stage.connect(client, &SCHEMA);
            let exhibit = stage.play(client, Exhibit::default());
            trusted.insert(client, vec![exhibit.id()]);
            exhibits.push(exhibit);
        }
        let mut run = Run { stage, rng: Rng::with_seed(seed), exhibits, trusted, secrets_told: 0 };
        for tick in 1..=80 {
            for _ in 0..run.rng.usize(..25) {
                run.act();
            }
            run.tick();
            if tick % 5 != 0 {
                continue;
            }
            for waited in 0.. {
                run.tick();
                if run.stage.sent.is_empty() {
                    break;
                }
                assert!(waited < 200, "seed {seed}: the updates never drain");
            }
            for client in 0..CLIENTS {
                run.check(client, seed);
            }
        }
        assert!(run.secrets_told > 0, "seed {seed}");
    }
}

//! Random edits, moves, joins, leaves, handovers, budgets, spaces and rules of visibility.

use std::collections::BTreeMap;

use fastrand::Rng;
use xmldef_rt::Member;
use xmldef_rt::entity::{ClientId, EntityId, Pose, Ref, Replicas, Visibility};
use xmldef_tests::realm::entities::avatar::{self, Avatar, slots};
use xmldef_tests::realm::entities::monster::Monster;
use xmldef_tests::realm::entities::types::Item;
use xmldef_tests::realm::entities::{SCHEMA, combat};

use super::sight_model::{SightModel, is_elsewhere};
use super::{Log, Stage, spaces};

const CLIENTS: u64 = 5;
/// Enough monsters, or avatars, that their updates make batches.
const HERD: usize = 40;
const HIDDEN: [&str; 3] = ["notes", "parties", "script"];

/// What one connection was sent in each tick, with its callbacks and its state afterwards.
#[derive(Default)]
pub struct Recording(pub Vec<(Vec<u8>, String)>);

impl Recording {
    pub fn bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|(bytes, _)| bytes).copied().collect()
    }
}

struct Run {
    stage: Stage,
    rng: Rng,
    connected: BTreeMap<u64, (Log, Recording)>,
    ended: Vec<Recording>,
    model: SightModel,
    /// Whose secrets each client may be told in this tick.
    trusted: BTreeMap<u64, Vec<EntityId>>,
}

pub fn run(seed: u64, ticks: usize) -> Vec<Recording> {
    let mut run = Run {
        stage: Stage::new(),
        rng: Rng::with_seed(seed),
        connected: BTreeMap::new(),
        ended: Vec::new(),
        model: SightModel::default(),
        trusted: BTreeMap::new(),
    };
    for client in 0..CLIENTS {
        run.connect(client);
    }
    for tick in 1..=ticks {
        match seed % 4 {
            1 => run.drive_herd(),
            3 => run.drive_crowd(),
            _ => {}
        }
        for _ in 0..run.rng.usize(..25) {
            run.act();
            // Every third game has no more than distance.
            if !seed.is_multiple_of(3) && run.rng.u8(..8) == 0 {
                run.model.act(&mut run.stage.world, &mut run.rng);
            }
        }
        run.tick();
        if tick % 10 == 0 {
            for waited in 0.. {
                run.tick();
                if run.stage.sent.is_empty() {
                    break;
                }
                assert!(waited < 200, "seed {seed}: the updates never drain");
            }
            for client in run.stage.clients.keys() {
                run.check(*client, seed);
            }
        }
    }
    let live = run.connected.into_values().map(|(_, recording)| recording);
    live.chain(run.ended).collect()
}

#[test]
fn each_replica_equals_what_its_client_may_see() {
    for seed in 0..60 {
        assert!(run(seed, 100).iter().any(|recording| recording.bytes().len() > 1000));
    }
}

/// Only BigWorld has distances in `<Volatile>`, and holds properties back on entry.
#[test]
fn bigworld_s_rings_always_catch_up() {
    use xmldef_tests::keep::entities::{self as keep, guard::Guard};
    let mut stage = Stage::of(&keep::SCHEMA, Default::default());
    let mut rng = Rng::with_seed(3);
    let guards = Vec::from_iter((0..8).map(|client| {
        stage.connect(client, &keep::SCHEMA);
        stage.world.set_budget(ClientId(client), [0, 9999][client as usize % 2]);
        stage.play(client, Guard::default())
    }));
    for round in 0..1500 {
        for _ in 0..rng.usize(..8) {
            let mut cell = stage.world.cell(guards[rng.usize(..8)]).unwrap();
            let to = Pose { position: [rng.f32() * 100.0, 0.0, 0.0], direction: [rng.f32(); 3] };
            match rng.u8(..10) {
                0 => cell.teleport(to),
                1 | 2 => cell.set_face(rng.u8(..3)),
                3 => cell.turn_to(to.direction),
                _ => cell.move_to(step(cell.pose(), to, 0.4).position),
            }
        }
        stage.tick();
        if round % 5 != 0 {
            continue;
        }
        for _ in 0..8 {
            stage.tick();
        }
        for (replicas, own) in stage.clients.values().zip(&guards) {
            for seen in replicas.all::<Guard>() {
                let truth = stage.world.get(stage.world.find::<Guard>(seen.id()).unwrap()).unwrap();
                let distance = truth.pose.distance_to(&stage.world.get(*own).unwrap().pose);
                let pose = seen.pose();
                assert!(distance > 39.99 || is_near(&pose.position, &truth.pose.position));
                assert!(distance > 19.99 || is_near(&pose.direction[..1], &truth.pose.direction));
                assert!(distance > 19.99 || seen.face == truth.cell.face);
            }
        }
    }
}

impl Run {
    fn place(&mut self) -> Pose {
        let mut axis = |range: f32| (self.rng.f32() - 0.5) * range;
        Pose {
            position: [axis(130.0), axis(4.0), axis(60.0)],
            direction: [axis(6.0), axis(6.0), axis(6.0)],
        }
    }

    fn avatar(&mut self) -> Ref<Avatar> {
        let all = Vec::from_iter(self.stage.world.all::<Avatar>());
        all.get(self.rng.usize(..all.len().max(8))).copied().unwrap_or_else(|| {
            let pose = self.place();
            self.stage.spawn(Avatar { pose, ..Avatar::default() })
        })
    }

    fn connect(&mut self, client: u64) {
        let log = Log::default();
        let replicas = self.stage.connect(client, &SCHEMA);
        log.listen(replicas);
        spaces::listen(&log, replicas);
        if self.rng.u8(..4) > 0 {
            self.stage.world.allow_batches(ClientId(client));
        }
        if let Some((_, recording)) = self.connected.insert(client, (log, Recording::default())) {
            self.ended.push(recording);
        }
        self.give(client);
    }

    fn give(&mut self, client: u64) {
        let avatar = self.avatar();
        self.stage.world.give(avatar, ClientId(client));
        self.trusted.entry(client).or_default().push(avatar.id());
    }

    fn act(&mut self) {
        let client = self.rng.u64(..CLIENTS);
        let avatar = self.avatar();
        let pose = self.place();
        let world = &mut self.stage.world;
        let rng = &mut self.rng;
        let monster = rng.choice(Vec::from_iter(world.all::<Monster>()));
        match (rng.u8(..100), monster) {
            (0, _) => self.connect(client),
            (1 | 2, _) => self.give(client),
            (3, _) => world.destroy(avatar),
            (4, _) => world.leave_space(avatar),
            (5..=8, _) => {
                let space = SightModel::some_space(world, rng);
                world.enter_space(avatar, space);
            }
            (9 | 10, _) => {
                world.set_budget(ClientId(client), rng.choice([0, 40, 150, 9999]).unwrap())
            }
            (11 | 12, _) => drop(self.stage.spawn(Monster { pose, ..Monster::default() })),
            (13, Some(monster)) => world.destroy(monster),
            (14..=22, Some(monster)) => {
                let mut cell = world.cell(monster).unwrap();
                cell.move_to(step(cell.pose(), pose, 0.2).position);
                cell.edit_loot().count = rng.u16(..3);
            }
            (23, Some(monster)) => world.cell(monster).unwrap().teleport(pose),
            _ => self.edit(avatar, pose),
        }
    }

    fn drive_herd(&mut self) {
        while self.stage.world.all::<Monster>().count() < HERD {
            let pose = self.place();
            self.stage.spawn(Monster { pose, ..Monster::default() });
        }
        for monster in Vec::from_iter(self.stage.world.all::<Monster>()) {
            let pose = self.place();
            let mut cell = self.stage.world.cell(monster).unwrap();
            if self.rng.bool() {
                cell.move_to(step(cell.pose(), pose, 0.03).position);
            }
            match self.rng.u8(..10) {
                0 => cell.set_hp(self.rng.i32(..) >> self.rng.u8(..32)),
                1 => cell.turn_to(pose.direction),
                _ => {}
            }
        }
    }

    /// Avatars have rings, so their batches are made in another way than the monsters'.
    fn drive_crowd(&mut self) {
        while self.stage.world.all::<Avatar>().count() < HERD {
            let pose = self.place();
            self.stage.spawn(Avatar { pose, ..Avatar::default() });
        }
        for avatar in Vec::from_iter(self.stage.world.all::<Avatar>()) {
            let pose = self.place();
            let mut cell = self.stage.world.cell(avatar).unwrap();
            if self.rng.bool() {
                cell.move_to(step(cell.pose(), pose, 0.03).position);
            }
        }
    }

    fn edit(&mut self, avatar: Ref<Avatar>, pose: Pose) {
        let rng = &mut self.rng;
        let secret = format!("secret of {}.{}", avatar.id().0, rng.u32(..));
        let mut cell = self.stage.world.cell(avatar).unwrap();
        let item = Item { name: "剑".repeat(rng.usize(..5)), count: rng.u16(..), cooldown: 0.5 };
        let bag_at = rng.usize(..=cell.bag.len());
        let mood_at = rng.usize(..=cell.mood.len());
        match rng.u8(..22) {
            0 => cell.set_hp(rng.i32(-2..3)),
            1 | 2 => cell.edit_bag().insert(bag_at, item),
            3 if bag_at > 0 => drop(cell.edit_bag().remove(bag_at - 1)),
            4 if bag_at > 0 => cell.edit_bag()[bag_at - 1].count += 1,
            5 => cell.edit_bag().rotate_left(bag_at),
            6 | 7 => drop(cell.edit_mood().splice(mood_at..mood_at, [rng.u32(..), rng.u32(..), 0])),
            8 => cell.set_title(format!("rank {}", rng.u8(..3)).into()),
            9 => cell.set_diary(secret),
            10 => cell.set_notes("secret of the server".into()),
            11 => cell.component(slots::COMBAT).set_plan(secret),
            12 => cell.component(slots::COMBAT).set_power(rng.u16(..)),
            13 => cell.all_clients().call(avatar::client::OnSaid { arg0: "hi".into() }),
            14 => cell.own_client().call(avatar::client::OnSaid { arg0: secret }),
            15 => cell
                .component(slots::COMBAT)
                .other_clients()
                .call(combat::client::OnStruck { arg0: 1 }),
            16 => cell.turn_to(pose.direction),
            17 => cell.teleport(pose),
            _ => cell.move_to(step(cell.pose(), pose, rng.f32() / 3.0).position),
        }
    }

    fn tick(&mut self) {
        self.stage.tick();
        for (client, replicas) in &self.stage.clients {
            self.model.check_tick(&self.stage.world, ClientId(*client), replicas);
        }
        for (client, bytes) in &self.stage.sent {
            let trusted = self.trusted.entry(*client).or_default();
            for told in String::from_utf8_lossy(bytes).split("secret of ").skip(1) {
                assert!(trusted.iter().any(|id| told.starts_with(&format!("{}.", id.0))), "{told}");
            }
            let (log, recording) = self.connected.get_mut(client).unwrap();
            let state = describe(&self.stage.clients[client]);
            recording.0.push((bytes.clone(), format!("{} => {state}", log.take().join("; "))));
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
        let eye = world.get(world.find::<Avatar>(own).unwrap()).unwrap().pose;
        let distance = |id: EntityId, pose: &Pose| match world.space_of(id) {
            _ if id == own => 0.0,
            space if space.is_some() && space == world.space_of(own) => eye.distance_to(pose),
            _ => f32::INFINITY,
        };
        let mut count = 0;
        let radius = self.model.radius(world, own);
        let mut is_checked = |id: EntityId, is_seen: bool, distance: f32| {
            let is_right = match self.model.visibility(id, own) {
                _ if id == own => is_seen,
                Visibility::Hidden => !is_seen,
                Visibility::Nearby if is_seen => distance < radius + 5.01,
                Visibility::Nearby => distance.is_infinite() || distance > radius - 0.01,
                Visibility::WholeSpace => is_seen == distance.is_finite(),
                Visibility::Everywhere => is_seen == world.space_of(id).is_some(),
            };
            assert!(is_right, "seed {seed}: {own:?} sees {id:?} at {distance}: {is_seen}");
            count += usize::from(is_seen);
            is_seen
        };
        for avatar in world.all::<Avatar>() {
            let truth = world.get(avatar).unwrap();
            let seen = replicas.get::<Avatar>(avatar);
            let distance = distance(avatar.id(), &truth.pose);
            if is_checked(avatar.id(), seen.is_some(), distance) {
                check_avatar(&seen.unwrap(), truth, distance, avatar.id() == own, seed);
            }
        }
        for monster in world.all::<Monster>() {
            let truth = world.get(monster).unwrap();
            let seen = replicas.get::<Monster>(monster);
            let distance = distance(monster.id(), &truth.pose);
            if let (true, Some(seen)) = (is_checked(monster.id(), seen.is_some(), distance), seen) {
                assert_eq!(seen.loot, truth.cell.loot, "seed {seed}");
                assert_eq!(seen.hp, truth.cell.hp, "seed {seed}");
                assert!(is_near(&seen.pose().position, &truth.pose.position), "seed {seed}");
            }
        }
        assert_eq!(replicas.ids().count(), count, "seed {seed}");
    }
}

fn check_avatar(seen: &avatar::Client<'_>, truth: &Avatar, distance: f32, is_own: bool, seed: u64) {
    let mut expected = avatar::ClientProperties::default();
    let all = truth.cell.to_vec().into_iter().chain(truth.base.to_vec());
    for property in all {
        assert_eq!(expected.set(property.clone()), !HIDDEN.contains(&property.name()));
    }
    for property in truth.combat.cell.to_vec() {
        assert!(expected.combat.set(property));
    }
    if is_own {
        expected.title = "novice".into();
    } else {
        (expected.diary, expected.gold, expected.combat.plan) = Default::default();
    }
    // Outside its level a value may be an old one.
    if distance > 9.99 {
        expected.mood.clone_from(&seen.mood);
    }
    if distance > 29.99 {
        expected.title.clone_from(&seen.title);
    }
    assert_eq!((&**seen, seen.is_own()), (&expected, is_own), "seed {seed}");
    let angles = if is_own { 3 } else { 1 };
    assert!(is_near(&seen.pose().position, &truth.pose.position), "seed {seed}");
    assert!(is_near(&seen.pose().direction[..angles], &truth.pose.direction), "seed {seed}");
}

fn is_near(seen: &[f32], truth: &[f32]) -> bool {
    seen.iter().zip(truth).all(|(seen, truth)| (seen - truth).abs() < 0.0125)
}

fn step(from: Pose, to: Pose, share: f32) -> Pose {
    Pose::at(std::array::from_fn(|n| {
        from.position[n] + (to.position[n] - from.position[n]) * share
    }))
}

/// As `ReplicaChecks.cs` does.
pub fn describe(replicas: &Replicas) -> String {
    let pose = |pose: Pose| {
        let angles = pose.direction.map(|angle| angle * 128.0 / std::f32::consts::PI);
        let steps = pose.position.map(|axis| axis * 64.0).into_iter().chain(angles);
        Vec::from_iter(steps.map(|steps| (steps.round() as i32).to_string())).join(",")
    };
    let item = |item: &Item| format!("{}*{}", item.name.chars().count(), item.count);
    let lines =
        replicas.ids().map(|id| match (replicas.get::<Avatar>(id), replicas.get::<Monster>(id)) {
            (Some(avatar), _) => {
                let bag = Vec::from_iter(avatar.bag.iter().map(item)).join(",");
                let mood = Vec::from_iter(avatar.mood.iter().map(u32::to_string)).join(",");
                let values =
                    format!("{} [{bag}] [{mood}] {} {}", avatar.hp, avatar.title, avatar.diary);
                format!(
                    "{} {} {values} {} {}",
                    u8::from(avatar.is_own()),
                    pose(avatar.pose()),
                    avatar.combat.power,
                    avatar.combat.plan
                )
            }
            (_, monster) => {
                let monster = monster.unwrap();
                format!("{} {} {}", pose(monster.pose()), monster.hp, item(&monster.loot))
            }
        });
    let lines = replicas.ids().zip(lines).map(|(id, line)| {
        let place = if is_elsewhere(replicas, id) { " elsewhere" } else { "" };
        format!("{}: {line}{place}", id.0)
    });
    Vec::from_iter(lines).join("; ")
}

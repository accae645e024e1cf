//! Random changes of spaces and visibility, and a plain model of what they should come to.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use xmldef_rt::entity::Visibility::{self, Everywhere, Hidden, Nearby, WholeSpace};
use xmldef_rt::entity::{ClientId, EntityId, Replicas, SpaceId, World};
use xmldef_tests::realm::entities::avatar::Avatar;
use xmldef_tests::realm::entities::monster::Monster;

use super::SPACE;

/// It forgets nothing of entities that have ended, as their ids do not come again.
#[derive(Clone, Default)]
pub struct SightModel {
    general: BTreeMap<EntityId, Visibility>,
    exceptions: BTreeMap<(EntityId, EntityId), Option<Visibility>>,
    radii: BTreeMap<EntityId, Option<f32>>,
    all_in_view: BTreeSet<SpaceId>,
    data: BTreeMap<SpaceId, BTreeMap<String, String>>,
}

impl SightModel {
    /// Mostly the first, so that entities meet.
    pub fn some_space(world: &World, rng: &mut Rng) -> SpaceId {
        if rng.bool() {
            return SPACE;
        }
        rng.choice([world.spaces(), vec![SpaceId(2)]].concat()).unwrap()
    }

    /// Makes a change or two, and sometimes has them undone.
    pub fn act(&mut self, world: &mut World, rng: &mut Rng) {
        let mut changed = self.clone();
        let outcome = world.turn(|world| {
            for _ in 0..rng.u8(1..3) {
                changed.change(world, rng);
            }
            if rng.u8(..5) == 0 {
                world.abort_turn();
            }
        });
        assert_eq!(world.stats().panics, 0);
        if outcome.is_ok() {
            *self = changed;
        }
    }

    fn change(&mut self, world: &mut World, rng: &mut Rng) {
        let avatars = Vec::from_iter(world.all::<Avatar>().map(EntityId::from));
        let monsters = Vec::from_iter(world.all::<Monster>().map(EntityId::from));
        let Some(&viewer) = rng.choice(&avatars) else { return };
        let entity = rng.choice([avatars, monsters].concat()).unwrap();
        let visibility = rng.choice([Hidden, Nearby, Nearby, WholeSpace, Everywhere]).unwrap();
        let space = Self::some_space(world, rng);
        let key = rng.char('a'..='c').to_string();
        match rng.u8(..40) {
            0..=7 => {
                world.set_visibility(entity, visibility);
                self.general.insert(entity, visibility);
            }
            8..=21 => {
                let exception = (rng.u8(..4) > 0).then_some(visibility);
                world.set_visibility_for(entity, viewer, exception);
                self.exceptions.insert((entity, viewer), exception);
            }
            22..=26 => {
                let radius = rng.choice([None, Some(0.0), Some(20.0), Some(110.0)]).unwrap();
                world.set_view_radius(viewer, radius);
                self.radii.insert(viewer, radius);
            }
            27..=29 => {
                let was_all_in_view = self.all_in_view.remove(&space);
                world.set_all_in_view(space, !was_all_in_view).unwrap();
                if !was_all_in_view {
                    self.all_in_view.insert(space);
                }
            }
            30..=33 => {
                let text = rng.u8(..3).to_string();
                world.set_space_data(space, &key, &text).unwrap();
                self.data.entry(space).or_default().insert(key, text);
            }
            34 | 35 => {
                world.remove_space_data(space, &key);
                self.data.entry(space).or_default().remove(&key);
            }
            36 => _ = world.create_space(&key),
            37 | 38 => {
                let instance = world.create_instance(&key).unwrap();
                world.untyped(entity).unwrap().enter_space(instance).unwrap();
            }
            _ => {
                world.destroy_space(space);
                self.all_in_view.remove(&space);
                self.data.remove(&space);
            }
        }
    }

    pub fn visibility(&self, entity: EntityId, viewer: EntityId) -> Visibility {
        let exception = self.exceptions.get(&(entity, viewer)).copied().flatten();
        exception.or(self.general.get(&entity).copied()).unwrap_or(Nearby)
    }

    pub fn radius(&self, world: &World, viewer: EntityId) -> f32 {
        if world.space_of(viewer).is_some_and(|space| self.all_in_view.contains(&space)) {
            return f32::INFINITY;
        }
        self.radii.get(&viewer).copied().flatten().unwrap_or(80.0)
    }

    /// What holds after every tick, whatever the client's budget.
    pub fn check_tick(&self, world: &World, client: ClientId, replicas: &Replicas) {
        let Some(own) = world.owned_by(client) else { return assert_eq!(replicas.space(), None) };
        let space = world.space_of(own);
        for id in replicas.ids().filter(|id| *id != own) {
            assert_ne!(self.visibility(id, own), Hidden);
            assert_eq!(is_elsewhere(replicas, id), world.space_of(id) != space);
        }
        let name = space.and_then(|space| world.space_name(space));
        let data = space.and_then(|space| self.data.get(&space)).cloned().unwrap_or_default();
        let Some(told) = replicas.space() else {
            return assert!(name.is_none() && data.is_empty());
        };
        assert_eq!(Some(told.id()), space);
        assert_eq!(told.name(), name.unwrap_or(""));
        assert!(told.data().eq(data.iter().map(|(key, text)| (&**key, &**text))));
    }
}

pub fn is_elsewhere(replicas: &Replicas, id: EntityId) -> bool {
    match replicas.get::<Avatar>(id) {
        Some(avatar) => avatar.is_elsewhere(),
        None => replicas.get::<Monster>(id).is_some_and(|monster| monster.is_elsewhere()),
    }
}

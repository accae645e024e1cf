//! The usual way: each changed entity is encoded whole, for each of its viewers.

use std::hint::black_box;

use prost::Message;
use rstar::RTree;
use xmldef_rt::entity::{ClientId, Pose, Ref, Settings, World};

use crate::schema::entities::{SCHEMA, marker::Marker};
use crate::{Change, Crowd, ENTITIES_A_CLIENT, enter};

#[derive(Message)]
struct Entity {
    #[prost(uint32, tag = "1")]
    id: u32,
    #[prost(string, tag = "2")]
    name: String,
    #[prost(uint32, tag = "3")]
    level: u32,
    #[prost(uint32, tag = "4")]
    hp: u32,
    #[prost(uint32, tag = "5")]
    max_hp: u32,
    #[prost(uint32, tag = "6")]
    mp: u32,
    #[prost(uint32, tag = "7")]
    model: u32,
    #[prost(uint32, tag = "8")]
    state: u32,
    #[prost(float, tag = "9")]
    speed: f32,
    #[prost(uint64, tag = "10")]
    guild: u64,
    #[prost(uint32, repeated, tag = "11")]
    equipment: Vec<u32>,
    #[prost(float, tag = "12")]
    x: f32,
    #[prost(float, tag = "13")]
    y: f32,
    #[prost(float, tag = "14")]
    z: f32,
    #[prost(float, tag = "15")]
    yaw: f32,
}

pub struct Baseline {
    /// It has the same views as we have, from a world that replicates nothing.
    views: World,
    markers: Vec<Ref<Marker>>,
    entities: Vec<Entity>,
    is_changed: Vec<bool>,
    /// Each client's view, itself included, and its buffer.
    clients: Vec<(Vec<u32>, Vec<u8>)>,
}

impl Entity {
    fn place(&mut self, pose: Pose) {
        [self.x, self.y, self.z] = pose.position;
        self.yaw = pose.direction[0];
    }
}

impl Baseline {
    pub fn new(crowd: &Crowd) -> Self {
        let entities = Vec::from_iter(crowd.actors.iter().map(|actor| {
            let crate::Actor { cell, pose } = crowd.world.get(*actor).unwrap().clone();
            let crate::CellProperties {
                name,
                level,
                hp,
                max_hp,
                mp,
                model,
                state,
                speed,
                guild,
                equipment,
            } = cell;
            let id = actor.id().0;
            let mut entity = Entity {
                id,
                name,
                level,
                hp,
                max_hp,
                mp,
                model,
                state,
                speed,
                guild,
                equipment,
                ..Entity::default()
            };
            entity.place(pose);
            entity
        }));
        let clients = vec![Default::default(); entities.len() / ENTITIES_A_CLIENT];
        let mut views = World::new(&SCHEMA);
        let poses = crowd.actors.iter().map(|actor| crowd.world.get(*actor).unwrap().pose);
        let markers = poses
            .enumerate()
            .map(|(index, pose)| enter(&mut views, index, Marker { pose, ..Marker::default() }))
            .collect();
        Self { views, markers, is_changed: vec![false; entities.len()], entities, clients }
    }

    pub fn keep_views(&mut self, changes: &[Change]) {
        for (index, pose) in changes.iter().filter_map(|change| Some((change.index, change.pose?)))
        {
            self.views.cell(self.markers[index]).unwrap().move_to(pose.position);
        }
        self.views.tick();
        self.views.take_output(|_, _| {});
    }

    /// This is not timed.
    pub fn copy_views(&mut self) {
        for ((view, _), own) in self.clients.iter_mut().zip((0..).step_by(ENTITIES_A_CLIENT)) {
            view.clear();
            view.extend(self.views.view_of(ClientId(own.into())).map(|id| id.0 - 1).chain([own]));
        }
    }

    pub fn mean_view(&self) -> f64 {
        self.clients.iter().map(|(view, _)| view.len() as f64).sum::<f64>()
            / self.clients.len() as f64
    }

    /// Returns the bytes for all clients. It spends none on entries and leaves.
    pub fn encode(&mut self, changes: &[Change]) -> usize {
        self.is_changed.fill(false);
        for change in changes {
            let entity = &mut self.entities[change.index];
            if let Some(pose) = change.pose {
                entity.place(pose);
            }
            entity.hp = change.hp.unwrap_or(entity.hp);
            self.is_changed[change.index] = true;
        }
        let packets = self.clients.iter_mut().map(|(view, buffer)| {
            buffer.clear();
            for index in
                view.iter().map(|index| *index as usize).filter(|index| self.is_changed[*index])
            {
                self.entities[index].encode_length_delimited(buffer).unwrap();
            }
            black_box(buffer).len()
        });
        packets.sum()
    }

    /// Only the searches, by a library's tree in place of our grid.
    pub fn search_a_tree(&self) -> usize {
        let tree =
            RTree::bulk_load(self.entities.iter().map(|entity| [entity.x, entity.z]).collect());
        let viewers = self.entities.iter().step_by(ENTITIES_A_CLIENT);
        let radius = Settings::default().view_radius;
        viewers
            .map(|viewer| {
                tree.locate_within_distance([viewer.x, viewer.z], radius * radius).count()
            })
            .sum()
    }
}

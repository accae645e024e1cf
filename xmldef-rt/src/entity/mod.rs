//! Live entities (feature `entity`): behaviour, spaces, replication and client replicas.
//!
//! A [`World`] runs on the server and [`Replicas`] on each client. Neither does
//! any I/O: the game calls [`World::tick`] and carries the bytes, or lets a
//! `Gateway` and an `Uplink` (feature `tokio`) carry them.
//!
//! ```
//! # mod game { xmldef_macros::include_xmldef!("doc-schema/scripts/entities.xml"); }
//! use game::entities::{SCHEMA, avatar::Avatar};
//! use xmldef_rt::entity::{ClientId, Replicas, World};
//!
//! let (mut world, mut replicas) = (World::new(&SCHEMA), Replicas::new(&SCHEMA));
//! let avatar = world.create(Avatar::default());
//! world.connect(ClientId(1), SCHEMA.client_hash());
//! world.give(avatar, ClientId(1));
//!
//! world.cell(avatar).unwrap().set_hp(80);
//! world.tick();
//! world.take_output(|_client, bytes| replicas.receive(bytes).unwrap());
//! assert_eq!(replicas.own::<Avatar>().unwrap().hp, 80);
//! ```

pub(crate) mod definition;
#[cfg(feature = "tokio")]
mod gateway;
mod ids;
mod layout;
mod pose;
mod record;
mod replicas;
pub(crate) mod schema;
mod world;

pub use definition::{Definition, Entity, Exposed, HasPart, Method, Replicated, TwoWay, side};
#[cfg(feature = "tokio")]
pub use gateway::{Gateway, Uplink};
pub use ids::{ClientId, EntityId, Ref, Slot, SpaceId};
pub use pose::Pose;
pub use replicas::{Replica, ReplicaError, Replicas};
pub use schema::Schema;
pub use world::{Clients, Handle, Part, Refusal, Settings, Stats, Undelivered, World};

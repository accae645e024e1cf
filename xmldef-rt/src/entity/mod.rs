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
//! let mut world = World::new(&SCHEMA);
//! let mut replicas = Replicas::new(&SCHEMA);
//! let avatar = world.create(Avatar::default());
//! world.connect(ClientId(1), SCHEMA.client_hash());
//! world.give(avatar, ClientId(1));
//!
//! world.cell(avatar).unwrap().set_hp(80);
//! world.tick();
//! world.take_output(|_client, bytes| replicas.receive(bytes).unwrap());
//! assert_eq!(replicas.own::<Avatar>().unwrap().hp, 80);
//! ```

// Each of these imports only those before it.
pub mod side;

pub(crate) mod error;
mod pose;
pub(crate) mod values;

pub(crate) mod definition;
pub(crate) mod ids;

mod space;

pub(crate) mod schema;

pub(crate) mod record;

pub(crate) mod replicas;

pub(crate) mod world;

mod references;

pub use definition::{Answers, Definition, Entity, Exposed, IsA, Method, TwoWay};
pub use error::EntityError;
pub use ids::{AnyId, ClientId, EntityId, Ref, Slot, SpaceId};
pub use pose::Pose;
pub use record::RefusalReason;
pub use replicas::{
    AskError, PendingAnswer, RefusedCall, Replica, ReplicaError, Replicas, Replicated, SpaceEvent,
    UntypedEvent, UntypedReplica,
};
pub use schema::{EntityType, EntityValues, Schema};
pub use space::SpaceInfo;
pub use world::{
    Audience, Changes, Clients, DeclaredError, FailedCall, Handle, HasPart, Hook, LocalAskError,
    MethodError, Part, Refusal, Schedule, SessionEvent, Settings, SpaceError, Stats, StoredTimer,
    TimerId, TriggerId, Undelivered, Undone, UntypedBehaviour, UntypedEntity, Visibility, World,
};

#[cfg(feature = "tokio")]
pub use crate::gateway::{Gateway, Uplink};

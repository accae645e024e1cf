//! A game server that is only its schema and its rules (feature `node`).
//!
//! A [`Node`] owns a [`World`](crate::entity::World), its tick, its clients and its database. The
//! database always holds the world as it was at the end of some tick, so what one turn changes is
//! stored together or not at all.
//!
//! ```
//! # mod game { xmldef_macros::include_xmldef!("doc-schema/world/manifest.xml"); }
//! use game::entities::SCHEMA;
//! use game::entities::avatar::{Avatar, Property};
//! use xmldef_rt::entity::{Ref, World};
//! use xmldef_rt::node::{self, Node};
//!
//! # #[tokio::main]
//! # async fn main() -> node::Result {
//! let node = Node::builder(World::new(&SCHEMA), game::DESCRIPTOR).start("sqlite::memory:").await?;
//! let mut ann = Avatar::default();
//! ann.cell.name = "Ann".into();
//! node.create(ann, |_, _| node::Result::Ok(())).await?;
//!
//! // A gift, whether she is online or not. It is durable when this returns.
//! let gift = |world: &mut World, ann: Ref<Avatar>| -> node::Result<u32> {
//!     let mut ann = world.base(ann).unwrap();
//!     ann.set_gold(ann.gold + 50);
//!     Ok(ann.gold)
//! };
//! assert_eq!(node.checkout(Property::Name("ann".into()), gift).await?, 50);
//! node.stop().await
//! # }
//! ```

// Each of these imports only those before it.
mod busy;
mod counts;
mod error;
mod health;
mod links;
mod measures;
mod settings;

mod mirror;

mod job;
mod note;

mod ledger;

mod transits;

mod registry;

mod requester;

mod rules;

mod durable;
mod shared_data;

mod core;

#[cfg_attr(not(feature = "cluster"), allow(dead_code))]
mod cluster;

mod task;

mod handle;

mod login;
mod reaching;

#[cfg(feature = "password")]
mod passwords;

#[cfg(feature = "lua")]
mod lua;

mod founding;
mod opening;

mod builder;
#[cfg(feature = "prometheus")]
mod prometheus;
mod serving;

#[cfg(feature = "__fuzzing")]
pub(crate) mod fuzzing;
mod testing;

pub use builder::NodeBuilder;
pub use error::{NodeError, NodeErrorKind, Result};
pub use handle::Node;
pub use health::Health;
pub use mirror::DataMap;
pub use rules::RowHandle;
pub use settings::NodeSettings;
pub use shared_data::{SharedData, SharedValue};
pub use testing::{TestClient, TestNode};
#[cfg(feature = "cluster")]
pub(crate) use {
    self::core::{
        Borrowing, ClaimedRow, Core, Errand, Handover, Holding, Proposal, RetryKey, RowFound,
        SessionState, Settlement, Token,
    },
    builder::Joining,
    cluster::{Cluster, Founding, OtherNodes},
    counts::Counts,
    job::{Job, Reply, RowKey, Target},
    mirror::{DataChange, Json},
    opening::{Database, cannot_open},
    task::Clock,
    testing::FIRST_DAY,
};

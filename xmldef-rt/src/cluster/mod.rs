//! One game on many nodes: threads of one process, or machines joined by NATS (features `cluster`, `nats`).
//!
//! A node [joins](crate::node::NodeBuilder::join) a [`Cluster`] where a lone one would start, and its
//! rules stay as they are. The [`Broker`] carries messages and says who is alive. The database alone
//! decides who may write a row. `docs/cluster.md` is the manual.
//!
//! ```
//! # mod game { xmldef_macros::include_xmldef!("doc-schema/world/manifest.xml"); }
//! use game::entities::SCHEMA;
//! use game::entities::avatar::{Avatar, Property};
//! use xmldef_rt::cluster::TestCluster;
//! use xmldef_rt::entity::{Ref, World};
//! use xmldef_rt::node::{self, Node};
//!
//! # #[tokio::main]
//! # async fn main() -> node::Result {
//! let cluster = TestCluster::start(2, || Node::builder(World::new(&SCHEMA), game::DESCRIPTOR)).await?;
//! let mut ann = Avatar::default();
//! ann.cell.name = "Ann".into();
//! cluster[0].create(ann, |_, _| node::Result::Ok(())).await?;
//!
//! // She lives on the first node, and a checkout reaches her from the second.
//! let gift = |world: &mut World, ann: Ref<Avatar>| -> node::Result<u32> {
//!     let mut ann = world.base(ann).unwrap();
//!     ann.set_gold(ann.gold + 50);
//!     Ok(ann.gold)
//! };
//! assert_eq!(cluster[1].checkout(Property::Name("ann".into()), gift).await?, 50);
//! assert_eq!(cluster[0].checkout(Property::Name("ann".into()), gift).await?, 100);
//! # Ok(())
//! # }
//! ```

// Each of these imports only those before it.
mod error;

mod bus;

mod link;
mod pipe;
mod records;
mod settings;

mod compatibility;
mod data_writes;
mod survey;

mod releases;
mod report;

mod message;
mod splicer;

mod names;
mod network;

mod member;

mod other_nodes;
mod vetting;

mod join;

#[cfg(feature = "__fuzzing")]
pub(crate) mod fuzzing;
mod testing;
#[cfg(test)]
mod tests;

pub use bus::Broker;
pub use error::{BusError, BusErrorKind};
pub use report::{ClusterReport, NodeReport};
pub use settings::Cluster;
pub use testing::TestCluster;

//! The bus on NATS 2.9 or later: core messages between nodes, and a JetStream bucket for the keys.
//!
//! | Subject | Holds |
//! |---|---|
//! | `xmldef.NAME.EPOCH.NODE` | Messages to a node |
//! | `$KV.xmldef_NAME.EPOCH.kKEY` | A key |
//! | `$KV.xmldef_NAME.epoch` | The epoch: a random number, written by the first node |
//! | `$KV.xmldef_NAME.swept` | When delete markers were last purged |
//!
//! A bucket that is wiped or made again gets a new epoch. Its revisions may start again, but the
//! nodes from before then match none of them, and cannot be heard by those that came after.
//!
//! The replicas of a clustered NATS 2.9.10 can number messages differently after their leader was
//! frozen or killed. A revision may then repeat, and a watch that moves to another replica may miss
//! a change. Nothing here can mend that, which is why the database alone decides who may write.

mod absence;
mod address;
mod api;
mod bucket;
mod bus;
mod cursor;
mod dial;
mod names;
mod open;
mod sweep;
mod watch;

pub(super) use bus::NatsBus;
pub(super) use dial::Settings;

//! What the front ends for KBEngine and BigWorld share.
//!
//! Each reads its engine's [`files`] as that engine does, into one [`model`], which [`lower`]
//! turns into a descriptor. What the engine ignores is a warning.

pub(super) mod arguments;
pub(super) mod dialect;
mod durable;
mod faults;
pub(super) mod files;
pub(super) mod folder;
pub(super) mod left_out;
pub(super) mod lower;
pub(super) mod markup;
pub(super) mod model;
mod names;
pub(super) mod numbers;
mod scripts;
mod settings;

pub(super) use names::recasings;
pub(super) use settings::Settings;

/// The folder of the `.def` files.
pub(super) const DEFINITIONS: &str = "entity_defs";
pub(super) const VOLATILE_PARTS: [&str; 4] = ["position", "yaw", "pitch", "roll"];

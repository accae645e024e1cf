//! `Node`: checkpoints, checkout, sessions and serving.

pub mod game;

mod checkout;
mod checkpoints;
mod crowd;
mod durable;
mod engines;
mod fencing;
mod first_steps;
mod operating;
mod order;
mod outages;
mod pacing;
mod passwords;
mod reconnecting;
mod row_calls;
mod scripts;
mod serving;
mod sessions;
mod shared_data;
mod simulation;
mod singletons;
mod spaces;
mod timers;
mod unique;
mod vault;
mod waiting;

/// The schema of the manual's examples.
#[allow(dead_code)]
mod manual {
    xmldef_macros::include_xmldef!("../xmldef-rt/doc-schema/world/manifest.xml");
}

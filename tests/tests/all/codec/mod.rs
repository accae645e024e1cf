//! The static codec.

mod against_prost;
mod limits;
mod rules;
mod serde;
mod views;
mod wire;

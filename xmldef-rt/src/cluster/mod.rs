//! One game on many nodes: threads of one process, or machines joined by NATS.

#![allow(dead_code, unused_imports)]

mod bus;
mod error;
mod link;

pub use bus::Broker;
pub use error::{BusError, BusErrorKind};

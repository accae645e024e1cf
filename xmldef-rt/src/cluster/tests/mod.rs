//! Whole clusters, on the bus in memory.

mod game;
#[cfg(feature = "lua")]
mod harbour;
mod limits;
mod players;
mod races;
#[cfg(feature = "lua")]
mod relay;
#[cfg(feature = "lua")]
mod releases;
#[cfg(feature = "lua")]
mod scripts;
#[cfg(feature = "lua")]
mod servers;
mod shared_data;
mod simulation;

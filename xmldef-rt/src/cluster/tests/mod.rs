//! Whole clusters, on the bus in memory.

mod game;
mod players;
mod shared_data;
mod simulation;

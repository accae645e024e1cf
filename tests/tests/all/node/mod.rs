//! `Node`: checkpoints, checkout, sessions and serving.

mod first_steps;
mod operating;
mod passwords;
mod scripts;
mod vault;

//! Where a part of an entity lives, as a type.

/// On the server, outside any space.
#[derive(Debug)]
pub enum Base {}

/// On the server, in a space.
#[derive(Debug)]
pub enum Cell {}

/// On clients.
#[derive(Debug)]
pub enum Client {}

/// [`Base`] or [`Cell`].
pub trait Server: sealed::Position + 'static {}

impl Server for Base {}
impl Server for Cell {}

/// Each side's place in a table that has an entry for each.
pub(crate) const BASE: usize = 0;
pub(crate) const CELL: usize = 1;
pub(crate) const CLIENT: usize = 2;

pub(crate) const NAMES: [&str; 3] = ["base", "cell", "client"];

pub(crate) mod sealed {
    pub trait Position {
        const POSITION: usize;
    }

    impl Position for super::Base {
        const POSITION: usize = super::BASE;
    }

    impl Position for super::Cell {
        const POSITION: usize = super::CELL;
    }

    impl Position for super::Client {
        const POSITION: usize = super::CLIENT;
    }
}

//! The server's numbers, mapped to our members by name.

use std::collections::HashMap;

use crate::entity::layout::{Address, Layout, Shown, name_table};

/// For one kind that both sides have. `None` is a member that only the server has.
pub(super) struct Numbering {
    /// Ours.
    pub kind: usize,
    pub properties: Vec<Option<Address>>,
    pub client_methods: Vec<Option<Address>>,
    pub exposed: HashMap<Address, usize>,
}

impl Numbering {
    /// One for each line of the server's name table.
    pub fn all(table: &str, layouts: &[Layout]) -> Vec<Option<Self>> {
        table.lines().map(|line| Self::new(line, layouts)).collect()
    }

    /// Those of a server with our own schema, which sends no table.
    pub fn ours(layouts: &[Layout]) -> Vec<Option<Self>> {
        Self::all(&name_table(layouts), layouts)
    }

    fn new(line: &str, layouts: &[Layout]) -> Option<Self> {
        let mut columns = line.split('|');
        let name = columns.next()?;
        let kind = layouts.binary_search_by_key(&name, |layout| layout.kind().name).ok()?;
        layouts[kind].number?;
        let [properties, client_methods, exposed] = layouts[kind].lists().map(|ours| {
            let theirs = columns.next().unwrap_or_default().split(',');
            Vec::from_iter(theirs.map(|name| find(ours, name)))
        });
        let exposed =
            exposed.into_iter().zip(0..).filter_map(|(ours, number)| Some((ours?, number)));
        Some(Self { kind, properties, client_methods, exposed: exposed.collect() })
    }
}

fn find(list: &[Shown], name: &str) -> Option<Address> {
    list.binary_search_by_key(&name, |shown| &shown.name).ok().map(|at| list[at].address)
}

//! The server's numbers, mapped to our members by name.

use std::collections::HashMap;

use crate::entity::schema::{Address, Model, NumberedMember};

/// For one entity type that both sides have. `None` is a member that only the server has.
pub(super) struct Numbering {
    /// The type's place in our schema.
    pub kind: usize,
    pub properties: Vec<Option<Address>>,
    pub client_methods: Vec<Option<Address>>,
    pub exposed_methods: Vec<Option<Address>>,
    pub exposed_numbers: HashMap<Address, usize>,
}

impl Numbering {
    /// One for each line of the server's name table.
    pub fn all(table: &str, model: &Model) -> Vec<Option<Self>> {
        table.lines().map(|line| Self::new(line, model)).collect()
    }

    /// The numberings of a server with our own schema, which sends no table.
    pub fn ours(model: &Model) -> Vec<Option<Self>> {
        Self::all(&model.name_table(), model)
    }

    fn new(line: &str, model: &Model) -> Option<Self> {
        let mut columns = line.split('|');
        let kind = model.position_of(columns.next()?)?;
        let entity_type = &model.types[kind];
        entity_type.number?;
        let [properties, client_methods, exposed_methods] = entity_type.numbered().map(|ours| {
            let theirs = columns.next().unwrap_or_default().split(',');
            Vec::from_iter(theirs.map(|name| find(ours, name)))
        });
        let mut exposed_numbers = HashMap::new();
        for (number, method) in exposed_methods.iter().enumerate() {
            if let Some(method) = method {
                exposed_numbers.insert(*method, number);
            }
        }
        Some(Self { kind, properties, client_methods, exposed_methods, exposed_numbers })
    }
}

fn find(list: &[NumberedMember], name: &str) -> Option<Address> {
    let position = list.binary_search_by_key(&name, |member| &member.name).ok()?;
    Some(list[position].address)
}

//! The numbers by which a server and its clients name entities and their members.

use crate::model::{Entities, Entity, Side};
use crate::order::Order;

/// What clients know of one type of entity. A member's number is its position in its list.
///
/// A component's member has the name of its slot and a dot in front.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Numbering<'a> {
    /// The entity's name.
    pub name: &'a str,
    /// The properties that some client sees, such as `hp` or `combat.power`.
    pub properties: Vec<String>,
    /// The methods that the server calls, such as `onSaid`.
    pub client_methods: Vec<String>,
    /// The methods that clients call, such as `cell.say` or `combat.cell.strike`.
    pub exposed_methods: Vec<String>,
}

impl Entities {
    /// The types of entity that clients see. A type's number is its position here.
    pub fn numberings(&self) -> Vec<Numbering<'_>> {
        let mut numberings = Vec::new();
        for entity in &self.definitions {
            if entity.is_component || !entity.has(Side::Client) {
                continue;
            }
            let mut numbering = Numbering { name: &entity.name, ..Numbering::default() };
            numbering.add_members("", entity);
            for slot in &entity.slots {
                if let Some(component) = self.find(&slot.component)
                    && component.has(Side::Client)
                {
                    numbering.add_members(&format!("{}.", slot.name), component);
                }
            }
            numbering.properties.order();
            numbering.client_methods.order();
            numbering.exposed_methods.order();
            numberings.push(numbering);
        }
        numberings
    }
}

impl Numbering<'_> {
    /// Its line in the table of names that a client and its server compare, such as
    /// `Avatar|gold,hp|onSaid|cell.say`.
    pub fn table_line(&self) -> String {
        let properties = self.properties.join(",");
        let client_methods = self.client_methods.join(",");
        let exposed_methods = self.exposed_methods.join(",");
        format!("{}|{properties}|{client_methods}|{exposed_methods}", self.name)
    }

    fn add_members(&mut self, prefix: &str, holder: &Entity) {
        for property in holder.properties.iter().filter(|property| property.is_client_visible()) {
            self.properties.push(format!("{prefix}{}", property.field.name));
        }
        for method in holder.methods.iter().filter(|method| method.is_client_visible()) {
            let name = &method.name;
            if method.side == Side::Client {
                self.client_methods.push(format!("{prefix}{name}"));
            } else {
                self.exposed_methods.push(format!("{prefix}{}.{name}", method.side.as_str()));
            }
        }
    }
}

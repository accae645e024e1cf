//! An entity with its components, as flat lists of members.

use std::sync::Arc;

use super::levels::{Levels, OWNER, Rings};
use super::tables::{Callers, Kind};
use crate::entity::error::EntityError;
use crate::entity::side::{self, BASE, CELL, CLIENT};
use crate::entity::values::Holder;

/// An entity with its components. Its properties have positions, counted from 0, and so do its methods.
///
/// ```
/// # mod game { xmldef_macros::include_xmldef!("doc-schema/scripts/entities.xml"); }
/// let avatar = game::entities::SCHEMA.entity_type("Avatar").unwrap();
/// assert_eq!(avatar.property("hp"), Some(1));
/// assert_eq!(Vec::from_iter(avatar.method_names()), ["cell.say", "client.onSaid"]);
/// ```
#[derive(Debug)]
pub struct EntityType {
    name: String,
    /// Stands for its whole types. Only a store reads it.
    #[cfg_attr(
        not(any(feature = "mysql", feature = "postgres", feature = "sqlite")),
        allow(dead_code)
    )]
    pub(crate) fingerprint: u64,
    pub(crate) is_component: bool,
    /// The nearest first.
    pub(crate) ancestors: Vec<String>,
    /// Whether it comes into view with the properties of all its detail levels.
    pub(crate) enters_whole: bool,
    /// Whether it has a base part, a cell part and a client part.
    pub(crate) parts: [bool; 3],
    /// The entity, and then the component in each of its slots.
    pub(crate) holders: Vec<HolderEntry>,
    pub(crate) properties: Vec<PropertyEntry>,
    pub(crate) methods: Vec<MethodEntry>,

    /// Its number on the wire, if clients see it.
    pub(crate) number: Option<usize>,
    /// What clients know of it. Each member's number on the wire is its place in its list.
    pub(crate) shown_properties: Vec<NumberedMember>,
    pub(crate) client_methods: Vec<NumberedMember>,
    pub(crate) exposed_methods: Vec<NumberedMember>,
    pub(crate) rings: Rings,
    /// Who sees the position, yaw, pitch and roll change.
    pub(crate) volatile: [Levels; 4],
}

/// Where the definitions declare a property or a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    pub holder: Holder,
    /// A property's is that of clients.
    pub side: usize,
    /// Among the holder's properties, or its methods of that side.
    pub position: usize,
}

#[derive(Debug)]
pub(crate) struct HolderEntry {
    /// Its place among the schema's types.
    pub kind: usize,
    /// What the names of its members start with, such as `combat.`.
    prefix: String,
    /// Where its members start in the entity's lists.
    first_property: usize,
    first_methods: [usize; 3],
}

#[derive(Debug)]
pub(crate) struct PropertyEntry {
    /// Such as `hp` or `combat.hp`.
    name: String,
    pub address: Address,
    /// Its number on the wire, if clients see it.
    pub number: Option<usize>,
    pub has_rules: bool,
}

#[derive(Debug)]
pub(crate) struct MethodEntry {
    /// Such as `cell.say` or `combat.client.onHit`.
    pub name: String,
    pub address: Address,
    pub callers: Callers,
    /// How near other clients must be, for a client method.
    pub distance: Option<f32>,
    /// Its number on the wire, if it is a client method.
    pub number: Option<usize>,
    /// Whether a client that asks gets its response.
    pub answers: bool,
    pub is_durable: bool,
    pub rate: Option<Rate>,
}

/// How often one client may call a method.
#[derive(Clone, Debug)]
pub(crate) struct Rate {
    /// Such as `Unit.cell.greet`: the same for each heir that has the method, and for each slot.
    pub method: Arc<str>,
    pub per_second: u32,
}

#[derive(Debug)]
pub(crate) struct NumberedMember {
    /// In the name table.
    pub name: String,
    pub address: Address,
    /// A property is sent to whoever is in one of these.
    pub levels: Levels,
}

impl EntityType {
    pub(super) fn new(
        kinds: &[Kind<'_>],
        position: usize,
        number: Option<usize>,
        fingerprint: u64,
    ) -> Self {
        let kind = &kinds[position];
        let mut this = Self {
            name: kind.name.into(),
            fingerprint,
            is_component: kind.is_component,
            ancestors: kind.ancestors.iter().map(|name| (*name).into()).collect(),
            enters_whole: kind.enters_whole,
            parts: kind.parts,
            holders: Vec::new(),
            properties: Vec::new(),
            methods: Vec::new(),
            number,
            shown_properties: Vec::new(),
            client_methods: Vec::new(),
            exposed_methods: Vec::new(),
            rings: Rings::default(),
            volatile: [OWNER; 4],
        };
        this.add_holder(kind, position, "");
        for (slot, component) in kind.slots {
            this.add_holder(&kinds[*component], *component, &format!("{slot}."));
        }
        for (levels, distance) in this.volatile.iter_mut().zip(kind.volatile) {
            if let Some(distance) = distance {
                *levels |= this.rings.level(Some((distance, 0.0)));
            }
        }
        this.number_members();
        this
    }

    fn add_holder(&mut self, kind: &Kind<'_>, kind_position: usize, prefix: &str) {
        let holder = self.holders.len();
        let is_shown = self.number.is_some() && kind.parts[CLIENT];
        let first_property = self.properties.len();
        for (position, property) in kind.properties.iter().enumerate() {
            let name = format!("{prefix}{}", property.name);
            let address = Address { holder, side: CLIENT, position };
            if is_shown && (property.own || property.others) {
                let own = if property.own { OWNER } else { 0 };
                let others = if property.others { self.rings.level(property.level) } else { 0 };
                let shown = NumberedMember { name: name.clone(), address, levels: own | others };
                self.shown_properties.push(shown);
            }
            let has_rules = property.has_rules;
            self.properties.push(PropertyEntry { name, address, number: None, has_rules });
        }

        let mut first_methods = [0; 3];
        for side in [BASE, CELL, CLIENT] {
            first_methods[side] = self.methods.len();
            for (position, method) in kind.methods[side].iter().enumerate() {
                let name = format!("{prefix}{}.{}", side::NAMES[side], method.name);
                let address = Address { holder, side, position };
                if is_shown && side == CLIENT {
                    let name = format!("{prefix}{}", method.name);
                    self.client_methods.push(NumberedMember { name, address, levels: 0 });
                } else if is_shown && method.callers != Callers::Servers {
                    let exposed = NumberedMember { name: name.clone(), address, levels: 0 };
                    self.exposed_methods.push(exposed);
                }
                let rate = method.per_second.map(|per_second| {
                    let declarer = method.inherited_from.unwrap_or(kind.name);
                    let method = format!("{declarer}.{}.{}", side::NAMES[side], method.name);
                    Rate { method: method.into(), per_second }
                });
                self.methods.push(MethodEntry {
                    name,
                    address,
                    callers: method.callers,
                    distance: method.distance,
                    number: None,
                    answers: method.answers,
                    is_durable: method.is_durable,
                    rate,
                });
            }
        }
        self.holders.push(HolderEntry {
            kind: kind_position,
            prefix: prefix.into(),
            first_property,
            first_methods,
        });
    }

    fn number_members(&mut self) {
        for list in
            [&mut self.shown_properties, &mut self.client_methods, &mut self.exposed_methods]
        {
            list.sort_by(|a, b| a.name.cmp(&b.name));
        }
        for number in 0..self.shown_properties.len() {
            let Address { holder, position, .. } = self.shown_properties[number].address;
            let position = self.property_position(holder, position);
            self.properties[position].number = Some(number);
        }
        for number in 0..self.client_methods.len() {
            let position = self.method_position(self.client_methods[number].address);
            self.methods[position].number = Some(number);
        }
    }

    /// Its name in the definitions.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether this is the entity called `name`, or extends it.
    pub fn is_a(&self, name: &str) -> bool {
        self.name == name || self.ancestors.iter().any(|ancestor| ancestor == name)
    }

    /// The position of the property called `name`, such as `hp` or `combat.power`.
    pub fn property(&self, name: &str) -> Option<usize> {
        self.property_names().position(|known| known == name)
    }

    /// The position of the method called `name`, such as `cell.say` or `combat.client.onHit`.
    pub fn method(&self, name: &str) -> Option<usize> {
        self.method_names().position(|known| known == name)
    }

    /// The names of its properties, in the order of their positions.
    pub fn property_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.properties.iter().map(|property| &*property.name)
    }

    /// The names of its methods, in the order of their positions.
    pub fn method_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.methods.iter().map(|method| &*method.name)
    }

    /// The position in the entity of the property that `holder` declares at `position`.
    #[inline]
    pub(crate) fn property_position(&self, holder: Holder, position: usize) -> usize {
        self.holders[holder].first_property + position
    }

    /// Such as `base` or `combat.cell`.
    pub(crate) fn part_name(&self, holder: Holder, side: usize) -> String {
        format!("{}{}", self.holders[holder].prefix, side::NAMES[side])
    }

    pub(crate) fn method_position(&self, method: Address) -> usize {
        self.holders[method.holder].first_methods[method.side] + method.position
    }

    pub(crate) fn method_at(&self, method: Address) -> &MethodEntry {
        &self.methods[self.method_position(method)]
    }

    pub(crate) fn property_address(&self, position: usize) -> Result<Address, EntityError> {
        match self.properties.get(position) {
            Some(property) => Ok(property.address),
            None => Err(EntityError::Unknown(format!("property {position} in {}", self.name))),
        }
    }

    /// The lists of the name table, in its order.
    pub(crate) fn numbered(&self) -> [&[NumberedMember]; 3] {
        [&self.shown_properties, &self.client_methods, &self.exposed_methods]
    }
}

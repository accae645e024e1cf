//! What both front ends make of their files.

mod built_in;
pub(crate) mod retired;
mod types;

use std::rc::Rc;

use serde_json::Value;
use xmldef_descriptor::{
    self as descriptor, Callers, Entity, EntityField, EntityMethod, Exposure, Side,
};

use super::markup::Word;
pub(crate) use built_in::BuiltIn;
pub(crate) use types::{Dict, Form, Type, Types, byte_string, float};

pub(crate) struct Project {
    /// The names that `types.xml` or `alias.xml` declares.
    pub declared: Vec<(Word, Rc<Type>)>,
    pub definitions: Vec<Definition>,
    pub engine_tables: Value,
    /// The entities that `entities.xml` retires.
    pub retired: Vec<Word>,
}

/// An entity or a component. Each `facts` has all that needs no name and no type id.
pub(crate) struct Definition {
    pub name: Word,
    pub facts: Entity,
    pub properties: Vec<Property>,
    pub methods: Vec<Method>,
    pub slots: Vec<Slot>,
    /// The properties and slots that its files retire.
    pub retired: Vec<Word>,
    /// Its `<Parent>`, then that one's, and so on.
    pub parents: Vec<Word>,
}

pub(crate) struct Property {
    pub value: Item,
    pub facts: descriptor::Property,
}

pub(crate) struct Method {
    pub name: Word,
    pub arguments: Vec<Item>,
    pub returns: Option<Vec<Item>>,
    pub facts: EntityMethod,
}

pub(crate) struct Slot {
    pub name: Word,
    /// A position in [`Project::definitions`].
    pub component: usize,
    pub facts: descriptor::Slot,
}

/// A property's value, a dict's key or an argument.
#[derive(Clone)]
pub(crate) struct Item {
    pub name: Word,
    pub ty: Rc<Type>,
    /// Its first value in JSON.
    pub initial: Value,
    pub facts: EntityField,
}

/// Makes `method` one that the engine exposes, and that xmldef's server lets `callers` call.
pub(crate) fn expose(method: &mut EntityMethod, exposure: Exposure, callers: Callers) {
    method.exposure = Some(exposure);
    if method.allowed_callers() != callers {
        method.callers = Some(callers);
    }
}

impl Item {
    pub fn new(name: Word, ty: Rc<Type>) -> Self {
        Self { name, initial: ty.initial.clone(), ty, facts: EntityField::default() }
    }

    /// An argument that has no name of its own.
    pub fn numbered(stem: &str, position: usize, at: &Word, ty: Rc<Type>) -> Self {
        Self::new(Word { text: format!("{stem}{position}"), ..at.clone() }, ty)
    }
}

impl Definition {
    pub fn new(name: Word) -> Self {
        Self {
            name,
            facts: Entity::default(),
            properties: Vec::new(),
            methods: Vec::new(),
            slots: Vec::new(),
            retired: Vec::new(),
            parents: Vec::new(),
        }
    }

    /// Whether its own members need a part on `side`.
    pub fn uses(&self, side: Side) -> bool {
        let mut properties = self.properties.iter().map(|property| &property.facts);
        let mut methods = self.methods.iter().map(|method| &method.facts);
        match side {
            Side::Client => {
                properties.any(descriptor::Property::is_client_visible)
                    || methods.any(EntityMethod::is_client_visible)
            }
            _ => {
                properties.any(|facts| facts.side == side)
                    || methods.any(|facts| facts.side == side)
            }
        }
    }
}

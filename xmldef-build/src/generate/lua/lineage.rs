//! Who declares what an entity has, and so which script a method belongs in.
//!
//! A descriptor lists each entity with all that it inherits, and has no entry for an abstract
//! entity or an interface. Those are found here from what their heirs say of them.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use xmldef_descriptor::{Descriptor, Entities, Entity, EntityMethod};

/// What has a class in `types.lua`, and can have a script on each side.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Owner<'a> {
    /// An entity, abstract or not.
    Entity(&'a str),
    /// A component, abstract or not.
    Component(&'a str),
    /// A `.def` file that several definitions inherit from, and that is none itself.
    Interface(&'a str),
}

#[derive(Default)]
pub(super) struct Lineage<'a> {
    pub definitions: Vec<Definition<'a>>,
    /// The heirs of each owner that is no definition.
    pub abstracts: BTreeMap<Owner<'a>, Vec<&'a Entity>>,
}

pub(super) struct Definition<'a> {
    pub entity: &'a Entity,
    pub owner: Owner<'a>,
    /// What it inherits from, directly or not.
    pub parents: Vec<Owner<'a>>,
    /// Each of its methods, with the owner that declares it.
    pub methods: Vec<(&'a EntityMethod, Owner<'a>)>,
}

impl<'a> Owner<'a> {
    /// The owner called `name`, which is a component if `entity` is.
    fn like(entity: &Entity, name: &'a str) -> Self {
        if entity.is_component { Self::Component(name) } else { Self::Entity(name) }
    }

    pub fn name(self) -> &'a str {
        match self {
            Self::Entity(name) | Self::Component(name) | Self::Interface(name) => name,
        }
    }

    /// The class of a handle to it.
    pub fn class(self) -> String {
        match self {
            Self::Entity(name) | Self::Component(name) => format!("{}.{name}", Entities::MODULE),
            Self::Interface(name) => format!("{}.interfaces.{name}", Entities::MODULE),
        }
    }
}

impl<'a> Lineage<'a> {
    pub fn new(descriptor: &'a Descriptor) -> Self {
        let mut lineage = Self::default();
        let Some(entities) = &descriptor.entities else { return lineage };

        // An interface may have the name of an entity, so a name alone does not tell them apart.
        let mut declared = HashSet::new();
        for entity in &entities.definitions {
            for method in &entity.methods {
                if method.declared_in.as_ref() == Some(&entity.name) {
                    declared.insert((&entity.name, entity.is_component, method.side, &method.name));
                }
            }
        }

        for entity in &entities.definitions {
            let owner = Owner::like(entity, &entity.name);
            let mut methods = Vec::new();
            let mut declarers = BTreeSet::new();
            for method in &entity.methods {
                let name = method.declared_in.as_ref().unwrap_or(&entity.name);
                let key = (name, entity.is_component, method.side, &method.name);
                // A file may be named in another letter case than its heirs call it.
                let parent =
                    entity.parent_files.iter().find(|file| file.eq_ignore_ascii_case(name));
                let declarer = if let Some(parent) = parent {
                    Owner::like(entity, parent)
                } else if entity.is_native || *name == entity.name || declared.contains(&key) {
                    Owner::like(entity, name)
                } else {
                    Owner::Interface(name)
                };
                methods.push((method, declarer));
                declarers.insert(declarer);
            }
            declarers.remove(&owner);

            // The nearest comes first, so that its functions win.
            let mut parents =
                Vec::from_iter(entity.lineage().map(|name| Owner::like(entity, name)));
            for parent in &parents {
                declarers.remove(parent);
            }
            parents.extend(declarers);
            for parent in &parents {
                if matches!(parent, Owner::Interface(_)) || entities.find(parent.name()).is_none() {
                    lineage.abstracts.entry(*parent).or_default().push(entity);
                }
            }
            lineage.definitions.push(Definition { entity, owner, parents, methods });
        }
        lineage
    }
}

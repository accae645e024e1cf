//! The contents of binary format 2, in which a member that several entities have stands once.
//!
//! Each heir in a `.def` project has a struct of its own for the arguments of an inherited method,
//! under its own name. Such a *copy* is left out too, and is made again from the first heir's.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::hash::{Hasher, Renamer};
use crate::index::TypeIndex;
use crate::limits::MAX_DESCRIPTOR_BYTES;
use crate::model::{Descriptor, Entities, Entity, EntityMethod, Property, Type};
use crate::plain::EngineIds;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Packed {
    /// With no copies among its types, and no properties or methods in its entities.
    descriptor: Descriptor,
    /// Each distinct one, as the first entity that has it does, but for the engine's ids.
    properties: Vec<Property>,
    methods: Vec<EntityMethod>,
    /// One for each of the descriptor's entities.
    members: Vec<Members>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Members {
    properties: Vec<PropertyUse>,
    methods: Vec<MethodUse>,
}

/// A position in [`Packed::properties`], and the engine's ids.
#[derive(Serialize, Deserialize)]
struct PropertyUse(usize, Option<EngineIds>);

/// A position in [`Packed::methods`], the engine's ids, and the type ids of the arguments and of
/// what is returned.
#[derive(Serialize, Deserialize)]
struct MethodUse(usize, Option<EngineIds>, u32, Option<u32>);

/// Distinct values, in the order in which they first came.
struct Distinct<T> {
    values: Vec<T>,
    positions: HashMap<String, usize>,
    has_repeats: bool,
}

/// Makes copies of the structs of methods.
struct Copier<'a> {
    index: TypeIndex<'a>,
    hasher: Hasher,
    renamers: HashMap<u32, Renamer>,
}

impl Packed {
    /// Gives `None` if no member repeats.
    pub fn new(descriptor: &Descriptor) -> Option<Self> {
        let definitions = &descriptor.entities.as_ref()?.definitions;
        let mut copier = Copier::new(&descriptor.types);
        let mut properties = Distinct::new();
        let mut methods = Distinct::new();
        let mut members = Vec::new();
        let mut copies = HashSet::new();
        for entity in definitions {
            let own = members.push_mut(Members::default());
            for property in &entity.properties {
                let shared = Property { engine_ids: None, ..property.clone() };
                let position = properties.add(to_json(&shared), shared);
                own.properties.push(PropertyUse(position, property.engine_ids));
            }
            for method in &entity.methods {
                let shared = EntityMethod { engine_ids: None, ..method.clone() };
                let position = methods.add(method_key(&shared, &copier.index), shared);
                let EntityMethod { engine_ids, arguments_type_id, returns_type_id, .. } = *method;
                own.methods.push(MethodUse(
                    position,
                    engine_ids,
                    arguments_type_id,
                    returns_type_id,
                ));
                for copy in copier.copies(&methods.values[position], entity, method) {
                    // One that its name or its hash sets apart stays whole.
                    if copier.index.find(copy.type_id) == Some(&copy) {
                        copies.insert(copy.type_id);
                    }
                }
            }
        }
        if !properties.has_repeats && !methods.has_repeats {
            return None;
        }
        // Unpacking makes each copy from a type that is there, whose hash names only such types.
        for type_id in methods.values.iter().flat_map(EntityMethod::type_ids) {
            copies.remove(&type_id);
        }
        for ty in &descriptor.types {
            for type_ref in ty.type_refs() {
                for type_id in type_ref.type_ids() {
                    copies.remove(&type_id);
                }
            }
        }

        let mut descriptor = descriptor.clone();
        descriptor.types.retain(|ty| !copies.contains(&ty.type_id));
        for entity in &mut descriptor.entities.as_mut()?.definitions {
            entity.properties.clear();
            entity.methods.clear();
        }
        Some(Self { descriptor, properties: properties.values, methods: methods.values, members })
    }

    /// The whole descriptor, with its types in no order.
    pub fn unpack(self) -> Result<Descriptor, String> {
        self.check_size()?;
        let Self { mut descriptor, properties, methods, members } = self;
        let definitions: &mut [Entity] = match &mut descriptor.entities {
            Some(entities) => &mut entities.definitions,
            None => &mut [],
        };
        if definitions.len() != members.len() {
            return Err("`members` must have one row for each entity".into());
        }
        let mut copier = Copier::new(&descriptor.types);
        let mut copies = Vec::new();
        for (entity, own) in definitions.iter_mut().zip(members) {
            for PropertyUse(position, engine_ids) in own.properties {
                entity.properties.push(Property { engine_ids, ..properties[position].clone() });
            }
            for MethodUse(position, engine_ids, arguments_type_id, returns_type_id) in own.methods {
                let shared = &methods[position];
                let method = EntityMethod {
                    engine_ids,
                    arguments_type_id,
                    returns_type_id,
                    ..shared.clone()
                };
                for copy in copier.copies(shared, entity, &method) {
                    if copier.index.find(copy.type_id).is_none() {
                        copies.push(copy);
                    }
                }
                entity.methods.push(method);
            }
        }
        descriptor.types.append(&mut copies);
        Ok(descriptor)
    }

    /// Checks each position, and that a small file does not stand for a descriptor beyond the limit.
    fn check_size(&self) -> Result<(), String> {
        let index = TypeIndex::new(&self.descriptor.types);
        let property_sizes = Vec::from_iter(self.properties.iter().map(|each| to_json(each).len()));
        let method_sizes =
            Vec::from_iter(self.methods.iter().map(|each| method_key(each, &index).len()));
        let mut total = 0;
        for own in &self.members {
            let properties = own.properties.iter().map(|used| property_sizes.get(used.0));
            let methods = own.methods.iter().map(|used| method_sizes.get(used.0));
            for size in properties.chain(methods) {
                total += *size.ok_or("an entity has a member that the file does not hold")? as u64;
            }
        }
        if total > MAX_DESCRIPTOR_BYTES {
            return Err(format!("it unpacks to over {} MiB", MAX_DESCRIPTOR_BYTES >> 20));
        }
        Ok(())
    }
}

impl<T> Distinct<T> {
    fn new() -> Self {
        Self { values: Vec::new(), positions: HashMap::new(), has_repeats: false }
    }

    /// The position of the first value that had this `key`.
    fn add(&mut self, key: String, value: T) -> usize {
        if let Some(position) = self.positions.get(&key) {
            self.has_repeats = true;
            return *position;
        }
        self.positions.insert(key, self.values.len());
        self.values.push(value);
        self.values.len() - 1
    }
}

impl<'a> Copier<'a> {
    fn new(types: &'a [Type]) -> Self {
        Self { index: TypeIndex::new(types), hasher: Hasher::new(types), renamers: HashMap::new() }
    }

    /// The structs of `shared` as `entity` has them for `method`, where their ids differ.
    fn copies(
        &mut self,
        shared: &EntityMethod,
        entity: &Entity,
        method: &EntityMethod,
    ) -> Vec<Type> {
        let side = method.side.as_str();
        let stem = format!("{}.{}_{side}_{}", Entities::MODULE, entity.name, method.name);
        let pairs = shared.type_ids().zip(method.type_ids());
        let mut copies = Vec::new();
        for ((original, type_id), suffix) in pairs.zip(["", "_returns"]) {
            if original != type_id
                && let Some(original) = self.index.find(original)
            {
                let renamer = self.renamers.entry(original.type_id);
                let renamer = renamer.or_insert_with(|| self.hasher.renamer(original));
                let full_name = format!("{stem}{suffix}");
                let hash = renamer.hash(&full_name);
                copies.push(Type { type_id, full_name, hash, ..original.clone() });
            }
        }
        copies
    }
}

/// All that a method is, with the contents of its structs in place of their ids.
fn method_key(method: &EntityMethod, index: &TypeIndex<'_>) -> String {
    let mut key =
        to_json(&EntityMethod { arguments_type_id: 0, returns_type_id: None, ..method.clone() });
    for ty in method.type_ids().filter_map(|type_id| index.find(type_id)) {
        key += &to_json(&(ty.client_visibility, &ty.definition, &ty.doc));
    }
    key
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key is a string")
}

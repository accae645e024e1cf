//! Which of an engine's methods are marked as inherited.

use std::collections::HashMap;

use xmldef_descriptor::{Entities, EntityMethod};

/// Keeps `declared_in` only where several definitions have the method.
///
/// So a method that is generated once anyway keeps the name of its one entity, and a client
/// profile does not tell of heirs that clients do not see.
pub(super) fn keep_shared(entities: &mut Entities) {
    let mut heirs: HashMap<String, usize> = HashMap::new();
    for entity in entities.definitions.iter().filter(|entity| !entity.is_native) {
        for method in &entity.methods {
            if let Some(key) = declaration(method) {
                *heirs.entry(key).or_default() += 1;
            }
        }
    }
    for entity in entities.definitions.iter_mut().filter(|entity| !entity.is_native) {
        for method in &mut entity.methods {
            if declaration(method).is_some_and(|key| heirs[&key] == 1) {
                method.declared_in = None;
            }
        }
    }
}

/// Such as `Creature.cell.say`.
fn declaration(method: &EntityMethod) -> Option<String> {
    Some(format!("{}.{}.{}", method.declared_in.as_ref()?, method.side.as_str(), method.name))
}

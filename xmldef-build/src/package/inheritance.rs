//! Which of an engine's methods are marked as inherited.

use std::collections::HashMap;

use xmldef_descriptor::Entities;

/// Keeps `declared_in` only where several definitions have the method.
///
/// So a method that is generated once anyway keeps the name of its one entity, and a client
/// profile does not tell of heirs that clients do not see.
pub(super) fn keep_shared(entities: &mut Entities) {
    let of_engine = entities.definitions.iter_mut().filter(|entity| !entity.is_native);
    let mut heirs: HashMap<_, Vec<_>> = HashMap::new();
    for method in of_engine.flat_map(|entity| &mut entity.methods) {
        if let Some(file) = method.declared_in.clone() {
            heirs.entry((file, method.side, method.name.clone())).or_default().push(method);
        }
    }
    for methods in heirs.values_mut() {
        if let [only] = &mut methods[..] {
            only.declared_in = None;
        }
    }
}

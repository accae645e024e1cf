//! The ids that a schema leaves to the compiler. None of them goes on the wire.

use std::collections::{HashMap, HashSet};

use xmldef_descriptor::{Definition, Descriptor, TypeRef};

const TYPES_PER_MODULE: u32 = 1000;

/// Module ids count from 1 in manifest order, unless `given`.
pub(crate) fn modules(given: &[Option<u32>]) -> Vec<u32> {
    assign(given, (1..).map(Some))
}

/// A type's id is its module's × 1000 plus its position there, unless `given`.
pub(crate) fn types(module_ids: &[u32], given: &[Option<u32>]) -> Vec<u32> {
    let mut counts = HashMap::new();
    let by_position = module_ids.iter().map(|module_id| {
        let position = *counts.entry(module_id).and_modify(|count| *count += 1).or_insert(1);
        (position < TYPES_PER_MODULE).then(|| module_id * TYPES_PER_MODULE + position)
    });
    assign(given, by_position)
}

/// A declaration whose usual id is taken, or that has none, gets one above all the usual ones.
fn assign(given: &[Option<u32>], usual: impl Iterator<Item = Option<u32>>) -> Vec<u32> {
    let taken: HashSet<_> = given.iter().flatten().collect();
    let usual: Vec<_> = usual.take(given.len()).collect();
    let highest = usual.iter().flatten().max().copied().unwrap_or(0);
    let mut spare = (highest + 1..).filter(|id| !taken.contains(id));
    let choose = |(given, usual): (&Option<u32>, Option<u32>)| {
        given.or(usual.filter(|id| !taken.contains(id))).or_else(|| spare.next())
    };
    given.iter().zip(usual).filter_map(choose).collect()
}

/// Gives every type its new id, wherever the old one stands.
pub(crate) fn retarget_types(descriptor: &mut Descriptor, type_ids: &HashMap<u32, u32>) {
    let mut ids = Vec::new();
    let mut references = Vec::new();
    for ty in &mut descriptor.types {
        ids.push(&mut ty.type_id);
        match &mut ty.definition {
            Definition::Struct(body) => {
                references.extend(body.fields.iter_mut().map(|field| &mut field.type_ref))
            }
            Definition::Alias(alias) => references.push(&mut alias.type_ref),
            _ => {}
        }
    }
    for method in &mut descriptor.methods {
        let answers =
            [&mut method.response_type_id, &mut method.item_type_id, &mut method.error_type_id];
        ids.extend(answers.into_iter().flatten().chain([&mut method.request_type_id]));
    }
    for entity in descriptor.entities.iter_mut().flat_map(|entities| &mut entities.definitions) {
        references
            .extend(entity.properties.iter_mut().map(|property| &mut property.field.type_ref));
        for method in &mut entity.methods {
            let answers = [&mut method.returns_type_id, &mut method.error_type_id];
            ids.extend(answers.into_iter().flatten().chain([&mut method.arguments_type_id]));
        }
    }
    for type_id in ids {
        *type_id = type_ids[type_id];
    }
    for type_ref in references {
        retarget(type_ref, type_ids);
    }
}

fn retarget(type_ref: &mut TypeRef, type_ids: &HashMap<u32, u32>) {
    match type_ref {
        TypeRef::Named { named_type_id } => *named_type_id = type_ids[named_type_id],
        TypeRef::List { item } => retarget(item, type_ids),
        TypeRef::Map { key, value } => {
            for part in [key, value] {
                retarget(part, type_ids);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_given_id_displaces_a_usual_one() {
        assert_eq!(modules(&[None, Some(1), None, Some(5)]), [6, 1, 3, 5]);
    }

    #[test]
    fn a_large_module_leaves_the_next_one_its_ids() {
        let module_ids = [vec![1; 1001], vec![2; 2]].concat();
        let ids = types(&module_ids, &vec![None; module_ids.len()]);
        assert_eq!(ids[998..], [1999, 2003, 2004, 2001, 2002]);
    }
}

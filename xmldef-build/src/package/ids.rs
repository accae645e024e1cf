//! The ids that a schema leaves to the compiler. None of them goes on the wire.

use std::collections::{HashMap, HashSet};

use xmldef_descriptor::{Definition, Descriptor, TypeRef};

const TYPES_PER_MODULE: u32 = 1000;

/// Module ids count from 1 in manifest order, unless `given`.
pub(crate) fn modules(given: &[Option<u32>]) -> Vec<u32> {
    let mut usual = Vec::new();
    for id in 1..=given.len() as u32 {
        usual.push(Some(id));
    }
    assign(given, &usual)
}

/// A type's id is its module's × 1000 plus its position there, unless `given`.
pub(crate) fn types(module_ids: &[u32], given: &[Option<u32>]) -> Vec<u32> {
    let mut counts: HashMap<u32, u32> = HashMap::new();
    let mut usual = Vec::new();
    for &module_id in module_ids {
        let position = counts.entry(module_id).or_default();
        *position += 1;
        usual
            .push((*position < TYPES_PER_MODULE).then(|| module_id * TYPES_PER_MODULE + *position));
    }
    assign(given, &usual)
}

/// A declaration whose usual id is taken, or that has none, gets one above all the usual ones.
fn assign(given: &[Option<u32>], usual: &[Option<u32>]) -> Vec<u32> {
    let mut taken = HashSet::new();
    let mut last_spare = 0;
    for (given, usual) in given.iter().zip(usual) {
        if let Some(id) = given {
            taken.insert(*id);
        }
        last_spare = last_spare.max(usual.unwrap_or(0));
    }
    let mut ids = Vec::new();
    for (given, usual) in given.iter().zip(usual) {
        if let Some(id) = given {
            ids.push(*id);
        } else if let Some(id) = usual
            && !taken.contains(id)
        {
            ids.push(*id);
        } else {
            last_spare += 1;
            while taken.contains(&last_spare) {
                last_spare += 1;
            }
            ids.push(last_spare);
        }
    }
    ids
}

/// Gives each type the id at its position in `new_ids`, wherever its old one stands.
pub(crate) fn retarget_types(descriptor: &mut Descriptor, new_ids: &[u32]) {
    let mut type_ids = HashMap::new();
    for (ty, &new_id) in descriptor.types.iter_mut().zip(new_ids) {
        type_ids.insert(ty.type_id, new_id);
        ty.type_id = new_id;
    }
    let new_id = |old_id: u32| type_ids[&old_id];
    for ty in &mut descriptor.types {
        match &mut ty.definition {
            Definition::Struct(body) => {
                for field in &mut body.fields {
                    retarget(&mut field.type_ref, &type_ids);
                }
            }
            Definition::Alias(alias) => retarget(&mut alias.type_ref, &type_ids),
            _ => {}
        }
    }
    for method in &mut descriptor.methods {
        method.request_type_id = new_id(method.request_type_id);
        method.response_type_id = method.response_type_id.map(new_id);
        method.item_type_id = method.item_type_id.map(new_id);
        method.error_type_id = method.error_type_id.map(new_id);
    }
    for entity in super::definitions_mut(descriptor) {
        for property in &mut entity.properties {
            retarget(&mut property.field.type_ref, &type_ids);
        }
        for method in &mut entity.methods {
            method.arguments_type_id = new_id(method.arguments_type_id);
            method.returns_type_id = method.returns_type_id.map(new_id);
            method.error_type_id = method.error_type_id.map(new_id);
        }
    }
}

fn retarget(type_ref: &mut TypeRef, type_ids: &HashMap<u32, u32>) {
    match type_ref {
        TypeRef::Named { named_type_id } => *named_type_id = type_ids[named_type_id],
        TypeRef::List { item } => retarget(item, type_ids),
        TypeRef::Map { key, value } => {
            retarget(key, type_ids);
            retarget(value, type_ids);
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

//! The descriptor package: its ids, its hashes, its two profiles and its files.

mod client;
mod files;
mod hash;
pub(crate) mod ids;

use std::collections::{BTreeSet, HashMap};

use sha2::{Digest, Sha256};
use xmldef_rt::descriptor::Descriptor;

pub use client::client_profile;
pub use files::{PackageGenerator, Profile};

/// Fills in all that follows from the declarations: order, dependencies and hashes.
pub(crate) fn seal(descriptor: &mut Descriptor) {
    descriptor.sort();
    fill_dependencies(descriptor);
    hash::fill(descriptor);
}

fn fill_dependencies(descriptor: &mut Descriptor) {
    let owners: HashMap<_, _> =
        descriptor.types.iter().map(|ty| (ty.type_id, ty.module_id)).collect();
    let mut needs: HashMap<u32, BTreeSet<u32>> = HashMap::new();
    for ty in &descriptor.types {
        let named = ty.type_refs().flat_map(|type_ref| type_ref.type_ids());
        needs.entry(ty.module_id).or_default().extend(named.map(|id| owners[&id]));
    }
    for method in &descriptor.methods {
        needs.entry(method.module_id).or_default().extend(method.type_ids().map(|id| owners[&id]));
    }
    for module in &mut descriptor.modules {
        let needed = needs.remove(&module.module_id).unwrap_or_default();
        module.dependencies = needed.into_iter().filter(|id| *id != module.module_id).collect();
    }
}

/// In hex.
pub(crate) fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

//! What the macro can still stand in for when a schema has errors.

use std::collections::HashMap;

use xmldef_descriptor::{Descriptor, Entities};

/// The names that a schema declares, known even if it has errors.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outline {
    /// Each module with its types.
    pub modules: Vec<(String, Vec<String>)>,
    pub methods: Vec<String>,
}

impl Outline {
    pub fn of(descriptor: &Descriptor) -> Self {
        let mut outline = Self::default();
        let mut types: HashMap<u32, Vec<String>> = HashMap::new();
        for ty in &descriptor.types {
            types.entry(ty.module_id).or_default().push(ty.name().into());
        }
        for module in descriptor.modules.iter().filter(|module| module.name != Entities::MODULE) {
            let types = types.remove(&module.module_id).unwrap_or_default();
            outline.modules.push((module.name.clone(), types));
        }
        outline.methods =
            descriptor.methods.iter().map(|method| method.full_name.clone()).collect();
        outline
    }
}

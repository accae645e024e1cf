//! The modules of the schema, and each type's name there.

use std::collections::{BTreeMap, HashMap};

use prost_reflect::FileDescriptor;
use xmldef_descriptor::graph::components;
use xmldef_descriptor::{Entities, ScalarKind};

use super::exported;
use super::names::{Scope, legal};
use super::read::Protos;
use super::selection::{Selection, Type};

/// The module of the files that name no package.
const NO_PACKAGE: &str = "global";

pub(super) struct Module {
    pub name: String,
    /// In order. There are several if they use one another in a circle, which modules cannot.
    pub packages: Vec<String>,
    pub files: Vec<FileDescriptor>,
}

pub(super) struct Layout {
    pub modules: Vec<Module>,
    /// The position of each type's module, and its name there, by its name in protobuf.
    types: HashMap<String, (usize, String)>,
}

impl Layout {
    pub fn of(protos: &Protos, selection: &Selection) -> Self {
        let mut modules = group(protos, selection);
        let wanted: Vec<_> =
            modules.iter().map(|module| module_name(&module.packages[0])).collect();
        let mut kept = Vec::new();
        for name in &wanted {
            if name.trim_matches('_').eq_ignore_ascii_case(Entities::MODULE) {
                kept.extend([name.clone(), legal(name)]);
            }
        }
        for (module, name) in modules.iter_mut().zip(Scope::without(kept).claim_all(&wanted)) {
            module.name = name;
        }

        let mut types = HashMap::new();
        for (position, module) in modules.iter().enumerate() {
            let mut declared: Vec<_> =
                module.files.iter().flat_map(|file| &selection.types[file.index()]).collect();
            // A top-level type has the first right to its name.
            declared.sort_by_key(|ty| (ty.path().len(), ty.full_name()));
            let wanted: Vec<_> = declared.iter().map(|ty| flat_name(ty)).collect();
            let built_in = ScalarKind::ALL.iter().map(|kind| kind.as_str());
            for (ty, name) in declared.iter().zip(Scope::without(built_in).claim_all(&wanted)) {
                types.insert(ty.full_name().into(), (position, name));
            }
        }
        Self { modules, types }
    }

    /// How the module at position `user` writes the type that protobuf calls `full_name`, if it was chosen.
    pub fn reference(&self, full_name: &str, user: usize) -> Option<String> {
        let (module, name) = self.types.get(full_name)?;
        if *module == user {
            return Some(name.clone());
        }
        Some(format!("{}.{name}", self.modules[*module].name))
    }
}

/// The name that a package's module has unless it is taken.
pub(super) fn module_name(package: &str) -> String {
    if package.is_empty() { NO_PACKAGE.into() } else { package.replace('.', "_") }
}

/// Such as `Outer.Inner`.
pub(super) fn name_in_package(ty: &Type) -> &str {
    ty.full_name()[ty.file().package_name().len()..].trim_start_matches('.')
}

/// `OuterInner` for `Outer.Inner`: the name that a type has unless it is taken.
pub(super) fn flat_name(ty: &Type) -> String {
    let mut name = String::new();
    for part in name_in_package(ty).split('.') {
        if name.is_empty() {
            name += part;
        } else {
            let (first, rest) = part.split_at(1);
            name += &first.to_ascii_uppercase();
            name += rest;
        }
    }
    name
}

/// The modules, which have no names yet.
fn group(protos: &Protos, selection: &Selection) -> Vec<Module> {
    let mut by_package: BTreeMap<String, Vec<FileDescriptor>> = BTreeMap::new();
    for file in protos.pool.files() {
        if selection.is_whole[file.index()] || !selection.types[file.index()].is_empty() {
            by_package.entry(file.package_name().into()).or_default().push(file);
        }
    }
    let packages: Vec<_> = by_package.into_iter().collect();
    let mut package_of = HashMap::new();
    for (position, (_, files)) in packages.iter().enumerate() {
        package_of.extend(files.iter().map(|file| (file.index(), position)));
    }
    let edges: Vec<_> =
        selection.uses.iter().map(|(user, used)| (package_of[user], package_of[used])).collect();

    let declares = |file: &FileDescriptor| {
        let mut methods = file.services().flat_map(|service| service.methods().collect::<Vec<_>>());
        !selection.types[file.index()].is_empty()
            || methods.any(|method| !method.is_client_streaming())
            || !exported::routes(protos.file(file)).is_empty()
    };
    let mut modules = Vec::new();
    for mut component in components(packages.len(), &edges) {
        component.sort_unstable();
        let mut module = Module { name: String::new(), packages: Vec::new(), files: Vec::new() };
        for position in component {
            let (package, files) = &packages[position];
            module.packages.push(package.clone());
            module.files.extend(files.iter().cloned());
        }
        module.files.sort_by_key(|file| &protos.file(file).name);
        if module.files.iter().any(declares) {
            modules.push(module);
        }
    }
    modules.sort_by(|a, b| a.packages.cmp(&b.packages));
    modules
}

//! What the generator must know of the whole schema before it writes any one type.

use std::collections::{BTreeMap, HashMap, HashSet};

use syn::LitStr;
use xmldef_rt::__private::descriptor::{Index, Shape};
use xmldef_rt::descriptor::{
    Definition, Descriptor, Entities, Entity, EntityMethod, Field, Type, TypeKind,
};

use super::Options;
use crate::package::graph::type_groups;
use crate::source::diagnostic::suggest;

/// Up to this weight, a call to a struct's codec costs a fair part of its work.
const MAX_INLINED_WEIGHT: usize = 12;

pub(super) struct Schema<'a> {
    pub types: &'a [Type],
    pub index: Index<'a>,
    pub options: &'a Options,
    /// The user's type for each mapped struct.
    pub mapped: BTreeMap<u32, &'a syn::Type>,
    /// Enums that a route declares as its error, and that so need an encoding of their own.
    pub error_enums: HashSet<u32>,
    /// Structs with a rule somewhere inside them.
    pub validated: HashSet<u32>,
    pub entities: Option<&'a Entities>,
    /// The id of the module that holds their types.
    pub entities_module: Option<u32>,
    /// Whose arguments or return values a struct is.
    pub method_structs: HashMap<u32, (&'a Entity, &'a EntityMethod)>,
    /// Structs whose `Default` has an entity's initial value somewhere inside it.
    pub initialised: HashSet<u32>,
    copies: HashSet<u32>,
    /// The weight of each struct that is light enough to be inlined.
    inlined: HashMap<u32, usize>,
    /// Structs that hold one another outside any container have the same number.
    cycles: HashMap<u32, usize>,
}

impl<'a> Schema<'a> {
    pub fn new(descriptor: &'a Descriptor, options: &'a Options) -> syn::Result<Self> {
        let index = Index::new(&descriptor.types);
        let errors = descriptor.methods.iter().filter_map(|method| method.error_type_id);
        let error_enums = errors.filter_map(|type_id| match index.named_shape(type_id) {
            Shape::Enum(ty, _) => Some(ty.type_id),
            _ => None,
        });
        let entities = descriptor.entities.as_ref();
        let mut method_structs = HashMap::new();
        for entity in entities.iter().flat_map(|all| &all.definitions) {
            for method in &entity.methods {
                let type_ids = [method.arguments_type_id].into_iter().chain(method.returns_type_id);
                method_structs.extend(type_ids.map(|type_id| (type_id, (entity, method))));
            }
        }
        let entities_module = descriptor.modules.iter().find(|it| it.name == Entities::MODULE);
        let mut schema = Self {
            entities,
            entities_module: entities.and(entities_module).map(|module| module.module_id),
            method_structs,
            initialised: HashSet::new(),
            error_enums: error_enums.collect(),
            types: &descriptor.types,
            index,
            options,
            mapped: BTreeMap::new(),
            validated: HashSet::new(),
            copies: HashSet::new(),
            inlined: HashMap::new(),
            cycles: HashMap::new(),
        };
        schema.study_held_structs(&descriptor.types);
        schema.find_initialised(&descriptor.types);
        schema.find_validated(&descriptor.types);
        schema.apply_options(descriptor)?;
        Ok(schema)
    }

    /// Whether `field` leads back to its `owner`, so that it needs a box.
    pub fn is_boxed(&self, owner: &Type, field: &'a Field) -> bool {
        let is_cycle = |held: &Type| self.cycles[&held.type_id] == self.cycles[&owner.type_id];
        field.can_be_unset()
            && matches!(self.index.shape(&field.type_ref), Shape::Struct(held, _) if is_cycle(held))
    }

    pub fn is_copy(&self, ty: &Type) -> bool {
        self.copies.contains(&ty.type_id)
    }

    pub fn is_field_copy(&self, field: &'a Field) -> bool {
        match self.index.shape(&field.type_ref) {
            Shape::Struct(held, _) => self.is_copy(held),
            shape => shape.is_packable(),
        }
    }

    /// Whether the struct's codec should melt into that of whatever holds it.
    pub fn is_inlined(&self, ty: &Type) -> bool {
        self.inlined.contains_key(&ty.type_id)
    }

    /// Roughly how much code a field takes, a number being 1, unless it is a lot.
    fn weight(&self, field: &'a Field) -> Option<usize> {
        match self.index.shape(&field.type_ref) {
            Shape::Struct(held, _) => self.inlined.get(&held.type_id).map(|weight| weight + 1),
            Shape::List(item) => self.index.shape(item).is_packable().then_some(4),
            Shape::Map(..) => None,
            shape => Some(if shape.is_byte_string() { 3 } else { 1 }),
        }
    }

    /// Whether `field` starts as anything but what its absence decodes to, or its type does.
    pub fn is_initialised(&self, field: &'a Field) -> bool {
        let is_bare = !field.can_be_unset();
        field.initial().is_some()
            || matches!(self.index.shape(&field.type_ref), Shape::Struct(held, _) if is_bare && self.initialised.contains(&held.type_id))
    }

    /// Whether `field` holds a struct that has rules.
    pub fn holds_validated(&self, field: &'a Field) -> bool {
        matches!(self.index.innermost(&field.type_ref), Shape::Struct(held, _) if self.validated.contains(&held.type_id))
    }

    fn study_held_structs(&mut self, types: &'a [Type]) {
        for (number, group) in
            type_groups(types, |field| self.index.shape(&field.type_ref)).into_iter().enumerate()
        {
            for ty in group {
                self.cycles.insert(ty.type_id, number);
                // A field in a cycle finds nothing known yet, so such a struct is neither.
                let is_closed =
                    matches!(&ty.definition, Definition::Struct(body) if !body.keep_unknown);
                if is_closed && ty.fields().iter().all(|field| self.is_field_copy(field)) {
                    self.copies.insert(ty.type_id);
                }
                if let Some(weight @ ..=MAX_INLINED_WEIGHT) =
                    ty.fields().iter().map(|field| self.weight(field)).sum()
                {
                    self.inlined.insert(ty.type_id, weight);
                }
            }
        }
    }

    fn find_initialised(&mut self, types: &'a [Type]) {
        // Bare fields form no cycle, so each group is one struct, after those that it holds.
        let held = |field: &'a Field| match field.can_be_unset() {
            true => Shape::List(&field.type_ref),
            false => self.index.shape(&field.type_ref),
        };
        for ty in type_groups(types, held).into_iter().flatten() {
            if ty.fields().iter().any(|field| self.is_initialised(field)) {
                self.initialised.insert(ty.type_id);
            }
        }
    }

    fn find_validated(&mut self, types: &'a [Type]) {
        for group in type_groups(types, |field| self.index.innermost(&field.type_ref)) {
            let mut fields = group.iter().flat_map(|ty| ty.fields());
            if fields.any(|field| !field.validation_rules.is_empty() || self.holds_validated(field))
            {
                self.validated.extend(group.iter().map(|ty| ty.type_id));
            }
        }
    }

    fn apply_options(&mut self, descriptor: &'a Descriptor) -> syn::Result<()> {
        let options = self.options;
        let types = descriptor.types.iter().filter(|ty| ty.kind != TypeKind::Alias);
        let scopes = types
            .clone()
            .map(|ty| &*ty.full_name)
            .chain(descriptor.modules.iter().map(|module| &*module.name));
        let derived = options.derives.iter().map(|scoped| &scoped.scope);
        for scope in derived.chain(options.attributes.iter().map(|scoped| &scoped.scope)).flatten()
        {
            find(scope, "module, struct or enum", scopes.clone().map(|name| (name, ())))?;
        }

        let structs = types.filter(|ty| ty.kind == TypeKind::Struct).map(|ty| (&*ty.full_name, ty));
        for (name, target) in &options.mapped {
            let ty = find(name, "struct", structs.clone())?;
            let fault = if !self.is_copy(ty) {
                "cannot be mapped: only a struct of numbers, bools, enums and such structs is `Copy`"
            } else if self.mapped.insert(ty.type_id, target).is_some() {
                "is mapped twice"
            } else {
                continue;
            };
            return Err(syn::Error::new(name.span(), format!("`{}` {fault}", ty.full_name)));
        }
        Ok(())
    }
}

fn find<'a, T>(
    name: &LitStr,
    what: &str,
    known: impl Iterator<Item = (&'a str, T)> + Clone,
) -> syn::Result<T> {
    let wanted = name.value();
    known.clone().find(|(known, _)| *known == wanted).map(|(_, found)| found).ok_or_else(|| {
        let mut names = known.map(|(known, _)| known);
        let meant = suggest::closest(&wanted, names.clone())
            .or(names.find(|known| known.ends_with(&format!(".{wanted}"))));
        let hint = meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
        syn::Error::new(name.span(), format!("the schema has no {what} `{wanted}`{hint}"))
    })
}

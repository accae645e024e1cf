//! What Rust adds to the resolved model: which structs are `Copy`, inlined, or mapped to a user's type.

use std::collections::{BTreeMap, HashMap, HashSet};

use proc_macro2::TokenStream;
use quote::quote;
use syn::LitStr;
use xmldef_descriptor::resolved::{Field, Model, RouteError, ValueType};
use xmldef_descriptor::{Descriptor, Entities, Entity, EntityMethod, Type, TypeKind};

use super::Options;
use crate::source::diagnostic::suggest;

/// Up to this weight, a call to a struct's codec costs a fair part of its work.
const MAX_INLINED_WEIGHT: usize = 12;

pub(super) struct Schema<'a> {
    pub model: Model<'a>,
    pub options: &'a Options,
    /// The user's type for each mapped struct.
    pub mapped: BTreeMap<u32, &'a syn::Type>,
    /// Enums that a route or a method declares as its error, and that so need an encoding of their own.
    pub error_enums: HashSet<u32>,
    pub entities: Option<&'a Entities>,
    /// The id of the module that holds their types.
    pub entities_module: Option<u32>,
    copies: HashSet<u32>,
    /// The weight of each struct that is light enough to be inlined.
    inlined: HashMap<u32, usize>,
}

impl<'a> Schema<'a> {
    pub fn new(descriptor: &'a Descriptor, options: &'a Options) -> syn::Result<Self> {
        let model = Model::new(descriptor);
        let mut error_enums = HashSet::new();
        for route in model.routes() {
            if let Some(RouteError::Enum(error)) = &route.error {
                error_enums.insert(error.ty.type_id);
            }
        }
        let entities = descriptor.entities.as_ref();
        let definitions = entities.iter().flat_map(|all| &all.definitions);
        for method in definitions.flat_map(|entity| &entity.methods) {
            if let Some(RouteError::Enum(error)) = model.method_error(method) {
                error_enums.insert(error.ty.type_id);
            }
        }
        let entities_module =
            descriptor.modules.iter().find(|module| module.name == Entities::MODULE);
        let mut schema = Self {
            model,
            options,
            mapped: BTreeMap::new(),
            error_enums,
            entities,
            entities_module: entities.and(entities_module).map(|module| module.module_id),
            copies: HashSet::new(),
            inlined: HashMap::new(),
        };
        schema.find_copies_and_weights();
        schema.apply_options(descriptor)?;
        Ok(schema)
    }

    /// The entity, perhaps an abstract one, in whose module the struct of `method` stands.
    pub fn home(&self, entity: &'a Entity, method: &'a EntityMethod) -> &'a str {
        if entity.is_native {
            return method.declared_in.as_ref().unwrap_or(&entity.name);
        }
        &self
            .model
            .method_struct(method.arguments_type_id)
            .map_or(entity, |found| found.entity)
            .name
    }

    pub fn is_copy(&self, ty: &Type) -> bool {
        self.copies.contains(&ty.type_id)
    }

    pub fn is_field_copy(&self, field: &Field<'_>) -> bool {
        match field.value_type.as_struct() {
            Some(held) => self.is_copy(held),
            None => field.value_type.is_number(),
        }
    }

    /// Whether the struct's codec should melt into that of whatever holds it.
    pub fn is_inlined(&self, ty: &Type) -> bool {
        self.inlined.contains_key(&ty.type_id)
    }

    /// `#[inline(always)]` if the struct's codec should melt into that of whatever holds it.
    pub fn inline_attribute(&self, ty: &Type) -> TokenStream {
        if self.is_inlined(ty) { quote!(#[inline(always)]) } else { quote!(#[inline]) }
    }

    /// Roughly how much code a field takes, a number being 1, unless it is a lot.
    fn weight(&self, value_type: &ValueType<'_>) -> Option<usize> {
        match value_type {
            ValueType::Scalar(_) if value_type.is_byte_string() => Some(3),
            ValueType::Scalar(_) | ValueType::Reference(_) | ValueType::Enum(..) => Some(1),
            ValueType::Struct(held) | ValueType::Nullable { wrapper: held, .. } => {
                self.inlined.get(&held.type_id).map(|weight| weight + 1)
            }
            ValueType::List { item, .. } => item.is_number().then_some(4),
            ValueType::Map { .. } => None,
            ValueType::Wrapped(container) => self.weight(container),
        }
    }

    /// A field in a cycle finds nothing known yet, so its struct is neither `Copy` nor inlined.
    fn find_copies_and_weights(&mut self) {
        for body in self.model.structs_innermost_first() {
            if !body.definition.keep_unknown
                && body.fields.iter().all(|field| self.is_field_copy(field))
            {
                self.copies.insert(body.ty.type_id);
            }
            let weight = body.fields.iter().map(|field| self.weight(&field.value_type)).sum();
            if let Some(weight @ ..=MAX_INLINED_WEIGHT) = weight {
                self.inlined.insert(body.ty.type_id, weight);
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

//! The whole resolved schema.

use std::collections::HashMap;
use std::fmt;

use super::method::method_structs;
use super::nesting::Nesting;
use super::{Declaration, Field, MethodStruct, Route, Struct, ValueType};
use crate::index::TypeIndex;
use crate::model::{Descriptor, Entity, Property, Type};
use crate::order::Order;

/// A descriptor's types and routes, resolved.
pub struct Model<'a> {
    descriptor: &'a Descriptor,
    pub(super) index: TypeIndex<'a>,
    /// At the same positions as in `index`.
    declarations: Vec<Declaration<'a>>,

    innermost_first: Vec<usize>,
    routes: Vec<Route<'a>>,
    pub(super) method_structs: HashMap<u32, MethodStruct<'a>>,
}

impl<'a> Model<'a> {
    /// Resolves `descriptor`, in time that grows with its size and no faster.
    ///
    /// # Panics
    ///
    /// If the descriptor was edited by hand so that it no longer holds together. One from the
    /// compiler or from [`Descriptor::from_bytes`] always does.
    pub fn new(descriptor: &'a Descriptor) -> Self {
        let index = TypeIndex::new(&descriptor.types);
        let mut declarations = Vec::new();

        for ty in &descriptor.types {
            declarations.push(Declaration::new(ty, &index));
        }
        let mut nesting = Nesting { declarations: &mut declarations, index: &index };
        let innermost_first = nesting.find_recursion();
        nesting.find_rules();
        nesting.find_initial_values();
        let routes = descriptor.methods.iter().map(|method| Route::new(method, &index)).collect();
        let method_structs = method_structs(descriptor, &index);
        Self { descriptor, index, declarations, innermost_first, routes, method_structs }
    }

    /// The descriptor that it was made from, which has the package, the modules and the entities.
    pub fn descriptor(&self) -> &'a Descriptor {
        self.descriptor
    }

    /// Every named type, in the order of their ids.
    pub fn declarations(&self) -> &[Declaration<'a>] {
        &self.declarations
    }

    /// Every struct, in the order of their ids.
    pub fn structs(&self) -> impl Iterator<Item = &Struct<'a>> {
        self.declarations.iter().filter_map(Declaration::as_struct)
    }

    /// Every struct, each after those that it holds outside containers, unless they hold it too.
    pub fn structs_innermost_first(&self) -> impl Iterator<Item = &Struct<'a>> {
        self.innermost_first.iter().filter_map(|position| self.declarations[*position].as_struct())
    }

    /// Every route, in the order of the descriptor's methods.
    pub fn routes(&self) -> &[Route<'a>] {
        &self.routes
    }

    /// Every route, in the order of their ids.
    pub fn routes_by_id(&self) -> Vec<&Route<'a>> {
        let mut routes = Vec::new();
        for route in &self.routes {
            routes.push(route);
        }
        routes.order_by_key(|route| route.method.route_id);
        routes
    }

    /// The structs and enums with which a route or an entity's method can fail, in name order.
    pub fn declared_errors(&self) -> Vec<&'a Type> {
        let mut errors = Vec::new();
        for route in &self.routes {
            if let Some(error) = &route.error {
                errors.push(error.ty());
            }
        }
        for entity in self.descriptor.definitions() {
            for method in &entity.methods {
                if let Some(error) = self.method_error(method) {
                    errors.push(error.ty());
                }
            }
        }
        errors.order_by_key(|ty| &ty.full_name);
        errors.dedup_by_key(|ty| ty.type_id);
        errors
    }

    /// The type with this id. It panics if there is none.
    pub fn declaration(&self, type_id: u32) -> &Declaration<'a> {
        &self.declarations[self.index.position(type_id)]
    }

    /// The struct with this id. It panics if there is none.
    pub fn structure(&self, type_id: u32) -> &Struct<'a> {
        self.declaration(type_id).as_struct().expect("the id is a struct's")
    }

    /// What a plain field of the type with this id holds. It panics if there is no such type.
    pub fn value_type(&self, type_id: u32) -> ValueType<'a> {
        ValueType::of(self.index.named_shape(type_id), false, &self.index)
    }

    /// An entity's property as a field. It is encoded as field 1 of a message.
    pub fn property(&self, property: &'a Property) -> Field<'a> {
        Field::new(&property.field, &[], &self.index)
    }

    /// Whether a change of `property`, one of those of `entity`, must pass `<validate>` rules.
    pub fn is_checked(&self, entity: &Entity, property: &'a Property) -> bool {
        let field = self.property(property);
        entity.is_native && (self.holds_rules(&field) || !field.rules.is_empty())
    }

    /// Whether `field` holds a struct, also inside containers, to which `<validate>` rules apply.
    pub fn holds_rules(&self, field: &Field<'_>) -> bool {
        let held = field.value_type.innermost().as_struct();
        held.is_some_and(|held| self.structure(held.type_id).has_rules)
    }
}

impl fmt::Debug for Model<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("package", &self.descriptor.package.id)
            .finish_non_exhaustive()
    }
}

//! Whether nodes of two schemas can work together.
//!
//! Nodes exchange methods, properties and rows by name, a component by its slot's position, a route
//! by its id, and values as protobuf. So either schema may have what the other lacks, but what both
//! have must be the same on the wire.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use crate::descriptor::{
    Definition, Descriptor, Entity, EntityMethod, Enum, Method, Side, Struct, Type, TypeRef,
};

/// The error says what differs. In it, "here" is `ours`, and "there" is `theirs`.
type Verdict = Result<(), String>;

pub(super) fn check(ours: &Descriptor, theirs: &Descriptor) -> Verdict {
    same("the `packageId`", &ours.package.id, &theirs.package.id)?;
    let mut comparison = Comparison {
        ours: Types::of(ours),
        theirs: Types::of(theirs),
        paired: BTreeSet::new(),
        unchecked: Vec::new(),
    };
    comparison.check_routes(&ours.methods, &theirs.methods)?;
    if let (Some(ours), Some(theirs)) = (&ours.entities, &theirs.entities) {
        for entity in &ours.definitions {
            if let Some(other) = theirs.find(&entity.name) {
                comparison.check_entity(entity, other)?;
            }
        }
    }
    comparison.check_definitions()
}

/// A schema's types, by their ids.
struct Types<'a>(BTreeMap<u32, &'a Type>);

/// Types are paired by where they are used, so one may be renamed.
struct Comparison<'a> {
    ours: Types<'a>,
    theirs: Types<'a>,
    paired: BTreeSet<(u32, u32)>,
    unchecked: Vec<(&'a Type, &'a Type)>,
}

impl<'a> Types<'a> {
    fn of(descriptor: &'a Descriptor) -> Self {
        Self(descriptor.types.iter().map(|ty| (ty.type_id, ty)).collect())
    }

    fn named(&self, type_ref: &TypeRef) -> Option<&'a Type> {
        let TypeRef::Named { named_type_id } = type_ref else { return None };
        self.0.get(named_type_id).copied()
    }

    fn without_aliases<'b>(&self, mut type_ref: &'b TypeRef) -> &'b TypeRef
    where
        'a: 'b,
    {
        while let Some(Type { definition: Definition::Alias(alias), .. }) = self.named(type_ref) {
            type_ref = &alias.type_ref;
        }
        type_ref
    }

    fn describe(&self, type_ref: &TypeRef) -> String {
        match self.without_aliases(type_ref) {
            TypeRef::Scalar { scalar_kind } => scalar_kind.as_str().into(),
            TypeRef::List { item } => format!("list[{}]", self.describe(item)),
            TypeRef::Map { key, value } => {
                format!("map[{},{}]", self.describe(key), self.describe(value))
            }
            TypeRef::Entity { name } => format!("entity[{name}]"),
            TypeRef::Row { name } => format!("row[{name}]"),
            named => match self.named(named) {
                Some(ty) if matches!(ty.definition, Definition::Enum(_)) => {
                    format!("the enum {}", ty.full_name)
                }
                Some(ty) => format!("the struct {}", ty.full_name),
                None => "an unknown type".into(),
            },
        }
    }
}

impl Comparison<'_> {
    fn check_routes(&mut self, ours: &[Method], theirs: &[Method]) -> Verdict {
        let by_id = BTreeMap::from_iter(theirs.iter().map(|route| (route.route_id, route)));
        let by_name = BTreeMap::from_iter(theirs.iter().map(|route| (&route.full_name, route)));
        for route in ours {
            let name = &route.full_name;
            if let Some(other) = by_name.get(name) {
                same(&format!("the id of the route `{name}`"), route.route_id, other.route_id)?;
            }
            let Some(other) = by_id.get(&route.route_id) else { continue };
            same(&format!("the route with the id {}", route.route_id), name, &other.full_name)?;
            let part = |part: &str| format!("the {part} of the route `{name}`");
            same(&part("kind"), route.kind.as_str(), other.kind.as_str())?;
            same(&part("direction"), route.direction.as_str(), other.direction.as_str())?;
            self.check_ids(
                &part("request"),
                Some(route.request_type_id),
                Some(other.request_type_id),
            )?;
            self.check_ids(&part("response"), route.response_type_id, other.response_type_id)?;
            self.check_ids(&part("item"), route.item_type_id, other.item_type_id)?;
            self.check_ids(&part("error"), route.error_type_id, other.error_type_id)?;
        }
        Ok(())
    }

    fn check_entity(&mut self, ours: &Entity, theirs: &Entity) -> Verdict {
        let name = &ours.name;
        let form = |entity: &Entity| if entity.is_component { "a component" } else { "an entity" };
        same(&format!("`{name}`"), form(ours), form(theirs))?;
        check_slots(ours, theirs)?;
        for property in &ours.properties {
            let field = &property.field;
            let mut others = theirs.properties.iter();
            let Some(other) = others.find(|other| other.field.name == field.name) else { continue };
            let part = |part: &str| format!("the {part} of the property `{name}.{}`", field.name);
            same(&part("side"), property.side.as_str(), other.side.as_str())?;
            self.check_type(&part("type"), &field.type_ref, &other.field.type_ref)?;
        }
        for method in &ours.methods {
            let path = format!("{name}.{}", method.name);
            if let Some(other) = find_method(theirs, method) {
                self.check_method(&path, method, other)?;
                continue;
            }
            let mut namesakes = theirs.methods.iter().filter(|other| other.name == method.name);
            if let Some(moved) = namesakes.find(|other| find_method(ours, other).is_none()) {
                let what = format!("the side of the method `{path}`");
                same(&what, method.side.as_str(), moved.side.as_str())?;
            }
        }
        // Without it, the entity could be in no space there.
        let cell = format!("the cell part of `{name}`");
        same(&cell, presence(ours.has(Side::Cell)), presence(theirs.has(Side::Cell)))
    }

    fn check_method(&mut self, path: &str, ours: &EntityMethod, theirs: &EntityMethod) -> Verdict {
        let part = |part: &str| format!("the {part} of the method `{path}`");
        same(&part("mark `durable`"), presence(ours.is_durable), presence(theirs.is_durable))?;
        same(
            &part("response"),
            presence(ours.returns_type_id.is_some()),
            presence(theirs.returns_type_id.is_some()),
        )?;
        self.check_ids(
            &part("request"),
            Some(ours.arguments_type_id),
            Some(theirs.arguments_type_id),
        )?;
        self.check_ids(&part("response"), ours.returns_type_id, theirs.returns_type_id)?;
        self.check_ids(&part("error"), ours.error_type_id, theirs.error_type_id)
    }

    fn check_ids(&mut self, what: &str, ours: Option<u32>, theirs: Option<u32>) -> Verdict {
        let (Some(ours), Some(theirs)) = (ours, theirs) else { return Ok(()) };
        let named = |named_type_id| TypeRef::Named { named_type_id };
        self.check_type(what, &named(ours), &named(theirs))
    }

    fn check_type(&mut self, what: &str, ours: &TypeRef, theirs: &TypeRef) -> Verdict {
        if self.pair(ours, theirs) {
            return Ok(());
        }
        Err(difference(what, self.ours.describe(ours), self.theirs.describe(theirs)))
    }

    /// Whether the two have one shape. The structs and enums in them are compared later.
    fn pair(&mut self, ours: &TypeRef, theirs: &TypeRef) -> bool {
        let ours = self.ours.without_aliases(ours);
        let theirs = self.theirs.without_aliases(theirs);
        if let (Some(ours), Some(theirs)) = (self.ours.named(ours), self.theirs.named(theirs)) {
            if self.paired.insert((ours.type_id, theirs.type_id)) {
                self.unchecked.push((ours, theirs));
            }
            return ours.kind == theirs.kind;
        }
        match (ours, theirs) {
            (TypeRef::List { item }, TypeRef::List { item: other }) => self.pair(item, other),
            (TypeRef::Map { key, value }, TypeRef::Map { key: other_key, value: other_value }) => {
                self.pair(key, other_key) && self.pair(value, other_value)
            }
            _ => ours == theirs,
        }
    }

    fn check_definitions(&mut self) -> Verdict {
        while let Some((ours, theirs)) = self.unchecked.pop() {
            let name = &ours.full_name;
            match (&ours.definition, &theirs.definition) {
                (Definition::Struct(ours), Definition::Struct(theirs)) => {
                    self.check_struct(name, ours, theirs)?;
                }
                (Definition::Enum(ours), Definition::Enum(theirs)) => {
                    check_enum(name, ours, theirs)?
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn check_struct(&mut self, name: &str, ours: &Struct, theirs: &Struct) -> Verdict {
        let by_id = BTreeMap::from_iter(theirs.fields.iter().map(|field| (field.field_id, field)));
        let by_name = BTreeMap::from_iter(theirs.fields.iter().map(|field| (&field.name, field)));
        for field in &ours.fields {
            let part = |part: &str| format!("the {part} of the field `{name}.{}`", field.name);
            if let Some(other) = by_name.get(&field.name) {
                same(&part("id"), field.field_id, other.field_id)?;
            }
            if let Some(other) = by_id.get(&field.field_id) {
                self.check_type(&part("type"), &field.type_ref, &other.type_ref)?;
            }
        }
        Ok(())
    }
}

fn find_method<'a>(entity: &'a Entity, wanted: &EntityMethod) -> Option<&'a EntityMethod> {
    entity.methods.iter().find(|method| method.name == wanted.name && method.side == wanted.side)
}

fn check_slots(ours: &Entity, theirs: &Entity) -> Verdict {
    let name = &ours.name;
    for (index, (slot, other)) in ours.slots.iter().zip(&theirs.slots).enumerate() {
        same(&format!("slot {} of `{name}`", index + 1), &slot.name, &other.name)?;
        let what = format!("the component in `{name}.{}`", slot.name);
        same(&what, &slot.component, &other.component)?;
    }
    Ok(())
}

fn check_enum(name: &str, ours: &Enum, theirs: &Enum) -> Verdict {
    let by_name = BTreeMap::from_iter(theirs.values.iter().map(|item| (&item.name, item.value)));
    for item in &ours.values {
        let what = format!("the item `{name}.{}`", item.name);
        if let Some(number) = by_name.get(&item.name) {
            same(&format!("the number of {what}"), item.value, *number)?;
        }
        if theirs.closed && theirs.item(item.value).is_none() {
            return Err(format!("{what} is absent there, where its enum is closed"));
        }
    }
    match theirs.values.iter().find(|item| ours.closed && ours.item(item.value).is_none()) {
        Some(item) => {
            Err(format!("the item `{name}.{}` is absent here, where its enum is closed", item.name))
        }
        None => Ok(()),
    }
}

fn presence(is_present: bool) -> &'static str {
    if is_present { "present" } else { "absent" }
}

fn same<T: PartialEq + Display>(what: &str, ours: T, theirs: T) -> Verdict {
    if ours == theirs { Ok(()) } else { Err(difference(what, ours, theirs)) }
}

fn difference(what: &str, ours: impl Display, theirs: impl Display) -> String {
    format!("{what} is {ours} here, and {theirs} there")
}

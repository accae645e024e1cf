//! The model as a descriptor: names for code, and a struct for each dict and argument list.

use std::collections::HashMap;
use std::rc::Rc;

use xmldef_descriptor::{
    self as descriptor, Alias, Descriptor, Dialect, EngineType, Entities, Entity, Field, Module,
    Rule, Side, Struct, TypeRef, Visibility,
};

use super::Settings;
use super::markup::Word;
use super::model::{BuiltIn, Definition, Dict, Form, Item, Project, Type, retired};
use super::names::{Names, identifier};
use crate::frontend::durable;
use crate::package::{ids, retarget_types};
use crate::source::Order;
use crate::source::diagnostic::Report;

const MODULE_ID: u32 = 1;

/// What a named type stands for. Each gets one declaration, however often it is used.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    BuiltIn(BuiltIn),
    Dict(*const Dict),
    OrNone(*const Dict),
}

struct Lowering<'a> {
    /// Until the end, a type's id is its position here.
    types: Vec<descriptor::Type>,
    type_ids: HashMap<Origin, u32>,
    names: Names,
    /// The names that the project's own declarations have claimed for their dicts.
    dict_names: HashMap<*const Dict, String>,
    report: &'a mut Report,
}

pub(crate) fn project(
    project: Project,
    dialect: Dialect,
    settings: &Settings,
    report: &mut Report,
) -> Descriptor {
    let mut lowering = Lowering {
        types: Vec::new(),
        type_ids: HashMap::new(),
        names: Names::default(),
        dict_names: HashMap::new(),
        report,
    };
    lowering.declarations(&project.declared, dialect);

    let mut members = Vec::new();
    for definition in &project.definitions {
        members.push((&definition.name, definition.facts.has(Side::Client)));
    }
    let entity_names = claim_all(&members, &mut Names::default(), lowering.report);
    let mut entities = Entities::default();
    entities.dialect = dialect;
    entities.wide_counts = settings.wide_counts;
    entities.retired = retired::spellings(&project.retired);
    entities.engine_tables = Some(project.engine_tables);
    let mut spans = Vec::new();
    for (definition, name) in project.definitions.iter().zip(&entity_names) {
        entities.definitions.push(lowering.entity(definition, name, &entity_names));
        spans.push(definition.name.span);
    }
    durable::check_receivers(&entities.definitions, &spans, lowering.report);

    let mut descriptor = package();
    descriptor.types = lowering.types;
    descriptor.entities = Some(entities);
    show_to_clients(&mut descriptor);
    // By name, so that no server-only edit changes the order of what clients see.
    descriptor.types.order_by(|a, b| a.full_name.cmp(&b.full_name));
    let count = descriptor.types.len();
    let fresh = ids::types(&vec![MODULE_ID; count], &vec![None; count]);

    retarget_types(&mut descriptor, &fresh);
    descriptor
}

/// What stands in for a manifest.
fn package() -> Descriptor {
    let mut descriptor = Descriptor::default();
    let mut module = Module::default();
    module.module_id = MODULE_ID;
    module.name = Entities::MODULE.into();
    module.path = ".".into();
    descriptor.format = Descriptor::FORMAT.into();
    descriptor.modules.push(module);
    let package = &mut descriptor.package;
    package.id = Entities::MODULE.into();
    package.name = Entities::MODULE.into();
    package.version = "0".into();
    package.code_namespace = "Game".into();
    package.compiler_version = env!("CARGO_PKG_VERSION").into();
    descriptor
}

fn show_to_clients(descriptor: &mut Descriptor) {
    let mut pending = Vec::new();
    for entity in descriptor.definitions().iter().filter(|entity| entity.has(Side::Client)) {
        for property in &entity.properties {
            if property.is_client_visible() {
                pending.append(&mut property.field.type_ref.type_ids());
            }
        }
        for method in &entity.methods {
            if method.is_client_visible() {
                pending.push(method.arguments_type_id);
            }
        }
    }
    while let Some(position) = pending.pop() {
        let ty = &mut descriptor.types[position as usize];
        if ty.client_visibility != Visibility::Client {
            ty.client_visibility = Visibility::Client;
            for type_ref in ty.type_refs() {
                pending.append(&mut type_ref.type_ids());
            }
        }
    }
}

/// A name for each of `members`, which comes with whether clients see it.
///
/// Those that clients see choose first, so their names depend on no other.
fn claim_all(members: &[(&Word, bool)], names: &mut Names, report: &mut Report) -> Vec<String> {
    let mut claimed = vec![String::new(); members.len()];
    for turn_of_seen in [true, false] {
        for (position, &(word, is_seen)) in members.iter().enumerate() {
            if is_seen == turn_of_seen {
                claimed[position] = names.claim(word, report);
            }
        }
    }
    claimed
}

/// The name of the definition in whose file `word` stands.
fn file_name(word: &Word, report: &Report) -> String {
    let path = &report.sources.file(word.span).path;
    identifier(&path.file_stem().unwrap_or_default().to_string_lossy())
}

fn spelling(word: &Word, name: &str) -> Option<String> {
    (word.text != name).then(|| word.text.clone())
}

impl Lowering<'_> {
    fn declarations(&mut self, declared: &[(Word, Rc<Type>)], dialect: Dialect) {
        let own: &[_] = if dialect == Dialect::BigWorld {
            &[BuiltIn::Mailbox, BuiltIn::UdoRef]
        } else {
            &[BuiltIn::EntityCall]
        };
        for axes in 2..=4 {
            self.built_in(BuiltIn::Vector(axes));
        }
        for built_in in own {
            self.built_in(*built_in);
        }
        let mut names = Vec::new();
        for (word, _) in declared {
            names.push(self.names.claim(word, self.report));
        }
        let mut is_alias = vec![true; declared.len()];
        for (position, ((word, ty), name)) in declared.iter().zip(&names).enumerate() {
            if let Form::Dict(dict) = &ty.form
                && dict.name.span == word.span
            {
                self.dict_names.insert(Rc::as_ptr(dict), name.clone());
                is_alias[position] = false;
            }
        }
        for (position, ((_, ty), name)) in declared.iter().zip(&names).enumerate() {
            let mut alias = Alias::default();
            alias.type_ref = self.type_ref(ty);
            alias.engine_type = Some(engine_type(ty));
            if is_alias[position] {
                self.declare(name, descriptor::Definition::Alias(alias), None);
            }
        }
    }

    fn declare(
        &mut self,
        name: &str,
        definition: descriptor::Definition,
        doc: Option<String>,
    ) -> u32 {
        let mut ty = descriptor::Type::default();
        ty.type_id = self.types.len() as u32;
        ty.module_id = MODULE_ID;
        ty.full_name = format!("{}.{name}", Entities::MODULE);
        ty.kind = definition.kind();
        ty.definition = definition;
        ty.doc = doc;
        self.types.push_mut(ty).type_id
    }

    fn declare_struct(&mut self, name: &str, mut body: Struct, doc: Option<String>) -> u32 {
        for (field, id) in body.fields.iter_mut().zip(1..) {
            field.field_id = id;
        }
        self.declare(name, descriptor::Definition::Struct(body), doc)
    }

    fn built_in(&mut self, built_in: BuiltIn) {
        let (name, doc, body) = built_in.declaration();
        let name = self.names.invent(&name);
        let type_id = self.declare_struct(&name, body, Some(doc.into()));
        self.type_ids.insert(Origin::BuiltIn(built_in), type_id);
    }

    /// For a dict that may be none, it is the dict's: the field says the rest.
    fn type_ref(&mut self, ty: &Type) -> TypeRef {
        let named_type_id = match &ty.form {
            Form::Scalar(scalar_kind) => return TypeRef::Scalar { scalar_kind: *scalar_kind },
            Form::Array { item, .. } => return TypeRef::List { item: self.item_ref(item).into() },
            Form::BuiltIn(built_in) => self.type_ids[&Origin::BuiltIn(*built_in)],
            Form::Dict(dict) => self.once(Origin::Dict(Rc::as_ptr(dict)), |this| this.dict(dict)),
        };
        TypeRef::Named { named_type_id }
    }

    fn item_ref(&mut self, item: &Rc<Type>) -> TypeRef {
        let Form::Dict(dict) = &item.form else { return self.type_ref(item) };
        if !dict.allows_none {
            return self.type_ref(item);
        }
        let named_type_id = self.once(Origin::OrNone(Rc::as_ptr(dict)), |this| {
            let mut body = Struct::default();
            let value = Item::new(Word { text: "value".into(), ..dict.name.clone() }, item.clone());
            body.wrapper = true;
            body.fields = vec![this.field("value", &value)];
            let name = this.names.invent(&format!("{}_or_none", dict.name.text));
            this.declare_struct(&name, body, None)
        });
        TypeRef::Named { named_type_id }
    }

    fn once(&mut self, origin: Origin, declare: impl FnOnce(&mut Self) -> u32) -> u32 {
        let type_id = self.type_ids.get(&origin).copied().unwrap_or_else(|| declare(self));
        *self.type_ids.entry(origin).or_insert(type_id)
    }

    fn dict(&mut self, dict: &Rc<Dict>) -> u32 {
        let mut body = Struct::default();
        for (name, key) in &dict.keys {
            body.fields.push(self.field(name, key));
        }
        body.implemented_by.clone_from(&dict.implemented_by);
        body.retired = retired::spellings(&dict.retired);
        let name = self
            .dict_names
            .remove(&Rc::as_ptr(dict))
            .unwrap_or_else(|| self.names.invent(&dict.name.text));
        self.declare_struct(&name, body, None)
    }

    fn field(&mut self, name: &str, item: &Item) -> Field {
        let mut field = Field::default();
        let mut more = item.facts.clone();
        field.field_id = 1;
        field.name = name.into();
        field.type_ref = self.type_ref(&item.ty);
        match &item.ty.form {
            Form::Dict(dict) => field.optional = dict.allows_none,
            Form::Array { size: Some(size), .. } => {
                field.validation_rules = vec![Rule::MinItems(*size), Rule::MaxItems(*size)]
            }
            _ => {}
        }
        more.engine_type = engine_type(&item.ty);
        more.spelling = spelling(&item.name, name);
        more.initial = (!item.ty.is_zero(&item.initial)).then(|| item.initial.clone());
        field.entity = Some(more.into());
        field
    }

    /// The struct of a method's arguments or return values.
    fn values(&mut self, name: &str, items: &[Item]) -> u32 {
        let mut body = Struct::default();
        let mut names = Names::default();
        for item in items {
            let name = names.claim(&item.name, self.report);
            body.fields.push(self.field(&name, item));
        }
        let name = self.names.invent(name);
        self.declare_struct(&name, body, None)
    }

    fn entity(&mut self, definition: &Definition, name: &str, entity_names: &[String]) -> Entity {
        let mut entity = definition.facts.clone();
        entity.name = name.into();
        entity.spelling = spelling(&definition.name, name);
        entity.retired = retired::spellings(&definition.retired);
        for parent in &definition.parents {
            entity.parent_files.push(identifier(&parent.text));
        }

        let mut members = Vec::new();
        for property in &definition.properties {
            members.push((&property.value.name, property.facts.is_client_visible()));
        }
        for slot in &definition.slots {
            members.push((&slot.name, true));
        }
        let mut names = claim_all(&members, &mut Names::default(), self.report).into_iter();
        for (property, name) in definition.properties.iter().zip(&mut names) {
            entity.properties.push_mut(property.facts.clone()).field =
                self.field(&name, &property.value);
        }
        for (slot, name) in definition.slots.iter().zip(names) {
            let facts = entity.slots.push_mut(slot.facts.clone());
            facts.spelling = spelling(&slot.name, &name);
            facts.name = name;
            facts.component.clone_from(&entity_names[slot.component]);
        }

        for side in Side::ALL {
            let methods = definition.methods.iter().filter(|method| method.facts.side == side);
            let mut members = Vec::new();
            for method in methods.clone() {
                members.push((&method.name, method.facts.is_client_visible()));
            }
            let names = claim_all(&members, &mut Names::default(), self.report);
            for (method, method_name) in methods.zip(names) {
                let stem = format!("{name}_{}_{method_name}", side.as_str());
                let facts = entity.methods.push_mut(method.facts.clone());
                facts.name = method_name;
                facts.declared_in = Some(file_name(&method.name, self.report));
                facts.arguments_type_id = self.values(&stem, &method.arguments);
                facts.returns_type_id = method
                    .returns
                    .as_ref()
                    .map(|items| self.values(&format!("{stem}_returns"), items));
            }
        }
        entity
    }
}

fn engine_type(ty: &Type) -> EngineType {
    let mut engine = EngineType::default();
    engine.name = ty.engine_name.into();
    if let Form::Array { item, size } = &ty.form {
        engine.size = *size;
        engine.item = Some(engine_type(item).into());
    }
    engine
}

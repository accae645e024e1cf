//! The classes behind a replica's `Base`, `Cell` and `Client`.
//!
//! The methods that one declarer gives an entity on one side are a *group*. An entity's class is a
//! chain with a link for each of its groups, the most widely inherited first. So heirs share the
//! links of their ancestors. Only an engine's interface can need several, one after each chain.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use askama::Template;
use xmldef_descriptor::resolved::{Constant, Field, RouteError, Struct};
use xmldef_descriptor::{Entities, Entity, EntityMethod, Side};

use crate::generate::common::naming::UniqueNames;
use crate::generate::common::{Generated, Paths, render};
use crate::generate::csharp::code::attributes;
use crate::generate::csharp::dto::ERROR;
use crate::generate::csharp::names;
use crate::generate::csharp::schema::Schema;

pub(super) struct MethodClasses<'a> {
    classes: Vec<Class<'a>>,
    /// The position of the last link of each entity's chain.
    by_entity: HashMap<(&'a str, Side), usize>,
}

#[derive(Template)]
#[template(path = "csharp/Methods.cs", escape = "none")]
struct File<'a> {
    preamble: &'a str,
    namespace: &'a str,
    classes: Vec<&'a Class<'a>>,
}

struct Class<'a> {
    name: String,
    parent: String,
    group: Group<'a>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Group<'a> {
    declarer: &'a str,
    side: Side,
    methods: Vec<Method<'a>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Method<'a> {
    spelling: &'a str,
    doc: String,
    name: String,
    /// The class of its arguments.
    class: String,
    parameters: Vec<String>,
    /// The expression that makes its arguments from the parameters.
    arguments: String,
    answer: Option<Answer>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Answer {
    response: String,
    /// The type of its declared error, and the expression that reads one from `answer`.
    error: Option<(String, String)>,
}

impl<'a> MethodClasses<'a> {
    pub fn new(schema: &Schema<'a>, all: &'a Entities) -> Self {
        let mut chains = Vec::new();
        for entity in &all.definitions {
            for side in Side::ALL {
                chains.push((&*entity.name, side, groups(schema, entity, side)));
            }
        }
        let mut heir_counts = HashMap::new();
        for group in chains.iter().flat_map(|(_, _, groups)| groups) {
            *heir_counts.entry(group).or_insert(0_usize) += 1;
        }

        let mut this = Self { classes: Vec::new(), by_entity: HashMap::new() };
        let mut class_names = UniqueNames::default();
        let mut links = HashMap::new();
        for (entity, side, groups) in &chains {
            let mut groups = Vec::from_iter(groups);
            groups.sort_by_cached_key(|group| Reverse(heir_counts[group]));
            let mut last = None;
            for group in groups {
                let position = *links.entry((last, group)).or_insert(this.classes.len());
                if position == this.classes.len() {
                    this.add_class(group, last, &mut class_names);
                }
                last = Some(position);
            }
            if let Some(last) = last {
                this.by_entity.insert((entity, *side), last);
            }
        }
        this
    }

    fn add_class(&mut self, group: &Group<'a>, parent: Option<usize>, taken: &mut UniqueNames) {
        let parent = match parent {
            Some(parent) => &self.classes[parent].name,
            None if group.side == Side::Client => "Rt::XmldefClientMethods",
            None => "Rt::XmldefServerMethods",
        };
        let side = names::pascal(group.side.as_str());
        let name = taken.claim(&format!("Xmldef{side}MethodsOf{}", names::pascal(group.declarer)));
        self.classes.push(Class { name, parent: parent.into(), group: group.clone() });
    }

    /// The class that has all the methods of `entity` on `side`, if there are any.
    pub fn class_of(&self, entity: &'a Entity, side: Side) -> Option<&str> {
        let position = self.by_entity.get(&(&entity.name, side))?;
        Some(&self.classes[*position].name)
    }

    /// One file for each declarer.
    pub fn add_files(&self, preamble: &str, namespace: &str, generated: &mut Generated) {
        let mut by_declarer: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for class in &self.classes {
            by_declarer.entry(names::pascal(class.group.declarer)).or_default().push(class);
        }
        let mut paths = Paths::default();
        for (declarer, classes) in by_declarer {
            let path = paths.child("Entities/Methods", &declarer) + ".cs";
            generated.add_file(path, render(&File { preamble, namespace, classes }));
        }
    }
}

/// In the order of their declarers' names.
fn groups<'a>(schema: &Schema<'a>, entity: &'a Entity, side: Side) -> Vec<Group<'a>> {
    let mut by_declarer: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for method in entity.methods.iter().filter(|method| method.side == side) {
        let declarer = method.declared_in.as_ref().unwrap_or(&entity.name);
        by_declarer.entry(declarer).or_default().push(Method::new(schema, entity, method));
    }
    by_declarer.into_iter().map(|(declarer, methods)| Group { declarer, side, methods }).collect()
}

impl<'a> Method<'a> {
    fn new(schema: &Schema<'a>, entity: &Entity, method: &'a EntityMethod) -> Self {
        let body = schema.model.structure(method.arguments_type_id);
        let class = schema.path(body.ty);
        let summary = if method.side == Side::Client {
            format!("The server has called <c>{}</c>.", method.name)
        } else {
            format!("Calls <c>{}</c>.", method.name)
        };
        let mut this = Self {
            spelling: &method.name,
            doc: attributes(method.doc.as_deref(), &summary, false),
            name: names::method(entity, method),
            parameters: vec![format!("{class} request")],
            arguments: "request".into(),
            class,
            answer: Answer::new(schema, method),
        };
        // Parameters could not say that only one member of a oneof may be given.
        if !method.takes_request && body.oneofs.is_empty() {
            this.take_each_field(schema, body);
        }
        this
    }

    fn take_each_field(&mut self, schema: &Schema<'_>, body: &Struct<'_>) {
        // C# lets only the last parameters be left out.
        let last_required = body.fields.iter().rposition(|field| default(schema, field).is_none());
        let class = names::type_name(body.ty);
        let mut assignments = Vec::new();
        self.parameters.clear();
        for (position, field) in body.fields.iter().enumerate() {
            let name = names::parameter(field.name, self.answer.is_some());
            let mut parameter = format!("{} {name}", schema.spell_field(field));
            if let Some(default) = default(schema, field)
                && last_required.is_none_or(|last| position > last)
            {
                parameter += &format!(" = {default}");
            }
            self.parameters.push(parameter);
            assignments.push(format!("{} = {name}", names::member(&class, field.name)));
        }
        self.arguments = format!("new {} {{ {} }}", self.class, assignments.join(", "));
    }
}

/// What a field is if it is left out, where C# has a constant for that.
fn default(schema: &Schema<'_>, field: &Field<'_>) -> Option<String> {
    if field.is_optional() {
        return Some("null".into());
    }
    match field.default()? {
        Constant::Bytes(_) => None,
        Constant::Float(number) if number.is_nan() => None,
        constant => Some(schema.constant(constant, &field.value_type)),
    }
}

impl Answer {
    /// In the client profile only a method with a `response` returns anything.
    fn new(schema: &Schema<'_>, method: &EntityMethod) -> Option<Self> {
        let response = schema.path(schema.model.structure(method.returns_type_id?).ty);
        let error = schema.model.method_error(method).map(|error| {
            let name = schema.path(error.ty());
            let read = match error {
                RouteError::Struct(_) => format!("answer.Read(new {name}())"),
                RouteError::Enum(items) => {
                    format!("answer.Read(new {}()).Value", schema.helper(items.ty, ERROR))
                }
            };
            (name, read)
        });
        Some(Self { response, error })
    }
}

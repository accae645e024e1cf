//! What one `<entity>` or `<component>` declares itself, and what must hold beside its ancestors.

use xmldef_descriptor::index::TypeIndex;
use xmldef_descriptor::{EntityMethod, Property, Side, Slot, Storage};

use super::lineage::Lineage;
use super::sight::{self, Details};
use super::{former_names, method, property, slot};
use crate::frontend::protocol::lower::entity_symbols::Role;
use crate::frontend::protocol::lower::reserved::Reserved;
use crate::frontend::protocol::lower::resolve::Resolver;
use crate::frontend::protocol::lower::scope::Names;
use crate::source::Span;
use crate::source::diagnostic::Report;
use crate::source::limits::MAX_DETAIL_LEVELS;
use crate::source::xml::Element;

pub(super) struct Members<'a> {
    pub properties: Vec<Property>,
    pub methods: Vec<EntityMethod>,
    pub slots: Vec<Slot>,
    pub volatile: Option<[Option<f32>; 4]>,
    pub reserved: Reserved<'a>,
    pub renamed_from: Vec<String>,
    /// Where it has a part, by its own members, its ancestors' and its components'.
    pub sides: Vec<Side>,
    /// Its detail levels, with those that it inherits.
    details: Details<'a>,
    /// How many its components and its ancestors' components have.
    component_details: usize,
    /// Where it or an ancestor says `index="key"`.
    key: Option<Span>,
    /// Those of its properties and slots, and those of its methods on each side.
    value_names: Names<'a>,
    method_names: [Names<'a>; 3],
}

impl Default for Members<'_> {
    fn default() -> Self {
        Self {
            properties: Vec::new(),
            methods: Vec::new(),
            slots: Vec::new(),
            volatile: None,
            reserved: Reserved::default(),
            renamed_from: Vec::new(),
            sides: Vec::new(),
            details: Details::default(),
            component_details: 0,
            key: None,
            value_names: Names::new("property"),
            method_names: [Names::new("method"), Names::new("method"), Names::new("method")],
        }
    }
}

impl<'a> Members<'a> {
    /// `lowered` has the declaration's ancestors and components already.
    pub fn lower(
        position: usize,
        lineage: &Lineage<'a>,
        lowered: &[Self],
        index: &TypeIndex<'_>,
        resolver: &mut Resolver<'_>,
    ) -> Self {
        let declaration = &lineage.declarations[position];
        let element = declaration.element;
        let mut ancestors = Vec::new();
        for ancestor in lineage.ancestors(position) {
            ancestors.push(&lowered[ancestor]);
        }
        let mut this = Self::inheriting(ancestors.first().copied());
        this.reserved = Reserved::names_of(element, resolver.report);
        this.renamed_from = former_names(element, resolver.report);
        this.volatile = sight::volatile(element, resolver.report);
        this.details.add(element, resolver.report);

        for child in &element.children {
            match &*child.name {
                "property" => {
                    this.claim(child, None, &ancestors, resolver.report);
                    let property =
                        property::lower(child, declaration, &this.details, index, resolver);
                    if property.storage == Some(Storage::Identifier) {
                        this.claim_key(child, declaration.role, resolver.report);
                    }
                    this.properties.push(property);
                }
                "slot" => {
                    this.claim(child, None, &ancestors, resolver.report);
                    let Some(&component) = lineage.components.get(&child.span) else { continue };
                    let name = lineage.declarations[component].name;
                    this.slots.push(slot::lower(child, name, resolver.report));
                    this.sides.extend_from_slice(&lowered[component].sides);
                    this.component_details += lowered[component].details.len();
                }
                "method" => {
                    let Some(method) = method::lower(child, declaration, index, resolver) else {
                        continue;
                    };
                    this.claim(child, Some(method.side), &ancestors, resolver.report);
                    this.methods.push(method);
                }
                _ => {}
            }
        }
        this.check_reserved_against(element, &ancestors, resolver.report);
        this.check_detail_count(element, ancestors.first().copied(), resolver.report);
        this.find_sides();
        this
    }

    fn inheriting(parent: Option<&Self>) -> Self {
        let Some(parent) = parent else { return Self::default() };
        Self {
            sides: parent.sides.clone(),
            details: parent.details.clone(),
            component_details: parent.component_details,
            key: parent.key,
            ..Self::default()
        }
    }

    /// The names of its methods on `side`, or with none those of its properties and slots.
    fn names(&self, side: Option<Side>) -> &Names<'a> {
        side.map_or(&self.value_names, |side| &self.method_names[side as usize])
    }

    fn claim(
        &mut self,
        member: &'a Element,
        side: Option<Side>,
        ancestors: &[&Self],
        report: &mut Report,
    ) {
        let Some(name) = member.attribute("name").filter(|name| name.identifier(report).is_some())
        else {
            return;
        };
        let what = format!("{} name", member.name);
        for ancestor in ancestors {
            ancestor.reserved.check_name(&what, name, report);
        }
        self.reserved.check_name(&what, name, report);
        if let Some(inherited) =
            ancestors.iter().find_map(|each| each.names(side).find(name.text()))
        {
            report
                .error(
                    name.span,
                    format!("`{}` is inherited, and cannot be declared again", inherited.text()),
                )
                .also(inherited.span, "an ancestor declares it here")
                .help("an heir has all its ancestors' members as they are");
            return;
        }
        match side {
            Some(side) => self.method_names[side as usize].claim(name, report),
            None => self.value_names.claim(name, report),
        }
    }

    fn claim_key(&mut self, property: &Element, role: Role, report: &mut Report) {
        let span = property.attribute("index").map_or(property.span, |index| index.span);
        let help = "write `index=\"unique\"`";
        if role == Role::Component {
            report.error(span, "a component cannot have its entity's key").help(help);
        } else if let Some(first) = self.key {
            report
                .error(span, "an entity can have only one key")
                .also(first, "the first one")
                .help(help);
        } else {
            self.key = Some(span);
        }
    }

    /// An heir cannot retire what it still inherits.
    fn check_reserved_against(&self, element: &Element, ancestors: &[&Self], report: &mut Report) {
        let names = element.children_named("reserved").filter_map(|each| each.attribute("name"));
        for name in names {
            let inherited = ancestors.iter().find_map(|each| each.value_names.find(name.text()));
            if let Some(inherited) = inherited {
                self.reserved.check_name("property name", inherited, report);
            }
        }
    }

    fn check_detail_count(&self, element: &Element, parent: Option<&Self>, report: &mut Report) {
        let is_over = |each: &Self| each.details.len() + each.component_details > MAX_DETAIL_LEVELS;
        if is_over(self) && !parent.is_some_and(is_over) {
            report
                .error(element.span, format!("this has over {MAX_DETAIL_LEVELS} detail levels"))
                .help("those of its ancestors and its components count too");
        }
    }

    fn find_sides(&mut self) {
        let mut sides = std::mem::take(&mut self.sides);
        for property in &self.properties {
            sides.push(property.side);
            if property.is_client_visible() {
                sides.push(Side::Client);
            }
        }
        for method in &self.methods {
            sides.push(method.side);
            if method.is_client_visible() {
                sides.push(Side::Client);
            }
        }
        if let Some(volatile) = self.volatile {
            sides.push(Side::Cell);
            if volatile.iter().any(Option::is_some) {
                sides.push(Side::Client);
            }
        }
        for side in Side::ALL {
            if sides.contains(&side) {
                self.sides.push(side);
            }
        }
    }
}

//! The schema as Lua tables, whose fields `glue/values.lua` and `glue/handles.lua` describe.

use std::collections::HashMap;
use std::sync::Arc;

use mlua::{Error, Lua, Result, Table};

use super::types::{Member, Members, Method, Place, Types};
use crate::descriptor::{Definition, Descriptor, Rule};
use crate::dynamic::MessageType;
use crate::dynamic::plan::{Layout, Plans, Single};
use crate::dynamic::value::Value;
use crate::entity::schema::Model;
use crate::entity::side::{self, BASE, CELL};

/// The functions of a part's script that the world calls beside its methods.
pub(super) const HOOKS: [&str; 10] = [
    "created",
    "destroying",
    "link_lost",
    "session_changed",
    "leaving",
    "arrived",
    "call_failed",
    "each_tick",
    "entered_trigger",
    "left_trigger",
];

/// The name of a declared method's function.
pub(super) fn function_name(method: &str) -> String {
    if HOOKS.contains(&method) { format!("{method}_") } else { method.into() }
}

/// The last part of a member's name, such as `hp` of `combat.hp`.
pub(super) fn short_name(member: &str) -> &str {
    member.rsplit('.').next().unwrap_or(member)
}

/// The types, and a table of each entity by its kind.
pub(super) fn describe(
    lua: &Lua,
    model: &Arc<Model>,
    descriptor: &Descriptor,
) -> Result<(Types, Table)> {
    let plans = Plans::new(descriptor, false);
    let mut describer =
        Describer { lua, model, plans, structs: Vec::new(), places: HashMap::new() };
    describer.describe_structs(descriptor)?;

    let kinds = lua.create_table()?;
    let mut members = Vec::new();
    for (kind, entity_type) in model.types.iter().enumerate() {
        let mut of_kind = Members::default();
        if !entity_type.is_component {
            kinds.set(kind, describer.entity(kind, &mut of_kind)?)?;
        }
        members.push(of_kind);
    }

    let plans = Arc::new(describer.plans);
    let place = |position| Place(MessageType { plans: plans.clone(), position });
    let places = (0..plans.structs.len()).map(place).collect();
    Ok((Types { model: model.clone(), places, members }, kinds))
}

struct Describer<'a> {
    lua: &'a Lua,
    model: &'a Model,
    /// It gains a wrapper for each place, so that the codec can check a value of that place alone.
    plans: Plans,
    /// The table of each plan that the schema has.
    structs: Vec<Table>,
    /// The places of whole messages, by the position of their plans.
    places: HashMap<usize, Table>,
}

impl Describer<'_> {
    fn describe_structs(&mut self, descriptor: &Descriptor) -> Result<()> {
        // A struct may hold itself.
        for _ in &self.plans.structs {
            self.structs.push(self.lua.create_table()?);
        }
        for ty in &descriptor.types {
            if let Definition::Struct(definition) = &ty.definition {
                let position = self.plans.by_type[&ty.type_id];
                self.describe_struct(position)?;
                self.structs[position]
                    .set("implemented_by", definition.implemented_by.as_deref())?;
            }
        }
        Ok(())
    }

    fn describe_struct(&mut self, position: usize) -> Result<()> {
        let plan_fields = self.plans.structs[position].fields.clone();
        let fields = self.lua.create_table()?;
        let nested = self.lua.create_table()?;
        for field in &plan_fields {
            let place = self.place(&field.layout, &field.default, &field.rules)?;
            if let Some(oneof) = &field.oneof {
                let names = oneof.members.iter().map(|member| &*plan_fields[*member].name);
                place.set("rivals", Vec::from_iter(names.filter(|name| *name != field.name)))?;
            }
            if place.contains_key("kind")? {
                nested.set(&*field.name, &place)?;
            }
            fields.set(&*field.name, place)?;
        }
        let table = &self.structs[position];
        table.set("names", Vec::from_iter(plan_fields.iter().map(|field| &*field.name)))?;
        table.set("fields", fields)?;
        table.set("nested", nested)
    }

    fn place(&mut self, layout: &Layout, default: &Value, rules: &[Rule]) -> Result<Table> {
        let place = self.lua.create_table()?;
        place
            .set("number", self.plans.add_wrapper(layout.clone(), default.clone(), rules.into()))?;
        place.set("has_rules", !rules.is_empty())?;
        self.describe_layout(&place, layout)?;
        Ok(place)
    }

    fn item_place(&mut self, single: &Single) -> Result<Table> {
        let layout = Layout::One { single: single.clone(), keep_zero: true };
        self.place(&layout, &single.empty(), &[])
    }

    fn describe_layout(&mut self, place: &Table, layout: &Layout) -> Result<()> {
        match layout {
            Layout::One { single: Single::Struct(position), .. } => {
                place.set("kind", "struct")?;
                place.set("struct", &self.structs[*position])
            }
            Layout::One { single: Single::Wrapped(layout), .. } => {
                self.describe_layout(place, layout)
            }
            Layout::One { .. } => Ok(()),
            Layout::Numbers { number, .. } => {
                place.set("kind", "list")?;
                place.set("item", self.item_place(&Single::Number(number.clone()))?)
            }
            Layout::List(item) => {
                place.set("kind", "list")?;
                place.set("item", self.item_place(item)?)
            }
            Layout::Map(key, item) => {
                place.set("kind", "map")?;
                place.set("key", self.item_place(key)?)?;
                place.set("item", self.item_place(item)?)
            }
        }
    }

    /// The place of a property, or of a method's arguments, response or error.
    fn message_place(&mut self, position: usize) -> Result<Table> {
        if let Some(place) = self.places.get(&position) {
            return Ok(place.clone());
        }
        let place = match self.plans.structs[position].wrapped().cloned() {
            Some(field) => self.place(&field.layout, &field.default, &field.rules)?,
            None => {
                let place = self.lua.create_table()?;
                place.set("number", position)?;
                place.set("kind", "struct")?;
                place.set("struct", &self.structs[position])?;
                place
            }
        };
        self.places.insert(position, place.clone());
        Ok(place)
    }

    /// The place of a member that the descriptor calls `declared`, such as `Combat.cell.hurt`.
    fn member_place(&mut self, declared: &str) -> Result<Table> {
        let Some(position) = self.plans.by_member.get(declared) else {
            let fault = format!("the descriptor has no `{declared}`, so it is not the world's");
            return Err(Error::runtime(fault));
        };
        self.message_place(*position)
    }

    fn optional_place(&mut self, position: Option<usize>) -> Result<Option<Table>> {
        position.map(|position| self.message_place(position)).transpose()
    }

    fn entity(&mut self, kind: usize, members: &mut Members) -> Result<Table> {
        let entity_type = &self.model.types[kind];
        let table = self.lua.create_table()?;
        table.set("number", kind)?;
        table.set("name", entity_type.name())?;
        table.set("classes", self.lua.create_table()?)?;
        table.set("properties", self.lua.create_table()?)?;
        table.set("methods", self.lua.create_table()?)?;
        let mut classes = Vec::new();
        for holder in 0..entity_type.holders.len() {
            classes.push(self.class(&table, kind, holder)?);
        }
        for (position, name) in entity_type.property_names().enumerate() {
            let class = &classes[entity_type.properties[position].address.holder];
            members.properties.push(self.property(&table, class, kind, position, name)?);
        }
        for (position, method) in entity_type.methods.iter().enumerate() {
            let class = &classes[method.address.holder];
            members.methods.push(self.method(&table, class, kind, position)?);
        }
        Ok(table)
    }

    /// The table of an entity's own members, or of those of the component in one of its slots.
    fn class(&self, entity: &Table, kind: usize, holder: usize) -> Result<Table> {
        let entity_type = &self.model.types[kind];
        let declarer = entity_type.holders[holder].kind;
        let part_name = entity_type.part_name(holder, BASE);
        let prefix = part_name.strip_suffix(side::NAMES[BASE]).unwrap_or_default();

        let class = self.lua.create_table()?;
        class.set("name", format!("{}.{prefix}", entity_type.name()).trim_end_matches('.'))?;
        class.set("type", self.model.types[declarer].name())?;
        class.set("declarer", declarer)?;
        class.set("prefix", prefix)?;
        class.set("has_base", self.model.types[declarer].parts[BASE])?;
        class.set("has_cell", self.model.types[declarer].parts[CELL])?;
        for field in ["properties", "scalars", "slots"].into_iter().chain(side::NAMES) {
            class.set(field, self.lua.create_table()?)?;
        }

        let classes: Table = entity.get("classes")?;
        classes.set(holder, &class)?;
        if let Some(slot) = prefix.strip_suffix('.') {
            classes.get::<Table>(0)?.get::<Table>("slots")?.set(slot, holder)?;
        }
        Ok(class)
    }

    fn property(
        &mut self,
        entity: &Table,
        class: &Table,
        kind: usize,
        position: usize,
        full_name: &str,
    ) -> Result<Member> {
        let entity_type = &self.model.types[kind];
        let name = short_name(full_name);
        let place = self.member_place(&format!("{}.{name}", class.get::<String>("type")?))?;
        let path = format!("{}.{full_name}", entity_type.name());

        let property = self.lua.create_table()?;
        property.set("name", name)?;
        property.set("path", &*path)?;
        property.set("position", position)?;
        property.set("holder", entity_type.properties[position].address.holder)?;
        property.set("place", &place)?;
        entity.get::<Table>("properties")?.set(position, &property)?;
        class.get::<Table>("properties")?.set(name, property)?;
        if !place.contains_key("kind")? {
            class.get::<Table>("scalars")?.set(name, position)?;
        }
        Ok(Member { path, place: place.get("number")? })
    }

    fn method(
        &mut self,
        entity: &Table,
        class: &Table,
        kind: usize,
        position: usize,
    ) -> Result<Method> {
        let entity_type = &self.model.types[kind];
        let entry = &entity_type.methods[position];
        let name = short_name(&entry.name);
        let side_name = side::NAMES[entry.address.side];
        let declared = format!("{}.{side_name}.{name}", class.get::<String>("type")?);
        let arguments = self.member_place(&declared)?;
        let response = self.optional_place(self.plans.replies_by_member.get(&declared).copied())?;
        let error = self.optional_place(self.plans.errors_by_member.get(&declared).copied())?;
        let path = format!("{}.{}", entity_type.name(), entry.name);

        let method = self.lua.create_table()?;
        method.set("path", &*path)?;
        method.set("function_name", function_name(name))?;
        method.set("position", position)?;
        method.set("is_durable", entry.is_durable)?;
        if entry.is_durable {
            class.set("has_durable_methods", true)?;
        }
        method.set("arguments", &arguments)?;
        method.set("response", response.as_ref())?;
        method.set("error", error.as_ref())?;
        entity.get::<Table>("methods")?.set(position, &method)?;
        class.get::<Table>(side_name)?.set(name, method)?;

        let number = |place: Table| place.get("number");
        Ok(Method {
            arguments: Member { path, place: number(arguments)? },
            response: response.map(number).transpose()?,
            error: error.map(number).transpose()?,
        })
    }
}

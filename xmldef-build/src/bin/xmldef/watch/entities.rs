//! Replicas whose only behaviour is to print.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::{Map, Value, json};
use xmldef_build::descriptor::Entity;
use xmldef_rt::dynamic::{MessageType, XmldefBodyCodec};
use xmldef_rt::entity::{Replicas, Schema, SpaceEvent, UntypedEvent, UntypedReplica};
use xmldef_rt::tokio::{Router, remote};

use super::event::Printer;
use crate::failure::Failure;

const ENTITY_ROUTE: u32 = 0;

/// A property or a method, of an entity or of one of its components.
struct Member {
    /// Such as `hp`, `combat.power` or `combat.onStruck`.
    name: String,
    message_type: Option<MessageType>,
}

/// An entity's members, by position.
struct Members {
    properties: Vec<Member>,
    methods: Vec<Member>,
}

struct Watcher {
    /// By the entity's name.
    members: HashMap<String, Members>,
    printer: Printer,
}

/// Applies the server's updates as they come, so that they are printed in order with its pushes.
pub fn router(
    codec: &XmldefBodyCodec,
    printer: &Printer,
) -> Result<Router<remote::Server>, Failure> {
    let descriptor = codec.registry().descriptor();
    let Some(entities) = &descriptor.entities else { return Ok(Router::new()) };
    let schema = Schema::from_descriptor(codec.registry(), &descriptor.package.schema_root_hash);
    let schema = schema.map_err(Failure::input)?;

    let mut members = HashMap::new();
    for entity in &entities.definitions {
        members.insert(entity.name.clone(), Members::new(entity, &schema, codec));
    }
    let watcher = Arc::new(Watcher { members, printer: printer.clone() });
    let mut replicas = Replicas::new(&schema);
    for entity in &entities.definitions {
        let watcher = watcher.clone();
        let is_component = entity.is_component;
        let make = move || {
            let watcher = watcher.clone();
            move |this: UntypedReplica<'_>, event: UntypedEvent<'_>| {
                // A component hears of its entity's entry, moves and leaving too.
                let is_own_news =
                    matches!(event, UntypedEvent::Changed(_) | UntypedEvent::Called { .. });
                if is_own_news || !is_component {
                    watcher.show(this, event);
                }
            }
        };
        replicas.untyped_behaviour(&entity.name, make).map_err(Failure::input)?;
    }

    let printer = printer.clone();
    replicas.on_space(move |replicas, event| show_space(&printer, replicas, event));

    let replicas = Mutex::new(replicas);
    Ok(Router::new().on_raw(ENTITY_ROUTE, move |bytes| {
        let mut replicas = replicas.lock().unwrap_or_else(PoisonError::into_inner);
        if let Err(error) = replicas.receive(bytes) {
            watcher.printer.fail(Failure::input(error));
        }
        Ok(())
    }))
}

impl Members {
    fn new(entity: &Entity, schema: &Schema, codec: &XmldefBodyCodec) -> Self {
        let member = |name: &str| {
            let slot = name.split_once('.').and_then(|(slot_name, rest)| {
                Some((entity.slots.iter().find(|slot| slot.name == slot_name)?, rest))
            });
            let in_component = slot
                .and_then(|(slot, rest)| codec.member_type(&format!("{}.{rest}", slot.component)));
            let message_type =
                in_component.or_else(|| codec.member_type(&format!("{}.{name}", entity.name)));
            Member { name: name.into(), message_type }
        };
        let entity_type = schema.entity_type(&entity.name).expect("the schema has each entity");
        let mut methods = Vec::from_iter(entity_type.method_names().map(member));
        for method in &mut methods {
            if let Some((slot, name)) = method.name.rsplit_once("client.") {
                method.name = format!("{slot}{name}");
            }
        }
        Self { properties: entity_type.property_names().map(member).collect(), methods }
    }
}

impl Watcher {
    fn show(&self, this: UntypedReplica<'_>, event: UntypedEvent<'_>) {
        let type_name = this.entity_type().name();
        let members = &self.members[type_name];
        let mut fields = vec![("type", json!(type_name)), ("id", json!(this.id().0))];
        let name = match event {
            UntypedEvent::Entered => {
                fields.push(("own", json!(this.is_own())));
                fields.extend(pose_of(this));
                fields.push(("properties", self.properties(this, members)));
                "entered"
            }
            UntypedEvent::Moved => {
                fields.extend(pose_of(this));
                "moved"
            }
            UntypedEvent::Changed(position) => {
                let Some(bytes) = this.get(position) else { return };
                let property = &members.properties[position];
                fields.push(("property", json!(property.name)));
                fields.push(("value", self.decode(property, &bytes)));
                "changed"
            }
            UntypedEvent::Called { method, arguments } => {
                let method = &members.methods[method];
                fields.push(("method", json!(method.name)));
                fields.push(("value", self.decode(method, arguments)));
                "called"
            }
            UntypedEvent::Left => "left",
            _ => return,
        };
        self.printer.print(name, fields);
    }

    fn properties(&self, this: UntypedReplica<'_>, members: &Members) -> Value {
        let mut properties = Map::new();
        for (position, property) in members.properties.iter().enumerate() {
            if this.has_received(position)
                && let Some(bytes) = this.get(position)
            {
                properties.insert(property.name.clone(), self.decode(property, &bytes));
            }
        }
        properties.into()
    }

    fn decode(&self, member: &Member, bytes: &[u8]) -> Value {
        match &member.message_type {
            Some(message_type) => self.printer.decode(message_type, bytes),
            None => Value::Null,
        }
    }
}

fn show_space(printer: &Printer, replicas: &Replicas, event: SpaceEvent<'_>) {
    let Some(space) = replicas.space() else {
        return printer.print("space", [("name", Value::Null)]);
    };
    if let SpaceEvent::Changed(key) = event {
        return printer.print("data", [("key", json!(key)), ("value", json!(space.get(key)))]);
    }
    let data = Value::from_iter(space.data());
    printer.print("space", [("name", json!(space.name())), ("data", data)]);
}

/// To a thousandth, which is finer than the wire and spares the reader a float's noise.
fn pose_of(this: UntypedReplica<'_>) -> [(&'static str, Value); 2] {
    let round = |number: f32| (f64::from(number) * 1000.0).round() / 1000.0;
    let pose = this.pose();
    [("position", json!(pose.position.map(round))), ("direction", json!(pose.direction.map(round)))]
}

//! A schema from a descriptor alone. Each property is held as its encoding.

use std::sync::Arc;

use super::codec::{ReadCall, TypeCodec};
use super::model::Model;
use super::tables::{Callers, Kind, Method, Property};
use crate::base::Limits;
use crate::base::error::Located;
use crate::codec::{Decoded, Validated};
use crate::descriptor::tables::type_fingerprint;
use crate::descriptor::{self, Entities, Entity, EntityMethod, Side};
use crate::dynamic::{DescriptorRegistry, MessageType, XmldefBodyCodec};
use crate::entity::error::EntityError;
use crate::entity::pose::Pose;
use crate::entity::side::{self, CLIENT};
use crate::entity::values::{EncodedArguments, Values};
use crate::message::member::unknown_member;
use crate::wire::Output;

pub(super) fn model(
    registry: &DescriptorRegistry,
    client_hash: &str,
) -> Result<Model, EntityError> {
    let Some(all) = &registry.descriptor().entities else {
        return Err(EntityError::Unknown("entity in the descriptor".into()));
    };
    let types = descriptor::resolved::Model::new(registry.descriptor());
    let members = all.definitions.iter().map(|entity| Members::new(&types, all, entity));
    let members = Vec::from_iter(members);
    let kinds = Vec::from_iter(members.iter().map(Members::kind));
    let codec = XmldefBodyCodec::new(registry);
    let mut codecs: Vec<Box<dyn TypeCodec>> = Vec::new();
    for entity in &all.definitions {
        let fingerprint = type_fingerprint(&types, all, entity);
        codecs.push(Box::new(DynamicTypes::new(all, entity, &codec, fingerprint)?));
    }
    Ok(Model::new(client_hash, &kinds, codecs))
}

/// The lists that a [`Kind`] borrows.
struct Members<'a> {
    entity: &'a Entity,
    ancestors: Vec<&'a str>,
    enters_whole: bool,
    properties: Vec<Property<'a>>,
    methods: [Vec<Method<'a>>; 3],
    slots: Vec<(&'a str, usize)>,
}

impl<'a> Members<'a> {
    fn new(types: &descriptor::resolved::Model<'a>, all: &Entities, entity: &'a Entity) -> Self {
        let slots = entity.slots.iter().map(|slot| {
            (&*slot.name, all.definitions.partition_point(|other| other.name < slot.component))
        });
        Self {
            entity,
            ancestors: entity.lineage().collect(),
            enters_whole: all.enters_whole(entity),
            properties: entity
                .properties
                .iter()
                .map(|each| property(each, types.is_checked(entity, each)))
                .collect(),
            methods: Side::ALL
                .map(|side| methods_of(entity, side).map(|each| method(entity, each)).collect()),
            slots: slots.collect(),
        }
    }

    fn kind(&self) -> Kind<'_> {
        Kind {
            name: &self.entity.name,
            is_component: self.entity.is_component,
            ancestors: &self.ancestors,
            enters_whole: self.enters_whole,
            parts: Side::ALL.map(|side| self.entity.has(side)),
            volatile: self.entity.volatile.map(|distance| distance.map(finite)),
            properties: &self.properties,
            methods: self.methods.each_ref().map(Vec::as_slice),
            slots: &self.slots,
        }
    }
}

fn methods_of(entity: &Entity, side: Side) -> impl Iterator<Item = &EntityMethod> {
    entity.methods.iter().filter(move |method| method.side == side)
}

fn property(property: &descriptor::Property, has_rules: bool) -> Property<'_> {
    Property {
        name: &property.field.name,
        own: property.own_client || property.side == Side::Client,
        others: property.other_clients,
        level: property.detail_level.map(|level| (finite(level.radius), finite(level.hysteresis))),
        has_rules,
    }
}

fn method<'a>(entity: &Entity, method: &'a EntityMethod) -> Method<'a> {
    let callers = match method.allowed_callers() {
        descriptor::Callers::Server if method.exposure.is_some() => Callers::Closed,
        descriptor::Callers::Server => Callers::Servers,
        descriptor::Callers::Owner => Callers::Owner,
        descriptor::Callers::OwnerOrViewers => Callers::OwnerOrViewers,
        descriptor::Callers::Viewers => Callers::Viewers,
    };
    Method {
        name: &method.name,
        callers,
        distance: method.detail_distance.map(finite),
        answers: entity.answers(method),
        is_durable: method.is_durable,
        per_second: method.per_second,
        inherited_from: method.declared_in.as_deref(),
    }
}

fn finite(distance: f32) -> f32 {
    distance.clamp(0.0, f32::MAX)
}

struct DynamicTypes {
    fingerprint: u64,
    defaults: DynamicValues,
    has_client_part: bool,
    /// The type of each method's arguments, by side.
    arguments: [Vec<MessageType>; 3],
}

#[derive(Clone)]
struct DynamicValues {
    types: Arc<[MessageType]>,
    /// Each as the codec writes it, so that equal values have equal bytes.
    properties: Vec<Vec<u8>>,
    components: Vec<DynamicValues>,
    pose: Option<Pose>,
}

impl DynamicTypes {
    fn new(
        all: &Entities,
        entity: &Entity,
        codec: &XmldefBodyCodec,
        fingerprint: u64,
    ) -> Result<Self, EntityError> {
        let mut arguments = <[Vec<MessageType>; 3]>::default();
        for (position, side) in Side::ALL.into_iter().enumerate() {
            for method in methods_of(entity, side) {
                let name = format!("{}.{}.{}", entity.name, side::NAMES[position], method.name);
                arguments[position].push(member_type(codec, &name)?);
            }
        }
        Ok(Self {
            fingerprint,
            defaults: DynamicValues::new(all, entity, codec)?,
            has_client_part: entity.has(Side::ALL[CLIENT]),
            arguments,
        })
    }
}

impl DynamicValues {
    fn new(all: &Entities, entity: &Entity, codec: &XmldefBodyCodec) -> Result<Self, EntityError> {
        let mut types = Vec::new();
        let mut properties = Vec::new();
        for property in &entity.properties {
            let name = format!("{}.{}", entity.name, property.field.name);
            let property_type = member_type(codec, &name)?;
            let default = match property.field.initial() {
                Some(json) => property_type.read_json(json).map_err(|error| {
                    EntityError::Unknown(format!("default that fits {name}: {error}"))
                })?,
                None => property_type.default_message(),
            };
            properties.push(default.encode_to_vec());
            types.push(property_type);
        }
        let mut components = Vec::new();
        for slot in &entity.slots {
            let component = all.find(&slot.component).filter(|found| found.slots.is_empty());
            let missing = || EntityError::Unknown(format!("component {}", slot.component));
            components.push(Self::new(all, component.ok_or_else(missing)?, codec)?);
        }
        let has_pose = entity.has(Side::Cell) && !entity.is_component;
        Ok(Self { types: types.into(), properties, components, pose: has_pose.then(Pose::default) })
    }
}

fn member_type(codec: &XmldefBodyCodec, name: &str) -> Result<MessageType, EntityError> {
    codec.member_type(name).ok_or_else(|| EntityError::Unknown(format!("type for {name}")))
}

impl TypeCodec for DynamicTypes {
    fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    fn new_values(&self) -> Box<dyn Values> {
        Box::new(self.defaults.clone())
    }

    fn new_replica(&self) -> Option<Box<dyn Values>> {
        self.has_client_part.then(|| self.new_values())
    }

    fn read_call(
        &self,
        side: usize,
        position: usize,
        bytes: &[u8],
        limits: Limits,
    ) -> Result<ReadCall, EntityError> {
        let decoded = self.arguments[side][position].decode_with(bytes, limits);
        let arguments = decoded.map_err(EntityError::Malformed)?;
        arguments.validate().map_err(EntityError::Invalid)?;
        let bytes = arguments.encode_to_vec();
        Ok(ReadCall { memory: bytes.capacity(), arguments: Box::new(EncodedArguments(bytes)) })
    }
}

impl Values for DynamicValues {
    fn write(&self, position: usize, output: &mut Output<'_>) {
        output.bytes(&self.properties[position]);
    }

    fn read(&mut self, position: usize, bytes: &[u8]) -> Decoded {
        let Some(property_type) = self.types.get(position) else { return unknown_member() };
        if let Some(number) = property_type.lone_number(bytes) {
            number.encode(&mut self.properties[position]);
            return Ok(());
        }
        self.properties[position] = property_type.decode(bytes)?.encode_to_vec();
        Ok(())
    }

    fn check(&self, position: usize) -> Validated {
        if let Some(number) = self.types[position].lone_number(&self.properties[position]) {
            return number.validate();
        }
        let value = self.types[position].decode(&self.properties[position]);
        let outcome = value.expect("the bytes were decoded when they were set").validate();
        outcome.map_err(|mut error| {
            // The world names the entity, as it does for generated code.
            let path = error.path_mut();
            path.drain(..path.find('.').map_or(0, |dot| dot + 1));
            error
        })
    }

    fn pose(&self) -> Option<&Pose> {
        self.pose.as_ref()
    }

    fn pose_mut(&mut self) -> Option<&mut Pose> {
        self.pose.as_mut()
    }

    fn component(&self, slot: usize) -> Option<&dyn Values> {
        Some(self.components.get(slot)?)
    }

    fn component_mut(&mut self, slot: usize) -> Option<&mut dyn Values> {
        Some(self.components.get_mut(slot)?)
    }
}

//! Bytes from KBEngine's own serializers, and from its running servers.

use base64::prelude::*;
use serde_json::{Value, json};
use xmldef_rt::EngineIds;
use xmldef_rt::descriptor::index::{Shape, TypeIndex};
use xmldef_rt::descriptor::{Descriptor, Entity, Field, ScalarKind, Side, TypeRef};
use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};

use super::corpus;
use crate::support::Schema;

struct Project {
    descriptor: Descriptor,
    codec: XmldefBodyCodec,
}

fn vectors() -> Value {
    super::json(&corpus().join("kbengine/wire-vectors.json"))
}

fn text(json: &Value) -> &str {
    json.as_str().unwrap()
}

impl Project {
    fn new(schema: &Schema) -> Self {
        let descriptor = schema.descriptor();
        let registry = DescriptorRegistry::new(descriptor.clone()).unwrap();
        Self { descriptor, codec: XmldefBodyCodec::for_engine(&registry) }
    }

    /// The probe's types, and an entity `A` with the one property `p`.
    fn with_property(ty: &str, default: &str) -> Self {
        let types = corpus().join("kbengine/wire-probe/scripts/entity_defs/types.xml");
        let property = format!("<Type>{ty}</Type><Flags>BASE</Flags><Default>{default}</Default>");
        let files = [
            ("entities.xml", "<root><A/></root>"),
            (
                "entity_defs/A.def",
                &format!("<root><Properties><p>{property}</p></Properties></root>"),
            ),
            ("entity_defs/types.xml", &std::fs::read_to_string(types).unwrap()),
        ];
        Self::new(&Schema::of_entities("", &files))
    }

    fn entity(&self, name: &str) -> &Entity {
        self.descriptor.entities.as_ref().unwrap().find(name).unwrap()
    }

    fn only_property(&self) -> &Field {
        &self.entity("A").properties[0].field
    }

    /// The vectors' JSON as ours.
    fn translate(&self, json: &Value, type_ref: &TypeRef) -> Value {
        match (TypeIndex::new(&self.descriptor.types).shape(type_ref), json) {
            (Shape::Scalar(ScalarKind::Bytes), _) => {
                let zeros = text(json)
                    .strip_suffix(" zero bytes>")
                    .map(|count| count[1..].parse().unwrap());
                let bytes =
                    zeros.map_or_else(|| hex::decode(text(json)).unwrap(), |count| vec![0; count]);
                BASE64_STANDARD.encode(bytes).into()
            }
            (Shape::List(item), Value::Array(all)) => {
                all.iter().map(|value| self.translate(value, item)).collect()
            }
            (Shape::Struct(ty, _), Value::Null) => {
                self.codec.message_type(&ty.full_name).unwrap().default_message().to_json()
            }
            (Shape::Struct(ty, _), _) => {
                let fields = ty.fields().iter().enumerate().filter_map(|(at, field)| {
                    let theirs = ["entity", "process", "kind", "utype"]
                        .get(at)
                        .filter(|_| ty.name() == "EntityCall");
                    let value =
                        json.get(at).or(json.get(theirs.map_or(&*field.name, |name| name)))?;
                    Some((field.name.clone(), self.translate(value, &field.type_ref)))
                });
                fields.collect()
            }
            _ => json.clone(),
        }
    }

    /// In hex. It also checks that the bytes read back as the same value.
    fn encode(&self, member: &str, json: &Value) -> Option<String> {
        let ty = self.codec.member_type(member).unwrap();
        let value = ty.read_json(json).ok()?;
        let bytes = value.encode_engine().ok()?;
        assert_eq!(ty.decode_engine(&bytes).unwrap().to_json(), value.to_json());
        Some(hex::encode(bytes))
    }

    /// The entity or the component that has `name`, and the name without its slot.
    fn owner<'a>(&self, entity: &str, name: &'a str) -> (&Entity, &'a str) {
        let entity = self.entity(entity);
        name.split_once('.').map_or((entity, name), |(slot, name)| {
            let slot = entity.slots.iter().find(|known| known.name == slot).unwrap();
            (self.entity(&slot.component), name)
        })
    }
}

#[test]
#[ignore = "needs the corpus, named by XMLDEF_CORPUS"]
fn values_get_the_engine_s_bytes() {
    for case in vectors()["values"]["cases"].as_array().unwrap() {
        let project = Project::with_property(text(&case["type"]), "");
        // A pickle is opaque, so its value is the bytes after its length.
        let pickle = case.get("python").map(|_| json!(text(&case["hex"])[8..]));
        let value = pickle.as_ref().unwrap_or(&case["value"]);
        let ours =
            project.encode("A.p", &project.translate(value, &project.only_property().type_ref));
        match (case["refused"] == true, case["note"] == "accepted, but truncated") {
            (false, false) => assert_eq!(ours.as_deref(), case["hex"].as_str(), "{case}"),
            // To Python an integer is no float, but JSON has one kind of number.
            (true, _) if case["type"] == "FLOAT" => {
                assert!(ours.is_some())
            }
            _ => assert_eq!(ours, None, "{case}"),
        }
    }
}

#[test]
#[ignore = "needs the corpus, named by XMLDEF_CORPUS"]
fn defaults_get_the_engine_s_values() {
    for case in vectors()["defaults"]["cases"].as_array().unwrap() {
        let ty = text(&case["type"]);
        let default = text(&case["default"]);
        let project = Project::with_property(ty, default);
        let field = project.only_property();
        if ty.starts_with("PY") && !default.is_empty() {
            assert_eq!(field.entity.as_ref().unwrap().python_default.as_deref(), Some(default));
            continue;
        }
        let zero = project.codec.member_type("A.p").unwrap().default_message().to_json();
        let ours = project.encode("A.p", field.initial().unwrap_or(&zero));
        assert_eq!(ours.as_deref(), case["hex"].as_str(), "{case}");
    }
}

#[test]
#[ignore = "needs the corpus, named by XMLDEF_CORPUS"]
fn captured_calls_and_updates_have_our_ids_and_bytes() {
    for capture in vectors()["captures"].as_array().unwrap() {
        let scripts = corpus().join("kbengine").join(text(&capture["project"])).join("scripts");
        let schema = Schema::new(&[]);
        let uses_aliases = &capture["settings"]["entitydefAliasID"];
        crate::support::copy_folder(&scripts, &schema.path("scripts"));
        schema.write_manifest(&format!(r#"<entities path="scripts" aliasIds="{uses_aliases}"/>"#));
        let project = Project::new(&schema);
        let frames = capture["frames"].as_array().unwrap();
        assert!(frames.iter().map(|frame| check_frame(&project, frame)).sum::<usize>() > 30);
    }
}

/// Returns how many members it checked.
fn check_frame(project: &Project, frame: &Value) -> usize {
    let message = text(&frame["message"]);
    let decoded = &frame["decoded"];
    let zeros = "00".repeat(frame["thenZeroBytes"].as_u64().unwrap_or(0) as usize);
    let bytes = text(&frame["hex"]).to_owned() + &zeros;
    let id = |ids: Option<EngineIds>| match ids.unwrap() {
        EngineIds { client_id: Some(alias), .. } if frame["from"] == "server" => {
            format!("{alias:02x}")
        }
        EngineIds { id, .. } => hex::encode(id.to_le_bytes()),
    };
    if message == "Client_onImportClientEntityDef" {
        let tables = project.descriptor.entities.as_ref().unwrap().engine_tables.as_ref().unwrap();
        assert_eq!(bytes[8..], *text(&tables["importStream"]));
    }
    if let Some(name) = decoded["method"].as_str() {
        let side = match message {
            "Entity_onRemoteMethodCall" => Side::Base,
            "Baseapp_onRemoteCallCellMethodFromClient" => Side::Cell,
            _ => Side::Client,
        };
        let (owner, name) = project.owner(text(&decoded["type"]), name);
        let method =
            owner.methods.iter().find(|method| method.name == name && method.side == side).unwrap();
        let arguments = project.translate(
            &decoded["args"],
            &TypeRef::Named { named_type_id: method.arguments_type_id },
        );
        let body = project.encode(&format!("{}.{}.{name}", owner.name, side.as_str()), &arguments);
        assert!(bytes.ends_with(&(id(method.engine_ids) + &body.unwrap_or_default())), "{frame}");
        return 1;
    }
    let mut pending = Vec::from_iter(decoded["properties"].as_array().into_iter().flatten());
    let mut count = 0;
    while let Some(pair) = pending.pop() {
        let (owner, name) = project.owner(text(&decoded["type"]), text(&pair[0]));
        if owner.slots.iter().any(|slot| slot.name == name) {
            pending.extend(pair[1].as_array().unwrap());
        } else if !["position", "direction", "spaceID"].contains(&name) {
            let property =
                owner.properties.iter().find(|property| property.field.name == name).unwrap();
            let value = project.translate(&pair[1], &property.field.type_ref);
            let body = project.encode(&format!("{}.{name}", owner.name), &value).unwrap();
            assert!(bytes.contains(&(id(property.engine_ids) + &body)), "{name} in {frame}");
            count += 1;
        }
    }
    count
}

//! Random and damaged messages, as bytes and as JSON, fare in TypeScript as they do in Rust.

use serde_json::{Value, json};
use xmldef_build::client_profile;
use xmldef_build::descriptor::Descriptor;
use xmldef_build::descriptor::resolved::Model;
use xmldef_rt::dynamic::{DescriptorRegistry, DynamicMessage, MessageType, XmldefBodyCodec};

use super::{Project, names};
use crate::outside::run;
use crate::support::random::Messages;
use crate::support::{Schema, delimited, repository, test_schema, write};

enum Input {
    Bytes(Vec<u8>),
    Json(String),
}

/// `text` with one token of JSON put in, or in place of a character.
fn damaged(text: &str, rng: &mut fastrand::Rng) -> String {
    let tokens = [
        "", "\"", ",", ":", "{", "}", "[", "]", "-", "0", "9", ".5", "e2", " ", "\\", "null", "=",
        "\\ud800",
    ];
    let start = text.floor_char_boundary(rng.usize(..text.len()));
    let end = text.ceil_char_boundary(start + rng.usize(..2));
    [&text[..start], rng.choice(tokens).unwrap(), &text[end..]].concat()
}

fn inputs(descriptor: &Descriptor, ty: &MessageType, count: usize) -> Vec<Input> {
    let mut messages = Messages::new(descriptor, ty.full_name(), 17);
    let mut rng = fastrand::Rng::with_seed(17);
    let mut inputs = Vec::new();
    for _ in 0..count {
        let bytes = messages.valid();
        let text = ty.decode(&bytes).unwrap().to_json().to_string();
        inputs.push(Input::Bytes(bytes));
        inputs.push(Input::Bytes(messages.mutated()));
        inputs.push(Input::Json(damaged(&text, &mut rng)));
        inputs.push(Input::Json(text));
    }
    if ty.full_name() == "shapes.Tree" {
        for depth in [100, 101, 5000] {
            inputs.push(Input::Bytes((0..depth).fold(Vec::new(), |inner, _| delimited(1, &inner))));
            inputs.push(Input::Bytes([vec![0x4b; depth], vec![0x4c; depth]].concat()));
            inputs.push(Input::Json(r#"{"next":"#.repeat(depth) + "{}" + &"}".repeat(depth)));
        }
    }
    inputs
}

/// Whether they are equal, but for the `.0` that Rust writes after a whole float.
fn is_same_json(ours: &Value, rusts: &Value) -> bool {
    match (ours, rusts) {
        (Value::Number(ours), Value::Number(rusts)) if rusts.is_f64() => {
            ours.as_f64() == rusts.as_f64()
        }
        (Value::Array(ours), Value::Array(rusts)) => {
            ours.len() == rusts.len() && ours.iter().zip(rusts).all(|(a, b)| is_same_json(a, b))
        }
        (Value::Object(ours), Value::Object(rusts)) => {
            ours.keys().eq(rusts.keys())
                && ours.values().zip(rusts.values()).all(|(a, b)| is_same_json(a, b))
        }
        _ => ours == rusts,
    }
}

/// The path up to its first index or key, and the cause up to its first number or value.
/// Each language shows keys and floats in its own way.
fn comparable(error: &str) -> (&str, &str) {
    let (path, cause) = error.rsplit_once(": ").unwrap();
    // A varint that runs past the end of its message may be too long as well.
    let cause =
        if cause.starts_with("a varint holds") { "the bytes end inside a value" } else { cause };
    (path.split('[').next().unwrap(), cause.split(" at ").next().unwrap())
}

fn assert_same_value(outcome: &Value, rusts: &DynamicMessage, case: &Value) {
    assert!(outcome["error"].is_null(), "{case}\n{outcome}");
    let text = outcome["json"].as_str().unwrap();
    let bytes = hex::decode(outcome["bytes"].as_str().unwrap()).unwrap();
    let ty = rusts.message_type();
    if bytes != rusts.encode_to_vec() {
        // A JavaScript number need not keep the bits of a NaN.
        assert!(text.contains("\"NaN\""), "{case}\n{outcome}");
        assert_eq!(bytes.len(), rusts.encode_to_vec().len(), "{case}");
        assert_eq!(ty.decode(&bytes).unwrap().to_json(), rusts.to_json(), "{case}");
    }
    let expected = rusts.to_json();
    assert!(is_same_json(&serde_json::from_str(text).unwrap(), &expected), "{text}\n{expected}");
    assert_eq!(ty.parse_json(text).unwrap().to_json(), expected);
    let broken = rusts.validate().err().map(|error| error.to_string());
    assert_eq!(
        outcome["broken"].as_str().map(comparable),
        broken.as_deref().map(comparable),
        "{case}"
    );
}

fn assert_agrees(full: &Descriptor, count: usize) {
    let descriptor = client_profile(full);
    let model = Model::new(&descriptor);
    let codec = XmldefBodyCodec::new(&DescriptorRegistry::new(descriptor.clone()).unwrap());
    let mut cases = Vec::new();
    for body in model.structs() {
        let is_shared =
            model.method_struct(body.ty.type_id).is_some_and(|found| !found.entity.is_native);
        if !body.definition.wrapper && !is_shared {
            let ty = codec.message_type(&body.ty.full_name).unwrap();
            cases.extend(
                inputs(&descriptor, &ty, count).into_iter().map(|input| (ty.clone(), input)),
            );
        }
    }
    assert!(!cases.is_empty());

    let project = Project::new(&[]);
    project.generate("schema", full);
    let mut described = Vec::new();
    for (ty, input) in &cases {
        described.push(match input {
            Input::Bytes(bytes) => json!({ "name": ty.full_name(), "bytes": hex::encode(bytes) }),
            Input::Json(text) => json!({ "name": ty.full_name(), "json": text }),
        });
    }
    write(&project.path("cases.json"), json!(described).to_string());
    let output = run(project.node("messages/agreement.ts").arg("cases.json"));
    let outcomes: Vec<Value> = serde_json::from_str(&output).unwrap();
    assert_eq!(outcomes.len(), cases.len());

    for (((ty, input), case), outcome) in cases.iter().zip(&described).zip(&outcomes) {
        let error = outcome["error"].as_str();
        match input {
            Input::Bytes(bytes) => match ty.decode(bytes) {
                Ok(rusts) => assert_same_value(outcome, &rusts, case),
                Err(rusts) => {
                    let rusts = rusts.to_string();
                    assert_eq!(error.map(comparable), Some(comparable(&rusts)), "{case}");
                }
            },
            Input::Json(text) => match ty.parse_json(text) {
                Ok(rusts) => assert_same_value(outcome, &rusts, case),
                Err(rusts) => assert!(error.is_some(), "{case}\n{rusts}"),
            },
        }
    }
}

#[test]
#[ignore = "needs Node, and the tools in XMLDEF_NODE_MODULES"]
fn every_kind_of_field_and_rule_agrees_with_rust() {
    let schema = Schema::copy_of("features");
    for name in [r#"name="Guild""#, r#"name="Needs""#] {
        schema.edit("rules.xml", name, &format!(r#"{name} expose="client""#));
    }
    assert_agrees(&schema.descriptor(), 120);
}

#[test]
#[ignore = "needs Node, and the tools in XMLDEF_NODE_MODULES"]
fn awkward_names_and_the_types_of_entities_agree_with_rust() {
    for name in ["awkward", "guild", "keep", "mixed"] {
        assert_agrees(&test_schema(name), 20);
    }
    for name in ["bigworld/manifest.xml", "kbengine/manifest.xml", "language/manifest.xml"] {
        let path = repository().join("tests/golden/schemas").join(name);
        assert_agrees(&xmldef_build::load(path).unwrap().descriptor, 20);
    }
    assert_agrees(&names::schema(), 20);
}

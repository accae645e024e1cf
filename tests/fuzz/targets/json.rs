//! A message's JSON, which the generated types and the dynamic codec must read alike.
#![no_main]

use std::sync::LazyLock;

use features::{DESCRIPTOR, base, shapes};
use serde::Serialize;
use serde::de::DeserializeOwned;
use xmldef_fuzz::pick;
use xmldef_fuzz::samples::Sampler;
use xmldef_rt::Message;
use xmldef_rt::dynamic::XmldefBodyCodec;

#[allow(dead_code)]
mod features {
    xmldef_macros::include_xmldef!("../schemas/features/manifest.xml", serde);
}

static CODEC: LazyLock<XmldefBodyCodec> = LazyLock::new(|| xmldef_fuzz::codec(DESCRIPTOR));

/// A type of message, and its check.
type Root = (&'static str, fn(&str));

const fn root<M: Message + Serialize + DeserializeOwned>() -> Root {
    (M::FULL_NAME, check_as::<M>)
}

const ROOTS: [Root; 8] = [
    root::<base::Scalars>(),
    root::<base::Lists>(),
    root::<base::Defaults>(),
    root::<shapes::Optionals>(),
    root::<shapes::Containers>(),
    root::<shapes::Event>(),
    root::<shapes::Tree>(),
    root::<shapes::Relay>(),
];

fn check_as<M: Message + Serialize + DeserializeOwned>(text: &str) {
    let ty = CODEC.message_type(M::FULL_NAME).unwrap();
    match (serde_json::from_str::<M>(text), ty.parse_json(text)) {
        (Ok(typed), Ok(dynamic)) => {
            let bytes = typed.encode_to_vec();
            assert_eq!(dynamic.encode_to_vec(), bytes);
            let written = serde_json::to_string(&typed).unwrap();
            assert_eq!(ty.parse_json(&written).unwrap().encode_to_vec(), bytes);
            assert_eq!(ty.read_json(&dynamic.to_json()).unwrap().encode_to_vec(), bytes);
        }
        (Ok(_), Err(error)) => panic!("only the dynamic codec refuses: {error}"),
        (Err(error), Ok(_)) => panic!("only the generated type refuses: {error}"),
        (Err(_), Err(_)) => {}
    }
}

fn check(input: &[u8]) {
    if let [root, text @ ..] = input
        && let Ok(text) = str::from_utf8(text)
        // The dynamic codec alone writes such keys, and takes them back.
        && !text.contains("__xmldef_")
    {
        let (_, check) = pick(&ROOTS, *root);
        check(text);
    }
}

/// One field in each.
fn seeds() -> Vec<String> {
    let mut seeds = Vec::new();
    for (root, (full_name, _)) in ('@'..).zip(ROOTS) {
        for seed in 0..8 {
            let bytes = Sampler::new(CODEC.registry().descriptor(), seed, 24).message(full_name);
            let json = CODEC.message_type(full_name).unwrap().decode(&bytes).unwrap().to_json();
            for (name, value) in json.as_object().unwrap() {
                seeds.push(format!("{root} {{\"{name}\":{value}}}"));
            }
        }
    }
    seeds
}

xmldef_fuzz::text_target! {
    seeds: seeds(),
    sources: ["xmldef-rt/src/serde", "xmldef-rt/src/dynamic/json"],
    check: check,
}

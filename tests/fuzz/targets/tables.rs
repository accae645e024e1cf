//! Bytes to Lua tables, and any tables to bytes and to the JSON of shared data.
#![no_main]

use std::sync::LazyLock;

use xmldef_fuzz::samples::Sampler;
use xmldef_fuzz::{pick, seeds};
use xmldef_rt::__private::fuzzing;
use xmldef_rt::Limits;
use xmldef_rt::dynamic::{MessageType, XmldefBodyCodec};
use xmldef_rt::lua::mlua::{Function, Lua, Value};
use xmldef_rt::lua::{decode_table, encode_table};

#[allow(dead_code)]
mod features {
    xmldef_macros::include_xmldef!("../schemas/features/manifest.xml");
}

const ROOTS: [&str; 9] = [
    "base.Scalars",
    "base.Lists",
    "base.Defaults",
    "shapes.Optionals",
    "shapes.Containers",
    "shapes.Event",
    "shapes.Tree",
    "shapes.Relay",
    "rules.Guild",
];

const SOURCE: &str = "
    local bytes, message = ...
    local holder = { message }
    edits.start(bytes, holder)
    while edits.are_left() do pcall(edits.make, holder, 1) end
    return holder[1]
";

static CODEC: LazyLock<XmldefBodyCodec> =
    LazyLock::new(|| xmldef_fuzz::codec(features::DESCRIPTOR));
static LUA: LazyLock<Lua> = LazyLock::new(Lua::new);
static EDIT: LazyLock<Function> = LazyLock::new(|| {
    xmldef_fuzz::lua::add_edits(&LUA, CODEC.registry().descriptor()).unwrap();
    LUA.load(SOURCE).into_function().unwrap()
});

/// The table of `bytes`, if the dynamic codec takes them too. It encodes as that codec's message does.
fn table_of(ty: &MessageType, bytes: &[u8]) -> Option<Value> {
    let table = decode_table(&LUA, ty, bytes, Limits::DEFAULT);
    let message = ty.decode(bytes);
    assert_eq!(table.is_ok(), message.is_ok(), "{table:?} {message:?}");
    let table = table.ok()?;
    let message = message.ok()?;
    let encoded = encode_table(ty, &table).unwrap();
    if encoded != message.encode_to_vec() {
        // Lua holds a float as a double, which may quiet a NaN.
        let json = message.to_json();
        assert_eq!(ty.decode(&encoded).unwrap().to_json(), json);
        assert!(json.to_string().contains("NaN"));
    }
    Some(table)
}

fn add_seeds() {
    let descriptor = CODEC.registry().descriptor();
    let words = xmldef_fuzz::lua::words(descriptor).len() as u8;
    for (root, full_name) in (0..).zip(ROOTS) {
        for seed in 0..8 {
            let bytes = Sampler::new(descriptor, seed, 32).message(full_name);
            seeds::add(&[&[root, 0], &*bytes].concat());
        }
        // Each field becomes a list of one number.
        for word in 0..words {
            seeds::add(&[root, 8, 1, 3, word, 0, 7, 1, 1, 1]);
        }
    }
}

libfuzzer_sys::fuzz_target!(init: add_seeds(), |input: &[u8]| {
    let [root, edits_len, rest @ ..] = input else { return };
    let Some((edits, bytes)) = rest.split_at_checked(usize::from(edits_len % 48)) else { return };
    let ty = CODEC.message_type(pick::<&str>(&ROOTS, *root)).unwrap();
    let Some(table) = table_of(&ty, bytes) else { return };
    if edits.is_empty() {
        return;
    }
    let edited: Value = EDIT.call((LUA.create_string(edits).unwrap(), table)).unwrap();
    if *root >= 224 {
        fuzzing::shared_value(&LUA, &edited);
    } else if let Ok(encoded) = encode_table(&ty, &edited) {
        assert_eq!(ty.decode(&encoded).unwrap().encode_to_vec(), encoded);
    }
});

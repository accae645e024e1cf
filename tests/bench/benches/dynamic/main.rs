//! The dynamic codec and the Lua bridge beside prost-reflect.

#[path = "../shared/mod.rs"]
mod shared;

use std::hint::black_box;

use prost::Message as _;
use prost_reflect::{DescriptorPool, DynamicMessage};
use xmldef_rt::Limits;
use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};
use xmldef_rt::lua::{decode_table, encode_table, mlua::Lua};

use shared::data::Encoded;
use shared::timing::{Pass, geometric_mean, interleaved};

const ROUNDS_IN_A_RUN: usize = 3;

fn main() {
    println!("prost-reflect's time as a multiple of xmldef's:\n");
    println!("| workload | encode | decode | decode to Lua |\n|---|--:|--:|--:|");
    let mut rows = Vec::new();
    macro_rules! measure {
        ($name:literal, $message:ident, $encoded:ident) => {
            rows.push(print_row($name, leads(stringify!($message), &$encoded)))
        };
    }
    shared::for_each_workload!(measure);
    let column = |at: usize| Vec::from_iter(rows.iter().map(|row| row[at]));
    print_row("geometric mean", [0, 1, 2].map(|at| geometric_mean(&column(at))));
}

fn print_row(name: &str, leads: [f64; 3]) -> [f64; 3] {
    println!("| {name} | {:.2} | {:.2} | {:.2} |", leads[0], leads[1], leads[2]);
    leads
}

fn leads(message: &str, encoded: &Encoded) -> [f64; 3] {
    let pool =
        DescriptorPool::decode(&include_bytes!(concat!(env!("OUT_DIR"), "/workloads.binpb"))[..])
            .unwrap();
    let theirs = pool.get_message_by_name(&format!("bench.workloads.{message}")).unwrap();
    let codec =
        XmldefBodyCodec::new(&DescriptorRegistry::from_bytes(shared::schema::DESCRIPTOR).unwrap());
    let ours = codec.message_type(&format!("workloads.{message}")).unwrap();
    let lua = Lua::new();

    let decode_theirs = |bytes| DynamicMessage::decode(theirs.clone(), bytes).unwrap();
    let decode_ours = |bytes| ours.decode(bytes).unwrap();
    let decode_lua = |bytes| decode_table(&lua, &ours, bytes, Limits::DEFAULT).unwrap();
    for bytes in encoded.iter() {
        assert_eq!(decode_ours(bytes).encode_to_vec(), bytes);
        assert_eq!(encode_table(&ours, &decode_lua(bytes)).unwrap(), bytes);
        assert_eq!(decode_theirs(bytes).encoded_len(), bytes.len());
    }

    let count = encoded.iter().len();
    let mut passes = [
        decoding(encoded, decode_theirs),
        decoding(encoded, decode_ours),
        decoding(encoded, decode_lua),
    ];
    let decode = interleaved(&mut passes, count, ROUNDS_IN_A_RUN);
    let mut passes = [
        encoding(encoded.iter().map(decode_theirs).collect(), |message, buffer| {
            message.encode_raw(buffer)
        }),
        encoding(encoded.iter().map(decode_ours).collect(), |message, buffer| {
            message.encode(buffer)
        }),
    ];
    let encode = interleaved(&mut passes, count, ROUNDS_IN_A_RUN);
    [encode[0] / encode[1], decode[0] / decode[1], decode[0] / decode[2]]
}

fn decoding<'a, T>(encoded: &'a Encoded, decode: impl Fn(&'a [u8]) -> T + 'a) -> Pass<'a> {
    Box::new(move || {
        for bytes in encoded.iter() {
            drop(black_box(decode(black_box(bytes))));
        }
    })
}

fn encoding<T: 'static>(messages: Vec<T>, encode: fn(&T, &mut Vec<u8>)) -> Pass<'static> {
    let mut buffer = Vec::new();
    Box::new(move || {
        for message in &messages {
            buffer.clear();
            encode(black_box(message), &mut buffer);
            black_box(&buffer);
        }
    })
}

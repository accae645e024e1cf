//! The dynamic codec and the Lua bridge beside prost-reflect.

#[path = "../shared/mod.rs"]
mod shared;

use std::hint::black_box;

use prost::Message as _;
use prost_reflect::{DescriptorPool, DynamicMessage};
use xmldef_rt::Limits;
use xmldef_rt::dynamic::{DescriptorRegistry, MessageType, XmldefBodyCodec};
use xmldef_rt::lua::{decode_table, encode_table, mlua::Lua};

use shared::data::Encoded;
use shared::timing::{Pass, geometric_mean, interleaved};

const ROUNDS_IN_A_RUN: usize = 3;

fn main() {
    println!("prost-reflect's time as a multiple of xmldef's:\n");
    println!("| workload | encode | decode | decode to Lua |\n|---|--:|--:|--:|");
    let mut rows = Vec::new();
    macro_rules! measure {
        ($name:literal, $module:ident::$message:ident, $encoded:ident) => {
            rows.push(print_row($name, leads(stringify!($message), &$encoded)))
        };
    }
    shared::for_each_workload!(measure);
    let column = |at: usize| Vec::from_iter(rows.iter().map(|row| row[at]));
    print_row("geometric mean", [0, 1, 2].map(|at| geometric_mean(&column(at))));

    println!("\nNanoseconds for one message as a Lua table:\n");
    println!("| workload | encode_table | decode_table |\n|---|--:|--:|");
    macro_rules! measure_tables {
        ($name:literal, $module:ident::$message:ident, $encoded:ident) => {
            let [encode, decode] = table_times(stringify!($message), &$encoded);
            println!("| {} | {encode:.0} | {decode:.0} |", $name);
        };
    }
    shared::for_each_workload!(measure_tables);
}

fn message_type(message: &str) -> MessageType {
    let registry = DescriptorRegistry::from_bytes(shared::schema::DESCRIPTOR).unwrap();
    XmldefBodyCodec::new(&registry).message_type(&format!("workloads.{message}")).unwrap()
}

/// The times of `encode_table` and of `decode_table`.
fn table_times(message: &str, encoded: &Encoded) -> [f64; 2] {
    let ty = message_type(message);
    let lua = Lua::new();
    let decode = |bytes| decode_table(&lua, &ty, bytes, Limits::DEFAULT).unwrap();
    let count = encoded.iter().len();
    let decode_time = interleaved(&mut [decoding(encoded, decode)], count, ROUNDS_IN_A_RUN)[0];

    // These come after decoding, whose garbage collector would have to walk them.
    let tables: Vec<_> = encoded.iter().map(decode).collect();
    let encode: Pass<'_> = Box::new(|| {
        for table in &tables {
            black_box(encode_table(&ty, black_box(table)).unwrap());
        }
    });
    [interleaved(&mut [encode], count, ROUNDS_IN_A_RUN)[0], decode_time]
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
    let ours = message_type(message);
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

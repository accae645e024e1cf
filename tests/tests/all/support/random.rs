//! Seeded random messages, written from the descriptor with prost's primitives and not ours.

use fastrand::Rng;
use prost::encoding::{WireType, encode_key, encode_varint};
use xmldef_rt::descriptor::index::{Shape, TypeIndex};
use xmldef_rt::descriptor::{Descriptor, Field, ScalarKind, Struct};

use super::delimited;

const MAX_DEPTH: usize = 4;

pub struct Messages<'a> {
    index: TypeIndex<'a>,
    root: u32,
    rng: Rng,
    /// Whether to use all the freedom that the format gives an encoder.
    is_unruly: bool,
}

impl<'a> Messages<'a> {
    pub fn new(descriptor: &'a Descriptor, full_name: &str, seed: u64) -> Self {
        let root = descriptor.types.iter().find(|ty| ty.full_name == full_name).unwrap().type_id;
        Self {
            index: TypeIndex::new(&descriptor.types),
            root,
            rng: Rng::with_seed(seed),
            is_unruly: false,
        }
    }

    /// For [`property`](Self::property) alone.
    pub fn of_properties(descriptor: &'a Descriptor, seed: u64) -> Self {
        let index = TypeIndex::new(&descriptor.types);
        let rng = Rng::with_seed(seed);
        Self { index, root: 0, rng, is_unruly: false }
    }

    /// A value of an entity's property.
    pub fn property(&mut self, field: &'a Field) -> Vec<u8> {
        let shape = self.index.shape(&field.type_ref);
        if !field.optional {
            return self.field(1, shape, 0);
        }
        if self.rng.bool() { self.single(1, shape, 0) } else { Vec::new() }
    }

    /// Valid bytes. Half the time fields repeat, come in any order, or are unknown.
    pub fn valid(&mut self) -> Vec<u8> {
        self.is_unruly = self.rng.bool();
        let Shape::Struct(_, root) = self.index.named_shape(self.root) else {
            panic!("not a struct")
        };
        self.message(root, 0)
    }

    /// Valid bytes with a few changed, added or cut out.
    pub fn mutated(&mut self) -> Vec<u8> {
        let mut bytes = self.valid();
        for _ in 0..self.rng.usize(1..=2) {
            // A spare byte at the end, so that there is always one to change.
            bytes.push(0);
            let at = self.rng.usize(..bytes.len());
            match self.rng.u8(..8) {
                0 => bytes.truncate(at + 1),
                1 => bytes.insert(at, self.rng.u8(..)),
                2 => drop(bytes.remove(at)),
                3 => bytes[at] = self.rng.u8(..),
                _ => bytes[at] ^= 1 << self.rng.u8(..8),
            }
            bytes.pop();
        }
        bytes
    }

    fn message(&mut self, definition: &'a Struct, depth: usize) -> Vec<u8> {
        let mut fields = Vec::new();
        for field in definition.fields.iter().filter(|_| depth < MAX_DEPTH) {
            for _ in 0..self.rng.usize(..=1 + usize::from(self.is_unruly)) {
                let shape = self.index.shape(&field.type_ref);
                if field.optional || field.oneof.is_some() {
                    fields.push(self.single(field.field_id, shape, depth));
                } else {
                    fields.push(self.field(field.field_id, shape, depth));
                }
            }
        }
        if self.is_unruly {
            let unknown: [&[u8]; 3] =
                [b"\xc0\x3e\x96\x01", b"\xc2\x3e\x02hi", b"\xc3\x3e\x0d1234\xc4\x3e"];
            fields.extend(unknown.get(self.rng.usize(..6)).map(|bytes| bytes.to_vec()));
            self.rng.shuffle(&mut fields);
        }
        fields.concat()
    }

    fn field(&mut self, id: u32, shape: Shape<'a>, depth: usize) -> Vec<u8> {
        match shape {
            Shape::List(item) => {
                let item = self.index.shape(item);
                if item.is_packable() && !(self.is_unruly && self.rng.bool()) {
                    let count = if self.rng.u8(..10) == 0 {
                        self.rng.usize(..120)
                    } else {
                        self.rng.usize(..8)
                    };
                    let run: Vec<_> = (0..count).flat_map(|_| self.number(item).1).collect();
                    return delimited(id, &run);
                }
                (0..self.rng.usize(..4)).flat_map(|_| self.single(id, item, depth)).collect()
            }
            Shape::Map(key, value) => (0..self.rng.usize(..4))
                .flat_map(|_| {
                    let key = self.index.shape(key);
                    let value = self.index.shape(value);
                    let mut parts = vec![self.single(1, key, depth), self.single(2, value, depth)];
                    if self.is_unruly {
                        self.rng.shuffle(&mut parts);
                        parts.truncate(self.rng.usize(..5));
                    }
                    delimited(id, &parts.concat())
                })
                .collect(),
            _ => self.single(id, shape, depth),
        }
    }

    fn single(&mut self, id: u32, shape: Shape<'a>, depth: usize) -> Vec<u8> {
        let len = if self.rng.u8(..20) == 0 { self.rng.usize(..200) } else { self.rng.usize(..14) };
        let body = match shape {
            Shape::Struct(_, definition) => self.message(definition, depth + 1),
            Shape::List(_) | Shape::Map(..) => self.field(1, shape, depth),
            Shape::Scalar(ScalarKind::Bytes | ScalarKind::ByteString) => {
                (0..len).map(|_| self.rng.u8(..)).collect()
            }
            Shape::Scalar(ScalarKind::String) => {
                let last = self.rng.choice(['z', '\u{7ff}', '\u{ffff}', char::MAX]).unwrap();
                (0..len).map(|_| self.rng.char('\0'..=last)).collect::<String>().into_bytes()
            }
            _ => {
                let (wire_type, value) = self.number(shape);
                let mut bytes = Vec::new();
                encode_key(id, wire_type, &mut bytes);
                return [bytes, value].concat();
            }
        };
        delimited(id, &body)
    }

    fn number(&mut self, shape: Shape<'a>) -> (WireType, Vec<u8>) {
        use ScalarKind::*;
        let bits = self.rng.u64(..).checked_shr(self.rng.u32(..72)).unwrap_or(0);
        let raw = match shape {
            Shape::Scalar(Float) => {
                return (WireType::ThirtyTwoBit, (self.float() as f32).to_le_bytes().into());
            }
            Shape::Scalar(Double) => {
                return (WireType::SixtyFourBit, self.float().to_le_bytes().into());
            }
            Shape::Scalar(Fixed32 | SFixed32) => {
                return (WireType::ThirtyTwoBit, (bits as u32).to_le_bytes().into());
            }
            Shape::Scalar(Fixed64 | SFixed64) => {
                return (WireType::SixtyFourBit, bits.to_le_bytes().into());
            }
            Shape::Scalar(Bool) => bits & 1,
            Shape::Scalar(Int8 | UInt8) => bits & 0xff,
            Shape::Scalar(Int16 | UInt16) => bits & 0xffff,
            Shape::Scalar(UInt32 | SInt32) => bits & 0xffff_ffff,
            Shape::Scalar(Int32) => bits as i32 as u64,
            Shape::Enum(_, items) if items.closed || self.rng.bool() => {
                self.rng.choice(&items.values).unwrap().value as u64
            }
            Shape::Enum(..) => bits as i32 as u64,
            _ => bits,
        };
        let mut bytes = Vec::new();
        encode_varint(raw, &mut bytes);
        (WireType::Varint, bytes)
    }

    fn float(&mut self) -> f64 {
        let special = [0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, f32::MAX.into(), 1e-40];
        special.get(self.rng.usize(..20)).copied().unwrap_or_else(|| (self.rng.f64() - 0.5) * 1e4)
    }
}

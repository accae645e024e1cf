//! Random messages in the form that encoders write, for which decoders have their quickest ways.
//!
//! Changed bytes would seldom find a long list whose items have every field.

use fastrand::Rng;
use xmldef_rt::descriptor::index::{Shape, TypeIndex};
use xmldef_rt::descriptor::{Descriptor, Field, ScalarKind};

const VARINT: u64 = 0;
const EIGHT_BYTES: u64 = 1;
const DELIMITED: u64 = 2;
const FOUR_BYTES: u64 = 5;

pub struct Sampler<'a> {
    descriptor: &'a Descriptor,
    index: TypeIndex<'a>,
    rng: Rng,
    /// Out of 100 fields, how many are there.
    density: u8,
    /// The most bits in a varint.
    max_bits: u32,
    /// About how many bytes it may still write.
    room: usize,
}

impl<'a> Sampler<'a> {
    pub fn new(descriptor: &'a Descriptor, seed: u64, room: usize) -> Self {
        let mut rng = Rng::with_seed(seed);
        let density = rng.choice([10, 50, 90, 98, 100, 100]).unwrap();
        let max_bits = rng.choice([7, 14, 32, 64]).unwrap();
        Self { descriptor, index: TypeIndex::new(&descriptor.types), rng, density, max_bits, room }
    }

    pub fn message(&mut self, full_name: &str) -> Vec<u8> {
        let ty = self.descriptor.types.iter().find(|ty| ty.full_name == full_name).unwrap();
        let Shape::Struct(_, definition) = self.index.named_shape(ty.type_id) else {
            panic!("{full_name} is no struct")
        };
        self.fields(&definition.fields)
    }

    /// The value of an entity's property.
    pub fn property(&mut self, field: &'a Field) -> Vec<u8> {
        let shape = self.index.shape(&field.type_ref);
        if field.optional { self.single(1, shape) } else { self.field(1, shape) }
    }

    fn fields(&mut self, fields: &'a [Field]) -> Vec<u8> {
        // In any order, so that the first lists do not take all the room.
        let mut order = Vec::from_iter(0..fields.len());
        self.rng.shuffle(&mut order);
        let mut written = vec![Vec::new(); fields.len()];
        for at in order {
            let field = &fields[at];
            let shape = self.index.shape(&field.type_ref);
            if self.rng.u8(..100) >= self.density {
                continue;
            }
            if !field.optional && field.oneof.is_none() {
                written[at] = self.field(field.field_id, shape);
            } else if self.room > 0 {
                written[at] = self.single(field.field_id, shape);
            }
        }
        written.concat()
    }

    fn field(&mut self, id: u32, shape: Shape<'a>) -> Vec<u8> {
        let (Shape::List(item) | Shape::Map(_, item)) = shape else {
            return self.single(id, shape);
        };
        let item = self.index.shape(item);
        let mut bytes = Vec::new();
        let mut packed = Vec::new();
        for _ in 0..self.len() {
            if self.room == 0 {
                break;
            }
            if let Shape::Map(key, _) = shape {
                let entry = [self.single(1, self.index.shape(key)), self.single(2, item)].concat();
                bytes.extend(self.delimited(id, &entry));
            } else if item.is_packable() {
                packed.extend(self.number(item).1);
            } else {
                bytes.extend(self.single(id, item));
            }
        }
        if packed.is_empty() { bytes } else { self.delimited(id, &packed) }
    }

    fn single(&mut self, id: u32, shape: Shape<'a>) -> Vec<u8> {
        self.room = self.room.saturating_sub(2);
        let body = match shape {
            Shape::Struct(_, definition) => self.fields(&definition.fields),
            Shape::List(_) | Shape::Map(..) => self.field(1, shape),
            Shape::Scalar(ScalarKind::String | ScalarKind::Bytes | ScalarKind::ByteString) => {
                let last = self.rng.choice(['z', 'z', '\u{7ff}', char::MAX]).unwrap();
                let len = self.len().min(self.room);
                let text = String::from_iter((0..len).map(|_| self.rng.char('\0'..=last)));
                self.room = self.room.saturating_sub(text.len());
                text.into_bytes()
            }
            _ => {
                let (wire_type, value) = self.number(shape);
                return [varint(u64::from(id) << 3 | wire_type), value].concat();
            }
        };
        self.delimited(id, &body)
    }

    fn number(&mut self, shape: Shape<'a>) -> (u64, Vec<u8>) {
        use ScalarKind::*;

        let bits = self.rng.u64(..);
        let magnitude = bits >> (64 - self.rng.u32(1..=self.max_bits));
        let is_negative = self.max_bits > 7 && self.rng.u8(..4) == 0;
        let signed = if is_negative { !magnitude } else { magnitude };
        let (wire_type, bytes) = match shape {
            Shape::Scalar(Float | Fixed32 | SFixed32) => {
                (FOUR_BYTES, bits.to_le_bytes()[..4].into())
            }
            Shape::Scalar(Double | Fixed64 | SFixed64) => (EIGHT_BYTES, bits.to_le_bytes().into()),
            Shape::Scalar(Bool) => (VARINT, vec![u8::from(self.rng.u8(..100) < self.density)]),
            Shape::Scalar(Int32) => (VARINT, varint(signed as i32 as u64)),
            Shape::Scalar(Int64) => (VARINT, varint(signed)),
            Shape::Scalar(Int8 | UInt8) => (VARINT, varint(magnitude & 0xff)),
            Shape::Scalar(Int16 | UInt16) => (VARINT, varint(magnitude & 0xffff)),
            Shape::Scalar(UInt32 | SInt32) => (VARINT, varint(magnitude & 0xffff_ffff)),
            Shape::Enum(_, items) => {
                (VARINT, varint(self.rng.choice(&items.values).unwrap().value as u64))
            }
            _ => (VARINT, varint(magnitude)),
        };
        self.room = self.room.saturating_sub(bytes.len());
        (wire_type, bytes)
    }

    fn len(&mut self) -> usize {
        let most = self.rng.choice([2, 4, 9, 18, 70]).unwrap();
        self.rng.usize(..=most)
    }

    fn delimited(&self, id: u32, body: &[u8]) -> Vec<u8> {
        [&varint(u64::from(id) << 3 | DELIMITED), &varint(body.len() as u64), body].concat()
    }
}

fn varint(mut number: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}

//! Bools, integers, floats and enums, all held as the bits that go on the wire.

use std::sync::Arc;

use super::items::Items;
use crate::base::DecodeErrorKind as Kind;
use crate::codec::{self, Int8, Int16, UInt8, UInt16, Varint};
use crate::descriptor::{ScalarKind, resolved};
use crate::wire::{Input, Output, Piece, VarintKind, WireType};

/// How the bits of one numeric type are read, written and understood.
#[derive(Clone, Debug)]
pub(crate) struct Number {
    /// The scalar type, which for an enum is `int32`.
    pub kind: ScalarKind,
    pub wire_type: WireType,
    pub items: Option<Arc<Items>>,
}

impl Number {
    pub fn scalar(kind: ScalarKind) -> Self {
        let wire_type = match resolved::WireType::of(kind) {
            resolved::WireType::Varint => WireType::Varint,
            resolved::WireType::Fixed32 => WireType::Fixed32,
            resolved::WireType::Fixed64 => WireType::Fixed64,
            resolved::WireType::Delimited => unreachable!("text and bytes are no numbers"),
        };
        Self { kind, wire_type, items: None }
    }

    pub fn enumeration(items: Arc<Items>) -> Self {
        Self { items: Some(items), ..Self::scalar(ScalarKind::Int32) }
    }

    pub fn default_bits(&self) -> u64 {
        self.items.as_ref().map_or(0, |items| items.definition.default_number() as u64)
    }

    #[inline(always)]
    pub fn read(&self, input: &mut Input<'_>) -> Result<u64, Kind> {
        match self.wire_type {
            WireType::Fixed32 => Ok(u32::from_le_bytes(input.array()?).into()),
            WireType::Fixed64 => Ok(u64::from_le_bytes(input.array()?)),
            _ => self.canonical(input.varint()?),
        }
    }

    /// The bits as the generated code would write them back.
    #[inline(always)]
    pub fn canonical(&self, raw: u64) -> Result<u64, Kind> {
        fn checked<V: Varint>(raw: u64) -> Result<u64, Kind> {
            V::from_wire(raw).map(V::to_wire)
        }
        use ScalarKind::{Double, Fixed32, Fixed64, Float, Int64, SFixed32, SFixed64, UInt64};
        match self.kind {
            ScalarKind::Bool => Ok((raw != 0).into()),
            ScalarKind::UInt32 | ScalarKind::SInt32 => Ok((raw as u32).into()),
            ScalarKind::Int32 => match &self.items {
                Some(items) if items.definition.closed && items.position(raw).is_none() => {
                    Err(Kind::UnknownEnumValue(raw as i32))
                }
                _ => Ok(raw as i32 as u64),
            },
            ScalarKind::Int8 => checked::<Int8>(raw),
            ScalarKind::Int16 => checked::<Int16>(raw),
            ScalarKind::UInt8 => checked::<UInt8>(raw),
            ScalarKind::UInt16 => checked::<UInt16>(raw),
            Int64 | UInt64 | ScalarKind::SInt64 => Ok(raw),
            Fixed32 | Fixed64 | SFixed32 | SFixed64 | Float | Double => Ok(raw),
            ScalarKind::String | ScalarKind::Bytes | ScalarKind::ByteString => Ok(raw),
        }
    }

    /// Writes `tag` and the bits, unless they are zero and not to be kept.
    #[inline(always)]
    pub fn write(&self, tag: Option<Piece>, bits: u64, keep: bool, output: &mut Output<'_>) {
        let tag = tag.unwrap_or(Piece::EMPTY);
        let is_kept = keep | (bits != 0);
        output.forget_room();
        match self.wire_type {
            WireType::Fixed32 => output.put([tag, Piece::fixed32(bits as u32)], is_kept),
            WireType::Fixed64 => output.put([tag, Piece::fixed64(bits)], is_kept),
            _ => output.put_varint(tag, bits, VarintKind::ANY, keep),
        }
        output.forget_room();
    }

    /// The value of a bool, an integer or an enum.
    #[inline(always)]
    pub fn integer(&self, bits: u64) -> i128 {
        use ScalarKind::*;
        match self.kind {
            Int8 | Int16 | SInt32 | SInt64 => ((bits >> 1) as i64 ^ -(bits as i64 & 1)).into(),
            Int32 | SFixed32 => (bits as i32).into(),
            Int64 | SFixed64 => (bits as i64).into(),
            Bool | UInt8 | UInt16 | UInt32 | UInt64 | Fixed32 | Fixed64 => bits.into(),
            Float | Double | String | Bytes | ByteString => bits.into(),
        }
    }

    /// The inverse of [`integer`](Self::integer), for a value in range.
    pub fn integer_bits(&self, value: i128) -> u64 {
        use ScalarKind::*;
        match self.kind {
            Int8 | Int16 | SInt32 => codec::SInt32::to_wire(value as i32),
            SInt64 => codec::SInt64::to_wire(value as i64),
            SFixed32 => (value as u32).into(),
            Int32 | Int64 | SFixed64 => value as u64,
            Bool | UInt8 | UInt16 | UInt32 | UInt64 | Fixed32 | Fixed64 => value as u64,
            Float | Double | String | Bytes | ByteString => value as u64,
        }
    }

    /// The bits of an integer or an enum's number, or what to say if it does not fit.
    pub fn checked_bits(&self, value: i128) -> Result<u64, String> {
        if !self.kind.integer_range().is_some_and(|range| range.contains(&value)) {
            return Err(format!("{value} is out of range for {}", self.kind.as_str()));
        }
        self.canonical(self.integer_bits(value)).map_err(|kind| kind.to_string())
    }

    /// The value of a float or double. A NaN keeps its payload, which `as` would not promise.
    #[inline(always)]
    pub fn float(&self, bits: u64) -> f64 {
        let narrow = f32::from_bits(bits as u32);
        match self.kind {
            ScalarKind::Double => f64::from_bits(bits),
            _ if narrow.is_nan() => {
                let sign = bits >> 31 << 63;
                // A double's exponent has three more bits, which are all ones in a NaN.
                let exponent_and_payload = 0b111 << 60 | bits << 33 >> 4;
                f64::from_bits(sign | exponent_and_payload)
            }
            _ => narrow.into(),
        }
    }

    /// The inverse of [`float`](Self::float), unless the value is too large.
    pub fn float_bits(&self, value: f64) -> Option<u64> {
        let wide = value.to_bits();
        let narrow = value as f32;
        // The sign, then the low 8 bits of the exponent and the high 23 of the payload.
        let same_nan = wide >> 63 << 31 | wide << 4 >> 33;
        match self.kind {
            ScalarKind::Double => Some(wide),
            _ if value.is_nan() && f32::from_bits(same_nan as u32).is_nan() => Some(same_nan),
            _ if value.is_finite() && !narrow.is_finite() => None,
            _ => Some(narrow.to_bits().into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_integer_type_keeps_its_bounds_and_refuses_what_is_beyond() {
        for kind in ScalarKind::ALL {
            let Some(range) = kind.integer_range() else { continue };
            let number = Number::scalar(*kind);
            for bound in [*range.start(), *range.end()] {
                assert_eq!(number.integer(number.checked_bits(bound).unwrap()), bound, "{kind:?}");
            }
            assert!(number.checked_bits(range.start() - 1).is_err());
            assert!(number.checked_bits(range.end() + 1).is_err());
        }
    }

    #[test]
    fn every_sort_of_float_survives_widening() {
        let float = Number::scalar(ScalarKind::Float);
        for bits in [0, 1, 0x8000_0000, 0x7f80_0000, 0x7f80_0001, 0xffc0_0000, 0xffff_ffff] {
            assert_eq!(float.float(bits).is_nan(), f32::from_bits(bits as u32).is_nan());
            assert_eq!(float.float_bits(float.float(bits)), Some(bits));
        }
        assert_eq!(float.float_bits(1e39), None);
    }
}

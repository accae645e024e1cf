//! Fields that hold a map: one small message for each entry.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::marker::PhantomData;

use super::reader::expect_wire_type;
use super::{Always, Codec, Decoded, Field, Reader};
use crate::error::Located;
use crate::wire::{Output, Tag, WireType};

const KEY: u32 = 1;
const VALUE: u32 = 2;

/// A `BTreeMap` node has room for eleven entries, and holds at least five
/// unless it is the root.
const NODE_ENTRIES: usize = 11;
const MIN_NODE_ENTRIES: usize = 5;
const NODE_OVERHEAD: usize = 32;

/// The most heap that one more entry takes, on average.
pub(crate) fn map_entry_cost<K, V>(map: &BTreeMap<K, V>) -> usize {
    let node = NODE_ENTRIES * (size_of::<K>() + size_of::<V>()) + NODE_OVERHEAD;
    if map.is_empty() { node } else { node / MIN_NODE_ENTRIES }
}

/// A map, written in key order. Of two entries with one key, the last wins.
pub struct Map<K, V>(PhantomData<(K, V)>);

impl<K: Codec<Value: Ord + Debug>, V: Codec> Map<K, V> {
    fn read_entry(map: &mut BTreeMap<K::Value, V::Value>, reader: &mut Reader<'_>) -> Decoded {
        let mut entry = reader.nested()?;
        let (mut key, mut value) = (K::empty(), V::empty());
        if entry.eat::<K>(KEY) {
            K::read(&mut key, &mut entry)?;
        }
        if entry.eat::<V>(VALUE) {
            V::read(&mut value, &mut entry).map_err(|error| error.at(&key))?;
        }
        entry.finish(|tag, entry| match tag.id {
            KEY => Always::<K>::merge(tag.wire_type, &mut key, entry),
            VALUE => {
                Always::<V>::merge(tag.wire_type, &mut value, entry).map_err(|error| error.at(&key))
            }
            _ => entry.skip(tag),
        })?;
        reader.budget.spend(map_entry_cost(map))?;
        map.insert(key, value);
        Ok(())
    }
}

impl<K: Codec<Value: Ord + Debug>, V: Codec> Field for Map<K, V> {
    type Value = BTreeMap<K::Value, V::Value>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn empty() -> Self::Value {
        BTreeMap::new()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(id: u32, map: &Self::Value, output: &mut Output<'_>) {
        for (key, value) in map {
            output.delimited(Tag::new(id, WireType::Delimited), |output| {
                K::write(KEY, key, output);
                V::write(VALUE, value, output);
            });
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(id: u32, map: &mut Self::Value, reader: &mut Reader<'_>) -> Decoded {
        map.clear();
        while reader.input.eat(Tag::new(id, WireType::Delimited)) {
            Self::read_entry(map, reader)?;
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn merge(wire_type: WireType, map: &mut Self::Value, reader: &mut Reader<'_>) -> Decoded {
        expect_wire_type(WireType::Delimited, wire_type)?;
        Self::read_entry(map, reader)
    }
}

//! Fields that hold a map: one small message for each entry.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::marker::PhantomData;

use super::{Allowance, Always, Codec, Decoded, Delimited, Field, Reader, WireForm};
use crate::base::error::Located;
use crate::wire::{Input, Output, Tag, WireType};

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
    fn read_entry(
        contents: Input<'_>,
        map: &mut BTreeMap<K::Value, V::Value>,
        left: Allowance<'_>,
    ) -> Decoded {
        left.budget.check_stack()?;
        let mut entry = Reader::enter(contents, left)?;
        let mut key = K::empty();
        let mut value = V::empty();
        if let Some(raw) = entry.find::<K>(KEY) {
            K::read(raw, &mut key, entry.left)?;
        }
        if let Some(raw) = entry.find::<V>(VALUE) {
            V::read(raw, &mut value, entry.left).map_err(|error| error.at(&key))?;
        }
        entry.finish(|tag, entry| match tag.id {
            KEY => Always::<K>::merge(tag.wire_type, &mut key, entry),
            VALUE => {
                Always::<V>::merge(tag.wire_type, &mut value, entry).map_err(|error| error.at(&key))
            }
            _ => entry.skip(tag),
        })?;
        left.budget.spend(map_entry_cost(map))?;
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
            output.forget_room();
            output.delimited(Tag::new(id, WireType::Delimited), |output| {
                K::write(KEY, key, output);
                V::write(VALUE, value, output);
            });
        }
        output.forget_room();
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(id: u32, map: &mut Self::Value, reader: &mut Reader<'_>) -> Decoded {
        map.clear();
        while let Some(contents) = reader.input.find_delimited(id) {
            Self::read_entry(contents, map, reader.left)?;
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn merge(wire_type: WireType, map: &mut Self::Value, reader: &mut Reader<'_>) -> Decoded {
        Self::read_entry(Delimited::take_as(wire_type, &mut reader.input)?, map, reader.left)
    }
}

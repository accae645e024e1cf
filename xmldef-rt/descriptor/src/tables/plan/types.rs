//! What it takes to get from the old type of a column to its new one.
//!
//! The new catalog gets a struct for each pair of an old and a new one, as each has its own retired
//! keys. A pair is compared once, at the first place where it is met, so a struct may hold itself.

use std::collections::{HashMap, HashSet, VecDeque};
use std::mem::discriminant;
use std::sync::Arc;

use super::members::{Matcher, OldMembers};
use super::renumbering::Numbering;
use super::risk::{Narrowing, PathStep, RiskKind, StoredValues};
use crate::by_name::ByName;
use crate::tables::column::Column;
use crate::tables::stored_enum::StoredEnum;
use crate::tables::stored_type::{Key, StoredStruct, StoredType};

/// The positions of an old and a new struct. One that is added or retired has no counterpart.
type StructPair = (Option<usize>, Option<usize>);

/// How the values of one column change.
#[derive(Default)]
pub(super) struct TypeChange {
    /// Whether some stored values must be written in another way.
    pub rewrites: bool,
    /// Whether some would no longer be loaded as they are.
    pub is_lossy: bool,
}

impl TypeChange {
    /// Ties the keys of `new` to those of `old`, and gives it the keys that only `old` has.
    pub fn new(
        matcher: &mut Matcher,
        old: &Column,
        new: &mut Column,
        place: &str,
        values: &StoredValues,
    ) -> Self {
        let earlier_risks = matcher.risks.len();
        let mut comparer = Comparer {
            matcher,
            old,
            new,
            structs: Vec::new(),
            positions: HashMap::new(),
            pending: VecDeque::new(),
            change: Self::default(),
        };
        let ty = comparer.compare(&old.ty, &new.ty, place, values);
        while let Some((pair, place)) = comparer.pending.pop_front() {
            let at = comparer.positions[&pair];
            comparer.structs[at] = comparer.structure(pair, &place, values);
        }
        let Comparer { structs, change, .. } = comparer;
        new.ty = ty;
        new.structs = structs;
        let structs_to: Arc<[StoredStruct]> = new.structs.as_slice().into();
        for risk in &mut matcher.risks[earlier_risks..] {
            if let Some(StoredValues { narrowing: Some(narrowing), .. }) = &mut risk.values {
                narrowing.column_to = new.ty.clone();
                narrowing.structs_to = structs_to.clone();
            }
        }
        change
    }
}

struct Comparer<'a> {
    matcher: &'a mut Matcher,
    old: &'a Column,
    new: &'a Column,
    /// Those for the new catalog.
    structs: Vec<StoredStruct>,
    positions: HashMap<StructPair, usize>,
    /// The pairs whose fields are still to be compared, with their places.
    pending: VecDeque<(StructPair, String)>,
    change: TypeChange,
}

impl Comparer<'_> {
    /// Returns `new` for the catalog.
    fn compare(
        &mut self,
        old: &StoredType,
        new: &StoredType,
        place: &str,
        values: &StoredValues,
    ) -> StoredType {
        let mut ty = self.compare_insides(old.when_set(), new.when_set(), place, values);
        if new.is_optional() {
            ty = StoredType::Optional(ty.into());
        }
        self.change.rewrites |= discriminant(old) != discriminant(new);
        self.change.rewrites |= discriminant(old.when_set()) != discriminant(new.when_set());
        let loses_null = old.is_nullable() && !new.is_nullable();
        if loses_null || !holds_all(old.when_set(), new.when_set()) {
            let old_name = old.name(self.old.is_native);
            let new_name = new.name(self.new.is_native);
            self.narrow(old, &ty, place, format!("not every {old_name} fits {new_name}"), values);
        }
        ty
    }

    fn compare_insides(
        &mut self,
        old: &StoredType,
        new: &StoredType,
        place: &str,
        values: &StoredValues,
    ) -> StoredType {
        use StoredType::{Dict, Enum, List, Map, Struct};
        let items = format!("{place}[]");
        match (old, new) {
            (List(old_item, _), List(item, size)) => {
                let item = self.compare(old_item, item, &items, &values.inside(PathStep::Items));
                List(item.into(), *size)
            }
            (Map(old_key, old_value), Map(key, value)) => {
                let keys = values.inside(PathStep::MapKeys((**old_key).clone()));
                let key = self.compare(old_key, key, &format!("{place}[key]"), &keys);
                let value = self.compare(old_value, value, &items, &values.inside(PathStep::Items));
                Map(key.into(), value.into())
            }
            (Enum(old_items), Enum(items)) => {
                self.compare_items(old_items, items, place, values);
                new.clone()
            }
            (Struct(old_at), Struct(at)) => {
                Struct(self.position((Some(*old_at), Some(*at)), place))
            }
            (Dict(old_keys, _), Struct(at)) => {
                let structure = self.compare_fields(old_keys, *at, place, values);
                self.structs.push(structure);
                Struct(self.structs.len() - 1)
            }
            (_, Dict(keys, is_nullable)) if let Some(old_keys) = old.keys(&self.old.structs) => {
                Dict(self.compare_keys(old_keys, keys, false, place, values), *is_nullable)
            }
            _ => self.copy_new(new),
        }
    }

    fn narrow(
        &mut self,
        old: &StoredType,
        new: &StoredType,
        place: &str,
        reason: String,
        values: &StoredValues,
    ) {
        self.change.rewrites = true;
        self.change.is_lossy = true;
        let narrowing = Narrowing {
            from: old.clone(),
            to: new.clone(),
            column_to: new.clone(),
            structs_to: Arc::default(),
        };
        let values = StoredValues { narrowing: Some(narrowing), ..values.clone() };
        let is_enum = matches!(new.when_set(), StoredType::Enum(_));
        let is_recast = is_enum || self.old.is_native != self.new.is_native;
        let kind = if is_recast { RiskKind::Recast } else { RiskKind::Narrowed };
        self.matcher.add_risk(kind, place.into(), reason, Some(values));
    }

    fn compare_items(
        &mut self,
        old: &StoredEnum,
        new: &StoredEnum,
        place: &str,
        values: &StoredValues,
    ) {
        let numbering = Numbering::new(numbered_items(old), numbered_items(new));
        for (number, name) in &old.items {
            let new_name = new.name(*number);
            if new_name == Some(name) {
                continue;
            }
            self.change.rewrites = true;
            let values = StoredValues { item: Some((*number, name.clone())), ..values.clone() };
            if let Some(new_name) = new_name {
                if let Some(reason) = numbering.shift(name, new_name) {
                    self.matcher.add_risk(RiskKind::Renumbered, place.into(), reason, Some(values));
                }
            } else if new.is_closed {
                self.change.is_lossy = true;
                let reason =
                    format!("its closed enum has lost `{name}`, which would not be loaded");
                self.matcher.add_risk(RiskKind::Recast, place.into(), reason, Some(values));
            } else if !new.reserved.has(*number, name) {
                let reason = format!(
                    "`{name}` would be loaded as the unrecognized number {number}; to give it up, \
                     write <reserved value=\"{number}\"/>"
                );
                self.matcher.add_risk(RiskKind::Removed, place.into(), reason, Some(values));
            }
        }
    }

    fn position(&mut self, pair: StructPair, place: &str) -> usize {
        *self.positions.entry(pair).or_insert_with(|| {
            self.pending.push_back((pair, place.into()));
            self.structs.push(StoredStruct::default());
            self.structs.len() - 1
        })
    }

    /// A type of the new schema that gets no old values.
    fn copy_new(&mut self, ty: &StoredType) -> StoredType {
        self.copy(ty, |at| (None, Some(at)))
    }

    /// An old type whose values stay as they are.
    fn copy_old(&mut self, ty: &StoredType) -> StoredType {
        self.copy(ty, |at| (Some(at), None))
    }

    fn copy(&mut self, ty: &StoredType, pair_of: fn(usize) -> StructPair) -> StoredType {
        let mut copy = ty.clone();
        copy.visit(&mut |ty| {
            if let StoredType::Struct(at) = ty {
                *at = self.position(pair_of(*at), "");
            }
        });
        copy
    }

    fn structure(&mut self, pair: StructPair, place: &str, values: &StoredValues) -> StoredStruct {
        match pair {
            (Some(old_at), Some(at)) => self.compare_structs(old_at, at, place, values),
            (Some(old_at), None) => {
                let mut copy = StoredStruct { source: None, ..self.old.structs[old_at].clone() };
                for key in &mut copy.keys {
                    key.ty = self.copy_old(&key.ty);
                }
                copy
            }
            (None, Some(at)) => {
                let mut copy = self.new.structs[at].clone();
                for key in &mut copy.keys {
                    key.ty = self.copy_new(&key.ty);
                }
                copy
            }
            (None, None) => StoredStruct::default(),
        }
    }

    fn compare_structs(
        &mut self,
        old_at: usize,
        at: usize,
        place: &str,
        column_values: &StoredValues,
    ) -> StoredStruct {
        let old = &self.old.structs[old_at];
        for key in &self.new.structs[at].keys {
            if key.label.id.is_some_and(|id| old.reserved.has_number(id.cast_signed())) {
                self.matcher.old_retired.insert(format!("{place}.{}", key.name));
            }
        }
        let values = column_values.inside(PathStep::Struct(old_at));
        let structure = self.compare_fields(&old.keys, at, place, &values);
        if let Some(oneof) = joined_oneof(&old.keys, &structure.keys) {
            let ty = StoredType::Struct(self.positions[&(Some(old_at), Some(at))]);
            let reason =
                format!("the oneof `{oneof}` keeps only the last of its fields that are set");
            self.narrow(&StoredType::Struct(old_at), &ty, place, reason, &values);
        }
        StoredStruct { source: Some(old_at), ..structure }
    }

    /// The new struct at `at`, as it continues `old_keys`.
    fn compare_fields(
        &mut self,
        old_keys: &[Key],
        at: usize,
        place: &str,
        values: &StoredValues,
    ) -> StoredStruct {
        let new = &self.new.structs[at];
        let given_up = &mut self.matcher.new_retired;
        for inner in &new.retired_places {
            given_up.insert(format!("{place}{inner}"));
        }
        for label in old_keys.iter().map(|key| &key.label) {
            if new.reserved.has(label.id.unwrap_or(0).cast_signed(), &label.spelling) {
                given_up.insert(format!("{place}.{}", label.spelling));
            }
        }
        let keys = self.compare_keys(old_keys, &new.keys, true, place, values);
        let is_from_dict = old_keys.iter().all(|key| key.label.id.is_none());
        if is_from_dict && let Some(oneof) = joined_oneof(old_keys, &keys) {
            self.change.is_lossy = true;
            let reason =
                format!("the oneof `{oneof}` keeps only the last of its fields that are set");
            self.matcher.add_risk(RiskKind::Narrowed, place.into(), reason, Some(values.clone()));
        }
        StoredStruct { keys, ..new.clone() }
    }

    fn compare_keys(
        &mut self,
        old_keys: &[Key],
        new_keys: &[Key],
        is_native: bool,
        place: &str,
        values: &StoredValues,
    ) -> Vec<Key> {
        let values_of = |at: usize| values.inside(PathStep::Key(old_keys[at].name.clone()));
        let labels = old_keys.iter().map(|key| &key.label).collect();
        let old_members = OldMembers { parent: place, is_native, labels, values: &values_of };
        let new_labels = Vec::from_iter(new_keys.iter().map(|key| &key.label));
        let earlier_out_of_use = self.matcher.out_of_use.len();
        let matches = self.matcher.match_members(&old_members, &new_labels);
        self.change.is_lossy |= self.matcher.out_of_use.len() > earlier_out_of_use;

        let mut keys = Vec::new();
        for (key, (source, label)) in new_keys.iter().zip(matches.new) {
            let Some(at) = source else {
                keys.push(Key { label, ty: self.copy_new(&key.ty), ..key.clone() });
                continue;
            };
            let old = &old_keys[at];
            self.change.rewrites |= key.name != old.name;
            let ty = if key.is_transient {
                self.copy_old(&old.ty)
            } else {
                self.compare(&old.ty, &key.ty, &old_members.place(&label.spelling), &values_of(at))
            };
            keys.push(Key { label, ty, source: Some(old.name.clone()), ..key.clone() });
        }
        let mut names = HashSet::new();
        for key in &keys {
            names.insert(key.name.clone());
        }
        for (at, label) in matches.retired {
            let old = &old_keys[at];
            let mut retired = Key { label, is_transient: false, ..old.clone() };
            retired.ty = self.copy_old(&old.ty);
            retired.source = Some(old.name.clone());
            while !names.insert(retired.name.clone()) {
                retired.name.push('_');
                self.change.rewrites = true;
            }
            keys.push(retired);
        }
        keys
    }
}

fn numbered_items(stored: &StoredEnum) -> impl Iterator<Item = (i64, &str)> {
    stored.items.iter().map(|(number, name)| (i64::from(*number), name.as_str()))
}

/// A oneof of `keys` with two members that a value of `old_keys` could both have.
fn joined_oneof<'a>(old_keys: &[Key], keys: &'a [Key]) -> Option<&'a str> {
    let old_by_name = ByName::new(old_keys, |key| &key.name);
    // By new oneof, the old one of its first member.
    let mut origins = HashMap::new();
    for key in keys.iter().filter(|key| !key.label.is_retired) {
        let (Some(oneof), Some(source)) = (&key.oneof, &key.source) else { continue };
        let origin = &old_by_name.get(source)?.oneof;
        if origins.insert(oneof, origin).is_some_and(|other| other.is_none() || other != origin) {
            return Some(oneof);
        }
    }
    None
}

/// Whether every value of `old` is one of `new`, leaving `null`, items and keys aside.
fn holds_all(old: &StoredType, new: &StoredType) -> bool {
    use StoredType::*;
    const ENUM_NUMBERS: StoredType = Integer(i32::MIN as i64, i32::MAX as u64);
    const ROW_IDS: StoredType = Integer(i64::MIN, i64::MAX as u64);
    let is_within = |min: i64, max: u64, bits: u32| min.unsigned_abs().max(max) <= 1 << bits;
    match (old, new) {
        (Integer(old_min, old_max), Integer(min, max)) => min <= old_min && max >= old_max,
        (Integer(min, max), Float) => is_within(*min, *max, f32::MANTISSA_DIGITS),
        (Integer(min, max), Double) => is_within(*min, *max, f64::MANTISSA_DIGITS),
        (Float, Float | Double) | (Double, Double) | (Text(_), Text(_)) => true,
        (Text(_) | ByteString(_) | Bytes(_), ByteString(_) | Bytes(_)) => true,
        (Bool, Bool | Integer(..)) => true,
        (Bool, Enum(items)) => items.to_json(0).and(items.to_json(1)).is_some(),
        (Integer(..), Enum(items)) => !items.is_closed && holds_all(old, &ENUM_NUMBERS),
        (Enum(old_items), Enum(items)) => old_items.is_closed || !items.is_closed,
        (Enum(items), Integer(min, max)) if items.is_closed => {
            let range = i128::from(*min)..=i128::from(*max);
            items.items.iter().all(|(number, _)| range.contains(&i128::from(*number)))
        }
        (Enum(_), Integer(..)) => holds_all(&ENUM_NUMBERS, new),
        (Integer(..), Row(_)) => holds_all(old, &ROW_IDS),
        (Row(_), Integer(..)) => holds_all(&ROW_IDS, new),
        (Row(old_entity), Row(entity)) => old_entity == entity,
        (List(_, old_size), List(_, size)) => size.is_none() || size == old_size,
        (Dict(..) | Struct(_), Dict(..) | Struct(_)) | (Map(..), Map(..)) => true,
        _ => false,
    }
}

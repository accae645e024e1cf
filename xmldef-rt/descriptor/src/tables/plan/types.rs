//! What it takes to get from the old type of a column to its new one.

use std::mem::discriminant;

use super::members::{Matcher, OldMembers};
use super::risk::{Narrowing, PathStep, RiskKind, StoredValues};
use crate::tables::stored_type::{Key, StoredType};

/// Compares the old and the new type of one column.
pub(super) struct TypeChange<'a> {
    matcher: &'a mut Matcher,
    /// Whether some stored values must be written in another way.
    pub rewrites: bool,
    /// Whether some would no longer be loaded as they are.
    pub is_lossy: bool,
}

impl<'a> TypeChange<'a> {
    pub fn new(matcher: &'a mut Matcher) -> Self {
        Self { matcher, rewrites: false, is_lossy: false }
    }

    /// Ties the keys of `new` to those of `old`, and gives it the keys that only `old` has.
    pub fn compare_column(
        &mut self,
        old: &StoredType,
        new: &mut StoredType,
        place: &str,
        values: &StoredValues,
    ) {
        let earlier_risks = self.matcher.risks.len();
        self.compare(old, new, place, values);
        for risk in &mut self.matcher.risks[earlier_risks..] {
            if let Some(StoredValues { narrowing: Some(narrowing), .. }) = &mut risk.values {
                narrowing.column_to = new.clone();
            }
        }
    }

    fn compare(
        &mut self,
        old: &StoredType,
        new: &mut StoredType,
        place: &str,
        values: &StoredValues,
    ) {
        match (old, &mut *new) {
            (StoredType::List(old_item, _), StoredType::List(item, _)) => {
                let items = values.inside(PathStep::Items);
                self.compare(old_item, item, &format!("{place}[]"), &items);
            }
            (StoredType::Dict(old_keys, _), StoredType::Dict(keys, _)) => {
                self.compare_keys(old_keys, keys, place, values);
            }
            _ => {}
        }
        self.rewrites |= discriminant(old) != discriminant(new);
        if !holds_all(old, new) {
            self.rewrites = true;
            self.is_lossy = true;
            let narrowing =
                Narrowing { from: old.clone(), to: new.clone(), column_to: new.clone() };
            let values = StoredValues { narrowing: Some(narrowing), ..values.clone() };
            let reason = format!("not every {old} fits {new}");
            self.matcher.add_risk(RiskKind::Narrowed, place.into(), reason, Some(values));
        }
    }

    fn compare_keys(
        &mut self,
        old_keys: &[Key],
        keys: &mut Vec<Key>,
        place: &str,
        values: &StoredValues,
    ) {
        let values_of = |at: usize| values.inside(PathStep::Key(old_keys[at].name.clone()));
        let labels = old_keys.iter().map(|key| &key.label).collect();
        let old_members = OldMembers { parent: place, labels, values: &values_of };
        let new_labels = Vec::from_iter(keys.iter().map(|key| &key.label));
        let earlier_out_of_use = self.matcher.out_of_use.len();
        let matches = self.matcher.match_members(&old_members, &new_labels);
        self.is_lossy |= self.matcher.out_of_use.len() > earlier_out_of_use;

        for (key, (source, label)) in keys.iter_mut().zip(matches.new) {
            key.label = label;
            let Some(at) = source else { continue };
            let old = &old_keys[at];
            key.source = Some(old.name.clone());
            self.rewrites |= key.name != old.name;
            if key.is_transient {
                key.ty = unconverted(&old.ty);
            } else {
                let place = old_members.place(&key.label.spelling);
                self.compare(&old.ty, &mut key.ty, &place, &values_of(at));
            }
        }
        for (at, label) in matches.retired {
            let old = &old_keys[at];
            let mut retired = Key { label, is_transient: false, ..old.clone() };
            retired.ty = unconverted(&old.ty);
            retired.source = Some(old.name.clone());
            while keys.iter().any(|key| key.name == retired.name) {
                retired.name.push('_');
                self.rewrites = true;
            }
            keys.push(retired);
        }
    }
}

/// A copy of `ty` whose keys each get their own old value.
fn unconverted(ty: &StoredType) -> StoredType {
    match ty {
        StoredType::List(item, size) => StoredType::List(unconverted(item).into(), *size),
        StoredType::Dict(keys, is_nullable) => {
            let copy = |key: &Key| Key {
                ty: unconverted(&key.ty),
                source: Some(key.name.clone()),
                ..key.clone()
            };
            StoredType::Dict(keys.iter().map(copy).collect(), *is_nullable)
        }
        _ => ty.clone(),
    }
}

/// Whether every value of `old` is one of `new`, leaving their items and keys aside.
fn holds_all(old: &StoredType, new: &StoredType) -> bool {
    use StoredType::{ByteString, Bytes, Dict, Double, Float, Integer, List, Text};
    let is_within = |min: i64, max: u64, bits: u32| min.unsigned_abs().max(max) <= 1 << bits;
    match (old, new) {
        (Integer(old_min, old_max), Integer(min, max)) => min <= old_min && max >= old_max,
        (Integer(min, max), Float) => is_within(*min, *max, f32::MANTISSA_DIGITS),
        (Integer(min, max), Double) => is_within(*min, *max, f64::MANTISSA_DIGITS),
        (Float, Float | Double) | (Double, Double) | (Text(_), Text(_)) => true,
        (Text(_) | ByteString(_) | Bytes(_), ByteString(_) | Bytes(_)) => true,
        (List(_, old_size), List(_, size)) => size.is_none() || size == old_size,
        (Dict(_, was_nullable), Dict(_, is_nullable)) => *is_nullable || !was_nullable,
        _ => false,
    }
}

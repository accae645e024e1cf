//! The type of a stored value, in a form that outlives the descriptor which declared it.

use serde_json::Value;

use super::{Label, pair};
use crate::descriptor::index::{Index, Shape};
use crate::descriptor::{EngineType, Field, ScalarKind, TypeRef};

/// What values a column, a key or an item can hold.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "sql", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "sql", serde(rename_all = "snake_case"))]
pub enum Form {
    /// The least and the greatest.
    Integer(i64, u64),
    /// Of 32 bits.
    Float,
    /// Of 64 bits.
    Double,
    /// `UNICODE`, with its `DatabaseLength` in characters.
    Text(Option<u32>),
    /// `STRING`, with the same in bytes.
    ByteString(Option<u32>),
    /// `BLOB` or `PYTHON`, likewise.
    Bytes(Option<u32>),
    /// Its item, and its `size`.
    List(Box<Form>, Option<u32>),
    /// Its keys, and whether it may be none.
    Dict(Vec<Key>, bool),
}

/// A key of a dict.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "sql", derive(serde::Serialize, serde::Deserialize))]
pub struct Key {
    /// In the JSON.
    pub name: String,
    /// In the definitions. One that is not `Persistent` counts as retired.
    #[cfg_attr(feature = "sql", serde(flatten))]
    pub label: Label,
    /// What it holds.
    pub form: Form,
    /// Whether the present definitions have it, and say that it is not stored.
    #[cfg_attr(
        feature = "sql",
        serde(default, skip_serializing_if = "crate::descriptor::is_default")
    )]
    pub is_transient: bool,
    /// What it is where the JSON lacks it, unless that is zero or empty.
    #[cfg_attr(
        feature = "sql",
        serde(default, skip_serializing_if = "crate::descriptor::is_default")
    )]
    pub initial: Option<Value>,
}

/// What going from one form to another takes.
#[derive(Default)]
pub(super) struct Passage {
    /// Whether some stored values must be written in another way.
    pub rewrites: bool,
    /// The keys that go out of use.
    pub retired: Vec<String>,
    /// How values could be lost, each with its place.
    pub risks: Vec<(String, String)>,
}

impl Form {
    /// That of a property or a key.
    pub fn of<'a>(index: &Index<'a>, field: &'a Field) -> Self {
        let more = field.entity.as_deref();
        let (engine, length) =
            (more.map(|it| &it.engine_type), more.and_then(|it| it.database_length));
        match Self::new(index, &field.type_ref, engine, length) {
            Self::Dict(keys, _) => Self::Dict(keys, field.optional),
            form => form,
        }
    }

    fn new<'a>(
        index: &Index<'a>,
        type_ref: &'a TypeRef,
        engine: Option<&EngineType>,
        length: Option<u32>,
    ) -> Self {
        let shape = index.shape(type_ref);
        if let Some(field) = shape.wrapped() {
            return Self::of(index, field);
        }
        match shape {
            Shape::Scalar(ScalarKind::Float) => Self::Float,
            Shape::Scalar(ScalarKind::Double) => Self::Double,
            Shape::Scalar(ScalarKind::String) => Self::Text(length),
            Shape::Scalar(ScalarKind::ByteString) => Self::ByteString(length),
            Shape::Scalar(kind) if let Some(range) = kind.integer_range() => {
                Self::Integer(*range.start() as i64, *range.end() as u64)
            }
            Shape::List(item) => {
                let item = Self::new(index, item, engine.and_then(|it| it.item.as_deref()), length);
                Self::List(item.into(), engine.and_then(|it| it.size))
            }
            Shape::Struct(_, body) => {
                let keys = body.fields.iter().map(|field| {
                    let is_transient = field.entity.as_ref().is_some_and(|more| more.transient);
                    Key {
                        name: field.name.clone(),
                        label: Label { is_retired: is_transient, ..Label::of(field) },
                        form: Self::of(index, field),
                        is_transient,
                        initial: field.initial().cloned(),
                    }
                });
                Self::Dict(keys.collect(), false)
            }
            // The engines have no bool, enum or map.
            _ => Self::Bytes(length),
        }
    }

    /// Whether it is stored as JSON.
    pub fn is_container(&self) -> bool {
        matches!(self, Self::List(..) | Self::Dict(..))
    }

    /// The most bytes of a text, if it has a `DatabaseLength`.
    pub(super) fn max_bytes(&self) -> Option<usize> {
        match self {
            Self::Text(length) => length.map(|characters| (characters as usize).saturating_mul(4)),
            Self::ByteString(length) | Self::Bytes(length) => length.map(|bytes| bytes as usize),
            _ => None,
        }
    }

    /// For each of `new`, the one of `old` whose values it gets.
    pub fn pair_keys<'k>(old: &'k [Key], new: &[Key]) -> Vec<Option<&'k Key>> {
        let [old_labels, new_labels] =
            [old, new].map(|keys| Vec::from_iter(keys.iter().map(|key| &key.label)));
        pair(&old_labels, &new_labels)
            .into_iter()
            .map(|pair| pair.map(|pair| &old[pair.old]))
            .collect()
    }

    /// Compares it with the `old` form of the value at `path`, and takes over the keys that only that one has.
    pub(super) fn succeed(&mut self, old: &Self, path: &str, passage: &mut Passage) {
        let is_longer = |old: &Option<u32>, new: &Option<u32>| {
            new.is_none_or(|new| old.is_some_and(|old| old <= new))
        };
        let is_within = |min: i64, max: u64, bits: u32| min.unsigned_abs().max(max) <= 1 << bits;
        let holds_all = match (old, &mut *self) {
            (Self::Integer(old_min, old_max), Self::Integer(min, max)) => {
                *min <= *old_min && *max >= *old_max
            }
            (Self::Integer(min, max), Self::Float) => is_within(*min, *max, f32::MANTISSA_DIGITS),
            (Self::Integer(min, max), Self::Double) => is_within(*min, *max, f64::MANTISSA_DIGITS),
            (Self::Float, Self::Float | Self::Double) | (Self::Double, Self::Double) => true,
            (Self::Text(old), Self::Text(new))
            | (
                Self::ByteString(old) | Self::Bytes(old),
                Self::ByteString(new) | Self::Bytes(new),
            ) => is_longer(old, new),
            (Self::Text(old), Self::ByteString(new) | Self::Bytes(new)) => {
                is_longer(&old.map(|characters| characters.saturating_mul(4)), new)
            }
            (Self::List(old, old_size), Self::List(item, size)) => {
                item.succeed(old, &format!("{path}[]"), passage);
                size.is_none() || size == old_size
            }
            (Self::Dict(old, was_nullable), Self::Dict(keys, is_nullable)) => {
                succeed_keys(old, keys, path, passage);
                *is_nullable || !was_nullable
            }
            _ => false,
        };
        passage.rewrites |=
            !holds_all || std::mem::discriminant(old) != std::mem::discriminant(self);
        if !holds_all {
            passage.risks.push((path.into(), format!("not every {old} fits {self}")));
        }
    }
}

fn succeed_keys(old: &[Key], keys: &mut Vec<Key>, path: &str, passage: &mut Passage) {
    let earlier = Form::pair_keys(old, keys);
    for (key, old) in keys.iter_mut().zip(&earlier).filter_map(|(key, old)| Some((key, (*old)?))) {
        passage.rewrites |= key.name != old.name;
        let place = format!("{path}.{}", key.label.spelling);
        passage.retired.extend((key.is_transient && !old.label.is_retired).then(|| place.clone()));
        match key.is_transient {
            true => key.form.clone_from(&old.form),
            false => key.form.succeed(&old.form, &place, passage),
        }
    }
    for old in
        old.iter().filter(|old| !earlier.iter().flatten().any(|used| std::ptr::eq(*used, *old)))
    {
        let mut retired = Key { is_transient: false, ..old.clone() };
        if !std::mem::replace(&mut retired.label.is_retired, true) {
            passage.retired.push(format!("{path}.{}", old.label.spelling));
        }
        while keys.iter().any(|key| key.name == retired.name) {
            retired.name.push('_');
            passage.rewrites = true;
        }
        keys.push(retired);
    }
}

impl std::fmt::Display for Form {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (name, bound, count) = match self {
            Self::Integer(0, max) => return write!(f, "UINT{}", max.count_ones()),
            Self::Integer(_, max) => return write!(f, "INT{}", max.count_ones() + 1),
            Self::Float => ("FLOAT", "", &None),
            Self::Double => ("DOUBLE", "", &None),
            Self::Text(length) => ("UNICODE", "up to ", length),
            Self::ByteString(length) => ("STRING", "up to ", length),
            Self::Bytes(length) => ("BLOB", "up to ", length),
            Self::List(_, size) => ("ARRAY", "", size),
            Self::Dict(_, true) => ("FIXED_DICT or none", "", &None),
            Self::Dict(_, false) => ("FIXED_DICT", "", &None),
        };
        f.write_str(name)?;
        count.map_or(Ok(()), |count| write!(f, " of {bound}{count}"))
    }
}

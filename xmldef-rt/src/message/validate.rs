//! The `<validate>` rules. Generated code calls one function for each.

use std::collections::BTreeMap;
use std::fmt::{Debug, Display};

use crate::base::error::Located;
use crate::base::{ValidationError, ValidationErrorKind as Kind};
use crate::codec::{Always, Boxed, Codec, Field, Fields, Map, Mapped, Optional, Repeated};
use crate::codec::{Struct, Validated, Wrapped};

/// `required`, given whether the field is set, not empty or not zero.
pub fn required(name: &str, is_set: bool) -> Validated {
    if is_set {
        return Ok(());
    }
    Err(ValidationError::new(Kind::Required, format_args!("a value is required")).within(name))
}

/// Checks `holds`, which is false for NaN whichever way it compares.
fn bound<T: Display>(name: &str, kind: Kind, holds: bool, value: T, bound: T) -> Validated {
    if holds {
        return Ok(());
    }
    let demand = match kind {
        Kind::Min => "the value must be at least",
        Kind::Max => "the value must be at most",
        Kind::MinLength => "the length must be at least",
        Kind::MaxLength => "the length must be at most",
        Kind::MinItems => "the number of items must be at least",
        _ => "the number of items must be at most",
    };
    Err(ValidationError::new(kind, format_args!("{demand} {bound}, not {value}")).within(name))
}

/// `min`.
pub fn min<T: PartialOrd + Display>(name: &str, value: &T, min: T) -> Validated {
    bound(name, Kind::Min, *value >= min, value, &min)
}

/// `max`.
pub fn max<T: PartialOrd + Display>(name: &str, value: &T, max: T) -> Validated {
    bound(name, Kind::Max, *value <= max, value, &max)
}

/// `minLength`.
pub fn min_length(name: &str, len: usize, min: usize) -> Validated {
    bound(name, Kind::MinLength, len >= min, len, min)
}

/// `maxLength`.
pub fn max_length(name: &str, len: usize, max: usize) -> Validated {
    bound(name, Kind::MaxLength, len <= max, len, max)
}

/// `minItems`.
pub fn min_items(name: &str, len: usize, min: usize) -> Validated {
    bound(name, Kind::MinItems, len >= min, len, min)
}

/// `maxItems`.
pub fn max_items(name: &str, len: usize, max: usize) -> Validated {
    bound(name, Kind::MaxItems, len <= max, len, max)
}

/// The rules of the structs that a field holds, however deep in containers.
pub fn nested<F: HoldsStructs>(name: &str, value: &F::Held) -> Validated {
    F::validate(value).map_err(|error| error.within(name))
}

/// A field or codec type that leads to structs.
pub trait HoldsStructs {
    /// The Rust type that holds the structs.
    type Held;

    /// Validates each struct that `value` holds.
    fn validate(value: &Self::Held) -> Validated;
}

impl<M: Fields> HoldsStructs for Struct<M> {
    type Held = M;

    fn validate(value: &M) -> Validated {
        value.validate_fields()
    }
}

impl<M: Fields + From<U>, U: Copy> HoldsStructs for Mapped<M, U> {
    type Held = U;

    fn validate(value: &U) -> Validated {
        M::from(*value).validate_fields()
    }
}

impl<C: HoldsStructs> HoldsStructs for Boxed<C> {
    type Held = Box<C::Held>;

    fn validate(value: &Self::Held) -> Validated {
        C::validate(value)
    }
}

impl<F: Field + HoldsStructs> HoldsStructs for Wrapped<F> {
    type Held = F::Held;

    fn validate(value: &F::Held) -> Validated {
        F::validate(value)
    }
}

impl<C: HoldsStructs> HoldsStructs for Always<C> {
    type Held = C::Held;

    fn validate(value: &C::Held) -> Validated {
        C::validate(value)
    }
}

impl<C: HoldsStructs> HoldsStructs for Optional<C> {
    type Held = Option<C::Held>;

    fn validate(value: &Self::Held) -> Validated {
        value.as_ref().map_or(Ok(()), C::validate)
    }
}

impl<C: HoldsStructs> HoldsStructs for Repeated<C> {
    type Held = Vec<C::Held>;

    fn validate(values: &Self::Held) -> Validated {
        for (index, value) in values.iter().enumerate() {
            C::validate(value).map_err(|error| error.at(&index))?;
        }
        Ok(())
    }
}

impl<K: Codec<Value: Debug>, V: HoldsStructs> HoldsStructs for Map<K, V> {
    type Held = BTreeMap<K::Value, V::Held>;

    fn validate(map: &Self::Held) -> Validated {
        for (key, value) in map {
            V::validate(value).map_err(|error| error.at(key))?;
        }
        Ok(())
    }
}

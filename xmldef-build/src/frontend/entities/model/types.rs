//! The engines' types, and their first values.

use std::rc::Rc;

use serde_json::{Value, json};
use xmldef_descriptor::ScalarKind;
use xmldef_descriptor::resolved::Constant;

use super::{BuiltIn, Item, retired};
use crate::frontend::entities::markup::Word;
use crate::frontend::entities::names::Names;
use crate::source::Span;
use crate::source::diagnostic::Report;
use crate::source::limits::{MAX_ENGINE_TYPE_DEPTH, MAX_VALUES_IN_A_TYPE};

#[derive(Clone)]
pub(crate) struct Type {
    /// Such as `UINT8` or `ARRAY`.
    pub engine_name: &'static str,
    pub form: Form,
    /// What a value starts as if it has no `Default`.
    pub initial: Value,
    /// Unique in the project. For KBEngine it is the engine's own.
    pub id: usize,
    /// The engine names of all that is inside it.
    held: Vec<&'static str>,
    depth: usize,
    /// How many numbers, strings and lists its first value holds.
    values: usize,
}

#[derive(Clone)]
pub(crate) enum Form {
    Scalar(ScalarKind),
    BuiltIn(BuiltIn),
    Array { item: Rc<Type>, size: Option<u32> },
    Dict(Rc<Dict>),
}

pub(crate) struct Dict {
    pub name: Word,
    /// Each key with its name in code.
    pub keys: Vec<(String, Item)>,
    pub allows_none: bool,
    pub implemented_by: Option<String>,
    pub retired: Vec<Word>,
}

/// Makes types, and numbers them from 1.
#[derive(Default)]
pub(crate) struct Types {
    last_id: usize,
}

impl Types {
    pub fn next_id(&mut self) -> usize {
        self.last_id += 1;
        self.last_id
    }

    /// `initial` is for a type whose first value is not zero.
    pub fn simple(
        &mut self,
        engine_name: &'static str,
        form: Form,
        initial: Option<Value>,
    ) -> Rc<Type> {
        let initial = initial.unwrap_or_else(|| form.zero());
        Rc::new(Type {
            engine_name,
            form,
            initial,
            id: self.next_id(),
            held: Vec::new(),
            depth: 1,
            values: 1,
        })
    }
}

impl Type {
    pub fn array(
        engine_name: &'static str,
        id: usize,
        (item, size): (Rc<Self>, Option<u32>),
        at: Span,
        report: &mut Report,
    ) -> Option<Rc<Self>> {
        let count = size.unwrap_or(0) as usize;
        let (depth, values) =
            within_limits(item.depth, item.values.saturating_mul(count), at, report)?;
        let initial = vec![item.initial.clone(); count].into();
        let mut held = Vec::new();
        item.add_names(&mut held);
        Some(Rc::new(Self {
            engine_name,
            form: Form::Array { item, size },
            initial,
            id,
            held,
            depth,
            values,
        }))
    }

    pub fn dict(
        engine_name: &'static str,
        id: usize,
        dict: Dict,
        report: &mut Report,
    ) -> Option<Rc<Self>> {
        let mut depth = 0;
        let mut values = 0;
        let mut held = Vec::new();
        for (_, key) in &dict.keys {
            depth = depth.max(key.ty.depth);
            values += key.ty.values.max(count_values(&key.initial));
            key.ty.add_names(&mut held);
        }
        let (depth, values) = within_limits(depth, values, dict.name.span, report)?;
        let initial = if dict.allows_none {
            Value::Null
        } else {
            dict.value(|_, key| Some(key.initial.clone()))?
        };
        Some(Rc::new(Self {
            engine_name,
            form: Form::Dict(dict.into()),
            initial,
            id,
            held,
            depth,
            values,
        }))
    }

    /// Whether `value` is what no bytes decode to.
    pub fn is_zero(&self, value: &Value) -> bool {
        *value == self.form.zero() && value.as_f64().is_none_or(f64::is_sign_positive)
    }

    /// Whether it, or anything inside it, has this name.
    pub fn holds(&self, engine_name: &str) -> bool {
        self.engine_name == engine_name || self.held.contains(&engine_name)
    }

    /// Adds its own engine name and those inside it, each once. An engine has only some 25.
    fn add_names(&self, names: &mut Vec<&'static str>) {
        for name in self.held.iter().chain([&self.engine_name]) {
            if !names.contains(name) {
                names.push(name);
            }
        }
    }
}

/// The depth and size of a container with such contents.
fn within_limits(
    depth: usize,
    values: usize,
    at: Span,
    report: &mut Report,
) -> Option<(usize, usize)> {
    let fault = if depth >= MAX_ENGINE_TYPE_DEPTH {
        format!("arrays and dicts nest deeper than the limit of {MAX_ENGINE_TYPE_DEPTH}")
    } else if values > MAX_VALUES_IN_A_TYPE {
        format!("this type starts with more than the limit of {MAX_VALUES_IN_A_TYPE} values")
    } else {
        return Some((depth + 1, values + 1));
    };
    report.error(at, fault);
    None
}

fn count_values(value: &Value) -> usize {
    let mut count = 1;
    match value {
        Value::Array(items) => {
            for item in items {
                count += count_values(item);
            }
        }
        Value::Object(keys) => {
            for key in keys.values() {
                count += count_values(key);
            }
        }
        _ => {}
    }
    count
}

impl Form {
    /// What no bytes decode to.
    pub fn zero(&self) -> Value {
        match self {
            Self::Scalar(kind) if kind.is_float() => json!(0.0),
            Self::Scalar(kind) if kind.integer_range().is_some() => json!(0),
            Self::Scalar(_) => json!(""),
            Self::Array { .. } => json!([]),
            Self::Dict(dict) if dict.allows_none => Value::Null,
            Self::Dict(_) | Self::BuiltIn(_) => json!({}),
        }
    }
}

impl Dict {
    pub fn new(name: Word, keys: Vec<Item>, retired: Vec<Word>, report: &mut Report) -> Self {
        let mut stored = Vec::new();
        for key in &keys {
            if !key.facts.transient {
                stored.push(&key.name);
            }
        }
        retired::check(&retired, &stored, report);
        let mut names = Names::default();
        let mut named_keys = Vec::new();
        for key in keys {
            named_keys.push((names.claim(&key.name, report), key));
        }
        Self { name, keys: named_keys, allows_none: false, implemented_by: None, retired }
    }

    /// The value whose keys `value_of` gives, by name and declaration, if it gives them all.
    pub fn value(&self, mut value_of: impl FnMut(&str, &Item) -> Option<Value>) -> Option<Value> {
        let mut object = serde_json::Map::new();
        for (name, key) in &self.keys {
            let value = value_of(&key.name.text, key)?;
            if !key.ty.is_zero(&value) {
                object.insert(name.clone(), value);
            }
        }
        Some(object.into())
    }
}

/// As C++ streams do, a number too large for its type becomes the largest.
pub(crate) fn float(number: f64, kind: ScalarKind) -> Value {
    let max = if kind == ScalarKind::Float { f32::MAX.into() } else { f64::MAX };
    Constant::Float(number.clamp(-max, max)).to_json()
}

pub(crate) fn byte_string(bytes: &[u8]) -> Value {
    str::from_utf8(bytes)
        .map_or_else(|_| json!({ "base64": Constant::Bytes(bytes.into()).to_json() }), Value::from)
}

//! The items of an enum, by number and by name.

use std::ffi::CString;

use rustc_hash::FxHashMap;

use crate::descriptor;

/// The items of an enum.
#[derive(Debug)]
pub(crate) struct Items {
    pub full_name: String,
    pub definition: descriptor::Enum,
    /// Its items' names, for Lua.
    pub c_names: Vec<CString>,
    numbers: FxHashMap<Box<[u8]>, i32>,
}

impl Items {
    pub fn new(full_name: &str, definition: &descriptor::Enum) -> Self {
        let mut numbers = FxHashMap::default();
        let mut c_names = Vec::new();
        for item in &definition.values {
            numbers.insert(item.name.as_bytes().into(), item.value);
            c_names.push(c_name(&item.name));
        }
        Self { full_name: full_name.into(), definition: definition.clone(), c_names, numbers }
    }

    #[inline]
    pub fn position(&self, bits: u64) -> Option<usize> {
        // Most enums count from 0, and a search would mispredict its branches.
        let number = bits as i32;
        if self.definition.values.get(number as usize).is_some_and(|item| item.value == number) {
            return Some(number as usize);
        }
        self.definition.values.binary_search_by_key(&number, |item| item.value).ok()
    }

    pub fn name(&self, bits: u64) -> Option<&str> {
        self.position(bits).map(|at| &*self.definition.values[at].name)
    }

    /// The bits of the item called `name`.
    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<u64> {
        self.numbers.get(name).map(|number| *number as u64)
    }

    /// The bits of the item called `name`, or what to say if there is none.
    pub fn named(&self, name: &str) -> Result<u64, String> {
        self.find(name.as_bytes()).ok_or_else(|| {
            let names = self.definition.values.iter().map(|item| &*item.name);
            format!("{} has no item {name:?}{}", self.full_name, super::suggestion(name, names))
        })
    }
}

/// A name as Lua takes it. A name is an identifier, so it holds no NUL.
pub(super) fn c_name(name: &str) -> CString {
    CString::new(name).unwrap_or_default()
}

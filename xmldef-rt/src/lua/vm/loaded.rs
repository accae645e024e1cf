//! What a host has taken from a script, and its replacement by a reload.

use std::mem;
use std::sync::Arc;

use mlua::Value;
use parking_lot::RwLock;

use super::{LuaError, Script, Vm};

/// Whoever has got the present version keeps it through a reload.
#[derive(Default)]
pub(in crate::lua) struct Loaded<T>(RwLock<Arc<T>>);

impl<T> Loaded<T> {
    pub fn get(&self) -> Arc<T> {
        self.0.read().clone()
    }

    /// Runs `script`, and keeps what `inspect` makes of its result. A fault changes nothing.
    pub fn reload(
        &self,
        vm: &Vm,
        script: &Script,
        inspect: impl FnOnce(Value) -> mlua::Result<Result<T, Vec<String>>>,
    ) -> Result<(), LuaError> {
        self.set(vm.load(script, inspect)?);
        Ok(())
    }

    pub fn set(&self, loaded: T) {
        // Dropping functions takes Lua's lock, so it waits until ours is free again.
        let replaced = mem::replace(&mut *self.0.write(), Arc::new(loaded));
        drop(replaced);
    }
}

#[cfg(test)]
mod tests {
    use mlua::Function;

    use super::*;

    fn reload(loaded: &Loaded<Option<Function>>, vm: &Vm, source: &str) -> Result<(), LuaError> {
        loaded.reload(vm, &Script::text("test.lua", source), |returned| match returned {
            Value::Function(function) => Ok(Ok(Some(function))),
            _ => Ok(Err(vec!["it returns no function".into()])),
        })
    }

    fn call(vm: &Vm, function: &Option<Function>) -> mlua::Result<String> {
        vm.turn(|| function.as_ref().unwrap().call(()))
    }

    #[test]
    fn a_reload_keeps_the_state_and_a_faulty_one_changes_nothing() {
        let vm = Vm::new().unwrap();
        let loaded = Loaded::default();
        let first = "xmldef.state.count, word = 1, 'old'; return function() return word end";
        reload(&loaded, &vm, first).unwrap();
        let old = loaded.get();

        let second = "return function() return tostring(word) .. xmldef.state.count end";
        reload(&loaded, &vm, second).unwrap();
        assert_eq!(
            reload(&loaded, &vm, "return 1").unwrap_err().faults(),
            ["it returns no function"]
        );
        assert!(reload(&loaded, &vm, "return (").unwrap_err().to_string().contains("test.lua:1"));
        assert_eq!([call(&vm, &old).unwrap(), call(&vm, &loaded.get()).unwrap()], ["old", "nil1"]);
    }

    #[test]
    fn a_turn_is_stopped_at_its_limits() {
        let mut vm = Vm::new().unwrap();
        vm.limits.max_turn_memory = 1 << 20;
        let loaded = Loaded::default();
        for (body, cause) in
            [("while true do end", "without waiting"), ("return ('x'):rep(1 << 21)", "memory")]
        {
            reload(&loaded, &vm, &format!("return function() {body} end")).unwrap();
            let error = call(&vm, &loaded.get()).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}

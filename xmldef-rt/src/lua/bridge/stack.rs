//! The few calls of Lua's C API that build tables.
//!
//! mlua's own calls lock the state and protect themselves one by one. `docs/performance.md` gives
//! what that costs.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int};

use mlua::{Lua, Thread, Value, ffi};

/// How many values the stack grows by.
const ROOM: c_int = 16;

/// A Lua stack, inside a protected call.
///
/// Invariant: `state` is locked by this thread, holds `len` values, and has room for `capacity`.
pub(super) struct Stack {
    state: *mut ffi::lua_State,
    len: c_int,
    capacity: c_int,
}

/// The value that `push` leaves on the stack.
///
/// # Safety
///
/// Any method of [`Stack`] may `longjmp` back here when Lua is out of memory. So while `push` calls
/// one, no frame of its own or of what it calls may hold a value that needs dropping.
pub(super) unsafe fn build<E: Copy>(
    lua: &Lua,
    push: impl FnOnce(&mut Stack) -> Result<(), E> + Copy,
) -> mlua::Result<Result<Value, E>> {
    let mut outcome = Ok(());
    // SAFETY: `exec_raw` holds the state's lock and makes a protected call with an empty stack, which is
    // the invariant for a `len` and a `capacity` of 0. The caller vouches for what an error jumps over.
    let value = unsafe {
        lua.exec_raw((), |state| outcome = push(&mut Stack { state, len: 0, capacity: 0 }))
    }?;
    Ok(outcome.map(|()| value))
}

impl Stack {
    /// Counts a value that is about to be pushed, and makes room for it.
    #[inline(always)]
    fn grow(&mut self) -> *mut ffi::lua_State {
        if self.len == self.capacity {
            // SAFETY: the state is ours, inside a protected call. If there is no room, this raises a Lua
            // error, so `capacity` rises only when there is.
            unsafe { ffi::luaL_checkstack(self.state, ROOM, std::ptr::null()) };
            self.capacity += ROOM;
        }
        self.len += 1;
        self.state
    }

    /// Counts `count` values that are about to be popped into the table beneath them.
    #[inline(always)]
    fn shrink(&mut self, count: c_int) -> *mut ffi::lua_State {
        assert!(self.len > count);
        // SAFETY: the stack holds more than `count` values, so this index is that of a value.
        let beneath = unsafe { ffi::lua_type(self.state, -count - 1) };
        assert!(beneath == ffi::LUA_TTABLE);
        self.len -= count;
        self.state
    }

    #[inline(always)]
    pub fn nil(&mut self) {
        // SAFETY: `grow` gives the state with a free slot for the value that is pushed.
        unsafe { ffi::lua_pushnil(self.grow()) }
    }

    #[inline(always)]
    pub fn boolean(&mut self, value: bool) {
        // SAFETY: `grow` gives the state with a free slot for the value that is pushed.
        unsafe { ffi::lua_pushboolean(self.grow(), value.into()) }
    }

    #[inline(always)]
    pub fn integer(&mut self, value: i64) {
        // SAFETY: `grow` gives the state with a free slot for the value that is pushed.
        unsafe { ffi::lua_pushinteger(self.grow(), value) }
    }

    #[inline(always)]
    pub fn float(&mut self, value: f64) {
        // SAFETY: `grow` gives the state with a free slot for the value that is pushed.
        unsafe { ffi::lua_pushnumber(self.grow(), value) }
    }

    #[inline(always)]
    pub fn string(&mut self, bytes: &[u8]) {
        // SAFETY: `grow` gives the state with a free slot. Lua copies the slice's bytes before it returns.
        unsafe { ffi::lua_pushlstring(self.grow(), bytes.as_ptr().cast(), bytes.len()) };
    }

    /// Lua remembers the last few of these by their address, and so need not hash them.
    #[inline(always)]
    pub fn name(&mut self, name: &CStr) {
        // SAFETY: `grow` gives the state with a free slot. The name ends in NUL, and Lua copies it.
        unsafe { ffi::lua_pushstring(self.grow(), name.as_ptr()) };
    }

    /// Pops a value into the table beneath it, under `name`.
    #[inline(always)]
    pub fn set_field(&mut self, name: &CStr) {
        assert!(self.len > 1);
        // It needs a spare slot for the name.
        self.grow();
        self.len -= 2;
        // SAFETY: the stack holds two values and a free slot, and the name ends in NUL. Lua checks the
        // type of the lower value.
        unsafe { ffi::lua_setfield(self.state, -2, name.as_ptr()) }
    }

    /// A table with room for so many list items and other entries.
    #[inline(always)]
    pub fn table(&mut self, items: usize, entries: usize) {
        let size = |count| c_int::try_from(count).unwrap_or(0);
        // SAFETY: `grow` gives the state with a free slot for the value that is pushed.
        unsafe { ffi::lua_createtable(self.grow(), size(items), size(entries)) }
    }

    /// Pops a key and a value into the table beneath them.
    #[inline(always)]
    pub fn set_entry(&mut self) {
        // SAFETY: `shrink` has checked that two values lie on top of a table.
        unsafe { ffi::lua_rawset(self.shrink(2), -3) }
    }

    /// Pops a value into the table beneath it, at `index`, counted from 0.
    #[inline(always)]
    pub fn set_item(&mut self, index: usize) {
        // SAFETY: `shrink` has checked that one value lies on top of a table.
        unsafe { ffi::lua_rawseti(self.shrink(1), -2, index as i64 + 1) }
    }
}

/// Where `thread` stopped. mlua has no safe call for this, and Lua none when memory runs out.
pub(in crate::lua) fn traceback(lua: &Lua, thread: &Thread) -> mlua::Result<String> {
    // SAFETY: inside `exec_raw`, slot 1 holds `thread`, which is a thread of this state. The traceback
    // replaces it as the one result, and the closure holds nothing that needs dropping.
    let text: mlua::LuaString = unsafe {
        lua.exec_raw(thread, |state| {
            ffi::luaL_traceback(state, ffi::lua_tothread(state, 1), std::ptr::null(), 0);
            ffi::lua_replace(state, 1);
        })
    }?;
    Ok(text.to_string_lossy())
}

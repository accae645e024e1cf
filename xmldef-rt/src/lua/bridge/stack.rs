//! The few calls of Lua's C API that build tables, behind a safe interface.
//!
//! This is the bridge's only `unsafe`. mlua's own calls lock the state and protect
//! themselves one by one; `docs/performance.md` gives what that costs.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int};

use mlua::{Lua, Thread, Value, ffi};

/// How many values the stack grows by.
const ROOM: c_int = 16;

/// A Lua stack, inside a protected call.
///
/// Invariant: it holds `len` values, and has room
/// for `capacity`. A call that allocates may `longjmp` out, so no frame between
/// [`build`] and it may hold anything that needs dropping.
pub(super) struct Stack {
    state: *mut ffi::lua_State,
    len: c_int,
    capacity: c_int,
}

/// The value that `push` leaves.
pub(super) fn build<E: Copy>(
    lua: &Lua,
    push: impl FnOnce(&mut Stack) -> Result<(), E> + Copy,
) -> mlua::Result<Result<Value, E>> {
    let mut outcome = Ok(());
    // SAFETY: `exec_raw` holds the state's lock, and makes a protected call with an empty stack.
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
            // SAFETY: it raises a Lua error if it cannot make the room.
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
        // SAFETY: `len` was just checked, so the index is that of a value.
        let beneath = unsafe { ffi::lua_type(self.state, -count - 1) };
        assert!(beneath == ffi::LUA_TTABLE);
        self.len -= count;
        self.state
    }

    #[inline(always)]
    pub fn nil(&mut self) {
        // SAFETY: `grow` has made room.
        unsafe { ffi::lua_pushnil(self.grow()) }
    }

    #[inline(always)]
    pub fn boolean(&mut self, value: bool) {
        // SAFETY: `grow` has made room.
        unsafe { ffi::lua_pushboolean(self.grow(), value.into()) }
    }

    #[inline(always)]
    pub fn integer(&mut self, value: i64) {
        // SAFETY: `grow` has made room.
        unsafe { ffi::lua_pushinteger(self.grow(), value) }
    }

    #[inline(always)]
    pub fn float(&mut self, value: f64) {
        // SAFETY: `grow` has made room.
        unsafe { ffi::lua_pushnumber(self.grow(), value) }
    }

    #[inline(always)]
    pub fn string(&mut self, bytes: &[u8]) {
        // SAFETY: `grow` has made room, and Lua copies the bytes.
        unsafe { ffi::lua_pushlstring(self.grow(), bytes.as_ptr().cast(), bytes.len()) };
    }

    /// Lua remembers the last few of these by their address, and so need not hash them.
    #[inline(always)]
    pub fn name(&mut self, name: &CStr) {
        // SAFETY: `grow` has made room, and Lua copies the bytes.
        unsafe { ffi::lua_pushstring(self.grow(), name.as_ptr()) };
    }

    /// Pops a value into the table beneath it, under such a name.
    #[inline(always)]
    pub fn set_field(&mut self, name: &CStr) {
        assert!(self.len > 1);
        // It needs a spare slot for the name.
        self.grow();
        self.len -= 2;
        // SAFETY: there are two values, and Lua checks the type of the lower one.
        unsafe { ffi::lua_setfield(self.state, -2, name.as_ptr()) }
    }

    /// A table with room for so many list items and other entries.
    #[inline(always)]
    pub fn table(&mut self, items: usize, entries: usize) {
        let size = |count| c_int::try_from(count).unwrap_or(0);
        // SAFETY: `grow` has made room.
        unsafe { ffi::lua_createtable(self.grow(), size(items), size(entries)) }
    }

    /// Pops a key and a value into the table beneath them.
    #[inline(always)]
    pub fn set_entry(&mut self) {
        // SAFETY: `shrink` has checked the three.
        unsafe { ffi::lua_rawset(self.shrink(2), -3) }
    }

    /// Pops a value into the table beneath it, at `index`, counted from 0.
    #[inline(always)]
    pub fn set_item(&mut self, index: usize) {
        // SAFETY: `shrink` has checked the two.
        unsafe { ffi::lua_rawseti(self.shrink(1), -2, index as i64 + 1) }
    }
}

/// Where `thread` stopped. mlua has no safe call for this, and Lua none when memory runs out.
pub(in crate::lua) fn traceback(lua: &Lua, thread: &Thread) -> mlua::Result<String> {
    // SAFETY: the argument is a thread of this state, and is replaced by the text.
    let text: mlua::LuaString = unsafe {
        lua.exec_raw(thread, |state| {
            ffi::luaL_traceback(state, ffi::lua_tothread(state, 1), std::ptr::null(), 0);
            ffi::lua_replace(state, 1);
        })
    }?;
    Ok(text.to_string_lossy())
}

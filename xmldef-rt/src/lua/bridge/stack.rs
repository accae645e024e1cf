//! The few calls of Lua's C API that build tables.
//!
//! mlua's own calls lock the state and protect themselves one by one. `docs/performance.md` gives
//! what that costs.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int};

use mlua::{Lua, Thread, Value, ffi};

/// How many values the stack grows by.
const ROOM: c_int = 16;
/// How many names can be kept at the bottom of the stack, as a power of two.
const NAME_BITS: u32 = 6;
const NAME_SLOTS: usize = 1 << NAME_BITS;

/// A Lua stack, inside a protected call.
///
/// Invariant: `state` is locked by this thread, holds `len` values, and has room for `capacity`. If
/// there are `names`, another [`NAME_SLOTS`] values lie beneath those.
pub(super) struct Stack<'a> {
    state: *mut ffi::lua_State,
    len: c_int,
    capacity: c_int,
    /// The address of the name whose string is in each of the lowest slots, or 0.
    names: Option<&'a mut [usize; NAME_SLOTS]>,
}

/// An item of a list of numbers.
pub(super) enum Scalar {
    Integer(i64),
    Float(f64),
}

/// The value that `push` leaves on the stack.
///
/// If it `keeps_names`, each name is looked up among Lua's strings once, and then copied. That pays
/// where names repeat.
///
/// # Safety
///
/// Any method of [`Stack`] may `longjmp` back here when Lua is out of memory. So while `push` calls
/// one, no frame of its own or of what it calls may hold a value that needs dropping. And it must pop
/// values only into a table that lies right beneath them.
pub(super) unsafe fn build<E: Copy>(
    lua: &Lua,
    keeps_names: bool,
    push: impl FnOnce(&mut Stack<'_>) -> Result<(), E> + Copy,
) -> mlua::Result<Result<Value, E>> {
    let mut outcome = Ok(());
    // SAFETY: `exec_raw` holds the state's lock and makes a protected call with an empty stack. With the
    // slots for names, if any, that is the invariant for a `len` and a `capacity` of 0. In the end, the
    // top value takes the place of all. The caller vouches for what an error jumps over.
    let value = unsafe {
        lua.exec_raw((), |state| {
            let mut stack = Stack { state, len: 0, capacity: 0, names: None };
            if !keeps_names {
                outcome = push(&mut stack);
                return;
            }
            let mut names = [0; NAME_SLOTS];
            ffi::luaL_checkstack(state, NAME_SLOTS as c_int, std::ptr::null());
            ffi::lua_settop(state, NAME_SLOTS as c_int);
            stack.names = Some(&mut names);
            outcome = push(&mut stack);
            ffi::lua_copy(state, -1, 1);
            ffi::lua_settop(state, 1);
        })
    }?;
    Ok(outcome.map(|()| value))
}

impl Stack<'_> {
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
        debug_assert!(unsafe { ffi::lua_type(self.state, -count - 1) } == ffi::LUA_TTABLE);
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

    /// Pushes a name of the schema, which stays at its address while the stack is in use.
    #[inline(always)]
    pub fn name(&mut self, name: &CStr) {
        let state = self.grow();
        let Some(names) = &mut self.names else {
            // SAFETY: `grow` gave the state with a free slot. The name ends in NUL, and Lua copies it.
            unsafe { ffi::lua_pushstring(state, name.as_ptr()) };
            return;
        };
        let address = name.as_ptr().addr();
        let slot = ((address as u32).wrapping_mul(0x9e37_79b9) >> (u32::BITS - NAME_BITS)) as usize;
        // SAFETY: `grow` gave the state with a free slot, and the name ends in NUL. There are names, so
        // the lowest `NAME_SLOTS` slots are theirs.
        unsafe {
            if names[slot] == address {
                ffi::lua_pushvalue(state, slot as c_int + 1);
            } else {
                ffi::lua_pushstring(state, name.as_ptr());
                ffi::lua_copy(state, -1, slot as c_int + 1);
                names[slot] = address;
            }
        }
    }

    /// Begins the entry called `name`. Its value is pushed next, and then comes [`end_field`](Self::end_field).
    #[inline(always)]
    pub fn begin_field(&mut self, name: &CStr) {
        if self.names.is_some() {
            self.name(name);
        }
    }

    /// Pops the entry that was begun into the table beneath it.
    #[inline(always)]
    pub fn end_field(&mut self, name: &CStr) {
        if self.names.is_some() {
            return self.set_entry();
        }
        // It needs a spare slot for the name.
        self.grow();
        self.len -= 1;
        // SAFETY: `shrink` has checked that there is a value. A slot is free, and the name ends in NUL.
        unsafe { ffi::lua_setfield(self.shrink(1), -2, name.as_ptr()) }
    }

    /// Pushes a list of the `count` numbers that `next` gives.
    #[inline(always)]
    pub fn numbers<E>(
        &mut self,
        count: usize,
        mut next: impl FnMut() -> Result<Scalar, E>,
    ) -> Result<(), E> {
        self.table(count, 0);
        let state = self.grow();
        self.len -= 1;
        for index in 0..count {
            // SAFETY: our table is on top, as `next` cannot reach the stack, and `grow` has left a free
            // slot above it for the number, which `lua_rawseti` pops.
            unsafe {
                match next()? {
                    Scalar::Integer(integer) => ffi::lua_pushinteger(state, integer),
                    Scalar::Float(float) => ffi::lua_pushnumber(state, float),
                }
                ffi::lua_rawseti(state, -2, index as i64 + 1);
            }
        }
        Ok(())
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
        // SAFETY: `shrink` has checked that there are two values, and the caller of `build` vouches for the table.
        unsafe { ffi::lua_rawset(self.shrink(2), -3) }
    }

    /// Pops a value into the table beneath it, at `index`, counted from 0.
    #[inline(always)]
    pub fn set_item(&mut self, index: usize) {
        // SAFETY: `shrink` has checked that there is a value, and the caller of `build` vouches for the table.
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

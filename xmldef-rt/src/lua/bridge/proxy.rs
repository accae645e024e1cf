//! Userdata whose metatables are written in Lua, which mlua has no safe call for.
//!
//! An empty table with a metatable could stand for an entity or a container too. But `next`, `rawset`
//! and the encoder would then take it for empty, and lose data with no error.
#![allow(unsafe_code)]

use std::ffi::c_int;

use mlua::{Lua, Table, ffi};

/// Adds `new_proxy(metatable, inner)` and `inner_of(value)` to `functions`.
pub(in crate::lua) fn install(lua: &Lua, functions: &Table) -> mlua::Result<()> {
    // SAFETY: `new_proxy` checks its arguments, and holds nothing that an error could jump over.
    functions.set("new_proxy", unsafe { lua.create_c_function(new_proxy) }?)?;
    // SAFETY: `inner_of` takes any arguments, and raises no error.
    functions.set("inner_of", unsafe { lua.create_c_function(inner_of) }?)
}

unsafe extern "C-unwind" fn new_proxy(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: Lua calls this with its own state and 20 free slots. Slots 1 and 2 are checked to hold
    // tables, and the new userdata, which has one user value, is beneath each that is popped into it.
    unsafe {
        ffi::luaL_checktype(state, 1, ffi::LUA_TTABLE);
        ffi::luaL_checktype(state, 2, ffi::LUA_TTABLE);
        ffi::lua_newuserdatauv(state, 0, 1);
        ffi::lua_pushvalue(state, 1);
        ffi::lua_setmetatable(state, -2);
        ffi::lua_pushvalue(state, 2);
        ffi::lua_setiuservalue(state, -2, 1);
    }
    1
}

/// Returns the inner table of a proxy, and `nil` for any other value.
unsafe extern "C-unwind" fn inner_of(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: Lua calls this with its own state and 20 free slots. `lua_type` takes any index within
    // those, and the other two calls are made only if slot 1 holds a userdata.
    unsafe {
        if ffi::lua_type(state, 1) == ffi::LUA_TUSERDATA && ffi::lua_rawlen(state, 1) == 0 {
            ffi::lua_getiuservalue(state, 1, 1);
        } else {
            ffi::lua_pushnil(state);
        }
    }
    1
}

//! The few calls of Lua's C API that read tables. Metatables play no part.
//!
//! None of them raises an error, runs Lua code or collects garbage. So no Rust frame is jumped over,
//! no table changes while it is walked, and a string's bytes stay where they are.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::marker::PhantomData;

use mlua::ffi;

/// How many items of a list are pushed before they are popped together.
const BATCH: usize = 16;
/// A struct with no more fields than this is read with no allocation.
const FEW_FIELDS: usize = 32;

/// A Lua value that lies on the stack for `'a`.
#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Nil,
    Boolean(bool),
    Integer(i64),
    Float(f64),
    String(&'a [u8]),
    Table(Table<'a>),
    /// A value that no message can hold, by the name of its type.
    Other(&'static str),
}

/// A place on a Lua stack.
///
/// Invariant: for `'a`, this thread holds the lock of `state`, only this module uses the state, and
/// the value at `index` stays there.
#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    state: *mut ffi::lua_State,
    index: c_int,
    stack: PhantomData<&'a ()>,
}

/// A slot that holds a table.
#[derive(Clone, Copy)]
pub(super) struct Table<'a>(Slot<'a>);

/// Lua's stack cannot grow.
pub(super) struct StackFull;

/// Lets `visit` read `value`.
///
/// # Safety
///
/// `visit` must not use the Lua state, except through its argument.
pub(super) unsafe fn read<T>(
    value: &mlua::Value,
    visit: impl FnOnce(Value<'_>) -> T,
) -> mlua::Result<T> {
    let Some(lua) = value.weak_lua() else {
        return Ok(visit(match *value {
            mlua::Value::Nil => Value::Nil,
            mlua::Value::Boolean(boolean) => Value::Boolean(boolean),
            mlua::Value::Integer(integer) => Value::Integer(integer),
            mlua::Value::Number(float) => Value::Float(float),
            _ => Value::Other(value.type_name()),
        }));
    };
    let mut outcome = None;
    // SAFETY: `exec_raw` holds the state's lock and puts `value` in slot 1, and the caller leaves the
    // state alone, which is the invariant of a `Slot`. Nothing in this module raises an error.
    unsafe {
        lua.upgrade().exec_raw::<()>(value, |state| {
            outcome = Some(visit(Slot { state, index: 1, stack: PhantomData }.value()));
        })
    }?;
    Ok(outcome.expect("a call that succeeds has run its function"))
}

/// A value, or the place of one, that is asked for what it is expected to be.
///
/// For a [`Slot`] that takes fewer calls than [`value`](Self::value), and the result stays in registers.
pub(super) trait Source<'a>: Copy {
    fn value(self) -> Value<'a>;

    fn integer(self) -> Option<i64> {
        if let Value::Integer(integer) = self.value() { Some(integer) } else { None }
    }

    /// A float, or an integer as the nearest float.
    fn number(self) -> Option<f64> {
        match self.value() {
            Value::Integer(integer) => Some(integer as f64),
            Value::Float(float) => Some(float),
            _ => None,
        }
    }

    fn string(self) -> Option<&'a [u8]> {
        if let Value::String(bytes) = self.value() { Some(bytes) } else { None }
    }

    fn table(self) -> Option<Table<'a>> {
        if let Value::Table(table) = self.value() { Some(table) } else { None }
    }
}

impl<'a> Source<'a> for Value<'a> {
    fn value(self) -> Self {
        self
    }
}

impl<'a> Source<'a> for Slot<'a> {
    fn value(self) -> Value<'a> {
        let lua_type = self.lua_type();
        let value = match lua_type {
            ffi::LUA_TNIL => Some(Value::Nil),
            ffi::LUA_TBOOLEAN => {
                // SAFETY: by the type's invariant, `index` is that of a value.
                Some(Value::Boolean(unsafe { ffi::lua_toboolean(self.state, self.index) } != 0))
            }
            ffi::LUA_TNUMBER => {
                self.integer().map(Value::Integer).or_else(|| self.number().map(Value::Float))
            }
            ffi::LUA_TSTRING => self.string().map(Value::String),
            ffi::LUA_TTABLE => Some(Value::Table(Table(self))),
            _ => None,
        };
        value.unwrap_or(Value::Other(match lua_type {
            ffi::LUA_TFUNCTION => "function",
            ffi::LUA_TTHREAD => "thread",
            ffi::LUA_TLIGHTUSERDATA => "lightuserdata",
            _ => "userdata",
        }))
    }

    #[inline(always)]
    fn integer(self) -> Option<i64> {
        // SAFETY: by the type's invariant, `index` is that of a value.
        unsafe {
            if ffi::lua_isinteger(self.state, self.index) == 0 {
                return None;
            }
            Some(ffi::lua_tointeger(self.state, self.index))
        }
    }

    #[inline(always)]
    fn number(self) -> Option<f64> {
        if self.lua_type() != ffi::LUA_TNUMBER {
            return None;
        }
        // SAFETY: by the type's invariant, `index` is that of a value.
        Some(unsafe { ffi::lua_tonumber(self.state, self.index) })
    }

    #[inline(always)]
    fn string(self) -> Option<&'a [u8]> {
        if self.lua_type() != ffi::LUA_TSTRING {
            return None;
        }
        let mut len = 0;
        // SAFETY: the value is a string, so Lua converts and allocates nothing. Its `len` bytes live
        // while it is on the stack, which is for `'a`.
        unsafe {
            let start = ffi::lua_tolstring(self.state, self.index, &mut len);
            Some(std::slice::from_raw_parts(start.cast(), len))
        }
    }

    #[inline(always)]
    fn table(self) -> Option<Table<'a>> {
        if self.lua_type() == ffi::LUA_TTABLE { Some(Table(self)) } else { None }
    }
}

impl Slot<'_> {
    #[inline(always)]
    fn lua_type(self) -> c_int {
        // SAFETY: by the type's invariant, `index` is that of a value.
        unsafe { ffi::lua_type(self.state, self.index) }
    }

    /// The address of a string, a table or the like, and 0 for a number or a boolean.
    #[inline(always)]
    pub fn address(self) -> usize {
        // SAFETY: by the type's invariant, `index` is that of a value.
        unsafe { ffi::lua_topointer(self.state, self.index) }.addr()
    }
}

impl Table<'_> {
    /// Makes room for `room` values above the stack's top, which is put back with the frame.
    #[inline(always)]
    fn frame(&self, room: usize) -> Result<Frame, StackFull> {
        let state = self.0.state;
        let room = c_int::try_from(room).or(Err(StackFull))?;
        // SAFETY: the state is ours. `lua_checkstack` reports a failure, and does not raise it.
        unsafe {
            if ffi::lua_checkstack(state, room) == 0 {
                return Err(StackFull);
            }
            Ok(Frame { state, top: ffi::lua_gettop(state) })
        }
    }

    /// Gives `visit` each key and its value, in Lua's order.
    #[inline(always)]
    pub fn for_each_pair<E: From<StackFull>>(
        self,
        mut visit: impl FnMut(Slot<'_>, Slot<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let frame = self.frame(2)?;
        // SAFETY: the frame has room for a key and a value. `visit` leaves the stack and the table as
        // they were, so `lua_next` finds on top the key that it gave last.
        unsafe {
            ffi::lua_pushnil(frame.state);
            while ffi::lua_next(frame.state, self.0.index) != 0 {
                visit(frame.slot(1), frame.slot(2))?;
                ffi::lua_settop(frame.state, frame.top + 1);
            }
        }
        Ok(())
    }

    /// How many keys the table has.
    #[inline(always)]
    pub fn count(self) -> Result<usize, StackFull> {
        let mut count = 0;
        self.for_each_pair(|_, _| {
            count += 1;
            Ok(())
        })?;
        Ok(count)
    }

    /// Gives `visit` each key from 1 to `count` and its value, if it has one.
    #[inline(always)]
    pub fn for_each_item<E: From<StackFull>>(
        self,
        count: usize,
        mut visit: impl FnMut(usize, Option<Slot<'_>>) -> Result<(), E>,
    ) -> Result<(), E> {
        let frame = self.frame(count.min(BATCH))?;
        let mut pushed = 0;
        for key in 1..count + 1 {
            // SAFETY: fewer than `BATCH`, and than `count`, values lie in the frame, so it has room
            // for this one. No earlier item is borrowed any more.
            let item = unsafe {
                if pushed == BATCH as c_int {
                    ffi::lua_settop(frame.state, frame.top);
                    pushed = 0;
                }
                let lua_type = ffi::lua_rawgeti(frame.state, self.0.index, key as i64);
                pushed += 1;
                if lua_type == ffi::LUA_TNIL { None } else { Some(frame.slot(pushed)) }
            };
            visit(key, item)?;
        }
        Ok(())
    }

    /// Sorts the table's values into `count` places, each where `place_of` its key says.
    ///
    /// They stay on the stack while `visit` runs, so that one walk serves for any order.
    #[inline(always)]
    pub fn with_fields<E: From<StackFull>>(
        self,
        count: usize,
        place_of: impl Fn(Slot<'_>) -> Result<usize, E>,
        visit: impl FnOnce(&Fields<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        // Each place takes a key and a value, and so does the pair that is being looked at.
        let room = 2 * count + 2;
        let frame = self.frame(room)?;
        let mut few = [0; FEW_FIELDS];
        let mut many;
        let numbers: &mut [c_int] = if count <= FEW_FIELDS {
            &mut few
        } else {
            many = vec![0; count];
            &mut many
        };
        let mut pushed = 0;
        // SAFETY: the loop goes on only while the frame has room for another pair. A copy of the last key
        // lies on top for `lua_next`, and the table has not changed.
        unsafe {
            ffi::lua_pushnil(frame.state);
            while ffi::lua_next(frame.state, self.0.index) != 0 {
                pushed += 2;
                let place = place_of(frame.slot(pushed - 1))?;
                if pushed as usize + 2 > room {
                    return Err(StackFull.into());
                }
                numbers[place] = pushed;
                ffi::lua_pushvalue(frame.state, -2);
            }
        }
        visit(&Fields { frame: &frame, numbers })
    }
}

/// The values of a table, by place.
pub(super) struct Fields<'a> {
    frame: &'a Frame,
    /// For each place, where its value lies in the frame, or 0.
    numbers: &'a [c_int],
}

impl<'a> Fields<'a> {
    #[inline(always)]
    pub fn get(&self, place: usize) -> Option<Slot<'a>> {
        let number = *self.numbers.get(place)?;
        if number == 0 {
            return None;
        }
        // SAFETY: `with_fields` noted the number of a value that it left in the frame.
        Some(unsafe { self.frame.slot(number) })
    }
}

/// The values above `top`, which are popped when this is dropped.
struct Frame {
    state: *mut ffi::lua_State,
    top: c_int,
}

impl Frame {
    /// # Safety
    ///
    /// The frame must hold `number` values for as long as the slot is used.
    #[inline(always)]
    unsafe fn slot(&self, number: c_int) -> Slot<'_> {
        Slot { state: self.state, index: self.top + number, stack: PhantomData }
    }
}

impl Drop for Frame {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: frames end in the reverse of their order, so the stack is at least this high. The
        // slots above borrow the frame, and none of them is to be closed.
        unsafe { ffi::lua_settop(self.state, self.top) }
    }
}

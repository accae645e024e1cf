//! Bytes to Lua tables and back, with nothing in between.

mod decode;
mod encode;
#[cfg(feature = "entity")]
pub(super) mod loan;
#[cfg(feature = "entity")]
pub(super) mod proxy;
mod stack;

use std::fmt;

use mlua::{Lua, Value};

use decode::Stop;
pub(super) use stack::traceback;

use crate::base::error::Located;
use crate::base::{DecodeError, DecodeErrorKind, Limits, ValidationError};
use crate::dynamic::{MessageType, ValueError};

/// The key under which a `keepUnknown` struct holds what it does not declare.
const UNKNOWN_KEY: &str = "__xmldef_unknown";

/// Why bytes did not become a table.
pub(super) enum Refusal {
    Malformed(DecodeError),
    Invalid(ValidationError),
    Lua(mlua::Error),
}

/// Decodes a message into a new table. Bad bytes give an external [`DecodeError`].
///
/// Handlers get tables already; this is for hosts that call Lua themselves.
///
/// ```
/// # mod protocol { xmldef_macros::include_xmldef!("doc-schema/manifest.xml"); }
/// # use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};
/// use xmldef_rt::Limits;
/// use xmldef_rt::lua::{decode_table, encode_table, mlua::Lua};
///
/// let codec = XmldefBodyCodec::new(&DescriptorRegistry::from_bytes(protocol::DESCRIPTOR)?);
/// let lua = Lua::new();
/// let say = codec.message_type("chat.Say").unwrap();
///
/// lua.globals().set("said", decode_table(&lua, &say, b"\x0a\x02hi", Limits::DEFAULT)?)?;
/// let shouted = lua.load("{ text = said.text:upper() }").eval()?;
/// assert_eq!(encode_table(&say, &shouted)?, b"\x0a\x02HI");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn decode_table(
    lua: &Lua,
    ty: &MessageType,
    bytes: &[u8],
    limits: Limits,
) -> mlua::Result<Value> {
    match receive(lua, ty, bytes, limits, false) {
        Ok((table, _)) => Ok(table),
        Err(Refusal::Malformed(error)) => Err(mlua::Error::external(error)),
        Err(Refusal::Invalid(error)) => Err(mlua::Error::external(error)),
        Err(Refusal::Lua(error)) => Err(error),
    }
}

/// Encodes a table, under [`Limits::DEFAULT`]. A key that it leaves out gets its default.
pub fn encode_table(ty: &MessageType, table: &Value) -> Result<Vec<u8>, ValueError> {
    encode::message(ty, table, Limits::DEFAULT).map_err(|error| error.within(ty.full_name()))
}

/// The table, and roughly how much of the heap it takes.
///
/// The direct decoder takes only well-formed fields in id order, which is nearly all
/// traffic. The dynamic codec puts any other bytes in that order, or says what is wrong.
#[inline]
pub(super) fn receive(
    lua: &Lua,
    ty: &MessageType,
    bytes: &[u8],
    limits: Limits,
    validate: bool,
) -> Result<(Value, usize), Refusal> {
    let mut outcome = decode::message(lua, ty, bytes, limits, validate)?;
    if let Err(Stop::Irregular) = outcome {
        let message = ty.decode_with(bytes, limits).map_err(Refusal::Malformed)?;
        if validate {
            message.validate().map_err(Refusal::Invalid)?;
        }
        // Its depth has passed, and written out, its defaults may lie deeper.
        let limits = limits.with_max_depth(u32::MAX);
        outcome = decode::message(lua, ty, &message.encode_to_vec(), limits, false)?;
    }
    outcome.map_err(|_| {
        Refusal::Malformed(DecodeError::from(DecodeErrorKind::TooLarge).within(ty.full_name()))
    })
}

impl From<mlua::Error> for Refusal {
    fn from(error: mlua::Error) -> Self {
        Self::Lua(error)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed(error) => error.fmt(f),
            Self::Invalid(error) => error.fmt(f),
            Self::Lua(error) => error.fmt(f),
        }
    }
}

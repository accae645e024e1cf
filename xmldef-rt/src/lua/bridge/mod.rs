//! Bytes to Lua tables and back, with nothing in between.

mod decode;
mod encode;
mod stack;

use std::fmt;
use std::sync::Arc;

use mlua::{Lua, Table, Value};

use decode::Stop;
pub(super) use stack::traceback;

use crate::dynamic::{MessageType, ValueError, XmldefBodyCodec};
use crate::error::Located;
use crate::{DecodeError, DecodeErrorKind, Limits, ValidationError};

/// The key under which a `keepUnknown` struct holds what it does not declare.
const UNKNOWN_KEY: &str = "__xmldef_unknown";

/// Converts messages for one Lua state. Handlers need none; it is for hosts that call Lua themselves.
///
/// ```
/// # mod protocol { xmldef_macros::include_xmldef!("doc-schema/manifest.xml"); }
/// # use xmldef_rt::dynamic::{DescriptorRegistry, XmldefBodyCodec};
/// use xmldef_rt::lua::{LuaCodec, mlua::Lua};
///
/// let dynamic = XmldefBodyCodec::new(&DescriptorRegistry::from_bytes(protocol::DESCRIPTOR)?);
/// let (lua, say) = (Lua::new(), dynamic.message_type("chat.Say").unwrap());
/// let codec = LuaCodec::new(&lua, &dynamic)?;
///
/// lua.globals().set("said", codec.decode(&lua, &say, b"\x0a\x02hi")?)?;
/// let shouted = lua.load("{ text = said.text:upper() }").eval()?;
/// assert_eq!(codec.encode(&say, &shouted)?, b"\x0a\x02HI");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct LuaCodec {
    dynamic: XmldefBodyCodec,
    /// The name of every field and enum item, so that none is hashed again.
    names: Table,
}

/// Why bytes did not become a table.
pub(super) enum Refusal {
    Malformed(DecodeError),
    Invalid(ValidationError),
    Lua(mlua::Error),
}

impl LuaCodec {
    /// A codec for the types of `dynamic`, which decodes under its limits.
    pub fn new(lua: &Lua, dynamic: &XmldefBodyCodec) -> mlua::Result<Self> {
        let names = lua.create_sequence_from(dynamic.plans.names.iter().map(String::as_str))?;
        Ok(Self { dynamic: dynamic.clone(), names })
    }

    pub(super) fn dynamic(&self) -> &XmldefBodyCodec {
        &self.dynamic
    }

    /// Decodes a message into a new table. Bad bytes give an external [`DecodeError`].
    pub fn decode(&self, lua: &Lua, ty: &MessageType, bytes: &[u8]) -> mlua::Result<Value> {
        self.table(lua, ty, bytes, self.dynamic.limits, false).map_err(|refusal| match refusal {
            Refusal::Malformed(error) => mlua::Error::external(error),
            Refusal::Invalid(error) => mlua::Error::external(error),
            Refusal::Lua(error) => error,
        })
    }

    /// Encodes a table. A key that it leaves out gets its default.
    pub fn encode(&self, ty: &MessageType, table: &Value) -> Result<Vec<u8>, ValueError> {
        encode::message(ty, table, self.dynamic.limits)
            .map_err(|error| error.within(ty.full_name()))
    }

    /// The direct decoder takes only well-formed fields in id order, which is nearly all
    /// traffic. The dynamic codec puts any other bytes in that order, or says what is wrong.
    pub(super) fn table(
        &self,
        lua: &Lua,
        ty: &MessageType,
        bytes: &[u8],
        limits: Limits,
        validate: bool,
    ) -> Result<Value, Refusal> {
        if !Arc::ptr_eq(&ty.plans, &self.dynamic.plans) {
            return Err(mlua::Error::runtime("the message type is another codec's").into());
        }
        let mut outcome = decode::message(lua, &self.names, ty, bytes, limits, validate)?;
        if let Err(Stop::Irregular) = outcome {
            let message = ty.decode_with(bytes, limits).map_err(Refusal::Malformed)?;
            if validate {
                message.validate().map_err(Refusal::Invalid)?;
            }
            // Its depth has passed, and written out, its defaults may lie deeper.
            let limits = limits.with_max_depth(u32::MAX);
            outcome =
                decode::message(lua, &self.names, ty, &message.encode_to_vec(), limits, false)?;
        }
        outcome.map_err(|_| {
            Refusal::Malformed(DecodeError::from(DecodeErrorKind::TooLarge).within(ty.full_name()))
        })
    }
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

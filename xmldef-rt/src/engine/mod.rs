//! The positional encodings of KBEngine and BigWorld (feature `engine`).
//!
//! These are the bodies of the engines' messages. Their frames, login and
//! transport are not here.
//!
//! ```
//! # mod game { xmldef_macros::include_xmldef!("doc-schema/scripts/entities.xml"); }
//! use game::entities::avatar::{CellCall, Property, cell, ids};
//! use xmldef_rt::engine::{EngineMember, EngineValue, MemberId};
//!
//! let arguments = cell::Say { arg0: "hi".into() };
//! let bytes = arguments.encode_engine()?;
//! assert_eq!(bytes, b"\x02\0\0\0hi");
//!
//! let call = CellCall::decode_engine(MemberId::Server(ids::cell::SAY.id), &bytes)?;
//! assert_eq!(call, CellCall::Say(arguments));
//! assert_eq!(Property::Hp(80).encode_engine()?, [80, 0, 0, 0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod codec;
mod error;
pub(crate) mod generated;
mod member_id;
pub(crate) mod stream;

pub use error::EncodeError;
pub use member_id::MemberId;

use crate::base::DecodeError;
use crate::base::error::Located;
use crate::message::{Member, Message};
use generated::{Positional, PositionalMember};
use stream::{Reader, Writer};

/// A dict or a method's arguments, in its engine's encoding. Only generated code implements it.
pub trait EngineValue: Message + Positional {
    /// Encodes the value as its engine does. It fails where the engine would cut a value short or misread it.
    fn encode_engine(&self) -> Result<Vec<u8>, EncodeError> {
        Writer::run(Self::FORMAT, |writer| self.write_engine(writer))
            .map_err(|error| error.within(Self::FULL_NAME))
    }

    /// Decodes all of `bytes`. Encoding the value gives them back.
    fn decode_engine(bytes: &[u8]) -> Result<Self, DecodeError> {
        Reader::whole(Self::FORMAT, bytes, Self::read_engine)
            .map_err(|error| error.within(Self::FULL_NAME))
    }
}

impl<M: Message + Positional> EngineValue for M {}

/// A property or a call, in its engine's encoding. Only generated code implements it.
pub trait EngineMember: Member + PositionalMember {
    /// The bytes of the value or the arguments, with no id before them.
    fn encode_engine(&self) -> Result<Vec<u8>, EncodeError> {
        Writer::run(Self::FORMAT, |writer| self.write_engine(writer))
            .map_err(|error| error.within(Self::OWNER))
    }

    /// Decodes all of `bytes` as the member with this `id`.
    fn decode_engine(id: MemberId, bytes: &[u8]) -> Result<Self, DecodeError> {
        Reader::whole(Self::FORMAT, bytes, |reader| Self::read_engine(id, reader))
            .map_err(|error| locate(error, Self::OWNER, id))
    }

    /// Decodes the start of `bytes` and steps over it, for messages that hold several members.
    fn take_engine(id: MemberId, bytes: &mut &[u8]) -> Result<Self, DecodeError> {
        Reader::part(Self::FORMAT, bytes, |reader| Self::read_engine(id, reader))
            .map_err(|error| locate(error, Self::OWNER, id))
    }
}

/// Where no member's name is known, the id stands for it.
fn locate(error: DecodeError, owner: &str, id: MemberId) -> DecodeError {
    let error = if error.path().is_empty() { error.at(&id) } else { error };
    error.within(owner)
}

impl<M: Member + PositionalMember> EngineMember for M {}

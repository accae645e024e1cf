//! An entity's properties and a call's arguments, for code that knows no types.

use std::any::Any;

use super::pose::Pose;
use crate::base::Limits;
use crate::codec::{Decoded, Validated};
use crate::message::EngineIds;
use crate::message::Member;
use crate::wire::Output;

/// What declares a member: 0 is the entity itself, and `n + 1` the component in its slot `n`.
pub(crate) type Holder = usize;

/// Properties by their position in the definition.
pub trait Values: Any + Send {
    /// Writes a property as field 1 of a message.
    fn write(&self, _position: usize, _output: &mut Output<'_>) {}

    /// Replaces a property with the value that `bytes` encode.
    fn read(&mut self, position: usize, bytes: &[u8]) -> Decoded;

    /// Replaces a property as [`read`](Self::read) does, under other limits than the default ones.
    fn read_within(&mut self, position: usize, bytes: &[u8], _limits: Limits) -> Decoded {
        self.read(position, bytes)
    }

    /// Checks the `<validate>` rules of a property, on a server.
    fn check(&self, _position: usize) -> Validated {
        Ok(())
    }

    /// The name and ids of each property, on a server.
    fn members(&self) -> &'static [(&'static str, Option<EngineIds>)] {
        &[]
    }

    /// The pose of an entity with a cell part.
    fn pose(&self) -> Option<&Pose> {
        None
    }

    /// The pose of an entity with a cell part, to be changed.
    fn pose_mut(&mut self) -> Option<&mut Pose> {
        None
    }

    /// The component in a slot.
    fn component(&self, _slot: usize) -> Option<&dyn Values> {
        None
    }

    /// The component in a slot, to be changed.
    fn component_mut(&mut self, _slot: usize) -> Option<&mut dyn Values> {
        None
    }
}

impl dyn Values {
    pub(crate) fn holder(&self, holder: Holder) -> Option<&dyn Values> {
        match holder.checked_sub(1) {
            Some(slot) => self.component(slot),
            None => Some(self),
        }
    }

    pub(crate) fn holder_mut(&mut self, holder: Holder) -> Option<&mut dyn Values> {
        match holder.checked_sub(1) {
            Some(slot) => self.component_mut(slot),
            None => Some(self),
        }
    }

    pub(crate) fn typed<T: Values>(&self, holder: Holder) -> Option<&T> {
        (self.holder(holder)? as &dyn Any).downcast_ref()
    }

    pub(crate) fn typed_mut<T: Values>(&mut self, holder: Holder) -> Option<&mut T> {
        (self.holder_mut(holder)? as &mut dyn Any).downcast_mut()
    }

    /// Gives a property a value that it has had, as [`encode`](Self::encode) wrote it.
    pub(crate) fn restore(&mut self, holder: Holder, position: usize, bytes: &[u8]) {
        // The game may have built a larger or deeper value than a peer could send.
        let unlimited = Limits::DEFAULT.with_max_depth(u32::MAX).with_max_memory(usize::MAX);
        if let Some(values) = self.holder_mut(holder)
            && let Err(error) = values.read_within(position, bytes, unlimited)
        {
            tracing::error!("a property's own encoding does not decode: {error}");
        }
    }

    /// Replaces `bytes` with the encoding of one property.
    pub(crate) fn encode(&self, holder: Holder, position: usize, bytes: &mut Vec<u8>) {
        bytes.clear();
        if let Some(values) = self.holder(holder) {
            let mut output = Output::new(bytes);
            values.write(position, &mut output);
            output.finish();
        }
    }
}

/// The arguments of a call, known to fit their method.
///
/// A typed call keeps its enum, so a typed behaviour gets it with no encoding in between.
pub trait Arguments: Any + Send {
    /// The arguments as a message.
    fn encode(&self) -> Vec<u8>;
}

impl<Call: Member> Arguments for Call {
    fn encode(&self) -> Vec<u8> {
        self.encode_to_vec()
    }
}

/// Arguments that have no Rust type.
pub(crate) struct EncodedArguments(pub Vec<u8>);

impl Arguments for EncodedArguments {
    fn encode(&self) -> Vec<u8> {
        self.0.clone()
    }
}

//! How a schema knows the types and defaults of one entity or component.

use crate::base::Limits;
use crate::base::error::Located;
use crate::entity::error::EntityError;
use crate::entity::values::{Arguments, Values};
use crate::message::Member;
use crate::message::member::read_counting;

/// Generated Rust types, or the plans of a descriptor.
pub(crate) trait TypeCodec: Send + Sync {
    /// Stands for the whole types, so that a store can tell whether its tables are made for the same.
    fn fingerprint(&self) -> u64;

    /// The server's values, each at its default.
    fn new_values(&self) -> Box<dyn Values>;

    /// A client's copy, if there is a client part.
    fn new_replica(&self) -> Option<Box<dyn Values>>;

    /// Decodes and validates the arguments of a method.
    fn read_call(
        &self,
        side: usize,
        position: usize,
        bytes: &[u8],
        limits: Limits,
    ) -> Result<ReadCall, EntityError>;
}

/// The arguments of a call, and the bytes of heap that they take.
pub struct ReadCall {
    pub(crate) arguments: Box<dyn Arguments>,
    #[cfg_attr(not(feature = "tokio"), allow(dead_code))]
    pub(crate) memory: usize,
}

pub type CallReader = fn(usize, &[u8], Limits) -> Result<ReadCall, EntityError>;

pub(super) fn read_typed_call<Call: Member>(
    position: usize,
    bytes: &[u8],
    limits: Limits,
) -> Result<ReadCall, EntityError> {
    let (call, memory) = read_counting::<Call>(position, bytes, limits)
        .map_err(|error| EntityError::Malformed(error.within(Call::OWNER)))?;
    call.validate().map_err(EntityError::Invalid)?;
    Ok(ReadCall { arguments: Box::new(call), memory: memory + size_of::<Call>() })
}

//! The properties and methods of entities.

pub use xmldef_descriptor::EngineIds;

use crate::base::error::Located;
use crate::base::{DecodeError, DecodeErrorKind, Limits, ValidationError};
use crate::codec::{Budget, Decoded, Field, Fields, Reader, Validated};
use crate::wire::Output;

/// Builds the [`EngineIds`] of a generated constant.
pub const fn engine_ids(
    id: u16,
    client_id: Option<u16>,
    message_id: Option<(u8, Option<u8>)>,
) -> EngineIds {
    EngineIds::new(id, client_id, message_id)
}

/// One of an entity's properties with a value, or one of its methods with arguments.
///
/// The generated enums `Property`, `BaseCall`, `CellCall` and `ClientCall` implement it.
///
/// ```
/// # mod game { xmldef_macros::include_xmldef!("doc-schema/scripts/entities.xml"); }
/// use game::entities::avatar::{Property, ids};
/// use xmldef_rt::Member;
///
/// let change = Property::Hp(80);
/// assert_eq!((change.name(), change.engine_ids()), ("hp", Some(ids::property::HP)));
/// assert_eq!(Property::decode("hp", &change.encode_to_vec())?, change);
/// # Ok::<(), xmldef_rt::DecodeError>(())
/// ```
pub trait Member: Variants + Send + 'static {
    /// The member's name in the definition.
    fn name(&self) -> &'static str {
        Self::MEMBERS[self.position()].0
    }

    /// The engine's numbers for the member. Code that is generated from the client profile has none.
    fn engine_ids(&self) -> Option<EngineIds> {
        Self::MEMBERS[self.position()].1
    }

    /// Encodes the member as protobuf: the arguments as a message, or the value as field 1 of one.
    fn encode_to_vec(&self) -> Vec<u8> {
        let mut buffer = Vec::new();
        let mut output = Output::new(&mut buffer);
        self.write(&mut output);
        output.finish();
        buffer
    }

    /// Decodes the protobuf encoding of the member called `name`.
    fn decode(name: &str, bytes: &[u8]) -> Result<Self, DecodeError> {
        let position = Self::MEMBERS.iter().position(|(known, _)| *known == name);
        Self::read(position.unwrap_or(usize::MAX), bytes).map_err(|error| error.within(Self::OWNER))
    }

    /// Checks the `<validate>` rules, and that each array with a `size` has that many items.
    fn validate(&self) -> Result<(), ValidationError> {
        self.check()
    }
}

impl<V: Variants + Send + 'static> Member for V {}

/// The variants of an enum of properties or calls. This is what the generator writes.
pub trait Variants: Sized {
    /// What the members belong to, such as `Avatar` or `Avatar.cell`.
    const OWNER: &'static str;
    /// The name and ids of each variant.
    const MEMBERS: &'static [(&'static str, Option<EngineIds>)];

    /// The variant's place in [`MEMBERS`](Self::MEMBERS).
    fn position(&self) -> usize;

    /// Writes the property's value or the call's arguments.
    fn write(&self, output: &mut Output<'_>);

    /// Reads the variant at `position`, from all that is left to `reader`.
    fn read_from(position: usize, reader: Reader<'_>) -> Decoded<Self>;

    /// Reads the variant at `position`, under the default limits.
    fn read(position: usize, bytes: &[u8]) -> Decoded<Self> {
        Self::read_within(position, bytes, Limits::DEFAULT)
    }

    /// Reads the variant at `position`, under these limits.
    fn read_within(position: usize, bytes: &[u8], limits: Limits) -> Decoded<Self> {
        read_counting(position, bytes, limits).map(|(member, _)| member)
    }

    /// The value of a property. A call has none.
    fn value(&self) -> Option<&dyn std::any::Any> {
        None
    }

    /// Checks the rules of the property's value or the call's arguments.
    fn check(&self) -> Validated;
}

/// The property at `POSITION` of an enum `Property`.
pub trait PropertyAt<const POSITION: usize> {
    /// How it is encoded.
    type Layout: Field;

    /// Checks its rules.
    fn check_value(_value: &<Self::Layout as Field>::Value) -> Validated {
        Ok(())
    }
}

/// Writes the value of the property at `POSITION`.
#[inline]
pub fn write_property<P: PropertyAt<POSITION>, const POSITION: usize>(
    value: &<P::Layout as Field>::Value,
    output: &mut Output<'_>,
) {
    output.lone_field::<P::Layout>(PROPERTY_ID, value);
}

/// The id of a property's value in its message.
pub const PROPERTY_ID: u32 = 1;

/// Decodes the member at `position`, and says how many bytes of heap it takes.
pub(crate) fn read_counting<V: Variants>(
    position: usize,
    bytes: &[u8],
    limits: Limits,
) -> Decoded<(V, usize)> {
    let budget = Budget::with_stack(limits);
    let member = V::read_from(position, Reader::new(bytes, limits.max_depth, &budget))?;
    Ok((member, budget.spent(limits.max_memory)))
}

/// Decodes a property.
pub fn read_property<F: Field>(name: &str, mut reader: Reader<'_>) -> Decoded<F::Value> {
    let mut value = F::empty();
    reader.field::<F>(PROPERTY_ID, name, &mut value)?;
    let outcome = reader.finish(|tag, reader| match tag.id {
        PROPERTY_ID => F::merge(tag.wire_type, &mut value, reader),
        _ => reader.skip(tag),
    });
    outcome.map_err(|error| error.within(name))?;
    Ok(value)
}

/// Decodes the arguments of the method called `name`.
pub fn read_arguments<M: Fields>(name: &str, reader: Reader<'_>) -> Decoded<M> {
    let mut arguments = M::blank();
    reader.fill(&mut arguments).map_err(|error| error.within(name))?;
    Ok(arguments)
}

/// What to say of an id or a name that is no member's.
#[cold]
pub fn unknown_member<T>() -> Decoded<T> {
    Err(DecodeErrorKind::UnknownMember.into())
}

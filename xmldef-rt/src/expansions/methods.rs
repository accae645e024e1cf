//! The methods of one side of an entity: the enum of their calls, and its encodings.

/// All that follows from the methods of one side.
///
/// ```text
/// #[calls(CellCall, cell, Cell, Avatar, "Avatar.cell")]   the enum, the module, the side, the entity
/// #[engine(KbEngine)]                                     if it has an engine's encoding
/// #[part(CellProperties)] or #[replica(ClientProperties)] if the entity has a part on that side
/// pub trait CellBehaviour {
///     #[call(0, "say", Say, SAY)]                         the position, the name, the struct, its ids
///     fn say(_: cell::Say);
/// }
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __methods {
    (
        #[calls $calls:tt]
        $(#[engine($format:ident)])?
        $(#[part($properties:ident)])?
        $(#[replica($seen:ident)])?
        pub trait $behaviour:ident $methods:tt
    ) => {
        $crate::__call_enum! { $calls $methods }
        $(rt::if_engine! { $crate::__engine_calls! { $format $calls $methods } })?
        $(rt::if_entity! { $crate::__server_part! { $behaviour $properties $calls $methods } })?
        $(rt::if_entity! { $crate::__client_part! { $behaviour $seen $calls $methods } })?
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __call_enum {
    (
        ($calls:ident, $module:ident, $side:ident, $entity:ident, $owner:literal)
        {$(
            #[call($position:literal, $name:literal, $case:ident $(, $ids:ident)?)]
            $(#[$meta:meta])*
            fn $function:ident $parameters:tt $(-> $returns:ty)?;
        )*}
    ) => {
        #[doc = concat!("A call of one of the methods of `", $owner, "`.")]
        #[derive(Clone, Debug, PartialEq)]
        pub enum $calls {$(
            #[doc = concat!("A call of `", $name, "`.")]
            $case($module::$case),
        )*}

        impl rt::Variants for $calls {
            const OWNER: &'static str = $owner;
            const MEMBERS: &'static [(&'static str, rt::Option<rt::EngineIds>)] =
                &[$(($name, $crate::__maybe!($(ids::$module::$ids)?))),*];

            fn position(&self) -> usize {
                match *self { $(Self::$case(_) => $position,)* }
            }

            fn write(&self, output: &mut rt::Output<'_>) {
                match *self { $(Self::$case(ref call) => output.message(call),)* }
            }

            fn read_from(position: usize, reader: rt::Reader<'_>) -> rt::Decoded<Self> {
                match position {
                    $($position => rt::read_arguments($name, reader).map(Self::$case),)*
                    _ => rt::unknown_member(),
                }
            }

            fn check(&self) -> rt::Validated {
                match *self { $(Self::$case(ref call) => rt::Message::validate(call),)* }
            }
        }

        rt::if_entity! {$(
            impl rt::entity::Method<$entity> for $module::$case {
                type Side = rt::entity::side::$side;
                type Call = $calls;
                const POSITION: usize = $position;

                fn into_call(self) -> $calls {
                    $calls::$case(self)
                }
            }
        )*}
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __engine_calls {
    (
        $format:ident
        ($calls:ident, $module:ident, $side:ident, $entity:ident, $owner:literal)
        {$(
            #[call($position:literal, $name:literal, $case:ident $(, $ids:ident)?)]
            $(#[$meta:meta])*
            fn $function:ident $parameters:tt $(-> $returns:ty)?;
        )*}
    ) => {
        $crate::__positional_member! {
            $format $calls $module
            $(($case, $name, rt::engine::Dict<$module::$case> $(, $ids)?))*
        }
    };
}

/// The engine's encoding of an enum of calls or properties. The client profile has no `ids`.
#[doc(hidden)]
#[macro_export]
macro_rules! __positional_member {
    (
        $format:ident $members:ident $group:ident
        $(($case:ident, $name:literal, $layout:ty $(, $ids:ident)?))*
    ) => {
        impl rt::engine::PositionalMember for $members {
            const FORMAT: rt::engine::Format = rt::engine::Format::$format;

            fn write_engine(&self, writer: &mut rt::engine::Writer) -> rt::engine::Written {
                match *self { $(Self::$case(ref value) => writer.field::<$layout>($name, value),)* }
            }

            fn read_engine(
                id: rt::engine::MemberId,
                reader: &mut rt::engine::Reader<'_>,
            ) -> rt::Decoded<Self> {
                $($(if rt::engine::is_among(id, ids::$group::$ids) {
                    return reader.field::<$layout>($name).map(Self::$case);
                })?)*
                rt::unknown_member()
            }
        }
    };
}

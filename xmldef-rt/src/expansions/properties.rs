//! The properties of an entity: the enum of them all, and the struct of each side.

/// The enum `Property`, with its encodings.
///
/// ```text
/// #[owner("Avatar")]
/// #[engine(KbEngine)]                                 if it has an engine's encoding
/// pub enum Property {
///     #[property(0, "hp", rt::Plain<rt::SInt32>)]     the position, the name, the codec
///     #[engine(i32, HP)]                              the engine's codec, its ids
///     #[rules(check_hp)]                              if it has any
///     Hp(i32),
/// }
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __property_enum {
    (#[owner($owner:literal)] $(#[engine($format:ident)])? pub enum Property $properties:tt) => {
        $crate::__property_enum! { @ours $owner $properties }
        $(rt::if_engine! { $crate::__property_enum! { @engine $format $properties } })?
    };

    (@ours $owner:literal {$(
        #[property($position:literal, $name:literal, $layout:ty)]
        $(#[engine($positional:ty $(, $ids:ident)?)])?
        $(#[rules($check:ident)])?
        $case:ident($held:ty $(,)?),
    )*}) => {
        #[doc = concat!("One of the properties of `", $owner, "`, with a value.")]
        #[derive(Clone, Debug, PartialEq)]
        pub enum Property {$(
            #[doc = concat!("A value of `", $name, "`.")]
            $case($held),
        )*}

        $(impl rt::PropertyAt<$position> for Property {
            type Layout = $layout;

            $(fn check_value(value: &$held) -> rt::Validated {
                $check(value)
            })?
        })*

        impl rt::Variants for Property {
            const OWNER: &'static str = $owner;
            const MEMBERS: &'static [(&'static str, rt::Option<rt::EngineIds>)] =
                &[$(($name, $crate::__maybe!($($(ids::property::$ids)?)?))),*];

            fn position(&self) -> usize {
                match *self { $(Self::$case(_) => $position,)* }
            }

            fn write(&self, output: &mut rt::Output<'_>) {
                match *self {
                    $(Self::$case(ref value) => output.lone_field::<$layout>(rt::PROPERTY_ID, value),)*
                }
            }

            fn value(&self) -> rt::Option<&dyn ::core::any::Any> {
                match *self { $(Self::$case(ref value) => rt::Option::Some(value),)* }
            }

            fn read_from(position: usize, reader: rt::Reader<'_>) -> rt::Decoded<Self> {
                match position {
                    $($position => rt::read_property::<$layout>($name, reader).map(Self::$case),)*
                    _ => rt::unknown_member(),
                }
            }

            fn check(&self) -> rt::Validated {
                match *self {
                    $(Self::$case(ref value) => <Self as rt::PropertyAt<$position>>::check_value(value),)*
                }
            }
        }
    };

    (@engine $format:ident {$(
        #[property($position:literal, $name:literal, $layout:ty)]
        #[engine($positional:ty $(, $ids:ident)?)]
        $(#[rules($check:ident)])?
        $case:ident($held:ty $(,)?),
    )*}) => {
        $crate::__positional_member! {
            $format Property property
            $(($case, $name, $positional $(, $ids)?))*
        }
    };
}

/// The struct of the properties that one side holds or sees.
///
/// ```text
/// #[part(Cell)] or #[replica(Changed)]      if the entity has a part on that side
/// #[components(combat: super::combat::ClientProperties)]
/// /// Its documentation.
/// pub struct CellProperties {
///     #[property(1, Hp, set_hp, edit_hp)]   the position, the variant, the part's accessors
///     #[initial(100)]                       unless that is its type's `Default`
///     pub hp: i32,
/// }
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __properties {
    (
        $(#[part($part:ident)])?
        $(#[replica($changed:ident)])?
        $(#[components($($slot:ident: $component:ty),*)])?
        #[doc = $doc:literal]
        pub struct $name:ident $fields:tt
    ) => {
        $crate::__properties! { @struct $doc $name ($($($slot: $component),*)?) $fields }
        $(rt::if_entity! { $crate::__properties! { @setters $part $fields } })?
        $(rt::if_entity! { $crate::__properties! { @changed $changed $fields } })?
    };

    (@initial) => { rt::Default::default() };
    (@initial $value:expr) => { $value };

    (@struct $doc:literal $name:ident ($($slot:ident: $component:ty),*) {$(
        #[property($position:literal, $case:ident $(, $accessor:ident)*)]
        $(#[initial($initial:expr)])?
        $(#[doc = $text:literal])*
        $(#[deprecated = $note:literal])?
        pub $field:ident: $held:ty,
    )*}) => {
        #[doc = $doc]
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name {
            $(
                $(#[doc = $text])*
                #[doc = concat!("\nThe property `", stringify!($field), "`.")]
                $(#[deprecated = $note])?
                pub $field: $held,
            )*
            $(
                #[doc = concat!("The component in `", stringify!($slot), "`.")]
                pub $slot: $component,
            )*
        }

        impl rt::Default for $name {
            fn default() -> Self {
                Self {
                    $($field: $crate::__properties!(@initial $($initial)?),)*
                    $($slot: rt::Default::default(),)*
                }
            }
        }

        impl $name {
            /// Stores `property` if it is one of this struct's, and says whether it is.
            pub fn set(&mut self, property: Property) -> bool {
                match property {
                    $(Property::$case(value) => self.$field = value,)*
                    _ => return false,
                }
                true
            }

            /// Each of this struct's properties, in the order of the definition.
            pub fn to_vec(&self) -> rt::Vec<Property> {
                rt::Vec::from([$(Property::$case(rt::Clone::clone(&self.$field))),*])
            }

            fn write_property(&self, position: usize, output: &mut rt::Output<'_>) {
                match position {
                    $($position => rt::write_property::<Property, $position>(&self.$field, output),)*
                    _ => {}
                }
            }

            fn check_property(&self, position: usize) -> rt::Validated {
                match position {
                    $($position => <Property as rt::PropertyAt<$position>>::check_value(&self.$field),)*
                    _ => Ok(()),
                }
            }
        }
    };

    (@setters $part:ident {$(
        #[property($position:literal, $case:ident, $set:ident $(, $edit:ident)?)]
        $(#[$meta:meta])*
        pub $field:ident: $held:ty,
    )*}) => {
        impl $part<'_> {$(
            #[doc = concat!("Sets `", stringify!($field), "`.")]
            pub fn $set(&mut self, value: $held) {
                rt::entity::edit(&mut self.0, $position).$field = value;
            }

            $(
                #[doc = concat!("`", stringify!($field), "`, to be changed in place.")]
                pub fn $edit(&mut self) -> &mut $held {
                    &mut rt::entity::edit(&mut self.0, $position).$field
                }
            )?
        )*}
    };

    (@changed $changed:ident {$(
        #[property($position:literal, $case:ident)]
        $(#[$meta:meta])*
        pub $field:ident: $held:ty,
    )*}) => {
        /// Which property has a new value.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $changed {$(
            #[doc = concat!("`", stringify!($field), "`.")]
            $case,
        )*}

        impl $changed {
            fn at(position: usize) -> rt::Option<Self> {
                match position {
                    $($position => Some(Self::$case),)*
                    _ => None,
                }
            }
        }
    };
}

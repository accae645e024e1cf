//! The arguments of a method that has a `request`.

/// A struct of the method's own around the request, since the type of a call's arguments says which
/// method it calls.
#[doc(hidden)]
#[macro_export]
macro_rules! __request {
    ($(#[$meta:meta])* pub struct $name:ident(pub $request:ty $(,)?);) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct $name(pub $request);

        impl rt::From<$request> for $name {
            fn from(request: $request) -> Self {
                Self(request)
            }
        }

        impl rt::From<$name> for $request {
            fn from(arguments: $name) -> Self {
                arguments.0
            }
        }

        impl rt::Deref for $name {
            type Target = $request;

            fn deref(&self) -> &$request {
                &self.0
            }
        }

        impl rt::Message for $name {
            const FULL_NAME: &'static str = <$request as rt::Message>::FULL_NAME;
        }

        impl rt::Fields for $name {
            fn blank() -> Self {
                Self(rt::Fields::blank())
            }

            #[inline]
            fn write_fields(&self, output: &mut rt::Output<'_>) {
                output.message(&self.0);
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn read_fields(&mut self, reader: &mut rt::Reader<'_>) -> rt::Decoded {
                rt::Fields::read_fields(&mut self.0, reader)
            }

            fn merge_field(&mut self, tag: rt::Tag, reader: &mut rt::Reader<'_>) -> rt::Decoded {
                rt::Fields::merge_field(&mut self.0, tag, reader)
            }

            fn validate_fields(&self) -> rt::Validated {
                rt::Fields::validate_fields(&self.0)
            }
        }
    };
}

//! `entity[T]` and `row[T]`: numbers that stand for entities.

use std::any::type_name;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

/// An entity that an `entity[T]` or a `row[T]` names. Only generated code implements it.
pub trait Referent: 'static {
    /// The entity type's name in the schema.
    const ENTITY_NAME: &'static str;
}

/// `entity[T]`: a live `T` or an heir of it, or nothing.
///
/// It is made from a `Ref` or a replica with `into()`. Following it, with `World::find` or
/// `World::resolve`, gives nothing once the entity has ended, or if a client has put the id of
/// another sort of entity here. It means nothing after a restart, and so cannot be stored.
///
/// ```
/// # mod game { xmldef_macros::include_xmldef!("doc-schema/world/manifest.xml"); }
/// use game::entities::avatar::CellProperties;
///
/// assert!(CellProperties::default().target.is_none());
/// ```
pub struct EntityRef<T> {
    number: u32,
    to: PhantomData<fn() -> T>,
}

/// `row[T]`: a stored `T`, online or not, or nothing. It means the same after a restart.
///
/// ```
/// # mod game { xmldef_macros::include_xmldef!("doc-schema/world/manifest.xml"); }
/// use game::entities::avatar::{Avatar, BaseProperties};
/// use xmldef_rt::RowRef;
///
/// let mut ann = BaseProperties::default();
/// ann.friends.push(RowRef::<Avatar>::from_number(7));
/// assert_eq!(format!("{:?}", ann.friends), "[row[Avatar] 7]");
/// ```
pub struct RowRef<T> {
    number: i64,
    to: PhantomData<fn() -> T>,
}

/// Implements the usual traits by number. Derived ones would require each trait of `T` too.
macro_rules! number_traits {
    ($name:ident, $number:ty, $keyword:literal) => {
        impl<T> $name<T> {
            /// The reference to nothing, which is the default.
            pub const NONE: Self = Self::from_number(0);

            /// The reference that is `number` on the wire and in JSON.
            pub const fn from_number(number: $number) -> Self {
                Self { number, to: PhantomData }
            }

            /// What the reference is on the wire and in JSON. Nothing is 0.
            pub const fn number(self) -> $number {
                self.number
            }

            /// Whether this is the reference to nothing.
            pub const fn is_none(self) -> bool {
                self.number == 0
            }
        }

        impl<T> Default for $name<T> {
            fn default() -> Self {
                Self::NONE
            }
        }

        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<T> {}

        impl<T> PartialEq for $name<T> {
            fn eq(&self, other: &Self) -> bool {
                self.number == other.number
            }
        }

        impl<T> Eq for $name<T> {}

        impl<T> PartialOrd for $name<T> {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl<T> Ord for $name<T> {
            fn cmp(&self, other: &Self) -> Ordering {
                self.number.cmp(&other.number)
            }
        }

        impl<T> Hash for $name<T> {
            fn hash<H: Hasher>(&self, hasher: &mut H) {
                self.number.hash(hasher);
            }
        }

        // A node hands out the rows of any entity, and not only of a `Referent`.
        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let entity = type_name::<T>().rsplit("::").next().unwrap_or_default();
                write!(f, "{}[{entity}] {}", $keyword, self.number)
            }
        }
    };
}

number_traits!(EntityRef, u32, "entity");
number_traits!(RowRef, i64, "row");

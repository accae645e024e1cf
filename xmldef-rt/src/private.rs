//! What generated code calls. It is outside the compatibility promise.
//!
//! The standard library is named through here too, because a schema may
//! declare its own `Option` or `String`.

pub use std::collections::BTreeMap;
pub use std::convert::Infallible;
pub use std::fmt;
pub use std::future::Future;
pub use std::marker::{PhantomData, Send};
pub use std::ops::{Deref, DerefMut};
pub use std::sync::Arc;
pub use std::time::Duration;
pub use std::vec;
pub use std::{
    boxed::Box, clone::Clone, convert::From, default::Default, option::Option, result::Result,
    string::String, vec::Vec,
};

pub use crate::__compare_by_number as compare_by_number;
pub use crate::base::enumeration::number_or;
pub use crate::base::{ByteString, EntityRef, Enum, Referent, RowRef, UnknownFields};
pub use crate::codec::*;
pub use crate::message::member::{
    PROPERTY_ID, PropertyAt, Variants, engine_ids, read_arguments, read_property, unknown_member,
    write_property,
};
pub use crate::message::route::*;
pub use crate::message::{EngineIds, Message};
pub use crate::wire::{Output, Tag};
pub use crate::{
    __methods as methods, __properties as properties, __property_enum as property_enum,
    __request as request,
};

/// The `<validate>` rules.
pub mod validate {
    pub use crate::message::validate::*;
}

/// Borrowed messages.
pub mod view {
    pub use crate::view::cursor::*;
    pub use crate::view::item::*;
    pub use crate::view::{Lazy, List};
}

/// The JSON form.
#[cfg(feature = "serde")]
pub mod serde {
    pub use crate::serde::*;
}

/// The engines' encodings.
#[cfg(feature = "engine")]
pub mod engine {
    pub use crate::engine::MemberId;
    pub use crate::engine::codec::*;
    pub use crate::engine::generated::*;
    pub use crate::engine::stream::*;
}

/// Live entities.
#[cfg(feature = "entity")]
pub mod entity {
    pub use crate::base::Limits;
    pub use crate::entity::ids::slot;
    pub use crate::entity::replicas::ReplicaEvent;
    pub use crate::entity::values::Values;
    pub use crate::entity::world::{Outcome, Returned, edit};
    pub use crate::entity::*;

    /// What `SCHEMA` is written in.
    pub mod tables {
        pub use crate::entity::schema::generated as schema;
        pub use crate::entity::schema::tables::*;
    }
}

/// What a connection needs of the schema.
#[cfg(feature = "connection")]
pub mod connection {
    pub use crate::connection::contract::{Hashes, RouteTerms, Terms};
    pub use crate::connection::{Contract, Failure};
}

/// The ways in for `tests/fuzz`.
#[cfg(feature = "__fuzzing")]
pub mod fuzzing {
    pub use crate::cluster::fuzzing::*;
    pub use crate::node::fuzzing::*;
    pub use crate::store::fuzzing::*;
    pub use crate::tokio::fuzzing::*;
}

#[cfg(feature = "tokio")]
pub use crate::tokio;

// Each `if_*` macro keeps its input only if this crate has the feature,
// which a procedural macro cannot find out.
macro_rules! gates {
    ($($name:ident $feature:literal,)*) => {$(
        #[cfg(feature = $feature)]
        pub use crate::__keep as $name;
        #[cfg(not(feature = $feature))]
        pub use crate::__omit as $name;
    )*};
}

gates! {
    if_connection "connection",
    if_engine "engine",
    if_entity "entity",
    if_serde "serde",
    if_tokio "tokio",
}

#[cfg(not(feature = "entity"))]
pub use crate::__keep as unless_entity;
#[cfg(feature = "entity")]
pub use crate::__omit as unless_entity;

#[doc(hidden)]
#[macro_export]
macro_rules! __keep { ($($tokens:tt)*) => { $($tokens)* }; }

#[doc(hidden)]
#[macro_export]
macro_rules! __omit {
    ($($tokens:tt)*) => {};
}

//! Routes, with the types of their bodies.

use super::Enum;
use crate::index::{Shape, TypeIndex};
use crate::model::{Method, Type};

/// A route, with aliases followed to the types of its bodies.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Route<'a> {
    /// Its name, id, direction and hints.
    pub method: &'a Method,
    /// The struct that is sent.
    pub request: &'a Type,
    /// What the sender gets back.
    pub reply: Reply<'a>,
    /// What a call or a stream can fail with.
    pub error: Option<RouteError<'a>>,
}

/// What the sender of a route gets back.
#[derive(Clone, Copy, Debug)]
pub enum Reply<'a> {
    /// Nothing: the route is a send.
    Nothing,
    /// One of this struct: the route is a call.
    Response(&'a Type),
    /// Any number of this struct: the route is a stream.
    Items(&'a Type),
}

/// The type of the `error` of a route, or of an entity's method.
#[derive(Clone, Debug)]
pub enum RouteError<'a> {
    /// A struct, which is the body.
    Struct(&'a Type),
    /// An enum, which is the body's [one field](Enum::as_field).
    Enum(Enum<'a>),
}

impl<'a> Route<'a> {
    pub(super) fn new(method: &'a Method, index: &TypeIndex<'a>) -> Self {
        let body = |type_id| match index.named_shape(type_id) {
            Shape::Struct(ty, _) => ty,
            _ => panic!("`{}` has a body that is no struct", method.full_name),
        };
        let reply = match (method.response_type_id, method.item_type_id) {
            (Some(response), _) => Reply::Response(body(response)),
            (None, Some(item)) => Reply::Items(body(item)),
            (None, None) => Reply::Nothing,
        };
        let error = method.error_type_id.map(|type_id| RouteError::new(type_id, index));
        Self { method, request: body(method.request_type_id), reply, error }
    }
}

impl<'a> Reply<'a> {
    /// The struct of a call's response or of a stream's items.
    pub fn ty(self) -> Option<&'a Type> {
        match self {
            Self::Nothing => None,
            Self::Response(ty) | Self::Items(ty) => Some(ty),
        }
    }
}

impl<'a> RouteError<'a> {
    pub(super) fn new(type_id: u32, index: &TypeIndex<'a>) -> Self {
        match index.named_shape(type_id) {
            Shape::Enum(ty, definition) => Self::Enum(Enum { ty, definition }),
            Shape::Struct(ty, _) => Self::Struct(ty),
            _ => panic!("`{}` is no struct and no enum", index.get(type_id).full_name),
        }
    }

    /// The struct or the enum.
    pub fn ty(&self) -> &'a Type {
        match self {
            Self::Struct(ty) | Self::Enum(Enum { ty, .. }) => ty,
        }
    }
}

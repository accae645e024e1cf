//! Naming types, codecs and constants from inside one generated module.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::Ident;
use xmldef_rt::__private::descriptor::{Constant, Shape};
use xmldef_rt::descriptor::{Field, ScalarKind, Type, TypeRef};

use super::analysis::Schema;
use super::names;

#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub schema: &'a Schema<'a>,
    /// The module whose types need no path.
    module_id: Option<u32>,
    /// How many `super`s lead to the macro's own module.
    depth: usize,
    /// Whether it is in an entity's module, where `types` is in scope.
    is_in_entity: bool,
}

impl<'a> Scope<'a> {
    pub fn module(schema: &'a Schema<'a>, module_id: u32) -> Self {
        let depth = if schema.entities_module == Some(module_id) { 2 } else { 1 };
        Self { schema, module_id: Some(module_id), depth, is_in_entity: false }
    }

    /// In a module that declares no type of the schema.
    pub fn beside_modules(schema: &'a Schema<'a>) -> Self {
        Self { schema, module_id: None, depth: 1, is_in_entity: false }
    }

    /// In the module of an entity.
    pub fn entity(schema: &'a Schema<'a>) -> Self {
        Self { schema, module_id: None, depth: 2, is_in_entity: true }
    }

    /// One module further in.
    pub fn nested(self) -> Self {
        Self { module_id: None, depth: self.depth + 1, ..self }
    }

    pub fn shape(self, type_ref: &'a TypeRef) -> Shape<'a> {
        self.schema.index.shape(type_ref)
    }

    fn root(self) -> TokenStream {
        std::iter::repeat_n(quote!(super::), self.depth).collect()
    }

    /// What a type is called in its own module.
    pub fn name(self, ty: &Type) -> Ident {
        let method = self.schema.method_structs.get(&ty.type_id);
        names::upper_camel(method.map_or(ty.name(), |(_, method)| &method.name))
    }

    /// The generated type, even if a user's type stands in for it.
    pub fn path(self, ty: &Type) -> TokenStream {
        let (root, name) = (self.root(), self.name(ty));
        if let Some((entity, method)) = self.schema.method_structs.get(&ty.type_id) {
            let (entity, side) =
                (names::entity_module(&entity.name), names::ident(method.side.as_str()));
            let returns = (method.arguments_type_id != ty.type_id).then(|| quote!(returns::));
            return quote!(#root entities::#entity::#side::#returns #name);
        }
        match ty.full_name.split_once('.').filter(|_| Some(ty.module_id) != self.module_id) {
            Some(_) if self.is_in_entity => quote!(types::#name),
            Some(_) if self.schema.entities_module == Some(ty.module_id) => {
                quote!(#root entities::types::#name)
            }
            Some((module, _)) => {
                let module = names::module(module);
                quote!(#root #module::#name)
            }
            None => quote!(#name),
        }
    }

    /// The user's type that stands in for `ty`.
    pub fn mapped(self, ty: &Type) -> Option<TokenStream> {
        let (root, alias) = (self.root(), names::mapped(ty.type_id));
        self.schema.mapped.contains_key(&ty.type_id).then(|| quote!(#root #alias))
    }

    pub fn rust_type(self, type_ref: &TypeRef) -> TokenStream {
        match type_ref {
            TypeRef::Scalar { scalar_kind: ScalarKind::String } => quote!(rt::String),
            TypeRef::Scalar { scalar_kind: ScalarKind::Bytes } => quote!(rt::Vec<u8>),
            TypeRef::Scalar { scalar_kind: ScalarKind::ByteString } => quote!(rt::ByteString),
            TypeRef::Scalar { scalar_kind } => {
                let name = names::ident(scalar(*scalar_kind).0);
                quote!(#name)
            }
            TypeRef::Named { named_type_id } => {
                if let Some(field) = self.schema.index.named_shape(*named_type_id).wrapped() {
                    return self.field_type(field);
                }
                let ty = self.schema.index.get(*named_type_id);
                self.mapped(ty).unwrap_or_else(|| self.path(ty))
            }
            TypeRef::List { item } => {
                let item = self.rust_type(item);
                quote!(rt::Vec<#item>)
            }
            TypeRef::Map { key, value } => {
                let (key, value) = (self.rust_type(key), self.rust_type(value));
                quote!(rt::BTreeMap<#key, #value>)
            }
            _ => unreachable!("xmldef-rt is pinned to this crate's version"),
        }
    }

    /// The type of a field that needs no box.
    pub fn field_type(self, field: &Field) -> TokenStream {
        let held = self.rust_type(&field.type_ref);
        if field.optional { quote!(rt::Option<#held>) } else { held }
    }

    /// The run time's `Codec` for one value of this shape.
    pub fn codec(self, shape: Shape<'a>) -> TokenStream {
        if let Some(field) = shape.wrapped() {
            let held = self.codec(self.shape(&field.type_ref));
            return quote!(rt::Wrapped<rt::Optional<#held>>);
        }
        match shape {
            Shape::Scalar(kind) => {
                let name = names::ident(scalar(kind).1);
                quote!(rt::#name)
            }
            Shape::Enum(ty, _) => {
                let path = self.path(ty);
                quote!(rt::Enumerated<#path>)
            }
            Shape::Struct(ty, _) => match (self.path(ty), self.mapped(ty)) {
                (path, Some(user)) => quote!(rt::Mapped<#path, #user>),
                (path, None) => quote!(rt::Struct<#path>),
            },
            Shape::List(_) | Shape::Map(..) => {
                let container = self.bare_field(shape, false);
                quote!(rt::Wrapped<#container>)
            }
        }
    }

    /// The run time's `Field` for a field that is neither optional nor has a default.
    pub fn bare_field(self, shape: Shape<'a>, is_unpacked: bool) -> TokenStream {
        let (kind, inner) = match shape {
            Shape::Map(key, value) => {
                let (key, value) = (self.codec(self.shape(key)), self.codec(self.shape(value)));
                return quote!(rt::Map<#key, #value>);
            }
            Shape::List(item) => match self.shape(item) {
                item if is_unpacked => (quote!(Unpacked), item),
                item if item.is_packable() => (quote!(Packed), item),
                item => (quote!(Repeated), item),
            },
            Shape::Struct(..) => (quote!(Always), shape),
            Shape::Scalar(_) | Shape::Enum(..) => (quote!(Plain), shape),
        };
        let inner = self.codec(inner);
        quote!(rt::#kind<#inner>)
    }

    /// `constant` as an expression: of the type of `shape`, or a `&str` or `&[u8; N]`.
    pub fn constant(self, constant: &Constant<'_>, shape: Shape<'a>) -> TokenStream {
        let number = |digits: String, kind| {
            format!("{digits}_{}", scalar(kind).0).parse().expect("a number is a token")
        };
        match (constant, shape) {
            (Constant::Bool(value), _) => quote!(#value),
            (Constant::Text(text), _) => quote!(#text),
            (Constant::Bytes(bytes), _) => {
                let literal = Literal::byte_string(bytes);
                quote!(#literal)
            }
            (Constant::Item(item), Shape::Enum(ty, _)) => {
                let (path, item) = (self.path(ty), names::item(&item.name));
                quote!(#path::#item)
            }
            (Constant::Integer(value), Shape::Scalar(kind)) => number(value.to_string(), kind),
            (Constant::Float(value), Shape::Scalar(kind)) => {
                let float = names::ident(scalar(kind).0);
                match *value {
                    f64::INFINITY => quote!(<#float>::INFINITY),
                    f64::NEG_INFINITY => quote!(<#float>::NEG_INFINITY),
                    value if value.is_nan() => quote!(<#float>::NAN),
                    value if kind == ScalarKind::Float => {
                        number(format!("{:?}", value as f32), kind)
                    }
                    value => number(format!("{value:?}"), kind),
                }
            }
            _ => unreachable!("a constant is read against its field's shape"),
        }
    }
}

/// The Rust type of a scalar, and the name of its codec.
fn scalar(kind: ScalarKind) -> (&'static str, &'static str) {
    match kind {
        ScalarKind::Bool => ("bool", "Bool"),
        ScalarKind::Int8 => ("i8", "Int8"),
        ScalarKind::Int16 => ("i16", "Int16"),
        ScalarKind::Int32 => ("i32", "Int32"),
        ScalarKind::Int64 => ("i64", "Int64"),
        ScalarKind::UInt8 => ("u8", "UInt8"),
        ScalarKind::UInt16 => ("u16", "UInt16"),
        ScalarKind::UInt32 => ("u32", "UInt32"),
        ScalarKind::UInt64 => ("u64", "UInt64"),
        ScalarKind::SInt32 => ("i32", "SInt32"),
        ScalarKind::SInt64 => ("i64", "SInt64"),
        ScalarKind::Fixed32 => ("u32", "Fixed32"),
        ScalarKind::Fixed64 => ("u64", "Fixed64"),
        ScalarKind::SFixed32 => ("i32", "SFixed32"),
        ScalarKind::SFixed64 => ("i64", "SFixed64"),
        ScalarKind::Float => ("f32", "Float"),
        ScalarKind::Double => ("f64", "Double"),
        ScalarKind::String => ("String", "Text"),
        ScalarKind::Bytes => ("Vec<u8>", "Bytes"),
        ScalarKind::ByteString => ("ByteString", "RawText"),
        _ => unreachable!("xmldef-rt is pinned to this crate's version"),
    }
}

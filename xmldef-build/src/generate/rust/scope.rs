//! Naming types, codecs and constants from inside one generated module.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::Ident;
use xmldef_descriptor::resolved::{Constant, Field, Packing, Spelling, ValueType};
use xmldef_descriptor::{Reference, ScalarKind, Type};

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

    fn root(self) -> TokenStream {
        supers(self.depth)
    }

    /// The path of the module `entities`, up to the name of an item in it.
    fn entities(self) -> TokenStream {
        if self.is_in_entity {
            return supers(self.depth - 1);
        }
        let root = self.root();
        quote!(#root entities::)
    }

    /// In the module of a struct's oneofs.
    pub fn in_oneofs(self) -> Self {
        Self { is_in_entity: false, ..self.nested() }
    }

    /// What the schema calls a type, or the method whose struct it is.
    pub fn own_name<'t>(self, ty: &'t Type) -> &'t str
    where
        'a: 't,
    {
        self.schema.model.method_struct(ty.type_id).map_or(ty.name(), |found| &found.method.name)
    }

    /// What a type is called in its own module.
    pub fn name(self, ty: &Type) -> Ident {
        names::upper_camel(self.own_name(ty))
    }

    /// The struct of an entity, or the empty enum that stands for one that has no struct.
    pub fn entity_path(self, entity: &str) -> TokenStream {
        let entities = self.entities();
        let module = names::entity_module(entity);
        let name = names::entity(entity);
        quote!(#entities #module::#name)
    }

    pub fn reference_type(self, reference: Reference<'_>) -> TokenStream {
        let target = self.entity_path(reference.target());
        match reference {
            Reference::Entity(_) => quote!(rt::EntityRef<#target>),
            Reference::Row(_) => quote!(rt::RowRef<#target>),
        }
    }

    /// The generated type, even if a user's type stands in for it.
    pub fn path(self, ty: &Type) -> TokenStream {
        let root = self.root();
        let name = self.name(ty);
        if let Some(found) = self.schema.model.method_struct(ty.type_id) {
            let home = names::entity_module(self.schema.home(found.entity, found.method));
            let side = names::ident(found.method.side.as_str());
            let returns = (!found.is_arguments()).then(|| quote!(returns::));
            let entities = self.entities();
            return quote!(#entities #home::#side::#returns #name);
        }
        let is_of_engine = self.schema.entities_module == Some(ty.module_id);
        if self.module_id == Some(ty.module_id) {
            quote!(#name)
        } else if is_of_engine && self.is_in_entity {
            quote!(types::#name)
        } else if is_of_engine {
            quote!(#root entities::types::#name)
        } else {
            let module = names::module(ty.module_name());
            quote!(#root #module::#name)
        }
    }

    /// The [`path`](Self::path) of the type with this id.
    pub fn path_of(self, type_id: u32) -> TokenStream {
        self.path(self.schema.model.declaration(type_id).ty())
    }

    /// The user's type that stands in for `ty`.
    pub fn mapped(self, ty: &Type) -> Option<TokenStream> {
        if !self.schema.mapped.contains_key(&ty.type_id) {
            return None;
        }
        let root = self.root();
        let alias = names::mapped(ty.type_id);
        Some(quote!(#root #alias))
    }

    /// What a field of the named type holds: the user's type, or else the generated one.
    pub fn named_type(self, ty: &Type) -> TokenStream {
        self.mapped(ty).unwrap_or_else(|| self.path(ty))
    }

    pub fn rust_type(self, spelling: &Spelling<'_>) -> TokenStream {
        match spelling {
            Spelling::Scalar(kind) => scalar_type(*kind),
            Spelling::Reference(reference) => self.reference_type(*reference),
            Spelling::Named(ty) => {
                if let ValueType::Nullable { held, .. } = self.schema.model.value_type(ty.type_id) {
                    let held = self.named_type(held);
                    return quote!(rt::Option<#held>);
                }
                self.named_type(ty)
            }
            Spelling::List(item) => {
                let item = self.rust_type(item);
                quote!(rt::Vec<#item>)
            }
            Spelling::Map(key, value) => {
                let key = self.rust_type(key);
                let value = self.rust_type(value);
                quote!(rt::BTreeMap<#key, #value>)
            }
        }
    }

    /// The type of a field's value, once it is set.
    pub fn held_type(self, field: &Field<'_>) -> TokenStream {
        let held = self.rust_type(&field.spelling);
        if field.is_recursive { quote!(rt::Box<#held>) } else { held }
    }

    /// The type of a field outside any oneof.
    pub fn field_type(self, field: &Field<'_>) -> TokenStream {
        let held = self.held_type(field);
        if field.is_optional() { quote!(rt::Option<#held>) } else { held }
    }

    /// The run time's marker for `value_type`: a `Field` for a list or a map, and else a `Codec`.
    pub fn codec(self, value_type: &ValueType<'_>) -> TokenStream {
        match value_type {
            ValueType::Scalar(kind) => {
                let name = names::ident(scalar(*kind).1);
                quote!(rt::#name)
            }
            ValueType::Reference(reference) => {
                let held = self.reference_type(*reference);
                quote!(rt::Reference<#held>)
            }
            ValueType::Enum(ty, _) => {
                let path = self.path(ty);
                quote!(rt::Enumerated<#path>)
            }
            ValueType::Struct(ty) => {
                let path = self.path(ty);
                match self.mapped(ty) {
                    Some(user) => quote!(rt::Mapped<#path, #user>),
                    None => quote!(rt::Struct<#path>),
                }
            }
            ValueType::Nullable { held, .. } => {
                let held = self.codec(&ValueType::Struct(held));
                quote!(rt::Wrapped<rt::Optional<#held>>)
            }
            ValueType::List { item, packing } => {
                let item = self.codec(item);
                match packing {
                    Packing::Packed => quote!(rt::Packed<#item>),
                    Packing::Unpacked => quote!(rt::Unpacked<#item>),
                    Packing::Repeated => quote!(rt::Repeated<#item>),
                }
            }
            ValueType::Map { key, value } => {
                let key = self.codec(key);
                let value = self.codec(value);
                quote!(rt::Map<#key, #value>)
            }
            ValueType::Wrapped(container) => {
                let container = self.codec(container);
                quote!(rt::Wrapped<#container>)
            }
        }
    }

    /// `constant` as an expression: of the type `value_type`, or a `&str` or `&[u8; N]`.
    pub fn constant(self, constant: &Constant<'_>, value_type: &ValueType<'_>) -> TokenStream {
        match (constant, value_type) {
            (Constant::Bool(value), _) => quote!(#value),
            (Constant::Text(text), _) => quote!(#text),
            (Constant::Bytes(bytes), _) => {
                let literal = Literal::byte_string(bytes);
                quote!(#literal)
            }
            (Constant::Item(item), ValueType::Enum(ty, _)) => {
                let path = self.path(ty);
                let item = names::item(&item.name);
                quote!(#path::#item)
            }
            (Constant::Integer(value), ValueType::Scalar(kind)) => {
                number(&value.to_string(), *kind)
            }
            (Constant::Float(value), ValueType::Scalar(kind)) => float(*value, *kind),
            (Constant::Item(_) | Constant::Integer(_) | Constant::Float(_), _) => {
                unreachable!("a constant is read against its field's type")
            }
        }
    }
}

/// The path that leads so many modules out.
fn supers(count: usize) -> TokenStream {
    let mut path = TokenStream::new();
    for _ in 0..count {
        path.extend(quote!(super::));
    }
    path
}

fn number(digits: &str, kind: ScalarKind) -> TokenStream {
    format!("{digits}_{}", scalar(kind).0).parse().expect("a number is a token")
}

fn float(value: f64, kind: ScalarKind) -> TokenStream {
    let float = names::ident(scalar(kind).0);
    match value {
        f64::INFINITY => quote!(<#float>::INFINITY),
        f64::NEG_INFINITY => quote!(<#float>::NEG_INFINITY),
        _ if value.is_nan() => quote!(<#float>::NAN),
        _ if kind == ScalarKind::Float => number(&format!("{:?}", value as f32), kind),
        _ => number(&format!("{value:?}"), kind),
    }
}

pub(super) fn scalar_type(kind: ScalarKind) -> TokenStream {
    match kind {
        ScalarKind::String => quote!(rt::String),
        ScalarKind::Bytes => quote!(rt::Vec<u8>),
        ScalarKind::ByteString => quote!(rt::ByteString),
        _ => {
            let name = names::ident(scalar(kind).0);
            quote!(#name)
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
    }
}

//! Finding the types that a `type` attribute names.

use xmldef_descriptor::index::TypeIndex;
use xmldef_descriptor::limits::MAX_TYPE_DEPTH;
use xmldef_descriptor::{ScalarKind, TypeRef};

use super::entity_symbols::Role;
use super::symbols::Symbols;
use crate::frontend::protocol::check::{Graph, User};
use crate::frontend::protocol::syntax::type_expr::{self, TypeExpr};
use crate::source::Span;
use crate::source::diagnostic::{Report, suggest};
use crate::source::xml::Attribute;

/// What other languages call our scalars.
const FOREIGN_NAMES: &[(&str, &str)] = &[
    ("boolean", "bool"),
    ("byte", "uint8"),
    ("f32", "float"),
    ("f64", "double"),
    ("float32", "float"),
    ("float64", "double"),
    ("i8", "int8"),
    ("i16", "int16"),
    ("i32", "int32"),
    ("i64", "int64"),
    ("int", "int32"),
    ("integer", "int32"),
    ("long", "int64"),
    ("short", "int16"),
    ("str", "string"),
    ("u8", "uint8"),
    ("u16", "uint16"),
    ("u32", "uint32"),
    ("u64", "uint64"),
    ("uint", "uint32"),
    ("ulong", "uint64"),
    ("list", "list<T>"),
    ("map", "map<K,V>"),
    ("entity", "entity[T]"),
    ("row", "row[T]"),
];

pub(super) struct Resolver<'a> {
    pub symbols: &'a Symbols<'a>,
    pub graph: &'a mut Graph,
    pub report: &'a mut Report,
}

/// A `type` attribute whose names were all found.
pub(super) struct Resolved {
    pub type_ref: TypeRef,
    /// The position of each declared type that it names, and where it does.
    pub named: Vec<(usize, Span)>,
    /// Where it has an `entity[T]`.
    live_references: Vec<Span>,
    /// How many containers it has.
    containers: usize,
    span: Span,
}

/// Only entity definitions have byte strings.
fn scalars() -> impl Iterator<Item = &'static ScalarKind> {
    ScalarKind::ALL.iter().filter(|kind| **kind != ScalarKind::ByteString)
}

pub(super) fn is_built_in(name: &str) -> bool {
    scalars().any(|kind| kind.as_str() == name)
}

impl Resolver<'_> {
    /// Reads `attribute` as it stands in `module`.
    pub fn resolve(&mut self, attribute: &Attribute, module: usize) -> Option<Resolved> {
        let span = attribute.span;
        let expr = type_expr::parse(&attribute.value).map_err(|fault| {
            let help = if attribute.text().to_lowercase().starts_with("option") {
                "for a field that may be unset, write `optional=\"true\"` beside its type"
            } else {
                "a type is a scalar, `Name`, `module.Name`, `list<T>`, `map<K,V>`, `entity[T]` or `row[T]`"
            };
            self.report
                .error(span, format!("`{}` is not a type", attribute.text()))
                .label(fault)
                .help(help);
        });
        let mut resolved = Resolved {
            type_ref: TypeRef::default(),
            named: Vec::new(),
            live_references: Vec::new(),
            containers: 0,
            span,
        };
        resolved.type_ref = self.expr(&expr.ok()?, module, &mut resolved)?;
        Some(resolved)
    }

    /// [`resolve`](Self::resolve) with its checks, for use once the aliases are known.
    pub fn resolve_checked(
        &mut self,
        attribute: &Attribute,
        module: usize,
        index: &TypeIndex<'_>,
    ) -> Option<Resolved> {
        let resolved = self.resolve(attribute, module)?;
        resolved.depth(0, self.symbols, self.report)?;
        resolved.check_keys(index, self.report).then_some(resolved)
    }

    fn expr(
        &mut self,
        expr: &TypeExpr<'_>,
        module: usize,
        resolved: &mut Resolved,
    ) -> Option<TypeRef> {
        resolved.containers += usize::from(matches!(expr, TypeExpr::List(_) | TypeExpr::Map(..)));
        match expr {
            TypeExpr::Name(name) => self.name(name, module, resolved),
            TypeExpr::List(item) => {
                Some(TypeRef::List { item: self.expr(item, module, resolved)?.into() })
            }
            TypeExpr::Map(key, value) => {
                let key = self.expr(key, module, resolved);
                let value = self.expr(value, module, resolved);
                Some(TypeRef::Map { key: key?.into(), value: value?.into() })
            }
            TypeExpr::Entity(written) => {
                let span = self.report.sources.narrow(resolved.span, written);
                let entity = self.symbols.find_entity(written, Role::Entity, span, self.report)?;
                resolved.live_references.push(resolved.span);
                Some(TypeRef::Entity { name: entity.name.into() })
            }
            TypeExpr::Row(written) => {
                let span = self.report.sources.narrow(resolved.span, written);
                let entity = self.symbols.find_entity(written, Role::Entity, span, self.report)?;
                self.graph.add_row_reference(entity.name, span);
                Some(TypeRef::Row { name: entity.name.into() })
            }
        }
    }

    fn name(&mut self, written: &str, here: usize, resolved: &mut Resolved) -> Option<TypeRef> {
        let symbols = self.symbols;
        let span = self.report.sources.narrow(resolved.span, written);
        let (module, name) = match written.rsplit_once('.') {
            Some((module, name)) => (self.module(module, span)?, name),
            None => (here, written),
        };
        if let Some(&position) =
            symbols.modules[module].types_by_name.get(name).filter(|_| !is_built_in(written))
        {
            resolved.named.push((position, span));
            return Some(TypeRef::Named { named_type_id: symbols.types[position].type_id });
        }

        let scalar = scalars().find(|kind| kind.as_str().eq_ignore_ascii_case(written));
        let elsewhere =
            || symbols.modules.iter().find(|other| other.types_by_name.contains_key(name));
        match scalar {
            Some(&scalar_kind) => match (!is_built_in(written)).then(elsewhere).flatten() {
                None => return Some(TypeRef::Scalar { scalar_kind }),
                Some(other) => {
                    let help =
                        format!("write `{}` or `{}.{name}`", scalar_kind.as_str(), other.name);
                    self.report.error(span, format!("the type `{name}` is ambiguous")).help(help);
                }
            },
            None if let Some(entity) = symbols.entities.get(name) => {
                let help = match entity.role {
                    Role::Entity => format!(
                        "write `entity[{name}]` for a live one, or `row[{name}]` for a stored one"
                    ),
                    Role::Component => format!("an entity holds it in a `<slot type=\"{name}\">`"),
                };
                let fault = format!("`{written}` is {}, not a type", entity.role.with_article());
                self.report.error(span, fault).help(help);
            }
            None if symbols.modules[module].is_complete => {
                let hint = || {
                    elsewhere()
                        .map(|other| format!("{}.{name}", other.name))
                        .or_else(|| self.near(written, name, module))
                };
                let meant = if self.report.wants_hint() { hint() } else { None };
                let draft = self.report.error(span, format!("cannot find the type `{written}`"));
                draft.label(format!("not in module `{}`", symbols.modules[module].name));
                if let Some(meant) = meant {
                    draft.did_you_mean(&meant);
                }
            }
            None => {}
        }
        None
    }

    fn module(&mut self, name: &str, span: Span) -> Option<usize> {
        let found = self.symbols.modules_by_name.get(name).copied();
        if found.is_none() && self.symbols.is_complete {
            let names = self.symbols.modules.iter().map(|module| module.name);
            let meant = if self.report.wants_hint() { suggest::closest(name, names) } else { None };
            let draft = self.report.error(span, format!("cannot find the module `{name}`"));
            match meant {
                Some(meant) => draft.did_you_mean(meant),
                None => draft.help("every module must be listed in the manifest"),
            };
        }
        found
    }

    /// What a type that does not exist may have been meant to be.
    fn near(&self, written: &str, name: &str, module: usize) -> Option<String> {
        if let Some((_, ours)) =
            FOREIGN_NAMES.iter().find(|(foreign, _)| foreign.eq_ignore_ascii_case(written))
        {
            return Some((*ours).into());
        }
        let mut local = Vec::new();
        let mut all = Vec::new();
        for symbol in self.symbols.types.iter().filter(|symbol| !symbol.name.is_empty()) {
            all.push(symbol.name);
            if symbol.module == module {
                local.push(symbol.name);
            }
        }
        if written == name {
            for kind in scalars() {
                local.push(kind.as_str());
            }
        }
        if let Some(meant) = suggest::closest(name, local) {
            return Some(written[..written.len() - name.len()].to_owned() + meant);
        }
        let meant = suggest::closest(name, all)?;
        let owner = self.symbols.types.iter().find(|symbol| symbol.name == meant)?.module;
        Some(format!("{}.{meant}", self.symbols.modules[owner].name))
    }
}

impl Resolved {
    /// Notes all that it names as used by `user`.
    pub fn record(&self, user: User, graph: &mut Graph) {
        for &(used, span) in &self.named {
            graph.add_use(user, used, span);
        }
        for &span in &self.live_references {
            graph.add_live_reference(user, span);
        }
    }

    /// Its containers and aliases plus `extra`, unless it names a broken alias or is too deep.
    pub fn depth(&self, extra: usize, symbols: &Symbols<'_>, report: &mut Report) -> Option<usize> {
        let mut deepest = 0;
        for &(position, _) in &self.named {
            let symbol = &symbols.types[position];
            if symbol.is_broken {
                return None;
            }
            deepest = deepest.max(symbol.depth);
        }
        let depth = extra + self.containers + deepest;
        if depth > MAX_TYPE_DEPTH {
            report.error(
                self.span,
                format!("containers and aliases nest deeper than the limit of {MAX_TYPE_DEPTH}"),
            );
            return None;
        }
        Some(depth)
    }

    /// Whether it names an enum that has lost an item to an error.
    pub fn is_partial(&self, symbols: &Symbols<'_>) -> bool {
        self.named.iter().any(|(position, _)| symbols.types[*position].is_partial)
    }

    /// Whether every map in it has a legal key.
    pub fn check_keys(&self, index: &TypeIndex<'_>, report: &mut Report) -> bool {
        let mut type_ref = &self.type_ref;
        loop {
            match type_ref {
                TypeRef::Map { key, .. } if !index.shape(key).is_map_key() => {
                    report
                        .error(
                            self.span,
                            format!("`{}` cannot be the key of a map", index.spell(key)),
                        )
                        .help("a key is an integer, `bool`, `string`, an enum, `entity[T]` or `row[T]`");
                    return false;
                }
                TypeRef::List { item: inner } | TypeRef::Map { value: inner, .. } => {
                    type_ref = inner
                }
                _ => return true,
            }
        }
    }
}

//! What has changed between two versions of a schema, and whom that hurts.
//!
//! Names do not go on the wire. So types are paired by where they are used,
//! starting from routes and entity members, and only then by name.

mod access;
mod entities;
mod enums;
mod finding;
mod routes;
mod stored;
mod structs;
mod validation;

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Display;

use xmldef_rt::__private::descriptor::{Index, Order, Shape};
use xmldef_rt::descriptor::{
    Descriptor, Entities, NumberRange, ScalarKind, Type, TypeKind, TypeRef, Visibility,
};

pub use finding::{Finding, Hurt};

/// Every change from `old` to `new` that a rule knows, the breaking ones first.
///
/// `old` may be a client profile. What is merely added is safe, and not listed.
///
/// ```
/// let old = xmldef_build::load("templates/init/protocol/manifest.xml")?.descriptor;
/// let mut new = old.clone();
/// new.methods[0].requires_auth = true;
///
/// let findings = xmldef_build::diff(&old, &new);
/// assert_eq!((findings[0].rule, findings[0].is_breaking()), ("ROUTE_AUTH_REQUIRED", true));
/// # Ok::<(), xmldef_build::Error>(())
/// ```
pub fn diff(old: &Descriptor, new: &Descriptor) -> Vec<Finding> {
    let (pending, paired, findings) = Default::default();
    let mut diff = Diff {
        old: Index::new(&old.types),
        new: Index::new(&new.types),
        pending,
        paired,
        findings,
    };
    let (old_id, new_id) = (&old.package.id, &new.package.id);
    if old_id != new_id {
        diff.report(
            "PACKAGE_RENAMED",
            old_id,
            format_args!("the packageId is now `{new_id}`"),
            Hurt::OldClients,
        );
    }
    diff.routes(old, new);
    diff.entities(old, new);
    diff.compare_pending();
    diff.unused_types(old, new);

    let mut findings = diff.findings;
    findings.order_by(|a, b| (a.hurts, &a.place).cmp(&(b.hurts, &b.place)));
    findings
}

struct Diff<'a> {
    old: Index<'a>,
    new: Index<'a>,
    /// Pairs of structs or enums that are still to be compared, and whom their bytes concern.
    pending: VecDeque<(Shape<'a>, Shape<'a>, Hurt)>,
    paired: BTreeSet<(u32, u32)>,
    findings: Vec<Finding>,
}

impl<'a> Diff<'a> {
    fn report(&mut self, rule: &'static str, place: &str, message: impl Display, hurts: Hurt) {
        self.findings.push(Finding {
            rule,
            place: place.into(),
            message: message.to_string(),
            hurts,
        });
    }

    /// Says whether the two are alike as far as can be told without looking into structs and enums.
    fn pair(&mut self, old: Shape<'a>, new: Shape<'a>, hurts: Hurt) -> bool {
        match (old, new) {
            (Shape::Scalar(old), Shape::Scalar(new)) => on_the_wire(old) == on_the_wire(new),
            (Shape::List(old), Shape::List(new)) => self.pair_refs(old, new, hurts),
            (Shape::Map(old_key, old), Shape::Map(new_key, new)) => {
                self.pair_refs(old_key, new_key, hurts) & self.pair_refs(old, new, hurts)
            }
            _ if old.wrapped().is_some() != new.wrapped().is_some() => false,
            (Shape::Struct(a, _), Shape::Struct(b, _)) | (Shape::Enum(a, _), Shape::Enum(b, _)) => {
                if self.paired.insert((a.type_id, b.type_id)) {
                    // A type that clients see may be reached through a server's route first.
                    self.pending.push_back((
                        old,
                        new,
                        if hurts == Hurt::OldServers { audience(a) } else { hurts },
                    ));
                }
                true
            }
            _ => false,
        }
    }

    fn pair_refs(&mut self, old: &'a TypeRef, new: &'a TypeRef, hurts: Hurt) -> bool {
        self.pair(self.old.shape(old), self.new.shape(new), hurts)
    }

    /// Reports if a field or a property now holds something else.
    fn compare_types(
        &mut self,
        rule: &'static str,
        place: &str,
        old: &'a TypeRef,
        new: &'a TypeRef,
        hurts: Hurt,
    ) -> bool {
        let is_alike = self.pair_refs(old, new, hurts);
        if !is_alike {
            let (old, new) = (spell(&self.old, old), spell(&self.new, new));
            self.report(rule, place, format_args!("its type was {old}, and is now {new}"), hurts);
        }
        is_alike
    }

    /// With no recursion, as types can nest as deep as the schema is long.
    fn compare_pending(&mut self) {
        while let Some((old, new, hurts)) = self.pending.pop_front() {
            match (old, new) {
                (Shape::Struct(ty, old), Shape::Struct(_, new)) => {
                    self.structs(&ty.full_name, old, new, hurts)
                }
                (Shape::Enum(ty, old), Shape::Enum(_, new)) => {
                    self.enums(&ty.full_name, old, new, hurts)
                }
                _ => {}
            }
        }
    }

    /// Types that no route and no member reaches, and names that have gone.
    fn unused_types(&mut self, old: &'a Descriptor, new: &'a Descriptor) {
        let by_name: HashMap<_, _> = new.types.iter().map(|ty| (&ty.full_name, ty)).collect();
        let successors: HashMap<_, _> = self.paired.iter().copied().collect();
        let methods =
            old.entities.iter().flat_map(|all| &all.definitions).flat_map(|it| &it.methods);
        let of_methods: HashSet<_> = methods
            .flat_map(|it| [it.arguments_type_id].into_iter().chain(it.returns_type_id))
            .collect();
        for ty in old.types.iter().filter(|ty| !of_methods.contains(&ty.type_id)) {
            let (name, successor) = (&ty.full_name, successors.get(&ty.type_id));
            // Of the entities' types, only members reach the wire.
            let hurts = if name.starts_with(&format!("{}.", Entities::MODULE)) {
                Hurt::SourceCode
            } else {
                audience(ty)
            };
            if let Some(new) = by_name.get(name).copied().or(successor.map(|id| self.new.get(*id)))
            {
                self.type_access(ty, new);
            }
            match (by_name.get(name), successor) {
                (None, Some(new)) => {
                    let new = &self.new.get(*new).full_name;
                    self.report(
                        "TYPE_RENAMED",
                        name,
                        format_args!("`{new}` is used in its place"),
                        Hurt::SourceCode,
                    )
                }
                (None, None) => self.report("TYPE_REMOVED", name, "it is gone", Hurt::SourceCode),
                (Some(new), None) => {
                    let [old, new] =
                        [self.old.named_shape(ty.type_id), self.new.named_shape(new.type_id)];
                    let hurts = if ty.kind == TypeKind::Alias { Hurt::SourceCode } else { hurts };
                    if !self.pair(old, new, hurts) {
                        self.report("TYPE_CHANGED", name, "it is now another kind of type", hurts);
                    }
                }
                (Some(_), Some(_)) => {}
            }
        }
        self.compare_pending();
    }
}

fn audience(ty: &Type) -> Hurt {
    if ty.client_visibility == Visibility::Client { Hurt::OldClients } else { Hurt::OldServers }
}

/// Even a wider number counts as another type: the new side could send what the old one cannot hold.
fn on_the_wire(kind: ScalarKind) -> ScalarKind {
    if kind == ScalarKind::ByteString { ScalarKind::Bytes } else { kind }
}

/// With aliases followed, since it may be the alias that has changed.
fn spell<'a>(index: &Index<'a>, type_ref: &'a TypeRef) -> String {
    match index.shape(type_ref) {
        Shape::Scalar(kind) => kind.as_str().into(),
        Shape::Struct(ty, _) | Shape::Enum(ty, _) => ty.full_name.clone(),
        Shape::List(item) => format!("list<{}>", spell(index, item)),
        Shape::Map(key, value) => format!("map<{},{}>", spell(index, key), spell(index, value)),
    }
}

fn is_in(ranges: &[NumberRange], number: i32) -> bool {
    ranges.iter().any(|range| (range.start..=range.end).contains(&number))
}

//! Pairing old types with new ones, and the rules for whole types.

use xmldef_descriptor::by_name::ByName;
use xmldef_descriptor::resolved::{Declaration, ValueType};
use xmldef_descriptor::{Entities, Reference, ScalarKind, Type, TypeKind, Visibility};

use super::{Diff, Hurt};

impl Diff<'_> {
    /// Says whether the two are alike as far as can be told without looking into structs and enums.
    ///
    /// A container is wrapped or not as its field's presence says, which has a rule of its own.
    pub(super) fn pair(&mut self, old: &ValueType<'_>, new: &ValueType<'_>, hurts: Hurt) -> bool {
        match (old.unwrapped(), new.unwrapped()) {
            (ValueType::Scalar(old), ValueType::Scalar(new)) => {
                on_the_wire(*old) == on_the_wire(*new)
            }
            (ValueType::Reference(old), ValueType::Reference(new)) => {
                old.scalar_kind() == new.scalar_kind()
            }
            (ValueType::Scalar(number), ValueType::Reference(reference))
            | (ValueType::Reference(reference), ValueType::Scalar(number)) => {
                has_bytes_of(*reference, *number)
            }
            (ValueType::List { item: old, .. }, ValueType::List { item: new, .. }) => {
                self.pair(old, new, hurts)
            }
            (
                ValueType::Map { key: old_key, value: old },
                ValueType::Map { key: new_key, value: new },
            ) => {
                let are_keys_alike = self.pair(old_key, new_key, hurts);
                self.pair(old, new, hurts) && are_keys_alike
            }
            (ValueType::Enum(old, _), ValueType::Enum(new, _))
            | (
                ValueType::Struct(old) | ValueType::Nullable { wrapper: old, .. },
                ValueType::Struct(new) | ValueType::Nullable { wrapper: new, .. },
            ) => {
                self.compare_later(old, new, hurts);
                true
            }
            // Each kind is named, so that a new one is not taken to differ from itself.
            (ValueType::Scalar(_) | ValueType::Reference(_), _) => false,
            (ValueType::Enum(..) | ValueType::Struct(_), _) => false,
            (ValueType::Nullable { .. } | ValueType::List { .. } | ValueType::Map { .. }, _) => {
                false
            }
            (ValueType::Wrapped(_), _) => unreachable!("nothing is wrapped twice"),
        }
    }

    fn compare_later(&mut self, old: &Type, new: &Type, hurts: Hurt) {
        if self.paired.insert((old.type_id, new.type_id)) {
            let successor = self.successors.entry(old.type_id).or_default();
            *successor = new.type_id.max(*successor);
            // A type that clients see may be reached through a server's route first.
            let hurts = if hurts == Hurt::OldServers { audience(old) } else { hurts };
            // Or through a member that they do not see, if only `expose` shows it to them.
            let is_shown = old.full_name == new.full_name
                && old.module_name() != Entities::MODULE
                && audience(old) == Hurt::OldClients;
            let hurts = if is_shown { Hurt::OldClients } else { hurts };
            self.pending.push_back((old.type_id, new.type_id, hurts));
        }
    }

    /// With no recursion, as types can nest as deep as the schema is long.
    pub(super) fn compare_pending(&mut self) {
        while let Some((old, new, hurts)) = self.pending.pop_front() {
            match (self.old.declaration(old), self.new.declaration(new)) {
                (Declaration::Struct(old), Declaration::Struct(new)) => {
                    self.structs(&old.ty.full_name, old, new, hurts)
                }
                (Declaration::Enum(old), Declaration::Enum(new)) => {
                    self.enums(&old.ty.full_name, old.definition, new.definition, hurts);
                }
                _ => unreachable!("only structs and enums are paired, each with its own kind"),
            }
        }
    }

    /// Types that no route and no member reaches, and names that have gone.
    pub(super) fn unused_types(&mut self) {
        let old = self.old.descriptor();
        let by_name = ByName::new(&self.new.descriptor().types, |ty| &ty.full_name);
        // What is paired from here on is paired by name, and so is no successor.
        let successors = std::mem::take(&mut self.successors);
        for ty in &old.types {
            if self.old.method_struct(ty.type_id).is_some() {
                continue;
            }
            let name = &ty.full_name;
            let namesake = by_name.get(name);
            let successor = successors.get(&ty.type_id).map(|id| self.new.declaration(*id).ty());
            if let Some(new) = namesake.or(successor) {
                self.type_access(ty, new);
            }
            match (namesake, successor) {
                (None, Some(new)) => {
                    let message = format!("`{}` is used in its place", new.full_name);
                    self.report("TYPE_RENAMED", name, message, Hurt::SourceCode);
                }
                (None, None) => self.report("TYPE_REMOVED", name, "it is gone", Hurt::SourceCode),
                (Some(new), None) => self.unused_type(ty, new),
                (Some(_), Some(_)) => {}
            }
        }
        self.compare_pending();
    }

    fn unused_type(&mut self, old: &Type, new: &Type) {
        // Of the entities' types, only members reach the wire.
        let is_off_the_wire = old.kind == TypeKind::Alias || old.module_name() == Entities::MODULE;
        let hurts = if is_off_the_wire { Hurt::SourceCode } else { audience(old) };
        if !self.pair(&self.old.value_type(old.type_id), &self.new.value_type(new.type_id), hurts) {
            self.report("TYPE_CHANGED", &old.full_name, "it is now another kind of type", hurts);
        }
    }
}

fn audience(ty: &Type) -> Hurt {
    if ty.client_visibility == Visibility::Client { Hurt::OldClients } else { Hurt::OldServers }
}

/// A row's id is never negative, so an engine's `UINT64` or `DBID` holds it as an `int64` does.
fn has_bytes_of(reference: Reference<'_>, number: ScalarKind) -> bool {
    match reference {
        Reference::Entity(_) => number == ScalarKind::UInt32,
        Reference::Row(_) => matches!(number, ScalarKind::Int64 | ScalarKind::UInt64),
    }
}

/// Even a wider number counts as another type: the new side could send what the old one cannot hold.
fn on_the_wire(kind: ScalarKind) -> ScalarKind {
    if kind == ScalarKind::ByteString { ScalarKind::Bytes } else { kind }
}

/// With aliases followed, since it may be the alias that has changed.
pub(super) fn spell(value_type: &ValueType<'_>) -> String {
    match value_type {
        ValueType::Scalar(kind) => kind.as_str().into(),
        ValueType::Reference(reference) => reference.to_string(),
        ValueType::Enum(ty, _)
        | ValueType::Struct(ty)
        | ValueType::Nullable { wrapper: ty, .. } => ty.full_name.clone(),
        ValueType::List { item, .. } => format!("list<{}>", spell(item)),
        ValueType::Map { key, value } => format!("map<{},{}>", spell(key), spell(value)),
        ValueType::Wrapped(container) => spell(container),
    }
}

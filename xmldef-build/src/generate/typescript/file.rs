//! One generated file: how it names the schema's types, and the imports which that takes.

use std::cell::RefCell;
use std::collections::BTreeSet;

use xmldef_descriptor::resolved::{Field, ValueType};
use xmldef_descriptor::{ScalarKind, Type};

use super::code::Code;
use super::schema::{Schema, is_bigint};
use crate::generate::common::{Generated, header};

/// Each name that it gives out adds an import, so ask only for those that the code will have.
pub(super) struct File<'a> {
    pub schema: &'a Schema<'a>,
    path: String,
    imports: RefCell<BTreeSet<String>>,
}

impl<'a> File<'a> {
    /// `path` is inside the output folder, as are those that its methods take.
    pub fn new(schema: &'a Schema<'a>, path: impl Into<String>) -> Self {
        Self { schema, path: path.into(), imports: RefCell::default() }
    }

    /// Adds `import {what} from "{path}"`, where `what` is such as `* as name` or `type { Name }`.
    pub fn import(&self, what: &str, path: &str) {
        let depth = self.path.matches('/').count();
        let root = if depth == 0 { "./".into() } else { "../".repeat(depth) };
        self.imports.borrow_mut().insert(format!("import {what} from \"{root}{path}\";\n"));
    }

    /// Imports the run time of messages as `rt`.
    pub fn import_runtime(&self) {
        self.import("* as rt", "runtime/messages.ts");
    }

    /// `name`, which the file in `folder` of the module of `ty` exports.
    fn export(&self, folder: &str, ty: &Type, name: &str, modifier: &str) -> String {
        let module = self.schema.module_of(ty);
        let path = format!("{folder}/{}", module.file);
        if path == self.path {
            return name.into();
        }
        let suffix = if modifier.is_empty() { folder } else { "" };
        let alias = format!("{}${suffix}", module.name);
        self.import(&format!("{modifier}* as {alias}"), &path);
        format!("{alias}.{name}")
    }

    /// The TypeScript type of a struct, an enum or an alias.
    pub fn type_of(&self, ty: &Type) -> String {
        self.export("messages", ty, self.schema.name(ty), "type ")
    }

    /// The object that has the items of the enum `ty`.
    pub fn items_of(&self, ty: &Type) -> String {
        self.export("messages", ty, self.schema.name(ty), "")
    }

    /// One of the things that are generated for `ty` in `codecs`, such as `readMoveRequest`.
    ///
    /// With no `role` it is the `MessageCodec` of a struct, or of an enum as a route's error,
    /// which brings neither JSON nor validation into a bundle.
    pub fn codec_item(&self, role: &str, ty: &Type) -> String {
        self.export("codecs", ty, &format!("{role}{}", self.schema.name(ty)), "")
    }

    pub fn spell(&self, value_type: &ValueType<'_>) -> String {
        match value_type {
            ValueType::Scalar(ScalarKind::Bool) => "boolean".into(),
            ValueType::Scalar(ScalarKind::String) => "string".into(),
            ValueType::Scalar(ScalarKind::Bytes | ScalarKind::ByteString) => "Uint8Array".into(),
            ValueType::Scalar(_) | ValueType::Reference(_) if is_bigint(value_type) => {
                "bigint".into()
            }
            ValueType::Scalar(_) | ValueType::Reference(_) => "number".into(),
            ValueType::Enum(ty, _) | ValueType::Struct(ty) => self.type_of(ty),
            ValueType::Nullable { held, .. } => format!("({} | undefined)", self.type_of(held)),
            ValueType::List { item, .. } => format!("{}[]", self.spell(item)),
            ValueType::Map { key, value } => {
                format!("Map<{}, {}>", self.spell(key), self.spell(value))
            }
            ValueType::Wrapped(container) => self.spell(container),
        }
    }

    /// The type of a field that is in no oneof.
    pub fn spell_field(&self, field: &Field<'_>) -> String {
        self.spell(&field.value_type) + if field.is_optional() { " | undefined" } else { "" }
    }

    pub fn finish(self, code: Code, generated: &mut Generated) {
        let mut text = header(self.schema.descriptor);
        text.extend(self.imports.into_inner());
        text.push('\n');
        text += &code.into_text();
        generated.add_file(self.path, text);
    }
}

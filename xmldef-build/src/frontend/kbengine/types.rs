//! `types.xml`, and the arrays that are declared where they are used.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use xmldef_descriptor::ScalarKind;
use xmldef_descriptor::resolved::Constant;

use super::digest::Digest;
use super::{Loader, defaults, option};
use crate::frontend::entities::DEFINITIONS;
use crate::frontend::entities::markup::{Content, Node, Word};
use crate::frontend::entities::model::{BuiltIn, Dict, Form, Item, Type, Types};
use crate::source::Order;
use crate::source::Span;

/// In the order of their ids, each with the pickle that a Python type starts as.
const BUILT_IN: [(&str, Form, &[u8]); 21] = [
    ("UINT8", Form::Scalar(ScalarKind::UInt8), b""),
    ("UINT16", Form::Scalar(ScalarKind::UInt16), b""),
    ("UINT64", Form::Scalar(ScalarKind::UInt64), b""),
    ("UINT32", Form::Scalar(ScalarKind::UInt32), b""),
    ("INT8", Form::Scalar(ScalarKind::Int8), b""),
    ("INT16", Form::Scalar(ScalarKind::Int16), b""),
    ("INT32", Form::Scalar(ScalarKind::SInt32), b""),
    ("INT64", Form::Scalar(ScalarKind::SInt64), b""),
    ("STRING", Form::Scalar(ScalarKind::ByteString), b""),
    ("UNICODE", Form::Scalar(ScalarKind::String), b""),
    ("FLOAT", Form::Scalar(ScalarKind::Float), b""),
    ("DOUBLE", Form::Scalar(ScalarKind::Double), b""),
    ("PYTHON", Form::Scalar(ScalarKind::Bytes), b"\x80\x03N."),
    ("PY_DICT", Form::Scalar(ScalarKind::Bytes), b"\x80\x03}q\x00."),
    ("PY_TUPLE", Form::Scalar(ScalarKind::Bytes), b"\x80\x03)."),
    ("PY_LIST", Form::Scalar(ScalarKind::Bytes), b"\x80\x03]q\x00."),
    ("ENTITYCALL", Form::BuiltIn(BuiltIn::EntityCall), b""),
    ("BLOB", Form::Scalar(ScalarKind::Bytes), b""),
    ("VECTOR2", Form::BuiltIn(BuiltIn::Vector(2)), b""),
    ("VECTOR3", Form::BuiltIn(BuiltIn::Vector(3)), b""),
    ("VECTOR4", Form::BuiltIn(BuiltIn::Vector(4)), b""),
];

/// What BigWorld, or KBEngine 1, calls a type.
const FOREIGN_NAMES: &[(&str, &str)] = &[
    ("MAILBOX", "ENTITYCALL"),
    ("UNICODE_STRING", "UNICODE"),
    ("FLOAT32", "FLOAT"),
    ("FLOAT64", "DOUBLE"),
    ("BOOL", "UINT8"),
];

/// The import stream counts keys and arguments in one byte.
pub(super) const MAX_ITEMS: usize = 255;

#[derive(Default)]
pub(super) struct TypeTable {
    ids: Types,
    /// By id. The id of a type that has an error has none.
    rows: Vec<Option<Row>>,
    /// A declaration that has an error is here as `None`.
    pub by_name: HashMap<String, Option<Rc<Type>>>,
    /// Where each name of `types.xml` is declared, by its lower case.
    lower_case_names: HashMap<String, Span>,
    /// The names that `types.xml` has yet to declare.
    later: HashSet<String>,
    is_incomplete: bool,
    pub declared: Vec<(Word, Rc<Type>)>,
}

pub(super) struct Row {
    /// The last name that it was given, as text and as the file's bytes.
    pub alias: (String, Vec<u8>),
    pub kind: RowKind,
}

pub(super) enum RowKind {
    Type(Rc<Type>),
    /// With the name of its component.
    Slot(String),
}

/// A type where it is used.
pub(super) struct Written {
    pub ty: Rc<Type>,
    /// What the digest takes for its name.
    pub text: Vec<u8>,
}

impl Row {
    pub fn ty(&self) -> Option<&Type> {
        if let RowKind::Type(ty) = &self.kind { Some(ty) } else { None }
    }

    pub fn kind_name(&self) -> &str {
        self.ty().map_or("ENTITY_COMPONENT", |ty| ty.engine_name)
    }
}

impl TypeTable {
    pub fn new(digest: &mut Digest) -> Self {
        let mut table = Self::default();
        for (name, form, pickle) in BUILT_IN {
            let initial = (!pickle.is_empty()).then(|| Constant::Bytes(pickle.into()).to_json());
            let ty = table.ids.simple(name, form, initial);
            digest.id(ty.id);

            table.by_name.insert(name.into(), Some(ty.clone()));
            table.add(name, ty);
        }
        table
    }

    fn add(&mut self, alias: &str, ty: Rc<Type>) -> Rc<Type> {
        self.set_row(
            ty.id,
            Row { alias: (alias.into(), alias.into()), kind: RowKind::Type(ty.clone()) },
        );
        ty
    }

    pub fn set_row(&mut self, id: usize, row: Row) {
        while self.rows.len() <= id {
            self.rows.push(None);
        }
        self.rows[id] = Some(row);
    }

    /// Each row with its id, in the order of the ids.
    pub fn rows(&self) -> Vec<(usize, &Row)> {
        let mut rows = Vec::new();
        for (id, row) in self.rows.iter().enumerate() {
            if let Some(row) = row {
                rows.push((id, row));
            }
        }
        rows
    }

    /// The names of the built-in and the declared types, sorted.
    pub fn names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for name in self.by_name.keys() {
            names.push(name.as_str());
        }
        names.order();
        names
    }
}

impl Loader<'_, '_> {
    pub(super) fn declare_types(&mut self) {
        let new_path = format!("{DEFINITIONS}/types.xml");
        let old_path = format!("{DEFINITIONS}/alias.xml");
        if self.files.folder.find(&new_path).is_none()
            && let Some(old) = self.files.open_if_there(&old_path)
        {
            self.report_old_types(&old);
        }
        let path = if self.is_version_1 { old_path } else { new_path };
        let root = self.files.open_if_there(&path);
        self.types.is_incomplete = self.files.is_broken(&path);
        let Some(root) = root else { return };
        for node in root.entries() {
            self.types.later.insert(node.name.text.clone());
        }
        for node in root.entries() {
            if node.first.is_none() {
                self.files
                    .report
                    .warning(node.span(), "KBEngine skips a type that has no definition");
                self.types.later.remove(&node.name.text);
                continue;
            }
            if node.name.text.starts_with('_') && !self.is_version_1 {
                self.files
                    .report
                    .error(node.span(), "KBEngine allows no type name that starts with `_`");
            }
            let ty = self.declaration(node);
            self.register(&node.name, ty);
        }
    }

    /// `root` is that of an `alias.xml` with no `types.xml` beside it.
    fn report_old_types(&mut self, root: &Node) {
        let report = &mut self.files.report;
        if self.is_version_1 {
            let fault = "this project is for KBEngine 0.x or 1.x, but its engine ids and digest are those of 2.5";
            report.warning(root.span(), fault).help(
                "in 2.5, `alias.xml` is `types.xml`, `MAILBOX` is `ENTITYCALL`, and `<Implements>` is `<Interfaces>`",
            );
        } else {
            root.skip_contents();
            report
                .warning(root.span(), "KBEngine 2 does not read `alias.xml`")
                .help("rename it to `types.xml`, and each `<Implements>` to `<Interfaces>`");
        }
    }

    fn declaration(&mut self, node: &Node) -> Option<Rc<Type>> {
        self.refuse_leading_comment(node)?;
        let is_dict = match node.leading_text() {
            Some(keyword) => keyword.text == "FIXED_DICT",
            None => node.child("Properties").is_some() && self.missing_keyword(node, "FIXED_DICT"),
        };
        if is_dict {
            self.dict(node)
        } else {
            Some(self.type_of(node, &node.name.text, &node.name.text)?.ty)
        }
    }

    fn register(&mut self, name: &Word, ty: Option<Rc<Type>>) {
        if let Some(ty) = &ty
            && let Some(Some(row)) = self.types.rows.get_mut(ty.id)
        {
            row.alias = (name.text.clone(), name.bytes.clone());
        }
        self.types.later.remove(&name.text);
        let first = self.types.lower_case_names.get(&name.text.to_ascii_lowercase());
        let is_built_in =
            BUILT_IN.iter().any(|(built_in, ..)| built_in.eq_ignore_ascii_case(&name.text));
        if first.is_some() || is_built_in {
            let fault = format!(
                "KBEngine does not register `{}`: a type has that name, in some letter case",
                name.text
            );
            let draft = self.files.report.warning(name.span, fault);
            if let Some(first) = first {
                draft.also(*first, "this one counts");
            }
            return;
        }
        self.types.lower_case_names.insert(name.text.to_ascii_lowercase(), name.span);
        if let Some(ty) = &ty {
            self.types.declared.push((name.clone(), ty.clone()));
        }
        self.types.by_name.insert(name.text.clone(), ty);
    }

    pub(super) fn refuse_leading_comment(&mut self, node: &Node) -> Option<()> {
        if node.first != Some(Content::Comment) {
            return Some(());
        }
        let fault =
            format!("KBEngine cannot read a `<{}>` that starts with a comment", node.name.text);
        self.files.report.error(node.span(), fault).help("move the comment after the type's name");
        None
    }

    fn missing_keyword(&mut self, node: &Node, keyword: &str) -> bool {
        node.text();
        let fault = format!(
            "KBEngine itself needs the word `{keyword}` first in this `<{}>`",
            node.name.text
        );
        self.files.report.warning(node.span(), fault);
        true
    }

    /// A type's name, or an array. An array is reported as `alias`, and one inside it after `stem`.
    pub(super) fn type_of(&mut self, node: &Node, alias: &str, stem: &str) -> Option<Written> {
        match node.leading_text() {
            Some(name) if name.text != "ARRAY" => return self.named(name),
            Some(_) => {}
            None if node.child("of").is_some() && self.missing_keyword(node, "ARRAY") => {}
            None => {
                self.files.no_type(node);
                return None;
            }
        }
        let Some(of) = node.child("of") else {
            self.files
                .report
                .error(node.span(), "an `ARRAY` needs `<of>`, with the type of its items");
            return None;
        };
        let id = self.next_type_id(node)?;
        self.digest.id(id);
        let inner = format!("_{stem}_ArrayType");
        let item = self.type_of(of, &inner, &inner)?;
        self.digest.id(item.ty.id).bytes(&item.text);
        let ty = Type::array("ARRAY", id, (item.ty, None), node.span(), self.files.report)?;
        Some(Written { ty: self.types.add(alias, ty), text: b"ARRAY".into() })
    }

    fn named(&mut self, name: &Word) -> Option<Written> {
        if let Some(ty) = self.types.by_name.get(&name.text) {
            return Some(Written { ty: ty.clone()?, text: name.bytes.clone() });
        } else if self.is_version_1 && name.text == "MAILBOX" {
            let ty = self.types.by_name["ENTITYCALL"].clone()?;
            return Some(Written { ty, text: b"ENTITYCALL".into() });
        } else if self.types.is_incomplete {
            return None;
        }
        let advice = if name.text == "FIXED_DICT" {
            Some("KBEngine takes a dict only by name; declare it in `types.xml`")
        } else if self.types.later.contains(&name.text) {
            Some("a type must be declared before it is used, so none can hold itself")
        } else {
            None
        };
        let known = || [self.types.names(), vec!["ARRAY"]].concat();
        self.files.unknown_type(name, advice, FOREIGN_NAMES, &known);
        None
    }

    pub(super) fn next_type_id(&mut self, node: &Node) -> Option<usize> {
        let id = self.types.ids.next_id();
        if id == usize::from(u16::MAX) + 1 {
            self.files.report.error(node.span(), "KBEngine numbers at most 65535 types");
        }
        (id <= u16::MAX.into()).then_some(id)
    }

    fn dict(&mut self, node: &Node) -> Option<Rc<Type>> {
        let id = self.next_type_id(node)?;
        self.digest.id(id);
        let mut keys = Vec::new();
        let mut is_whole = true;
        for key in node.members_of("Properties") {
            let Some(written) = key.child("Type").filter(|written| written.first.is_some()) else {
                key.skip_contents();
                self.files.report.warning(
                    key.span(),
                    format!("KBEngine drops the key `{}`, as it has no `<Type>`", key.name.text),
                );
                continue;
            };
            let alias = format!("_{}_{}_ArrayType", node.name.text, key.name.text);
            match self.type_of(written, &alias, &alias) {
                Some(written) => keys.push(self.key(key, written)),
                None => is_whole = false,
            }
        }
        if is_whole && !(1..=MAX_ITEMS).contains(&keys.len()) {
            let fault = format!("a `FIXED_DICT` needs `<Properties>` with 1 to {MAX_ITEMS} keys");
            self.files.report.error(node.span(), fault);
            return None;
        }
        let mut dict =
            Dict::new(node.name.clone(), keys, node.retired_properties(), self.files.report);
        if let Some(implementation) = option(node, "implementedBy") {
            self.digest.text(implementation);
            dict.implemented_by = Some(implementation.text.clone());
        }
        let ty = Type::dict("FIXED_DICT", id, dict, self.files.report).filter(|_| is_whole)?;
        Some(self.types.add(&node.name.text, ty))
    }

    fn key(&mut self, node: &Node, Written { ty, text }: Written) -> Item {
        let held = if let Form::Array { item, .. } = &ty.form { item } else { &ty };
        let persistence = self.stated(node, "Persistent");
        if let Some(word) = persistence.filter(|word| !matches!(&*word.text, "true" | "false")) {
            self.files.misread(word, "true on a key");
        }
        let is_stored =
            held.engine_name != "ENTITYCALL" && persistence.is_none_or(|word| word.text != "false");
        let length = self.database_length(node);
        self.digest.id(ty.id).bytes(&text).text(&node.name).bytes(&[is_stored.into()]).word(length);

        let mut key = Item::new(node.name.clone(), ty);
        key.facts.transient = !is_stored;
        key.facts.renamed_from = node.former_names();
        key.facts.database_length = Some(length).filter(|length| *length > 0);
        if let Some(default) = option(node, "Default") {
            self.files.report.warning(
                default.span,
                "KBEngine ignores the `<Default>` of a key, but xmldef applies it",
            );
            defaults::apply(default, &mut key, self.files.report);
        }
        key
    }
}

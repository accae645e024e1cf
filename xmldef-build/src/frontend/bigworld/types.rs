//! `alias.xml`, and the types that are declared where they are used.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use xmldef_descriptor::ScalarKind;
use xmldef_descriptor::resolved::Constant;

use super::{Loader, defaults, option};
use crate::frontend::entities::DEFINITIONS;
use crate::frontend::entities::markup::{Node, Word};
use crate::frontend::entities::model::{BuiltIn, Dict, Form, Item, Type, Types};
use crate::source::Order;
use crate::source::Span;
use crate::source::diagnostic::suggest;

const BUILT_IN: [(&str, Form); 21] = [
    ("INT8", Form::Scalar(ScalarKind::Int8)),
    ("INT16", Form::Scalar(ScalarKind::Int16)),
    ("INT32", Form::Scalar(ScalarKind::SInt32)),
    ("INT64", Form::Scalar(ScalarKind::SInt64)),
    ("UINT8", Form::Scalar(ScalarKind::UInt8)),
    ("UINT16", Form::Scalar(ScalarKind::UInt16)),
    ("UINT32", Form::Scalar(ScalarKind::UInt32)),
    ("UINT64", Form::Scalar(ScalarKind::UInt64)),
    ("FLOAT", Form::Scalar(ScalarKind::Float)),
    ("FLOAT32", Form::Scalar(ScalarKind::Float)),
    ("FLOAT64", Form::Scalar(ScalarKind::Double)),
    ("STRING", Form::Scalar(ScalarKind::ByteString)),
    ("UNICODE_STRING", Form::Scalar(ScalarKind::String)),
    ("BLOB", Form::Scalar(ScalarKind::Bytes)),
    ("PYTHON", Form::Scalar(ScalarKind::Bytes)),
    ("USER_TYPE", Form::Scalar(ScalarKind::Bytes)),
    ("VECTOR2", Form::BuiltIn(BuiltIn::Vector(2))),
    ("VECTOR3", Form::BuiltIn(BuiltIn::Vector(3))),
    ("VECTOR4", Form::BuiltIn(BuiltIn::Vector(4))),
    ("MAILBOX", Form::BuiltIn(BuiltIn::Mailbox)),
    ("UDO_REF", Form::BuiltIn(BuiltIn::UdoRef)),
];
const CONTAINERS: [&str; 4] = ["ARRAY", "TUPLE", "FIXED_DICT", "CLASS"];
const PICKLED_NONE: &[u8] = b"\x80\x02N.";

/// What KBEngine calls a type.
const FOREIGN_NAMES: &[(&str, &str)] = &[
    ("ENTITYCALL", "MAILBOX"),
    ("UNICODE", "UNICODE_STRING"),
    ("DOUBLE", "FLOAT64"),
    ("BOOL", "UINT8"),
];

#[derive(Default)]
pub(super) struct TypeTable {
    ids: Types,
    /// In the order of [`BUILT_IN`].
    built_in: Vec<Rc<Type>>,
    /// Where each alias is declared. Its type is in `by_place`, as `None` if it has an error.
    aliases: HashMap<String, Span>,
    /// So that an interface's dict is one type, however many entities include it.
    by_place: HashMap<Span, Option<Rc<Type>>>,
    later: HashSet<String>,
    is_incomplete: bool,
    implementations: HashSet<String>,
    pub declared: Vec<(Word, Rc<Type>)>,
}

impl TypeTable {
    pub fn new() -> Self {
        let mut table = Self::default();
        for (name, form) in BUILT_IN {
            let initial =
                (name == "PYTHON").then(|| Constant::Bytes(PICKLED_NONE.into()).to_json());
            table.built_in.push(table.ids.simple(name, form, initial));
        }
        table
    }

    /// All that can name a type, the aliases first.
    fn names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for alias in self.aliases.keys() {
            names.push(alias.as_str());
        }
        names.order();
        for ty in &self.built_in {
            names.push(ty.engine_name);
        }
        names.extend_from_slice(&CONTAINERS);
        names
    }
}

impl Loader<'_, '_> {
    pub(super) fn declare_aliases(&mut self) {
        for name in ["alias", "alias_ext"] {
            let path = format!("{DEFINITIONS}/{name}.xml");
            let root = self.files.open_if_there(&path);
            self.types.is_incomplete |= self.files.is_broken(&path);
            let Some(root) = root else { continue };
            if name != "alias" {
                self.files.report.warning(
                    root.span(),
                    "only some games read `alias_ext.xml`; it counts here, after `alias.xml`",
                );
            }
            self.types.later.clear();
            for node in root.entries() {
                self.types.later.insert(node.name.text.clone());
            }
            for node in root.entries() {
                self.declare_alias(node);
            }
        }
    }

    fn declare_alias(&mut self, node: &Node) {
        if let Some(first) = self.types.aliases.get(&node.name.text) {
            node.skip_contents();
            self.files
                .report
                .warning(node.span(), format!("BigWorld ignores this second `{}`", node.name.text))
                .also(*first, "this one counts");
            return;
        }
        if let Some(ty) = self.type_of(node, &node.name) {
            self.types.declared.push((node.name.clone(), ty));
        }
        self.types.aliases.insert(node.name.text.clone(), node.span());
    }

    /// The type that `node` describes. A dict in it is called `name`.
    pub(super) fn type_of(&mut self, node: &Node, name: &Word) -> Option<Rc<Type>> {
        if !self.types.by_place.contains_key(&node.span()) {
            let ty = self.describe(node, name);
            self.types.by_place.insert(node.span(), ty);
        }
        self.types.by_place[&node.span()].clone()
    }

    fn describe(&mut self, node: &Node, name: &Word) -> Option<Rc<Type>> {
        let keyword = node.text().cloned().or_else(|| self.implied_keyword(node))?;
        if let Some(alias) = self.types.aliases.get(&keyword.text) {
            return self.types.by_place[alias].clone();
        }
        let mut ty = match CONTAINERS.into_iter().find(|container| *container == keyword.text) {
            Some(container @ ("ARRAY" | "TUPLE")) => self.array(container, node, name),
            Some(container) => self.dict(container, node, name),
            None => self.built_in(&keyword, node),
        }?;
        if let Some(default) = node.child("Default") {
            let mut item = Item::new(name.clone(), ty.clone());
            defaults::apply(default, &mut item, self.files.report);
            Rc::make_mut(&mut ty).initial = item.initial;
        }
        Some(ty)
    }

    fn implied_keyword(&mut self, node: &Node) -> Option<Word> {
        let implied = [("of", "ARRAY"), ("Properties", "FIXED_DICT")]
            .into_iter()
            .find(|(tag, _)| node.child(tag).is_some());
        let Some((_, keyword)) = implied else {
            self.files.no_type(node);
            return None;
        };
        self.files.report.warning(
            node.span(),
            format!("BigWorld itself needs the word `{keyword}` in this `<{}>`", node.name.text),
        );
        Some(Word { text: keyword.into(), ..node.name.clone() })
    }

    fn built_in(&mut self, name: &Word, node: &Node) -> Option<Rc<Type>> {
        if name.text == "USER_TYPE" {
            node.skip(&["implementedBy"]);
        }
        let found = self.types.built_in.iter().find(|ty| ty.engine_name == name.text).cloned();
        if found.is_some() || self.types.is_incomplete {
            return found;
        }
        let advice = (self.types.later.contains(&name.text))
            .then_some("an alias must be declared before it is used, so none can hold itself");
        self.files.unknown_type(name, advice, FOREIGN_NAMES, &|| self.types.names());
        None
    }

    fn array(&mut self, container: &'static str, node: &Node, name: &Word) -> Option<Rc<Type>> {
        let Some(of) = node.child("of") else {
            self.files.report.error(
                node.span(),
                format!("`{container}` needs `<of>`, with the type of its items"),
            );
            return None;
        };
        let item = self.type_of(of, &inner_name(&name.text, "item", of))?;
        let size = option(node, "size").map(|word| self.count(word)).filter(|size| *size > 0);
        Type::array(
            container,
            self.types.ids.next_id(),
            (item, size),
            node.span(),
            self.files.report,
        )
    }

    fn count(&mut self, word: &Word) -> u32 {
        word.text.parse().unwrap_or_else(|_| {
            self.files
                .report
                .error(word.span, format!("`{}` is not a whole number from 0 up", word.text));
            0
        })
    }

    fn dict(&mut self, container: &'static str, node: &Node, name: &Word) -> Option<Rc<Type>> {
        node.skip(&["TypeName"]);
        let mut keys = Vec::new();
        let mut retired = node.retired_properties();
        if let Some(parent) = node.child("Parent") {
            let parent = self.parent_dict(container, parent, name)?;
            for (_, key) in &parent.keys {
                keys.push(key.clone());
            }
            retired.extend_from_slice(&parent.retired);
        }
        let mut is_whole = true;
        for key in node.members_of("Properties") {
            match self.key(key, name) {
                Some(key) => keys.push(key),
                None => is_whole = false,
            }
        }
        if !is_whole {
            return None;
        }
        if keys.is_empty() {
            self.files.report.error(
                node.span(),
                format!("a `{container}` needs `<Properties>` with at least one field"),
            );
            return None;
        }
        let mut dict = Dict::new(name.clone(), keys, retired, self.files.report);
        dict.allows_none = self.flag(node, "AllowNone", false);
        dict.implemented_by = option(node, "implementedBy").map(|word| word.text.clone());
        if let Some(implementation) = &dict.implemented_by {
            self.types.implementations.insert(implementation.clone());
        }
        if self
            .settings
            .streamed_types
            .iter()
            .any(|(streamed, _)| Some(streamed) == dict.implemented_by.as_ref())
        {
            // Behind `AllowNone` comes a flag that opaque bytes have no place for.
            if dict.allows_none {
                self.files.report.error(
                    node.span(),
                    "xmldef cannot encode a streamed dict that has `AllowNone`",
                );
            }
            return Some(self.types.ids.simple(container, Form::Scalar(ScalarKind::Bytes), None));
        }
        Type::dict(container, self.types.ids.next_id(), dict, self.files.report)
    }

    fn parent_dict(&mut self, container: &str, parent: &Node, name: &Word) -> Option<Rc<Dict>> {
        let ty = self.type_of(parent, &inner_name(&name.text, "parent", parent))?;
        match &ty.form {
            Form::Dict(dict) if ty.engine_name == container => Some(dict.clone()),
            _ => {
                self.files.report.error(
                    parent.span(),
                    format!("the `<Parent>` of a `{container}` must be one too"),
                );
                None
            }
        }
    }

    fn key(&mut self, node: &Node, dict: &Word) -> Option<Item> {
        let mut key = self.value(node, &dict.text)?;
        key.facts.transient = !self.flag(node, "Persistent", true);
        if let Some(default) = node.child("Default") {
            self.files.report.warning(
                default.span(),
                "BigWorld ignores the `<Default>` of a field, but xmldef applies it",
            );
            defaults::apply(default, &mut key, self.files.report);
        }
        Some(key)
    }

    /// What a property and a dict's field have in common.
    pub(super) fn value(&mut self, node: &Node, owner: &str) -> Option<Item> {
        let Some(written) = node.child("Type") else {
            self.files.report.error(node.span(), format!("`{}` needs a `<Type>`", node.name.text));
            return None;
        };
        let mut value = Item::new(
            node.name.clone(),
            self.type_of(written, &inner_name(owner, &node.name.text, written))?,
        );
        value.facts.database_length = option(node, "DatabaseLength")
            .map(|word| self.count(word))
            .filter(|length| *length > 0);
        value.facts.renamed_from = node.former_names();
        Some(value)
    }

    pub(super) fn check_streamed_types(&mut self) {
        for (name, span) in self
            .settings
            .streamed_types
            .iter()
            .filter(|(name, _)| !self.types.implementations.contains(name))
        {
            let meant =
                suggest::closest(name, self.types.implementations.iter().map(String::as_str));
            let draft =
                self.files.report.warning(*span, format!("no dict is `implementedBy` `{name}`"));
            if let Some(meant) = meant {
                draft.did_you_mean(meant);
            }
        }
    }
}

/// The name for a dict that is declared at `node`, inside something else.
pub(super) fn inner_name(outer: &str, part: &str, node: &Node) -> Word {
    Word { text: format!("{outer}_{part}"), ..node.name.clone() }
}

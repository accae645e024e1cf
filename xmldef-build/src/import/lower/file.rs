//! What lowering any declaration of one file needs: its comments, its options and its remarks.

use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};

use prost_reflect::FileDescriptor;
use xmldef_descriptor::limits::is_identifier;

use crate::import::exported;
use crate::import::layout::Layout;
use crate::import::read::{Comments, ProtoFile, Protos};
use crate::import::remarks::{self, Remarks, Weight};
use crate::import::selection::Selection;
use crate::import::xml::{Element, Node};
use crate::source::Span;

/// Options that only steer protoc's generators or checks. They get a comment, but no warning.
const FOR_PROTOC: &[&str] = &[
    "cc_",
    "csharp_",
    "ctype",
    "features.(",
    "features.default_symbol_visibility",
    "features.enforce_naming_style",
    "go_",
    "java_",
    "jstype",
    "lazy",
    "objc_",
    "optimize_for",
    "php_",
    "py_",
    "ruby_",
    "swift_",
];

pub(super) struct FileLowering<'a> {
    pub protos: &'a Protos,
    pub selection: &'a Selection,
    pub layout: &'a Layout,
    pub descriptor: &'a FileDescriptor,
    pub file: &'a ProtoFile,
    /// The position of its module, if its package has anything to declare.
    pub module: Option<usize>,
    pub is_export: bool,
    pub comments: Comments,
    pub remarks: &'a mut Remarks,
}

impl<'a> FileLowering<'a> {
    pub fn new(
        protos: &'a Protos,
        selection: &'a Selection,
        layout: &'a Layout,
        descriptor: &'a FileDescriptor,
        module: Option<usize>,
        remarks: &'a mut Remarks,
    ) -> Self {
        let file = protos.file(descriptor);
        let is_export = exported::is_export(file);
        let comments = Comments::of(&file.text);
        Self { protos, selection, layout, descriptor, file, module, is_export, comments, remarks }
    }

    pub fn is_whole(&self) -> bool {
        self.selection.is_whole[self.descriptor.index()]
    }

    /// How this file's module writes the type that protobuf calls `full_name`.
    pub fn reference(&self, full_name: &str) -> Option<String> {
        self.layout.reference(full_name, self.module?)
    }

    /// Where the declaration at `path` stands. Those of a built-in file stand nowhere.
    pub fn range(&self, path: &[i32]) -> Range<usize> {
        self.file.span(path).map(Span::range).unwrap_or_default()
    }

    /// Takes the doc of a statement, such as a field.
    pub fn doc(&mut self, path: &[i32]) -> Option<String> {
        self.comments.take_doc(self.file.span(path)?.range())
    }

    /// Takes the doc of a block, such as a message.
    pub fn block_doc(&mut self, path: &[i32]) -> Option<String> {
        self.comments.take_doc(self.file.head(path)?.range())
    }

    /// Takes the comments in `range` that are nobody's doc.
    pub fn loose_comments(&mut self, range: Range<usize>) -> Vec<Node> {
        // In a file that is carried in part, they may be about anything.
        if !self.is_whole() {
            return Vec::new();
        }
        self.comments.take_all(range).into_iter().map(Node::Comment).collect()
    }

    pub fn error(&mut self, path: &[i32], message: String) {
        self.remarks.add(Weight::Error, self.file, self.file.place(path), message, "");
    }

    /// Warns that data or a method is missing, and returns the comment that says so.
    pub fn missing(&mut self, path: &[i32], message: String, help: &'static str) -> Node {
        self.remarks.add(Weight::Missing, self.file, self.file.place(path), message, help)
    }

    /// Warns of another name or meaning, and returns the comment that says so.
    pub fn changed(&mut self, path: &[i32], message: String, help: &'static str) -> Node {
        self.remarks.add(Weight::Changed, self.file, self.file.place(path), message, help)
    }

    /// Warns of a change unless another place has had the same `message`, and returns its comment.
    pub fn changed_often(&mut self, path: &[i32], message: &str) -> Node {
        self.remarks.add_once(self.file, self.file.place(path), message.into());
        remarks::comment(self.file, self.file.place(path), message)
    }

    /// The remark on a declaration that could not have the name that it wanted.
    pub fn renamed(&mut self, path: &[i32], wanted: &str, name: &str) -> Option<Node> {
        if wanted == name {
            return None;
        }
        Some(self.named_anew(path, wanted, name))
    }

    /// Warns that what the file calls `original` has another `name`.
    pub fn named_anew(&mut self, path: &[i32], original: &str, name: &str) -> Node {
        let help = "a name must be legal, and differ from its neighbours in more than letter case \
                    and `_`; names do not go on the wire";
        self.changed(path, format!("`{original}` is named `{name}`"), help)
    }

    /// The remarks on each option at `path`, other than the `carried` ones.
    pub fn other_options(&mut self, path: &[i32], carried: &[&str]) -> Vec<Node> {
        let mut nodes = Vec::new();
        for setting in self.file.options.of(path) {
            let name = &setting.name;
            if carried.contains(&name.as_str()) || self.is_wire_feature(setting) {
                continue;
            }
            if !FOR_PROTOC.iter().any(|prefix| name.starts_with(prefix)) {
                // The parts of one custom option count as one.
                let option = name.split_inclusive(')').next().unwrap_or_default();
                let message = format!("the option `{option}` is not carried");
                self.remarks.add_once(self.file, self.file.place(&setting.path), message);
            }
            let message = format!("not carried: option {name} = {}", setting.value);
            nodes.push(remarks::comment(self.file, self.file.place(&setting.path), &message));
        }
        nodes
    }

    /// The `<reserved>` names of the declaration at `path`, whose members are called `used`.
    pub fn reserved_names(&mut self, path: &[i32], names: &[String], used: &[String]) -> Vec<Node> {
        let used: HashSet<_> = used.iter().collect();
        let mut nodes = Vec::new();
        for name in names {
            if used.contains(name) {
                let message = format!("the name `{name}` is in use, so it is not reserved");
                nodes.push(self.changed(path, message, ""));
            } else if is_identifier(name) {
                // Any other name is refused anyway.
                nodes.push(Element::new("reserved").with("name", name).into());
            }
        }
        nodes
    }
}

/// `<reserved>` for some numbers. `single` is the attribute that gives one alone.
pub(super) fn reserved(single: &'static str, numbers: RangeInclusive<i64>) -> Node {
    let (first, last) = numbers.into_inner();
    let element = Element::new("reserved");
    if first == last {
        element.with(single, first).into()
    } else {
        element.with("range", format!("{first}-{last}")).into()
    }
}

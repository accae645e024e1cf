//! Properties and methods.

use xmldef_descriptor::{self as descriptor, Callers, EntityMethod, Exposure, Side, Storage};

use super::claims::Role;
use super::rows::{MethodRow, ON_BASE, PropertyRow, TO_CLIENTS, TO_OTHERS, TO_OWNER};
use super::types::MAX_ITEMS;
use super::{LEVELS, Loader, defaults, option};
use crate::frontend::entities::arguments;
use crate::frontend::entities::markup::{Node, Word};
use crate::frontend::entities::model::{Item, Method, Property, expose};
use crate::frontend::entities::numbers::leading_integer;
use crate::source::diagnostic::suggest;

/// The last four are other names for earlier ones.
const FLAGS: [(&str, u32); 12] = [
    ("CELL_PUBLIC", 0x01),
    ("CELL_PRIVATE", 0x02),
    ("ALL_CLIENTS", 0x04),
    ("CELL_PUBLIC_AND_OWN", 0x08),
    ("OWN_CLIENT", 0x10),
    ("BASE_AND_CLIENT", 0x20),
    ("BASE", 0x40),
    ("OTHER_CLIENTS", 0x80),
    ("CELL", 0x01),
    ("CELL_AND_CLIENTS", 0x04),
    ("CELL_AND_CLIENT", 0x08),
    ("CELL_AND_OTHER_CLIENTS", 0x80),
];
const EXPOSED_WORDS: [&str; 4] = ["OWN_CLIENT", "ALL_CLIENTS", "true", "false"];
const INDEX_WORDS: [&str; 2] = ["UNIQUE", "INDEX"];
const METHOD_BLOCKS: [(&str, Side); 3] =
    [("CellMethods", Side::Cell), ("BaseMethods", Side::Base), ("ClientMethods", Side::Client)];

impl Loader<'_, '_> {
    pub(super) fn member_blocks(&mut self, at: usize, owner: &str, root: &Node) {
        self.modules[at].definition.retired.append(&mut root.retired_properties());
        for node in root.members_of("Properties") {
            self.property(at, owner, node);
        }
        for (block, side) in METHOD_BLOCKS {
            for node in root.block(block) {
                self.method(at, owner, side, node);
            }
        }
    }

    fn property(&mut self, at: usize, owner: &str, node: &Node) -> Option<()> {
        self.check_not_reserved(&node.name);
        let parts = (node.child("Type"), option(node, "Flags"));
        let (Some(written), Some(flags)) = parts else {
            let missing = match parts {
                (None, None) => "a `<Type>` and `<Flags>`",
                (None, _) => "a `<Type>`",
                _ => "`<Flags>`",
            };
            let fault = format!("the property `{}` needs {missing}", node.name.text);
            self.files.report.error(node.span(), fault);
            return None;
        };
        let flags = self.flags(flags);
        let written = self.type_of(written, "", &format!("{owner}_{}", node.name.text));
        let (flags, written) = flags.zip(written)?;
        let mut row = PropertyRow::new(node, self.utype(at, node, false)?, flags, written.ty.id);
        self.storage(node, written.ty.engine_name, &mut row);
        row.default = option(node, "Default").cloned();
        row.database_length = self.database_length(node);
        if let Some(word) = option(node, "DetailLevel") {
            match LEVELS.iter().position(|level| *level == word.text) {
                Some(level) => row.level = level as u8,
                None => {
                    self.files.misread(word, "FAR").expected(&word.text, &LEVELS);
                }
            }
        }

        let mut value = Item::new(node.name.clone(), written.ty);
        value.facts.database_length = Some(row.database_length).filter(|length| *length > 0);
        value.facts.renamed_from = node.former_names();
        if let Some(default) = &row.default {
            defaults::apply(default, &mut value, self.files.report);
        }
        let mut facts = descriptor::Property::default();
        facts.side = if flags & ON_BASE != 0 { Side::Base } else { Side::Cell };
        facts.own_client = flags & TO_OWNER != 0;
        facts.other_clients = flags & TO_OTHERS != 0;
        facts.storage = row.is_persistent.then_some(match &*row.index {
            _ if row.is_identifier => Storage::Identifier,
            "" => Storage::Plain,
            "UNIQUE" => Storage::Unique,
            _ => Storage::Indexed,
        });

        // Of the sides on which a property is, the last decides whether its name is free.
        let deciding =
            Role::Property(if flags & TO_CLIENTS != 0 { Side::Client } else { facts.side });
        let rivals = [&Role::METHODS[..], &[Role::Slot, deciding]].concat();
        if !self.claim_name(at, &node.name, &rivals, &[deciding, Role::Property(facts.side)]) {
            return None;
        }
        self.add_row(at, row, &written.text);
        self.modules[at].definition.properties.push(Property { value, facts });
        Some(())
    }

    /// Reads `<Persistent>`, `<Identifier>` and `<Index>` into `row`.
    fn storage(&mut self, node: &Node, type_name: &str, row: &mut PropertyRow) {
        row.is_persistent = self.flag(node, "Persistent", false);
        if row.is_persistent && type_name == "ENTITYCALL" {
            row.is_persistent = false;
            self.files
                .report
                .warning(node.span(), "KBEngine stores no `ENTITYCALL`, and neither does xmldef");
        }
        row.is_identifier = self.flag(node, "Identifier", false);
        if let Some(word) = self.stated(node, "Index") {
            row.index = word.text.to_ascii_uppercase();
            if !INDEX_WORDS.contains(&&*row.index) {
                self.files
                    .misread(word, "an index that is not unique")
                    .expected(&word.text, &INDEX_WORDS);
            }
        }
        if !row.is_persistent && row.is_identifier {
            self.files.not_stored(&node.name, "Identifier");
        } else if !row.is_persistent && !row.index.is_empty() {
            self.files.not_stored(&node.name, "Index");
        }
    }

    /// The text of the first child called `name`, with a warning if that child has none.
    pub(super) fn stated<'n>(&mut self, node: &'n Node, name: &'static str) -> Option<&'n Word> {
        let child = node.child(name)?;
        let word = child.leading_text();
        if word.is_none() {
            self.files.no_value(child);
        }
        word
    }

    pub(super) fn add_row(&mut self, at: usize, row: PropertyRow, type_text: &[u8]) {
        let default = row.default.as_ref().map_or(&[][..], |default| &default.bytes);
        self.digest
            .text(&row.name)
            .bytes(default)
            .bytes(type_text)
            .id(row.ids.id.into())
            .word(row.flags);
        self.digest
            .bytes(&[row.is_persistent.into(), row.is_identifier.into()])
            .word(row.database_length);
        self.digest.bytes(&[row.level]).id(row.type_id);
        self.modules[at].members.properties.push(row);
    }

    fn method(&mut self, at: usize, owner: &str, side: Side, node: &Node) -> Option<()> {
        self.digest.text(&node.name).id(0).word(0);
        let mut arguments = Vec::new();
        let mut labels = Vec::new();
        let mut callers: Option<Callers> = None;
        for child in node.all(if side == Side::Client { &["Arg"] } else { &["Arg", "Exposed"] }) {
            if child.name.text == "Exposed" {
                // Of several tags, the narrowest counts.
                let stated = self.callers(child, side);
                callers = Some(callers.map_or(stated, |earlier| earlier.min(stated)));
                self.digest.word(1);
                continue;
            }
            let stem = format!("{owner}_{}", node.name.text);
            let Some(written) =
                self.refuse_leading_comment(child).and_then(|()| self.type_of(child, "", &stem))
            else {
                continue;
            };
            self.digest.id(written.ty.id).word(callers.is_some().into());
            if let Some(label) = self.label(child) {
                labels.push((arguments.len(), label));
            }
            arguments.push(Item::numbered("arg", arguments.len(), &child.name, written.ty));
        }
        arguments::name(&mut arguments, &labels, self.files.report);
        if arguments.len() > MAX_ITEMS {
            self.files.report.error(
                node.span(),
                format!("KBEngine allows a method at most {MAX_ITEMS} arguments"),
            );
        }
        let ids = self.utype(at, node, true)?;
        let rivals = [&Role::PROPERTIES[..], &[Role::Slot, Role::Method(side)]].concat();
        if !self.claim_name(at, &node.name, &rivals, &[Role::Method(side)]) {
            return None;
        }

        let mut facts = EntityMethod::default();
        facts.side = side;
        if let Some(callers) = callers {
            let exposure =
                if side == Side::Base { Exposure::OwnClient } else { Exposure::AllClients };
            expose(&mut facts, exposure, callers);
        }
        self.files.durability(node, &mut facts, false);
        let module = &mut self.modules[at];
        let name = node.name.clone();
        let type_ids = arguments.iter().map(|argument| argument.ty.id).collect();
        module.members.methods.push(MethodRow {
            name: name.clone(),
            side,
            ids,
            is_exposed: callers.is_some(),
            type_ids,
        });
        module.definition.methods.push(Method { name, arguments, returns: None, facts });
        Some(())
    }

    /// The `name` attribute of an `<Arg>`.
    fn label<'n>(&mut self, argument: &'n Node) -> Option<&'n Word> {
        let mut label = None;
        for (name, value) in &argument.attributes {
            if name.text == "name" {
                label = Some(value);
            } else if let Some(meant) = suggest::closest(&name.text, ["name"]) {
                let fault = format!("KBEngine ignores the attribute `{}`", name.text);
                self.files.report.warning(name.span, fault).did_you_mean(meant);
            }
        }
        label
    }

    /// Whom an `<Exposed>` lets call a method. KBEngine itself reads nothing inside the tag.
    fn callers(&mut self, exposed: &Node, side: Side) -> Callers {
        let bare = if side == Side::Cell { Callers::OwnerOrViewers } else { Callers::Owner };
        let word = exposed.text().or(exposed.peek().first().map(|inner| &inner.name));
        let Some(word) = word else { return bare };
        let report = &mut self.files.report;
        match &*word.text.to_ascii_uppercase() {
            "TRUE" => bare,
            "OWN_CLIENT" => Callers::Owner,
            "ALL_CLIENTS" if side == Side::Cell => Callers::Viewers,
            "ALL_CLIENTS" => {
                report.warning(word.span, "only the entity's own client can call a base method");
                Callers::Owner
            }
            "FALSE" => {
                report
                    .warning(word.span, "KBEngine exposes this method all the same")
                    .help("xmldef's server lets no client call it; to close it on both, remove the `<Exposed>`");
                Callers::Server
            }
            _ => {
                let fault = format!(
                    "`{}` names no callers, so xmldef's server lets no client call this method",
                    word.text
                );
                report.warning(word.span, fault).expected(&word.text, &EXPOSED_WORDS);
                Callers::Server
            }
        }
    }

    fn flags(&mut self, word: &Word) -> Option<u32> {
        let found = FLAGS.iter().find(|(name, _)| name.eq_ignore_ascii_case(&word.text));
        if found.is_none() {
            self.files.unknown_flags(word, &FLAGS.map(|(name, _)| name)[..8]);
        }
        found.map(|(_, bits)| *bits)
    }

    /// A tag that says `true` or `false`, in any letter case.
    pub(super) fn flag(&mut self, node: &Node, name: &'static str, default: bool) -> bool {
        let Some(word) = self.stated(node, name) else { return default };
        word.text.to_ascii_lowercase().parse().unwrap_or_else(|_| {
            self.files.misread(word, default);
            default
        })
    }

    pub(super) fn integer(&mut self, word: &Word) -> i128 {
        let (number, is_whole) = leading_integer(&word.text).unwrap_or_default();
        if !is_whole {
            self.files.misread(word, number);
        }
        number
    }

    pub(super) fn database_length(&mut self, node: &Node) -> u32 {
        option(node, "DatabaseLength").map_or(0, |word| self.integer(word) as u32)
    }
}

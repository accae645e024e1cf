//! Properties, methods and component slots.

use xmldef_rt::descriptor::{self, EntityMethod, Exposure, Side, Storage};

use super::claims::Role;
use super::rows::{MethodRow, ON_BASE, PropertyRow, TO_CLIENTS, TO_OTHERS, TO_OWNER};
use super::types::{MAX_ITEMS, Row, RowKind};
use super::{LEVELS, Loader, defaults, option};
use crate::entities::markup::{Node, Word};
use crate::entities::model::{Item, Method, Property, Slot};
use crate::entities::numbers::leading_integer;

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
const METHOD_BLOCKS: [(&str, Side); 3] =
    [("CellMethods", Side::Cell), ("BaseMethods", Side::Base), ("ClientMethods", Side::Client)];

impl Loader<'_, '_> {
    pub(super) fn member_blocks(&mut self, at: usize, owner: &str, root: &Node) {
        self.modules[at].definition.retired.extend(root.retired_properties());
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
        let (flags, written) =
            (self.flags(flags), self.type_of(written, "", &format!("{owner}_{}", node.name.text)));
        let (flags, written) = flags.zip(written)?;
        let mut row = PropertyRow::new(node, self.utype(at, node, false)?, flags, written.ty.id);
        row.is_persistent =
            self.is_true(node, "Persistent") && written.ty.engine_name != "ENTITYCALL";
        row.is_identifier = self.is_true(node, "Identifier");
        (row.default, row.database_length) =
            (option(node, "Default").cloned(), self.database_length(node));
        row.index =
            option(node, "Index").map(|word| word.text.to_ascii_uppercase()).unwrap_or_default();
        if let Some(word) = option(node, "DetailLevel") {
            match LEVELS.iter().position(|level| *level == word.text) {
                Some(level) => row.level = level as u8,
                None => _ = self.files.misread(word, "FAR").expected(&word.text, &LEVELS),
            }
        }

        let mut value = Item::new(node.name.clone(), written.ty);
        value.facts.database_length = Some(row.database_length).filter(|length| *length > 0);
        value.facts.renamed_from = node.former_names();
        row.default
            .iter()
            .for_each(|default| defaults::apply(default, &mut value, self.files.report));
        let mut facts = descriptor::Property::default();
        facts.side = if flags & ON_BASE != 0 { Side::Base } else { Side::Cell };
        (facts.own_client, facts.other_clients) = (flags & TO_OWNER != 0, flags & TO_OTHERS != 0);
        facts.storage = row.is_persistent.then_some(match &*row.index {
            _ if row.is_identifier => Storage::Identifier,
            "" => Storage::Plain,
            "UNIQUE" => Storage::Unique,
            _ => Storage::Indexed,
        });

        // Of the sides on which a property is, the last decides whether its name is free.
        let deciding =
            Role::Property(if flags & TO_CLIENTS != 0 { Side::Client } else { facts.side });
        let rivals = Side::ALL.map(Role::Method).into_iter().chain([Role::Slot, deciding]);
        self.claim_name(at, &node.name, rivals, [deciding, Role::Property(facts.side)]);
        self.add_row(at, row, &written.text);
        self.modules[at].definition.properties.push(Property { value, facts });
        Some(())
    }

    fn add_row(&mut self, at: usize, row: PropertyRow, type_text: &[u8]) {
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
        let (mut arguments, mut is_exposed) = (Vec::new(), false);
        for child in node.all(if side == Side::Client { &["Arg"] } else { &["Arg", "Exposed"] }) {
            if child.name.text == "Exposed" {
                if let Some(word) =
                    child.text().filter(|word| word.text.eq_ignore_ascii_case("false"))
                {
                    self.files
                        .report
                        .warning(word.span, "KBEngine exposes this method all the same")
                        .help("remove the `<Exposed>`");
                }
                is_exposed = true;
                self.digest.word(1);
                continue;
            }
            let stem = format!("{owner}_{}", node.name.text);
            let Some(written) =
                self.refuse_leading_comment(child).and_then(|()| self.type_of(child, "", &stem))
            else {
                continue;
            };
            self.digest.id(written.ty.id).word(is_exposed.into());
            arguments.push(Item::numbered("arg", arguments.len(), &child.name, written.ty));
        }
        if arguments.len() > MAX_ITEMS {
            self.files.report.error(
                node.span(),
                format!("KBEngine allows a method at most {MAX_ITEMS} arguments"),
            );
        }
        let ids = self.utype(at, node, true)?;
        let rivals =
            Side::ALL.map(Role::Property).into_iter().chain([Role::Slot, Role::Method(side)]);
        self.claim_name(at, &node.name, rivals, [Role::Method(side)]);

        let mut facts = EntityMethod::default();
        let exposure = if side == Side::Base { Exposure::OwnClient } else { Exposure::AllClients };
        (facts.side, facts.exposure) = (side, is_exposed.then_some(exposure));
        let (module, name) = (&mut self.modules[at], node.name.clone());
        let type_ids = arguments.iter().map(|argument| argument.ty.id).collect();
        module.members.methods.push(MethodRow {
            name: name.clone(),
            side,
            ids,
            is_exposed,
            type_ids,
        });
        module.definition.methods.push(Method { name, arguments, returns: None, facts });
        Some(())
    }

    pub(super) fn components(&mut self, at: usize, root: &Node) {
        let Some(slots) = root.child("Components") else { return };
        self.modules[at].definition.retired.extend(slots.retired_members());
        for node in slots.members() {
            if self.slot(at, node) == Some(false) {
                return;
            }
        }
    }

    /// Whether the list goes on.
    fn slot(&mut self, at: usize, node: &Node) -> Option<bool> {
        if node.first.is_none() {
            self.files.report.warning(node.span(), "KBEngine skips a component slot that is empty");
            return None;
        }
        self.check_not_reserved(&node.name);
        let name = option(node, "Type");
        let Some(name) = name.filter(|_| !self.modules[at].definition.facts.is_component) else {
            let fault = if name.is_some() {
                "xmldef allows no component inside a component"
            } else {
                "a component slot needs a `<Type>`"
            };
            self.files.report.error(node.span(), fault);
            return None;
        };
        let ids = self.utype(at, node, false)?;
        let is_persistent =
            option(node, "Persistent").is_none_or(|word| !word.text.eq_ignore_ascii_case("false"));
        let (component, is_new) = self.module(name, true)?;
        if is_new && !self.component_file(component, name) {
            return Some(false);
        }

        let [base, cell, client] =
            Side::ALL.map(|side| self.modules[component].definition.facts.has(side));
        let on_cell = if is_new { cell } else { !base };
        let bits = [(base, 0x40), (cell, 0x01), (client && base, 0x20), (client && on_cell, 0x9c)];
        let flags = bits.into_iter().filter_map(|(has, bits)| has.then_some(bits)).sum();
        let type_id = self.next_type_id(node)?;
        self.types.by_id.insert(
            type_id,
            Row { alias: Default::default(), kind: RowKind::Slot(name.text.clone()) },
        );
        self.digest.id(type_id);
        let rivals =
            Side::ALL.into_iter().flat_map(|side| [Role::Property(side), Role::Method(side)]);
        self.claim_name(at, &node.name, rivals.chain([Role::Slot]), [Role::Slot]);
        self.add_row(
            at,
            PropertyRow {
                is_persistent,
                is_slot: true,
                ..PropertyRow::new(node, ids, flags, type_id)
            },
            b"EntityComponent",
        );

        let mut facts = descriptor::Slot::default();
        (facts.persistent, facts.renamed_from) = (is_persistent, node.former_names());
        self.modules[at].definition.slots.push(Slot { name: node.name.clone(), component, facts });
        Some(true)
    }

    fn flags(&mut self, word: &Word) -> Option<u32> {
        let found = FLAGS.iter().find(|(name, _)| name.eq_ignore_ascii_case(&word.text));
        if found.is_none() {
            self.files.unknown_flags(word, &FLAGS.map(|(name, _)| name)[..8]);
        }
        found.map(|(_, bits)| *bits)
    }

    fn is_true(&mut self, node: &Node, name: &'static str) -> bool {
        let Some(word) = option(node, name) else { return false };
        if !["true", "false"].iter().any(|known| word.text.eq_ignore_ascii_case(known)) {
            self.files.misread(word, false);
        }
        word.text.eq_ignore_ascii_case("true")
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

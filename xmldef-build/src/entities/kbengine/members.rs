//! Properties, methods and component slots, with their utypes and aliases.

use std::collections::{HashMap, HashSet};

use xmldef_rt::EngineIds;
use xmldef_rt::descriptor::{self, DetailLevel, EntityMethod, Exposure, Side, Storage};

use super::types::{MAX_ITEMS, Row, RowKind};
use super::{LEVELS, Loader, defaults, option};
use crate::entities::markup::{Node, Word};
use crate::entities::model::{Definition, Item, Method, Property, Slot};
use crate::entities::numbers::leading_integer;
use crate::source::Span;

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
const ON_BASE: u32 = 0x60;
const ON_CELL: u32 = 0x9f;
const TO_OWNER: u32 = 0x3c;
const TO_OTHERS: u32 = 0x84;
pub(super) const TO_CLIENTS: u32 = TO_OWNER | TO_OTHERS;

/// Position, direction and space come before the first alias of a property.
const PROPERTY_ALIASES: std::ops::RangeInclusive<u16> = 4..=254;
const METHOD_ALIASES: std::ops::RangeInclusive<u16> = 1..=254;

const METHOD_BLOCKS: [(&str, Side); 3] =
    [("CellMethods", Side::Cell), ("BaseMethods", Side::Base), ("ClientMethods", Side::Client)];

/// The engine's list lacks a comma, which joins `component` and `databaseID`.
const RESERVED_NAMES: &str = "id position direction spaceID autoLoad cell base client cellData className \
    componentdatabaseID isDestroyed shouldAutoArchive shouldAutoBackup __ACCOUNT_NAME__ __ACCOUNT_PASSWORD__ \
    clientAddr clientEnabled hasClient roundTripTime timeSinceHeardFromClient allClients hasWitness isWitnessed \
    otherClients topSpeed topSpeedY interface";

/// One counter for the whole project, which steps over the utypes that were asked for.
#[derive(Default)]
pub(super) struct Utypes {
    last: u16,
    asked_for: HashSet<u16>,
}

/// What the engine knows of a module's members, in the order of loading.
#[derive(Default)]
pub(super) struct Members {
    pub properties: Vec<PropertyRow>,
    pub methods: Vec<MethodRow>,
    pub has_property_aliases: bool,
    pub has_method_aliases: bool,
    names: HashMap<(String, Role), Span>,
    /// By whether it is a method's.
    utypes: HashMap<(bool, u16), Span>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Property(Side),
    Method(Side),
    Slot,
}

pub(super) struct PropertyRow {
    pub name: Word,
    pub ids: EngineIds,
    pub flags: u32,
    pub type_id: usize,
    pub is_persistent: bool,
    pub is_identifier: bool,
    pub level: u8,
    pub default: Option<Word>,
    pub database_length: u32,
    pub index: String,
    is_slot: bool,
}

pub(super) struct MethodRow {
    pub name: Word,
    pub side: Side,
    pub ids: EngineIds,
    pub is_exposed: bool,
    pub type_ids: Vec<usize>,
}

impl Loader<'_, '_> {
    pub(super) fn member_blocks(&mut self, at: usize, owner: &str, root: &Node) {
        for node in root.block("Properties") {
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
        for node in root.block("Components") {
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

    fn check_not_reserved(&mut self, name: &Word) {
        if RESERVED_NAMES.split_whitespace().any(|reserved| reserved == name.text) {
            self.files
                .report
                .error(name.span, format!("KBEngine keeps the name `{}` for itself", name.text));
        }
    }

    fn claim_name(
        &mut self,
        at: usize,
        name: &Word,
        mut rivals: impl Iterator<Item = Role>,
        roles: impl IntoIterator<Item = Role>,
    ) {
        let module = &mut self.modules[at];
        let names = &mut module.members.names;
        if let Some(&first) = rivals.find_map(|role| names.get(&(name.text.clone(), role))) {
            let fault = format!(
                "`{}` already has a member called `{}`",
                module.definition.name.text, name.text
            );
            let draft = self.files.report.error(name.span, fault);
            match first == name.span {
                true => draft.help("this file is included twice"),
                false => draft
                    .also(first, "first declared here")
                    .help("KBEngine lets nothing be overridden"),
            };
        }
        names.extend(roles.into_iter().map(|role| ((name.text.clone(), role), name.span)));
    }

    fn utype(&mut self, at: usize, node: &Node, is_method: bool) -> Option<EngineIds> {
        let written = option(node, "Utype");
        let (asked, span) =
            written.map_or((0, node.span()), |word| (self.integer(word), word.span));
        let utypes = if is_method { &mut self.method_utypes } else { &mut self.property_utypes };
        let utype = if asked > 0 || asked < 0 && is_method {
            u16::try_from(asked).ok().inspect(|utype| _ = utypes.asked_for.insert(*utype))
        } else {
            let mut later = (utypes.last..u16::MAX).map(|last| last + 1);
            later
                .find(|utype| !utypes.asked_for.contains(utype))
                .inspect(|utype| utypes.last = *utype)
        };
        let Some(utype) = utype else {
            self.files.report.error(span, "a utype must be from 1 to 65535");
            return None;
        };
        let module = &mut self.modules[at];
        if let Some(first) =
            module.members.utypes.insert((is_method, utype), span).filter(|first| *first != span)
        {
            let fault = format!("`{}` has the utype {utype} twice", module.definition.name.text);
            self.files.report.error(span, fault).also(first, "this has it too");
        }
        let mut ids = EngineIds::default();
        ids.id = utype;
        Some(ids)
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

    fn integer(&mut self, word: &Word) -> i128 {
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

impl PropertyRow {
    fn new(node: &Node, ids: EngineIds, flags: u32, type_id: usize) -> Self {
        let (is_persistent, is_identifier, default, database_length, index, is_slot) =
            Default::default();
        let name = node.name.clone();
        Self {
            name,
            ids,
            flags,
            type_id,
            is_persistent,
            is_identifier,
            level: 2,
            default,
            database_length,
            index,
            is_slot,
        }
    }

    /// A slot whose component has no side is nowhere.
    pub fn is_anywhere(&self) -> bool {
        self.flags & (ON_BASE | ON_CELL) != 0
    }
}

impl Members {
    pub fn assign_aliases(&mut self, is_enabled: bool) {
        let assign = |mut members: Vec<(&Word, &mut EngineIds)>,
                      aliases: std::ops::RangeInclusive<u16>| {
            let fits = is_enabled && members.len() <= aliases.len();
            members.sort_by_key(|(name, _)| &name.bytes);
            members
                .into_iter()
                .zip(aliases)
                .filter(|_| fits)
                .for_each(|((_, ids), alias)| ids.client_id = Some(alias));
            fits
        };
        let properties = self.properties.iter_mut().filter(|row| row.flags & TO_CLIENTS != 0);
        self.has_property_aliases =
            assign(properties.map(|row| (&row.name, &mut row.ids)).collect(), PROPERTY_ALIASES);
        let methods = self.methods.iter_mut().filter(|row| row.side == Side::Client);
        self.has_method_aliases =
            assign(methods.map(|row| (&row.name, &mut row.ids)).collect(), METHOD_ALIASES);
    }

    pub fn copy_ids(&self, levels: Option<[DetailLevel; 3]>, definition: &mut Definition) {
        let (slots, properties): (Vec<_>, Vec<_>) =
            self.properties.iter().partition(|row| row.is_slot);
        for (row, Property { facts, .. }) in properties.into_iter().zip(&mut definition.properties)
        {
            facts.engine_ids = Some(row.ids);
            facts.detail_level =
                levels.filter(|_| facts.other_clients).map(|levels| levels[usize::from(row.level)]);
        }
        slots
            .into_iter()
            .zip(&mut definition.slots)
            .for_each(|(row, slot)| slot.facts.engine_ids = Some(row.ids));
        self.methods
            .iter()
            .zip(&mut definition.methods)
            .for_each(|(row, method)| method.facts.engine_ids = Some(row.ids));
    }
}

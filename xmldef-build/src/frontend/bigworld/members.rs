//! Properties and methods, in the engine's order of declaration.

use std::collections::HashMap;

use xmldef_descriptor::{self as descriptor, Callers, EntityMethod, Exposure, Side, Storage};

use super::numbering::stream_size;
use super::types::inner_name;
use super::{Entity, Loader, defaults, option};
use crate::frontend::entities::arguments;
use crate::frontend::entities::markup::{Node, Word};
use crate::frontend::entities::model::{Item, Method, Property, expose};
use crate::source::Order;
use crate::source::Span;

/// Each name with its side, and whether the own client and the others see it.
const FLAGS: [(&str, Side, bool, bool); 8] = [
    ("CELL_PRIVATE", Side::Cell, false, false),
    ("CELL_PUBLIC", Side::Cell, false, false),
    ("OTHER_CLIENTS", Side::Cell, false, true),
    ("OWN_CLIENT", Side::Cell, true, false),
    ("CELL_PUBLIC_AND_OWN", Side::Cell, true, false),
    ("ALL_CLIENTS", Side::Cell, true, true),
    ("BASE", Side::Base, false, false),
    ("BASE_AND_CLIENT", Side::Base, true, false),
];
const METHOD_BLOCKS: [(&str, Side); 3] =
    [("ClientMethods", Side::Client), ("CellMethods", Side::Cell), ("BaseMethods", Side::Base)];

/// What only the engine's delivery and tools act on.
const PROPERTY_OPTIONS: &[&str] =
    &["SendLatestOnly", "IsReliable", "ExposedForReplay", "Editable", "Widget"];
const METHOD_OPTIONS: &[&str] = &["SendLatestOnly", "IsReliable", "ReplayExposureLevel"];

/// Positions here are those in the entity's definition.
#[derive(Default)]
pub(super) struct Members {
    /// In the order of their exposed indices, each with its stream size.
    pub client_properties: Vec<(usize, i64)>,
    /// The stream size of each method.
    pub method_sizes: Vec<i64>,
    properties: HashMap<String, usize>,
    /// Where each method is declared, by its side and then by its name.
    methods: [HashMap<String, Span>; 3],
}

/// An entity's client properties while one file is read. The engine sorts them after each file.
#[derive(Default)]
struct ClientProperties {
    /// By position in the entity's definition: its place in the list, and its stream size.
    entries: HashMap<usize, (usize, i64)>,
    next_place: usize,
}

impl ClientProperties {
    fn resume(sorted: &[(usize, i64)]) -> Self {
        let mut listed = Self::default();
        for &(at, size) in sorted {
            listed.show(at, size);
        }
        listed
    }

    /// A property that is listed already keeps its place.
    fn show(&mut self, at: usize, size: i64) {
        let place = self.entries.get(&at).map_or(self.next_place, |(place, _)| *place);
        self.entries.insert(at, (place, size));
        self.next_place += 1;
    }

    fn hide(&mut self, at: usize) {
        self.entries.remove(&at);
    }

    fn into_sorted(self) -> Vec<(usize, i64)> {
        let mut sorted = Vec::new();
        for (&at, &(_, size)) in &self.entries {
            sorted.push((at, size));
        }
        sorted.order_by_key(|(at, size)| (size_order(*size), self.entries[at].0));
        sorted
    }
}

/// Fixed sizes come first, and then the variable ones by the size of their header.
pub(super) fn size_order(size: i64) -> (bool, u64) {
    (size < 0, size.unsigned_abs())
}

impl Loader<'_, '_> {
    /// `file` is the name of the `.def`.
    pub(super) fn member_blocks(&mut self, entity: &mut Entity, file: &Word, root: &Node) {
        entity.definition.retired.append(&mut root.retired_properties());
        let mut listed = ClientProperties::resume(&entity.members.client_properties);
        for node in root.members_of("Properties") {
            self.property(entity, &mut listed, file, node);
        }
        entity.members.client_properties = listed.into_sorted();
        for (block, side) in METHOD_BLOCKS {
            for node in root.block(block) {
                self.method(entity, file, side, node);
            }
        }
    }

    fn property(
        &mut self,
        entity: &mut Entity,
        listed: &mut ClientProperties,
        file: &Word,
        node: &Node,
    ) -> Option<()> {
        node.skip(PROPERTY_OPTIONS);
        if option(node, "Flags").is_some_and(|flags| flags.text == "EDITOR_ONLY") {
            node.skip_contents();
            return None;
        }
        let (mut value, mut facts) = self.value(node, &file.text).zip(self.flags(node))?;
        if let Some(default) = node.child("Default") {
            defaults::apply(default, &mut value, self.files.report);
        }
        facts.storage = self.storage(node);
        if let Some(label) = option(node, "DetailLevel") {
            self.detail_level(entity, label, &mut facts);
        }
        let is_seen = facts.is_client_visible();
        let size = self.size(node, std::slice::from_ref(&value), is_seen, is_seen);

        // A property that is declared again takes the place of the first.
        let properties = &mut entity.definition.properties;
        let at =
            *entity.members.properties.entry(node.name.text.clone()).or_insert(properties.len());
        if at == properties.len() {
            properties.push(Property { value, facts });
        } else {
            properties[at] = Property { value, facts };
        }
        if is_seen {
            listed.show(at, size);
        } else {
            listed.hide(at);
        }
        Some(())
    }

    /// A label that no level has is one that the game's own server knows. Nothing says which
    /// viewers it admits, so ours admits none.
    fn detail_level(&mut self, entity: &Entity, label: &Word, facts: &mut descriptor::Property) {
        facts.detail_level = entity.levels.get(&label.text).copied();
        if facts.detail_level.is_some() {
            return;
        }
        let fault = format!("no level of `<LoDLevels>` has the label `{}`", label.text);
        let draft = self.files.report.warning(label.span, fault);
        let mut labels = Vec::new();
        for known in entity.levels.keys() {
            labels.push(known.as_str());
        }
        labels.order();
        if !labels.is_empty() {
            draft.expected(&label.text, &labels);
        }
        if facts.other_clients {
            draft.help("on xmldef's server, only the entity's owner sees this property");
            facts.other_clients = false;
            facts.own_client = true;
        }
    }

    fn flags(&mut self, node: &Node) -> Option<descriptor::Property> {
        let Some(word) = option(node, "Flags") else {
            self.files
                .report
                .error(node.span(), format!("the property `{}` needs `<Flags>`", node.name.text));
            return None;
        };
        let Some(&(_, side, own_client, other_clients)) =
            FLAGS.iter().find(|(name, ..)| *name == word.text)
        else {
            self.files.unknown_flags(word, &FLAGS.map(|(name, ..)| name));
            return None;
        };
        let mut facts = descriptor::Property::default();
        facts.side = side;
        facts.own_client = own_client;
        facts.other_clients = other_clients;
        Some(facts)
    }

    fn storage(&mut self, node: &Node) -> Option<Storage> {
        let is_unique =
            node.child("Indexed").is_some_and(|indexed| self.flag(indexed, "Unique", false));
        let is_identifier = self.flag(node, "Identifier", false);
        let is_indexed = self.flag(node, "Indexed", false);
        let storage = if is_identifier {
            Storage::Identifier
        } else if is_indexed && is_unique {
            Storage::Unique
        } else if is_indexed {
            Storage::Indexed
        } else {
            Storage::Plain
        };
        let is_persistent = self.flag(node, "Persistent", false);
        if !is_persistent && storage != Storage::Plain {
            self.files.report.error(
                node.span(),
                "`<Identifier>` and `<Indexed>` need the property to be `<Persistent>`",
            );
        }
        is_persistent.then_some(storage)
    }

    pub(super) fn method(&mut self, entity: &mut Entity, file: &Word, side: Side, node: &Node) {
        node.skip(METHOD_OPTIONS);
        let stem = format!("{}_{}", file.text, node.name.text);
        let arguments = match node.child("Args") {
            Some(named) => self.items(named.entries(), "arg", &stem),
            None => self.items(node.all(&["Arg"]), "arg", &stem),
        };
        let returned = node.child("ReturnValues");
        if let Some(returned) = returned.filter(|_| side == Side::Client) {
            self.files
                .report
                .error(returned.span(), "a client method cannot have `<ReturnValues>`");
        }
        let returns =
            returned.map(|named| self.items(named.entries(), "value", &format!("{stem}_returns")));
        let mut facts = EntityMethod::default();
        facts.side = side;
        if let Some((exposure, callers)) = self.exposure(node, side) {
            expose(&mut facts, exposure, callers);
        }
        self.files.durability(node, &mut facts, returns.is_some());
        facts.detail_distance = option(node, "DetailDistance")
            .map(|word| self.distance(word))
            .filter(|_| side == Side::Client);
        let size = self.size(node, &arguments, facts.is_client_visible(), side == Side::Client);

        if let Some(&first) = entity.members.methods[side as usize].get(&node.name.text) {
            let fault = format!(
                "`{}` has the {} method `{}` twice",
                entity.definition.name.text,
                side.as_str(),
                node.name.text
            );
            self.files
                .report
                .warning(node.span(), fault)
                .also(first, "this one counts, as in shipped games")
                .help("BigWorld itself refuses that");
            return;
        }
        entity.members.methods[side as usize].insert(node.name.text.clone(), node.span());
        entity.members.method_sizes.push(size);
        entity.definition.methods.push(Method {
            name: node.name.clone(),
            arguments,
            returns,
            facts,
        });
    }

    /// Arguments or return values. An `<Arg>` that has no `name` is numbered after `unnamed`.
    fn items<'n>(
        &mut self,
        nodes: impl Iterator<Item = &'n Node>,
        unnamed: &str,
        stem: &str,
    ) -> Vec<Item> {
        let mut items = Vec::new();
        let mut names = HashMap::new();
        let mut labels = Vec::new();
        for (position, node) in nodes.enumerate() {
            let is_unnamed = node.name.text == "Arg";
            let name = if is_unnamed {
                Word { text: format!("{unnamed}{position}"), ..node.name.clone() }
            } else {
                node.name.clone()
            };
            if let Some(first) =
                names.insert(node.name.text.as_str(), node.span()).filter(|_| !is_unnamed)
            {
                self.files
                    .report
                    .error(node.span(), format!("duplicate argument name `{}`", name.text))
                    .also(first, "first declared here");
            }
            let Some(ty) = self.type_of(node, &inner_name(stem, &name.text, node)) else {
                continue;
            };
            // To BigWorld an attribute is one more child.
            if is_unnamed && let Some(attribute) = node.child("name") {
                attribute.skip_contents();
                if let Some(label) = attribute.text() {
                    labels.push((items.len(), label));
                }
            }
            items.push(Item::new(name, ty));
        }
        arguments::name(&mut items, &labels, self.files.report);
        items
    }

    /// Whom the engine and whom xmldef's server let call a method.
    fn exposure(&mut self, node: &Node, side: Side) -> Option<(Exposure, Callers)> {
        let exposed = node.child("Exposed")?;
        if side == Side::Client {
            self.files.report.error(exposed.span(), "a client method cannot be `<Exposed>`");
            return None;
        }
        let for_owner = (Exposure::OwnClient, Callers::Owner);
        let Some(word) = exposed.text() else {
            let bare = (Exposure::AllClients, Callers::OwnerOrViewers);
            return Some(if side == Side::Cell { bare } else { for_owner });
        };
        let keyword = word.text.to_ascii_uppercase();
        let stated = match &*keyword {
            "OWN_CLIENT" => for_owner,
            "ALL_CLIENTS" if side == Side::Cell => (Exposure::AllClients, Callers::Viewers),
            _ => {
                let fault =
                    "`<Exposed>` is empty, `OWN_CLIENT` or, on a cell method, `ALL_CLIENTS`";
                self.files
                    .report
                    .error(word.span, fault)
                    .help("for a method that no client may call, remove the tag");
                return None;
            }
        };
        if keyword != word.text {
            self.files
                .report
                .warning(word.span, format!("BigWorld itself needs `{keyword}` in capitals"));
        }
        Some(stated)
    }

    /// The stream size of `items`, and the checks of what goes to or comes from clients.
    fn size(&mut self, node: &Node, items: &[Item], is_seen: bool, goes_to_client: bool) -> i64 {
        let holds = |name| is_seen && items.iter().any(|item| item.ty.holds(name));
        if holds("MAILBOX") {
            let fault =
                format!("clients use `{}`, and BigWorld 14 allows it no `MAILBOX`", node.name.text);
            self.files
                .report
                .warning(node.span(), fault)
                .help("earlier games did; a client can name any entity in one that it sends");
        }
        if holds("PYTHON") {
            self.files.report.warning(
                node.span(),
                format!("clients use `{}`, and unpickling its `PYTHON` is unsafe", node.name.text),
            );
        }
        let mut header = 1;
        if let Some(stated) = node.child("VariableLengthHeaderSize") {
            stated.skip(&["WarnLevel"]);
            header = stated.text().map_or(1, |word| word.text.parse().unwrap_or(0));
            if !goes_to_client || !(1..=4).contains(&header) {
                self.files.report.error(stated.span(), "this is a number from 1 to 4, and only for a client property or a client method");
            }
        }
        let mut total = 0;
        for item in items {
            let Some(size) = stream_size(&item.ty) else { return -header };
            total += size;
        }
        total
    }
}

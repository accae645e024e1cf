//! BigWorld 14's loader, with the habits of the games that were shipped on it.

mod defaults;
mod members;
mod numbering;
mod types;

use std::collections::HashMap;

use xmldef_descriptor::{DetailLevel, Side, Storage};

use crate::frontend::entities::files::Files;
use crate::frontend::entities::markup::{Node, Word};
use crate::frontend::entities::model::{Definition, Project};
use crate::frontend::entities::{Settings, VOLATILE_PARTS};
use crate::source::Order;
use members::Members;
use types::TypeTable;

const MAX_LEVELS: usize = 6;
const DEFAULT_HYSTERESIS: f32 = 10.0;

/// What only the engine's servers act on.
const SERVER_OPTIONS: &[&str] = &[
    "TempProperties",
    "ExplicitDatabaseID",
    "AppealRadius",
    "IsManualAoI",
    "ShouldSendDetailedVolatilePosition",
    "NetworkCompression",
];

struct Loader<'a, 'f> {
    files: &'a mut Files<'f>,
    settings: &'a Settings,
    is_rust_project: bool,
    types: TypeTable,
}

struct Entity {
    definition: Definition,
    members: Members,
    levels: HashMap<String, DetailLevel>,
    client_name: Option<Word>,
    is_persistent: bool,
    is_service: bool,
}

pub(crate) fn load(files: &mut Files<'_>, settings: &Settings) -> Option<Project> {
    let list = files.open_list()?;
    let mut loader = Loader {
        is_rust_project: files.is_rust_project(),
        files,
        settings,
        types: TypeTable::new(),
    };
    loader.declare_aliases();

    let mut retired = list.retired_names();
    let mut listed = Vec::new();
    for (group, has_client) in groups(&list) {
        retired.append(&mut group.retired_members());
        for entry in group.members() {
            listed.push((entry, has_client));
        }
    }
    loader.drop_server_only_twins(&mut listed);
    if listed.is_empty() {
        loader.files.no_entity(&list);
    }
    let mut entities = Vec::new();
    for (entry, has_client) in listed {
        if let Some(entity) = loader.entity(entry, has_client) {
            entities.push(entity);
        }
    }
    entities.order_by_key(|entity| !entity.definition.facts.has(Side::Client));
    if let Some(services) = loader.files.open_if_there("services.xml") {
        for entry in services.entries() {
            if let Some(service) = loader.service(entry) {
                entities.push(service);
            }
        }
    }
    loader.check_streamed_types();

    let Loader { files, types, .. } = loader;
    let engine_tables = numbering::assign(&mut entities, settings.first_type_id, files.report);
    let mut definitions = Vec::new();
    for entity in entities {
        definitions.push(entity.definition);
    }
    Some(Project { declared: types.declared, definitions, engine_tables, retired })
}

/// The lists of entities in `entities.xml`, each with what it says of their client parts.
fn groups(list: &Node) -> Vec<(&Node, Option<bool>)> {
    let Some(shared) = list.child("ClientServerEntities") else { return vec![(list, None)] };
    let mut groups = vec![(shared, Some(true))];
    if let Some(server_only) = list.child("ServerOnlyEntities") {
        groups.push((server_only, Some(false)));
    }
    groups
}

/// The text of the first child called `name`.
fn option<'n>(node: &'n Node, name: &'static str) -> Option<&'n Word> {
    node.child(name)?.text()
}

impl Entity {
    fn new(name: &Word) -> Self {
        Self {
            definition: Definition::new(name.clone()),
            members: Members::default(),
            levels: HashMap::new(),
            client_name: None,
            is_persistent: true,
            is_service: false,
        }
    }
}

impl Loader<'_, '_> {
    /// An entity in both groups is a client-server one, as in shipped games.
    fn drop_server_only_twins(&mut self, listed: &mut Vec<(&Node, Option<bool>)>) {
        let mut shared = HashMap::new();
        for (entry, _) in listed.iter().filter(|(_, has_client)| *has_client == Some(true)) {
            shared.insert(entry.name.text.clone(), entry.span());
        }
        listed.retain(|(entry, has_client)| {
            let twin = shared.get(&entry.name.text).filter(|_| *has_client == Some(false));
            if let Some(&twin) = twin {
                let fault = format!("`{}` is in both groups of entities", entry.name.text);
                self.files
                    .report
                    .warning(entry.span(), fault)
                    .also(twin, "this one counts, so it is a client-server entity");
            }
            twin.is_none()
        });
    }

    fn entity(&mut self, entry: &Node, has_client: Option<bool>) -> Option<Entity> {
        let mut entity = Entity::new(&entry.name);
        let root = self.files.enter("", &entry.name)?;
        self.whole_file(&mut entity, &entry.name, &root);
        self.files.leave();

        let definition = &mut entity.definition;
        let distribution = root.child("Distribution");
        definition.facts.renamed_from = [entry.former_names(), root.former_names()].concat();
        for (side, tag) in Side::ALL.into_iter().zip(["Base", "Cell", "Client"]) {
            let is_volatile = side == Side::Cell && definition.facts.volatile != [None; 4];
            let has_side = match distribution {
                Some(stated) => self.flag(stated, tag, false),
                None if self.is_rust_project => definition.uses(side) || is_volatile,
                None => self.files.has_script(side.as_str(), &entry.name.text),
            };
            let has_side = has_client.filter(|_| side == Side::Client).unwrap_or(has_side);
            if has_side {
                definition.facts.sides.push(side);
            }
        }
        if !entity.is_persistent {
            for property in &mut definition.properties {
                if property.facts.storage.take() == Some(Storage::Identifier) {
                    self.files.not_stored(&property.value.name, "Identifier");
                }
            }
        }
        Some(entity)
    }

    fn service(&mut self, entry: &Node) -> Option<Entity> {
        let mut service = Entity::new(&entry.name);
        service.is_service = true;
        service.definition.facts.sides = vec![Side::Base];
        self.service_file(&mut service, &entry.name)?;
        Some(service)
    }

    fn service_file(&mut self, service: &mut Entity, name: &Word) -> Option<()> {
        let root = self.files.enter_at("service_defs/", name)?;
        for implemented in root.block("Implements").filter_map(Node::text) {
            self.service_file(service, implemented);
        }
        for node in root.block("Methods") {
            self.method(service, name, Side::Base, node);
        }
        self.files.leave();
        Some(())
    }

    /// An entity's file or a `Parent`.
    fn whole_file(&mut self, entity: &mut Entity, name: &Word, root: &Node) {
        if let Some(parent) = option(root, "Parent")
            && let Some(root) = self.files.enter("", parent)
        {
            entity.definition.parents.push(parent.clone());
            self.whole_file(entity, parent, &root);
            root.skip(&["Distribution"]);
            self.files.leave();
        }
        entity.client_name = option(root, "ClientName").cloned().or(entity.client_name.take());
        entity.is_persistent = self.flag(root, "Persistent", entity.is_persistent);
        self.interface(entity, name, root);
        if let Some(components) = root.child("Components") {
            entity.definition.retired.append(&mut components.retired_members());
        }
        for component in root.members_of("Components") {
            self.include(entity, "component_defs/", &component.name);
        }
    }

    fn include(&mut self, entity: &mut Entity, folder: &str, name: &Word) {
        if let Some(root) = self.files.enter_at(folder, name) {
            self.interface(entity, name, &root);
            self.files.leave();
        }
    }

    /// All that an interface can have.
    fn interface(&mut self, entity: &mut Entity, name: &Word, root: &Node) {
        root.skip(SERVER_OPTIONS);
        self.levels(entity, root);
        for implemented in root.block("Implements").filter_map(Node::text) {
            self.include(entity, "entity_defs/interfaces/", implemented);
        }
        self.member_blocks(entity, name, root);
        self.volatile(entity, root);
    }

    fn levels(&mut self, entity: &mut Entity, root: &Node) {
        for level in root.block("LoDLevels") {
            let radius = level.text().map_or(0.0, |word| self.distance(word));
            let hysteresis =
                option(level, "hyst").map_or(DEFAULT_HYSTERESIS, |word| self.distance(word));
            let label = option(level, "label").map(|label| label.text.clone()).unwrap_or_default();
            entity.levels.insert(label, DetailLevel { radius, hysteresis });
            if entity.levels.len() > MAX_LEVELS {
                self.files.report.error(
                    level.span(),
                    format!("BigWorld allows an entity at most {MAX_LEVELS} levels"),
                );
            }
        }
    }

    fn volatile(&mut self, entity: &mut Entity, root: &Node) {
        let Some(block) = root.child("Volatile") else { return };
        let parts = VOLATILE_PARTS.map(|name| {
            Some(block.child(name)?.text().map_or(f32::MAX, |word| self.distance(word)))
        });
        if let [_, yaw, pitch, roll] = parts
            && (yaw < pitch || pitch < roll)
        {
            self.files.report.error(
                block.span(),
                "BigWorld needs `yaw` to reach as far as `pitch`, and `pitch` as far as `roll`",
            );
        }
        entity.definition.facts.volatile = parts;
    }

    fn distance(&mut self, word: &Word) -> f32 {
        self.files.number(word).clamp(0.0, f32::MAX)
    }

    fn flag(&mut self, node: &Node, name: &'static str, default: bool) -> bool {
        let Some(tag) = node.child(name) else { return default };
        let Some(word) = tag.text() else {
            self.files.no_value(tag);
            return default;
        };
        word.text.to_ascii_lowercase().parse().unwrap_or_else(|_| {
            self.files.misread(word, default);
            default
        })
    }
}

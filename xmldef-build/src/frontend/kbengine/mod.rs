//! KBEngine 2.5's loader. Its ids and its digest depend on the order of every step here.
//!
//! A project of KBEngine 0.x or 1.x is read as if it had been moved to 2.5.

mod claims;
mod defaults;
mod digest;
mod import;
mod members;
mod python;
mod rows;
mod slots;
mod tables;
mod types;

use std::collections::HashMap;
use std::rc::Rc;

use xmldef_descriptor::{DetailLevel, Side};

use crate::frontend::entities::dialect::Engine;
use crate::frontend::entities::files::Files;
use crate::frontend::entities::markup::{Node, Word};
use crate::frontend::entities::model::{Definition, Project};
use crate::frontend::entities::{Settings, VOLATILE_PARTS};
use claims::{Claims, Utypes};
use digest::Digest;
use rows::Members;
use types::TypeTable;

/// The attributes of an entity in `entities.xml`, in the order in which they are hashed.
const SIDE_ATTRIBUTES: [(&str, Side); 3] =
    [("hasClient", Side::Client), ("hasCell", Side::Cell), ("hasBase", Side::Base)];
const INTERFACE_SPELLINGS: [&str; 4] = ["Interface", "interface", "Type", "type"];
const LEVELS: [&str; 3] = ["NEAR", "MEDIUM", "FAR"];

struct Loader<'a, 'f> {
    files: &'a mut Files<'f>,
    is_rust_project: bool,
    /// Whether the project is for KBEngine 0.x or 1.x.
    is_version_1: bool,
    digest: Digest,
    types: TypeTable,
    /// A module's utype is its position here, plus 1.
    modules: Vec<Module>,
    modules_by_name: HashMap<String, usize>,
    property_utypes: Utypes,
    method_utypes: Utypes,
}

/// An entity or a component.
struct Module {
    definition: Definition,
    members: Members,
    claims: Claims,
    /// What `entities.xml` says of each of [`SIDE_ATTRIBUTES`].
    stated_sides: [Option<bool>; 3],
    /// False if the root of its file is empty, which leaves it with no sides and no aliases.
    is_loaded: bool,
    /// The numbers of [`VOLATILE_PARTS`], and `optimized`.
    volatile: Option<([f32; 4], bool)>,
    levels: Option<[DetailLevel; 3]>,
}

pub(crate) fn load(files: &mut Files<'_>, engine: Engine, settings: &Settings) -> Option<Project> {
    let list = files.open_list()?;
    let mut digest = Digest::default();
    let mut loader = Loader {
        is_rust_project: files.is_rust_project(),
        is_version_1: engine == Engine::KbEngine1,
        types: TypeTable::new(&mut digest),
        files,
        digest,
        modules: Vec::new(),
        modules_by_name: HashMap::new(),
        property_utypes: Utypes::default(),
        method_utypes: Utypes::default(),
    };
    loader.declare_types();
    if list.members().next().is_none() {
        loader.files.no_entity(&list);
    }
    for entry in list.members() {
        loader.entity(entry);
    }

    let Loader { mut modules, types, digest, .. } = loader;
    for module in &mut modules {
        module.finish(!settings.lacks_alias_ids);
    }
    let engine_tables = tables::all(&modules, &types, digest);
    let mut definitions = Vec::new();
    for module in modules {
        definitions.push(module.definition);
    }
    Some(Project {
        declared: types.declared,
        definitions,
        engine_tables,
        retired: list.retired_members(),
    })
}

/// The text of the first child called `name`. An empty one counts as absent.
fn option<'n>(node: &'n Node, name: &'static str) -> Option<&'n Word> {
    node.child(name)?.leading_text()
}

/// The file that `<Parent>` or `<Interface>` names, by its text or by a child's tag.
fn named_file(node: &Node) -> Option<&Word> {
    node.leading_text().or_else(|| Some(&node.entries().next()?.name))
}

impl Loader<'_, '_> {
    /// The module called `name`, and whether this is its first mention.
    fn module(&mut self, name: &Word, is_component: bool) -> Option<(usize, bool)> {
        if let Some(&at) = self.modules_by_name.get(&name.text) {
            let first = &self.modules[at].definition;
            if first.facts.is_component == is_component {
                return Some((at, false));
            }
            let fault = format!("`{}` is both an entity and a component", name.text);
            self.files.report.error(name.span, fault).also(first.name.span, "first named here");
            return None;
        }
        let Ok(utype) = u16::try_from(self.modules.len() + 1) else {
            self.files
                .report
                .error(name.span, "KBEngine numbers at most 65535 entities and components");
            return None;
        };
        self.digest.text(name);
        self.modules_by_name.insert(name.text.clone(), self.modules.len());
        let mut definition = Definition::new(name.clone());
        definition.facts.is_component = is_component;
        definition.facts.engine_id = Some(utype);
        self.modules.push(Module {
            definition,
            members: Members::default(),
            claims: Claims::default(),
            stated_sides: [None; 3],
            is_loaded: false,
            volatile: None,
            levels: None,
        });
        Some((self.modules.len() - 1, true))
    }

    fn entity(&mut self, entry: &Node) {
        let Some((at, is_new)) = self.module(&entry.name, false) else { return };
        if is_new {
            self.modules[at].stated_sides = self.stated_sides(entry);
        } else {
            let first = self.modules[at].definition.name.span;
            let fault = format!("`{}` is listed twice", entry.name.text);
            self.files.report.warning(entry.span(), fault).also(first, "the attributes here count");
        }
        self.within("", &entry.name, |loader, root| {
            loader.modules[at].definition.facts.renamed_from =
                [entry.former_names(), root.former_names()].concat();
            loader.modules[at].is_loaded = true;
            loader.whole_file(at, &entry.name.text, "", root);
            loader.settle_sides(at);
        });
    }

    fn stated_sides(&mut self, entry: &Node) -> [Option<bool>; 3] {
        let known = SIDE_ATTRIBUTES.map(|(name, _)| name);
        let mut sides = [None; 3];
        for (name, value) in &entry.attributes {
            let Some(at) = known.iter().position(|known| *known == name.text) else {
                let fault = format!("KBEngine ignores the attribute `{}`", name.text);
                self.files.report.warning(name.span, fault).expected(&name.text, &known);
                continue;
            };
            let word = value.text.to_ascii_lowercase();
            let is_true = "true".starts_with(&word);
            if word != is_true.to_string() {
                self.files.misread(value, is_true);
            }
            sides[at] = Some(is_true);
        }
        sides
    }

    /// Runs `read` on a `.def`. It is false only if the root is empty, which ends a list.
    fn within(
        &mut self,
        folder: &str,
        name: &Word,
        read: impl FnOnce(&mut Self, &Rc<Node>),
    ) -> bool {
        let Some(root) = self.files.enter(folder, name) else { return true };
        if root.first.is_some() {
            read(self, &root);
        } else {
            self.files
                .report
                .warning(root.span(), "KBEngine stops at a root with nothing in it")
                .also(name.span, "so this gets no sides, and no later interface or component of its list is read")
                .help("a comment inside the root is enough");
        }
        self.files.leave();
        root.first.is_some()
    }

    /// An entity's file or a `Parent`. `owner` is the name that nested arrays get theirs from.
    fn whole_file(&mut self, at: usize, owner: &str, folder: &str, root: &Node) {
        self.member_blocks(at, owner, root);
        self.interfaces(at, owner, root);
        self.components(at, root);
        self.parent(at, folder, root);
        self.detail_levels(at, root);
        self.volatile(at, root);
        if !self.modules[at].definition.facts.is_component {
            for stated in self.modules[at].stated_sides {
                self.digest.bytes(&stated.map_or(-1, i32::from).to_le_bytes());
            }
        }
    }

    fn component_file(&mut self, at: usize, name: &Word) -> bool {
        self.within("components/", name, |loader, root| {
            loader.modules[at].is_loaded = true;
            loader.member_blocks(at, &name.text, root);
            loader.interfaces(at, &name.text, root);
            loader.parent(at, "components/", root);
            loader.detail_levels(at, root);
            loader.settle_sides(at);
        })
    }

    fn parent(&mut self, at: usize, folder: &str, root: &Node) {
        if let Some(name) = root.child("Parent").and_then(named_file) {
            self.within(folder, name, |loader, root| {
                loader.modules[at].definition.parents.push(name.clone());
                loader.whole_file(at, &name.text, folder, root)
            });
        }
    }

    fn interfaces(&mut self, at: usize, owner: &str, root: &Node) {
        if self.is_version_1
            && let Some(list) = root.child("Implements")
        {
            self.interface_list(at, owner, list.peek());
        }
        if let Some(list) = root.child("Interfaces") {
            self.interface_list(at, owner, list.peek());
        }
    }

    fn interface_list(&mut self, at: usize, owner: &str, entries: &[Node]) {
        // From each entry onward, the engine takes the first of its most liked spelling.
        let mut nearest: [Option<&Node>; 4] = [None; 4];
        let mut chosen = Vec::new();
        for entry in entries.iter().rev() {
            if let Some(spelling) =
                INTERFACE_SPELLINGS.iter().position(|word| *word == entry.name.text)
            {
                nearest[spelling] = Some(entry).filter(|entry| entry.first.is_some());
                if let Some(found) = nearest.iter().find_map(|found| *found) {
                    chosen.push((entry, found));
                }
            }
        }
        for (entry, found) in chosen.into_iter().rev() {
            if !std::ptr::eq(entry, found) {
                self.files
                    .report
                    .warning(
                        entry.read().span(),
                        "KBEngine reads a later interface in place of this one",
                    )
                    .also(found.span(), "it prefers this spelling");
            }
            let Some(name) = named_file(found.read()) else { continue };
            let goes_on = self.within("interfaces/", name, |loader, root| {
                loader.member_blocks(at, owner, root);
                loader.detail_levels(at, root);
                loader.components(at, root);
                loader.interfaces(at, owner, root);
            });
            if !goes_on {
                return;
            }
        }
    }

    fn settle_sides(&mut self, at: usize) {
        let module = &self.modules[at];
        let definition = &module.definition;
        let name = &module.definition.name.text;
        let mut sides = Vec::new();
        for ((_, side), stated) in SIDE_ATTRIBUTES.into_iter().zip(module.stated_sides).rev() {
            let is_in_slot = || {
                definition
                    .slots
                    .iter()
                    .any(|slot| self.modules[slot.component].definition.facts.has(side))
            };
            let has_side = if definition.facts.is_component {
                let folder = format!("{}/components", side.as_str());
                definition.uses(side)
                    || side != Side::Client && self.files.has_script(&folder, name)
            } else if self.is_rust_project {
                stated.unwrap_or_else(|| {
                    definition.uses(side)
                        || is_in_slot()
                        || side == Side::Cell && module.volatile.is_some()
                })
            } else {
                stated.unwrap_or_else(|| self.files.has_script(side.as_str(), name))
            };
            if has_side {
                sides.push(side);
            }
        }
        self.modules[at].definition.facts.sides = sides;
    }

    fn volatile(&mut self, at: usize, root: &Node) {
        let Some(block) = root.child("Volatile").filter(|block| block.first.is_some()) else {
            return;
        };
        let parts = VOLATILE_PARTS.map(|name| match block.child(name) {
            Some(part) => part.leading_text().map_or(f32::MAX, |word| self.files.number(word)),
            None => -1.0,
        });
        let is_optimized = option(block, "optimized").is_none_or(|word| word.text == "true");
        self.modules[at].volatile = Some((parts, is_optimized));
    }

    fn detail_levels(&mut self, at: usize, root: &Node) {
        let Some(block) = root.child("DetailLevels").filter(|block| block.first.is_some()) else {
            return;
        };
        let mut levels = [DetailLevel::default(); 3];
        let mut reached = 0.0;
        for (name, level) in LEVELS.into_iter().zip(&mut levels) {
            let numbers =
                block.child(name).and_then(|node| option(node, "radius").zip(option(node, "hyst")));
            let Some((radius, hysteresis)) = numbers else {
                self.files.report.error(
                    block.span(),
                    format!("`<DetailLevels>` needs a `<{name}>` with `<radius>` and `<hyst>`"),
                );
                return;
            };
            let radius = (self.files.number(radius) + reached).clamp(f32::MIN, f32::MAX);
            *level = DetailLevel { radius, hysteresis: self.files.number(hysteresis) };
            reached = level.radius + level.hysteresis;
        }
        self.modules[at].levels = Some(levels);
    }
}

impl Module {
    /// Fills in what only the whole module decides.
    fn finish(&mut self, uses_aliases: bool) {
        self.members.assign_aliases(uses_aliases && self.is_loaded);
        self.members.copy_ids(self.levels, &mut self.definition);
        // The engine asks only whether a number is above 0.
        let parts = self.volatile.map_or([f32::MAX; 4], |(parts, _)| parts);
        self.definition.facts.volatile = parts.map(|number| (number > 0.0).then_some(f32::MAX));
    }
}

//! The stubs of entities' and components' parts.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use xmldef_descriptor::resolved::Model;
use xmldef_descriptor::{EntityMethod, Side};

use super::lineage::{Lineage, Owner};
use super::syntax::{comment, is_plain_name, literal, returned, type_name};
use crate::generate::common::naming::underscored;
use crate::generate::common::render;

/// The function of a method with one of these names has a trailing `_`.
const HOOKS: [&str; 10] = [
    "arrived",
    "call_failed",
    "created",
    "destroying",
    "each_tick",
    "entered_trigger",
    "leaving",
    "left_trigger",
    "link_lost",
    "session_changed",
];

/// The names that a stub uses, and so that its table cannot have.
const USED_NAMES: [&str; 4] = ["_ENV", "error", "require", "xmldef"];

/// A side and an owner: what one script is for.
type Part<'a> = (Side, Owner<'a>);

#[derive(Default)]
struct Script<'a> {
    parents: Vec<Owner<'a>>,
    /// The run time knows nothing of an engine's interfaces, so the script names them, after its parents.
    names_parents: bool,
    methods: Vec<&'a EntityMethod>,
}

#[derive(Template)]
#[template(path = "lua/script.lua", escape = "none")]
struct ScriptFile<'a> {
    side: &'a str,
    name: &'a str,
    /// The name by which it is required, and that of its class.
    module: String,
    /// The classes that its own extends.
    classes: Vec<String>,
    /// The modules that it must name as its parents.
    extended: Vec<String>,
    table: &'a str,
    functions: Vec<Function<'a>>,
}

struct Function<'a> {
    name: &'a str,
    doc: Vec<String>,
    /// All before `arguments`.
    definition: String,
    /// Whether `self` is written as a parameter.
    has_explicit_self: bool,
    arguments: &'a str,
    returned: Option<String>,
}

/// The path and the text of each stub.
pub(super) fn files<'a>(model: &Model<'a>, lineage: &Lineage<'a>) -> Vec<(String, String)> {
    let scripts = scripts(lineage);
    let mut files = Vec::new();
    for (&(side, owner), script) in &scripts {
        let parents = script.parents.iter().map(|parent| (side, *parent));
        let parents: Vec<_> =
            parents.filter(|part| scripts.contains_key(part)).map(module).collect();
        let is_taken = |name: &str| !is_plain_name(name) || USED_NAMES.contains(&name);
        let table = &underscored(owner.name().into(), is_taken);
        let file = ScriptFile {
            side: side.as_str(),
            name: owner.name(),
            module: module((side, owner)),
            classes: [&[owner.class()], &parents[..]].concat(),
            extended: if script.names_parents { parents } else { Vec::new() },
            table,
            functions: script.methods.iter().map(|method| function(model, table, method)).collect(),
        };
        files.push((format!("{}.lua", file.module.replace('.', "/")), render(&file)));
    }
    files
}

/// A script for each part, and one for each side on which a parent declares methods.
fn scripts<'a>(lineage: &Lineage<'a>) -> BTreeMap<Part<'a>, Script<'a>> {
    let mut scripts: BTreeMap<Part<'a>, Script<'a>> = BTreeMap::new();
    let mut written = BTreeSet::new();
    for definition in &lineage.definitions {
        for side in [Side::Base, Side::Cell] {
            if !definition.entity.has(side) {
                continue;
            }
            let mut declarers = BTreeSet::new();
            for &(method, declarer) in &definition.methods {
                if method.side != side {
                    continue;
                }
                declarers.insert(declarer);
                if written.insert((side, declarer, &method.name)) {
                    scripts.entry((side, declarer)).or_default().methods.push(method);
                }
            }
            let script = scripts.entry((side, definition.owner)).or_default();
            script.names_parents = !definition.entity.is_native;
            script.parents.clone_from(&definition.parents);
            if script.names_parents {
                script.parents.retain(|parent| {
                    !matches!(parent, Owner::Interface(_)) || declarers.contains(parent)
                });
            }
        }
    }
    scripts
}

fn module((side, owner): Part<'_>) -> String {
    let side = side.as_str();
    match owner {
        Owner::Entity(name) => format!("{side}.{name}"),
        Owner::Component(name) => format!("{side}.components.{name}"),
        Owner::Interface(name) => format!("{side}.interfaces.{name}"),
    }
}

fn function<'a>(model: &Model<'a>, table: &str, method: &'a EntityMethod) -> Function<'a> {
    let name = underscored(method.name.clone(), |name| HOOKS.contains(&name));
    let has_explicit_self = !is_plain_name(&name);
    let definition = if has_explicit_self {
        format!("{table}[{}] = function(self, ", literal(&name))
    } else {
        format!("function {table}:{name}(")
    };
    Function {
        name: &method.name,
        doc: comment(method.doc.as_deref()),
        definition,
        has_explicit_self,
        arguments: type_name(model, method.arguments_type_id),
        returned: returned(model, method.returns_type_id, method.error_type_id),
    }
}

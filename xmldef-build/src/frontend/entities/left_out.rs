//! Warnings for the files of a project that are not read.

use std::collections::HashSet;

use serde_json::Value;
use xmldef_descriptor::Dialect;

use super::files::Files;
use super::folder::{split, stem};
use crate::source::diagnostic::suggest;
use crate::source::listing::has_extension;
use crate::source::xml;

/// The folders that hold `.def` files, each with what names one of its files.
const COMMON_FOLDERS: &[(&str, &str)] = &[
    ("entity_defs/", "`entities.xml` or a `<Parent>`"),
    ("entity_defs/interfaces/", "an `<Interface>`"),
];
const KBENGINE_FOLDERS: &[(&str, &str)] = &[("entity_defs/components/", "a slot's `<Type>`")];
const BIGWORLD_FOLDERS: &[(&str, &str)] =
    &[(COMPONENTS, "`<Components>`"), ("service_defs/", "`services.xml`")];

const COMPONENTS: &str = "component_defs/";
const COMPONENT_LIST: &str = "components.xml";
const PLUGIN_LIST: &str = "plugins.xml";

/// Warns of each `.def` that was never opened, such as an entity's that the list forgets.
pub(crate) fn definitions(files: &mut Files<'_>) {
    let is_bigworld = files.dialect == Dialect::BigWorld;
    let told = if is_bigworld { attached_components(files) } else { HashSet::new() };
    let own_folders = if is_bigworld { BIGWORLD_FOLDERS } else { KBENGINE_FOLDERS };
    for (folder, namer) in COMMON_FOLDERS.iter().chain(own_folders) {
        for path in unopened(files, folder) {
            if told.contains(&path) {
                continue;
            }
            let span = files.whole_file(&path);
            files
                .report
                .warning(span, format!("nothing names `{path}`, so it is not read"))
                .help(format!("name it in {namer}, or delete it"));
        }
    }
}

fn unopened(files: &mut Files<'_>, folder: &str) -> Vec<String> {
    let mut paths = files.folder.contents(folder);
    paths.retain(|path| {
        !path.ends_with('/') && has_extension(path.as_ref(), "def") && !files.was_opened(path)
    });
    paths
}

/// Warns of the components that World of Tanks attaches by `components.xml` and `<ofEntity>`,
/// in an order that is not published. Returns their files.
fn attached_components(files: &mut Files<'_>) -> HashSet<String> {
    let list = files.folder.locate(COMPONENT_LIST);
    let mut listed = HashSet::new();
    if let Some(root) = list.as_ref().and_then(|list| files.glance(list)) {
        for group in root.peek() {
            for entry in group.peek() {
                listed.insert(entry.name.text.clone());
            }
        }
    }
    let mut paths = unopened(files, COMPONENTS);
    paths.retain(|path| {
        listed.contains(stem(path))
            || files.glance(path).is_some_and(|root| root.child("ofEntity").is_some())
    });

    let Some(place) = list.as_ref().or(paths.first()) else { return HashSet::new() };
    let mut fault = format!("xmldef reads neither `{COMPONENT_LIST}` nor `<ofEntity>`");
    if !paths.is_empty() {
        fault += &format!(", so no entity has the members of {}", suggest::some_of(&paths));
    }
    let span = files.whole_file(place);
    files
        .report
        .warning(span, fault)
        .help("the game's ids differ for each entity that gets a component, also from an `extension.xml`")
        .help("to give an entity a component's members, name it in that entity's `<Components>`");
    paths.into_iter().collect()
}

/// Warns of each plugin of KBEngine-Nex that has entities or types.
pub(crate) fn plugins(files: &mut Files<'_>) {
    let mut folders = files.folder.contents("plugins/");
    folders.retain(|path| path.ends_with('/'));
    if folders.is_empty() && files.glance(PLUGIN_LIST).is_some_and(|root| !root.peek().is_empty()) {
        let span = files.whole_file(PLUGIN_LIST);
        let fault = format!("xmldef does not read `{PLUGIN_LIST}`, nor the plugins that it names");
        files.report.warning(span, fault);
    }
    for folder in folders {
        let manifest = format!("{folder}plugin.json");
        let Ok(bytes) = files.folder.read(&manifest) else { continue };
        let parts = plugin_parts(files, &folder, &bytes);
        if parts.is_empty() {
            continue;
        }
        let fault = format!(
            "xmldef does not read the plugin `{}`, so the schema lacks {}",
            folder.trim_end_matches('/'),
            suggest::some_of(&parts)
        );
        let span = files.whole_file(&manifest);
        files
            .report
            .warning(span, fault)
            .help("KBEngine-Nex numbers a plugin's types and entities first, so its ids and digest differ")
            .help("to have them, move them to the start of your own `types.xml` and `entities.xml`");
    }
}

/// The entities and the types that a plugin adds, unless its `manifest` disables it.
fn plugin_parts(files: &mut Files<'_>, folder: &str, manifest: &[u8]) -> Vec<String> {
    // The plugin's files still tell something if its manifest is not JSON.
    let manifest: Value = serde_json::from_str(&xml::decode(manifest).text).unwrap_or_default();
    if manifest["enabled"] == false {
        return Vec::new();
    }
    let mut parts = Vec::new();
    let mut named = HashSet::new();
    for entity in manifest["entities"].as_array().unwrap_or(&Vec::new()) {
        if let Some(name) = entity["name"].as_str() {
            parts.push(name.to_owned());
            named.insert(name.to_owned());
        }
    }
    for path in files.folder.contents(&format!("{folder}entity_defs/")) {
        if !path.ends_with('/') && !named.contains(stem(&path)) {
            parts.push(split(&path).1.into());
        }
    }
    parts
}

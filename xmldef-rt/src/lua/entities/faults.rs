//! Finding the functions of a script whose names are misspelt.

use mlua::{Function, Table, Value};

use super::files::{File, Files};
use crate::descriptor::suggest::closest;

/// What KBEngine and BigWorld call the hooks, and other names that come to mind for them.
const OTHER_NAMES: [(&str, &str); 9] = [
    ("__init__", "created"),
    ("onDestroy", "destroying"),
    ("destroyed", "destroying"),
    ("onClientDeath", "link_lost"),
    ("onClientEnabled", "session_changed"),
    ("onUpdateBegin", "each_tick"),
    ("onTick", "each_tick"),
    ("onEnterTrap", "entered_trigger"),
    ("onLeaveTrap", "left_trigger"),
];

/// The script's own functions, by name.
pub(super) fn functions_of(script: &Table) -> Vec<(String, Function)> {
    let mut functions = Vec::new();
    for (key, value) in script.pairs::<Value, Value>().flatten() {
        if let (Value::String(name), Value::Function(function)) = (key, value) {
            functions.push((name.to_string_lossy(), function));
        }
    }
    functions.sort_by(|first, second| first.0.cmp(&second.0));
    functions
}

/// The file and the line at which a function starts.
pub(super) fn place_of(function: &Function, file: &File) -> String {
    let info = function.info();
    let source = info.source.as_deref().and_then(|source| source.strip_prefix('@'));
    match (source, info.line_defined) {
        (Some(source), Some(line)) => format!("{source}:{line}"),
        _ => file.end(),
    }
}

/// The hook that a function called `name` was meant to be, unless some script calls it as a helper.
pub(super) fn meant_hook(
    name: &str,
    hooks: &[&'static str],
    files: &Files,
) -> Option<&'static str> {
    if hooks.contains(&name) {
        return None;
    }
    let bare_name = bare(name);
    let bare_hooks = Vec::from_iter(hooks.iter().map(|hook| bare(hook)));
    let nearest = closest(
        bare_name.strip_prefix("on").unwrap_or(&bare_name),
        bare_hooks.iter().map(String::as_str),
    );
    let hook = match OTHER_NAMES.iter().find(|(other, _)| bare(other) == bare_name) {
        Some((_, hook)) => hooks.iter().find(|known| *known == hook)?,
        None => hooks.iter().find(|hook| Some(&*bare(hook)) == nearest)?,
    };
    if is_called(name, files) { None } else { Some(hook) }
}

/// A name with no underscores and no capitals, except for Python's own.
fn bare(name: &str) -> String {
    if name.starts_with("__") { name.into() } else { name.replace('_', "").to_lowercase() }
}

/// Whether any file has `:name` or `.name` other than where it defines that function.
fn is_called(name: &str, files: &Files) -> bool {
    let is_in_name = |character: char| character.is_alphanumeric() || character == '_';
    for source in files.by_key.values().filter_map(|file| file.source.as_deref()) {
        for (start, _) in source.match_indices(name) {
            let after = &source[start + name.len()..];
            let Some(before) = source[..start].strip_suffix([':', '.']) else { continue };
            let is_assigned = after.trim_start().starts_with('=');
            let is_defined = before.trim_end_matches(is_in_name).trim_end().ends_with("function");
            if !after.starts_with(is_in_name) && !is_assigned && !is_defined {
                return true;
            }
        }
    }
    false
}

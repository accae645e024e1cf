//! `<Retired>`: the names whose stored values a schema gives up.

use std::collections::HashMap;

use super::{Definition, Project};
use crate::frontend::entities::markup::Word;
use crate::source::Order;
use crate::source::diagnostic::Report;

/// Reports each entity, property and slot that is both retired and stored.
pub(crate) fn check_project(project: &Project, report: &mut Report) {
    let mut stored_entities = Vec::new();
    for definition in &project.definitions {
        let stored = stored_members(definition, project);
        if !stored.is_empty() && !definition.facts.is_component {
            stored_entities.push(&definition.name);
        }
        check(&definition.retired, &stored, report);
    }
    check(&project.retired, &stored_entities, report);
}

fn stored_members<'a>(definition: &'a Definition, project: &Project) -> Vec<&'a Word> {
    let mut names = Vec::new();
    for property in &definition.properties {
        if property.facts.storage.is_some() {
            names.push(&property.value.name);
        }
    }
    for slot in &definition.slots {
        let held = &project.definitions[slot.component].properties;
        if slot.facts.persistent && held.iter().any(|property| property.facts.storage.is_some()) {
            names.push(&slot.name);
        }
    }
    names
}

/// Reports each of `retired` that is among `stored`, or is no single name.
pub(super) fn check(retired: &[Word], stored: &[&Word], report: &mut Report) {
    let mut declarations = HashMap::new();
    for name in stored {
        declarations.insert(name.text.as_str(), name.span);
    }
    for name in retired {
        if let Some(declaration) = declarations.get(name.text.as_str()) {
            report
                .error(name.span, format!("`{}` is retired, but still stored", name.text))
                .also(*declaration, "declared here")
                .help("remove the `<Retired>` to keep its values, or stop storing it");
        } else if name.text.contains(|letter: char| letter.is_whitespace() || letter == ',') {
            report
                .error(name.span, "`<Retired>` takes one name")
                .help("repeat the tag for each name");
        }
    }
}

/// The names as a descriptor lists them: sorted, and each once.
pub(crate) fn spellings(retired: &[Word]) -> Vec<String> {
    let mut names = Vec::new();
    for name in retired {
        names.push(name.text.clone());
    }
    names.order();
    names.dedup();
    names
}

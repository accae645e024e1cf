//! Warnings for all that the engine would pass over in silence.

use super::{Node, RENAMED_FROM, RETIRED, Word};
use crate::source::diagnostic::{Report, suggest};
use crate::source::xml;

/// Tags that one engine has and the other has under another name.
const COUNTERPARTS: &[(&str, &str)] = &[
    ("Implements", "Interfaces"),
    ("Interfaces", "Implements"),
    ("LoDLevels", "DetailLevels"),
    ("DetailLevels", "LoDLevels"),
    ("Args", "Arg"),
    ("Index", "Indexed"),
    ("Unique", "Index"),
];

/// `misfit` is the file's encoding, if some of its bytes are not valid in it.
pub(crate) fn report_unread(node: &Node, engine: &str, misfit: Option<&str>, report: &mut Report) {
    if node.is_skipped.get() {
        return;
    }
    let (used, stray) = node.texts.split_at(node.texts.len().min(node.is_text_read.get().into()));
    let is_garbled = |word: &&Word| word.text.contains(char::REPLACEMENT_CHARACTER);
    if let Some((word, encoding)) = used.iter().chain([&node.name]).find(is_garbled).zip(misfit) {
        xml::report_misfit(word.span, encoding, report);
    }
    for text in stray {
        report.warning(text.span, format!("{engine} ignores this text"));
    }
    let sought = node.sought.borrow();
    // A tag that is there already, and cannot be there twice, is not what another was meant to be.
    let is_there = |name| node.children.iter().any(|child| child.name.text == name);
    let mut possible = Vec::new();
    for tag in sought.iter() {
        if tag.can_repeat || !is_there(tag.name) {
            possible.push(tag.name);
        }
    }
    for child in &node.children {
        if child.is_read.get() {
            report_unread(child, engine, misfit, report);
            continue;
        }
        let name = &*child.name.text;
        let draft = report.warning(child.span(), format!("{engine} ignores this `<{name}>`"));
        let is_sought = sought.iter().any(|tag| tag.name == name);
        if is_sought && [RENAMED_FROM, RETIRED].contains(&name) {
            draft.help(format!("it holds one name and nothing else, as in <{name}>score</{name}>"));
        } else if is_sought {
            draft.help("only the first of that name counts");
        } else if let Some(meant) = meant_tag(name, &possible) {
            draft.did_you_mean(meant);
        } else {
            draft.help(format!("it has no meaning inside this `<{}>`", node.name.text));
        }
    }
}

fn meant_tag<'a>(name: &str, possible: &[&'a str]) -> Option<&'a str> {
    let counterpart = possible.iter().copied().find(|own| COUNTERPARTS.contains(&(name, own)));
    suggest::closest(name, possible.iter().copied()).or(counterpart)
}

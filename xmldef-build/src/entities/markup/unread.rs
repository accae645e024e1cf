//! Warnings for all that the engine would pass over in silence.

use super::{Node, RETIRED, Word};
use crate::diagnostic::{Report, suggest};
use crate::xml;

/// Tags that one engine has and the other has under another name.
const COUNTERPARTS: &[(&str, &str)] = &[
    ("Implements", "Interfaces"),
    ("Interfaces", "Implements"),
    ("LoDLevels", "DetailLevels"),
    ("DetailLevels", "LoDLevels"),
    ("Args", "Arg"),
];

/// `misfit` is the file's encoding, if some of its bytes are not valid in it.
pub(in crate::entities) fn report_unread(
    node: &Node,
    engine: &str,
    misfit: Option<&str>,
    report: &mut Report,
) {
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
    let wanted = node.wanted.borrow();
    // A tag that is there already, and cannot be there twice, is not what another was meant to be.
    let is_there = |name| node.children.iter().any(|child| child.name.text == name);
    let possible = wanted.iter().filter(|it| it.can_repeat || !is_there(it.name)).map(|it| it.name);
    for child in &node.children {
        if child.is_read.get() {
            report_unread(child, engine, misfit, report);
            continue;
        }
        let name = &*child.name.text;
        let draft = report.warning(child.span(), format!("{engine} ignores this `<{name}>`"));
        let counterpart = || possible.clone().find(|own| COUNTERPARTS.contains(&(name, own)));
        if name == RETIRED && wanted.iter().any(|tag| tag.name == name) {
            draft.help("it holds one name and nothing else, as in <Retired>score</Retired>");
        } else if wanted.iter().any(|tag| tag.name == name) {
            draft.help("only the first of that name counts");
        } else if let Some(meant) = suggest::closest(name, possible.clone()).or_else(counterpart) {
            draft.did_you_mean(meant);
        } else {
            draft.help(format!("it has no meaning inside this `<{}>`", node.name.text));
        }
    }
}

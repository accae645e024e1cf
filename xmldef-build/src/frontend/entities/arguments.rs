//! `<Arg name="uid">`, which is our own attribute.

use super::markup::Word;
use super::model::Item;
use super::names::{self, Names};
use crate::source::diagnostic::Report;

/// Gives arguments the names in `labels`, each of which comes with its argument's position.
///
/// The engines ignore the attribute, so it may hold any remark, and is never an error.
pub(crate) fn name(arguments: &mut [Item], labels: &[(usize, &Word)], report: &mut Report) {
    if labels.is_empty() {
        return;
    }
    let mut names = Names::default();
    for argument in &*arguments {
        names.invent(&argument.name.text);
    }
    for &(position, label) in labels {
        let argument = &mut arguments[position];
        let name = label.text.trim();
        if name == argument.name.text {
            continue;
        }
        let obstacle = if !names::is_identifier(name) {
            "is not a name of ASCII letters, digits and `_`"
        } else if names.is_taken(name) {
            "is another argument's name"
        } else {
            let word = Word { text: names.invent(name), ..label.clone() };
            argument.facts.hashed_as = Some(std::mem::replace(&mut argument.name, word).text);
            continue;
        };
        let fault = format!("`{name}` {obstacle}, so this one is called `{}`", argument.name.text);
        report.warning(label.span, fault);
    }
}

//! What both loaders say in the same words.

use std::fmt::Display;

use super::dialect;
use super::files::Files;
use super::markup::{Node, Word};
use super::numbers::leading_float;
use crate::source::diagnostic::{Draft, suggest};

impl Files<'_> {
    /// Warns that the engine takes `word` for `meaning`, which is not what it seems to say.
    pub fn misread(&mut self, word: &Word, meaning: impl Display) -> &mut Draft {
        let engine = dialect::name(self.dialect);
        self.report.warning(word.span, format!("{engine} reads `{}` as {meaning}", word.text))
    }

    /// The finite number that the engine makes of `word`, with a warning if it is not all of it.
    pub fn number(&mut self, word: &Word) -> f32 {
        let (number, is_whole) = leading_float(&word.text).unwrap_or_default();
        if !is_whole {
            self.misread(word, number);
        }
        (number as f32).clamp(f32::MIN, f32::MAX)
    }

    pub fn no_entity(&mut self, list: &Node) {
        self.report.error(list.span(), "this lists no entity");
    }

    /// Warns of a tag such as `<Persistent/>`, which looks as if it said yes.
    pub fn no_value(&mut self, node: &Node) {
        let engine = dialect::name(self.dialect);
        let fault = format!("{engine} ignores a `<{}>` that has no value", node.name.text);
        self.report.warning(node.span(), fault);
    }

    /// Warns of a `tag` that only a stored property can use.
    pub fn not_stored(&mut self, property: &Word, tag: &str) {
        let fault =
            format!("`{}` is not persistent, so its `<{tag}>` has no effect", property.text);
        self.report.warning(property.span, fault);
    }

    pub fn no_type(&mut self, node: &Node) {
        self.report.error(node.span(), format!("this `<{}>` names no type", node.name.text));
    }

    pub fn unknown_flags(&mut self, word: &Word, known: &[&str]) {
        let fault = format!("`{}` is not a name of flags", word.text);
        self.report.error(word.span, fault).expected(&word.text, known);
    }

    /// Without `advice`, it offers this engine's word for a `foreign` name, or a `known` one.
    pub fn unknown_type<'k>(
        &mut self,
        name: &Word,
        advice: Option<&str>,
        foreign: &[(&str, &'k str)],
        known: &dyn Fn() -> Vec<&'k str>,
    ) {
        let own = foreign.iter().find(|(foreign, _)| *foreign == name.text).map(|(_, own)| *own);
        let meant = if own.is_none() && self.report.wants_hint() {
            suggest::closest(&name.text, known())
        } else {
            own
        };
        let draft = self.report.error(name.span, format!("cannot find the type `{}`", name.text));
        if self.module_types.contains(&name.text) {
            draft.label("a module declares it, and a `.def` file cannot name a module's type");
            draft.help("move this entity into a module, as an `<entity>`");
        } else if let Some(advice) = advice {
            draft.help(advice);
        } else if let Some(meant) = meant {
            draft.did_you_mean(meant);
        }
    }
}

//! `<Durable/>`, which is our own tag.

use xmldef_descriptor::{EntityMethod, Side};

use super::files::Files;
use super::markup::Node;

impl Files<'_> {
    /// Reads the tag of the method at `node`, whose side and exposure `facts` has already.
    pub fn durability(&mut self, node: &Node, facts: &mut EntityMethod, has_returns: bool) {
        let Some(tag) = node.child("Durable") else { return };
        if let Some(word) = tag.text() {
            if word.text.eq_ignore_ascii_case("false") {
                return;
            }
            if !word.text.eq_ignore_ascii_case("true") {
                let fault = format!("`<Durable>` is empty, `true` or `false`, not `{}`", word.text);
                self.report.error(word.span, fault);
                return;
            }
        }
        let fault = if facts.side != Side::Base {
            "only a base method can be durable"
        } else if facts.exposure.is_some() {
            "a durable method cannot be `<Exposed>`"
        } else if has_returns {
            "a durable method cannot have `<ReturnValues>`"
        } else {
            facts.is_durable = true;
            return;
        };
        self.report.error(tag.span(), fault);
    }
}

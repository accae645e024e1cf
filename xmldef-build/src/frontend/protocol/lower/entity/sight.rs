//! `<volatile>` and `<detail>`: what other clients see of an entity, and from how far.

use xmldef_descriptor::DetailLevel;

use crate::source::diagnostic::Report;
use crate::source::limits::MAX_DETAIL_LEVELS;
use crate::source::xml::{Attribute, Element};

/// The detail levels that a property can name. One with an error has no level.
#[derive(Clone, Default)]
pub(super) struct Details<'a>(Vec<(&'a Attribute, Option<DetailLevel>)>);

/// How far others see the position, yaw, pitch and roll change, if `entity` says so.
pub(super) fn volatile(entity: &Element, report: &mut Report) -> Option<[Option<f32>; 4]> {
    let mut elements = entity.children_named("volatile");
    let first = elements.next()?;
    if let Some(second) = elements.next() {
        report
            .error(second.span, "an entity can have only one `<volatile>`")
            .also(first.span, "the first one");
    }
    let parts = ["position", "yaw", "pitch", "roll"];
    Some(parts.map(|part| first.flag(part, report).then_some(f32::MAX)))
}

impl<'a> Details<'a> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Adds those that `entity` declares, until there are too many.
    pub fn add(&mut self, entity: &'a Element, report: &mut Report) {
        for element in entity.children_named("detail") {
            let Some(name) =
                element.attribute("name").filter(|name| name.identifier(report).is_some())
            else {
                continue;
            };
            let level = level(element, report);
            if let Some((first, _)) = self.0.iter().find(|(known, _)| known.text() == name.text()) {
                report
                    .error(name.span, format!("duplicate detail name `{}`", name.text()))
                    .label("declared again here")
                    .also(first.span, "first declared here");
            } else if self.len() <= MAX_DETAIL_LEVELS {
                self.0.push((name, level));
            }
        }
    }

    /// The level that a property's `detail` names. If `is_partial`, a missing one proves nothing.
    pub fn find(
        &self,
        name: &Attribute,
        is_partial: bool,
        report: &mut Report,
    ) -> Option<DetailLevel> {
        if let Some((_, level)) = self.0.iter().find(|(known, _)| known.text() == name.text()) {
            return *level;
        }
        if !is_partial && self.len() <= MAX_DETAIL_LEVELS {
            let mut known = Vec::new();
            for (declared, _) in &self.0 {
                known.push(declared.text());
            }
            let draft =
                report.error(name.span, format!("cannot find the detail level `{}`", name.text()));
            if known.is_empty() {
                draft.help(format!("declare it: <detail name=\"{}\" radius=\"10\"/>", name.text()));
            } else {
                draft.expected(name.text(), &known);
            }
        }
        None
    }
}

fn level(element: &Element, report: &mut Report) -> Option<DetailLevel> {
    let radius = distance(element.attribute("radius")?, report);
    let hysteresis =
        element.attribute("hysteresis").map_or(Some(0.0), |given| distance(given, report));
    Some(DetailLevel { radius: radius?, hysteresis: hysteresis? })
}

fn distance(attribute: &Attribute, report: &mut Report) -> Option<f32> {
    let text = attribute.text();
    let distance = text.parse().ok().filter(|number: &f32| number.is_finite() && *number >= 0.0);
    if distance.is_none() {
        let fault =
            format!("`{}` must be a number that is not negative, not `{text}`", attribute.name);
        report.error(attribute.span, fault);
    }
    distance
}

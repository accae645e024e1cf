//! Which entities are stored, and the rule that only those have durable methods.
//!
//! Both hold in modules and in `.def` files alike.

use xmldef_descriptor::Entity;
use xmldef_descriptor::by_name::ByName;

use crate::source::Span;
use crate::source::diagnostic::Report;

/// Reports each entity that has a durable method and stores nothing. `spans` has the place of each definition.
pub(super) fn check_receivers(definitions: &[Entity], spans: &[Span], report: &mut Report) {
    // After an error, an entity may lack the very property that would be stored.
    if report.error_count() > 0 {
        return;
    }
    let by_name = ByName::new(definitions, |entity| &entity.name);
    for (entity, span) in definitions.iter().zip(spans) {
        let mut durable = durable_method(entity);
        for slot in &entity.slots {
            if let Some(component) = by_name.get(&slot.component) {
                durable = durable.or(durable_method(component));
            }
        }
        if let Some(method) = durable
            && !is_stored(entity, &by_name)
            && !entity.is_component
        {
            let fault =
                format!("`{}` has the durable method `{method}`, but is not stored", entity.name);
            report
                .error(*span, fault)
                .help("a crash would lose the call's effect; make a property persistent");
        }
    }
}

/// Whether `entity` has a persistent property, of its own or of a component in a persistent slot.
pub(super) fn is_stored(entity: &Entity, all: &ByName<'_, Entity>) -> bool {
    has_stored_property(entity)
        || entity.slots.iter().any(|slot| {
            slot.persistent && all.get(&slot.component).is_some_and(has_stored_property)
        })
}

fn durable_method(entity: &Entity) -> Option<&str> {
    entity.methods.iter().find(|method| method.is_durable).map(|method| &*method.name)
}

fn has_stored_property(entity: &Entity) -> bool {
    entity.properties.iter().any(|property| property.storage.is_some())
}

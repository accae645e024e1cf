//! The rule for durable methods that holds in modules and in `.def` files alike.

use std::collections::HashMap;

use xmldef_descriptor::Entity;

use crate::source::Span;
use crate::source::diagnostic::Report;

/// Reports each entity that has a durable method and stores nothing. `spans` has the place of each definition.
pub(super) fn check_receivers(definitions: &[Entity], spans: &[Span], report: &mut Report) {
    // After an error, an entity may lack the very property that would be stored.
    if report.error_count() > 0 {
        return;
    }
    let by_name: HashMap<_, _> = definitions.iter().map(|entity| (&entity.name, entity)).collect();
    for (entity, span) in definitions.iter().zip(spans) {
        let mut durable = durable_method(entity);
        let mut is_stored = has_stored_property(entity);
        for slot in &entity.slots {
            let Some(component) = by_name.get(&slot.component) else { continue };
            durable = durable.or(durable_method(component));
            is_stored |= slot.persistent && has_stored_property(component);
        }
        if let Some(method) = durable
            && !is_stored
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

fn durable_method(entity: &Entity) -> Option<&str> {
    entity.methods.iter().find(|method| method.is_durable).map(|method| &*method.name)
}

fn has_stored_property(entity: &Entity) -> bool {
    entity.properties.iter().any(|property| property.storage.is_some())
}

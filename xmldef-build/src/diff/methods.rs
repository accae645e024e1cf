//! Rules for an entity's method that both versions have.

use std::collections::HashMap;

use xmldef_descriptor::{Entity, EntityMethod, Exposure};

use super::access::callers_on;
use super::{Diff, Hurt};

/// A method in the old or in the new schema.
#[derive(Clone, Copy)]
pub(super) struct MethodVersion<'a> {
    pub method: &'a EntityMethod,
    /// The entity that has it, or that has its component.
    pub owner: &'a Entity,
}

/// The methods of one entity or component, to find the counterpart of another version's.
pub(crate) struct MethodsByName<'a> {
    methods: &'a [EntityMethod],
    /// By side, and then by name.
    positions: [HashMap<&'a str, usize>; 3],
}

impl<'a> MethodsByName<'a> {
    pub fn new(entity: &'a Entity) -> Self {
        let mut positions = [HashMap::new(), HashMap::new(), HashMap::new()];
        for (position, method) in entity.methods.iter().enumerate() {
            positions[method.side as usize].insert(method.name.as_str(), position);
        }
        Self { methods: &entity.methods, positions }
    }

    /// The method that has the side and the name of `other`.
    pub fn get(&self, other: &EntityMethod) -> Option<&'a EntityMethod> {
        Some(&self.methods[*self.positions[other.side as usize].get(other.name.as_str())?])
    }
}

impl MethodVersion<'_> {
    /// An engine's `ReturnValues` reach no client, and so are none.
    fn response(self) -> Option<u32> {
        self.method.returns_type_id.filter(|_| self.owner.answers(self.method))
    }
}

impl Diff<'_> {
    pub(super) fn method(
        &mut self,
        place: &str,
        old: MethodVersion<'_>,
        new: MethodVersion<'_>,
        hurts: Hurt,
    ) {
        if self.has_fewer_callers(old, new) {
            let message = "some clients that could call it no longer can";
            self.report("METHOD_HIDDEN", place, message, hurts);
        }
        self.rate(place, old.method, new.method, hurts);
        self.arguments(place, old.method, new.method, hurts);
        self.answer(place, old, new, hurts);
        self.durability(place, old.method, new.method);
    }

    fn has_fewer_callers(&self, old: MethodVersion<'_>, new: MethodVersion<'_>) -> bool {
        if !self.is_old_for_clients() {
            return callers_on(new.owner, new.method) < callers_on(old.owner, old.method);
        }
        // A client profile does not say whom the server lets call, but only whom an engine would.
        if new.owner.is_native {
            return old.method.exposure.is_some() && new.method.exposure.is_none();
        }
        engine_reach(new.method.exposure) < engine_reach(old.method.exposure)
    }

    fn rate(&mut self, place: &str, old: &EntityMethod, new: &EntityMethod, hurts: Hurt) {
        // A client profile does not say what the rate was.
        if self.is_old_for_clients() || old.exposure.is_none() {
            return;
        }
        if let Some(rate) = new.per_second
            && old.per_second.is_none_or(|earlier| rate < earlier)
        {
            let message = format!("it now has perSecond=\"{rate}\"");
            self.report("METHOD_RATE_TIGHTENED", place, message, hurts);
        }
    }

    fn arguments(&mut self, place: &str, old: &EntityMethod, new: &EntityMethod, hurts: Hurt) {
        let before = self.old.structure(old.arguments_type_id);
        let after = self.new.structure(new.arguments_type_id);
        if old.takes_request != new.takes_request {
            let message = if new.takes_request {
                format!("it now takes `{}` as its request", after.ty.full_name)
            } else {
                "it now has fields of its own".into()
            };
            self.report("METHOD_REQUEST_CHANGED", place, message, Hurt::SourceCode);
        }
        if old.takes_request && new.takes_request {
            self.pair_bodies(old.arguments_type_id, new.arguments_type_id, hurts);
        } else {
            self.structs(place, before, after, hurts);
        }
    }

    fn answer(&mut self, place: &str, old: MethodVersion<'_>, new: MethodVersion<'_>, hurts: Hurt) {
        match (old.response(), new.response()) {
            (None, None) => {}
            (None, Some(_)) => {
                let message = "it now has a response, which old callers do not ask for";
                self.report("METHOD_RESPONSE_CHANGED", place, message, Hurt::SourceCode);
            }
            (Some(_), None) => {
                let message = "it no longer has the response that old callers wait for";
                self.report("METHOD_RESPONSE_CHANGED", place, message, hurts);
            }
            (Some(before), Some(after)) => {
                self.pair_bodies(before, after, hurts);
                let old_error = old.method.error_type_id;
                let new_error = new.method.error_type_id;
                self.declared_error("METHOD_ERROR_CHANGED", place, old_error, new_error, hurts);
            }
        }
    }
}

fn engine_reach(exposure: Option<Exposure>) -> u8 {
    match exposure {
        None => 0,
        Some(Exposure::AllClients) => 2,
        Some(_) => 1,
    }
}

//! How a turn's durable calls become rows of the next checkpoint. `core/durable.rs` delivers them.

use super::job::{Request, RowKey};
use super::ledger::UnfoundCall;
use super::registry::Registry;
use crate::entity::world::{CallHost, Callee, DurableCall, Failure, Fate, OutgoingCall, RowName};
use crate::entity::{EntityId, World};
use crate::store::RowId;
use crate::store::hosting::{CallState, RowAddress, StoredCall};

impl World {
    /// Calls the base method at `position` of the entity in `row` as a durable one is called: at the end
    /// of the turn, or by a stored call. If a method that is not durable fails, that is only logged.
    pub(super) fn send_to_row(&self, row: RowKey, position: usize, arguments: Vec<u8>) {
        self.ask_node(Request::Touch(row));
        self.post_durable(row.kind, Callee::Row(row.id.0), position, arguments);
    }

    pub(super) fn address_of(&self, row: RowKey) -> RowAddress {
        RowAddress { entity: self.model().types[row.kind].name().into(), row: row.id }
    }

    /// The row at `address`, unless this release has no such entity.
    pub(super) fn row_at(&self, address: &RowAddress) -> Option<RowKey> {
        Some(RowKey { kind: self.model().position_of(&address.entity)?, id: address.row })
    }

    /// `call` as the table has it, with `receiver_row` for the row of its receiver.
    fn to_stored(&self, call: DurableCall, receiver_row: i64) -> StoredCall {
        StoredCall {
            receiver: self.address_of(RowKey { kind: call.kind, id: RowId(receiver_row) }),
            sender: sender_row(&call).map(|row| self.address_of(row)),
            method: self.model().types[call.kind].methods[call.position].name.clone(),
            arguments: call.arguments,
            state: CallState::Call,
        }
    }
}

impl Registry {
    /// Stores the news that `call` has failed, for its sender or else for the operator.
    pub fn store_failure(&mut self, world: &World, call: StoredCall, failure: Failure) {
        let StoredCall { receiver, sender, method, arguments, .. } = call;
        let what = format!(
            "a call of `{}.{method}` to row {} has failed: {}",
            receiver.entity, receiver.row, failure.reason
        );
        if let Some(sender) = sender {
            tracing::info!("{what}");
            let row = world.row_at(&sender);
            let state = CallState::Failed { error: failure.error };
            let news =
                StoredCall { receiver: sender, sender: Some(receiver), method, arguments, state };
            self.ledger.add(news, row, row);
        } else if is_plain_method(world, &receiver, &method) {
            tracing::error!(
                "{what}. What its caller has stored stands; to move that, mark it durable"
            );
        } else {
            tracing::error!("{what}. It has no stored sender, so it stays as a dead call");
            let dead =
                StoredCall { receiver, sender: None, method, arguments, state: CallState::Dead };
            self.ledger.add(dead, None, None);
        }
    }

    /// Until its receiver's row is known the call is stored as a failure, which is what a crash makes of it.
    fn store_unfound(&mut self, world: &World, entity: EntityId, call: DurableCall) {
        let mut token = None;
        if let Some(sender) = sender_row(&call) {
            // No row has a number below 0.
            let number = -self.unique_id().cast_signed();
            let stored = world.to_stored(call.clone(), number);
            let news = StoredCall {
                receiver: world.address_of(sender),
                sender: Some(stored.receiver),
                state: CallState::Failed { error: None },
                ..stored
            };
            self.ledger.add(news, Some(sender), Some(sender));
            token = Some(number);
        }
        self.ledger.unfound.push(UnfoundCall { entity, call, token });
    }
}

impl CallHost for Registry {
    fn row_name(&self, entity: EntityId) -> Option<RowName> {
        let row = self.row_of(entity).or_else(|| self.in_transit.row(entity))?;
        Some(RowName { kind: row.kind, number: row.id.0 })
    }

    fn ready_receiver(&self, row: RowName) -> Option<EntityId> {
        let row = RowKey::from(row);
        self.live(row).filter(|_| !self.ledger.may_hold_calls(row))
    }

    fn store_call(&mut self, world: &World, outgoing: OutgoingCall) {
        let OutgoingCall { call, fate, ticket } = outgoing;
        if let Some(ticket) = ticket {
            self.ledger.hold(ticket);
        }
        match fate {
            Fate::Waiting(row) => {
                let author = sender_row(&call);
                self.ledger.add(world.to_stored(call, row.number), Some(row.into()), author);
            }
            Fate::Unfound(entity) => self.store_unfound(world, entity, call),
            Fate::Failed(failure) => {
                let receiver_row = call.row().unwrap_or(0).max(0);
                self.store_failure(world, world.to_stored(call, receiver_row), failure);
            }
        }
    }
}

impl From<RowName> for RowKey {
    fn from(row: RowName) -> Self {
        Self { kind: row.kind, id: RowId(row.number) }
    }
}

fn sender_row(call: &DurableCall) -> Option<RowKey> {
    call.sender?.row.map(RowKey::from)
}

fn is_plain_method(world: &World, receiver: &RowAddress, method: &str) -> bool {
    let Some(row) = world.row_at(receiver) else { return false };
    let entity_type = &world.model().types[row.kind];
    entity_type.method(method).is_some_and(|position| !entity_type.methods[position].is_durable)
}

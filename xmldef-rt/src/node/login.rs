//! Attaching a peer to its entity.

use super::core::{Core, Errand};
use super::error::{NodeError, NodeErrorKind, Result};
use super::handle::Node;
use super::job::{Job, Outcome, Reply, Request, RowKey, Target};
use super::registry::Registry;
use super::rules::{key_target, row_key};
use crate::base::RowRef;
use crate::entity::{Entity, EntityId, EntityValues, Ref, Replicated, World};
use crate::message::Member;
use crate::message::member::Variants;
use crate::tokio::Peer;

/// How often a login starts again, when another takes or ends its entity at the same moment.
const ATTEMPTS: usize = 4;

impl Node {
    /// Logs `peer` in as the stored entity that has this value of a unique property.
    ///
    /// If that has a session, the peer takes it over, and gets the entity that the session has now.
    /// The id of that is returned. The peer is [authenticated](Peer::authenticate) as the entity's row,
    /// unless it has an identity already.
    pub async fn attach<E: Entity + Replicated>(
        &self,
        peer: &Peer,
        key: E::Property,
    ) -> Result<EntityId> {
        self.attach_target(peer, key_target::<E>(&key)).await
    }

    /// Logs `peer` in as the stored entity in `row`, as [`attach`](Self::attach) does for a key.
    pub async fn attach_row<E: Entity + Replicated>(
        &self,
        peer: &Peer,
        row: RowRef<E>,
    ) -> Result<EntityId> {
        self.attach_target(peer, Target::Row(row_key(row))).await
    }

    /// [Attaches](Self::attach) `peer`, and first creates the entity from `values` and `key` if there is none.
    pub async fn attach_or_create<E: Entity + Replicated>(
        &self,
        peer: &Peer,
        key: E::Property,
        values: E,
    ) -> Result<EntityId> {
        let values = self.values_with_key(values, &key)?;
        self.attach_or_create_target(peer, key_target::<E>(&key), values).await
    }

    pub(super) fn values_with_key<E: Entity>(
        &self,
        mut values: E,
        key: &E::Property,
    ) -> Result<EntityValues> {
        values.read(key.position(), &key.encode_to_vec()).map_err(NodeError::invalid)?;
        let model = self.shared.model.clone();
        Ok(EntityValues { model, kind: E::KIND, values: Box::new(values) })
    }

    /// Creates a stored entity, and waits until that is durable.
    pub(super) async fn create_row(&self, values: EntityValues) -> Result<RowKey> {
        self.ask(|core, reply| {
            let job = Job::Handler(Box::new(|world, id| Outcome::of(row_of(world, id))), reply);
            core.request(Request::Create(values, job));
        })
        .await
    }

    pub(super) async fn attach_or_create_target(
        &self,
        peer: &Peer,
        target: Target,
        values: EntityValues,
    ) -> Result<EntityId> {
        match self.attach_target(peer, target.clone()).await {
            Err(error) if error.kind() == NodeErrorKind::NotFound => {}
            outcome => return outcome,
        }
        match self.create_row(values).await {
            Ok(_) => self.attach_target(peer, target).await,
            // Another login may have created it first. If not, another unique value is taken.
            Err(taken) if taken.kind() == NodeErrorKind::Taken => {
                match self.attach_target(peer, target).await {
                    Err(error) if error.kind() == NodeErrorKind::NotFound => Err(taken),
                    outcome => outcome,
                }
            }
            Err(error) => Err(error),
        }
    }

    /// Logs `peer` in as an entity that `create` makes, and that is not stored. It ends with its session.
    pub async fn attach_guest<E: Entity + Replicated>(
        &self,
        peer: &Peer,
        create: impl FnOnce(&mut World) -> Ref<E> + Send + 'static,
    ) -> Result<EntityId> {
        let peer = peer.clone();
        self.ask(move |core, reply| match core.world.turn(create) {
            Ok(entity) => {
                if !core.attach(&peer, entity.id(), answer(reply)) {
                    core.world.destroy(entity);
                }
            }
            Err(undone) => _ = reply.send(Err(undone.into())),
        })
        .await
    }

    pub(super) async fn attach_target(&self, peer: &Peer, target: Target) -> Result<EntityId> {
        let mut outcome: Result<EntityId> = Err(NodeError::stopped());
        for _ in 0..ATTEMPTS {
            let target = target.clone();
            let entity = self.locate(target).await?;
            let peer = peer.clone();
            let attach = move |core: &mut Core, reply| {
                if core.is_clustered {
                    core.errands.push(Errand::Attach(peer, entity, reply));
                } else {
                    core.attach(&peer, entity, answer(reply));
                }
            };
            outcome = self.ask(attach).await;
            let is_put_away_meanwhile =
                matches!(&outcome, Err(error) if error.kind() == NodeErrorKind::NotFound);
            if !is_put_away_meanwhile {
                break;
            }
        }
        outcome
    }

    /// The id of a stored entity, which is loaded unless it is live on some node.
    pub(super) async fn locate(&self, target: Target) -> Result<EntityId> {
        self.ask(|core, reply| {
            core.request(Request::Checkout(target, Job::Locate(Box::new(answer(reply)))));
        })
        .await
    }
}

fn answer(reply: Reply) -> impl FnOnce(Result<EntityId>) + Send {
    |outcome| _ = reply.send(Ok(Box::new(outcome)))
}

pub(super) fn row_of(world: &World, entity: EntityId) -> Result<RowKey> {
    Registry::of(world).row_of(entity).ok_or_else(|| NodeError::not_found("such stored entity"))
}

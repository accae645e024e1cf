//! The handle through which handlers reach the world.

use std::any::type_name_of_val;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::{mpsc, oneshot, watch};

use super::cluster::OtherNodes;
use super::core::{Core, Directory, Step, WaitingRoom};
use super::error::{NodeError, NodeErrorKind, Result};
use super::health::{Health, Pulse};
use super::job::{Boxed, Job, Outcome, Reply, Request, Target, Value};
use super::links::Links;
use super::rules::{key_target, row_key};
use super::settings::NodeSettings;
use super::task::Control;
use crate::base::RowRef;
use crate::entity::schema::Model;
use crate::entity::{ClientId, Definition, Entity, EntityId, Ref, World};
use crate::store::{Query, Store};
use crate::tokio::claims::UnstartedRoute;
use crate::tokio::throttle::{Cost, count_fan_out};
use crate::tokio::{Peer, Router};

/// A running game: its world, its tick, its clients and its database. See [the module](super) for an example.
///
/// It is cheap to clone. Each closure that it is given runs as one [turn](World::turn), which is undone
/// if the closure returns an `Err`. If the turn changes what is stored, the future ends once that is
/// durable, though not for a pose or a space alone. Dropping the future takes nothing back.
///
/// While the game is paused for an outage, 16,384 closures may wait. The others fail as `Unavailable`.
#[derive(Clone)]
pub struct Node {
    pub(super) shared: Arc<Shared>,
}

/// Shuts one of the node's servers down, with so much grace for its requests.
pub(super) type Shutdown = Box<dyn FnOnce(Duration) -> Boxed<()> + Send>;

pub(super) struct Shared {
    pub inputs: mpsc::UnboundedSender<Step>,
    pub controls: mpsc::UnboundedSender<Control>,
    pub ended: watch::Receiver<Option<Result>>,
    pub model: Arc<Model>,
    pub descriptor: &'static [u8],
    #[cfg(feature = "lua")]
    pub scripts: Option<crate::lua::LoadedScripts>,
    pub store: Store,
    pub settings: NodeSettings,
    pub directory: Directory,
    pub waiting_room: WaitingRoom,
    /// The gateway's.
    pub router: Router,
    pub servers: Mutex<Vec<Shutdown>>,
    pub pulse: Pulse,
    pub links: Links,
    pub other_nodes: Option<Arc<dyn OtherNodes>>,
    /// In a cluster, what takes the requests of the clients that connect to this node.
    #[cfg(feature = "cluster")]
    pub relay: Option<crate::tokio::relay::Relay>,
    /// Closes when the last handle is dropped.
    #[cfg(feature = "prometheus")]
    pub handles: watch::Sender<()>,
}

impl Node {
    pub(super) fn new(shared: Shared) -> Self {
        Self { shared: Arc::new(shared) }
    }

    /// Runs `work` on the world.
    pub async fn turn<T: Send + 'static, Error: From<NodeError> + Send + 'static>(
        &self,
        work: impl FnOnce(&mut World) -> std::result::Result<T, Error> + Send + 'static,
    ) -> std::result::Result<T, Error> {
        self.ask(|core, reply| {
            _ = core.run_handler(|world| Ok(Outcome::of(timed(world, work))), reply, true)
        })
        .await
    }

    /// Gives `look` the world as it is between two turns.
    pub async fn read<T: Send + 'static>(
        &self,
        look: impl FnOnce(&World) -> T + Send + 'static,
    ) -> Result<T> {
        let name = type_name_of_val(&look);
        self.turn(|world| Ok(world.timed(name, |world| look(world)))).await
    }

    /// Runs `work` on the entity that `peer` has, which must be an `E`. Its time is charged to the peer.
    pub async fn with_entity<
        E: Entity,
        T: Send + 'static,
        Error: From<NodeError> + Send + 'static,
    >(
        &self,
        peer: &Peer,
        work: impl FnOnce(&mut World, Ref<E>) -> std::result::Result<T, Error> + Send + 'static,
    ) -> std::result::Result<T, Error> {
        let turn = |world: &mut World, entity| Outcome::of(timed_on(world, entity, work));
        self.ask(own_turn(peer, turn, true)).await
    }

    /// Runs `work` as [`with_entity`](Self::with_entity) does, for a `send`, which has nobody to answer.
    ///
    /// It ends once the turn has run, durable or not. If the peer has no `E`, it does nothing.
    pub async fn post<E: Entity>(
        &self,
        peer: &Peer,
        work: impl FnOnce(&mut World, Ref<E>) + Send + 'static,
    ) {
        let turn = |world: &mut World, entity| {
            timed_on(world, entity, work);
            Outcome::of(Result::Ok(()))
        };
        let _: Result = self.ask(own_turn(peer, turn, false)).await;
    }

    /// Runs `work` on the stored entity that has this value of a unique property, live or loaded.
    pub async fn checkout<E: Entity, T: Send + 'static, Error: From<NodeError> + Send + 'static>(
        &self,
        key: E::Property,
        work: impl FnOnce(&mut World, Ref<E>) -> std::result::Result<T, Error> + Send + 'static,
    ) -> std::result::Result<T, Error> {
        let target = key_target::<E>(&key);
        self.ask(|core, reply| core.request(Request::Checkout(target, handler(work, reply)))).await
    }

    /// Runs `work` on the stored entity in `row`, live or loaded.
    pub async fn checkout_row<
        E: Entity,
        T: Send + 'static,
        Error: From<NodeError> + Send + 'static,
    >(
        &self,
        row: RowRef<E>,
        work: impl FnOnce(&mut World, Ref<E>) -> std::result::Result<T, Error> + Send + 'static,
    ) -> std::result::Result<T, Error> {
        let target = Target::Row(row_key(row));
        self.ask(|core, reply| core.request(Request::Checkout(target, handler(work, reply)))).await
    }

    /// Creates a stored entity and runs `work` on it, in one turn: see [`World::create_stored`].
    pub async fn create<E: Entity, T: Send + 'static, Error: From<NodeError> + Send + 'static>(
        &self,
        values: E,
        work: impl FnOnce(&mut World, Ref<E>) -> std::result::Result<T, Error> + Send + 'static,
    ) -> std::result::Result<T, Error> {
        self.ask(|core, reply| {
            core.request(Request::Create(core.world.untyped_values(values), handler(work, reply)));
        })
        .await
    }

    /// Gives a unique property a new `value` and runs `work`, in one turn: see [`World::set_unique`].
    pub async fn set_unique<
        E: Definition,
        T: Send + 'static,
        Error: From<NodeError> + Send + 'static,
    >(
        &self,
        entity: Ref<E>,
        value: E::Property,
        work: impl FnOnce(&mut World) -> std::result::Result<T, Error> + Send + 'static,
    ) -> std::result::Result<T, Error> {
        self.ask(move |core, reply| {
            let turn = |world: &mut World, id| {
                let sender = world.sender_for(id);
                world.on_behalf_of(sender, |world| Outcome::of(timed(world, work)))
            };
            let job = Job::Handler(Box::new(turn), reply);
            core.request(core.world.unique_request(entity, &value, job));
        })
        .await
    }

    /// Starts a [query](Query) on the stored entities of the type `E`. None is checked out.
    ///
    /// It sees the last checkpoint that was taken. To see all that has happened so far, first wait
    /// until that is [durable](Self::durable).
    pub fn query<E: Entity>(&self) -> Query<E> {
        self.shared.store.query()
    }

    /// Waits until all that has happened so far is in the database.
    pub async fn durable(&self) -> Result {
        self.send(|core, reply| core.when_durable(reply, Box::new(()))).await.map(drop)
    }

    /// The peers that have a session on this node and are connected, in the order of their ids.
    /// [`broadcast`](Self::broadcast) reaches those of all nodes.
    pub fn peers(&self) -> Vec<Peer> {
        self.shared.directory.connected_peers()
    }

    /// Whether the game runs. This answers at once, even while a rule holds the node up.
    pub fn health(&self) -> Health {
        self.shared.pulse.health()
    }

    /// Runs `step` on the node's task, and waits for the `Result` with which a closure answers it.
    pub(super) async fn ask<T: 'static, Error: From<NodeError> + 'static>(
        &self,
        step: impl FnOnce(&mut Core, Reply) + Send + 'static,
    ) -> std::result::Result<T, Error> {
        match self.send(step).await?.downcast::<NodeError>() {
            Ok(error) => Err((*error).into()),
            Err(value) => *value.downcast().expect("the reply is what its closure returned"),
        }
    }

    async fn send(&self, step: impl FnOnce(&mut Core, Reply) + Send + 'static) -> Result<Value> {
        if !self.shared.waiting_room.enter() {
            let reason = "the game is paused, and too many requests wait for it";
            return Err(NodeError::new(NodeErrorKind::Unavailable, reason));
        }
        let (reply, answer) = oneshot::channel();
        let _ = self.shared.inputs.send(Box::new(|core| step(core, reply)));
        answer.await.unwrap_or_else(|_| Err(NodeError::stopped()))
    }
}

fn handler<E: Entity, T: Send + 'static, Error: Send + 'static>(
    work: impl FnOnce(&mut World, Ref<E>) -> std::result::Result<T, Error> + Send + 'static,
    reply: Reply,
) -> Job {
    Job::Handler(Box::new(|world, id| Outcome::of(timed_on(world, Ref::new(id, 0), work))), reply)
}

/// Runs a handler's closure under its own name, which the warning of a slow tick gives.
fn timed<T>(world: &mut World, work: impl FnOnce(&mut World) -> T) -> T {
    world.timed(type_name_of_val(&work), work)
}

fn timed_on<E, T>(
    world: &mut World,
    entity: Ref<E>,
    work: impl FnOnce(&mut World, Ref<E>) -> T,
) -> T {
    let name = type_name_of_val(&work);
    let sender = world.sender_for(entity.id());
    world.on_behalf_of(sender, |world| world.timed(name, |world| work(world, entity)))
}

/// The step that runs `work` on the entity of `peer`, at that peer's cost.
fn own_turn<E: Entity, Work: FnOnce(&mut World, Ref<E>) -> Outcome + Send + 'static>(
    peer: &Peer,
    work: Work,
    waits: bool,
) -> impl FnOnce(&mut Core, Reply) + Send + use<E, Work> {
    let peer = peer.clone();
    // The peer's later entity calls take another way to the world, and must not get there first.
    let place_in_order = UnstartedRoute::new(&peer.endpoint);
    let client = ClientId(peer.id());
    let run = move |core: &mut Core, reply| {
        if core.world.owned_by(client).is_none()
            && let Some(&entity) = core.sessions.elsewhere.get(&client)
        {
            let turn = move |world: &mut World, id: EntityId| match world.find(id) {
                Some(entity) => work(world, entity),
                None => Outcome { value: Box::new(no_entity::<E>(&peer)), is_error: true },
            };
            return core.borrow(entity, Job::Handler(Box::new(turn), reply));
        }
        let turn = |world: &mut World| {
            let entity = world.owned_by(client).and_then(|id| world.find(id));
            let entity = entity.ok_or_else(|| no_entity::<E>(&peer))?;
            Ok(world.at_cost_of(client, |world| work(world, entity)))
        };
        let start = Instant::now();
        let (_, fan_out) = count_fan_out(peer.id(), || core.run_handler(turn, reply, waits));
        peer.endpoint
            .charge(Cost { time: start.elapsed(), fan_out }, crate::tokio::endpoint::now());
        drop(place_in_order);
    };
    move |core, reply| core.run_for(client, Box::new(|core| run(core, reply)))
}

fn no_entity<E: Entity>(peer: &Peer) -> NodeError {
    NodeError::not_found(format_args!("{} that {peer:?} has", E::NAME))
}

impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Node").finish_non_exhaustive()
    }
}
